/* Facts about a linked file that only some decisions need, and that are read on demand. */
#ifndef ASNEEDED_ELF_ANALYSIS_H
#define ASNEEDED_ELF_ANALYSIS_H

#include "base/memory.h"
#include "base/text.h"
#include "elf/symbol.h"
#include "elf/target.h"

#include <stdint.h>

/*
 * call_graph.c: What a linked file does with the functions that it takes from the loader, as far as
 * its machine code shows. It may be stripped. Whether a call is really made is not known, and a
 * call through a pointer is not followed.
 */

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

/* constructors.c: Whether a shared library runs code of its own when it is loaded or unloaded. */

typedef struct {
    bool constructors, destructors;
} OwnCode;

/* `symbols` are the library's. It has both if the file does not tell. */
OwnCode constructors_read(const char *path, const SymbolTable *symbols);

/* imports.c: What decides whether a file's imports can be bound after it has been loaded. */

typedef struct {
    uint32_t absolute, copy, got, jump_slot, relative;
} RelocationTypes;

/* Zeroed for a machine on which no library can be deferred. */
RelocationTypes imports_relocation_types(Target target);

/* The dynamic symbols that a text relocation names, or a relocation of any other type than those.
 */
Indexes imports_with_odd_relocations(Arena *arena, const char *path);

typedef struct {
    uint64_t size;
    bool read_only; /* once the library has been relocated */
} DataSymbol;

/* The dynamic symbol with this index. Zeroed if the file cannot be read. */
DataSymbol imports_variable(const char *path, size_t symbol);

/*
 * marks.c: What a linker has noted on its output: its protections, its demands on the loader, and
 * itself.
 */

/* GNU ld does not sign its work. */
typedef enum { MADE_BY_UNKNOWN, MADE_BY_GOLD, MADE_BY_LLD, MADE_BY_MOLD } MadeBy;

typedef struct {
    uint32_t features; /* FEATURE_1_AND: CET on x86, and BTI, PAC and GCS on aarch64 */
    bool bind_now;     /* -z now */
    MadeBy linker;
} Marks;

/* A file that cannot be read has none. */
Marks marks_read(const char *path);

/*
 * The dynamic symbols that the file expects at a fixed distance from the thread pointer. Index 0
 * stands for its own storage. On aarch64 and ppc64le some linkers set no DF_STATIC_TLS for them.
 */
Indexes marks_static_tls(Arena *arena, const char *path);

#endif
