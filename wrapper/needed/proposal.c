#include "base/text.h"
#include "loader/loader.h"
#include "needed/needed.h"

static const unsigned holding = RULE_BIT(RULE_KEEP) | RULE_BIT(RULE_PIN);

const Rule *proposal_rule(const RuleSet *set, Strings names) {
    return rules_naming(set, holding | RULE_BIT(RULE_DROP), names);
}

bool proposal_names_to_drop(Arena *arena, const Question *question, const char *entry) {
    Strings names = entry_names(arena, question->closure, question->set, entry);
    const Rule *rule = proposal_rule(question->set, names);
    if (!rule || rule->kind != RULE_DROP || runtime_flags(entry))
        return false;
    EACH (pattern, rule->patterns)
        if (!pattern->regex &&
            (pattern->literal || strcspn(pattern->text, "*?[") > strlen("lib")) &&
            patterns_match(question->set->matcher, (Patterns){pattern, 1, 1}, names))
            return true;
    return false;
}

static void keep(Verdict *verdict, Cause cause) {
    verdict->fate = FATE_KEPT;
    verdict->cause = cause;
}

void proposal_withdraw(Verdict *verdict, Cause cause) {
    bool at_start =
        verdict->deferring && verdict->fate == FATE_DROPPED && verdict->timing != TIMING_AT_CALL;
    verdict->fate = at_start ? FATE_AT_START : FATE_KEPT;
    verdict->cause = cause;
}

/* Whether the library has no code, and so exists only to load its dependencies. */
static bool only_forwards(const Binary *binary) {
    EACH (symbol, binary->symbols->all) {
        bool weak_import = (symbol->flags & (SYMBOL_DEFINED | SYMBOL_WEAK)) == SYMBOL_WEAK;
        if (!(symbol->flags & SYMBOL_HIDDEN) && !weak_import &&
            !text_equal(symbol->name, symbol->version) && !symbol_is_linkers_own(symbol->name))
            return false;
    }
    return binary->kind == BINARY_LIBRARY;
}

/* At a link the closure has no interpreter, so the interpreter is recognised by its name. */
static bool has_role(const Closure *closure, const Loaded *file, size_t entry) {
    const Binary *binary = file->found.binary;
    const Loaded *library = file->needs.at[entry];
    return binary->dependencies.at[entry].kind != DEPENDENCY_NEEDED || !library ||
           library == closure->interpreter || library == file ||
           (binary->interpreter &&
            text_equal(binary->dependencies.at[entry].name, path_base(binary->interpreter)));
}

/*
 * glibc 2.34 moved libpthread's symbols to libc, but a file that asks libpthread for a version has
 * to run on an older one too.
 */
static Cause cause_in_versions(const Loaded *file, const char *library) {
    Cause cause = {0};
    EACH (need, loaded_symbols(file)->version_needs) {
        if (text_equal(need->library, library) && need->symbol)
            return (Cause){REASON_VERSION, .symbol = need->symbol};
        if (text_equal(need->library, library))
            cause = (Cause){REASON_DISCARDED_VERSION, .version = need->version};
    }
    return cause;
}

/*
 * Whether the rule names a language runtime explicitly. "libgfortran*" does. "*" does not, and nor
 * does "libc*", which may be meant for libcurl.
 */
static bool spells_out(Arena *arena, Matcher *matcher, const Rule *rule, Strings names,
                       const char *runtime) {
    const char *stem = library_stem(arena, runtime);
    EACH (pattern, rule->patterns)
        if ((pattern->literal ||
             (strlen(stem) > strlen("libc") && text_after(pattern->text, stem))) &&
            patterns_match(matcher, (Patterns){pattern, 1, 1}, names))
            return true;
    return false;
}

const Rule *proposal_deferring_rule(Arena *arena, RuleSet set, Strings names, const char *entry) {
    if (!(set.kinds & RULE_BIT(RULE_DEFER)))
        return NULL;
    for (const Rule *rule; (rule = rules_naming(&set, holding | RULE_BIT(RULE_DEFER), names));) {
        if (rule->kind != RULE_DEFER || !runtime_flags(entry) ||
            spells_out(arena, set.matcher, rule, names, entry))
            return rule;
        while (set.rules.at[--set.rules.len] != rule)
            continue;
    }
    return NULL;
}

/* `defer` drops an entry that nothing calls, unless the file may look its symbols up. */
static void propose_deferring(const Loaded *file, Verdict *verdict) {
    bool lazy = verdict->timing == TIMING_AT_CALL;
    verdict->forced = verdict->forced || (lazy && !verdict->taken.len);
    if (verdict->taken.len || (!verdict->forced && loaded_symbols(file)->calls_dlsym)) {
        verdict->fate = lazy ? FATE_AT_CALL : FATE_AT_START;
        verdict->cause = (Cause){REASON_DEFER, .symbol = "dlsym"};
    } else {
        verdict->fate = FATE_DROPPED;
        verdict->cause.reason = REASON_UNCALLED;
    }
}

static void apply_rules(Arena *arena, const Question *question, const Loaded *file,
                        Verdict *verdict) {
    const RuleSet *set = question->set;
    Strings names = entry_names(arena, question->closure, set, verdict->library);
    const Rule *defer = question->deferring == DEFER_BY_RULES
                            ? proposal_deferring_rule(arena, *set, names, verdict->library)
                            : NULL;
    defer = defer && defer->kind == RULE_DEFER ? defer : NULL;
    const Rule *required = rules_naming(set, RULE_BIT(RULE_REQUIRE), names);
    const Rule *rule = proposal_rule(set, names);
    verdict->deferring = defer || (question->deferring == DEFER_ALL_USED && verdict->taken.len);
    verdict->rule = verdict->deferring ? defer : rule;
    verdict->timing = defer ? defer->defer.timing : verdict->deferring ? question->timing : 0;
    verdict->forced = rule && rule->kind == RULE_DROP && !verdict->taken.len;

    if (required && (verdict->deferring || !verdict->taken.len)) {
        verdict->cause.reason = REASON_REQUIRE;
        verdict->cause.origin = required->origin;
    } else if (verdict->deferring) {
        propose_deferring(file, verdict);
    } else if (verdict->taken.len) {
        verdict->cause.reason = REASON_USED;
    } else if (rule && !verdict->forced) {
        verdict->cause.reason = rule->kind == RULE_KEEP ? REASON_KEEP : REASON_PIN;
    } else {
        verdict->fate = FATE_DROPPED;
        verdict->cause.reason = rule ? REASON_DROP : REASON_UNUSED;
    }
}

static void hold(Verdict *verdict, Cause cause) {
    const ReasonRow *row = reason_row(cause.reason);
    if (!cause.reason || verdict->fate == FATE_KEPT ||
        (row->yields_to_drop && (verdict->forced || verdict->deferring)))
        return;
    if (row->blocks == BLOCKS_BOTH || (row->blocks == BLOCKS_DEFERRING && verdict->deferring))
        keep(verdict, cause);
    else if (row->blocks == BLOCKS_DROPPING && verdict->fate == FATE_DROPPED &&
             verdict->timing != TIMING_AT_CALL)
        proposal_withdraw(verdict, cause);
}

/* `trim` knows nothing about the code of an absent library, so it never drops that library. */
static void hold_if_unread(const Loaded *library, Verdict *verdict) {
    Cause cause = {REASON_NOT_FOUND, .library = loaded_name(library)};
    bool presumed = library && library->found.by == FOUND_PRESUMED;
    if (!loaded_symbols(library) || (presumed && !verdict->deferring))
        hold(verdict, cause);
    else if (presumed && verdict->fate == FATE_DROPPED && verdict->timing != TIMING_AT_CALL)
        proposal_withdraw(verdict, cause);
}

static Verdict propose(Arena *arena, const Question *question, const Loaded *file, size_t entry,
                       References taken) {
    const Closure *closure = question->closure;
    const Loaded *library = file->needs.at[entry];
    const char *name = file->found.binary->dependencies.at[entry].name;
    Verdict verdict = {loaded_name(file), name, .taken = taken};
    if (taken.len && question->deferring == DEFER_NOTHING) {
        verdict.cause.reason = REASON_USED;
        return verdict;
    }
    apply_rules(arena, question, file, &verdict);
    EACH (import, taken)
        if (verdict.deferring && !verdict.not_lazy &&
            (!import_is_function(*import, binding_definition_in(closure, library, *import)) ||
             (*import)->flags & SYMBOL_WEAK))
            verdict.not_lazy = *import;
    if (has_role(closure, file, entry) && (!taken.len || verdict.deferring))
        keep(&verdict, (Cause){.reason = REASON_LOADER});
    else if (library)
        hold_if_unread(library, &verdict);

    Cause versions = taken.len ? (Cause){0} : cause_in_versions(file, name);
    if (versions.reason == REASON_VERSION && !verdict.deferring)
        keep(&verdict, versions);
    const Rule *mode = rules_last(question->set, RULE_BIT(RULE_AS_NEEDED));
    if (verdict.fate != FATE_KEPT && only_forwards(file->found.binary))
        hold(&verdict, (Cause){.reason = REASON_FORWARDER});
    if (mode && mode->value == AS_NEEDED_NEVER)
        hold(&verdict, (Cause){.reason = REASON_NEVER});
    if (question->fixed && question->fixed[entry] && verdict.fate != FATE_KEPT)
        keep(&verdict, (Cause){0});
    if (question->holds)
        hold(&verdict, question->holds[entry]);
    hold(&verdict, versions);
    if (closure->too_large)
        hold(&verdict, (Cause){.reason = REASON_TOO_LARGE});
    return verdict;
}

Verdicts proposal_for(Arena *arena, const Question *question) {
    const Closure *closure = question->closure;
    const Loaded *file = question->file ? question->file : closure->subject;
    References *taken = NEW_ARRAY(arena, References, closure->order.len);
    EACH (reference, loaded_symbols(file)->references) {
        const Loaded *provider = symbol_is_import(*reference)
                                     ? binding_resolve(closure, file, *reference).provider
                                     : NULL;
        if (provider)
            PUSH(arena, &taken[provider->position], *reference);
    }
    Verdicts verdicts = {0};
    for (size_t i = 0; i < file->needs.len; i++) {
        const Loaded *library = file->needs.at[i];
        /* At a link, only host.c puts a file after another: the host then loads that library
         * itself. */
        bool from_host =
            closure->search.linker && file == closure->subject && library &&
            library->position < file->position && file->parent &&
            proposal_names_to_drop(arena, question, file->found.binary->dependencies.at[i].name);
        PUSH(arena, &verdicts,
             propose(arena, question, file, i,
                     library && !from_host ? taken[library->position] : (References){0}));
    }
    return verdicts;
}
