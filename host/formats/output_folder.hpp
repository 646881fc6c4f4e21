#pragma once

#include <deque>
#include <vector>

#include "host/formats/output_file.hpp"

namespace alidade::host::formats {

/// Files that belong together. A new folder is filled beside its target and renamed. In one that
/// exists, no file is replaced until all are on the disk, and the others are left alone.
class OutputFolder {
 public:
  explicit OutputFolder(const std::filesystem::path& path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  OutputFile& replace(const std::filesystem::path& name);
  /// Does nothing if the folder has something of that name.
  void add_copy(const std::filesystem::path& file);
  void commit();

 private:
  std::filesystem::path path_, staging_;
  bool existed_ = false;
  std::deque<OutputFile> files_;
  std::vector<std::filesystem::path> copies_;
};

}  // namespace alidade::host::formats
