#include "judge/checks.h"
#include "needed/needed.h"
#include "rules/pattern.h"

/* Reading symbols is most of the cost of a check, so it waits until a rule has been broken. */
static const Closure *with_symbols(Arena *arena, const Closure *closure) {
    Loader *loader = closure->search.loader;
    if (loader->store.with_symbols)
        return closure;
    if (!loader->with_symbols) {
        loader->with_symbols = NEW(loader->store.arena, Loader);
        *loader->with_symbols = loader_like(loader, loader->store.arena);
        loader->with_symbols->store.with_symbols = true;
    }
    loader = loader->with_symbols;
    const char *first = closure->order.at[0]->found.path;
    const char *subject = closure->subject->found.path;
    const Binary *host = store_binary(&loader->store, first);
    const Binary *plugin = store_binary(&loader->store, subject);
    if (!host || !plugin || !binary_is_dynamic(host) || !binary_is_dynamic(plugin))
        return NULL;
    Closure *again = closure_load(arena, loader, first, host);
    closure_add_plugin(arena, again, subject, plugin);
    return again;
}

static bool can_defer(Arena *arena, const Closure *closure, const RuleSet *set, const Loaded *user,
                      const char *name) {
    const Loaded *library = map_get(&closure->by_name, name);
    if (!user || !library)
        return false;
    bool *fixed = NEW_ARRAY(arena, bool, user->needs.len);
    for (size_t i = 0; i < user->needs.len; i++)
        fixed[i] = user->needs.at[i] != library;
    Verdicts verdicts =
        needed_decide(arena, &(Question){closure, set, user, DEFER_ALL_USED, .fixed = fixed});
    EACH (verdict, verdicts)
        if (verdict_is_deferred(verdict))
            return verdict->cause.reason != REASON_DEFER_LOADED && !verdict->called_early.len;
    return false;
}

const char *advise_deferral(Arena *arena, const Closure *closure, const RuleSet *set,
                            const Loaded *user, const Loaded *library) {
    const Closure *full =
        library->found.binary && !library->auditing ? with_symbols(arena, closure) : NULL;
    bool own = user == closure->subject;
    if (!full ||
        !can_defer(arena, full, set, own ? full->subject : map_get(&full->by_name, user->name),
                   library->name))
        return NULL;
    return text_format(arena,
                       "it can be deferred: link %s with \"defer %s\" in the rules, and it "
                       "becomes optional",
                       own ? "the file" : user->name, library_stem(arena, library->name));
}
