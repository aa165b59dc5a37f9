#include "judge/unused.h"

#include "base/path.h"
#include "judge/checks.h"

const Rule *unused_policy(const RuleSet *set, Strings names) {
    return rules_naming(set, RULE_BIT(RULE_KEEP) | RULE_BIT(RULE_PIN) | RULE_BIT(RULE_DROP), names);
}

bool unused_only_forwards(const Binary *binary) {
    /* Every library may have these. mold alone makes the last a strong import. */
    static const char *const linkers_own[] = {"_init",       "_fini",          "_end", "_edata",
                                              "__bss_start", "__cxa_finalize", NULL};
    EACH (symbol, binary->symbols->all) {
        bool weak_import = (symbol->flags & (SYMBOL_DEFINED | SYMBOL_WEAK)) == SYMBOL_WEAK;
        if (!(symbol->flags & SYMBOL_HIDDEN) && !weak_import &&
            !text_equal(symbol->name, symbol->version) && !text_among(symbol->name, linkers_own))
            return false;
    }
    return binary->kind == BINARY_LIBRARY;
}

static Removal candidate(const Inspection *in, size_t index, bool forwards) {
    const Loaded *subject = in->closure->subject;
    const Loaded *library = subject->needs.at[index];
    const Dependency *dependency = &subject->found.binary->dependencies.at[index];
    const char *name = dependency->name;
    /* At a link the closure has no interpreter, so that is known by its name. */
    const char *interpreter = subject->found.binary->interpreter;
    if (dependency->kind != DEPENDENCY_NEEDED || library == in->closure->interpreter ||
        library == subject || (interpreter && text_equal(name, path_base(interpreter))))
        return (Removal){name, .code = "loader", .reason = "the loader gives it a role of its own"};
    const Rule *rule = unused_policy(in->set, inspection_needed_names(in, name));
    if (rule && rule->kind == RULE_DROP)
        return (Removal){
            name, true, true, "drop",
            text_format(in->arena, "nothing uses it, and \"drop\" at %s names it", rule->origin)};
    if (rule) {
        const char *word = rule->kind == RULE_KEEP ? "keep" : "pin";
        return (Removal){name, .code = word,
                         .reason =
                             text_format(in->arena, "\"%s\" at %s names it", word, rule->origin)};
    }
    if (forwards)
        return (Removal){name, .code = "forwarder",
                         .reason = "the output has no code, so it is there to bring in what it "
                                   "needs; \"drop\" removes it"};
    return (Removal){name, true, false, "unused", "nothing uses it"};
}

Removals unused_candidates(Arena *arena, const Closure *closure, const RuleSet *set) {
    Inspection in = {.arena = arena, .closure = closure, .set = set};
    bool forwards = unused_only_forwards(closure->subject->found.binary);
    Removals removals = {0};
    for (size_t i = 0; i < closure->subject->needs.len; i++)
        PUSH(arena, &removals, candidate(&in, i, forwards));
    return removals;
}

const bool *unused_inert(Arena *arena, const Closure *closure, const RuleSet *set) {
    Inspection in = {.arena = arena, .closure = closure, .set = set};
    bool *inert = NEW_ARRAY(arena, bool, closure->order.len);
    EACH (loaded, closure->order)
        inert[(*loaded)->position] =
            !(*loaded)->found.binary &&
            rules_naming(set, RULE_BIT(RULE_SYSTEM), inspection_needed_names(&in, (*loaded)->name));
    return inert;
}

void unused_settle(Arena *arena, const Closure *closure, const RuleSet *set, Removals removals) {
    removal_settle(arena, closure, removals, unused_inert(arena, closure, set));
}

Removals unused_plan(Arena *arena, const Closure *closure, const RuleSet *set) {
    Removals removals = unused_candidates(arena, closure, set);
    unused_settle(arena, closure, set, removals);
    return removals;
}

/* What only discarded code refers to is unused too, though it takes `drop` to remove it. */
void check_unused(Inspection *in) {
    const Loaded *subject = in->closure->subject;
    if (!loaded_symbols(subject))
        return;
    Removals removals = unused_plan(in->arena, in->closure, in->set);
    for (size_t i = 0; i < removals.len; i++) {
        const Removal *removal = &removals.at[i];
        if (removal->goes || text_equal(removal->code, "discarded-code"))
            inspection_report(
                in, in->forbid, subject->needs.at[i],
                text_format(in->arena, "needs %s and does not use it", subject->needs.at[i]->name))
                ->advice = removal->goes ? "link with --as-needed, \"drop\" it or run asneeded "
                                           "trim; \"keep\" it if it works through a constructor "
                                           "or dlsym"
                                         : removal->reason;
    }
}
