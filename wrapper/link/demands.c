#include "link/demands.h"

#include "base/path.h"
#include "link/script.h"

/* Linkers look for a script in the working directory, and then where they look for libraries. */
static Strings script_demands(Arena *arena, const Command *command, const char *name) {
    const char *text = script_read(arena, name);
    Strings dirs = command_values(arena, command, ROLE_LIBRARY_DIR);
    for (size_t i = 0; i < dirs.len && !text; i++)
        text = script_read(arena, path_join(arena, dirs.at[i], name));
    return text ? script_references(arena, text) : (Strings){0};
}

Strings demands_gather(Arena *arena, const Command *command, const Inputs *inputs) {
    Strings symbols = command_symbols(arena, command);
    Strings scripts = command_values(arena, command, ROLE_SCRIPT);
    EACH (name, scripts)
        strings_append(arena, &symbols, script_demands(arena, command, *name));
    /* A script that does more than list files is an unknown input. */
    EACH (input, inputs->all) {
        const char *text =
            input->kind == INPUT_UNKNOWN && input->path ? script_read(arena, input->path) : NULL;
        if (text)
            strings_append(arena, &symbols, script_references(arena, text));
    }
    return symbols;
}
