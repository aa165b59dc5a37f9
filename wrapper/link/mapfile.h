/* What a linker writes for -Map. It is the only record of which archive members went in. */
#ifndef ASNEEDED_LINK_MAPFILE_H
#define ASNEEDED_LINK_MAPFILE_H

#include "base/map.h"

/* The set of their names, spelt as by part_label. NULL if there is no map. */
const Map *mapfile_members(Arena *arena, const char *path);

#endif
