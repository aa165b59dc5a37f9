/* Response files: @FILE stands for the words in FILE. */
#ifndef ASNEEDED_CMDLINE_RESPONSE_H
#define ASNEEDED_CMDLINE_RESPONSE_H

#include "cmdline/options.h"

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

#endif
