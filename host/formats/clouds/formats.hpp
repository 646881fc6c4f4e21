// Each format's reader and writer. A reader leaves the names as the file has them.
#pragma once

#include "host/formats/clouds/records.hpp"
#include "host/options.hpp"

namespace alidade::host::formats::clouds {

Cloud read_pcd(InputFile& file);
void write_pcd(const Output& output);

Cloud read_ply(InputFile& file);
void write_ply(const Output& output);

Cloud read_las(InputFile& file);
void write_las(const Output& output);

/// XYZ, CSV and PTS.
Cloud read_point_list(InputFile& file);
void write_point_list(const Output& output);

OptionTable read_option_table();
OptionTable write_option_table();

}  // namespace alidade::host::formats::clouds
