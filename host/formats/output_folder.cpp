#include "host/formats/output_folder.hpp"

#include <sys/stat.h>

namespace alidade::host::formats {

namespace fs = std::filesystem;

namespace {

bool name_is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& path)
    : path_(path.has_filename() ? path : path.parent_path()) {
  std::error_code ignored;
  existed_ = fs::is_directory(path_, ignored);
  if (!existed_ && name_is_taken(path_)) {
    fail(ALIDADE_IO_ERROR, "cannot write {}: it is not a folder, and the problem needs one",
         path_.string());
  }
  staging_ = temporary_name(existed_ ? path_ : path_.parent_path());
  if (mkdir(staging_.c_str(), S_IRWXU | S_IRWXG | S_IRWXO) != 0) fail_to("write", path_);
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  if (!staging_.empty()) fs::remove_all(staging_, ignored);
}

OutputFile& OutputFolder::replace(const fs::path& name) {
  return files_.emplace_back((existed_ ? path_ : staging_) / name);
}

void OutputFolder::add_copy(const fs::path& file) {
  if (existed_ && name_is_taken(path_ / file.filename())) return;
  std::error_code error;
  if (!fs::copy_file(file, staging_ / file.filename(), error)) {
    fail(ALIDADE_IO_ERROR, "cannot copy {} to {}: {}", file.string(), path_.string(),
         error.message());
  }
  copies_.push_back(file.filename());
}

void OutputFolder::commit() {
  const auto move = [](const fs::path& from, const fs::path& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0) fail_to("write", to);
  };
  for (OutputFile& file : files_) file.finish();
  if (existed_) {
    for (const fs::path& name : copies_) move(staging_ / name, path_ / name);
  }
  for (OutputFile& file : files_) file.commit();
  if (!existed_) {
    move(staging_, path_);
    staging_.clear();
  }
}

}  // namespace alidade::host::formats
