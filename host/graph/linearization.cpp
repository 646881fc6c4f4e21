#include "host/graph/linearization.hpp"

#include <algorithm>
#include <utility>

#include "host/fail.hpp"
#include "host/graph/cost.hpp"

namespace alidade::host {

Linearization::Linearization(Graph& graph, std::vector<Part> parts, Evaluator::Settings settings,
                             Storage storage)
    : graph_(&graph), evaluator_(graph, settings), storage_(storage) {
  for (Part& ranges : parts) {
    PartBlocks& part = parts_.emplace_back();
    part.ranges = std::move(ranges);
    part.blocks.resize(part.ranges.size());
    for (int r = 0; r < std::ssize(part.ranges); ++r) {
      const FactorRange& range = part.ranges[r];
      for (int s = -1; s < std::ssize(range.shape().slots); ++s) {
        const std::int64_t width = s < 0 ? 1 : range.shape().slots[s].tangent_size;
        part.arrays.push_back({r, s, range.residual_count() * width, nullptr, {}});
      }
    }
  }
  allocate();
}

void Linearization::allocate() {
  Device& device = graph_->device();
  std::vector<std::int64_t> sizes;
  const auto for_each_array = [&](const auto& visit) {
    std::size_t place = 0;
    for (PartBlocks& part : parts_) {
      if (storage_ != Storage::kPlain) place = 0;
      for (Array& array : part.arrays) visit(part, array, place++);
    }
  };
  for_each_array([&](PartBlocks& /*part*/, const Array& array, std::size_t place) {
    sizes.resize(std::max(sizes.size(), place + 1));
    sizes[place] = std::max(sizes[place], array.count * (array.slot < 0 ? 8 : scalar_size()));
  });
  for (const std::int64_t bytes : sizes) memory_.push_back(device.allocate<char>(bytes));
  for_each_array([&](PartBlocks& part, Array& array, std::size_t place) {
    array.data = memory_[place].data();
    if (array.slot < 0) {
      part.blocks[array.range].residuals = static_cast<double*>(array.data);
    } else {
      part.blocks[array.range].jacobians[array.slot] = array.data;
    }
    if (storage_ == Storage::kBfloat16) {
      array.packed = device.allocate<char>(array.count * (array.slot < 0 ? 8 : 2));
    }
  });
}

void Linearization::linearize(const State& state) {
  state_ = &state;
  for (PartBlocks& part : parts_) {
    part.content = Content::kNothing;
    part.packed = false;
  }
  priors_.clear();
  for (const Prior& prior : graph_->priors()) priors_.emplace_back(evaluator_, prior, state);
}

void Linearization::take_shared_memory() {
  if (storage_ == Storage::kPlain) return;
  for (PartBlocks& part : parts_) part.content = Content::kNothing;
}

void Linearization::transfer(PartBlocks& part, bool packs) {
  Device& device = graph_->device();
  for (const Array& array : part.arrays) {
    if (array.slot >= 0) {
      device.run(PackJacobians{array.count, static_cast<float*>(array.data),
                               reinterpret_cast<std::uint16_t*>(array.packed.data()), packs});
    } else {
      auto* near = static_cast<double*>(array.data);
      auto* far = reinterpret_cast<double*>(array.packed.data());
      device.copy(packs ? near : far, array.count, packs ? far : near);
    }
  }
}

// Packed blocks are widened even at their first use, so that every use sees the same matrix.
void Linearization::load(int part) {
  PartBlocks& own = parts_[part];
  if (own.content == Content::kBlocks) return;
  take_shared_memory();
  for (std::size_t r = 0; !own.packed && r < own.ranges.size(); ++r) {
    evaluator_.linearize(own.ranges[r], *state_, own.blocks[r]);
  }
  if (storage_ == Storage::kBfloat16) {
    if (!std::exchange(own.packed, true)) transfer(own, true);
    transfer(own, false);
  }
  own.content = Content::kBlocks;
}

void Linearization::evaluate(int part, const State& state) {
  PartBlocks& own = parts_[part];
  take_shared_memory();
  own.content = Content::kNothing;
  for (std::size_t r = 0; r < own.ranges.size(); ++r) {
    evaluator_.evaluate(own.ranges[r], state, own.blocks[r].residuals);
  }
}

// Where the blocks will stay and their residuals tell the cost, that saves an evaluation.
double Linearization::cost() {
  const auto has_loss = [](FactorTable& table) { return !table.weights().losses.empty(); };
  if (storage_ != Storage::kPlain || std::ranges::any_of(graph_->tables(), has_loss)) {
    return cost_of(*graph_, evaluator_.settings().level, *state_);
  }
  SquareSum squares(graph_->device(), std::ssize(memory_) + std::ssize(priors_));
  for (int part = 0; part < std::ssize(parts_); ++part) {
    load(part);
    for (const Array& array : parts_[part].arrays) {
      if (array.slot < 0) squares.add(static_cast<const double*>(array.data), array.count);
    }
  }
  for (const PriorModel& prior : priors_) squares.add(prior.residuals(), prior.prior().rows);
  return squares.total() / 2;
}

std::optional<std::string> Linearization::find_non_finite() {
  Device& device = graph_->device();
  for (int part = 0; part < std::ssize(parts_); ++part) {
    load(part);
    for (const Array& array : parts_[part].arrays) {
      const FactorRange& range = parts_[part].ranges[array.range];
      if (range.count == 0 ||
          (array.slot >= 0 &&
           graph_->variables()[range.shape().slots[array.slot].set].all_fixed())) {
        continue;
      }
      const std::int64_t width = array.count / range.count;
      const StridedMatrix values =
          array.slot >= 0 && precision() == Precision::kFloat
              ? matrix_of(static_cast<float*>(array.data), range.count, width)
              : matrix_of(static_cast<double*>(array.data), range.count, width);
      const Lowest found = device.report_of(
          FindNonFinite{values, range.numbering.origin, range.numbering.first, nullptr});
      if (found.index == Lowest::kNone) continue;
      return fmt::format(
          "{} has {} that is not finite", range.table->name_factor(found.index),
          array.slot < 0 ? "a residual" : fmt::format("a derivative by slot {}", array.slot));
    }
  }
  for (const PriorModel& prior : priors_) {
    const StridedMatrix values = matrix_of(prior.residuals(), prior.prior().rows, 1);
    if (device.report_of(FindNonFinite{values, nullptr, 0, nullptr}).index != Lowest::kNone) {
      return fmt::format("the prior in set {} has a residual that is not finite", prior.prior().id);
    }
  }
  return std::nullopt;
}

}  // namespace alidade::host
