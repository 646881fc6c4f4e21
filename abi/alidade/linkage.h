/// How the library's functions are declared to C and C++ compilers.
#ifndef ALIDADE_LINKAGE_H
#define ALIDADE_LINKAGE_H

#ifdef __cplusplus
#define ALIDADE_API extern "C" __attribute__((visibility("default")))
#else
#define ALIDADE_API __attribute__((visibility("default")))
#endif

#endif
