/* Command lines, as a response file, and what a linker reads or writes beside them. */
#include "fuzz.h"

#include "cmdline/command.h"
#include "link/inputs.h"
#include "rewrite/repair.h"

/* Enclosing inputs must change their state, and leave every item in its place. */
static void check_enclosing(Arena *arena, const Command *command) {
    Edits edits = {0};
    EACH (item, command->line.items)
        if (item_is_input(item))
            PUSH(arena, &edits, (Edit){EDIT_ENCLOSE, NULL, item, "--as-needed", ""});
    const Command *again =
        command_parse(arena, edits_apply(arena, command, edits), command->dialect);
    size_t seen = 0;
    EACH (item, again->line.items) {
        if (!item_is_input(item))
            continue;
        REQUIRE(seen < edits.len && text_equal(item->value, edits.at[seen++].item->value));
        REQUIRE(item->state.as_needed == AS_NEEDED_ON);
    }
    REQUIRE(seen == edits.len && text_equal(again->output, command->output));
}

static void check_command(Arena *arena, Strings words, Dialect dialect) {
    const Command *command = command_parse(arena, words, dialect);
    command_is_probe(arena, command, "/build");
    if (command->unclear)
        return;
    Compiler clang = {FAMILY_CLANG, 14};
    edits_apply(arena, command, lto_repair(arena, command, LTO_AUTO, clang));
    if (command->mode == MODE_LINK)
        check_enclosing(arena, command);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Bytes text = fuzz_bytes(&arena, data, size);
    int fd = -1;
    const char *path = fuzz_file(&arena, text, &fd);
    Strings words = {0};
    PUSH(&arena, &words, text_format(&arena, "@%s", path));
    for (Dialect dialect = DIALECT_GCC; dialect <= DIALECT_LD; dialect++)
        check_command(&arena, words, dialect);
    script_parse(&arena, text.data, &(ScriptInputs){0});
    script_references(&arena, text.data);
    depfile_read(&arena, path);
    close(fd);
    arena_free(&arena);
    return 0;
}
