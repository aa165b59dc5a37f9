/* A compiler's or linker's arguments, parsed once. */
#ifndef ASNEEDED_CMDLINE_COMMAND_H
#define ASNEEDED_CMDLINE_COMMAND_H

#include "cmdline/line.h"
#include "cmdline/response.h"

typedef enum { MODE_QUERY, MODE_COMPILE, MODE_LINK } Mode;

/* An input, or an option with its value. */
typedef struct {
    const char *text;
    Option option;
} Argument;

/* A file that the driver will compile, or precompile. */
typedef struct {
    const char *suffix;   /* without its dot */
    const char *language; /* from -x, or NULL */
} SourceFile;

typedef struct {
    Dialect dialect;
    Strings words;           /* as given, without the program's name */
    VEC(Argument) arguments; /* with response files expanded */
    VEC(SourceFile) sources;
    Expansion expansion;
    LinkLine line;
    Mode mode;
    const char *output;  /* what a link writes */
    bool output_named;   /* it is not just the default */
    bool dynamic;        /* neither static nor relocatable */
    bool repeatable;     /* every input can be read twice */
    const char *unclear; /* why the command must not be edited, or NULL */
} Command;

Command *command_parse(Arena *arena, Strings words, Dialect dialect);

/* The values of the driver's and then the linker's options with this role. */
Strings command_values(Arena *arena, const Command *command, Role role);

/* The last of them, or NULL. */
const char *command_value(Arena *arena, const Command *command, Role role);

/* The symbols that the line asks for with -u and its like, or may with a word that is not known. */
Strings command_symbols(Arena *arena, const Command *command);

/* The first option, the driver's or the linker's, that has one of these roles; or NULL. */
const char *command_option(const Command *command, Roles roles);

/* The one or two words of an argument, with a space between them. */
const char *argument_text(Arena *arena, const Argument *argument);

/* Appends the one or two words of an argument. */
void argument_words(Arena *arena, const Argument *argument, Strings *words);

#endif
