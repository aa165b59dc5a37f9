/* A shim for nvcc, in a mirror of its toolkit. */
#ifndef ASNEEDED_SHIMS_MIRROR_H
#define ASNEEDED_SHIMS_MIRROR_H

#include "base/error.h"

/* Makes it in the directory of shims `dir`, and gives the directory that goes on PATH. */
const char *mirror_make(Arena *arena, const char *dir, const char *nvcc, Error *error);

/* The word with each path into the mirror of `dir` turned into the path of the real thing. */
const char *mirror_undo(Arena *arena, const char *dir, const char *word);

#endif
