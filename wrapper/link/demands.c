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

Strings demands_gather(Arena *arena, const Command *command) {
    Strings symbols = command_values(arena, command, ROLE_UNDEFINED);
    Strings scripts = command_values(arena, command, ROLE_SCRIPT);
    EACH (name, scripts)
        strings_append(arena, &symbols, script_demands(arena, command, *name));
    return symbols;
}
