#include "rewrite/repair.h"

static const char *reason_from(Arena *arena, const Rule *rule) {
    return rule ? text_format(arena, "\"strip\" at %s names it", rule->origin) : NULL;
}

static const char *reason_to_strip(Arena *arena, const RuleSet *set, const char *flag) {
    return reason_from(arena, rules_naming(set, RULE_BIT(RULE_STRIP), (Strings){&flag, 1, 1}));
}

/* "-B dir" for both -B dir and -Bdir, and "--sysroot dir" for --sysroot=dir. */
static const char *flag_and_value(Arena *arena, const Argument *argument) {
    if (argument->option.span == 2)
        return argument_text(arena, argument);
    size_t len = (size_t)(argument->option.value - argument->text);
    len -= argument->text[len - 1] == '=';
    return text_concat(arena, text_concat(arena, text_slice(arena, argument->text, len), " "),
                       argument->option.value);
}

/* Only a pattern with a space sees the value, so that "-*lto*" does not take "-include lto.h". */
static const Rule *rule_naming_value(Arena *arena, const RuleSet *set, const Argument *argument) {
    EACH (rule, set->rules) {
        if ((*rule)->kind != RULE_STRIP || !argument->option.value)
            continue;
        EACH (pattern, (*rule)->patterns)
            if ((strchr(pattern->text, ' ') || strstr(pattern->text, "\\x20")) &&
                patterns_match_text(set->matcher, (Patterns){pattern, 1, 1},
                                    flag_and_value(arena, argument)))
                return *rule;
    }
    return NULL;
}

const Rule *strip_foreign_rule(const RuleSet *set) {
    EACH (rule, set->rules)
        if ((*rule)->foreign)
            return *rule;
    return NULL;
}

/* However wide a pattern is, it must not change what is built or where it goes. */
static bool is_essential(Role role) {
    return role == ROLE_INPUT || role == ROLE_OUTPUT || role == ROLE_NO_LINK;
}

Edits strip_edits(Arena *arena, const Command *command, const RuleSet *set) {
    Edits edits = {0};
    bool names_flags = false;
    EACH (rule, set->rules)
        names_flags = names_flags || ((*rule)->kind == RULE_STRIP && (*rule)->patterns.len);
    if (!names_flags)
        return edits;
    bool *removed = NEW_ARRAY(arena, bool, command->arguments.len);
    EACH (argument, command->arguments) {
        if (command->dialect == DIALECT_LD || is_essential(argument->option.role))
            continue;
        const char *reason = reason_to_strip(arena, set, argument->text);
        if (!reason)
            reason = reason_from(arena, rule_naming_value(arena, set, argument));
        if (reason)
            PUSH(arena, &edits, (Edit){EDIT_REMOVE, argument, .reason = reason});
        removed[argument - command->arguments.at] = reason;
    }
    EACH (item, command->line.items) {
        const LinkWord *first = &command->line.words.at[item->first];
        const LinkWord *last = &command->line.words.at[item->last];
        if (first->carrier != CARRIED_IN_LIST || is_essential(item->role) ||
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
