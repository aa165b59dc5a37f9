#include "base/text.h"
#include "check/hosts.h"
#include "inspect/loads.h"

/* With two MPI libraries, libsolver needs libmpich, but gets the first one's MPI_Init. */
static void add_diverted(Arena *arena, const Tree *tree, const Loaded *user, WhyLibrary *library) {
    const Closure *closure = tree->closure;
    Strings *by_provider = NEW_ARRAY(arena, Strings, closure->order.len);
    EACH (reference, loaded_symbols(user)->references) {
        if (!symbol_is_import(*reference) ||
            !binding_definition_in(closure, library->loaded, *reference))
            continue;
        Binding binding = binding_resolve(closure, user, *reference);
        const Loaded *provider = binding.provider;
        /* A program's copy of a variable, such as stdout, is still the library's variable. */
        if (provider && provider != library->loaded && !(binding.definition->flags & SYMBOL_COPIED))
            PUSH(arena, &by_provider[provider->position], (*reference)->name);
    }
    EACH (provider, closure->order) {
        Strings symbols = by_provider[(*provider)->position];
        strings_sort(symbols);
        if (symbols.len)
            PUSH(arena, &library->diverted,
                 (Use){tree_name(tree, user), symbols, tree_name(tree, *provider)});
    }
}

static void add_idle_entry(Arena *arena, Rules *rules, const Tree *tree, const Loaded *user,
                           WhyLibrary *library) {
    Verdicts verdicts = entries_decide(arena, rules, tree->closure, user);
    for (size_t i = 0; i < verdicts.len; i++) {
        verdicts.at[i].file = tree_name(tree, user);
        if (user->needs.at[i] == library->loaded)
            PUSH(arena, &library->entries, verdicts.at[i]);
    }
}

static WhyLibrary describe(Arena *arena, Rules *rules, const Tree *tree, const Loaded *loaded) {
    const Closure *closure = tree->closure;
    WhyLibrary library = {
        loaded, tree->packages[loaded->position],
        .chain = closure_chain(arena, closure, closure_reached_from(arena, closure), loaded)};
    EACH (user, closure->order) {
        if (!tree_shows(tree, *user))
            continue;
        Strings symbols = loaded->found.binary ? binding_uses(arena, closure, *user, loaded)
                                               : binding_expected(arena, closure, *user, loaded);
        if (symbols.len)
            PUSH(arena, &library.uses, (Use){tree_name(tree, *user), symbols, NULL});
        if (!loaded_symbols(*user) || !loaded_needs(*user, loaded))
            continue;
        add_diverted(arena, tree, *user, &library);
        if (!symbols.len && loaded->found.binary)
            add_idle_entry(arena, rules, tree, *user, &library);
    }
    return library;
}

/* Only if the host alone will not do are the plugin's fellows read, from its directory. */
static const Closure *try_host(Arena *arena, const Closure *alone, const char *host) {
    HostSearch search = {.arena = arena};
    const Closure *hosted = host_search_try(&search, arena, alone, host);
    if (hosted || !host)
        return hosted;
    Store *store = &alone->search.loader->store;
    Walk walk = store_walk(store, strings_of(arena, search_origin(&alone->search, alone->subject)));
    host_search_add(&search, arena, alone);
    EACH (file, walk.files)
        host_search_offer(&search, file->path, store_binary(store, file->path));
    return host_search_try(&search, arena, alone, host);
}

/* A plugin does not load its host, so "why plugin.so perl" is taken to ask whether that is it. */
static void find_host(Arena *arena, const Tree *tree, Why *why) {
    const Closure *alone = tree->alone;
    why->host = tree_host(tree);
    if (!host_search_applies(arena, alone))
        return;
    const Closure *hosted = host_search_try(&(HostSearch){.arena = arena}, arena, alone,
                                            why->host ? why->host : host_python(arena, alone));
    if (!hosted && !why->host && !why->libraries.len)
        hosted = try_host(arena, alone, host_by_name(arena, alone, why->wanted));
    if (!hosted)
        return;
    why->host = hosted->order.at[0]->found.path;
    why->from_host = binding_undefined(arena, alone, alone->subject);
}

static bool goes_by(Matcher *matcher, Pattern *pattern, Strings files) {
    EACH (file, files)
        if (patterns_match(matcher, (Patterns){pattern, 1, 1}, matcher_names(matcher, *file)))
            return true;
    return false;
}

static bool is_any(const void *context, const DlopenEntry *entry, const Loaded *library) {
    (void)context, (void)entry, (void)library;
    return true;
}

static void find_behind_deferred(Arena *arena, const Tree *tree, Matcher *matcher, Pattern *pattern,
                                 Why *why) {
    const Closure *whole = closure_with_deferred(tree->closure);
    Loaded **at_start = closure_reached_through(arena, whole, deferred_is_optional, NULL);
    Loaded **ever = closure_reached_through(arena, whole, is_any, NULL);
    for (size_t i = closure_at_start(whole).len; i < whole->order.len; i++) {
        const Loaded *library = whole->order.at[i];
        Loaded **method = at_start[i] ? at_start : ever;
        const Loaded *deferred = method[i] ? closure_first_deferred(whole, method, library) : NULL;
        if (deferred && deferred != library &&
            goes_by(matcher, pattern, strings_of(arena, library->name)))
            PUSH(arena, &why->behind,
                 (BehindDeferred){library, deferred->name,
                                  closure_chain(arena, whole, method, library),
                                  method == at_start});
    }
}

bool why_ask(Arena *arena, Rules *rules, const Trees *trees, const char *wanted, Why *why,
             Error *error) {
    *why = (Why){.wanted = wanted};
    Matcher matcher = {.error.arena = arena};
    const char *regex = text_after(wanted, "re:");
    Pattern pattern = {regex ? regex : library_pattern(arena, path_base(wanted)), .origin = wanted};
    if (!pattern_compile(&matcher, &pattern, regex, error))
        return false;
    EACH (tree, trees->all) {
        if (!tree->closure)
            continue;
        EACH (loaded, tree->closure->order)
            if (tree->parents[(*loaded)->position] &&
                goes_by(&matcher, &pattern, strings_of(arena, (*loaded)->name)))
                PUSH(arena, &why->libraries, describe(arena, rules, tree, *loaded));
        EACH (deferred, tree->deferred)
            if (goes_by(&matcher, &pattern, deferred->entry.sonames))
                PUSH(arena, &why->deferred,
                     (WhyDeferred){*deferred, tree_name(tree, deferred->user)});
        find_behind_deferred(arena, tree, &matcher, &pattern, why);
        if (trees->all.len == 1)
            find_host(arena, tree, why);
    }
    error->message = matcher.error.message ? matcher.error.message : rules->matcher.error.message;
    return !error->message;
}
