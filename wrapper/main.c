/* Picks the role from the program's name, and then from its first argument. */
#include "base/text.h"
#include "commands/commands.h"
#include "output/output.h"

#include <stdint.h>
#include <stdlib.h>

static const struct {
    const char *name;
    int (*run)(Arena *arena, Strings args);
} commands[] = {
    {"check", command_check},       {"tree", command_tree},     {"why", command_why},
    {"snapshot", command_snapshot}, {"cost", command_cost},     {"diff", command_diff},
    {"trim", command_trim},         {"report", command_report}, {"explain", command_explain},
    {"env", command_env},           {"run", command_run},       {"help", command_help},
    {"--help", command_help},       {"-h", command_help},       {"--version", command_version},
};

/* What follows a compiler or a command that is to be run is not asneeded's to read. */
static bool asks_for_help(Strings args) {
    bool takes_command = text_equal(args.at[0], "run") || text_equal(args.at[0], "explain");
    for (size_t i = 1; i < args.len && !text_equal(args.at[i], "--") && (i == 1 || !takes_command);
         i++)
        if (text_equal(args.at[i], "--help") || text_equal(args.at[i], "-h"))
            return true;
    return false;
}

static int run_command(Arena *arena, Strings args) {
    if (!args.len) {
        say(arena, LEVEL_ERROR, "a command or a compiler must follow; see asneeded --help");
        return EXIT_TROUBLE;
    }
    Strings names = {0};
    for (size_t i = 0; i < COUNT(commands); i++) {
        if (text_equal(args.at[0], commands[i].name))
            return asks_for_help(args) ? command_help(arena, strings_of(arena, args.at[0]))
                                       : commands[i].run(arena, strings_after(args, 1));
        PUSH(arena, &names, commands[i].name);
    }
    if (args.at[0][0] != '-')
        return command_launch(arena, args, names);
    const char *hint = spelling_hint(arena, args.at[0], names);
    say(arena, LEVEL_ERROR, "unknown option \"%s\"%s", args.at[0],
        *hint ? hint : "; see asneeded --help");
    return EXIT_TROUBLE;
}

static int run_role(Arena *arena, Strings words) {
    const char *name = path_base(words.at[0]);
    Strings args = strings_after(words, 1);
    if (text_equal(name, "asneeded") || command_is_renamed_copy(arena, words.at[0]))
        return run_command(arena, args);
    const char *alias = text_after(name, "asneeded-");
    return alias ? command_alias(arena, alias, args) : command_shim(arena, name, args);
}

int main(int argc, char **argv) {
    /* A compile needs no more than this, and so never starts malloc. */
    uint64_t first_chunk[4096];
    Arena arena = {.next = (char *)first_chunk, .left = sizeof first_chunk};
    Strings words = {0};
    PUSH(&arena, &words, argc > 0 ? argv[0] : "asneeded");
    for (int i = 1; i < argc; i++)
        PUSH(&arena, &words, argv[i]);
    /* The kernel takes the memory back faster than arena_free would give it. */
    exit(run_role(&arena, words));
}
