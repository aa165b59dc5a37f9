/*
 * Starts with all that is proposed, and withdraws the entry to blame for each change until there is
 * none. Taking them one at a time would never get rid of two that only use each other.
 */
#include "needed/needed.h"

#include "needed/passes.h"
#include "needed/proposal.h"

static Pass *const passes[] = {
    pass_places,
    pass_dlopen_flags,
    pass_static_tls,
    pass_unreadable,
    pass_bindings,
    pass_forwarding,
    pass_discarded_code,
    pass_self_registration,
    pass_constructor_order,
    pass_stack,
    pass_names,
    pass_local_plugin,
};

/* The latest trial, which serves until a verdict changes its fate. */
typedef struct {
    Arena arena;
    Trial *trial;
    Fate *fates;
} Layout;

/* The verdicts, on their way through one process. */
typedef struct {
    Arena *arena; /* theirs */
    Verdicts verdicts;
    Process *process;
    const RuleSet *set;
    const Loaded *file;
    const Map *decided;
    const Plugins *plugins;
    const char *label; /* for Cause.process */
    Layout *layout;
} Hearing;

static Trial *trial_of(const Hearing *hearing) {
    Layout *layout = hearing->layout;
    bool same = layout->trial;
    for (size_t i = 0; same && i < hearing->verdicts.len; i++)
        same = layout->fates[i] == hearing->verdicts.at[i].fate;
    if (same)
        return layout->trial;
    arena_free(&layout->arena);
    layout->fates = NEW_ARRAY(&layout->arena, Fate, hearing->verdicts.len);
    for (size_t i = 0; i < hearing->verdicts.len; i++)
        layout->fates[i] = hearing->verdicts.at[i].fate;
    layout->trial = trial_load(&layout->arena, hearing->process, hearing->file,
                               hearing->verdicts.at, hearing->decided);
    layout->trial->set = hearing->set;
    return layout->trial;
}

static void describe_loads(const Hearing *hearing) {
    const Trial *trial = trial_of(hearing);
    const Cause *outside = NULL;
    EACH (load, trial->loads) {
        if (!trial_is_in_question(trial, *load))
            continue;
        Verdict *verdict = &hearing->verdicts.at[(*load)->verdict - hearing->verdicts.at];
        const Loaded *library = (*load)->library;
        if (verdict->forced && !outside)
            outside = local_plugin_causes(trial);
        verdict->calls_back =
            verdict->forced && outside[verdict - hearing->verdicts.at].reason == REASON_CALLS_BACK;
        verdict->called_early = stubs_called_at_start(trial->closure, trial->file, verdict->taken);
        if (verdict->called_early && verdict->fate == FATE_AT_CALL)
            verdict->cause = (Cause){REASON_DEFER_CALLED_EARLY, .symbol = verdict->called_early};
        if (trial_is_early(trial, library))
            verdict->cause = cause_copy(
                hearing->arena,
                (Cause){REASON_DEFER_LOADED,
                        .user = loaded_name(trial_member(trial, library)->moved->parent)});
    }
}

static Change try_verdicts(const Hearing *hearing) {
    if (!verdicts_leaving(hearing->verdicts))
        return (Change){0};
    Trial *trial = trial_of(hearing);
    Change change = {0};
    /* An earlier verdict may have taken the file out of this process. */
    if (!trial_has_left(trial, hearing->file)) {
        Doubts doubts = doubts_find(trial);
        for (size_t i = 0; i < COUNT(passes) && !change.cause.reason; i++)
            change = passes[i](trial, &doubts);
        if (hearing->plugins && !change.cause.reason)
            change = plugins_compare(hearing->plugins, trial);
    }
    change.cause.process = hearing->label;
    change.cause = cause_copy(hearing->arena, change.cause);
    return change;
}

/* The entry through which the missed library came in, or one that leads to it, or else the first.
 */
static size_t to_blame(const Hearing *hearing, const Loaded *missed) {
    Indexes leaving = {0};
    for (size_t i = 0; i < hearing->verdicts.len; i++)
        if (hearing->verdicts.at[i].fate != FATE_STAYS)
            PUSH(&hearing->layout->arena, &leaving, i);
    for (const Loaded *step = missed; step; step = step->parent)
        EACH (entry, leaving)
            if (hearing->file->needs.at[*entry] &&
                hearing->file->needs.at[*entry]->position == step->position)
                return *entry;
    EACH (entry, leaving)
        if (missed && hearing->file->needs.at[*entry] &&
            process_leads_to(hearing->process, hearing->file->needs.at[*entry], missed))
            return *entry;
    return leaving.len ? leaving.at[0] : 0;
}

/* One that was withdrawn early may have been made needless by a later one. Returns whether any was.
 */
static bool release_needless(const Hearing *hearing, const Verdict *proposed, bool deferring) {
    bool any = false;
    for (size_t i = 0; i < hearing->verdicts.len; i++) {
        Verdict *verdict = &hearing->verdicts.at[i];
        if (verdict->deferring != deferring)
            continue;
        Verdict withdrawn = *verdict;
        *verdict = proposed[i];
        for (Change change; verdict->fate != withdrawn.fate && verdict->fate != FATE_STAYS &&
                            (change = try_verdicts(hearing)).cause.reason;)
            proposal_withdraw(verdict, change.cause);
        bool released = verdict->fate != withdrawn.fate && verdict->fate != FATE_STAYS;
        if (!released && verdict->fate != withdrawn.fate)
            *verdict = withdrawn;
        any = any || released;
    }
    return any;
}

/* These depend on one load alone, so one trial serves them all. "at call" accepts most. */
static bool refuse_loads(const Hearing *hearing, Trial *trial) {
    bool global =
        hearing->label && trial->closure->order.at[0]->found.binary->kind == BINARY_PROGRAM;
    const Cause *outside = global ? NULL : local_plugin_causes(trial);
    const Cause *out_of_turn = late_order_causes(trial);
    bool any = false;
    EACH (load, trial->loads) {
        if (!trial_is_in_question(trial, *load))
            continue;
        size_t entry = (size_t)((*load)->verdict - hearing->verdicts.at);
        Cause cause = outside && outside[entry].reason ? outside[entry] : out_of_turn[entry];
        if (!cause.reason || ((*load)->verdict->forced && cause.reason != REASON_OUT_OF_SIGHT))
            continue;
        cause.process = hearing->label;
        proposal_withdraw(&hearing->verdicts.at[entry], cause_copy(hearing->arena, cause));
        any = true;
    }
    return any;
}

/* Returns whether an entry has to stay. One that only loads earlier is no harm to the others. */
static bool hear_loads(const Hearing *hearing) {
    bool deferring = false;
    EACH (verdict, hearing->verdicts)
        deferring = deferring || verdict_is_deferred(verdict);
    if (!deferring)
        return false;
    Trial *trial = trial_of(hearing);
    bool refused = refuse_loads(hearing, trial);
    const Cause *causes = refused ? NULL : timing_causes(trial);
    for (size_t i = 0; causes && i < hearing->verdicts.len; i++) {
        if (!causes[i].reason)
            continue;
        hearing->verdicts.at[i].fate = FATE_AT_START;
        hearing->verdicts.at[i].cause = cause_copy(hearing->arena, causes[i]);
    }
    return refused;
}

static bool hear_passes(const Hearing *hearing) {
    Verdicts proposed = {0};
    size_t withdrawals = 0;
    for (Change change; (change = try_verdicts(hearing)).cause.reason; withdrawals++) {
        for (size_t i = 0; !withdrawals && i < hearing->verdicts.len; i++)
            PUSH(hearing->arena, &proposed, hearing->verdicts.at[i]);
        proposal_withdraw(&hearing->verdicts.at[to_blame(hearing, change.missed)], change.cause);
    }
    /* What a rule asks for comes first. */
    for (bool again = withdrawals > 1; again;)
        again = release_needless(hearing, proposed.at, true) ||
                release_needless(hearing, proposed.at, false);
    return withdrawals > 0;
}

/* Returns whether any verdict has had to change. */
static bool hear(const Hearing *hearing) {
    bool changed = hear_passes(hearing);
    for (; hear_loads(hearing); changed = true)
        hear_passes(hearing);
    return changed;
}

static const Closure *load_other(Arena *arena, const Question *question,
                                 const OtherProcess *other) {
    Search search = search_start(arena, question->closure->search.loader);
    search.library_path = other->library_path;
    return other->closure ? other->closure : closure_load_by(search, other->path, other->binary);
}

static bool hear_in_other(Hearing hearing, const Question *question, const OtherProcess *other) {
    Arena scratch = {0};
    const Binary *binary = hearing.file->found.binary;
    const Closure *closure = closure_with_deferred(load_other(&scratch, question, other));
    hearing.process = process_of(&scratch, closure);
    hearing.set = other->set;
    hearing.plugins = NULL;
    hearing.label = other->closure ? NULL : other->path;
    bool changed = false;
    EACH (loaded, closure->order) {
        hearing.file = *loaded;
        if ((*loaded)->found.binary != binary || (*loaded)->needs.len != hearing.verdicts.len)
            continue;
        hearing.layout = &(Layout){0};
        changed |= hear(&hearing);
        arena_free(&hearing.layout->arena);
    }
    arena_free(&scratch);
    return changed;
}

/* Under another of its names, a file may have other rules and another $ORIGIN. */
static void heed_other_names(Arena *arena, const Question *question, Verdicts verdicts) {
    EACH (other, question->others) {
        if (other->binary != question->closure->subject->found.binary)
            continue;
        Question named = {load_other(arena, question, other), other->set,
                          .deferring = question->deferring};
        Verdicts theirs = proposal_for(arena, &named);
        for (size_t i = 0; i < verdicts.len; i++)
            if (verdicts.at[i].fate != FATE_STAYS &&
                (theirs.at[i].fate == FATE_STAYS ||
                 (verdicts.at[i].forced && !theirs.at[i].forced)))
                verdicts.at[i] = theirs.at[i];
    }
}

/* "patchelf --add-needed" can list a library twice, and pruning takes out every entry of a name. */
static bool keep_repeated_entries(Arena *arena, Verdicts verdicts) {
    Map staying = {0};
    EACH (verdict, verdicts)
        if (verdict->fate == FATE_STAYS)
            map_add(arena, &staying, verdict->library, NULL);
    size_t leaving = verdicts_leaving(verdicts);
    EACH (verdict, verdicts)
        if (verdict->fate != FATE_STAYS && map_has(&staying, verdict->library))
            proposal_withdraw(verdict, (Cause){.reason = REASON_REPEATED});
    return leaving != verdicts_leaving(verdicts);
}

Verdicts needed_glance(Arena *arena, Loader *loader, const char *path, const Binary *binary,
                       const RuleSet *set, Deferring deferring) {
    Search search = search_start(arena, loader);
    search.direct_only = true;
    return proposal_for(
        arena, &(Question){closure_load_by(search, path, binary), set, .deferring = deferring});
}

Verdicts needed_decide(Arena *arena, const Question *question) {
    Verdicts verdicts = proposal_for(arena, question);
    if (!verdicts_leaving(verdicts))
        return verdicts;
    heed_other_names(arena, question, verdicts);

    const Closure *closure = closure_with_deferred(question->closure);
    bool shared = question->process && question->process->closure == closure;
    Layout layout = {0};
    Hearing own = {arena,
                   verdicts,
                   shared ? question->process : process_of(arena, closure),
                   question->set,
                   question->file ? closure_find(closure, question->file->found.binary)
                                  : closure->subject,
                   question->decided,
                   .plugins = question->plugins,
                   .layout = &layout};
    /* An entry that stays in one process may lean on one that was to go with it in another. */
    size_t count = question->others.len + 1;
    for (size_t turn = 0, content = 0; content < count && verdicts_leaving(verdicts);
         turn = (turn + 1) % count) {
        bool changed =
            turn ? hear_in_other(own, question, &question->others.at[turn - 1]) : hear(&own);
        content = !changed ? content + 1 : !keep_repeated_entries(arena, verdicts);
    }
    if (question->deferring != DEFER_NOTHING && verdicts_leaving(verdicts))
        describe_loads(&own);
    arena_free(&layout.arena);
    return verdicts;
}
