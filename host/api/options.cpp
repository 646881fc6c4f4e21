#include <utility>

#include "host/api/guard.hpp"
#include "host/api/handles.hpp"
#include "host/arguments.hpp"
#include "host/formats/clouds/formats.hpp"
#include "host/formats/problem_options.hpp"
#include "host/pipelines/matching/collection.hpp"
#include "host/pipelines/matching/match_options.hpp"
#include "host/pipelines/registration/registration_options.hpp"
#include "host/solver/solve_options.hpp"

using namespace alidade::host;

namespace {

void set(alidade_options* options, const char* name, OptionValue value) {
  required(options, "options")
      .values.insert_or_assign(std::string(required_text(name, "name")), std::move(value));
}

OptionTable table_of(const alidade_context* context, std::string_view owner) {
  if (owner == "context") return Context::option_table();
  if (owner == "problem") return formats::ProblemOptions::table();
  if (owner == "solve") return SolveOptions::table();
  if (owner == "model") return ModelOptions::table();
  if (owner == "batch") return BatchOptions::table();
  if (owner == "collection") return Collection::option_table();
  if (owner == "match") return MatchOptions::table();
  if (owner == "registration") return RegistrationOptions::table();
  if (owner == "cloud_read") return formats::clouds::read_option_table();
  if (owner == "cloud_write") return formats::clouds::write_option_table();
  if (context != nullptr) return context->shared->registry.find<Filter>(owner).options;
  refuse(
      "owner is '{}'; options belong to: context, problem, solve, model, batch, collection, match, "
      "registration, cloud_read, cloud_write",
      owner);
}

}  // namespace

const OptionValues& alidade::host::values_of(const alidade_options* options) {
  static const OptionValues none;
  return options != nullptr ? options->values : none;
}

alidade_status alidade_options_create(alidade_options** options, alidade_error** error) {
  return guard(error, [&] {
    alidade_options*& made = required(options, "options");
    made = new alidade_options;
  });
}

void alidade_options_release(alidade_options* options) { delete options; }

alidade_status alidade_options_set_integer(alidade_options* options, const char* name,
                                           int64_t value, alidade_error** error) {
  return guard(error, [&] { set(options, name, value); });
}

alidade_status alidade_options_set_real(alidade_options* options, const char* name, double value,
                                        alidade_error** error) {
  return guard(error, [&] { set(options, name, value); });
}

alidade_status alidade_options_set_text(alidade_options* options, const char* name,
                                        const char* value, alidade_error** error) {
  return guard(error, [&] { set(options, name, std::string(required_text(value, "value"))); });
}

alidade_status alidade_describe_option(const alidade_context* context, const char* owner,
                                       int32_t index, alidade_option_info* info,
                                       alidade_error** error) {
  return guard(error, [&] {
    const OptionTable table = table_of(context, required_text(owner, "owner"));
    fill(info, "info", numbered(table, index, "option"));
  });
}

alidade_status alidade_options_check(const alidade_options* options, const alidade_context* context,
                                     const char* owner, alidade_error** error) {
  return guard(error, [&] {
    const OptionTable table = table_of(context, required_text(owner, "owner"));
    const CheckedOptions checked(owner, table, values_of(options));
    if (std::string_view(owner) == "context") Context::check(checked);
    if (std::string_view(owner) == "problem") formats::ProblemOptions{checked};
  });
}
