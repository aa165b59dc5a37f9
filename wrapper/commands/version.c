#include "commands/commands.h"
#include "output/message.h"

int command_version(Arena *arena, Strings args) {
    (void)args;
    Buffer out = {.arena = arena};
    buffer_add(&out, "asneeded " ASNEEDED_VERSION "\n");
    return emit(&out) ? 0 : EXIT_TROUBLE;
}
