/* What a compiler's flag does, and whether a given compiler takes it. For foreign.c. */
#ifndef ASNEEDED_REWRITE_FLAGS_H
#define ASNEEDED_REWRITE_FLAGS_H

#include "cmdline/command.h"
#include "os/compiler.h"

typedef enum {
    EFFECT_UNKNOWN,
    EFFECT_NOT_ASKED, /* it is no option of code generation, or its value differs for each file */

    /* Without these, the program does the same. */
    EFFECT_DIAGNOSTICS,
    EFFECT_TUNING,
    EFFECT_DEBUG_FORMAT,

    EFFECT_HARDENING,
    EFFECT_ABI,
    EFFECT_FLOATING_POINT,
    EFFECT_SANITIZER,
    EFFECT_SPECS,
    EFFECT_BEHAVIOUR,
} FlagEffect;

enum { LANGUAGE_C = 1, LANGUAGE_CXX = 2, LANGUAGE_FORTRAN = 4 };

typedef struct {
    FlagEffect effect;
    Family only;        /* the one family that has it, or FAMILY_UNKNOWN */
    unsigned languages; /* those that it is for, or 0 if it is for all */
} FlagFacts;

FlagFacts flag_facts(Arena *arena, const Argument *argument);

/* Whether the word is -specs or --specs, with or without its value. */
bool flag_names_specs(const char *word);

typedef VEC(const Argument *) ArgumentList;

typedef struct {
    Strings compiler;   /* with the flags that are taken for granted */
    const char *suffix; /* of the file to compile, or NULL if `compiler` needs no input */
    const char *source; /* the text of that file */
    ArgumentList flags;
} FlagQuestion;

enum { FLAG_ACCEPTED = '+', FLAG_REJECTED = '-' };

/*
 * One of those two characters for each flag. The accepted flags work together, and each rejected
 * flag fails beside them. NULL if the compiler fails with no flag at all. The answer is cached.
 */
const char *flags_ask(Arena *arena, const FlagQuestion *question);

#endif
