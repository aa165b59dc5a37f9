/* One call of the real tool, with its flags repaired. */
#ifndef ASNEEDED_WRAP_CALL_H
#define ASNEEDED_WRAP_CALL_H

#include "rewrite/lto.h"
#include "rules/rules.h"
#include "shims/tool.h"
#include "wrap/record.h"

typedef struct {
    Arena *arena;
    Tool tool;
    Nesting nesting; /* what the tool will inherit */
    bool nested;     /* a wrapper above this one answers for the link */
    Strings prefix;  /* launchers, and the compiler's name */
    const Command *given;
    const Command *command; /* after `strip` and LTO repair */
    Edits strips;           /* lead from `given` to `stripped` */
    const Command *stripped;
    Edits repairs; /* lead from `stripped` to `command` */
    Rules *rules;
    LtoMode lto;
    /* These two are not set for a compile that is passed through. */
    const char *directory; /* NULL if it has been deleted */
    bool probe;
    Record record;
} Call;

/* `words` starts with the tool's name. Returns NULL if the rules are bad. */
Call *call_prepare(Arena *arena, Tool tool, Strings words, bool for_linker, Error *error);

/* The compiler's path, and those of its flags that have one of these roles. */
Strings call_compiler_words(const Call *call, unsigned roles);
Compiler call_compiler(const Call *call);

/* Whether the tool takes no linker flag from us. */
bool call_is_nvcc(const Call *call);

/* The argv with these edits to `command`. What came from a large response file goes into one. */
Strings call_argv(const Call *call, Edits edits);

/* The call with no repair at all. */
Call call_as_given(const Call *call);

/* Notes in the record that this is the run that counts. */
void call_record(Call *call, Edits edits);

/* Writes the record to wherever the environment asks. Nothing that fails here fails the call. */
void call_report(Call *call);

/* Adds a line to the record's notes. */
void call_note(Call *call, const char *format, ...) PRINTF_LIKE(2);

#endif
