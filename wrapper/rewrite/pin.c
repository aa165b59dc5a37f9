#include "needed/needed.h"
#include "rewrite/libraries.h"

static const char *reason_to_pin(Arena *arena, const RuleSet *set, const Input *input) {
    const Rule *rule =
        input_may_be_shared(input) ? proposal_rule(set, input_names(arena, input)) : NULL;
    return rule && rule->kind == RULE_PIN
               ? text_format(arena, "\"pin\" at %s names it", rule->origin)
               : NULL;
}

void pin_at_end(Arena *arena, const char *library, const char *reason, Edits *edits) {
    const char *words[] = {"--push-state", "--no-as-needed", library, "--pop-state"};
    for (size_t i = 0; i < COUNT(words); i++)
        PUSH(arena, edits, (Edit){EDIT_LINKER_LAST, .text = words[i], .reason = reason});
}

static void pin_drivers(Store *store, const Inputs *inputs, const Inputs *drivers,
                        const RuleSet *set, Edits *edits) {
    Arena *arena = store->arena;
    Map done = {0};
    EACH (input, drivers->all) {
        const char *reason = input->kind == INPUT_SHARED ? reason_to_pin(arena, set, input) : NULL;
        if (reason && !inputs_named(inputs, input->name).len &&
            map_add(arena, &done, input->name, NULL))
            pin_at_end(arena, input->optional ? input->path : item_label(arena, input->item),
                       reason, edits);
    }
}

Edits pin_edits(Store *store, const Inputs *inputs, Strings drivers_words, const Hints *hints,
                const RuleSet *set) {
    Arena *arena = store->arena;
    Edits edits = {0};
    const LinkItem *done = NULL;
    EACH (input, inputs->all) {
        const char *reason = reason_to_pin(arena, set, input);
        if (reason && input->optional && input->path)
            pin_at_end(arena, input->path, reason, &edits);
        /* Ahead of any flag too, because Debian's gcc starts out as-needed. */
        if (!reason || input->optional || input->item == done ||
            input->item->state.as_needed == AS_NEEDED_OFF)
            continue;
        done = input->item;
        PUSH(arena, &edits, (Edit){EDIT_ENCLOSE, NULL, input->item, "--no-as-needed", reason});
    }
    const Command *drivers = command_parse(arena, drivers_words, DIALECT_LD);
    pin_drivers(store, inputs, inputs_resolve(store, drivers, hints), set, &edits);
    return edits;
}
