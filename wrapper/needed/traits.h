/* What the engine reads from a loaded file beyond its symbols. */
#ifndef ASNEEDED_NEEDED_TRAITS_H
#define ASNEEDED_NEEDED_TRAITS_H

#include "elf/analysis.h"
#include "elf/constants.h"
#include "elf/symbol.h"
#include "loader/closure.h"

/*
 * name_filter.c: A set of names, by their symbol_hash. It also passes about one in a thousand of
 * all others.
 */

typedef VEC(uint32_t) Hashes;

typedef struct {
    uint64_t *words;
    unsigned shift;
} NameFilter;

NameFilter name_filter_of(Arena *arena, Hashes hashes);

/* Adds those of all that the table defines. It may be NULL. */
void hashes_add_definitions(Arena *arena, Hashes *hashes, const SymbolTable *symbols);

/* The top bits choose a word, and two lower groups a bit of it each. */
static inline uint64_t name_filter_mix(uint32_t hash) {
    return (hash | 1) * 0x9e3779b97f4a7c15U;
}

/* It is asked about every ending of every string. */
static inline bool name_filter_passes(NameFilter filter, uint32_t hash) {
    uint64_t mix = name_filter_mix(hash), word = filter.words[mix >> filter.shift];
    return word >> (mix >> 24 & 63) & word >> (mix >> 30 & 63) & 1;
}

/*
 * traits.c: What a loaded file shows beyond its symbols. Each is read when first asked for, and
 * only once.
 */

/* Whether it runs code of its own when it is loaded or unloaded. A language's runtime does not
 * count. */
bool traits_has_constructor(const Closure *closure, const Loaded *loaded);

/* The same, for each of the two. */
OwnCode traits_own_code(const Closure *closure, const Loaded *loaded);

/* Whether it may register any. Again a runtime does not count. */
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

/* A constant, or an ending of one, as a name. */
typedef struct {
    Symbol name;
    const Constant *constant;
} Ending;

typedef VEC(Ending) Endings;

/* Those that pass the filter. Any that the file does not use may be left out. */
Endings traits_endings(Arena *arena, const Closure *closure, const Loaded *loaded,
                       NameFilter filter);

/* Whether the file may use it as a string. This may read all of its code, so ask it last. */
bool traits_uses_string(const Closure *closure, const Loaded *loaded, Ending ending);

/* See marks_static_tls. */
Indexes traits_static_tls(const Closure *closure, const Loaded *loaded);

#endif
