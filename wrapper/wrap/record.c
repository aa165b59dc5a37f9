#include "wrap/record.h"

#include "wrap/defer.h"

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
    if (call->given->unclear)
        PUSH(arena, &record.notes, text_format(arena, "not edited: %s", call->given->unclear));
    if (plan) {
        strings_append(arena, &record.notes, plan->notes);
        strings_append(arena, &record.warnings, plan->warnings);
        record.way = plan->way;
        record.way_reason = plan->way_reason;
    }
    return record;
}

/* The libraries of the line that the linker wrote no entry for. */
static void add_left_out(Record *record, const Attempt *attempt) {
    const LinkResult *result = &attempt->result;
    bool hoisted = record->way == WAY_HOIST && !record->call->dry_run;
    Map told = {0};
    EACH (removal, attempt->removals)
        map_add(result->arena, &told, removal->library, NULL);
    EACH (input, result->inputs->all) {
        if (input->kind != INPUT_SHARED || !input->item || input->optional ||
            result_position(result, input) != SIZE_MAX ||
            !map_add(result->arena, &told, input->name, NULL))
            continue;
        PUSH(result->arena, &record->libraries,
             hoisted && scope_is_ahead(input)
                 ? (LibraryRecord){input->name, "dropped", "asneeded", "unused", "nothing uses it"}
                 : (LibraryRecord){input->name, "dropped", "linker", "as-written",
                                   "the linker leaves it out of the line as written"});
    }
}

static LibraryRecord entry_record(const Removal *removal) {
    bool ours = removal->goes || text_equal(removal->code, "pin");
    const char *fate = !removal->goes ? "kept" : defer_has_taken(removal) ? "deferred" : "dropped";
    return (LibraryRecord){removal->library, fate, ours ? "asneeded" : "linker", removal->code,
                           removal->reason};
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
        EACH (removal, finished->removals)
            PUSH(call->arena, &record.libraries, entry_record(removal));
    }
    return record;
}
