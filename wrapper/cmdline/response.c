#include "cmdline/command.h"
#include "os/file.h"

enum { DEEPEST = 64, MOST_FILES = 2000, MOST_BYTES = 64 << 20, MOST_WORDS = 2000000 };

static const char spaces[] = " \t\n\r\f\v";

static void give_up(Expansion *expansion, const char *path, const char *why) {
    if (!expansion->unclear)
        expansion->unclear = text_format(expansion->arena, "the response file %s %s", path, why);
}

static void exceed(Expansion *expansion, const char *path, const char *what, int limit) {
    expansion->over_limit = true;
    expansion->unclear = text_format(
        expansion->arena, "the response file %s is past the limit of %d %s", path, limit, what);
}

/* Unquotes the word at `*cursor` in place. False if the end of the file cuts it off. */
static bool take_word(char **cursor, const char *quotes) {
    char *from = *cursor;
    char *to = from;
    char quote = '\0';
    for (; *from && (quote || !strchr(spaces, *from)); from++) {
        if (*from == '\\' && !from[1])
            return false;
        if (*from == '\\')
            *to++ = *++from;
        else if (*from == quote)
            quote = '\0';
        else if (!quote && strchr(quotes, *from))
            quote = *from;
        else
            *to++ = *from;
    }
    *cursor = from + (*from != '\0');
    *to = '\0';
    return !quote;
}

static char *read_text(Expansion *expansion, const char *path, int depth) {
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    Bytes text = {0};
    if (!S_ISREG(status.st_mode)) {
        expansion->read_once = true;
        give_up(expansion, path, "is not a regular file");
    } else if (depth >= DEEPEST) {
        exceed(expansion, path, "levels of nesting", DEEPEST);
    } else if (++expansion->files > MOST_FILES) {
        exceed(expansion, path, "files", MOST_FILES);
    } else if ((uintmax_t)status.st_size > MOST_BYTES - expansion->bytes) {
        exceed(expansion, path, "MiB", MOST_BYTES >> 20);
    } else if (!file_read(expansion->arena, path, MOST_BYTES - expansion->bytes, &text,
                          &(Error){.arena = expansion->arena})) {
        give_up(expansion, path, "cannot be read");
    } else if (strlen(text.data) != text.len || text_after(text.data, "\xef\xbb\xbf")) {
        give_up(expansion, path, "has an encoding that gcc and clang read differently");
    }
    expansion->bytes += text.len;
    return text.data ? text_copy(expansion->arena, text.data) : NULL;
}

/* `before` is how many words the line has already. False if the file is not read. */
static bool read_words(Expansion *expansion, const char *path, const char *quotes, int depth,
                       size_t before, Strings *words) {
    char *text = expansion->over_limit ? NULL : read_text(expansion, path, depth);
    if (!text)
        return false;
    while (*(text += strspn(text, spaces)) && !expansion->over_limit) {
        const char *word = text;
        if (!take_word(&text, quotes)) {
            give_up(expansion, path, "ends inside a word");
            break;
        }
        if (!*word)
            give_up(expansion, path, "has an empty word, which gcc keeps and clang drops");
        if (before + words->len >= MOST_WORDS)
            exceed(expansion, path, "words", MOST_WORDS);
        PUSH(expansion->arena, words, word);
    }
    return true;
}

/* A nested name is relative to the working directory, not to the file that holds it. */
static void expand(Expansion *expansion, const char *word, Strings *words, int depth) {
    Strings inner = {0};
    if (word[0] != '@' || !read_words(expansion, word + 1, "\"'", depth, words->len, &inner))
        PUSH(expansion->arena, words, word);
    EACH (each, inner)
        expand(expansion, *each, words, depth + 1);
}

void response_expand(Expansion *expansion, const char *word, Strings *words) {
    expand(expansion, word, words, 0);
}

/* To nvcc a single quote is a character like any other. */
static void expand_nvcc(Expansion *expansion, Strings given, Strings *words, int depth) {
    Arena *arena = expansion->arena;
    for (size_t i = 0; i < given.len;) {
        const char *word = given.at[i];
        Option option =
            option_of_driver(DIALECT_NVCC, word, i + 1 < given.len ? given.at[i + 1] : NULL);
        if (option.role != ROLE_INPUT || option.value == word || !option.value) {
            for (size_t end = i + option.span; i < end && i < given.len; i++)
                PUSH(arena, words, given.at[i]);
            continue;
        }
        i += option.span;
        Strings paths = text_split(arena, option.value, ",");
        EACH (path, paths) {
            Strings inner = {0};
            if (!read_words(expansion, *path, "\"", depth, words->len, &inner))
                PUSH(arena, words, response_word(arena, DIALECT_NVCC, *path));
            expand_nvcc(expansion, inner, words, depth + 1);
        }
    }
}

void response_expand_nvcc(Expansion *expansion, Strings given, Strings *words) {
    expand_nvcc(expansion, given, words, 0);
}

const char *response_word(Arena *arena, Dialect dialect, const char *path) {
    return text_concat(arena, dialect == DIALECT_NVCC ? "--options-file=" : "@", path);
}

const char *response_write(Arena *arena, Strings words) {
    Buffer text = {.arena = arena};
    EACH (word, words) {
        if (!**word)
            buffer_add(&text, "''");
        for (const char *c = *word; *c; c++) {
            if (strchr(spaces, *c) || strchr("\\\"'", *c))
                buffer_char(&text, '\\');
            buffer_char(&text, *c);
        }
        buffer_char(&text, '\n');
    }
    return buffer_text(&text);
}
