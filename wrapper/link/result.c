#include "link/result.h"

size_t result_position(const LinkResult *result, const Input *input) {
    Dependencies dependencies = result->closure->subject->found.binary->dependencies;
    for (size_t i = 0; i < dependencies.len; i++) {
        InputList named = inputs_named(result->inputs, dependencies.at[i].name);
        EACH (other, named)
            if (*other == input)
                return i;
    }
    return SIZE_MAX;
}

const char *result_demand(const LinkResult *result, const char *library) {
    const Closure *closure = result->closure;
    const Loaded *loaded = map_get(&closure->by_name, library);
    EACH (name, result->code->demands.symbols) {
        Symbol reference = symbol_named(*name, 0);
        const Part *own = code_definition(result->code, *name).part;
        if (loaded && !(own && own->mandatory) &&
            binding_resolve(closure, closure->subject, &reference).provider == loaded)
            return text_format(closure->search.arena, "the command line asks for %s", *name);
    }
    return NULL;
}

ObjectFile result_symtab(const LinkResult *result) {
    return object_file_read(result->closure->search.arena, result->command->output);
}

/* Not every member that could be reached was taken, but one that was has left a definition. */
static bool was_taken(const Part *part, const Map *linked) {
    if (part->mandatory || !linked->len || part->object->code != CODE_NATIVE)
        return true;
    EACH (symbol, part->object->symbols)
        if (symbol->flags & SYMBOL_DEFINED && map_has(linked, symbol->name))
            return true;
    return false;
}

static const char *usage(Arena *arena, const char *user, Strings symbols) {
    strings_sort(symbols);
    return text_format(arena, "%s uses %s", user, strings_summary(arena, symbols, 3));
}

Strings result_users(const LinkResult *result, Strings symbols) {
    Arena *arena = result->closure->search.arena;
    Map wanted = {0};
    Map explained = {0};
    Map linked = {0};
    EACH (name, symbols)
        map_add(arena, &wanted, *name, NULL);
    ObjectFile symtab = result_symtab(result);
    EACH (symbol, symtab.symbols)
        if (symbol->flags & SYMBOL_DEFINED)
            map_add(arena, &linked, symbol->name, NULL);
    Strings lines = {0};
    EACH (part, result->code->reached) {
        Strings used = {0};
        EACH (symbol, (*part)->object->symbols)
            if (!(symbol->flags & SYMBOL_DEFINED) && map_has(&wanted, symbol->name))
                PUSH(arena, &used, symbol->name);
        if (!used.len || !was_taken(*part, &linked))
            continue;
        PUSH(arena, &lines, usage(arena, part_label(arena, *part), used));
        EACH (name, used)
            map_add(arena, &explained, *name, NULL);
    }
    Strings rest = {0};
    Strings sources = {0};
    EACH (name, symbols)
        if (!map_has(&explained, *name))
            PUSH(arena, &rest, *name);
    EACH (input, result->inputs->all)
        if (input->kind == INPUT_SOURCE)
            PUSH(arena, &sources, input->path);
    if (rest.len)
        PUSH(arena, &lines,
             usage(arena, sources.len ? strings_join(arena, sources, " or ") : "it", rest));
    return lines;
}
