/* Changes to a command, each with its reason, and the words that result. */
#ifndef ASNEEDED_CMDLINE_EDIT_H
#define ASNEEDED_CMDLINE_EDIT_H

#include "cmdline/command.h"

typedef enum {
    EDIT_REMOVE,       /* `argument` */
    EDIT_REPLACE,      /* `argument`, by `text` */
    EDIT_APPEND,       /* the driver's flag `text` */
    EDIT_LINKER_FIRST, /* the linker's option `text`, before all else */
    EDIT_LINKER_LAST,  /* the linker's option `text`, after all else */
    EDIT_ENCLOSE,      /* `item`, with the linker's flag `text` in force for it alone */
    EDIT_DELETE,       /* `item` */
    EDIT_SUBSTITUTE,   /* `item`, by the linker's option `text` */
} EditKind;

typedef struct {
    EditKind kind;
    const Argument *argument;
    const LinkItem *item;
    const char *text;
    const char *reason;
} Edit;

typedef VEC(Edit) Edits;

/* The edited arguments. Nothing is reordered, and an untouched argument keeps its spelling. */
Strings edits_apply(Arena *arena, const Command *command, Edits edits);

Edits edits_join(Arena *arena, Edits first, Edits second);

/* What the edit does, without the reason: "remove -flto=4". */
const char *edit_describe(Arena *arena, const Command *command, const Edit *edit);

#endif
