/*
 * Drivers differ in the state that they start with, and no flag goes back to it. So one
 * --as-needed at the front serves only if every library ahead of the user's flags may go. If one
 * must stay as written, each of the others is enclosed by itself.
 */
#include "rewrite/hoist.h"

/* mold goes by a library's first mention, so one in a --no-as-needed region protects them all. */
static bool is_in_explicit_region(const Inputs *inputs, const Input *input) {
    if (input->kind == INPUT_SHARED) {
        InputList mentions = inputs_named(inputs, input->name);
        EACH (other, mentions)
            if ((*other)->item && (*other)->item->state.as_needed == AS_NEEDED_OFF)
                return true;
        return false;
    }
    EACH (other, inputs->all)
        if (other->item && other->item->state.as_needed == AS_NEEDED_OFF &&
            text_equal(other->name, input->name))
            return true;
    return false;
}

const char *hoist_protection(Arena *arena, const Hoist *hoist, const Inputs *inputs,
                             const Input *input) {
    const LibraryPolicy *policy = &input->policy;
    if (policy->kind == POLICY_KEEP || policy->kind == POLICY_PIN)
        return text_format(arena, "\"%s\" at %s names it",
                           policy->kind == POLICY_KEEP ? "keep" : "pin", policy->rule);
    if (!input->item)
        return hoist->covers_driver ? NULL : "the compiler adds it";
    if (policy->kind == POLICY_DROP)
        return NULL;
    if (is_in_explicit_region(inputs, input))
        return "it is in a --no-as-needed region";
    return hoist->reason ? NULL : "it is linked as written";
}

const char *hoist_reason(Arena *arena, const Hoist *hoist, const Input *input) {
    return input->policy.kind == POLICY_DROP
               ? text_format(arena, "\"drop\" at %s names it", input->policy.rule)
               : hoist->reason;
}

static bool awaits_hoist(const Input *input) {
    return input_may_be_shared(input) && !input->optional && input->item &&
           input->item->state.as_needed == AS_NEEDED_DEFAULT;
}

static void choose_scope(Hoist *hoist, const Command *command, const Inputs *inputs,
                         AsNeededMode mode) {
    const LinkLine *line = &command->line;
    bool late = line->final_state == AS_NEEDED_ON;
    if (mode == AS_NEEDED_NEVER || (mode == AS_NEEDED_LATE && !late))
        return;
    if (line->torn) {
        /* Once the rules speak for every library there is nothing left to warn of. */
        EACH (input, inputs->all)
            hoist->torn = hoist->torn || (awaits_hoist(input) && input->policy.kind == POLICY_NONE);
        return;
    }
    hoist->reason = late ? "the line has --as-needed, but after its libraries"
                         : "the rules say \"as-needed always\"";
    hoist->covers_driver = line->final_state == AS_NEEDED_DEFAULT && !command->for_linker;
}

/* The inputs of a linker script share one item, and so one state: any of them can hold it back. */
static bool *find_held_items(Arena *arena, const Hoist *hoist, const Command *command,
                             const Inputs *inputs) {
    bool *held = NEW_ARRAY(arena, bool, command->line.items.len);
    EACH (input, inputs->all)
        if (input_may_be_shared(input) && input->item && !input->optional &&
            hoist_protection(arena, hoist, inputs, input))
            held[input->item - command->line.items.at] = true;
    return held;
}

Hoist hoist_plan(Arena *arena, const Command *command, const Inputs *inputs, AsNeededMode mode) {
    Hoist hoist = {.loosened = NEW_ARRAY(arena, bool, command->line.items.len)};
    choose_scope(&hoist, command, inputs, mode);
    const bool *held = find_held_items(arena, &hoist, command, inputs);
    /* A -T script may name libraries too, which a flag at the front would reach unseen. */
    bool at_front = hoist.reason && !command_value(arena, command, ROLE_SCRIPT);
    bool wanted = hoist.covers_driver;
    EACH (input, inputs->all) {
        if (awaits_hoist(input)) {
            bool is_held = held[input->item - command->line.items.at];
            at_front = at_front && (!is_held || input->policy.kind == POLICY_PIN);
            wanted = wanted || !is_held;
        }
    }
    if (at_front && wanted)
        PUSH(arena, &hoist.edits,
             (Edit){EDIT_LINKER_FIRST, .text = "--as-needed", .reason = hoist.reason});
    else if (hoist.covers_driver)
        PUSH(arena, &hoist.edits,
             (Edit){EDIT_LINKER_LAST, .text = "--as-needed", .reason = hoist.reason});
    EACH (input, inputs->all) {
        if (!input_may_be_shared(input) || !input->item || input->optional)
            continue;
        size_t index = (size_t)(input->item - command->line.items.at);
        if (held[index] || hoist.loosened[index] || input->item->state.as_needed == AS_NEEDED_ON)
            continue;
        hoist.loosened[index] = true;
        if (!at_front || !awaits_hoist(input))
            PUSH(arena, &hoist.edits,
                 (Edit){EDIT_ENCLOSE, NULL, input->item, "--as-needed",
                        hoist_reason(arena, &hoist, input)});
    }
    return hoist;
}
