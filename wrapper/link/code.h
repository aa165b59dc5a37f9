/*
 * The objects and archive members that may go into a link, and their symbols. A member counts if
 * anything refers to a name that it defines, wherever it stands: more than a linker takes, and
 * never less.
 */
#ifndef ASNEEDED_LINK_CODE_H
#define ASNEEDED_LINK_CODE_H

#include "elf/object_file.h"
#include "link/inputs.h"

typedef struct Part {
    const Input *input;
    const ArchiveMember *member; /* NULL unless it is one member of an archive */
    const ObjectFile *object;    /* NULL until the part is reached */
    bool mandatory;              /* the linker takes it whether or not it is referred to */
    bool indexed;                /* its archive's index lists a symbol of it */
    const struct Part *asker;    /* the first part that refers to it, or NULL */
    const char *asked_for;       /* the name by which it was reached, or NULL */
} Part;

typedef VEC(Part *) Parts;

/* How much to read. Archives can be far larger than what a link takes from them. */
typedef enum {
    READ_MANDATORY, /* objects, and archives under --whole-archive */
    READ_INDEXES,   /* also the other archives' indexes, and the members that those do not list */
    READ_REACHED,   /* also the members that references lead to */
} Depth;

typedef struct {
    Arena *arena;
    Map *files; /* archives and objects that have been read, by name */
    Depth depth;
    Parts reached;        /* mandatory parts come first */
    Map archive_definers; /* a name to the Parts that archives would give for it */
    Map definitions;
    size_t followed, registered; /* how much of `reached` has been gone through for those two */
    const Input *source;         /* the first source on the line, whose symbols are unknown */
    const char *unread;          /* an input whose symbols could not be read, or NULL */
    bool has_more;               /* at READ_MANDATORY: there is an archive that was not opened */
} Code;

/* `files` is shared between calls, so that each file is read once. */
Code *code_gather(Arena *arena, Map *files, const Command *command, const Inputs *inputs,
                  Depth depth);

/* Adds the members that a reference to `name` could bring in. */
void code_reach(Code *code, const char *name);

Parts code_archive_definers(const Code *code, const char *name);

/* The first reached part that defines `name`, and its symbol. Both NULL if there is none. */
typedef struct {
    const Part *part;
    const Symbol *symbol;
} Definition;

Definition code_definition(Code *code, const char *name);

/* "main.o" or "libmpl.a(gpu.o)". */
const char *part_label(Arena *arena, const Part *part);

#endif
