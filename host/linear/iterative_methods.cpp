#include <algorithm>
#include <atomic>

#include "host/linear/method.hpp"

namespace alidade::host {
namespace {

/// Blocks summed in float have errors near this share of their diagonal, which must not make them
/// indefinite.
constexpr double kLeastFloatBlockDamping = 1e-6;

/// Conjugate gradients, preconditioned from the reduced matrix's diagonal blocks.
class IterativeMethod : public Method {
 public:
  /// Products are with a `direction` of that precision.
  IterativeMethod(ReducedSystem& system, Preconditioner preconditioner, Precision precision,
                  void* direction, const Couples* couples)
      : system_(&system),
        couples_(couples),
        entries_(couples != nullptr ? couples->entries : system.plan().structure().block_entries),
        preconditioner_(preconditioner) {
    Device& device = system.device();
    const Structure& structure = system.plan().structure();
    const std::int64_t size = system.size();
    blocks_ = device.allocate<double>(entries_);
    inverses_ = device.allocate<double>(entries_);
    vectors_ = device.allocate<double>(4 * size);
    block_rows_ = device.allocate<BlockRow>(size);
    product_ = device.allocate<std::int64_t>(size);
    state_ = device.allocate<PcgState>(1);
    report_ = device.allocate_report<PcgReport>(1);
    for (const KeptSet& set : structure.kept) {
      device.run(FindBlockRows{set.count, set.size, set.first_column, set.first_entry,
                               block_rows_.data()});
    }
    for (const CoupledSets& sets : coupled_sets()) {
      const auto rows = StridedMatrix::packed(sets.rows.data(), ALIDADE_UINT8, sizeof(BlockRow),
                                              std::int64_t{sets.count} * sets.size, 1);
      device.run(CopyMatrix{rows, rows.packed_at(block_rows_.data()), {}, {sets.columns.data()}});
    }
    std::int32_t widest_factor = 1;
    for (const Group& group : structure.groups) {
      for (const FactorPlan& factors : group.factors) {
        widest_factor = std::max(widest_factor, factors.kept_width());
      }
    }
    advance_ = {.precision = precision,
                .start = true,
                .size = system.size(),
                .widest_factor = widest_factor,
                .damping = {},
                .accuracy = {},
                .scaled = preconditioner != Preconditioner::kNone,
                .block_rows = block_rows_.data(),
                .inverses = inverses_.data(),
                .right_hand_side = system.right_hand_side(),
                .diagonal = system.diagonal(),
                .solution = system.solution(),
                .residual = vectors_.data(),
                .preconditioned = vectors_.data() + size,
                .image = vectors_.data() + 2 * size,
                .direction = direction,
                .product = product_.data(),
                .plain_product = vectors_.data() + 3 * size,
                .state = state_.data(),
                .report = report_.data()};
  }

  void solve(Damping damping, Accuracy accuracy) final {
    Device& device = system_->device();
    reduce(damping, blocks_.data());
    AdvancePcg advance = advance_;
    advance.damping = system_->kept_damping(damping);
    advance.accuracy = accuracy;
    invert_blocks(advance.damping);
    *report_.data() = {};
    device.run(advance);
    advance.start = false;
    // The device decides when to stop. The host stays an iteration ahead, and that one does
    // nothing.
    const std::atomic_ref<std::int32_t> done(report_.data()->done);
    for (std::int32_t queued = 0; queued < accuracy.max_iterations && done.load() == 0; ++queued) {
      multiply(advance);
      device.run(advance);
      device.backend().keep_pace();
    }
  }

  [[nodiscard]] std::optional<PcgReport> report() const final { return *report_.data(); }

 protected:
  /// Reduces the system, and writes its diagonal blocks.
  virtual void reduce(Damping damping, double* blocks) = 0;
  virtual void multiply(const AdvancePcg& advance) = 0;

  ReducedSystem* system_;
  const Couples* couples_;
  std::int64_t entries_;  ///< Of the preconditioner's blocks.
  AdvancePcg advance_{};

 private:
  [[nodiscard]] std::span<const CoupledSets> coupled_sets() const {
    return couples_ != nullptr ? couples_->sets : std::span<const CoupledSets>();
  }

  void invert_blocks(Damping damping) {
    if (advance_.precision == Precision::kFloat) {
      damping.factor = std::max(damping.factor, kLeastFloatBlockDamping);
    }
    Device& device = system_->device();
    for (const CoupledSets& sets : coupled_sets()) {
      for (const BlockCopy& half : sets.halves) half.run(device, blocks_.data(), blocks_.data());
      const auto diagonal =
          device.permuted(system_->diagonal(), 1, sets.columns.data(), sets.count * sets.size);
      device.run(InvertBlocks{preconditioner_, sets.count, sets.size,
                              blocks_.data() + sets.first_entry, diagonal.data(), damping,
                              inverses_.data() + sets.first_entry});
    }
    for (const KeptSet& set : system_->plan().structure().kept) {
      device.run(InvertBlocks{
          preconditioner_, set.count, set.size, blocks_.data() + set.first_entry,
          system_->diagonal() + set.first_column, damping, inverses_.data() + set.first_entry});
    }
  }

  Preconditioner preconditioner_;
  Buffer<double> blocks_, inverses_, vectors_;
  Buffer<BlockRow> block_rows_;
  Buffer<std::int64_t> product_;
  Buffer<PcgState> state_;
  Buffer<PcgReport> report_;
};

class ImplicitMethod final : public IterativeMethod {
 public:
  ImplicitMethod(ReducedSystem& system, Preconditioner preconditioner)
      : IterativeMethod(
            system, preconditioner, system.linearization().precision(), system.direction(),
            preconditioner == Preconditioner::kBlockJacobi ? &system.plan().couples() : nullptr) {
    if (system.plan().structure().priors.empty()) advance_.plain_product = nullptr;
  }

 private:
  void reduce(Damping damping, double* blocks) override {
    system_->device().clear(blocks, entries_);
    system_->reduce_to_diagonal(damping, couples_, blocks);
  }
  void multiply(const AdvancePcg& advance) override {
    system_->multiply(advance.product, advance.plain_product, advance.state);
  }
};

class ExplicitMethod final : public IterativeMethod {
 public:
  ExplicitMethod(ReducedSystem& system, Preconditioner preconditioner)
      : IterativeMethod(system, preconditioner, Precision::kDouble, nullptr, nullptr),
        layout_(&system.plan().row_layout()),
        values_(system.device().allocate<double>(layout_->entries)),
        direction_(system.device().allocate<double>(system.size())) {
    advance_.direction = direction_.data();
  }

 private:
  void reduce(Damping damping, double* blocks) override {
    Device& device = system_->device();
    device.clear(values_.data(), layout_->entries);
    system_->reduce(damping, layout_->placement, values_.data());
    for (const BlockCopy& copy : layout_->mirrors) copy.run(device, values_.data(), values_.data());
    for (const BlockCopy& copy : layout_->diagonals) copy.run(device, values_.data(), blocks);
  }
  void multiply(const AdvancePcg& advance) override {
    const SparseMatrix matrix{system_->size(), layout_->entries, layout_->starts.data(),
                              layout_->columns.data(), values_.data()};
    system_->device().lend([&](const alidade_host& host) {
      system_->device().backend().multiply_sparse(host, matrix, direction_.data(),
                                                  advance.plain_product);
    });
  }

  const RowLayout* layout_;
  Buffer<double> values_, direction_;
};

}  // namespace

std::unique_ptr<Method> make_implicit_method(ReducedSystem& system, Preconditioner preconditioner) {
  return std::make_unique<ImplicitMethod>(system, preconditioner);
}

std::unique_ptr<Method> make_explicit_method(ReducedSystem& system, Preconditioner preconditioner) {
  return std::make_unique<ExplicitMethod>(system, preconditioner);
}

}  // namespace alidade::host
