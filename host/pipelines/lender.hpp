#pragma once

#include <exception>
#include <utility>
#include <vector>

#include "host/graph/plugin_call.hpp"

namespace alidade::host {

/// The host's side of a call whose `Table` lends the plugin functions, `report` and `wait` among
/// them. `Owner` derives from it and serves the rest.
template <class Owner, class Table>
class Lender {
  friend Owner;

  /// The table comes first, so that a pointer to it leads back here.
  struct Services {
    Table table;
    Lender* owner;
  };

  explicit Lender(Device& device) : device_(&device) {}

  /// Calls `serve(owner)`. A failure is kept for the end of the call.
  template <class Result, class Serve>
  static Result lend(const Table* call, Result failed, const Serve& serve) noexcept {
    Lender& owner = *reinterpret_cast<const Services*>(call)->owner;
    try {
      return serve(static_cast<Owner&>(owner));
    } catch (...) {
      if (!owner.failure_) owner.failure_ = std::current_exception();
      return failed;
    }
  }

  /// Completes the table and calls the plugin, whose work may still be queued afterwards.
  void call(const Component& component,
            alidade_status (*function)(const alidade_host*, const Table*), Table table) {
    table.struct_size = sizeof table;
    table.report = [](const Table* call, std::int64_t bytes) {
      return lend<void*>(call, nullptr, [&](Lender& own) {
        return own.reports_.emplace_back(own.device_->template allocate_report<char>(bytes)).data();
      });
    };
    table.wait = [](const Table* call) {
      return lend<alidade_status>(call, ALIDADE_DEVICE_ERROR, [](Lender& own) {
        own.device_->wait();
        return ALIDADE_OK;
      });
    };
    const Services lent{table, this};
    failure_ = nullptr;
    try {
      call_plugin(*device_, component, function, lent.table);
    } catch (...) {
      device_->wait();
      if (!failure_) throw;
    }
    if (!failure_) return;
    device_->wait();
    try {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    } catch (const Error& cause) {
      fail(cause.status(), "{}: {}", component.name, cause.what());
    }
  }

  Device* device_;
  std::vector<Buffer<char>> reports_;
  std::exception_ptr failure_;
};

}  // namespace alidade::host
