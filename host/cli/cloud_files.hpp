// The files of the commands that take point clouds.
#pragma once

#include <string>

#include "host/cli/commands.hpp"

namespace alidade::cli {

/// Says on standard error what was not read.
CloudFile read_cloud(const std::string& path);

/// Writes a cloud that was made from the file `like`.
void write_result(const std::string& path, const Cloud& cloud, const TypedOptions& typed,
                  const CloudFile& like);

/// Leads a failure's message with the file's name.
template <class Call>
auto about_file(const std::string& path, const Call& call) {
  try {
    return call();
  } catch (const Error& cause) {
    throw Error(cause.status(), path + ": " + cause.what());
  }
}

}  // namespace alidade::cli
