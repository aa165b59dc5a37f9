/* A link that has succeeded: what went in, what came out, and what that would load. */
#ifndef ASNEEDED_LINK_RESULT_H
#define ASNEEDED_LINK_RESULT_H

#include "link/code.h"
#include "loader/binding.h"

typedef struct {
    const Command *command;
    const Inputs *inputs;
    Code *code;
    const Closure *closure; /* with symbols, and with the linker's view */
    bool reported;          /* the linker listed its inputs, so the driver's are known too */
    const Map *members;     /* see mapfile_members; NULL if no map was asked for */
} LinkResult;

/* The position of a shared input in the output's dependencies, or SIZE_MAX. */
size_t result_position(const LinkResult *result, const Input *input);

/* If -u or its like asks for a symbol that this library supplies, a clause that says so. */
const char *result_demand(const LinkResult *result, const char *library);

/* The output's own .symtab. It has no symbols if it was stripped. */
ObjectFile result_symtab(const LinkResult *result);

/* For each object or member that refers to any of `symbols`, a line that says so. */
Strings result_users(const LinkResult *result, Strings symbols);

#endif
