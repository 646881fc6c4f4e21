#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "host/linear/method.hpp"

namespace alidade::host {

/// Which method the reduced system gets.
///
/// How many iterations PCG needs cannot be told from the structure, but what a factorisation costs
/// can, in PCG iterations. So the automatic choice starts with PCG, unless a factorisation is very
/// cheap or nothing is eliminated, as in a pose graph. It turns to the cheaper factorisation for
/// good once PCG solves that did not finish have cost as much, and to the formed matrix if solves
/// are long enough to repay forming it.
class LinearChoice {
 public:
  /// Also completes the plan for the first method, so that the Jacobians, which are allocated
  /// later, can reuse the memory of its sorts. With `frugal`, only small matrices are formed.
  LinearChoice(Plan& plan, const Speeds& speeds, std::optional<MethodKind> wanted, bool frugal);

  [[nodiscard]] MethodKind kind() const { return kind_; }
  /// How many of `wanted` iterations one PCG solve may take.
  [[nodiscard]] std::int32_t allow(std::int32_t wanted) const;
  void note(const PcgReport& solve);
  /// Changes the method if the solves so far call for that.
  void review();
  /// Returns to the method that takes least memory, for good, unless the caller chose this one.
  bool retreat();

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  /// In PCG iterations on the matrix that is not formed.
  struct Prices {
    double assembly = kNever, planning = 0;
    double dense = kNever, sparse = kNever;  ///< Without the assembly.
    double formed_iteration = kNever;
  };

  void find_prices(const Speeds& speeds, bool frugal);
  void analyse();
  void choose_first();
  [[nodiscard]] double direct_price() const;
  [[nodiscard]] MethodKind direct_kind() const;

  Plan* plan_;
  MethodKind kind_;
  bool automatic_;
  Prices prices_;
  double iteration_seconds_ = 0;
  std::int64_t most_bytes_ = 0;
  bool analysed_ = false;
  double spent_ = 0;  ///< On solves that did not finish.
  std::int32_t longest_ = 0;
};

}  // namespace alidade::host
