/*
 * Starts with every proposed drop and deferral. While a pass finds a change, the entry that causes
 * it is kept. Trying the entries one at a time would never drop two libraries that only use each
 * other.
 */
#include "needed/needed.h"

#include "needed/passes.h"

/*
 * A pass that is `for_dropping` checks what is promised only for dropped entries. It may use
 * strings as evidence, and it never rejects a deferred entry.
 */
typedef struct {
    Pass *find;
    bool for_dropping;
} PassRow;

static Pass pass_order_of_dropping;

/*
 * Risks come last, so that a rule that accepts a risk is suggested only if nothing else is wrong.
 */
static const PassRow passes[] = {
    {pass_obstacles, false},        {pass_places, false},        {pass_dlopen_flags, false},
    {pass_static_tls, false},       {pass_unreadable, false},    {pass_bindings, false},
    {pass_forwarding, false},       {pass_discarded_code, true}, {pass_self_registration, true},
    {pass_order_of_dropping, true}, {pass_stack, false},         {pass_names, true},
    {pass_local_plugin, false},     {pass_plugins, false},       {pass_risks, false},
};

/*
 * Deferring does not promise an order among libraries, so this pass treats deferred entries as
 * kept.
 */
static Change pass_order_of_dropping(SimulatedProcess *sim, const Suspects *suspects) {
    const Verdict *all = simulation_member(sim, sim->file)->verdicts;
    Verdict *dropping = NEW_ARRAY(sim->arena, Verdict, sim->file->needs.len);
    bool defers = false;
    for (size_t i = 0; i < sim->file->needs.len; i++) {
        bool exempt = verdict_is_deferred(&all[i]) || all[i].timing == TIMING_AT_CALL;
        defers = defers || exempt;
        dropping[i] = exempt ? (Verdict){0} : all[i];
    }
    return pass_constructor_order(
        defers ? simulation_load(sim->arena, sim->process, sim->file, dropping, sim->decided) : sim,
        suspects);
}

/* The latest simulation, which is reused until the fate of an entry changes. */
typedef struct {
    Arena arena;
    SimulatedProcess *sim;
    Fate *fates;
} Layout;

/* The state of checking the verdicts in one process. */
typedef struct {
    Arena *arena; /* holds the verdicts */
    Verdicts verdicts;
    Process *process;
    const RuleSet *set;
    const Loaded *file;
    const Map *decided;
    const Plugins *plugins;
    const char *label; /* for Cause.process */
    Layout *layout;
} ProcessCheck;

static SimulatedProcess *simulation_of(const ProcessCheck *check) {
    Layout *layout = check->layout;
    bool same = layout->sim;
    for (size_t i = 0; same && i < check->verdicts.len; i++)
        same = layout->fates[i] == check->verdicts.at[i].fate;
    if (same)
        return layout->sim;
    arena_free(&layout->arena);
    layout->fates = NEW_ARRAY(&layout->arena, Fate, check->verdicts.len);
    for (size_t i = 0; i < check->verdicts.len; i++)
        layout->fates[i] = check->verdicts.at[i].fate;
    layout->sim = simulation_load(&layout->arena, check->process, check->file, check->verdicts.at,
                                  check->decided);
    layout->sim->set = check->set;
    layout->sim->plugins = check->plugins;
    layout->sim->is_other_process = check->label != NULL;
    return layout->sim;
}

static void describe_loads(const ProcessCheck *check) {
    SimulatedProcess *sim = simulation_of(check);
    EACH (load, sim->loads) {
        if (!simulation_is_in_question(sim, *load))
            continue;
        Verdict *verdict = &check->verdicts.at[(*load)->verdict - check->verdicts.at];
        const Loaded *library = (*load)->library;
        obstacles_describe(check->arena, sim, *load, verdict);
        if (verdict->called_early.len && verdict->fate == FATE_AT_CALL)
            verdict->cause =
                (Cause){REASON_DEFER_CALLED_EARLY, .symbol = verdict->called_early.at[0]->name};
        if (simulation_is_early(sim, library))
            verdict->cause = cause_copy(
                check->arena,
                (Cause){REASON_DEFER_LOADED,
                        .user = loaded_name(simulation_member(sim, library)->moved->parent)});
    }
}

/* The first change that the verdicts would make, and whether only a dropped entry can be blamed. */
typedef struct {
    Change change;
    bool for_dropping;
} FailedCheck;

/* `found_by` gets the index of the pass that finds a change. */
static Change run_passes(const ProcessCheck *check, SimulatedProcess *sim, size_t *found_by) {
    bool drops = false;
    EACH (verdict, check->verdicts)
        drops = drops || verdict->fate == FATE_DROPPED;
    Suspects suspects = suspects_find(sim);
    for (size_t i = 0; i < COUNT(passes); i++) {
        Change change =
            drops || !passes[i].for_dropping ? passes[i].find(sim, &suspects) : (Change){0};
        *found_by = i;
        if (change.cause.reason)
            return change;
    }
    return (Change){0};
}

static FailedCheck try_verdicts(const ProcessCheck *check) {
    if (!verdicts_removed(check->verdicts))
        return (FailedCheck){0};
    SimulatedProcess *sim = simulation_of(check);
    /* An earlier verdict may have removed the file from this process. */
    if (simulation_is_unloaded(sim, check->file))
        return (FailedCheck){0};
    const char *key = memo_key(sim);
    Change change = {0};
    size_t pass = 0;
    if (!key || !memo_recall(sim, key, &change, &pass)) {
        change = run_passes(check, sim, &pass);
        if (key)
            memo_store(sim, key, change, pass);
    }
    if (!change.cause.reason)
        return (FailedCheck){0};
    change.cause.process = check->label;
    change.cause = cause_copy(check->arena, change.cause);
    return (FailedCheck){change, passes[pass].for_dropping};
}

/*
 * The entry that loaded the missed library; or else an entry that depends on it; or else the first.
 */
static size_t entry_to_keep(const ProcessCheck *check, FailedCheck objection) {
    const Loaded *missed = objection.change.missed;
    Indexes leaving = {0};
    for (size_t i = 0; i < check->verdicts.len; i++)
        if (objection.for_dropping ? check->verdicts.at[i].fate == FATE_DROPPED
                                   : check->verdicts.at[i].fate != FATE_KEPT)
            PUSH(&check->layout->arena, &leaving, i);
    for (const Loaded *step = missed; step; step = step->parent)
        EACH (entry, leaving)
            if (check->file->needs.at[*entry] &&
                check->file->needs.at[*entry]->position == step->position)
                return *entry;
    EACH (entry, leaving)
        if (missed && check->file->needs.at[*entry] &&
            process_leads_to(check->process, check->file->needs.at[*entry], missed))
            return *entry;
    return leaving.len ? leaving.at[0] : 0;
}

/* Retries each kept entry: keeping a later one may have freed it. Returns whether any was freed. */
static bool retry_kept_entries(const ProcessCheck *check, const Verdict *proposed, bool deferring) {
    bool any = false;
    for (size_t i = 0; i < check->verdicts.len; i++) {
        Verdict *verdict = &check->verdicts.at[i];
        if (verdict->deferring != deferring)
            continue;
        Verdict withdrawn = *verdict;
        *verdict = proposed[i];
        while (verdict->fate != withdrawn.fate && verdict->fate != FATE_KEPT) {
            FailedCheck found = try_verdicts(check);
            if (!found.change.cause.reason)
                break;
            if (found.for_dropping && verdict_is_deferred(verdict))
                *verdict = withdrawn;
            else
                proposal_withdraw(verdict, found.change.cause);
        }
        bool released = verdict->fate != withdrawn.fate && verdict->fate != FATE_KEPT;
        if (!released && verdict->fate != withdrawn.fate)
            *verdict = withdrawn;
        any = any || released;
    }
    return any;
}

/* Returns whether any verdict has had to change. */
static bool check_in_process(const ProcessCheck *check) {
    Verdicts proposed = {0};
    size_t withdrawals = 0;
    for (FailedCheck found; (found = try_verdicts(check)).change.cause.reason; withdrawals++) {
        for (size_t i = 0; !withdrawals && i < check->verdicts.len; i++)
            PUSH(check->arena, &proposed, check->verdicts.at[i]);
        proposal_withdraw(&check->verdicts.at[entry_to_keep(check, found)], found.change.cause);
    }
    /* Entries that a rule names are retried first. */
    for (bool again = withdrawals > 1; again;)
        again = retry_kept_entries(check, proposed.at, true) ||
                retry_kept_entries(check, proposed.at, false);
    return withdrawals > 0;
}

static const Closure *load_other(Arena *arena, const Question *question,
                                 const OtherProcess *other) {
    Search search = search_start(arena, question->closure->search.loader);
    search.library_path = other->library_path;
    return other->closure ? other->closure : closure_load_by(search, other->path, other->binary);
}

static bool check_in_other(ProcessCheck check, const Question *question,
                           const OtherProcess *other) {
    Arena scratch = {0};
    const Binary *binary = check.file->found.binary;
    const Closure *closure = closure_with_deferred(load_other(&scratch, question, other));
    check.process = process_of(&scratch, closure);
    check.set = other->set;
    check.plugins = NULL;
    check.label = other->closure ? NULL : other->path;
    bool changed = false;
    EACH (loaded, closure->order) {
        check.file = *loaded;
        if ((*loaded)->found.binary != binary || (*loaded)->needs.len != check.verdicts.len)
            continue;
        check.layout = &(Layout){0};
        changed |= check_in_process(&check);
        arena_free(&check.layout->arena);
    }
    arena_free(&scratch);
    return changed;
}

/* Under another of its names, a file may have other rules and another $ORIGIN. */
static void apply_rules_of_other_names(Arena *arena, const Question *question, Verdicts verdicts) {
    EACH (other, question->others) {
        if (other->binary != question->closure->subject->found.binary)
            continue;
        Question named = {load_other(arena, question, other), other->set,
                          .deferring = question->deferring};
        Verdicts theirs = proposal_for(arena, &named);
        for (size_t i = 0; i < verdicts.len; i++)
            if (verdicts.at[i].fate != FATE_KEPT &&
                (theirs.at[i].fate == FATE_KEPT ||
                 (verdicts.at[i].forced && !theirs.at[i].forced) ||
                 theirs.at[i].timing < verdicts.at[i].timing))
                verdicts.at[i] = theirs.at[i];
    }
}

/* "patchelf --add-needed" can list a library twice, and pruning takes out every entry of a name. */
static bool keep_repeated_entries(Arena *arena, Verdicts verdicts) {
    Map staying = {0};
    EACH (verdict, verdicts)
        if (verdict->fate == FATE_KEPT)
            map_add(arena, &staying, verdict->library, NULL);
    size_t leaving = verdicts_removed(verdicts);
    EACH (verdict, verdicts)
        while (verdict->fate != FATE_KEPT && map_has(&staying, verdict->library))
            proposal_withdraw(verdict, (Cause){.reason = REASON_REPEATED});
    return leaving != verdicts_removed(verdicts);
}

Verdicts needed_precheck(Arena *arena, Loader *loader, const char *path, const Binary *binary,
                         const RuleSet *set, Deferring deferring) {
    Search search = search_start(arena, loader);
    search.direct_only = true;
    return proposal_for(
        arena, &(Question){closure_load_by(search, path, binary), set, .deferring = deferring});
}

Verdicts needed_decide(Arena *arena, const Question *question) {
    Verdicts verdicts = proposal_for(arena, question);
    if (!verdicts_removed(verdicts))
        return verdicts;
    apply_rules_of_other_names(arena, question, verdicts);

    const Closure *closure = closure_with_deferred(question->closure);
    bool shared = question->process && question->process->closure == closure;
    Layout layout = {0};
    ProcessCheck own = {arena,
                        verdicts,
                        shared ? question->process : process_of(arena, closure),
                        question->set,
                        question->file ? closure_find(closure, question->file->found.binary)
                                       : closure->subject,
                        question->decided,
                        .plugins = question->plugins,
                        .layout = &layout};
    /*
     * An entry that is kept for one process may depend on an entry that another process would have
     * dropped along with it.
     */
    size_t count = question->others.len + 1;
    for (size_t turn = 0, unchanged_in_a_row = 0;
         unchanged_in_a_row < count && verdicts_removed(verdicts); turn = (turn + 1) % count) {
        bool changed = turn ? check_in_other(own, question, &question->others.at[turn - 1])
                            : check_in_process(&own);
        unchanged_in_a_row =
            !changed ? unchanged_in_a_row + 1 : !keep_repeated_entries(arena, verdicts);
    }
    if (question->deferring != DEFER_NOTHING && verdicts_removed(verdicts))
        describe_loads(&own);
    arena_free(&layout.arena);
    return verdicts;
}
