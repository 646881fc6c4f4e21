#pragma once

#include <cstdint>

namespace alidade::test {

/// How often any thread of the program or its libraries has called `operator new`.
std::int64_t heap_allocations();

}  // namespace alidade::test
