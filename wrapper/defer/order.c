#include "defer/order.h"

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

StubOrder order_start(const Closure *closure) {
    const Loaded *subject = closure->subject;
    StubOrder order = {subject->found.binary->target, closure->search.platform->musl,
                       .marks = marks_read(subject->found.path)};
    EACH (symbol, loaded_symbols(subject)->all)
        if (!order.exported && is_own_export(symbol))
            order.exported = symbol->name;
    return order;
}

/* Only .symver can have asked for such a version, so an object calls it "name@VERSION". */
static bool asks_for_old_version(const Loaded *library, const Symbol *function) {
    const Symbol *definition = symbol_find(loaded_symbols(library), function);
    return function->version && definition && definition->flags & SYMBOL_OLD_VERSION;
}

/* In a shared library, GNU ld, lld and mold refuse "name@VERSION" unless it defines VERSION. */
const Symbol *order_function_without_stub(const Closure *closure, const Loaded *library,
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

StubLibrary order_library(Arena *arena, const Closure *closure, size_t entry,
                          const Deferral *deferral) {
    Loaded *library = closure->subject->needs.at[entry];
    StubLibrary stubs = {closure->subject->found.binary->dependencies.at[entry].name,
                         .calls_back = !is_program(closure) &&
                                       calls_back(arena, closure, library, deferral->leaving)};
    EACH (function, deferral->functions) {
        Strings labels = {0};
        if (!asks_for_old_version(library, function))
            PUSH(arena, &labels, function->name);
        if (function->version && is_program(closure))
            PUSH(arena, &labels, symbol_label(arena, function));
        PUSH(arena, &stubs.functions, (StubFunction){function->name, function->version, labels});
    }
    return stubs;
}
