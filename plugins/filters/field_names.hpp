// What a field's name says about how its values merge.
#pragma once

#include <algorithm>
#include <string_view>

#include <alidade/clouds/columns.hpp>

namespace alidade::filters {

/// Whether `holds` for any of the names that commas join.
template <class Predicate>
bool any_name(std::string_view list, const Predicate& holds) {
  while (!list.empty()) {
    const std::size_t end = std::min(list.find(','), list.size());
    const std::size_t begin = std::min(list.find_first_not_of(' '), end);
    const std::string_view name = list.substr(begin, end - begin);
    if (!name.empty() && holds(name.substr(0, name.find_last_not_of(' ') + 1))) return true;
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return false;
}

inline bool is_listed(std::string_view list, std::string_view name) {
  return any_name(list, [&](std::string_view each) {
    return std::ranges::equal(each, name, [](char a, char b) { return (a | ' ') == (b | ' '); });
  });
}

/// Integers identify something, such as a class or a ring, unless they are known to measure. So do
/// floats with an identifier's name, since some programs store nothing else.
inline bool identifies(std::string_view name, alidade_element_type type) {
  constexpr std::string_view kMeasures =
      "red,green,blue,alpha,nir,intensity,reflectivity,reflectance,signal,ambient,near_ir,range,"
      "distance,t,time,timestamp,time_stamp,offset_time,gps_time,scan_angle,scan_angle_rank";
  constexpr std::string_view kIdentifiers = "label,class,classification,ring,instance,semantic,id";
  constexpr std::string_view kCloudComparePrefix = "scalar_";
  if (name.starts_with(kCloudComparePrefix)) name.remove_prefix(kCloudComparePrefix.size());
  // A text file's column without a name is most often an intensity.
  if (clouds::is_integer(type)) return !is_listed(kMeasures, name) && !name.starts_with("column_");
  return is_listed(kIdentifiers, name.substr(name.rfind('_') + 1));
}

}  // namespace alidade::filters
