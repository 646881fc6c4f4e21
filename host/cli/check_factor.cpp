#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <span>

#include <fmt/core.h>

#include "host/cli/check_kinds.hpp"

namespace alidade::cli {
namespace {

bool has_open_sizes(const alidade_factor_shape& shape) {
  const auto is_open = [](const alidade_record* record) {
    return std::ranges::count(std::span(record->fields, record->field_count), ALIDADE_DYNAMIC,
                              &alidade_field::count) > 0;
  };
  return shape.residual_size == ALIDADE_DYNAMIC || shape.slot_count == ALIDADE_DYNAMIC ||
         std::ranges::count(std::span(shape.slots, shape.slot_count), ALIDADE_DYNAMIC,
                            &alidade_slot::size) > 0 ||
         is_open(shape.constants) || is_open(shape.shared);
}

/// Records whose real fields are drawn. Integers are 0, and bytes without names are taken for
/// doubles.
class Records {
 public:
  Records(Caller& caller, const alidade_record& layout, std::int64_t count, double scale,
          bool keeps_defaults)
      : cells_(count * layout.size / sizeof(std::max_align_t) + 1) {
    for (std::int64_t i = 0; layout.defaults != nullptr && i < count; ++i) {
      std::memcpy(data() + i * layout.size, layout.defaults, layout.size);
    }
    for (const alidade_field& field : std::span(layout.fields, layout.field_count)) {
      alidade_array array = alidade_matrix(data() + field.offset, field.type, count, field.count);
      array.strides[0] = layout.size;
      fields.emplace_back(field.name, array);
      if (keeps_defaults && layout.defaults != nullptr) continue;
      const bool unnamed =
          field.type == ALIDADE_UINT8 && field.name == std::string_view("constants");
      for (std::int64_t i = 0; i < count; ++i) {
        char* to = data() + i * layout.size + field.offset;
        std::vector<double> values = caller.draw(unnamed ? field.count / 8 : field.count);
        for (double& value : values) value *= scale;
        if (field.type == ALIDADE_FLOAT32) std::ranges::copy(values, reinterpret_cast<float*>(to));
        if (field.type == ALIDADE_FLOAT64 || unnamed)
          std::copy_n(reinterpret_cast<const char*>(values.data()), 8 * values.size(), to);
      }
    }
  }

  char* data() { return reinterpret_cast<char*>(cells_.data()); }

  std::vector<Graph::Constant> fields;

 private:
  std::vector<std::max_align_t> cells_;
};

/// Residuals, and the Jacobians of the factors that have a value.
struct Results {
  std::vector<double> residuals;
  std::vector<std::vector<double>> jacobians;
};

/// Factor i is on variable i of a set for each slot.
class FactorCheck {
 public:
  FactorCheck(Caller& caller, const alidade_factor_type& type, const alidade_factor_shape& shape,
              Context& cpu, double scale)
      : caller_(&caller),
        type_(&type),
        shape_(&shape),
        slots_(shape.slots, shape.slot_count),
        own_(caller, *shape.constants, kCheckedCount, scale, false),
        shared_(caller, *shape.shared, 1, scale, true),
        numbers_(kCheckedCount) {
    std::iota(numbers_.begin(), numbers_.end(), 0);
    caller.announce("its variables' types");
    Graph graph(cpu);
    for (const alidade_slot& slot : slots_) {
      const alidade_array values = matrix(
          values_.emplace_back(caller.draw(std::int64_t{kCheckedCount} * slot.size)), slot.size);
      graph.read_variables(graph.add_variables(values, slot.variable_type),
                           values);  // now on the manifold
    }
  }

  /// Returns the residuals.
  std::vector<double> check_calls() {
    const std::int64_t rows = shape_->residual_size;
    const Results plain = call<double>(false);
    require_alike(call<double>(false).residuals, plain.residuals, 0, rows, "a residual",
                  "in a call before it was");
    const Results wide = call<double>(true);
    require_alike(wide.residuals, plain.residuals, 1e-9, rows, "a residual", "evaluate gives");
    const Results again = call<double>(true);
    const Results narrow = call<float>(true);
    require_alike(narrow.residuals, plain.residuals, 1e-9, rows, "a residual", "evaluate gives");
    for (std::size_t s = 0; s < slots_.size(); ++s) {
      const std::string block = fmt::format("a Jacobian by slot {}", s);
      require_alike(again.jacobians[s], wide.jacobians[s], 0, block_size(s), block,
                    "in a call before it was");
      require_alike(narrow.jacobians[s], wide.jacobians[s], 1e-4, block_size(s),
                    block + " in float32", "in float64");
    }
    return plain.residuals;
  }

  /// Returns whether any factor has a value.
  bool check_in(Context& context, const std::string& device, const std::vector<double>& expected) {
    const std::int64_t rows = shape_->residual_size;
    Graph graph = make_graph(context);
    caller_->announce("evaluate" + device);
    std::vector<double> residuals(expected.size());
    graph.read_residuals(0, matrix(residuals, rows), std::nullopt);
    std::vector<std::int32_t> without_value;
    for (const std::int32_t i : numbers_) {
      if (has_value(expected, i)) continue;
      without_value.push_back(i);
      std::copy_n(&expected[i * rows], rows, &residuals[i * rows]);
    }
    require_alike(residuals, expected, 1e-9, rows, "a residual", "a call on the CPU gives");
    if (without_value.size() == numbers_.size()) return false;

    graph.remove_factors(0, matrix(without_value, 1));
    caller_->announce("linearize" + device);
    const alidade_derivative_report worst = graph.check_derivatives(0);
    if (worst.error <= 1e-5) return true;
    throw Fault(
        fmt::format("row {}, column {} of the Jacobian by slot {} is {}, but differences give {}",
                    worst.row, worst.column, worst.slot, worst.given, worst.numeric));
  }

 private:
  [[nodiscard]] std::int64_t block_size(std::size_t s) const {
    return shape_->residual_size *
           (slots_[s].tangent_size > 0 ? slots_[s].tangent_size : slots_[s].size);
  }
  [[nodiscard]] bool has_value(const std::vector<double>& residuals, std::int64_t i) const {
    const auto own = std::span(residuals).subspan(i * shape_->residual_size, shape_->residual_size);
    return std::ranges::all_of(own, [](double value) { return std::isfinite(value); });
  }

  template <class T>
  Results call(bool linearizes) {
    const std::int64_t count = std::int64_t{kCheckedCount} * shape_->residual_size;
    Guarded& residuals = caller_->output("the residuals", 8 * count);
    std::vector<Guarded*> blocks;
    std::vector<void*> jacobians;
    std::vector<const double*> values;
    for (std::size_t s = 0; s < slots_.size(); ++s) {
      blocks.push_back(&caller_->output(fmt::format("the Jacobians by slot {}", s),
                                        kCheckedCount * block_size(s) * std::int64_t{sizeof(T)}));
      jacobians.push_back(blocks.back()->data<T>());
      values.push_back(values_[s].data());
    }
    const std::vector<const std::int32_t*> indices(slots_.size(), numbers_.data());
    caller_->call(linearizes ? "linearize" : "evaluate",
                  linearizes ? type_->linearize : type_->evaluate,
                  {sizeof(alidade_factor_call), kCheckedCount, shape_, own_.data(), shared_.data(),
                   nullptr, indices.data(), values.data(), residuals.data<double>(),
                   linearizes ? jacobians.data() : nullptr, element_type_of<T>(), ALIDADE_FLOAT64});

    Results found{residuals.written<double>(0, count),
                  std::vector<std::vector<double>>(slots_.size())};
    for (std::size_t s = 0; linearizes && s < slots_.size(); ++s) {
      for (const std::int32_t i : numbers_) {
        const std::vector<double> block =
            has_value(found.residuals, i) ? blocks[s]->written<T>(i * block_size(s), block_size(s))
                                          : std::vector<double>(block_size(s));
        found.jacobians[s].insert(found.jacobians[s].end(), block.begin(), block.end());
      }
    }
    return found;
  }

  Graph make_graph(Context& context) {
    Graph graph(context);
    std::vector<alidade_variable_set> sets(slots_.size());
    for (std::size_t s = 0; s < slots_.size(); ++s) {
      sets[s] = graph.add_variables(matrix(values_[s], slots_[s].size), slots_[s].variable_type);
    }
    alidade_array indices = matrix(numbers_.data(), kCheckedCount, std::ssize(slots_));
    indices.strides[0] = sizeof(std::int32_t);
    indices.strides[1] = 0;
    std::vector<Graph::Constant> constants = own_.fields;
    constants.insert(constants.end(), shared_.fields.begin(), shared_.fields.end());
    graph.add_factors(type_->component.name, sets, indices, constants);
    return graph;
  }

  Caller* caller_;
  const alidade_factor_type* type_;
  const alidade_factor_shape* shape_;
  std::span<const alidade_slot> slots_;
  Records own_, shared_;
  std::vector<std::int32_t> numbers_;
  std::vector<std::vector<double>> values_;
};

}  // namespace

std::string check_factor_type(Caller& caller, const alidade_factor_type& type,
                              const alidade_factor_shape& shape, Context& cpu, Context* cuda) {
  if (has_open_sizes(shape)) return "all but its table, since its sizes are set at run time";
  // Smaller constants suit types that take directions or shares.
  for (const double scale : {1.0, 0.3}) {
    FactorCheck check(caller, type, shape, cpu, scale);
    const std::vector<double> residuals = check.check_calls();
    if (!check.check_in(cpu, "", residuals)) continue;
    if (cuda != nullptr) check.check_in(*cuda, " on CUDA", residuals);
    return "";
  }
  return "its Jacobians, since it has no value at any input that was tried";
}

}  // namespace alidade::cli
