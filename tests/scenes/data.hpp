#pragma once

#include <cstdlib>
#include <filesystem>

namespace alidade::scenes {

/// The folder of public data sets, which is no part of the project: ALIDADE_DATA, or else
/// `shared/data` beside the checkout.
inline std::filesystem::path data_folder() {
  const char* folder = secure_getenv("ALIDADE_DATA");
  return folder != nullptr ? folder : ALIDADE_SOURCE_DIR "/../shared/data";
}

}  // namespace alidade::scenes
