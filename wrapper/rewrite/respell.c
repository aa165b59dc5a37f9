#include "rewrite/respell.h"

/* Flags such as MPI's "-Wl,-rpath,/opt/mpi/lib" leak to nvcc. Its -Xlinker takes the same list. */
Edits respell_edits(Arena *arena, const Command *command) {
    Edits edits = {0};
    EACH (argument, command->arguments) {
        const char *list = text_after(argument->text, "-Wl,");
        if (list && command->dialect == DIALECT_NVCC)
            PUSH(arena, &edits,
                 (Edit){EDIT_REPLACE, argument, .text = text_format(arena, "-Xlinker=%s", list),
                        .reason = "nvcc does not support -Wl,"});
    }
    return edits;
}
