#include "defer/spec.h"

#include "defer/workshop.h"
#include "needed/change.h"

static bool is_program(const Closure *closure) {
    return closure->subject->found.binary->kind == BINARY_PROGRAM;
}

/* Another library is as likely to have a weak one too, and old linkers export _init everywhere. */
static bool is_own_export(const Symbol *symbol) {
    const uint32_t wanted = SYMBOL_DEFINED | SYMBOL_FUNCTION;
    return (symbol->flags & (wanted | SYMBOL_WEAK | SYMBOL_HIDDEN | SYMBOL_OLD_VERSION)) ==
               wanted &&
           !text_among(symbol->name, (const char *const[]){"_init", "_fini", NULL});
}

StubSpec spec_start(const Closure *closure) {
    const Loaded *subject = closure->subject;
    StubSpec spec = {subject->found.binary->target, closure->search.platform->musl,
                     is_program(closure), .marks = marks_read(subject->found.path)};
    EACH (symbol, loaded_symbols(subject)->all)
        if (!spec.exported && is_own_export(symbol))
            spec.exported = symbol->name;
    return spec;
}

/* Only .symver can have asked for such a version, so an object calls it "name@VERSION". */
static bool asks_for_old_version(const Loaded *library, const Symbol *function) {
    const Symbol *definition = symbol_find(loaded_symbols(library), function);
    return function->version && definition && definition->flags & SYMBOL_OLD_VERSION;
}

/* In a shared library, GNU ld, lld and mold refuse "name@VERSION" unless it defines VERSION. */
const Symbol *spec_function_without_stub(const Closure *closure, const Loaded *library,
                                         const Deferral *deferral) {
    EACH (function, deferral->functions)
        if (!is_program(closure) && asks_for_old_version(library, function))
            return function;
    return NULL;
}

/* `alone` has only the library's tree, which is all that it sees beside a local plugin. */
static bool is_met_within(const Closure *closure, const Closure *alone, const Loaded *user,
                          const Symbol *reference) {
    Binding was = binding_resolve(closure, user, reference);
    Binding now = binding_resolve(alone, user, reference);
    return was.provider == now.provider ||
           (was.provider && now.provider && change_are_twins(was, now));
}

static bool calls_back(Arena *arena, const Closure *closure, Loaded *library, LoadedList leaving) {
    Closure alone = *closure;
    alone.order = deferral_tree(arena, closure, library);
    EACH (user, leaving) {
        const SymbolTable *symbols = loaded_symbols(*user);
        for (size_t i = 0; symbols && i < symbols->references.len; i++)
            if (!is_met_within(closure, &alone, *user, symbols->references.at[i]))
                return true;
    }
    return false;
}

StubLibrary spec_library(Arena *arena, const Closure *closure, size_t entry,
                         const Deferral *deferral, const Rule *rule, Matcher *matcher) {
    const DeferOptions *options = &rule->defer;
    Loaded *library = closure->subject->needs.at[entry];
    StubLibrary stubs = {closure->subject->found.binary->dependencies.at[entry].name, rule,
                         options->timing == TIMING_AT_START,
                         .calls_back = !is_program(closure) &&
                                       calls_back(arena, closure, library, deferral->leaving)};
    EACH (function, deferral->functions) {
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

static bool has_bare_number(const DeferOptions *options) {
    return options->has_fallback && !options->stand_in && !options->functions.len;
}

const char *spec_built_in(Arena *arena, const StubLibrary *library) {
    return has_bare_number(&library->rule->defer) ? workshop_built_in(arena, library->name) : NULL;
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
