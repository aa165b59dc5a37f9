#include "defer/stubs.h"
#include "wrap/attempt.h"
#include "wrap/finish.h"

static Finding refusal(const Attempt *written, const Verdict *verdict, const char *reason) {
    Arena *arena = written->result.arena;
    const Loaded *library = map_get(&written->result.closure->by_name, verdict->library);
    Finding finding = {
        .file = written->result.command->output,
        .fault = FAULT_UNDEFERRABLE,
        .warning = verdict->rule->warn,
        .library = verdict->library,
        .library_path = library ? library->found.path : NULL,
        .rule = verdict->rule->origin,
        .predicate = text_format(arena, "cannot defer %s: %s", verdict->library, reason),
        .advice = verdict->rule->warn
                      ? "it is linked as usual"
                      : "\"warn defer\" links a library as usual where it cannot be deferred",
    };
    PUSH(arena, &finding.chain, finding.file);
    PUSH(arena, &finding.chain, verdict->library);
    return finding;
}

static Findings refusals_among(const Attempt *written, Verdicts verdicts) {
    Arena *arena = written->result.arena;
    Findings findings = {0};
    EACH (verdict, verdicts) {
        if (!verdict->deferring || verdict->fate != FATE_KEPT)
            continue;
        Finding finding = refusal(written, verdict, verdict_sentence(arena, verdict));
        if (verdict->cause.symbol)
            finding.symbols = strings_of(arena, verdict->cause.symbol);
        if (verdict->cause.symbol && text_equal(verdict->cause.user, verdict->file))
            trace_users(&written->result, &finding, finding.symbols);
        strings_append(arena, &finding.notes, verdict_advice(arena, verdict));
        PUSH(arena, &findings, finding);
    }
    return findings;
}

static Attempt carry_out(Supervisor *supervisor, const Attempt *written, Verdicts verdicts,
                         Error *error) {
    const Call *call = written->plan->call;
    StubSpec spec =
        spec_for(call->arena, written->result.closure, verdicts, &written->plan->set, NULL);
    spec.wrapped = command_values(call->arena, call->command, ROLE_WRAP);

    Attempt attempt = *written;
    if (spec.libraries.len && !written->plan->repeatable)
        error_set(error, "that takes a second link, and one of its inputs cannot be read twice");
    else if (spec.libraries.len && !call->dry_run)
        attempt = defer_link(supervisor, written, &spec, verdicts, error);
    else
        attempt.verdicts = verdicts;
    if (error->message || attempt.refusals.len)
        return attempt;
    Plan *plan = NEW(call->arena, Plan);
    *plan = *attempt.plan;
    attempt.plan = plan;
    strings_append(call->arena, &plan->warnings, spec_warnings(call->arena, &spec));
    return attempt;
}

/* mold 1.10 gives an import the binding of its definition, so only the objects show a weak one. */
static void restore_weak_imports(const Attempt *written) {
    if (marks_read(written->file).linker != MADE_BY_MOLD)
        return;
    Arena *arena = written->result.arena;
    const Code *code = result_code(&written->result, READ_REACHED);
    Map weak = {0}, strong = {0};
    EACH (part, code->reached)
        EACH (symbol, (*part)->object->symbols)
            if (!(symbol->flags & SYMBOL_DEFINED))
                map_add(arena, symbol->flags & SYMBOL_WEAK ? &weak : &strong, symbol->name, NULL);
    EACH (symbol, written->binary->symbols->all)
        if (!code->source && !code->unread && !(symbol->flags & SYMBOL_DEFINED) &&
            map_has(&weak, symbol->name) && !map_has(&strong, symbol->name))
            symbol->flags |= SYMBOL_WEAK;
}

const Attempt *defer_after(Supervisor *supervisor, const Attempt *written) {
    if (plan_checks_deferring(written->plan))
        written = defer_exports_restore(supervisor, written);
    const Plan *plan = written->plan;
    Arena *arena = plan->call->arena;
    if (!(plan->set.kinds & RULE_BIT(RULE_DEFER)) || plan->method == DROP_NOTHING ||
        !written->verdicts.len)
        return written;

    restore_weak_imports(written);
    Verdicts verdicts = scope_verdicts(&written->result, plan->scope, &plan->set, DEFER_BY_RULES);
    Findings refusals = refusals_among(written, verdicts);
    Attempt *attempt = NEW(arena, Attempt);
    *attempt = *written;
    if (!findings_errors(refusals)) {
        Error error = {.arena = arena};
        *attempt = carry_out(supervisor, written, verdicts, &error);
        if (attempt->refusals.len)
            return attempt;
        EACH (verdict, verdicts)
            if (error.message && verdict_is_deferred(verdict))
                PUSH(arena, &refusals, refusal(written, verdict, error.message));
    }
    attempt->refusals = refusals;
    return attempt;
}
