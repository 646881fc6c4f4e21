#include "host/linear/method.hpp"

namespace alidade::host {
namespace {

class DirectMethod : public Method {
 public:
  explicit DirectMethod(ReducedSystem& system)
      : system_(&system), failed_(system.device().zeros<std::int32_t>(1)) {}

  [[nodiscard]] const std::int32_t* failed() const final { return failed_.data(); }

 protected:
  /// Adds the damping to every `step`-th entry of `to`, and starts the solution.
  void prepare(Damping damping, double* to, std::int64_t step) const {
    Device& device = system_->device();
    device.run(
        AddDamping{system_->size(), system_->diagonal(), system_->kept_damping(damping), to, step});
    device.copy(system_->right_hand_side(), system_->size(), system_->solution());
  }

  ReducedSystem* system_;
  Buffer<std::int32_t> failed_;
};

class DenseMethod final : public DirectMethod {
 public:
  explicit DenseMethod(ReducedSystem& system)
      : DirectMethod(system),
        matrix_(system.device().allocate<double>(std::int64_t{system.size()} * system.size())) {}

  void solve(Damping damping, Accuracy /*accuracy*/) override {
    Device& device = system_->device();
    const std::int64_t size = system_->size();
    device.clear(matrix_.data(), size * size);
    system_->reduce(damping, system_->plan().dense_placement(), matrix_.data());
    if (size == 0) return;
    prepare(damping, matrix_.data(), size + 1);
    device.lend([&](const alidade_host& host) {
      device.backend().solve_dense(host, matrix_.data(), system_->size(), system_->solution(),
                                   failed_.data());
    });
  }

 private:
  Buffer<double> matrix_;
};

class SparseMethod final : public DirectMethod {
 public:
  explicit SparseMethod(ReducedSystem& system)
      : DirectMethod(system), matrix_(system.device(), system.plan().cholesky()) {}

  void solve(Damping damping, Accuracy /*accuracy*/) override {
    matrix_.clear();
    system_->reduce(damping, system_->plan().cholesky_placement(), matrix_.values());
    const auto added = system_->device().zeros<double>(system_->size());
    prepare(damping, added.data(), 1);
    matrix_.factorise(added.data(), failed_.data());
    matrix_.solve(system_->solution(), 1);
  }

 private:
  SparseCholesky matrix_;
};

}  // namespace

std::unique_ptr<Method> make_dense_method(ReducedSystem& system) {
  return std::make_unique<DenseMethod>(system);
}

std::unique_ptr<Method> make_sparse_method(ReducedSystem& system) {
  return std::make_unique<SparseMethod>(system);
}

}  // namespace alidade::host
