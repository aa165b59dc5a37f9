/* The files that are trimmed together, and what they ask of each other. */
#ifndef ASNEEDED_TRIM_TREE_H
#define ASNEEDED_TRIM_TREE_H

#include "judge/unused.h"

/* One way to load a file. */
typedef struct {
    const struct TreeFile *root;
    const char *path;
    Strings library_path;
} Process;

/* A dynamic file, with all its hard links. */
typedef struct TreeFile {
    Binary *binary; /* the store's, whose dependencies are kept up to date */
    const char *identity;
    Strings names;      /* all that it was given by, and the target of a symlink among them */
    Strings paths;      /* one of them for each hard link */
    Strings real_paths; /* none for a file that only a symlink in the tree leads to */
    size_t loads;       /* how many objects are in its closure */
    bool needed; /* another file loads it where they lie now; if none does, it may be a plugin */
    VEC(Process) processes; /* those that it is in, but for the plain ones under its own names */
} TreeFile;

/* What a plugin loads for a name if its host has no library of that name already. */
typedef struct {
    const TreeFile *plugin;
    const Binary *library; /* NULL if it finds none */
} PluginNeed;

typedef VEC(PluginNeed) PluginNeeds;

typedef struct {
    Loader *loader;
    Rules *rules;
    VEC(TreeFile *) files; /* each after those that it loads, as a build would link them */
    size_t static_files;
    Map plugin_imports; /* a symbol that a plugin leaves to its host, to that plugin's TreeFile */
    Map weak_imports;   /* likewise, for one that it can load without */
    Map plugin_needs;   /* a library's name, to its PluginNeeds */
    Strings foreign;    /* as in Walk */
    Strings errors;
} TrimTree;

/* The result lies in the arena of the loader's store. */
TrimTree tree_survey(Loader *loader, Rules *rules, Strings paths);

const Closure *tree_load(Arena *arena, const TrimTree *tree, Process process);

RuleSet tree_rules_for(Arena *arena, const TrimTree *tree, const TreeFile *file, const char *path);

/* The file's dependencies without those that go. */
Dependencies tree_remaining(Arena *arena, const TreeFile *file, Removals removals);

/* From now on the file is without the entries that go, whether or not it has been replaced. */
void tree_update(const TrimTree *tree, const TreeFile *file, Removals removals);

#endif
