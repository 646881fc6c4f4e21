# Makes one plugin of the components that the manual's pages show.
BEGIN { print "#include <alidade/filter.hpp>\n#include <alidade/reduction.hpp>\n#include <alidade/sdk.hpp>" }
/^```cpp/ { inside = 1; block = ""; next }
/^```/ {
  if (inside && block ~ /constexpr auto name/) { printf "%s", block; names = names ", " type }
  inside = 0
}
inside && /^struct / { type = $2 }
inside && !/^ALIDADE_PLUGIN/ { block = block $0 "\n" }
END { print "ALIDADE_PLUGIN(\"manual\", \"1.0.0\"" names ")" }
