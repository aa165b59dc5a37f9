/* The names that rules match: libraries, paths and symbol versions. */
#ifndef ASNEEDED_RULES_PATTERN_H
#define ASNEEDED_RULES_PATTERN_H

#include "base/memory.h"
#include "base/text.h"

/* pattern.c: Globs and regular expressions, and the names that a library goes by. */

/* In an `only` line, this before a name lets the library be deferred, but not needed. */
#define DEFERRED_PREFIX "deferred:"

typedef struct {
    const char *text;
    const char *origin; /* file:line:column */
    bool literal;
    struct Regex *regex;
} Pattern;

typedef VEC(Pattern) Patterns;

/* Ready once `error.arena` is set. A match that hits a limit sets `error`, so check it. */
typedef struct {
    Error error;
    struct Engine *engine;
    Map names;
} Matcher;

/* The error does not say where. */
bool pattern_compile(Matcher *matcher, Pattern *pattern, bool is_regex, Error *error);

/* Lets the "**" of a compiled glob match across slashes, in pattern_matches_tail. */
bool pattern_cross_directories(Matcher *matcher, Pattern *pattern, Error *error);

/* Whether any pattern matches the whole of any name. */
bool patterns_match(Matcher *matcher, Patterns patterns, Strings names);
bool patterns_match_text(Matcher *matcher, Patterns patterns, const char *text);

/* Whether it matches the last components of a path, where "*" and "?" match no slash. */
bool pattern_matches_tail(Matcher *matcher, const Pattern *pattern, const char *path);

/* The ".so.1.2" of libz.so.1.2, or NULL for a name without ".so". */
const char *library_suffix(const char *name);

/* The file's name without that: libz for /lib/libz.so.1.2. */
const char *library_stem(Arena *arena, const char *file);

/*
 * libz.so.1.2 gives that, libz.so.1, libz.so, libz and z. A name with a release or a hash in it
 * gives the last two without that as well: libbfd-2.40-system.so is libbfd.
 */
Strings library_names(Arena *arena, const char *file);

/* The same, remembered. */
Strings matcher_names(Matcher *matcher, const char *file);

/* libz for -lz, and any other glob as it is. */
const char *library_pattern(Arena *arena, const char *glob);

/* A word for a rules file that matches just this text. With `any_dir`, at the end of any path. */
const char *pattern_quote(Arena *arena, const char *text, bool any_dir);

/* version.c: Symbol versions such as GLIBC_2.17: a family, and a number with dots. */

/* GLIBC_2.36 for the marker GLIBC_ABI_DT_RELR, and any other version as it is. */
const char *version_as_release(const char *version);

bool version_is_numbered(const char *version);
bool version_same_family(const char *a, const char *b);

/* The two must be of one family. */
bool version_is_newer(const char *version, const char *limit);

/* Whether it is of a family that glibc, zlib or a compiler's runtime defines. */
bool version_is_well_known(const char *version);

/* The version that a mistyped limit such as GLIBC_2_17 or GLIC_2.17 stands for, or NULL. */
const char *version_meant(Arena *arena, const char *word);

#endif
