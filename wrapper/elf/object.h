/* What the dynamic loader reads from a program or shared library. */
#ifndef ASNEEDED_ELF_OBJECT_H
#define ASNEEDED_ELF_OBJECT_H

#include "elf/symbol.h"
#include "elf/target.h"

typedef enum {
    OBJECT_UNREADABLE, /* not a regular file, or it cannot be opened */
    OBJECT_NOT_ELF,
    OBJECT_ARCHIVE,
    OBJECT_DAMAGED,
    OBJECT_STATIC, /* ELF that loads nothing: static, relocatable, core or debug information */
    OBJECT_PROGRAM,
    OBJECT_LIBRARY,
} ObjectKind;

typedef enum { DEPENDENCY_NEEDED, DEPENDENCY_FILTER, DEPENDENCY_AUXILIARY } DependencyKind;

typedef struct {
    const char *name;
    DependencyKind kind;
} Dependency;

typedef VEC(Dependency) Dependencies;

typedef struct {
    ObjectKind kind;
    const char *problem; /* completes a sentence about a file that is not a library */
    Target target;       /* zero unless the header could be read */
    const char *interpreter, *soname, *rpath, *runpath; /* each NULL if absent */
    Dependencies dependencies;
    bool fixed_address;         /* ET_EXEC */
    bool no_default_dirs;       /* DF_1_NODEFLIB */
    bool symbolic;              /* its own definitions come first for its own references */
    const SymbolTable *symbols; /* NULL unless asked for */
} Object;

/* Never NULL: `kind` says what was found. Threads with their own arenas may call this at once. */
Object *object_read(Arena *arena, const char *path, bool with_symbols);

bool object_is_dynamic(const Object *object);

/* Whether to report the file as one that cannot be judged. Text is, if the user `named` it. */
bool object_is_unjudgeable(const Object *object, bool named);

/* The names in DT_NEEDED, in order. */
Strings object_needed(Arena *arena, const Object *object);

/* The entries of DT_RPATH and DT_RUNPATH as they are written. */
Strings object_run_path(Arena *arena, const Object *object);

#endif
