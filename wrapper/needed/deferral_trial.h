/*
 * Deferring splits one process in two: what is loaded at start-up, and that plus the library's own
 * tree, which dlopen puts at the end of the lookup order. A reference from the first part must get
 * its old definition at start-up. One from the second part, or through a stub, must get it later.
 *
 * For use by deferral*.c only.
 */
#ifndef ASNEEDED_NEEDED_DEFERRAL_TRIAL_H
#define ASNEEDED_NEEDED_DEFERRAL_TRIAL_H

#include "needed/deferral.h"

typedef struct {
    Arena *arena;
    const Closure *closure;
    const Loaded *file;
    Loaded *library;
    const bool *others;
    bool *in_tree;     /* for each old position, whether the library leads to it */
    LoadedList order;  /* of the new process, with the entries of `closure` */
    Loaded **moved;    /* for each old position, a copy with its new parent; NULL until loaded */
    size_t at_start;   /* how much of `order` is loaded at start-up */
    bool late;         /* loading has got past that point */
    LoadedList rivals; /* what the file's other deferred entries may have loaded by then */
    Deferral result;
} Trial;

/* The name by which an obstacle calls a file. */
const char *trial_name(const Loaded *loaded);

/* Records an obstacle, unless there is one already. */
void trial_refuse(Trial *trial, const Loaded *user, const char *symbol, const char *obstacle);
void trial_refuse_unread(Trial *trial, const Loaded *library);

/* Whether this dependency of `user` is dropped or deferred. */
bool trial_entry_goes(const Trial *trial, const Loaded *user, size_t entry);

/*
 * Whether this entry has a part in when `loaded`, which may be NULL, is loaded. Other changes come
 * from other entries, and are for their assessments.
 */
bool trial_concerns(const Trial *trial, const Loaded *loaded);

/* Whether a stub would stand for the reference, which has this binding as written. */
bool trial_has_stub(const Trial *trial, const Loaded *user, const Symbol *reference,
                    Binding binding);

/* Loads both parts, and refuses if a library would not be found as it was. */
void trial_load(Trial *trial);

/* After that, refuses if a reference, or a call that is passed on, would end elsewhere. */
void trial_compare_bindings(Trial *trial);

#endif
