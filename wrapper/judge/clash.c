/* A library's calls of its own function that land in another library's function of that name. */
#include "judge/checks.h"
#include "loader/closure.h"
#include "loader/loader.h"

/* A weak one is inline or a template, and the same everywhere. Old linkers export these two. */
static bool is_own_function(const Symbol *symbol) {
    return (symbol->flags & (SYMBOL_DEFINED | SYMBOL_FUNCTION | SYMBOL_WEAK)) ==
               (SYMBOL_DEFINED | SYMBOL_FUNCTION) &&
           !text_equal(symbol->name, "_init") && !text_equal(symbol->name, "_fini");
}

static bool is_filtee_of(const Loaded *user, const Loaded *library) {
    for (size_t i = 0; i < user->needs.len; i++)
        if (user->needs.at[i] == library &&
            user->found.binary->dependencies.at[i].kind != DEPENDENCY_NEEDED)
            return true;
    return false;
}

/* A program replaces functions on purpose, and so do the allocators and tools that `keep` names. */
static bool may_interpose(const Inspection *in, const Loaded *user, const Loaded *provider) {
    return provider->found.binary->kind == BINARY_PROGRAM || is_filtee_of(user, provider) ||
           (!runtime_is_libc(provider) &&
            rules_naming(in->set, RULE_BIT(RULE_KEEP), inspection_names(in, provider)));
}

static void report_clash(Inspection *in, const Loaded *user, const Loaded *provider,
                         Strings names) {
    Arena *arena = in->arena;
    strings_sort(names);
    const char *what = text_format(arena, "defines and calls %s, but gets that of %s",
                                   strings_summary(arena, names, 1), provider->name);
    Finding *finding = inspection_report(in, in->forbid, user == in->closure->subject ? NULL : user,
                                         inspection_predicate(in, user, what));
    finding->symbols = names;
    finding->advice =
        text_format(arena, "link %s with -Wl,-Bsymbolic-functions, or make them static",
                    user == in->closure->subject ? "it" : user->name);
    if (!runtime_is_libc(provider))
        finding->advice = text_format(arena, "%s; \"keep\" %s if it is meant to replace them",
                                      finding->advice, library_stem(arena, provider->name));
}

static void check_user(Inspection *in, const Loaded *user) {
    const Closure *closure = in->closure;
    const SymbolTable *symbols = loaded_symbols(user);
    /* The runtimes expect malloc and the like to be replaced. */
    if (!symbols || !user->position || user->auditing || runtime_is_any(user))
        return;
    Strings *taken_by = NULL;
    EACH (reference, symbols->references) {
        const Loaded *provider = is_own_function(*reference)
                                     ? binding_resolve(closure, user, *reference).provider
                                     : NULL;
        if (!provider || provider == user)
            continue;
        taken_by = taken_by ? taken_by : NEW_ARRAY(in->arena, Strings, closure->order.len);
        PUSH(in->arena, &taken_by[provider->position], (*reference)->name);
    }
    for (size_t i = 0; taken_by && i < closure->order.len; i++)
        if (taken_by[i].len && !may_interpose(in, user, closure->order.at[i]))
            report_clash(in, user, closure->order.at[i], taken_by[i]);
}

void check_clash(Inspection *in) {
    check_user(in, in->closure->subject);
    EACH (library, in->reached)
        check_user(in, *library);
}
