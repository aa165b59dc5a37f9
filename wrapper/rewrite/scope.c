#include "link/inputs.h"
#include "needed/needed.h"
#include "rewrite/libraries.h"

const char scope_empty_region_warning[] =
    "--no-as-needed has been separated from the library that it protects, as libtool does, so "
    "--as-needed is not moved; name the libraries that may go with \"drop\" and the others with "
    "\"keep\"";

bool scope_is_ahead(const Input *input) {
    return input_may_be_shared(input) && !input->optional && input->item &&
           input->item->state.as_needed == AS_NEEDED_DEFAULT;
}

Scope scope_of(Arena *arena, const Command *command, const Inputs *inputs, const RuleSet *set) {
    const Rule *rule = rules_last(set, RULE_BIT(RULE_AS_NEEDED));
    AsNeededMode mode = rule ? (AsNeededMode)rule->value : AS_NEEDED_LATE;
    bool late = command->line.final_state == AS_NEEDED_ON;
    Scope scope = {0};
    if (mode == AS_NEEDED_NEVER || (mode == AS_NEEDED_LATE && !late))
        return scope;
    bool any_ahead = false;
    EACH (input, inputs->all) {
        any_ahead = any_ahead || scope_is_ahead(input);
        /* Once the rules speak for every library there is nothing left to warn of. */
        if (command->line.has_empty_region && scope_is_ahead(input) &&
            !proposal_rule(set, input_names(arena, input)))
            scope.has_empty_region = true;
    }
    if (command->line.has_empty_region || (mode == AS_NEEDED_LATE && !any_ahead))
        return scope;
    /* What follows a last --no-as-needed, the compiler's libraries too, is in its region. */
    scope.always = mode == AS_NEEDED_ALWAYS && command->line.final_state != AS_NEEDED_OFF;
    scope.reason = late && any_ahead ? "the line has --as-needed, but after its libraries"
                                     : "the rules say \"as-needed always\"";
    return scope;
}

/* An entry that no input accounts for may be a library that we did not find. */
static bool has_unfound_in_region(const Inputs *inputs) {
    EACH (input, inputs->all)
        if (input->kind == INPUT_UNKNOWN && input_may_be_shared(input) &&
            input->item->state.as_needed == AS_NEEDED_OFF)
            return true;
    return false;
}

/* Who else than the line can have put an entry on the list. */
static const char *other_sources(const LinkResult *result) {
    EACH (input, result->inputs->all)
        if (input->kind == INPUT_UNKNOWN)
            return text_format(result->arena, "the compiler or %s",
                               item_label(result->arena, input->item));
    return "the compiler";
}

static Cause outside_scope(const LinkResult *result, Scope scope, const char *name) {
    InputList mentions = inputs_named(result->inputs, name);
    bool on_line = false;
    bool in_region = false;
    EACH (mention, mentions) {
        const LinkItem *item = (*mention)->item;
        on_line = on_line || item;
        in_region =
            in_region || (item && item->state.as_needed == AS_NEEDED_OFF && !(*mention)->optional);
    }
    if (in_region || (!on_line && scope.always && has_unfound_in_region(result->inputs)))
        return (Cause){.reason = REASON_REGION};
    if (!on_line && !scope.always)
        return (Cause){REASON_DRIVER, .detail = other_sources(result)};
    return (Cause){.reason = scope.reason ? REASON_NONE : REASON_NOT_ASKED};
}

Verdicts scope_verdicts(const LinkResult *result, Scope scope, const RuleSet *set,
                        Deferring deferring) {
    Arena *arena = result->arena;
    const Closure *closure = result->closure;
    Strings demands = demands_gather(arena, result->command, result->inputs);
    /* A script's SEARCH_DIR, for one, can lead the linker to another copy than the one read here.
     */
    const char *unseen = closure_has_gaps(closure) ? NULL : result_unseen_definition(result);

    Dependencies entries = closure->subject->found.binary->dependencies;
    Cause *holds = NEW_ARRAY(arena, Cause, entries.len);
    for (size_t i = 0; i < entries.len; i++) {
        const char *demand = result_demand(result, demands, entries.at[i].name);
        if (result->command->unclear || !result->command->dynamic)
            holds[i].reason = REASON_UNCLEAR;
        else if (unseen)
            holds[i] = (Cause){REASON_MISREAD, .symbol = unseen};
        else if (demand)
            holds[i] = (Cause){REASON_DEMANDED, .symbol = demand};
        else
            holds[i] = outside_scope(result, scope, entries.at[i].name);
    }
    Question question = {closure, set, .deferring = deferring, .holds = holds};
    Verdicts verdicts = needed_decide(arena, &question);
    needed_drop_for_host(arena, &question, verdicts);
    return verdicts;
}
