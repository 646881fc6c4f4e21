/// A check of a factor type's derivatives in one line of a test, which links the library:
///
///   CHECK(alidade::check_derivatives(context, "acme.range", {pose, {1, 2, 3}},
///                                    {{"metres", 4.0}}).error < 1e-6);
#pragma once

#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

#include <alidade/client.hpp>

namespace alidade {

/// The value of one factor's field: numbers, or the functor itself for the field "constants".
class FieldValue {
 public:
  template <class T>
  FieldValue(const char* name, const std::vector<T>& values)
      : FieldValue(name, element_type_of<T>(), values.data(), values.size() * sizeof(T)) {}
  FieldValue(const char* name, std::initializer_list<double> values)
      : FieldValue(name, std::vector<double>(values)) {}
  template <class T>
    requires std::is_arithmetic_v<T>
  FieldValue(const char* name, T value) : FieldValue(name, std::vector<T>{value}) {}
  template <class Functor>
    requires requires { typename Functor::Shape; }
  FieldValue(const char* name, const Functor& functor)
      : FieldValue(name, ALIDADE_UINT8, &functor, sizeof functor) {}

  [[nodiscard]] Graph::Constant view() const {
    return {name_, alidade_matrix(bytes_.data(), type_, 1,
                                  std::ssize(bytes_) / alidade_element_size(type_))};
  }

 private:
  FieldValue(const char* name, alidade_element_type type, const void* data, std::size_t size)
      : name_(name),
        type_(type),
        bytes_(static_cast<const char*>(data), static_cast<const char*>(data) + size) {}

  const char* name_;
  alidade_element_type type_;
  std::vector<char> bytes_;
};

/// Looks among the loaded plugins, and then on the search path.
inline const alidade_factor_shape& factor_shape(Context& context, const std::string& type) {
  for (const bool search : {false, true}) {
    if (search) context.discover_plugins();
    const auto plugins = static_cast<std::int32_t>(context.plugins().size());
    for (std::int32_t plugin = 0; plugin < plugins; ++plugin) {
      for (const alidade_component_info& each : context.components(plugin)) {
        if (each.factor_shape != nullptr && each.name == type) return *each.factor_shape;
      }
    }
  }
  throw Error(ALIDADE_NOT_FOUND, "no plugin has the factor type '" + type + "'");
}

/// A graph of one factor, as set 0. The variable in slot s is alone in set s.
inline Graph single_factor(Context& context, const std::string& type,
                           const std::vector<std::vector<double>>& values,
                           const std::vector<FieldValue>& fields = {},
                           std::int32_t residual_size = 0) {
  const alidade_factor_shape& shape = factor_shape(context, type);
  const bool repeated = shape.slot_count == ALIDADE_DYNAMIC;
  if (!repeated && shape.slot_count != std::ssize(values)) {
    throw Error(ALIDADE_INVALID_ARGUMENT, type + " takes " + std::to_string(shape.slot_count) +
                                              " variables, not " + std::to_string(values.size()));
  }
  Graph graph(context);
  std::vector<alidade_variable_set> sets;
  sets.reserve(values.size());
  for (const std::vector<double>& value : values) {
    sets.push_back(graph.add_variables(matrix(value.data(), 1, std::ssize(value)),
                                       shape.slots[repeated ? 0 : sets.size()].variable_type));
  }
  std::vector<Graph::Constant> constants;
  constants.reserve(fields.size());
  for (const FieldValue& field : fields) constants.push_back(field.view());
  const std::vector<std::int32_t> zeros(sets.size());
  graph.add_factors(type.c_str(), sets, matrix(zeros.data(), 1, std::ssize(zeros)), constants,
                    residual_size);
  return graph;
}

/// `values` has one value for each slot. `residual_size` is for a type that leaves it open.
inline alidade_derivative_report check_derivatives(Context& context, const std::string& type,
                                                   const std::vector<std::vector<double>>& values,
                                                   const std::vector<FieldValue>& fields = {},
                                                   std::int32_t residual_size = 0) {
  return single_factor(context, type, values, fields, residual_size).check_derivatives(0);
}

}  // namespace alidade
