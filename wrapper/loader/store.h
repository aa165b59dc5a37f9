/* Every file that has been looked at. Each is read once, under however many names. */
#ifndef ASNEEDED_LOADER_STORE_H
#define ASNEEDED_LOADER_STORE_H

#include "base/memory.h"
#include "elf/binary.h"
#include "os/overlay.h"

/* Ready once the first four fields are set. */
typedef struct {
    Arena *arena;
    const char *sysroot; /* a real path, or NULL */
    bool with_symbols;
    Layers layers; /* staged directories, which are taken for installed */
    bool lazy;     /* beside with_symbols: they are read only when binary_symbols asks for them */
    Map by_path, by_identity, real_paths, directories, loops;
    Overlay overlay; /* see store_overlay */
} Store;

/* One with the same settings, that has read nothing yet. */
Store store_like(const Store *store, Arena *arena);

/* NULL if there is no such file. Two names of one file give the same pointer. */
const Binary *store_binary(Store *store, const char *path);

/* The same for a file that the user has named. If it cannot be judged: NULL, and an error. */
const Binary *store_named(Store *store, const char *path, Strings *errors);

/* Walks the paths and reads all their files. Each that cannot be judged adds to the errors. */
Walk store_walk(Store *store, Strings paths);

/* The file that was read at `path` has been replaced by a copy, which is to count as the same. */
void store_carry_over(Store *store, const char *path);

/* Reads these files now, in parallel. */
void store_preload(Store *store, const WalkedFile *files, size_t count);

/* NULL if there is no such file. */
const char *store_real_path(Store *store, const char *path);

/* The same, but for a staged file the one that it will have. */
const char *store_installed_path(Store *store, const char *path);

/* A name under which the kernel opens the same file. */
const char *store_openable(Store *store, const char *path);

/* Whether store_binary has found no file there because the symlinks never end. */
bool store_is_loop(const Store *store, const char *path);

/* The files as the store sees them. */
Overlay *store_overlay(Store *store);

bool store_has_directory(Store *store, const char *path);

#endif
