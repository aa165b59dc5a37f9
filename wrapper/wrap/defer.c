#include "wrap/defer.h"

#include "base/path.h"
#include "defer/spec.h"
#include "elf/call_graph.h"
#include "wrap/defer_link.h"
#include "wrap/trace.h"

/* A NEEDED entry that `defer` names. */
typedef struct {
    size_t index;
    const Rule *rule;
    Deferral deferral;
    bool refused;
} Entry;

typedef VEC(Entry) Entries;

/* A later `keep` or `pin` makes an exception to a pattern. */
static const Rule *rule_for(const Attempt *written, const char *needed) {
    Arena *arena = written->result.arena;
    Strings names = library_names(arena, needed);
    InputList mentions = inputs_named(written->result.inputs, needed);
    EACH (mention, mentions)
        strings_append(arena, &names, input_names(arena, *mention));
    const Rule *rule =
        rules_naming(&written->plan->set,
                     RULE_BIT(RULE_DEFER) | RULE_BIT(RULE_KEEP) | RULE_BIT(RULE_PIN), names);
    return rule && rule->kind == RULE_DEFER ? rule : NULL;
}

static Finding refusal(const Attempt *written, const Entry *entry, const char *reason) {
    Arena *arena = written->result.arena;
    const Loaded *subject = written->result.closure->subject;
    const Loaded *library = subject->needs.at[entry->index];
    const char *name = subject->found.binary->dependencies.at[entry->index].name;
    Finding finding = {
        .file = written->result.command->output,
        .fault = "undeferrable",
        .warning = entry->rule->warn,
        .library = name,
        .library_path = library ? library->found.path : NULL,
        .rule = entry->rule->origin,
        .predicate = text_format(arena, "cannot defer %s: %s", name, reason),
        .advice = entry->rule->warn
                      ? "it is linked as usual"
                      : "\"warn defer\" links a library as usual where it cannot be deferred",
    };
    PUSH(arena, &finding.chain, finding.file);
    PUSH(arena, &finding.chain, name);
    if (entry->deferral.symbol)
        finding.symbols = strings_of(arena, entry->deferral.symbol);
    if (entry->deferral.symbol && entry->deferral.user == subject)
        trace_users(&written->result, &finding, finding.symbols);
    return finding;
}

static Deferral assess(Arena *arena, const Closure *closure, size_t index, const bool *gone) {
    Deferral deferral = deferral_assess(arena, closure, closure->subject, index, gone);
    const Symbol *misfit =
        deferral.obstacle
            ? NULL
            : spec_function_without_stub(closure, closure->subject->needs.at[index], &deferral);
    if (misfit) {
        deferral.user = closure->subject;
        deferral.symbol = misfit->name;
        deferral.obstacle = text_format(arena,
                                        "it asks for %s by .symver, and a shared library can have "
                                        "no stub of that name",
                                        symbol_label(arena, misfit));
    }
    return deferral;
}

/* An entry that stays changes the process for the others, so they are assessed again. */
static Findings settle(const Attempt *written, Entries entries) {
    Arena *arena = written->result.arena;
    Removals removals = written->removals;
    bool *gone = NEW_ARRAY(arena, bool, removals.len);
    for (size_t i = 0; i < removals.len; i++)
        gone[i] = removals.at[i].goes;
    EACH (entry, entries)
        gone[entry->index] = true;
    Findings findings = {0};
    for (size_t next = 0; next < entries.len;) {
        Entry *entry = &entries.at[next++];
        if (entry->refused)
            continue;
        entry->deferral = assess(arena, written->result.closure, entry->index, gone);
        if (!entry->deferral.obstacle)
            continue;
        PUSH(arena, &findings, refusal(written, entry, entry->deferral.obstacle));
        entry->refused = true;
        gone[entry->index] = false;
        next = 0;
    }
    return findings;
}

static const char *called_at_start(const Entry *entry, const Map *reached) {
    EACH (function, entry->deferral.functions)
        if (map_has(reached, function->name))
            return function->name;
    return entry->deferral.registrar;
}

static void explain(Arena *arena, const Entry *entry, const Map *reached, Removal *removal) {
    size_t count = entry->deferral.functions.len;
    if (!count) {
        removal->code = "drop";
        removal->reason = text_format(arena, "nothing calls it, and \"defer\" at %s names it",
                                      entry->rule->origin);
        return;
    }
    const Loaded *loader = entry->deferral.loaded_by;
    const char *early = called_at_start(entry, reached);
    const char *outcome =
        loader ? text_format(arena, "that gains nothing: %s loads it at start-up",
                             path_base(loader->name))
        : early
            ? text_format(arena, "that gains nothing if a constructor makes its call of %s", early)
            : text_format(arena, "it is loaded at the first call of %s",
                          count == 1 ? entry->deferral.functions.at[0].name
                                     : text_format(arena, "one of %zu functions", count));
    removal->code = loader || early ? "loaded-anyway" : "defer";
    removal->reason =
        text_format(arena, "\"defer\" at %s names it; %s", entry->rule->origin, outcome);
}

bool defer_has_taken(const Removal *removal) {
    return text_among(removal->code, (const char *const[]){"defer", "loaded-anyway", NULL});
}

static StubSpec spec_for(const Attempt *written, Entries entries) {
    Arena *arena = written->result.arena;
    StubSpec spec = spec_start(written->result.closure);
    spec.wrapped = command_values(arena, written->result.command, ROLE_WRAP);
    EACH (entry, entries) {
        if (entry->refused || !entry->deferral.functions.len)
            continue;
        PUSH(arena, &spec.libraries,
             spec_library(arena, written->result.closure, entry->index, &entry->deferral,
                          entry->rule, written->plan->set.matcher));
    }
    return spec;
}

static Removals with_entries_gone(Arena *arena, Entries entries, Removals written) {
    Removals removals = {0};
    EACH (removal, written)
        PUSH(arena, &removals, *removal);
    EACH (entry, entries)
        if (!entry->refused)
            removals.at[entry->index].goes = removals.at[entry->index].forced = true;
    return removals;
}

static Attempt carry_out(Supervisor *supervisor, const Attempt *written, Entries entries,
                         Error *error) {
    const Call *call = written->plan->call;
    StubSpec spec = spec_for(written, entries);
    Removals removals = with_entries_gone(call->arena, entries, written->removals);
    Attempt attempt = *written;
    if (spec.libraries.len && !written->plan->repeatable)
        error_set(error, "that takes a second link, and one of its inputs cannot be read twice");
    else if (spec.libraries.len && !call->dry_run)
        attempt = defer_link(supervisor, written, &spec, removals, error);
    else
        attempt.removals = removals;
    return attempt;
}

static void explain_all(const Attempt *attempt, const Attempt *written, Entries entries) {
    const Call *call = attempt->plan->call;
    Map reached = {0};
    if (call->recorded && attempt->earlier == written) {
        Strings names = call_graph_from_constructors(call->arena, call->command->output);
        EACH (name, names)
            map_add(call->arena, &reached, *name, NULL);
    }
    EACH (entry, entries)
        EACH (removal, attempt->removals)
            if (!entry->refused &&
                text_equal(removal->library, written->removals.at[entry->index].library))
                explain(call->arena, entry, &reached, removal);
}

const Attempt *defer_after(Supervisor *supervisor, const Attempt *written) {
    const Plan *plan = written->plan;
    Arena *arena = plan->call->arena;
    if (!(plan->set.kinds & RULE_BIT(RULE_DEFER)) || plan->way == WAY_NONE)
        return written;
    Entries entries = {0};
    for (size_t i = 0; i < written->removals.len; i++) {
        const Removal *removal = &written->removals.at[i];
        const Rule *rule = removal->goes ? NULL : rule_for(written, removal->library);
        if (rule)
            PUSH(arena, &entries, (Entry){i, .rule = rule});
    }
    if (!entries.len)
        return written;
    Findings refusals = settle(written, entries);
    Attempt *attempt = NEW(arena, Attempt);
    *attempt = *written;
    if (!findings_errors(refusals)) {
        Error error = {.arena = arena};
        *attempt = carry_out(supervisor, written, entries, &error);
        if (attempt->refusals.len)
            return attempt;
        EACH (entry, entries)
            if (error.message && !entry->refused)
                PUSH(arena, &refusals, refusal(written, entry, error.message));
        if (!error.message)
            explain_all(attempt, written, entries);
    }
    attempt->refusals = refusals;
    return attempt;
}
