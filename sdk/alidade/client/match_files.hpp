/// Pair lists, and matches as CSV.
#pragma once

#include <cstdint>
#include <string>

#include <alidade/client/call.hpp>

namespace alidade {

class PairList {
 public:
  /// Without a `path`, it lists the folder's files.
  explicit PairList(const std::string& folder, const std::string& path = "") {
    alidade_pair_list* made = nullptr;
    call(alidade_pair_list_read, folder.c_str(), path.empty() ? nullptr : path.c_str(), &made);
    handle_.reset(made);
  }

  [[nodiscard]] alidade_pair_list_info info() const {
    auto info = blank<alidade_pair_list_info>();
    call(alidade_pair_list_describe, get(), &info);
    return info;
  }

  [[nodiscard]] alidade_pair_list* get() const { return handle_.get(); }

 private:
  Handle<alidade_pair_list, alidade_pair_list_release> handle_;
};

class MatchWriter {
 public:
  /// An empty `path` is standard output.
  explicit MatchWriter(const std::string& path, const char* const* names = nullptr,
                       std::int32_t set_count = 0, std::int32_t threads = 0) {
    alidade_match_writer* made = nullptr;
    call(alidade_match_writer_create, path.empty() ? nullptr : path.c_str(), names, set_count,
         threads, &made);
    handle_.reset(made);
  }

  void add(const alidade_matches_info& matches) { call(alidade_match_writer_add, get(), &matches); }
  void finish() { call(alidade_match_writer_finish, get()); }

  [[nodiscard]] alidade_match_writer* get() const { return handle_.get(); }

 private:
  Handle<alidade_match_writer, alidade_match_writer_release> handle_;
};

}  // namespace alidade
