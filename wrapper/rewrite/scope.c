#include "rewrite/scope.h"

#include "judge/unused.h"
#include "link/demands.h"

const char scope_torn_warning[] =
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
        if (command->line.torn && scope_is_ahead(input) &&
            !unused_policy(set, input_names(arena, input)))
            scope.torn = true;
    }
    if (command->line.torn || (mode == AS_NEEDED_LATE && !any_ahead))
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

static Removal within_scope(const LinkResult *result, Scope scope, Removal candidate) {
    const char *name = candidate.library;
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
        return (Removal){name, .code = "region",
                         .reason = "it is in a --no-as-needed region; \"drop\" removes it"};
    if (!on_line && !scope.always)
        return (Removal){name, .code = "driver",
                         .reason = text_format(result->arena,
                                               "%s adds it; \"drop\" removes it if it is unused",
                                               other_sources(result))};
    if (!scope.reason)
        return (Removal){name, .code = "not-asked",
                         .reason = "it is linked as written; \"drop\" removes it if it is unused"};
    return candidate;
}

/* A script's SEARCH_DIR, for one, can lead the linker to another copy than the one read here. */
static void keep_if_misread(const LinkResult *result, Removals removals) {
    bool any_goes = false;
    EACH (removal, removals)
        any_goes = any_goes || removal->goes;
    const char *name =
        any_goes && !result_has_gaps(result) ? result_unseen_definition(result) : NULL;
    EACH (removal, removals) {
        if (!name || !removal->goes)
            continue;
        removal->goes = false;
        removal->code = "unreadable";
        removal->reason = text_format(result->arena,
                                      "the linker found %s, but no library that is read here "
                                      "defines it; name the right copy by its path",
                                      name);
    }
}

Removals scope_removals(const LinkResult *result, Scope scope, const RuleSet *set) {
    Arena *arena = result->arena;
    Strings demands = demands_gather(arena, result->command);
    strings_append(arena, &demands, demands_of_inputs(arena, result->inputs));
    Removals removals = unused_candidates(arena, result->closure, set);
    EACH (removal, removals) {
        const char *demand =
            removal->goes ? result_demand(result, demands, removal->library) : NULL;
        if (demand)
            *removal =
                (Removal){removal->library, .code = "demanded",
                          .reason = text_format(arena, "the command line asks for %s", demand)};
        else if (removal->goes && (result->command->unclear || !result->command->dynamic))
            *removal = (Removal){removal->library, .code = "not-asked",
                                 .reason = "the line is not understood"};
        else if (removal->goes && !removal->forced)
            *removal = within_scope(result, scope, *removal);
    }
    unused_settle(arena, result->closure, set, removals);
    keep_if_misread(result, removals);
    return removals;
}
