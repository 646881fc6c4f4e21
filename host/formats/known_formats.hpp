#pragma once

namespace alidade::host::formats {

/// For the message about a file that is of none of them.
inline constexpr const char* kKnownFormats =
    "the formats that can be read are g2o, BAL, Bundler and the folder of a COLMAP model";

}  // namespace alidade::host::formats
