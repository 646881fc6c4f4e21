/// The versions of the library and of its binary interface.
#ifndef ALIDADE_VERSION_H
#define ALIDADE_VERSION_H

#include <alidade/linkage.h>

/// Changes when compiled programs or plugins would break. A host loads only plugins of its own.
#define ALIDADE_ABI_VERSION 1

/// The release, as "major.minor.patch". The string is static. [any thread]
ALIDADE_API const char* alidade_version(void);

#endif
