/* Questions for the real compiler. `words` is its path and any flags that bear on the answer. */
#ifndef ASNEEDED_OS_COMPILER_H
#define ASNEEDED_OS_COMPILER_H

#include "base/text.h"

typedef enum { FAMILY_UNKNOWN, FAMILY_GCC, FAMILY_CLANG, FAMILY_NVCC, FAMILY_FLANG } Family;

typedef struct {
    Family family;
    int major;
} Compiler;

/* Asks once, and then answers from the cache until the program changes. */
Compiler compiler_identify(Arena *arena, Strings words);

/* "clang 16". */
const char *compiler_describe(Arena *arena, Compiler compiler);

/*
 * Of the words that the driver would give its linker: -LDIR, -lNAME, --as-needed and -plugin=PATH.
 * Cached likewise.
 */
Strings compiler_linker_line(Arena *arena, Strings words);

typedef enum { LINKER_UNKNOWN, LINKER_GNU, LINKER_LLD } Linker;

/* What the driver's linker says it is. gold is LINKER_GNU too. */
Linker compiler_linker(Arena *arena, Strings words);

/* Finds out whether that linker lacks --dependency-file. The second tells what the first has found.
 */
bool compiler_test_for_old_linker(Arena *arena, Strings words);
bool compiler_has_old_linker(Arena *arena, Strings words);

/* The path of the program that the driver would run under this name, or NULL if it does not say. */
const char *compiler_program(Arena *arena, Strings words, const char *name);

/* The triple that it compiles for, or "". */
const char *compiler_machine(Arena *arena, Strings words);

/* The name in the cache of what is known on this topic. It changes when the compiler does. */
const char *compiler_cache_key(Arena *arena, const char *topic, Strings words);

/* The compiler's own gcc-ar, gcc-ranlib, llvm-ar or llvm-ranlib, or NULL if it has none. */
const char *compiler_companion(Arena *arena, Strings words, const char *name);

#endif
