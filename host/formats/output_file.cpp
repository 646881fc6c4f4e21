#include "host/formats/output_file.hpp"

#include <random>
#include <unistd.h>
#include <utility>

namespace alidade::host {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  std::error_code absent;
  const fs::file_status status = fs::status(path_, absent);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_.reset(std::fopen(path_.c_str(), "wbe"));
  } else if (!fs::exists(status) || access(path_.c_str(), W_OK) == 0) {
    open_beside_target();
  }
  if (!file_) fail_to("write", path_);
  // Before any data, so that a private file is never readable by others.
  if (fs::is_regular_file(status)) fs::permissions(temporary_, status.permissions(), absent);
}

void OutputFile::open_beside_target() {
  constexpr int kMostLinks = 40;
  target_ = path_;
  std::error_code ignored;
  for (int links = 0; links < kMostLinks && fs::is_symlink(target_, ignored); ++links) {
    target_ = target_.parent_path() / fs::read_symlink(target_, ignored);
  }
  fs::path name =
      target_.parent_path() / fmt::format(".alidade-{:08x}.tmp", std::random_device()());
  file_.reset(std::fopen(name.c_str(), "wbxe"));
  if (file_) temporary_ = std::move(name);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::flush() {
  if (std::fwrite(pending_.data(), 1, pending_.size(), file_.get()) != pending_.size()) {
    fail_to("write", path_);
  }
  pending_.clear();
}

void OutputFile::commit() {
  flush();
  if (std::fflush(file_.get()) != 0) fail_to("write", path_);
  if (temporary_.empty()) return;
  if (fsync(fileno(file_.get())) != 0 || std::fclose(file_.release()) != 0 ||
      std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    fail_to("write", path_);
  }
  temporary_.clear();
}

}  // namespace alidade::host
