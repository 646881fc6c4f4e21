/// The per-factor logic that turns a functor of fixed sizes into `evaluate` and `linearize`.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <alidade/detail/functors.hpp>
#include <alidade/detail/seed.hpp>

namespace alidade::detail {

/// Repeats a type for each slot.
template <class T, int Slot>
struct ForSlot {
  using Type = T;
};

/// Wider duals fit no registers, and GCC does not unroll their loops. Such a functor is run once
/// for each strip of its columns.
constexpr int kMostColumnsAtOnce = 32;
constexpr int kStripColumns = 8;

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define ALIDADE_KEEP_ROLLED _Pragma("unroll 1")
#else
#define ALIDADE_KEEP_ROLLED _Pragma("GCC unroll 1")
#endif

/// Jacobians of the type that the call asks for, where a kernel for each would not pay.
struct EitherType {};

template <class Functor, class Slots = std::make_integer_sequence<int, Functor::Shape::kSlotCount>>
class Batch;

/// One call's arrays, in a form that can be passed to a kernel.
template <class Functor, int... Slot>
class Batch<Functor, std::integer_sequence<int, Slot...>> {
  using Shape = typename Functor::Shape;
  static constexpr int kRows = Shape::kResiduals;
  template <int S>
  static constexpr int kInput = Shape::template kFirstInput<S>;
  template <int S>
  static constexpr int kColumn = Shape::template kFirstColumn<S>;
  static constexpr int kInputs = Shape::inputs_before(Shape::kSlotCount);
  static constexpr int kColumns = Shape::columns_before(Shape::kSlotCount);

 public:
  /// Whether the functor has its own `linearize` that writes Jacobians of type T.
  template <class T>
  static constexpr bool kAnalytic =
      Linearizes<Functor, typename ForSlot<const double*, Slot>::Type..., double*,
                 typename ForSlot<T*, Slot>::Type...>;

  explicit Batch(const alidade_factor_call& call)
      : functors_(call),
        indices_{call.indices[Slot]...},
        values_{call.values[Slot]...},
        residuals_(call.residuals),
        jacobians_{(call.jacobians != nullptr ? call.jacobians[Slot] : nullptr)...},
        wide_(call.jacobian_type == ALIDADE_FLOAT64) {}

  template <class Output>
  ALIDADE_FN void evaluate(std::int64_t factor, const Output& output) const {
    double inputs[kInputs];
    (load<Slot>(factor, inputs), ...);
    double residual[kRows] = {};
    const bool valid =
        functors_.evaluate(factor, &std::as_const(inputs)[kInput<Slot>]..., &residual[0]);
    store_residual(valid, residual, output);
  }

  template <class Stored, class Derivative, class Output>
  ALIDADE_FN void linearize(std::int64_t factor, const Output& output) const {
    double inputs[kInputs];
    (load<Slot>(factor, inputs), ...);
    double residual[kRows] = {};
    Derivative blocks[kRows * kColumns] = {};
    const bool valid = differentiate(factor, inputs, residual, blocks);
    store_residual(valid, residual, output);
    if constexpr (!std::is_same_v<Stored, EitherType>) {
      (store_block<Slot, Stored>(blocks, output), ...);
    } else if (wide_) {
      (store_block<Slot, double>(blocks, output), ...);
    } else {
      (store_block<Slot, float>(blocks, output), ...);
    }
  }

 private:
  template <int S>
  ALIDADE_FN void load(std::int64_t factor, double* inputs) const {
    constexpr int kSize = kInput<S + 1> - kInput<S>;
    const double* from = values_[S] + std::int64_t{indices_[S][factor]} * kSize;
    ALIDADE_UNROLL
    for (int k = 0; k < kSize; ++k) inputs[kInput<S> + k] = from[k];
  }

  /// Fills `blocks` with each slot's Jacobian in turn.
  template <class Derivative>
  ALIDADE_FN bool differentiate(std::int64_t factor, const double* inputs, double* residual,
                                Derivative* blocks) const {
    if constexpr (kAnalytic<Derivative>) {
      return functors_.linearize(factor, inputs + kInput<Slot>..., residual,
                                 blocks + kRows * kColumn<Slot>...);
    } else if constexpr (kColumns <= kMostColumnsAtOnce) {
      return pass<kColumns>(factor, inputs, 0, residual, blocks);
    } else {
      bool valid = true;
      ALIDADE_KEEP_ROLLED
      for (int first = 0; first < kColumns; first += kStripColumns) {
        valid = pass<kStripColumns>(factor, inputs, first, residual, blocks);
      }
      return valid;
    }
  }

  /// Differentiates by `Width` columns from number `first` on.
  template <int Width, class Derivative>
  ALIDADE_FN bool pass(std::int64_t factor, const double* inputs, int first, double* residual,
                       Derivative* blocks) const {
    using T = Dual<Derivative, Width>;
    T seeds[kInputs];
    (seed<typename Shape::template Variable<Slot>, Width != kColumns>(
         inputs + kInput<Slot>, kColumn<Slot> - first, seeds + kInput<Slot>),
     ...);
    T rows[kRows];
    const bool valid = functors_.evaluate(factor, &std::as_const(seeds)[kInput<Slot>]..., &rows[0]);
    ALIDADE_UNROLL
    for (int row = 0; row < kRows; ++row) {
      residual[row] = rows[row].value();
      (copy_row<Slot>(rows[row], row, first, blocks), ...);
    }
    return valid;
  }

  template <int S, class Derivative, int Width>
  ALIDADE_FN static void copy_row(const Dual<Derivative, Width>& from, int row, int first,
                                  Derivative* blocks) {
    constexpr int kWidth = kColumn<S + 1> - kColumn<S>;
    Derivative* to = blocks + (kRows * kColumn<S> + row * kWidth);
    ALIDADE_UNROLL
    for (int lane = 0; lane < Width; ++lane) {
      const int k = first + lane - kColumn<S>;
      if (k >= 0 && k < kWidth) to[k] = from.derivative(lane);
    }
  }

  template <class Output>
  ALIDADE_FN void store_residual(bool valid, double (&residual)[kRows],
                                 const Output& output) const {
    if (!valid) residual[0] = NAN;
    output.store(residuals_, residual);
  }

  template <int S, class Stored, class Derivative, class Output>
  ALIDADE_FN void store_block(const Derivative* blocks, const Output& output) const {
    constexpr int kWidth = kColumn<S + 1> - kColumn<S>;
    Stored block[kRows * kWidth];
    ALIDADE_UNROLL
    for (int row = 0; row < kRows; ++row) {
      ALIDADE_UNROLL
      for (int k = row * kWidth; k < (row + 1) * kWidth; ++k) {
        block[k] = static_cast<Stored>(blocks[kRows * kColumn<S> + k]);
      }
    }
    output.store(static_cast<Stored*>(jacobians_[S]), block);
  }

  Functors<Functor> functors_;
  const std::int32_t* indices_[Shape::kSlotCount];
  const double* values_[Shape::kSlotCount];
  double* residuals_;
  void* jacobians_[Shape::kSlotCount];
  bool wide_;
};

template <class Functor>
struct Evaluate {
  Batch<Functor> batch;

  template <class Output>
  ALIDADE_FN void operator()(std::int64_t factor, const Output& output) const {
    batch.evaluate(factor, output);
  }
};

template <class Functor, class Stored, class Derivative>
struct Linearize {
  Batch<Functor> batch;

  template <class Output>
  ALIDADE_FN void operator()(std::int64_t factor, const Output& output) const {
    batch.template linearize<Stored, Derivative>(factor, output);
  }
};

template <class Functor>
constexpr bool asks_for_double_derivatives() {
  if constexpr (requires { Functor::kDoubleDerivatives; }) {
    return Functor::kDoubleDerivatives;
  } else {
    return false;
  }
}

template <class Functor, class Kernels>
void run_fixed(const Kernels& kernels, const alidade_factor_call& call) {
  using Arrays = Batch<Functor>;
  static_assert(Arrays::template kAnalytic<double> || !NamesLinearize<Functor>,
                "linearize must be public and const, and take the Shared if there is one, a const "
                "double* for each variable, a double* for the residuals, and a double* or T* for "
                "each Jacobian");
  // Hand-written Jacobians that take only doubles are still used when float would be allowed.
  constexpr bool kDoubleOnly =
      asks_for_double_derivatives<Functor>() ||
      (Arrays::template kAnalytic<double> && !Arrays::template kAnalytic<float>);

  const Arrays batch(call);
  if (call.jacobians == nullptr) {
    kernels.produce(call.count, Evaluate<Functor>{batch});
  } else if constexpr (kDoubleOnly) {
    kernels.produce(call.count, Linearize<Functor, EitherType, double>{batch});
  } else if (call.jacobian_type == ALIDADE_FLOAT64) {
    kernels.produce(call.count, Linearize<Functor, double, double>{batch});
  } else if (call.derivative_type == ALIDADE_FLOAT64) {
    kernels.produce(call.count, Linearize<Functor, float, double>{batch});
  } else {
    kernels.produce(call.count, Linearize<Functor, float, float>{batch});
  }
}

}  // namespace alidade::detail
