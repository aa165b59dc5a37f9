#include "rewrite/pin.h"

Edits pin_edits(Arena *arena, const Inputs *inputs) {
    Edits edits = {0};
    const LinkItem *done = NULL;
    EACH (input, inputs->all) {
        /* Ahead of any flag too, because Debian's gcc starts out as-needed. */
        if (input->policy.kind != POLICY_PIN || !input->item || input->item == done ||
            input->item->state.as_needed == AS_NEEDED_OFF)
            continue;
        done = input->item;
        PUSH(arena, &edits,
             (Edit){EDIT_ENCLOSE, NULL, input->item, "--no-as-needed",
                    text_format(arena, "\"pin\" at %s names it", input->policy.rule)});
    }
    return edits;
}
