/*
 * Notes in which a file says what it may dlopen: https://systemd.io/ELF_DLOPEN_METADATA/. Each
 * holds JSON such as [{"soname":["libz.so.1"],"feature":"gzip","priority":"suggested"}].
 */
#ifndef ASNEEDED_ELF_DLOPEN_NOTE_H
#define ASNEEDED_ELF_DLOPEN_NOTE_H

#include "base/text.h"

typedef struct {
    Strings sonames; /* alternatives, the preferred one first; never empty */
    const char *feature, *description, *priority; /* each NULL if absent */
} DlopenEntry;

typedef struct {
    VEC(DlopenEntry) entries;
    const char *damage; /* why a note was left out, as a clause; NULL if none was */
} DlopenNotes;

/* Empty for a file that is not ELF, or cannot be opened. */
DlopenNotes dlopen_notes_read(Arena *arena, const char *path);

#endif
