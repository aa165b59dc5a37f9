#include "link/demands.h"

#include "base/path.h"
#include "link/script.h"

/* Linkers look for a script in the working directory, and then where they look for libraries. */
static void add_script(Arena *arena, const Command *command, const char *name, Demands *demands) {
    const char *text = script_read(arena, name);
    Strings dirs = command_values(arena, command, ROLE_LIBRARY_DIR);
    for (size_t i = 0; i < dirs.len && !text; i++)
        text = script_read(arena, path_join(arena, dirs.at[i], name));
    if (text)
        strings_append(arena, &demands->symbols, script_references(arena, text));
    else
        demands->unread = name;
}

Demands demands_gather(Arena *arena, const Command *command) {
    Demands demands = {command_values(arena, command, ROLE_UNDEFINED),
                       command_values(arena, command, ROLE_WRAP), NULL};
    Strings scripts = command_values(arena, command, ROLE_SCRIPT);
    EACH (name, scripts)
        add_script(arena, command, *name, &demands);
    Strings assignments = command_values(arena, command, ROLE_DEFSYM);
    EACH (assignment, assignments)
        strings_append(arena, &demands.symbols,
                       text_split(arena, *assignment + strcspn(*assignment, "="), "= +-()"));
    return demands;
}
