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
        strings_append(arena, &demands->certain, script_references(arena, text));
    else
        demands->unread = name;
}

Demands demands_gather(Arena *arena, const Command *command) {
    Demands demands = {.certain = command_values(arena, command, ROLE_UNDEFINED)};
    Strings scripts = command_values(arena, command, ROLE_SCRIPT);
    EACH (name, scripts)
        add_script(arena, command, *name, &demands);
    /* A reference to NAME becomes one to __wrap_NAME, and one to __real_NAME one to NAME. */
    Strings wrapped = command_values(arena, command, ROLE_WRAP);
    EACH (name, wrapped) {
        PUSH(arena, &demands.possible, *name);
        PUSH(arena, &demands.possible, text_format(arena, "__wrap_%s", *name));
    }
    Strings assignments = command_values(arena, command, ROLE_DEFSYM);
    EACH (assignment, assignments)
        strings_append(arena, &demands.possible,
                       text_split(arena, *assignment + strcspn(*assignment, "="), "= +-()"));
    return demands;
}
