/* A command line: parsing it, and editing it. */
#ifndef ASNEEDED_CMDLINE_COMMAND_H
#define ASNEEDED_CMDLINE_COMMAND_H

#include "cmdline/options.h"

/*
 * line.c: The words that reach the linker, however they were spelt, and the state that each input
 * is in.
 */

typedef enum {
    CARRIED_IN_LIST, /* by -Wl or -Xlinker, or on the linker's own command line */
    CARRIED_AS_FILE, /* the driver's argument names a linker input */
    CARRIED_AS_LIBRARY,
    CARRIED_AS_SOURCE,
} Carrier;

typedef struct {
    const char *text; /* for a library, its name without -l */
    size_t argument;  /* the command's argument that holds it */
    Carrier carrier;
    bool may_be_value; /* of a driver's option before it: see option_may_take */
} LinkWord;

/* AS_NEEDED_DEFAULT is whatever the driver starts with, which differs between distributions. */
typedef enum { AS_NEEDED_DEFAULT, AS_NEEDED_ON, AS_NEEDED_OFF } AsNeeded;

typedef struct {
    AsNeeded as_needed;
    bool whole_archive, only_static;
    bool lazy; /* after --start-lib, an object is taken as an archive's member would be */
} LinkState;

/* An input, or an option with its value. */
typedef struct {
    Role role;
    const char *value;
    bool is_source;
    size_t first, last; /* its words */
    LinkState state;
    bool may_be_value; /* of a driver's or a linker's option before it */
} LinkItem;

typedef struct {
    VEC(LinkWord) words;
    VEC(LinkItem) items;
    Strings possible_symbols; /* which words that are not understood may ask for, as -u does */
    AsNeeded final_state;     /* the user's: a driver's own brackets do not count */
    bool has_empty_region;    /* it has a --no-as-needed region with no library in it */
    const char *unclear;      /* why it is not understood, or NULL */
} LinkLine;

/* Fills in the rest from `words`. With `from_driver`, the line includes what a driver added. */
void line_parse(Arena *arena, LinkLine *line, bool from_driver);

/* The item's words, as they would stand in a -Wl list. */
const char *item_words(Arena *arena, const LinkLine *line, const LinkItem *item);

/* "-lname" or the file's name. */
const char *item_label(Arena *arena, const LinkItem *item);

bool item_is_input(const LinkItem *item);

/* Whether its name alone shows that the item is an object file or a source. */
bool item_is_object(const LinkItem *item);

/* response.c: Response files: @FILE stands for the words in FILE. */

/* Ready once `arena` is set. One is shared by a whole command line, and so are its limits. */
typedef struct {
    Arena *arena;
    size_t files, bytes;
    const char *unclear; /* why the words may not be those that the tool will see */
    bool over_limit;     /* that is the reason */
    bool read_once;      /* a response file is a pipe, and was left unread */
} Expansion;

/* Appends `word`, or what it stands for. A missing file stays a literal word. */
void response_expand(Expansion *expansion, const char *word, Strings *words);

/* The same for all the words of nvcc, whose spelling is "--options-file FILE,...". */
void response_expand_nvcc(Expansion *expansion, Strings given, Strings *words);

/* The word that names this response file. */
const char *response_word(Arena *arena, Dialect dialect, const char *path);

/* The text of a response file that holds these words. */
const char *response_write(Arena *arena, Strings words);

/* command.c: A compiler's or linker's arguments, parsed once. */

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

/* probe.c: Recognises the test programs with which a build system finds out what a machine has. */

/* `directory` is the working directory, or NULL if that is not known. */
bool command_is_probe(Arena *arena, const Command *command, const char *directory);

/* edit.c: Changes to a command, each with its reason, and the words that result. */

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
