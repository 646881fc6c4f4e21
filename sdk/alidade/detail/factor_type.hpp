/// Builds a factor type's C table from a functor.
#pragma once

#include <type_traits>

#include <alidade/detail/dispatch.hpp>
#include <alidade/detail/dynamic_kernels.hpp>
#include <alidade/detail/factor_kernels.hpp>

namespace alidade::detail {

template <class Record>
inline const Record kDefaultRecord{};

template <class Record>
class RecordTable {
  static_assert(std::is_trivially_copyable_v<Record>,
                "constants are copied to the device as bytes, so they must be plain data");
  static_assert(alignof(Record) <= 16);

  /// Only members with initialisers make defaults, which let a caller leave out shared fields.
  static constexpr const void* defaults() {
    if constexpr (NamesFields<Record> && std::is_default_constructible_v<Record> &&
                  !std::is_trivially_default_constructible_v<Record>) {
      return &kDefaultRecord<Record>;
    } else {
      return nullptr;
    }
  }
  static constexpr auto kFields = fields_of<Record>();

 public:
  static constexpr alidade_record kTable{sizeof(alidade_record), kStoredBytes<Record>,
                                         kFields.data(), kFields.size(), defaults()};
};

template <class Functor>
concept ChecksSizes = requires(const Sizes& sizes) { Functor::check(sizes); };

template <class Functor>
struct FactorType {
  using Shape = typename Functor::Shape;
  static_assert(!Shares<Functor> || NamesFields<SharedOf<Functor>>, "Shared must have fields()");
  static_assert(g2o_tag_of<Functor>() == nullptr || NamesFields<Functor> ||
                    std::is_empty_v<Functor>,
                "a functor with a g2o_tag must have fields(), in the order of the file's numbers");

  template <class Kernels>
  static void run(const Kernels& kernels, const alidade_factor_call& call) {
    if (call.jacobians != nullptr && call.jacobian_type != ALIDADE_FLOAT32 &&
        call.jacobian_type != ALIDADE_FLOAT64) {
      throw Error(ALIDADE_PLUGIN_ERROR, "it writes Jacobians in float32 and float64 only");
    }
    if constexpr (ChecksSizes<Functor>) Functor::check(Sizes(*call.shape));
    if constexpr (Shape::kIsDynamic) {
      run_dynamic<Functor>(kernels, call);
    } else {
      run_fixed<Functor>(kernels, call);
    }
  }

  static constexpr alidade_factor_shape kShape{
      sizeof(alidade_factor_shape),  Shape::kResiduals,
      Shape::kSlots.data(),          Shape::kSlotCount,
      &RecordTable<Functor>::kTable, &RecordTable<SharedOf<Functor>>::kTable,
      g2o_tag_of<Functor>()};
  static constexpr alidade_factor_type kTable{
      {sizeof(alidade_factor_type), ALIDADE_FACTOR_TYPE, Functor::name},
      &kShape,
      kDevices,
      &dispatch<FactorType, alidade_factor_call>,
      &dispatch<FactorType, alidade_factor_call>};
};

}  // namespace alidade::detail
