#pragma once

namespace alidade {

__extension__ using Int128 = __int128;

}  // namespace alidade
