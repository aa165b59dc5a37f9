/*
 * The files that are trimmed together, and what they ask of each other. A link knows only its own
 * output, and a program that leaned on a dropped entry would fail to link later. After `trim` it
 * would fail to run, so each drop is tried in every process that the other files make.
 */
#ifndef ASNEEDED_AUDIT_TRIM_TREE_H
#define ASNEEDED_AUDIT_TRIM_TREE_H

#include "judge/unused.h"

/* A dynamic file, with all its hard links. */
typedef struct TreeFile {
    Binary *binary; /* the store's, whose dependencies are kept up to date */
    const char *identity;
    Strings names;      /* all that it was given by, and the target of a symlink among them */
    Strings paths;      /* one of them for each hard link */
    Strings real_paths; /* none for a file that only a symlink in the tree leads to */
    size_t loads;       /* how many objects are in its closure */
    VEC(const struct TreeFile *) users;
} TreeFile;

typedef struct {
    Loader *loader;
    Rules *rules;
    VEC(TreeFile *) files; /* each after those that it loads, as a build would link them */
    size_t static_files;
    Map plugin_imports; /* a name that a plugin leaves to its host, to that plugin's TreeFile */
    Strings foreign;    /* as in Walk */
    Strings errors;
} TrimTree;

/* The result lies in the arena of the loader's store. */
TrimTree tree_survey(Loader *loader, Rules *rules, Strings paths);

RuleSet tree_rules_for(Arena *arena, const TrimTree *tree, const TreeFile *file, const char *path);

/* From now on the file is without the entries that go, whether or not it has been replaced. */
void tree_update(const TrimTree *tree, const TreeFile *file, Removals removals);

/* If another file would notice these removals, keeps the one that is to blame. */
void tree_protect(Arena *arena, const TrimTree *tree, const TreeFile *file, Removals removals);

#endif
