#include "defer/spec.h"

#include "os/file.h"
#include "rules/built_in.h"

static bool is_program(const Closure *closure) {
    return closure->subject->found.binary->kind == BINARY_PROGRAM;
}

/* Another library is as likely to have a weak one too, and old linkers export _init everywhere. */
static bool is_own_export(const Symbol *symbol) {
    const uint32_t wanted = SYMBOL_DEFINED | SYMBOL_FUNCTION;
    return (symbol->flags & (wanted | SYMBOL_WEAK | SYMBOL_HIDDEN | SYMBOL_OLD_VERSION)) ==
               wanted &&
           !symbol_is_linkers_own(symbol->name);
}

/* Only .symver can have asked for such a version, so an object calls it "name@VERSION". */
static bool asks_for_old_version(const Loaded *library, const Symbol *function) {
    const Symbol *definition = symbol_find(loaded_symbols(library), function);
    return function->version && definition && definition->flags & SYMBOL_OLD_VERSION;
}

static StubLibrary library_for(Arena *arena, const Closure *closure, size_t entry,
                               const Verdict *verdict, Matcher *matcher) {
    const DeferOptions *options = &verdict->rule->defer;
    const Loaded *library = closure->subject->needs.at[entry];
    StubLibrary stubs = {verdict->library, verdict->rule, verdict->fate == FATE_AT_START,
                         .calls_back = verdict->calls_back};
    stubs.file = library->found.path ? file_real_path(arena, library->found.path) : NULL;
    EACH (import, verdict->taken) {
        const Symbol *function = *import;
        Strings labels = {0};
        if (!asks_for_old_version(library, function))
            PUSH(arena, &labels, function->name);
        if (function->version && is_program(closure))
            PUSH(arena, &labels, symbol_label(arena, function));
        bool returns_status = options->has_fallback && !options->stand_in &&
                              (!options->functions.len ||
                               patterns_match_text(matcher, options->functions, function->name));
        PUSH(arena, &stubs.functions,
             (StubFunction){function->name, function->version, labels, returns_status});
    }
    return stubs;
}

StubSpec spec_for(Arena *arena, const Closure *closure, Verdicts verdicts, Matcher *matcher) {
    const Loaded *subject = closure->subject;
    StubSpec spec = {subject->found.binary->target, closure->search.platform->musl,
                     is_program(closure), .marks = marks_read(subject->found.path)};
    EACH (symbol, loaded_symbols(subject)->all)
        if (!spec.exported && is_own_export(symbol))
            spec.exported = symbol->name;
    for (size_t i = 0; i < verdicts.len; i++)
        if (verdict_is_deferred(&verdicts.at[i]))
            PUSH(arena, &spec.libraries, library_for(arena, closure, i, &verdicts.at[i], matcher));
    return spec;
}

static bool has_bare_number(const DeferOptions *options) {
    return options->has_fallback && !options->stand_in && !options->functions.len;
}

const char *spec_built_in(Arena *arena, const StubLibrary *library) {
    const DeferOptions *options = &library->rule->defer;
    const char *path =
        text_format(arena, "rules/stand-ins/%s.c", library_stem(arena, library->name));
    return has_bare_number(options) ? built_in_text(path) : options->stand_in_text;
}

const char *spec_warning(Arena *arena, const StubLibrary *library) {
    const Rule *rule = library->rule;
    if (!has_bare_number(&rule->defer) || spec_built_in(arena, library))
        return NULL;
    Strings names = {0};
    EACH (function, library->functions)
        PUSH(arena, &names, function->name);
    strings_sort(names);
    return text_format(arena,
                       "without %s, each of these returns %lld, which would crash as a pointer: "
                       "%s; at %s, add \"for\" and those that return an integer",
                       library->name, rule->defer.status, strings_join(arena, names, ", "),
                       rule->origin);
}
