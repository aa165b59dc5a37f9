#include "wrap/fates.h"

static const char *why_kept(const Attempts *attempts, const char *name) {
    const LinkResult *result = &attempts->output->result;
    const Closure *closure = result->closure;
    Arena *arena = closure->search.arena;
    const Loaded *library = map_get(&closure->by_name, name);
    Strings symbols =
        library ? binding_uses(arena, closure, closure->subject, library) : (Strings){0};
    if (symbols.len)
        return text_format(arena, "the output uses %s", strings_summary(arena, symbols, 3));
    EACH (drop, attempts->drops)
        if (text_equal(drop->library, name) && drop->obstacle)
            return drop->obstacle;
    InputList mentions = inputs_named(result->inputs, name);
    const char *protection = "the compiler adds it";
    if (mentions.len)
        protection =
            hoist_protection(arena, &attempts->plan->hoist, result->inputs, mentions.at[0]);
    if (protection || (protection = result_demand(result, name)))
        return protection;
    EACH (user, closure->order) {
        symbols = library ? binding_uses(arena, closure, *user, library) : symbols;
        if (symbols.len)
            return text_format(arena, "%s uses %s", (*user)->name,
                               strings_summary(arena, symbols, 3));
    }
    return "the linker keeps it, as it does if discarded code refers to it; \"drop\" goes further";
}

static const char *why_dropped(const Attempts *attempts, const Input *input) {
    Arena *arena = attempts->plan->call->arena;
    const Hoist *hoist = &attempts->plan->hoist;
    if (input->policy.kind == POLICY_DROP)
        return text_format(arena, "nothing uses it, and %s", hoist_reason(arena, hoist, input));
    bool loosened = hoist->loosened &&
                    hoist->loosened[input->item - attempts->output->result.command->line.items.at];
    return loosened ? "nothing uses it" : "the linker leaves it out of the line as written";
}

Fates fates_of(const Attempts *attempts) {
    const LinkResult *result = &attempts->output->result;
    Arena *arena = attempts->plan->call->arena;
    Strings needed = binary_needed(arena, attempts->output->binary);
    Fates fates = {0};
    Map told = {0};
    EACH (input, result->inputs->all)
        if (input->kind == INPUT_SHARED && input->item && !input->optional &&
            result_position(result, input) == SIZE_MAX && map_add(arena, &told, input->name, NULL))
            PUSH(arena, &fates, (Fate){input->name, true, why_dropped(attempts, input)});
    EACH (name, needed)
        PUSH(arena, &fates, (Fate){*name, false, why_kept(attempts, *name)});
    return fates;
}
