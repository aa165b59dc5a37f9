#include "os/file.h"
#include "rewrite/libraries.h"

/* Past these, reading the inputs would show in the time of the link. */
enum { MOST_INPUTS = 1000, MOST_ARCHIVE_BYTES = 8 << 20 };

const char *hoist_obstacle_in_words(Arena *arena, const Command *command) {
    static const Roles unmodelled = ROLE_BIT(ROLE_UNMODELLED) | ROLE_BIT(ROLE_UNDEFINED) |
                                    ROLE_BIT(ROLE_SCRIPT) | ROLE_BIT(ROLE_START_LIB) |
                                    ROLE_BIT(ROLE_PLUGIN) | ROLE_BIT(ROLE_THINLTO) |
                                    ROLE_BIT(ROLE_WRAP);
    if (command->dialect != DIALECT_GCC)
        return "the line is not one for gcc or clang";
    const char *word = command_option(command, ROLE_BIT(ROLE_UNKNOWN));
    if (word)
        return text_format(arena, "%s is not understood", word);
    word = command_option(command, unmodelled);
    if (word)
        return text_format(arena, "the line has %s", word);
    EACH (item, command->line.items)
        if (item->is_source)
            return text_format(arena, "the line compiles %s", item->value);
    if (command->line.items.len > MOST_INPUTS)
        return "the line has many inputs";
    return command->repeatable ? NULL : "an input cannot be read twice";
}

static const char *named_by_rule(Arena *arena, const Inputs *inputs, const RuleSet *set) {
    static const unsigned kinds = RULE_BIT(RULE_KEEP) | RULE_BIT(RULE_PIN) | RULE_BIT(RULE_DROP) |
                                  RULE_BIT(RULE_DEFER) | RULE_BIT(RULE_REQUIRE) |
                                  RULE_BIT(RULE_ADD_RPATH);
    EACH (input, inputs->all) {
        if (!input_may_be_shared(input) || input->optional)
            continue;
        const Rule *rule = rules_naming(set, kinds, input_names(arena, input));
        if (rule &&
            ((rule->kind != RULE_KEEP && rule->kind != RULE_REQUIRE) || scope_is_ahead(input)))
            return text_format(arena, "%s names %s", rule->origin, input->name);
        /* mold goes by a library's first mention, so the flag would reach into the region. */
        if (input->item->state.as_needed == AS_NEEDED_OFF && input->kind == INPUT_SHARED &&
            inputs_named(inputs, input->name).at[0]->item->state.as_needed != AS_NEEDED_OFF)
            return text_format(arena, "%s is in a --no-as-needed region too", input->name);
    }
    return NULL;
}

static bool has_large_archives(const Inputs *inputs) {
    off_t total = 0;
    struct stat status;
    EACH (input, inputs->all)
        if (input->kind == INPUT_ARCHIVE && stat(input->path, &status) == 0)
            total += status.st_size;
    return total > MOST_ARCHIVE_BYTES;
}

const char *hoist_obstacle_in_files(LinkFiles *files, const Command *command, Inputs *inputs,
                                    const RuleSet *set) {
    const char *obstacle = named_by_rule(files->arena, inputs, set);
    if (!obstacle && has_large_archives(inputs))
        obstacle = "the line has large archives";
    return obstacle ? obstacle : proof_doubt_before_link(files, command, inputs, set);
}
