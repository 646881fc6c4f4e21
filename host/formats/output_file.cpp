#include "host/formats/output_file.hpp"

#include <random>
#include <sys/stat.h>
#include <tuple>
#include <unistd.h>
#include <utility>

namespace alidade::host::formats {

namespace fs = std::filesystem;

namespace {

/// The standard stream that is redirected to this file, or -1. Renaming would cut the stream off.
int stream_on(const struct stat& file) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat stream{};
    if (fstat(descriptor, &stream) == 0 && stream.st_dev == file.st_dev &&
        stream.st_ino == file.st_ino)
      return descriptor;
  }
  return -1;
}

}  // namespace

fs::path temporary_name(const fs::path& folder) {
  return folder / fmt::format(".alidade-{:08x}.tmp", std::random_device()());
}

void OutputFile::check(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::is_other(status)) {
    // To open and close a pipe would end it for its reader.
    if (access(path.c_str(), W_OK) != 0) fail_to("write", path);
  } else {
    const OutputFile trial(path);
  }
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    file_.reset(std::fopen(path_.c_str(), "wbe"));
  } else if (exists && stream_on(old) >= 0) {
    file_.reset(fdopen(dup(stream_on(old)), "wb"));
  } else if (!exists || access(path_.c_str(), W_OK) == 0) {
    open_beside_target();
  }
  if (!file_) fail_to("write", path_);
  if (exists && !temporary_.empty()) {
    // Before any data, so that a private file is never readable by others. Only root can give a
    // file away, and some file systems keep neither.
    std::ignore = fchown(fileno(file_.get()), old.st_uid, old.st_gid);
    fchmod(fileno(file_.get()), old.st_mode);
  }
}

// Not by the name /dev/stdout, which cannot be opened where it is a socket.
OutputFile::OutputFile() : path_("standard output"), file_(fdopen(dup(STDOUT_FILENO), "wb")) {
  if (!file_) fail_to("write", path_);
}

void OutputFile::open_beside_target() {
  constexpr int kMostLinks = 40;
  target_ = path_;
  std::error_code ignored;
  for (int links = 0; links < kMostLinks && fs::is_symlink(target_, ignored); ++links) {
    target_ = target_.parent_path() / fs::read_symlink(target_, ignored);
  }
  fs::path name = temporary_name(target_.parent_path());
  file_.reset(std::fopen(name.c_str(), "wbxe"));
  if (file_) temporary_ = std::move(name);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::put(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    fail_to("write", path_);
  }
}

void OutputFile::flush() {
  put({pending_.data(), pending_.size()});
  pending_.clear();
}

void OutputFile::write(std::string_view bytes) {
  if (pending_.size() + bytes.size() >= kFlushBytes) flush();
  if (bytes.size() >= kFlushBytes) {
    put(bytes);
  } else {
    pending_.append(bytes);
  }
}

void OutputFile::finish() {
  if (!file_) return;
  flush();
  if (std::fflush(file_.get()) != 0 || (!temporary_.empty() && fsync(fileno(file_.get())) != 0) ||
      std::fclose(file_.release()) != 0) {
    fail_to("write", path_);
  }
}

void OutputFile::commit() {
  finish();
  if (temporary_.empty()) return;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to("write", path_);
  temporary_.clear();
}

}  // namespace alidade::host::formats
