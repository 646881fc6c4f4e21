#include "host/pipelines/initialiser_call.hpp"

#include <cstdlib>
#include <exception>

#include "host/arguments.hpp"
#include "host/graph/plugin_call.hpp"
#include "host/linear/block_system.hpp"

namespace alidade::host {
namespace {

/// What is lent for one call.
struct Loan {
  const alidade_host* device_services;
  BlockSystemSolver* solver;
  std::vector<std::unique_ptr<void, decltype(&std::free)>> scratch;
  std::exception_ptr failure;
};

/// The table comes first, so that a pointer to it leads back to the loan.
template <class Table>
struct Lent {
  Table table;
  Loan* loan;
};

template <class Table>
Loan& behind(const Table* table) {
  return *reinterpret_cast<const Lent<Table>*>(table)->loan;
}

template <auto service, class... Arguments>
auto forward(const alidade_host* host, Arguments... arguments) noexcept {
  const alidade_host* services = behind(host).device_services;
  return (services->*service)(services, arguments...);
}

void* lend_scratch(const alidade_host* host, std::int64_t bytes) noexcept {
  constexpr std::size_t kAlignment = 256;
  try {
    auto& memory = behind(host).scratch.emplace_back(nullptr, &std::free);
    if (bytes >= 0)
      memory.reset(std::aligned_alloc(kAlignment, (bytes / kAlignment + 1) * kAlignment));
    return memory.get();
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

std::int32_t lend_solver(const alidade_initialiser_call* call,
                         const alidade_block_system* system) noexcept {
  Loan& loan = behind(call);
  try {
    return !loan.failure && loan.solver->solve(sized(system, "system")) ? 1 : 0;
  } catch (...) {
    loan.failure = std::current_exception();
    return 0;
  }
}

struct Request {
  std::int64_t count;
  const Initialiser* initialiser;
  const InitialiserInput* input;
  BlockSystemSolver* solver;
  bool asked_for;
};

alidade_status serve(const alidade_host* services, const Request* request) {
  Loan loan{services, request->solver, {}, nullptr};
  const Lent<alidade_host> host{{sizeof(alidade_host), ALIDADE_CPU, nullptr, &lend_scratch,
                                 &forward<&alidade_host::parallel_for>,
                                 &forward<&alidade_host::log>, &forward<&alidade_host::fail>},
                                &loan};
  const InitialiserInput& input = *request->input;
  const Lent<alidade_initialiser_call> call{
      {sizeof(alidade_initialiser_call), request->asked_for ? 1 : 0, input.variables.data(),
       std::ssize(input.variables), input.factors.data(), std::ssize(input.factors), &lend_solver},
      &loan};
  const alidade_status status = request->initialiser->estimate(&host.table, &call.table);
  if (loan.failure) std::rethrow_exception(loan.failure);
  return status;
}

}  // namespace

void call_initialiser(Device& device, const Initialiser& initialiser, InitialiserInput& input,
                      bool asked_for, OrderingMemo& ordering) {
  BlockSystemSolver solver(device, ordering);
  call_plugin(device, initialiser, &serve,
              Request{std::ssize(input.factors), &initialiser, &input, &solver, asked_for});
}

}  // namespace alidade::host
