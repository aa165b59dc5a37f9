/* The files that are trimmed together. */
#ifndef ASNEEDED_TRIM_TREE_H
#define ASNEEDED_TRIM_TREE_H

#include "needed/needed.h"

/*
 * tree.c: A link knows only its own output, and a program that relied on a dropped entry would fail
 * to link later. After `trim` it would fail to run. So the engine is told about every process that
 * the other files start, and about what their plugins expect.
 */

typedef VEC(struct TreeFile *) TreeFiles;

/* A dynamic file with all its hard links, or a library from outside that one of those loads. */
typedef struct TreeFile {
    const Binary *binary;
    const char *stamp; /* with which it is known to be unchanged */
    uint64_t digest;   /* its tree_digest once it has been replaced, and else 0 */
    Strings names; /* every name that it was given by, and the target of any symlink among them */
    Strings paths; /* one of them for each hard link; none if it is from outside */
    Strings real_paths;   /* none for a file that only a symlink in the tree leads to */
    Strings places;       /* every path by which it is known to be reached */
    const char *relative; /* its first path, below the argument */
    Strings asked_as;     /* the names in NEEDED that may mean it */
    bool needed;          /* another file loads it where they lie now; if not, it may be a plugin */
    size_t visit;         /* the last search that visited it */

    /* These are known once a plan has needed them. The first process is that of the first name. */
    OtherProcesses processes;
    TreeFiles loads;
} TreeFile;

typedef struct {
    Loader *loader;
    Rules *rules;
    TreeFiles files; /* each after those that it loads, as a build would link them */
    size_t static_files;
    Plugins plugins;
    TreeFiles plugins_load;
    Map by_binary;
    Map users, named; /* map a DT_NEEDED name to the TreeFiles that list it, and that it may mean */
    Map dirs; /* the name of a file or a symlink, to the Strings of directories that have one */
    size_t visits;
    Strings foreign; /* as in Walk */
    Strings errors;
    Strings stubs_files; /* likewise */
} TrimTree;

/* The result lies in the arena of the loader's store. */
TrimTree *tree_survey(Loader *loader, Rules *rules, Strings paths);

/*
 * Moves the libraries that no file uses to the end, each after its users. By the time such a
 * library is planned, those users have usually dropped it, so it need not be checked in their
 * processes. `proposed` is like `decided` in a Question.
 */
void tree_postpone_unused(Arena *scratch, TrimTree *tree, const Map *proposed);

/*
 * The question about the file under its first name, with the other processes of the tree. The
 * closure is NULL if it cannot be trusted, and the tree then has an error. `dependents` receives
 * the files that the answer depends on.
 */
Question tree_question(Arena *arena, TrimTree *tree, TreeFile *file, const Map *decided,
                       TreeFiles *dependents);

/* A hash of the dynamic section and the symbols, which are all that a plan depends on. */
uint64_t tree_digest(const Binary *binary);

/*
 * Whether the file at `path` is as `file` was read. A new hard link changes a file's stamp and no
 * byte, so a file with a new stamp is read again. The stamp is then brought up to date.
 */
bool tree_is_unchanged(const TrimTree *tree, TreeFile *file, const char *path);

/* The name of one of these, other than `file`, that is no longer as it was read; or NULL. */
const char *tree_find_changed(const TrimTree *tree, TreeFiles dependents, const TreeFile *file);

/*
 * absent.c: A library that is to be deferred is often absent. The imports of the files then have to
 * show what it defines. It is assumed not to be underlinked, which a `system` or `vendor` line has
 * to confirm.
 */

/* Has the tree's loader find a made-up library for each such name, where it finds no real one. */
void absent_presume(TrimTree *tree);

#endif
