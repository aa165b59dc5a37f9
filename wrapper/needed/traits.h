/* What the engine reads from a loaded file beyond its symbols. */
#ifndef ASNEEDED_NEEDED_TRAITS_H
#define ASNEEDED_NEEDED_TRAITS_H

#include "elf/analysis.h"
#include "elf/constants.h"
#include "elf/symbol.h"
#include "loader/closure.h"

/*
 * name_filter.c: A Bloom filter of names, by their symbol_hash. About one in a thousand other names
 * passes too.
 */

typedef VEC(uint32_t) Hashes;

typedef struct {
    uint64_t *words;
    unsigned shift;
} NameFilter;

NameFilter name_filter_of(Arena *arena, Hashes hashes);

/* Adds the hashes of the table's definitions. The table may be NULL. */
void hashes_add_definitions(Arena *arena, Hashes *hashes, const SymbolTable *symbols);

/* The top bits choose a word, and two lower groups a bit of it each. */
static inline uint64_t name_filter_mix(uint32_t hash) {
    return (hash | 1) * 0x9e3779b97f4a7c15U;
}

/* Inline, because it is called for every suffix of every string. */
static inline bool name_filter_passes(NameFilter filter, uint32_t hash) {
    uint64_t mix = name_filter_mix(hash), word = filter.words[mix >> filter.shift];
    return word >> (mix >> 24 & 63) & word >> (mix >> 30 & 63) & 1;
}

/* traits.c: Each fact is read when it is first asked for, and only once. */

/* Whether the object has constructors or destructors. A language runtime never counts. */
bool traits_has_constructor(const Closure *closure, const Loaded *loaded);

/* The same, for each of the two. */
OwnCode traits_own_code(const Closure *closure, const Loaded *loaded);

/* Whether the object may register exit handlers. A language runtime never counts. */
bool traits_has_exit_handlers(const Loaded *loaded);

/* Whether it has destructors or exit handlers. */
bool traits_runs_at_exit(const Closure *closure, const Loaded *loaded);

/* Whether it exports a malloc or the like, which the loader would then call. */
bool traits_is_allocator(const Loaded *loaded);

/* See call_graph_from. It is NULL too where the file has no such code. */
const Map *traits_calls(const Closure *closure, const Loaded *loaded, CallRoot root);

/* See imports_with_odd_relocations. */
Indexes traits_odd_relocations(const Closure *closure, const Loaded *loaded);

/* One of its definitions. */
DataSymbol traits_variable(const Closure *closure, const Loaded *loaded, const Symbol *definition);

Constants traits_constants(const Closure *closure, const Loaded *loaded);

/* The results of constants_in_code that pass the filter. */
Strings traits_names_in_code(Arena *arena, const Closure *closure, const Loaded *loaded,
                             NameFilter filter);

/* Whether it has a string by which it could open the library. */
bool traits_names_library(const Closure *closure, const Loaded *loaded, const Loaded *library);

/* A string constant, or a suffix of one, as a name. */
typedef struct {
    Symbol name;
    const Constant *constant;
} Suffix;

typedef VEC(Suffix) Suffixes;

/* The suffixes that pass the filter. Those that the file does not use may be left out. */
Suffixes traits_suffixes(Arena *arena, const Closure *closure, const Loaded *loaded,
                         NameFilter filter);

/* Whether the file may use it as a string. This may read all of its code, so ask it last. */
bool traits_uses_string(const Closure *closure, const Loaded *loaded, Suffix suffix);

/* See marks_static_tls. */
Indexes traits_static_tls(const Closure *closure, const Loaded *loaded);

#endif
