/*
 * What a linked file does with the functions that it takes from the loader, as far as its machine
 * code shows. It may be stripped. Whether a call is really made is not known, and a call through a
 * pointer is not followed.
 */
#ifndef ASNEEDED_ELF_CALL_GRAPH_H
#define ASNEEDED_ELF_CALL_GRAPH_H

#include "base/map.h"
#include "elf/symbol.h"

/* Ends with NULL. */
extern const char *const allocator_functions[];

/*
 * .init_array; .fini_array and the exit handlers that constructors register, such as the
 * destructors of C++ objects; and those of the above that the file exports.
 */
typedef enum { FROM_CONSTRUCTORS, FROM_DESTRUCTORS, FROM_ALLOCATOR } CallRoot;

/* The names that a chain of direct calls leads to. NULL where that cannot be told, as on ppc64le.
 */
const Map *call_graph_from(Arena *arena, const char *path, const SymbolTable *symbols,
                           CallRoot root);

#endif
