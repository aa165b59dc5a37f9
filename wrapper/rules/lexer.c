#include "os/environment.h"
#include "rules/syntax.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <strings.h>

/* clang-format off */
static const char *const spaces[] = {
    " ", "\t", "\f", "\v",
    "\x1a",         /* the DOS end of file */
    "\xc2\xa0",     /* no-break space */
    "\xa0",         /* the same in Latin-1 */
    "\xef\xbb\xbf", /* byte order mark */
    "\xe2\x80\x82", "\xe2\x80\x83", "\xe2\x80\x87", "\xe2\x80\x89", "\xe2\x80\x8b", "\xe2\x80\xaf",
    "\xe2\x81\xa0", "\xe3\x80\x80", NULL,
};

/* What word processors make of quotes and dashes, in UTF-8 and in Windows-1252. */
static const char *const typographic[] = {
    "\xe2\x80\x90", "\xe2\x80\x91", "\xe2\x80\x93", "\xe2\x80\x94", "\xe2\x80\x98", "\xe2\x80\x99",
    "\xe2\x80\x9c", "\xe2\x80\x9d", "\xe2\x80\x9e", "\xe2\x88\x92",
    "\x91", "\x92", "\x93", "\x94", "\x96", "\x97", NULL,
};
/* clang-format on */

typedef struct {
    Buffer text, pattern;
    bool is_regex;
    char quote;
    int depth; /* of brackets and braces */
} PartialWord;

static const char *utf16_encoding(Bytes file) {
    const char *d = file.data;
    if (file.len < 2)
        return NULL;
    bool longer = file.len >= 4 && file.len % 2 == 0;
    if (text_after(d, "\xff\xfe") || (longer && d[0] && !d[1] && d[2] && !d[3]))
        return "UTF-16LE";
    return text_after(d, "\xfe\xff") || (longer && !d[0] && d[1] && !d[2]) ? "UTF-16BE" : NULL;
}

/* Each two bytes become at most three. */
static bool decode(Arena *arena, const char *encoding, Bytes *file) {
    char *from = memcpy(arena_bytes(arena, file->len), file->data, file->len);
    size_t left = file->len;
    size_t room = left * 2;
    char *text = arena_array(arena, room + 1, 1);
    char *to = text;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    /* A comment may hold half of a surrogate pair. U+FDFD replaces it in either byte order. */
    while (iconv(converter, &from, &left, &to, &room) == (size_t)-1 && left >= 2 && errno != E2BIG)
        memset(from, 0xfd, 2);
    iconv_close(converter);
    *file = (Bytes){text, (size_t)(to - text)};
    return left == 0;
}

bool lexer_start(Lexer *lexer, const char *name, Bytes file, Error *error) {
    const char *encoding = utf16_encoding(file);
    if (encoding && !decode(error->arena, encoding, &file))
        return FAIL(error, "%s:1:1: the file starts as %s, but cannot be read so; save it as UTF-8",
                    name, encoding);
    *lexer = (Lexer){error,
                     name,
                     file.data,
                     file.data + file.len,
                     file.data,
                     0,
                     memchr(file.data, '\n', file.len)};
    return true;
}

static size_t column(const Lexer *lexer) {
    return (size_t)(lexer->at - lexer->line_start) + 1;
}

static bool reject(Lexer *lexer, const char *why) {
    return FAIL(lexer->error, "%s:%zu:%zu: %s", lexer->name, lexer->line, column(lexer), why);
}

static size_t starts_with_any(const char *text, const char *const *prefixes) {
    for (; !isgraph((unsigned char)*text) && *prefixes; prefixes++)
        if (text_after(text, *prefixes))
            return strlen(*prefixes);
    return 0;
}

static bool at_line_end(const Lexer *lexer) {
    return lexer->at == lexer->end || *lexer->at == '\n' || *lexer->at == '\r';
}

static void skip_spaces(Lexer *lexer, bool and_commas) {
    for (size_t len = 1; len && !at_line_end(lexer); lexer->at += len)
        len = and_commas && *lexer->at == ',' ? 1 : starts_with_any(lexer->at, spaces);
}

/* A comment may hold any bytes, but a lone CR before a directive is a line ending. */
static void finish_line(Lexer *lexer) {
    bool in_comment = *lexer->at == '#';
    for (; lexer->at < lexer->end; lexer->at++) {
        const char *next = lexer->at + 1;
        if (*lexer->at == '\r' && *next != '\n') {
            next += strspn(next, " \t");
            if (!in_comment || !lexer->has_newlines || isalpha((unsigned char)*next) ||
                *next == '[')
                break;
            lexer->at = next - 1;
        } else if (*lexer->at == '\n') {
            break;
        }
    }
    lexer->at += lexer->at < lexer->end;
}

static void add_text(PartialWord *word, const char *text, size_t len) {
    buffer_bytes(&word->text, text, len);
    buffer_bytes(&word->pattern, text, len);
}

/* Moves `*text` past ${NAME}, ${NAME:-DEFAULT} or ${NAME:-${OTHER}}, and gives its value. */
static bool expand_variable(Lexer *lexer, const char **text, const char **value) {
    const char *start = *text + strlen("${");
    size_t len = strcspn(start, "}\r\n");
    if (start[len] != '}')
        return reject(lexer, "\"${\" has no \"}\"");
    *text = start + len + 1;
    char *name = text_slice(lexer->error->arena, start, len);
    char *fallback = strstr(name, ":-");
    if (fallback) {
        *fallback = '\0';
        fallback += strlen(":-");
    }
    *value = text_equal(name, "ORIGIN") ? "$ORIGIN" : environment_value(name);
    const char *other = fallback && **text == '}' ? text_after(fallback, "${") : NULL;
    *text += other != NULL;
    if (!*value)
        *value = other ? environment_value(other) : fallback;
    if (*value)
        return true;
    if (other && strstr(other, ":-"))
        return reject(lexer, "a variable inside a default cannot have a default of its own");
    Arena *arena = lexer->error->arena;
    return reject(
        lexer, other ? text_format(arena, "the variable %s is not set, and nor is %s", name, other)
                     : text_format(arena, "the variable %s is not set", name));
}

static bool take_variable(Lexer *lexer, PartialWord *word) {
    const char *end = lexer->at;
    const char *value = "";
    if (!expand_variable(lexer, &end, &value))
        return false;
    for (; *value; value++) {
        if (strchr(word->is_regex ? "\\^$.[]|()?*+{}" : "\\[]?*", *value))
            buffer_char(&word->pattern, '\\');
        add_text(word, value, 1);
    }
    lexer->at = end;
    return true;
}

static bool is_bare_variable(const char *text) {
    return text[0] == '$' && (isalpha((unsigned char)text[1]) || text[1] == '(') &&
           !text_after(text, "$ORIGIN") && !text_after(text, "$PLATFORM") &&
           !(text_after(text, "$LIB") && !isalpha((unsigned char)text[4]) && text[4] != '_');
}

static bool take_character(Lexer *lexer, PartialWord *word) {
    const char *at = lexer->at;
    unsigned char c = (unsigned char)*at;
    if (iscntrl(c) && c != '\t')
        return reject(lexer, "a control character stands outside a comment");
    if (starts_with_any(at, typographic))
        return reject(lexer, "this is a typographic quote or dash; write \" or -");
    if (!word->is_regex && is_bare_variable(at))
        return reject(lexer, "a variable needs braces, as in ${PREFIX}");
    if (!word->quote && c == '#')
        return reject(lexer, "put a space before a comment, or quotes around a name with \"#\"");
    if (!word->quote && !word->is_regex && strchr(";|{", c))
        return reject(lexer, "separate names with spaces, and directives with new lines");
    if (!word->quote && word->is_regex && c == ',' && word->depth == 0)
        return reject(lexer, "put a space after this comma, or quotes around the expression");
    size_t len = 1;
    if (c == '\\' && isprint((unsigned char)at[1]))
        len = 2;
    while (c >= 0xc2 && len < (c >= 0xf0 ? 4U : c >= 0xe0 ? 3U : 2U) && (at[len] & 0xc0) == 0x80)
        len++;
    word->depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    add_text(word, at, len);
    lexer->at += len;
    return true;
}

static bool at_word_end(const Lexer *lexer, const PartialWord *word, bool in_section) {
    const char *at = lexer->at;
    if (at_line_end(lexer) || (!word->quote && starts_with_any(at, spaces)))
        return true;
    if (word->quote || word->depth > 0)
        return false;
    if (*at != ',')
        return in_section && *at == ']';
    /* Flags such as -Wl,-z,now and -fsanitize=a,b have commas of their own. */
    const char *so_far = buffer_text(&word->text);
    bool holds_commas =
        word->is_regex || text_after(so_far, "-W") || (so_far[0] == '-' && at[1] != '-');
    return !holds_commas || !isgraph((unsigned char)at[1]);
}

static bool is_simple(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || text_is_digit(c) || c == '_' ||
           c == '-' || c == '+' || c == '.' || c == '*' || c == '/';
}

/* The rules are read for every compile, and nearly all their words need no care. */
static bool take_simple_word(Lexer *lexer, Line *line) {
    size_t len = 0;
    while (is_simple(lexer->at[len]))
        len++;
    if (len == 0 || (lexer->at[len] != ' ' && lexer->at[len] != '\n'))
        return false;
    const char *text = text_slice(lexer->error->arena, lexer->at, len);
    PUSH(lexer->error->arena, &line->words, (Word){text, text, false, column(lexer)});
    lexer->at += len;
    return true;
}

static bool take_word(Lexer *lexer, Line *line) {
    Arena *arena = lexer->error->arena;
    size_t start = column(lexer);
    PartialWord word = {.text = {.arena = arena}, .pattern = {.arena = arena}};
    bool taken = true;
    while (taken && !at_word_end(lexer, &word, line->is_section)) {
        char c = *lexer->at;
        if (word.quote ? c == word.quote : c == '"' || c == '\'') {
            word.quote = (char)(word.quote ? '\0' : c);
            lexer->at++;
        } else if (!word.text.len && !word.is_regex && strncasecmp(lexer->at, "re:", 3) == 0) {
            word.is_regex = true;
            lexer->at += 3;
        } else {
            taken = text_after(lexer->at, "${") ? take_variable(lexer, &word)
                                                : take_character(lexer, &word);
        }
    }
    if (taken && word.quote)
        return reject(lexer, "a quote is not closed");
    if (taken && word.is_regex && !word.text.len)
        return reject(lexer, "\"re:\" has no expression directly after it");
    PUSH(arena, &line->words,
         (Word){buffer_text(&word.text), buffer_text(&word.pattern), word.is_regex, start});
    return taken;
}

static bool take_line(Lexer *lexer, Line *line) {
    skip_spaces(lexer, false);
    line->is_section = *lexer->at == '[';
    lexer->at += line->is_section;
    bool open = line->is_section;
    for (skip_spaces(lexer, true); !at_line_end(lexer) && *lexer->at != '#';
         skip_spaces(lexer, true)) {
        if (line->is_section && !open)
            return reject(lexer, "a section's heading must stand on a line of its own");
        if (open && *lexer->at == ']') {
            open = false;
            lexer->at++;
        } else if (!take_simple_word(lexer, line) && !take_word(lexer, line)) {
            return false;
        }
    }
    if (open)
        return reject(lexer, "\"[\" has no \"]\"");
    return !line->is_section || line->words.len || reject(lexer, "the section names no file");
}

bool lexer_next(Lexer *lexer, Line *line) {
    while (lexer->at < lexer->end) {
        lexer->line_start = lexer->at;
        line->number = ++lexer->line;
        line->words.len = 0;
        if (!take_line(lexer, line))
            return false;
        finish_line(lexer);
        if (line->words.len)
            return true;
    }
    return false;
}
