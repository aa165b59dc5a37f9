/* Changes to a linked file, which are all worked out before the first is written. For elf/ only. */
#ifndef ASNEEDED_ELF_PATCH_H
#define ASNEEDED_ELF_PATCH_H

#include "base/text.h"
#include "elf/image.h"

typedef struct {
    uint64_t offset;
    Buffer bytes;
} Patch;

typedef struct {
    Image *image; /* it shows the file without them, and records any damage */
    VEC(Patch) all;
} Patches;

typedef void PatchPlanner(Patches *patches, const void *context);

/* After a failure the file is as it was, unless `spoilt` has been set. */
bool patch_file(Arena *arena, const char *path, PatchPlanner *plan, const void *context,
                bool *corrupted, Error *error);

/* detach.c. The context is a Detaching. */
PatchPlanner patch_plan_detaching;

/* Numbers are `size` bytes in the file's byte order, at an address or at an offset in the file. */
uint64_t patch_read_number(Image *image, uint64_t address, size_t size);
void patch_number(Patches *patches, uint64_t address, size_t size, uint64_t value);
void patch_number_at(Patches *patches, uint64_t offset, size_t size, uint64_t value);

uint64_t patch_symbol_address(const Image *image, size_t index);
void patch_remove_version(Patches *patches, size_t index);

/* Makes a dynamic symbol weak and unversioned, with this STT_* type. */
void patch_weaken_import(Patches *patches, size_t index, unsigned type);

#endif
