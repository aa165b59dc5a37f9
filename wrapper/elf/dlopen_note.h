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
    /* The rest is for an entry that `defer` wrote. */
    bool deferred;
    bool has_fallback;
    bool at_start;
    Strings versions;      /* the symbol versions that the file takes from it */
    const char *condition; /* the library after "if", or NULL */
    const char *digest;    /* of its fall-backs; NULL if it has none, or is older than 0.3.0 */
} DlopenEntry;

typedef struct {
    VEC(DlopenEntry) entries;
    const char *damage; /* why a note was left out, as a clause; NULL if none was */
} DlopenNotes;

/* Adds the entries of one note. */
void dlopen_note_parse(Arena *arena, Bytes text, DlopenNotes *notes);

/* The entry by which `defer` has deferred the library of this name, or NULL. */
const DlopenEntry *dlopen_notes_deferring(const DlopenNotes *notes, const char *name);

/* The names of all the deferred libraries. */
Strings dlopen_notes_deferred(Arena *arena, const DlopenNotes *notes);

#endif
