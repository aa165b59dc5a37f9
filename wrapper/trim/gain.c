#include "trim/trim.h"

#include <stdlib.h>

static Gain gain_of(const TrimTree *tree, const TreeFile *program, const Verdicts *verdicts,
                    const Map *decided) {
    Arena scratch = {0};
    const Closure *closure =
        closure_load(&scratch, tree->loader, program->paths.at[0], program->binary);
    const SimulatedProcess *sim = simulation_load(&scratch, process_of(&scratch, closure),
                                                  closure->subject, verdicts->at, decided);
    Gain gain = {.file = program->paths.at[0]};
    EACH (loaded, closure->order) {
        if (!(*loaded)->parent)
            continue;
        uint64_t size = (*loaded)->found.binary ? (*loaded)->found.binary->size : 0;
        bool spared =
            !simulation_is_early(sim, *loaded) && !simulation_member(sim, *loaded)->at_start;
        gain.of_libraries++;
        gain.of_bytes += size;
        gain.libraries += spared;
        gain.bytes += spared ? size : 0;
    }
    arena_free(&scratch);
    return gain;
}

static int compare_gains(const void *a, const void *b) {
    const Gain *first = a, *second = b;
    return first->bytes == second->bytes  ? strcmp(first->file, second->file)
           : first->bytes > second->bytes ? -1
                                          : 1;
}

Gains gains_of(const TrimTree *tree, const Map *decided) {
    Arena *arena = tree->loader->store.arena;
    Gains gains = {0};
    EACH (file, tree->files) {
        const Verdicts *verdicts = map_get(decided, binary_key(arena, (*file)->binary));
        Gain gain = verdicts && (*file)->binary->kind == BINARY_PROGRAM
                        ? gain_of(tree, *file, verdicts, decided)
                        : (Gain){0};
        if (gain.libraries)
            PUSH(arena, &gains, gain);
    }
    if (gains.len > 1)
        qsort(gains.at, gains.len, sizeof *gains.at, compare_gains);
    return gains;
}
