#include "elf/analysis.h"
#include "os/file.h"
#include "wrap/attempt.h"

typedef VEC(const Closure *) Closures;

/* Adds a closure for each library that a member of `closure` defers. */
static void add_deferred(Arena *arena, const Closure *closure, Map *seen, Closures *closures) {
    EACH (user, closure->order) {
        const Binary *binary = (*user)->found.binary;
        Strings names = binary ? dlopen_notes_deferred(arena, &binary->dlopen) : (Strings){0};
        EACH (name, names) {
            Found found = search_library(&closure->search, *user, *name);
            if (found.binary && map_add(arena, seen, found.path, NULL))
                PUSH(arena, closures, closure_load_by(closure->search, found.path, found.binary));
        }
    }
}

/* What the deferred libraries look up, and the program does not export already. */
static Strings names_sought(Arena *arena, const Closure *process) {
    Closures closures = {0};
    Map seen = {0};
    add_deferred(arena, process, &seen, &closures);
    for (size_t i = 0; i < closures.len; i++)
        add_deferred(arena, closures.at[i], &seen, &closures);
    Strings names = {0};
    Map listed = {0};
    EACH (closure, closures)
        EACH (user, (*closure)->order) {
            const SymbolTable *symbols = loaded_symbols(*user);
            if (!symbols || map_has(&process->by_name, (*user)->name))
                continue;
            EACH (reference, symbols->references)
                if (!symbol_find_default(loaded_symbols(process->subject), *reference) &&
                    !strchr((*reference)->name, '"') &&
                    map_add(arena, &listed, (*reference)->name, NULL))
                    PUSH(arena, &names, (*reference)->name);
        }
    return names;
}

/* Stripping and LTO take names from the output's table, and a source on the line has none. */
static Strings defined_among(const Attempt *written, Strings names) {
    Arena *arena = written->result.arena;
    ObjectFile output = object_file_read(arena, written->file);
    Code *code = result_code(&written->result, READ_MANDATORY);
    if (!output.has_symbols && (code->source || code->has_more))
        return names;
    Map defined = {0};
    EACH (symbol, output.symbols)
        if ((symbol->flags & (SYMBOL_DEFINED | SYMBOL_HIDDEN)) == SYMBOL_DEFINED)
            map_add(arena, &defined, symbol->name, NULL);
    Strings found = {0};
    EACH (name, names) {
        const Symbol *symbol = code_definition(code, *name).symbol;
        if (map_has(&defined, *name) || (symbol && !(symbol->flags & SYMBOL_HIDDEN)))
            PUSH(arena, &found, *name);
    }
    return found;
}

const Attempt *defer_exports_restore(Supervisor *supervisor, const Attempt *written) {
    const Call *call = written->plan->call;
    Arena *arena = call->arena;
    if (!written->result.closure || written->binary->kind != BINARY_PROGRAM || call->dry_run)
        return written;
    Strings names = names_sought(arena, written->result.closure);
    if (!names.len || marks_read(written->file).linker != MADE_BY_UNKNOWN ||
        !(names = defined_among(written, names)).len)
        return written;
    const char *summary = strings_summary(arena, names, 3);
    const char *text = text_format(arena, "{ \"%s\"; };", strings_join(arena, names, "\"; \""));
    const char *list = written->plan->repeatable ? file_in_memory(arena, text, false) : NULL;
    Plan *plan = NEW(arena, Plan);
    *plan = *written->plan;
    if (!list) {
        PUSH(arena, &plan->warnings,
             text_format(arena, "a deferred library will not see its %s; link it with -rdynamic",
                         summary));
        Attempt *attempt = NEW(arena, Attempt);
        *attempt = *written;
        attempt->plan = plan;
        return attempt;
    }
    PUSH(arena, &plan->by_rules,
         (Edit){EDIT_LINKER_LAST, .text = text_concat(arena, "--dynamic-list=", list),
                .reason = text_format(arena, "a deferred library looks for %s", summary)});
    PUSH(arena, &plan->notes, "linked again, to export what a deferred library looks for");
    return attempt_run(supervisor, plan, written);
}
