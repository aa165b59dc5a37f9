/* What a link has produced, or why it has failed. */
#ifndef ASNEEDED_LINK_RESULT_H
#define ASNEEDED_LINK_RESULT_H

#include "link/code.h"
#include "link/inputs.h"
#include "needed/needed.h"

/* result.c: A link: what went in, what came out, and what that would load. */

/* All that has been read for one call, so that no file is read twice. */
typedef struct {
    Arena *arena;
    Loader loader; /* its store is lazy, so ask for symbols with binary_symbols or loaded_symbols */
    Map objects;   /* see code_gather */
} LinkFiles;

typedef struct {
    Arena *arena;
    LinkFiles *files;
    const Command *command;
    const Inputs *inputs;
    const Closure *closure;
} LinkResult;

/* Loads `binary` as the output of the link. The inputs' view learns of stubs on the way. */
LinkResult result_load(LinkFiles *files, const Command *command, Inputs *inputs,
                       const Binary *binary);

/* The same before there is an output, with an empty file that needs `libraries` in its place. */
LinkResult result_before_link(LinkFiles *files, const Command *command, Inputs *inputs,
                              InputList libraries);

/* If the output had these dependencies, could those that it does not have be dropped? */
Verdicts result_verdicts_with(const LinkResult *result, Dependencies dependencies,
                              const RuleSet *set);

Code *result_code(const LinkResult *result, Depth depth);

/* The position of a shared input in the output's dependencies, or SIZE_MAX. */
size_t result_position(const LinkResult *result, const Input *input);

/* A symbol of this library that -u or its like asks for, or NULL. */
const char *result_demand(const LinkResult *result, Strings demands, const char *library);

/* The names that the output refers to and nothing defines. */
Strings result_unresolved(const LinkResult *result);

/* One of those that the linker did find, and so in a file that has not been read; or NULL. */
const char *result_unseen_definition(const LinkResult *result);

/* For each object or member that refers to any of `symbols`, a line that says so. */
Strings result_users(const LinkResult *result, Strings symbols);

/* diagnosis.c: Why a link has failed on an undefined symbol, where the files show it. */

typedef struct {
    const char *note; /* one sentence, or NULL */

    /*
     * With no note: if every symbol has a definition, these are the libraries that only other
     * libraries need. The linker may have missed them.
     */
    LoadedList indirect;
} Diagnosis;

Diagnosis diagnosis_of_failure(LinkFiles *files, const Command *command, const Hints *hints,
                               Strings drivers_words);

/* brackets.c: Pairs of flags that have lost the archives between them. */

/*
 * Each gives a sentence if the line has such a pair with no input in it, and one of `inputs` is an
 * archive that may have stood there. Otherwise NULL.
 */
const char *brackets_empty_whole_archive(Arena *arena, const LinkLine *line, InputList inputs);
const char *brackets_empty_group(Arena *arena, const LinkLine *line, InputList inputs);

#endif
