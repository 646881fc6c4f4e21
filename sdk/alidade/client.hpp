/// The C API with C++ ownership and exceptions. The C headers hold each call's contract.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <alidade/alidade.h>
#include <alidade/element_type.hpp>
#include <alidade/exception.hpp>

namespace alidade {

template <class T, void (*release)(T*)>
struct Release {
  void operator()(T* handle) const { release(handle); }
};
template <class T, void (*release)(T*)>
using Handle = std::unique_ptr<T, Release<T, release>>;

/// Calls a C function with an error argument added, and throws if it fails.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  alidade_error* error = nullptr;
  const alidade_status status = function(arguments..., &error);
  const Handle<alidade_error, alidade_error_release> owned(error);
  if (status != ALIDADE_OK) throw Error(status, alidade_error_message(error));
}

/// An ABI struct with its size set and all else zero.
template <class T>
T blank() {
  T value{};
  value.struct_size = sizeof value;
  return value;
}

/// Collects what `describe(arguments..., index, &info)` gives, up to the first index not found.
template <class Info, class Function, class... Arguments>
std::vector<Info> list(Function describe, Arguments... arguments) {
  std::vector<Info> all;
  for (auto info = blank<Info>();; all.push_back(info)) {
    try {
      call(describe, arguments..., static_cast<std::int32_t>(all.size()), &info);
    } catch (const Error& error) {
      if (error.status() != ALIDADE_NOT_FOUND) throw;
      return all;
    }
  }
}

template <class T>
alidade_array matrix(const T* data, std::int64_t rows, std::int64_t columns) {
  return alidade_matrix(data, element_type_of<T>(), rows, columns);
}

/// Views a vector as rows of `columns` elements.
template <class T>
alidade_array matrix(const std::vector<T>& values, std::int64_t columns) {
  return matrix(values.data(), static_cast<std::int64_t>(values.size()) / columns, columns);
}

class Options {
 public:
  Options() {
    alidade_options* made = nullptr;
    call(alidade_options_create, &made);
    handle_.reset(made);
  }

  template <class Value>
  Options& set(const std::string& name, const Value& value) {
    if constexpr (std::is_integral_v<Value>) {
      call(alidade_options_set_integer, get(), name.c_str(), static_cast<std::int64_t>(value));
    } else if constexpr (std::is_floating_point_v<Value>) {
      call(alidade_options_set_real, get(), name.c_str(), value);
    } else {
      call(alidade_options_set_text, get(), name.c_str(), std::string(value).c_str());
    }
    return *this;
  }

  /// The options of "context" or "solve".
  static std::vector<alidade_option_info> describe(const std::string& owner) {
    return list<alidade_option_info>(alidade_describe_option, nullptr, owner.c_str());
  }

  [[nodiscard]] alidade_options* get() const { return handle_.get(); }

 private:
  Handle<alidade_options, alidade_options_release> handle_;
};

class Context {
 public:
  explicit Context(const Options& options = {}) {
    alidade_context* made = nullptr;
    call(alidade_context_create, options.get(), &made);
    handle_.reset(made);
  }

  [[nodiscard]] alidade_context_info info() const {
    auto info = blank<alidade_context_info>();
    call(alidade_context_describe, get(), &info);
    return info;
  }
  void trim() { call(alidade_context_trim, get()); }

  void load_plugin(const std::string& file) {
    call(alidade_context_load_plugin, get(), file.c_str());
  }
  void register_plugin(const alidade_plugin* plugin) {
    call(alidade_context_register_plugin, get(), plugin);
  }
  void discover_plugins() { call(alidade_context_discover_plugins, get()); }
  [[nodiscard]] std::vector<alidade_plugin_info> plugins() const {
    return list<alidade_plugin_info>(alidade_describe_plugin, get());
  }
  [[nodiscard]] std::vector<alidade_component_info> components(std::int32_t plugin) const {
    return list<alidade_component_info>(alidade_describe_component, get(), plugin);
  }

  [[nodiscard]] alidade_context* get() const { return handle_.get(); }

 private:
  Handle<alidade_context, alidade_context_release> handle_;
};

class Graph {
 public:
  using Constant = std::pair<const char*, alidade_array>;
  /// Returns false to cancel. An exception cancels too, and is thrown on by solve().
  using Progress = std::function<bool(const alidade_progress&)>;

  explicit Graph(alidade_context* context) {
    alidade_graph* made = nullptr;
    call(alidade_graph_create, context, &made);
    handle_.reset(made);
  }
  explicit Graph(Context& context) : Graph(context.get()) {}
  /// Takes ownership.
  explicit Graph(alidade_graph* graph) : handle_(graph) {}

  alidade_variable_set add_variables(const alidade_array& values,
                                     const char* type = ALIDADE_VECTOR) {
    alidade_variable_set set = 0;
    call(alidade_graph_add_variables, get(), type, &values, &set);
    return set;
  }

  alidade_factor_set add_factors(const char* type, const std::vector<alidade_variable_set>& sets,
                                 const alidade_array& variables,
                                 const std::vector<Constant>& constants = {}) {
    if (std::cmp_not_equal(sets.size(), variables.rank > 1 ? variables.shape[1] : 1)) {
      throw Error(ALIDADE_INVALID_ARGUMENT, "give one set for each column of variables");
    }
    std::vector<alidade_named_array> named;
    named.reserve(constants.size());
    for (const auto& [name, values] : constants) {
      named.push_back({sizeof(alidade_named_array), name, &values});
    }
    const alidade_factor_batch batch{sizeof batch, type,         &variables,
                                     sets.data(),  named.data(), std::ssize(named)};
    alidade_factor_set set = 0;
    call(alidade_graph_add_factors, get(), &batch, &set);
    return set;
  }

  void read_variables(alidade_variable_set set, const alidade_array& values) const {
    call(alidade_graph_read_variables, get(), set, &values);
  }
  void write_variables(alidade_variable_set set, const alidade_array& values) {
    call(alidade_graph_write_variables, get(), set, &values);
  }

  alidade_summary solve(const Options& options = {}, const Progress& progress = {}) {
    struct Relay {
      const Progress* progress;
      std::exception_ptr thrown;
    } relay{&progress, nullptr};
    const alidade_progress_fn forward = [](void* user, const alidade_progress* now) {
      auto* to = static_cast<Relay*>(user);
      try {
        return (*to->progress)(*now) ? 0 : 1;
      } catch (...) {
        to->thrown = std::current_exception();
        return 1;
      }
    };
    auto summary = blank<alidade_summary>();
    call(alidade_solve, get(), options.get(), progress ? forward : nullptr, &relay, &summary);
    if (relay.thrown) std::rethrow_exception(relay.thrown);
    return summary;
  }

  [[nodiscard]] alidade_graph* get() const { return handle_.get(); }
  /// Gives up ownership.
  [[nodiscard]] alidade_graph* release() { return handle_.release(); }

 private:
  Handle<alidade_graph, alidade_graph_release> handle_;
};

class Problem {
 public:
  explicit Problem(const std::string& path) {
    alidade_problem* made = nullptr;
    call(alidade_problem_read, path.c_str(), &made);
    handle_.reset(made);
  }

  [[nodiscard]] alidade_problem_info info() const {
    auto info = blank<alidade_problem_info>();
    call(alidade_problem_describe, get(), &info);
    return info;
  }
  [[nodiscard]] Graph make_graph(Context& context) const {
    alidade_graph* made = nullptr;
    call(alidade_problem_make_graph, get(), context.get(), &made);
    return Graph(made);
  }
  void update(const Graph& graph) { call(alidade_problem_update, get(), graph.get()); }
  void write(const std::string& path) const { call(alidade_problem_write, get(), path.c_str()); }

  [[nodiscard]] alidade_problem* get() const { return handle_.get(); }

 private:
  Handle<alidade_problem, alidade_problem_release> handle_;
};

}  // namespace alidade
