/* The words that reach the linker, however they were spelt, and the state that each input is in. */
#ifndef ASNEEDED_CMDLINE_LINE_H
#define ASNEEDED_CMDLINE_LINE_H

#include "cmdline/options.h"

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

#endif
