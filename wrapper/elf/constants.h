/* The strings in a linked file that could be the name of a symbol or of a library. */
#ifndef ASNEEDED_ELF_CONSTANTS_H
#define ASNEEDED_ELF_CONSTANTS_H

#include "base/text.h"

#include <stdint.h>

/* constants.c */

/* The end of a string, as far back as it has only the characters of such names. */
typedef struct Constant {
    struct Constant *next;
    uint64_t address;
    uint32_t len;
    bool whole;  /* no other text comes before it */
    char text[]; /* after its NUL, a bit for each of its suffixes: see constant_is_used */
} Constant;

typedef struct {
    Constant *first; /* the others follow by address */
    size_t count;
} Constants;

/* Empty for a file that cannot be read. */
Constants constants_read(Arena *arena, const char *path);

/*
 * A linker stores "open" inside "cannot open", so the end of a string may be a string too. This is
 * whether the file may use the one that starts so many characters in. Until constant_uses_find,
 * it is true only where the text alone shows that.
 */
bool constant_is_used(const Constant *constant, size_t skipped);

/* Those that start from so many characters in, up to `to`. */
void constant_mark_used(Constant *constant, size_t from, size_t to);

/*
 * The names that x86-64 code may put together from the operands of its instructions, among many
 * that it does not. A NUL ends each name. This reads all of the file's code.
 */
Bytes constants_in_code(Arena *arena, const char *path);

/* For an ASCII character other than NUL. */
bool constants_is_name_character(int c);

/* The segment after the code that has only constants, as -z separate-code makes it; or empty. */
Bytes constants_segment(Arena *arena, const char *path);

/* The libraries that whole strings name, without their directories. */
Strings constants_libraries(Arena *arena, Constants constants);

/* constant_uses.c: Which suffixes of its strings a file refers to. */

/* Reads all the file's code. Where that tells nothing, as on all but x86-64, it marks them all. */
void constant_uses_find(const char *path, Constants constants);

#endif
