#include "base/text.h"
#include "defer/builder.h"
#include "elf/edit.h"

#include <stdlib.h>

typedef struct {
    StubBuilder *builder;
    Fallbacks *result;
    Map stand_ins; /* by path, so that libraries with one stand-in share its variables */
    Map indexes;   /* of the C functions that are in the array */
    Buffer functions, array;
} FallbackSet;

/*
 * A stand-in answers version queries with the release that the output is linked against. The name
 * of the library's real file gives it: libcudart.so.12.9.79. What a name does not give is 0.
 */
static Strings stand_in_flags(Arena *arena, const StubLibrary *library) {
    static const char *const parts[] = {"MAJOR", "MINOR", "PATCH"};
    const char *suffix = library->file ? library_suffix(path_base(library->file)) : NULL;
    if (!suffix || text_equal(suffix, ".so"))
        suffix = library_suffix(path_base(library->name));
    Strings numbers = text_split(arena, suffix ? suffix + strlen(".so") : "", ".");
    Strings flags = strings_of(
        arena, text_format(arena, "-DASNEEDED_STATUS=%lld", library->rule->defer.status));
    for (size_t i = 0; i < COUNT(parts); i++)
        PUSH(arena, &flags,
             text_format(arena, "-DASNEEDED_%s=%lu", parts[i],
                         i + 1 < numbers.len ? strtoul(numbers.at[i + 1], NULL, 10) : 0));
    return flags;
}

/* `functions` gets the new name for each name that the file defines. */
static bool compile_stand_in(FallbackSet *set, const char *source, const StubLibrary *library,
                             Map *functions, Error *error) {
    const Rule *rule = library->rule;
    StubBuilder *builder = set->builder;
    Arena *arena = builder->arena;
    size_t number = set->result->objects.len;
    const char *object = text_format(arena, "stand-in-%zu.o", number);
    const char *prefix = text_format(arena, "asneeded_stand_in_%zu_", number);
    const char *built_in = spec_built_in(arena, library), *key = built_in ? built_in : source;
    Strings names = {0};
    Error cause = {.arena = arena};
    if (!stub_builder_compile(builder, stand_in_flags(arena, library), source, object, key,
                              &cause) ||
        !extend_by_renaming(arena, stub_builder_path(builder, object), prefix, &names, &cause)) {
        set->result->bad_rule = rule->defer.stand_in ? rule : NULL;
        return FAIL(error, "its stand-in does not compile: %s", cause.message);
    }
    for (size_t i = 0; i < names.len; i++)
        map_put(arena, functions, names.at[i], text_format(arena, "%s%zu", prefix, i));
    PUSH(arena, &set->result->objects, stub_builder_path(builder, object));
    return true;
}

/* Empty if the library has no stand-in, and NULL after a failure. */
static const Map *stand_in_functions(FallbackSet *set, const StubLibrary *library, Error *error) {
    Arena *arena = set->builder->arena;
    const char *source = library->rule->defer.stand_in;
    const char *built_in = spec_built_in(arena, library);
    const char *key = source || !built_in ? source : library->name;
    Map *functions = NEW(arena, Map);
    if (!key)
        return functions;
    if (!map_add(arena, &set->stand_ins, key, functions))
        return map_get(&set->stand_ins, key);
    if (built_in) {
        const char *name = text_format(arena, "stand-in-%zu.c", set->result->objects.len);
        if (!stub_builder_write(set->builder, name, built_in, error))
            return NULL;
        source = stub_builder_path(set->builder, name);
    }
    return compile_stand_in(set, source, library, functions, error) ? functions : NULL;
}

/* `rest` completes the function's declaration or definition. */
static size_t index_of(FallbackSet *set, const char *function, const char *rest) {
    Arena *arena = set->builder->arena;
    size_t *index = map_get(&set->indexes, function);
    if (index)
        return *index;
    index = NEW(arena, size_t);
    *index = set->indexes.len + 1;
    map_put(arena, &set->indexes, function, index);
    buffer_format(&set->functions, "HIDDEN long long %s(void)%s\n", function, rest);
    buffer_format(&set->array, ", %s", function);
    return *index;
}

static size_t index_of_status(FallbackSet *set, const Rule *rule) {
    unsigned long long status = (unsigned long long)rule->defer.status;
    Arena *arena = set->builder->arena;
    return index_of(set, text_format(arena, "asneeded_return_%llu", status),
                    text_format(arena, " { return %lluULL; }", status));
}

bool fallbacks_build(StubBuilder *builder, StubSpec *spec, Fallbacks *fallbacks, Error *error) {
    Arena *arena = builder->arena;
    FallbackSet set = {builder, fallbacks, .functions = {.arena = arena},
                       .array = {.arena = arena}};
    EACH (library, spec->libraries) {
        const Map *defined = stand_in_functions(&set, library, error);
        if (!defined)
            return false;
        EACH (import, library->imports) {
            const char *own = map_get(defined, import->symbol->name);
            import->has_fallback = own || import->status;
            PUSH(arena, &fallbacks->of_import,
                 own              ? index_of(&set, own, ";")
                 : import->status ? index_of_status(&set, import->status)
                                  : 0);
        }
    }
    fallbacks->source = text_format(arena, "%sconst void *const asneeded_fallbacks[] = {0%s};\n",
                                    buffer_text(&set.functions), buffer_text(&set.array));
    return true;
}
