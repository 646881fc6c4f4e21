#pragma once

#include <cstdint>
#include <vector>

#include "host/linear/structure.hpp"

namespace alidade::host {

enum class Role : std::uint8_t { kConstant, kKept, kEliminated };

/// Eliminates the sets with the most unknowns first, while no factor has two eliminated variables.
std::vector<Role> choose_roles(Graph& graph, const Arrangement& arrangement);

/// Groups the factors. The groups lack only their kept slots.
std::vector<Group> make_groups(Graph& graph, const std::vector<Role>& roles, bool tiled);

}  // namespace alidade::host
