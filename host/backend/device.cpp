#include "host/backend/device.hpp"

#include "host/fail.hpp"

namespace alidade::host {

Device::Device(std::unique_ptr<Backend> backend, int threads)
    : backend_(std::move(backend)),
      threads_(threads),
      memory_(*backend_, Memory::kDevice),
      reports_(*backend_, Memory::kReport),
      services_{{.struct_size = sizeof(alidade_host),
                 .device = facts().kind,
                 .stream = nullptr,
                 .scratch = &lend_scratch,
                 .parallel_for = &lend_threads,
                 .log = &lend_log,
                 .fail = &lend_fail},
                this} {}

Pool::Usage Device::usage() const {
  Pool::Usage usage = memory_.usage();
  usage.allocations += reports_.usage().allocations;
  return usage;
}

void Device::trim() {
  memory_.trim();
  reports_.trim();
}

void Device::upload(const StridedMatrix& from, void* to) {
  lend([&](const alidade_host& host) { backend_->upload(host, from, to); });
}

void Device::upload(std::span<const Parcel> parcels, void* block) {
  lend([&](const alidade_host& host) { backend_->upload(host, parcels, block); });
}

void Device::download(const void* from, const StridedMatrix& to) {
  lend([&](const alidade_host& host) { backend_->download(host, from, to); });
}

void Device::zero(void* memory, std::int64_t bytes) {
  lend([&](const alidade_host& host) { backend_->zero(host, memory, bytes); });
}

Device& Device::behind(const alidade_host* host) {
  return *reinterpret_cast<const Services*>(host)->device;
}

void* Device::lend_scratch(const alidade_host* host, std::int64_t bytes) noexcept {
  Device& device = behind(host);
  try {
    return device.scratch_.emplace_back(device.memory_, bytes).data();
  } catch (...) {
    device.record_current_exception();
    return nullptr;
  }
}

void Device::lend_threads(const alidade_host* host, std::int64_t count, std::int64_t grain,
                          alidade_range_fn body, void* user) noexcept {
  try {
    behind(host).threads_.parallel_for(count, grain, body, user);
  } catch (...) {
    behind(host).record_current_exception();
  }
}

void Device::lend_log(const alidade_host* host, alidade_log_level level,
                      const char* message) noexcept {
  try {
    behind(host).log_.write(level, "{}", message);
  } catch (...) {
    behind(host).record_current_exception();
  }
}

alidade_status Device::lend_fail(const alidade_host* host, const char* message) noexcept {
  try {
    fail(ALIDADE_PLUGIN_ERROR, "{}", message);
  } catch (...) {
    behind(host).record_current_exception();
  }
  return ALIDADE_PLUGIN_ERROR;
}

void Device::record_current_exception() noexcept {
  const std::scoped_lock lock(failure_mutex_);
  if (!failure_) failure_ = std::current_exception();
}

}  // namespace alidade::host
