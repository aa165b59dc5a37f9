/* The libraries that come with a language, known by their names. */
#ifndef ASNEEDED_LOADER_RUNTIME_H
#define ASNEEDED_LOADER_RUNTIME_H

#include "loader/loader.h"

bool runtime_is_libc(const Loaded *library);

/* libc, libm, libpthread and the others that glibc installs. */
bool runtime_is_glibc(const Loaded *library);

/* Those, and the runtimes of C++, Fortran and the compiler. */
bool runtime_is_any(const Loaded *library);

/* The same for an entry of a NEEDED list. */
bool runtime_has_name(const char *name);

#endif
