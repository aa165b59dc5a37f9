/* The libraries that come with a language, known by their names. */
#ifndef ASNEEDED_LOADER_RUNTIME_H
#define ASNEEDED_LOADER_RUNTIME_H

#include "loader/loader.h"

/* A RuntimeFlag for each kind that a library of this name is. */
unsigned runtime_flags(const char *name);

static inline bool runtime_is_libc(const Loaded *library) {
    return library->runtime & RUNTIME_LIBC;
}

/* libc, libm, libpthread and the others that glibc installs. */
static inline bool runtime_is_glibc(const Loaded *library) {
    return library->runtime & RUNTIME_GLIBC;
}

/* Those, and the runtimes of C++, Fortran and the compiler. */
static inline bool runtime_is_any(const Loaded *library) {
    return library->runtime;
}

#endif
