#include "host/formats/pair_list.hpp"

#include <memory>

#include <alidade/pair_list.h>

#include "host/api/guard.hpp"
#include "host/arguments.hpp"

using namespace alidade::host;

struct alidade_pair_list {
  formats::PairList content;
  std::vector<const char*> names, files;
};

alidade_status alidade_pair_list_read(const char* folder, const char* path,
                                      alidade_pair_list** list, alidade_error** error) {
  return guard(error, [&] {
    alidade_pair_list*& made = required(list, "list");
    const std::filesystem::path root = required_name(folder, "folder");
    auto read = std::make_unique<alidade_pair_list>();
    read->content = path != nullptr ? formats::read_pair_list(root, required_name(path, "path"))
                                    : formats::PairList{formats::sets_in(root), {}};
    for (const auto& [name, file] : read->content.sets) {
      read->names.push_back(name.c_str());
      read->files.push_back(file.c_str());
    }
    made = read.release();
  });
}

void alidade_pair_list_release(alidade_pair_list* list) { delete list; }

alidade_status alidade_pair_list_describe(const alidade_pair_list* list,
                                          alidade_pair_list_info* info, alidade_error** error) {
  return guard(error, [&] {
    const auto& [content, names, files] = required(list, "list");
    fill(info, "info",
         {0, static_cast<std::int32_t>(names.size()), names.data(), files.data(),
          std::ssize(content.pairs) / 2, content.pairs.data()});
  });
}
