#include "wrap/record.h"

static void add_steps(Record *record, const Command *command, Edits edits) {
    Arena *arena = record->call->arena;
    EACH (edit, edits)
        PUSH(arena, &record->steps, (Step){edit_describe(arena, command, edit), edit->reason});
}

Record record_of_call(const Call *call, const Plan *plan) {
    Arena *arena = call->arena;
    Edits edits = plan ? plan_edits(plan) : (Edits){0};
    Record record = {.call = call,
                     .argv = call->dry_run ? call_argv(call, edits) : call_words(call, edits)};
    add_steps(&record, call->given, call->strips);
    add_steps(&record, call->stripped, call->repairs);
    add_steps(&record, call->command, edits);
    strings_append(arena, &record.notes, call->foreign.notes);
    if (call->given->unclear)
        PUSH(arena, &record.notes, text_format(arena, "not edited: %s", call->given->unclear));
    if (plan) {
        strings_append(arena, &record.notes, plan->notes);
        strings_append(arena, &record.warnings, plan->warnings);
        record.method = plan->method;
        record.method_reason = plan->method_reason;
    }
    return record;
}

/* The libraries of the line that the linker wrote no entry for. */
static InputList left_out(const Attempt *attempt) {
    const LinkResult *result = &attempt->result;
    InputList inputs = {0};
    Map told = {0};
    EACH (verdict, attempt->verdicts)
        map_add(result->arena, &told, verdict->library, NULL);
    EACH (input, result->inputs->all)
        if (input->kind == INPUT_SHARED && input->item && !input->optional &&
            map_add(result->arena, &told, input->name, NULL) &&
            result_position(result, input) == SIZE_MAX)
            PUSH(result->arena, &inputs, input);
    return inputs;
}

/* A linker does not know that a library can register itself. */
static void add_left_out(Record *record, const Attempt *attempt) {
    const LinkResult *result = &attempt->result;
    Arena *arena = result->arena;
    InputList inputs = left_out(attempt);
    Dependencies all = {0};
    EACH (dependency, result->closure->subject->found.binary->dependencies)
        PUSH(arena, &all, *dependency);
    EACH (input, inputs)
        PUSH(arena, &all, (Dependency){(*input)->name, DEPENDENCY_NEEDED});
    Verdicts verdicts =
        inputs.len ? result_verdicts_with(result, all, &attempt->plan->set) : (Verdicts){0};

    bool hoisted = record->method == DROP_BY_HOIST && !record->call->dry_run;
    for (size_t i = 0; i < inputs.len; i++) {
        const Verdict *verdict = &verdicts.at[all.len - inputs.len + i];
        LibraryRecord library = {verdict->library, "dropped", "linker", "as-written",
                                 "the linker leaves it out of the line as written"};
        if (hoisted && scope_is_ahead(inputs.at[i])) {
            library = (LibraryRecord){verdict->library, "dropped", "asneeded", "unused",
                                      "nothing uses it"};
        } else if (verdict->cause.reason == REASON_CONSTRUCTOR) {
            library.code = verdict_code(verdict);
            library.reason = text_format(
                arena, "the linker leaves it out, but %s; \"pin %s\" keeps it",
                verdict_sentence(arena, verdict), library_stem(arena, verdict->library));
            record->lost_constructor = true;
        }
        PUSH(arena, &record->libraries, library);
    }
}

static LibraryRecord entry_record(Arena *arena, const Verdict *verdict) {
    bool ours = verdict->fate != FATE_KEPT || verdict->cause.reason == REASON_PIN;
    const char *fate = verdict->fate == FATE_KEPT      ? "kept"
                       : verdict->fate == FATE_DROPPED ? "dropped"
                                                       : "deferred";
    return (LibraryRecord){verdict->library, fate, ours ? "asneeded" : "linker",
                           verdict_code(verdict), verdict_text(arena, verdict)};
}

Record record_of_link(const Attempt *attempt, const Finished *finished, int status) {
    const Call *call = attempt->plan->call;
    Record record = record_of_call(call, attempt->plan);
    record.status = status;
    record.repeat_time = attempt->earlier_time;
    for (const Attempt *run = attempt; run; run = run->earlier)
        record.links++;
    record.findings = finished->findings;
    record.problem = finished->problem;
    strings_append(call->arena, &record.warnings, finished->warnings);
    if (attempt->result.closure && call->recorded && !call->probe) {
        add_left_out(&record, attempt);
        EACH (verdict, finished->verdicts)
            PUSH(call->arena, &record.libraries, entry_record(call->arena, verdict));
    }
    return record;
}
