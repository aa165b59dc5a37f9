#include "rewrite/strip.h"

static const char *reason_to_strip(Arena *arena, const RuleSet *set, const char *flag) {
    const Rule *rule = rules_naming(set, RULE_BIT(RULE_STRIP), (Strings){&flag, 1, 1});
    return rule ? text_format(arena, "\"strip\" at %s names it", rule->origin) : NULL;
}

/* However wide a pattern is, it must not change what is built or where it goes. */
static bool is_essential(Role role) {
    return role == ROLE_INPUT || role == ROLE_OUTPUT || role == ROLE_NO_LINK;
}

Edits strip_edits(Arena *arena, const Command *command, const RuleSet *set) {
    Edits edits = {0};
    if (!(set->kinds & RULE_BIT(RULE_STRIP)))
        return edits;
    bool *removed = NEW_ARRAY(arena, bool, command->arguments.len);
    EACH (argument, command->arguments) {
        const char *reason = command->dialect == DIALECT_LD || is_essential(argument->option.role)
                                 ? NULL
                                 : reason_to_strip(arena, set, argument->text);
        if (reason)
            PUSH(arena, &edits, (Edit){EDIT_REMOVE, argument, .reason = reason});
        removed[argument - command->arguments.at] = reason;
    }
    EACH (item, command->line.items) {
        const LinkWord *first = &command->line.words.at[item->first];
        const LinkWord *last = &command->line.words.at[item->last];
        if (first->carriage != CARRIED_IN_LIST || is_essential(item->role) ||
            (removed[first->argument] && removed[last->argument]))
            continue;
        const char *flag = text_format(arena, "-Wl,%s", item_words(arena, &command->line, item));
        const char *reason = reason_to_strip(arena, set, flag);
        if (!reason)
            reason = reason_to_strip(arena, set, text_format(arena, "-Wl,%s", first->text));
        if (reason)
            PUSH(arena, &edits, (Edit){EDIT_DELETE, .item = item, .reason = reason});
    }
    return edits;
}
