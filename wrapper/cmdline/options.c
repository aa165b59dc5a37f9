#include "cmdline/options.h"

#include "base/text.h"
#include "cmdline/rows.h"

static const struct {
    const char *const *names;
    Dialect dialect;
} dialects[] = {
    {(const char *const[]){"nvcc*", NULL}, DIALECT_NVCC},
    {(const char *const[]){"nvc", "nvc++", "nvfortran", "pgcc", "pgc++", "pgf*", NULL},
     DIALECT_NVHPC},
    {(const char *const[]){"icx", "icpx", "ifx", "icc", "icpc", "ifort", "mpii*", NULL},
     DIALECT_INTEL},
    {(const char *const[]){"flang*", "*-flang*", NULL}, DIALECT_FLANG},
};

Dialect dialect_of_compiler(const char *path) {
    for (size_t i = 0; i < COUNT(dialects); i++)
        if (text_matches_any(path_base(path), dialects[i].names))
            return dialects[i].dialect;
    return DIALECT_GCC;
}

/* "-check bounds" and "--threads 4" have a value. "-check main.o" has none. */
static bool looks_like_value(const char *word) {
    return word && word[0] != '-' && !strpbrk(word, "./");
}

static bool match_row(const Row *row, const char *rest, const char *next, Option *option) {
    if (!*rest && (row->forms & SEPARATE || (row->forms & OPTIONAL && looks_like_value(next))))
        *option = (Option){row->role, next, 2};
    else if (!*rest && row->forms & (FLAG | OPTIONAL))
        *option = (Option){row->role, NULL, 1};
    else if (*rest == '=' && row->forms & EQUALS)
        *option = (Option){row->role, rest + 1, 1};
    else if (row->forms & JOINED)
        *option = (Option){row->role, rest, 1};
    else
        return false;
    return true;
}

/* How many rows sort no later than the word. */
static size_t rows_up_to(Rows rows, const char *word) {
    size_t low = 0;
    for (size_t high = rows.len; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(rows.at[middle].name, word) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The longest name wins, so -undef is not -u. A linker's names of one letter are not found here. */
static bool look_up(Rows rows, const char *word, const char *next, Option *option) {
    for (size_t i = rows_up_to(rows, word); i-- > 0;) {
        const Row *row = &rows.at[i];
        size_t len = 0;
        while (row->name[len] && row->name[len] == word[len])
            len++;
        if (len < 2)
            return false;
        if (!row->name[len] && match_row(row, word + len, next, option))
            return true;
    }
    return false;
}

/* Intel's -xHost and -xAVX2 choose a processor, also when they come through mpicc. */
static bool is_language(const char *name) {
    static const char *const languages[] = {
        "none", "c",    "c-*",   "c++*", "cpp-output", "objective-c*", "assembler*",
        "f77*", "f95*", "cuda*", "cu",   "hip*",       "cl",           "ir",
        "lto",  "ada",  "d",     "go",   NULL,
    };
    return text_matches_any(name, languages);
}

Option option_of_driver(Dialect dialect, const char *word, const char *next) {
    Option option = {ROLE_UNKNOWN, NULL, 1};
    if (word[0] != '-' || !word[1])
        return (Option){ROLE_INPUT, word, 1};
    if (!look_up(driver_rows(dialect), word, next, &option) && dialect != DIALECT_GCC)
        look_up(driver_rows(DIALECT_GCC), word, next, &option);
    if (option.role == ROLE_LANGUAGE && option.span == 1 && !is_language(option.value))
        return (Option){ROLE_UNKNOWN, NULL, 1};
    return option;
}

/* GNU ld takes any start that fits only one long name, as in "--as-n" and "--sort-sec=name". */
static bool look_up_abbreviation(const char *name, const char *next, Option *option) {
    Rows rows = linker_rows();
    size_t len = strcspn(name, "=");
    const Row *found = NULL;
    for (const Row *row = rows.at; len > 1 && row < rows.at + rows.len; row++) {
        if (strncmp(row->name, name, len) != 0)
            continue;
        /* The table holds other linkers' names too. If they read alike, it matters not which. */
        if (found && (found->forms != row->forms || found->role != row->role))
            return false;
        found = row;
    }
    return found && match_row(found, name + len, next, option);
}

/* A long name takes one dash or two, but -lNAME, -LDIR and -oFILE are never an abbreviation. */
Option option_of_linker(const char *word, const char *next) {
    Option option = {ROLE_UNKNOWN, NULL, 1};
    if (word[0] != '-' || !word[1])
        return (Option){ROLE_INPUT, word, 1};
    bool two_dashes = word[1] == '-';
    const char *name = word + 1 + two_dashes;
    bool may_be_long = two_dashes || !strchr("lLo", name[0]);
    if (may_be_long &&
        (look_up(linker_rows(), name, next, &option) || look_up_abbreviation(name, next, &option)))
        return option;
    Rows rows = linker_rows();
    for (const Row *row = rows.at; !two_dashes && row < rows.at + rows.len; row++)
        if (row->name[0] == name[0] && !row->name[1])
            match_row(row, name + 1, next, &option);
    return option;
}

/* Read as one letter with a joined value, as both "-ufoo" and "-undefined-thing" are. */
static bool is_joined(Option option, const char *word) {
    return option.span == 1 && option.value == word + 2 && option.role != ROLE_INPUT;
}

static bool has_library_name(const char *word) {
    return text_ends(word, ".so") || text_ends(word, ".a") || strstr(word, ".so.");
}

bool option_may_take(Option option, const char *word, const char *next) {
    bool unknown = option.role == ROLE_UNKNOWN;
    if (!next || (!unknown && !is_joined(option, word)) || strchr(word, '='))
        return false;
    /* Only the likes of "-Xoffload-linker-nvptx -lm" take an option as their value. */
    if (next[0] == '-')
        return unknown && word[1] == 'X';
    return unknown || (!strchr("DILOUWl", word[1]) && !has_library_name(next));
}

Strings option_possible_symbols(Arena *arena, Option option, const char *word) {
    /* "-undef=foo" is --undefined to GNU ld, though it reads as -u too. */
    bool doubtful =
        option.role == ROLE_UNKNOWN || (option.role == ROLE_UNDEFINED && is_joined(option, word));
    if (!doubtful)
        return (Strings){0};
    Strings names = strings_after(text_split(arena, word, "=,:"), 1);
    Strings all = word[1] == '-' ? (Strings){0} : strings_of(arena, word + 2);
    strings_append(arena, &all, names);
    return all;
}
