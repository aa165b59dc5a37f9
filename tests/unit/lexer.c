#include "unit.h"

#include "rules/syntax.h"

#include <stdlib.h>

#define BYTES(text)                                                                                \
    { text, sizeof(text) - 1 }

typedef struct {
    Bytes file;
    const char *expected;
} Row;

/* "1: deny|libz 2: [app]", or the error. A word whose pattern is not its text is "text=pattern". */
static const char *lex(Arena *arena, Bytes file) {
    Error error = {.arena = arena};
    Strings lines = {0};
    Lexer lexer;
    if (!lexer_start(&lexer, "f", file, &error))
        return error.message;
    for (Line line = {0}; lexer_next(&lexer, &line);) {
        Strings words = {0};
        EACH (word, line.words) {
            bool same = text_equal(word->text, word->pattern);
            PUSH(arena, &words,
                 text_format(arena, "%s%s%s%s", word->is_regex ? "re " : "", word->text,
                             same ? "" : "=", same ? "" : word->pattern));
        }
        PUSH(arena, &lines,
             text_format(arena, line.is_section ? "%zu: [%s]" : "%zu: %s", line.number,
                         strings_join(arena, words, "|")));
    }
    return error.message ? error.message : strings_join(arena, lines, " ");
}

static void check_rows(Test *test, const Row *rows, size_t count) {
    for (size_t i = 0; i < count; i++)
        expect_text(test, rows[i].file.data, rows[i].expected, lex(test->arena, rows[i].file));
}

static void words(Test *test) {
    static const Row rows[] = {
        {BYTES(""), ""},
        {BYTES("# a\n\n deny  a,b , c # d\n"), "3: deny|a|b|c"},
        {BYTES("within \"my dir\" 'a#b' x\"y z\""), "1: within|my dir|a#b|xy z"},
        {BYTES("only \"\""), "1: only|"},
        {BYTES("strip -Wl,-z,now -fsanitize=a,b -g,-O2"),
         "1: strip|-Wl,-z,now|-fsanitize=a,b|-g|-O2"},
        {BYTES("deny RE:a{1,2} lib[a,b]"), "1: deny|re a{1,2}|lib[a,b]"},
        {BYTES("[ a, lib[xy] ] # c\nkeep z"), "1: [a|lib[xy]] 2: keep|z"},
        {BYTES("deny \"a"), "f:1:8: a quote is not closed"},
        {BYTES("\n[a] b"), "f:2:5: a section's heading must stand on a line of its own"},
    };
    check_rows(test, rows, COUNT(rows));
}

static void variables(Test *test) {
    setenv("UNIT_SET", "/a b*", 1);
    setenv("UNIT_EMPTY", "", 1);
    unsetenv("UNIT_UNSET");
    static const Row rows[] = {
        {BYTES("${UNIT_SET}/lib"), "1: /a b*/lib=/a b\\*/lib"},
        {BYTES("${UNIT_EMPTY:-x} ${UNIT_UNSET:-}y"), "1: x|y"},
        {BYTES("${UNIT_UNSET:-${UNIT_SET}}z"), "1: /a b*z=/a b\\*z"},
        {BYTES("${UNIT_SET:-${UNIT_UNSET}}z"), "1: /a b*z=/a b\\*z"},
        {BYTES("${ORIGIN}/a $ORIGIN/$LIB"), "1: $ORIGIN/a|$ORIGIN/$LIB"},
        {BYTES("a ${UNIT_EMPTY}"), "f:1:3: the variable UNIT_EMPTY is not set"},
        {BYTES("a ${UNIT_SET\n}"), "f:1:3: \"${\" has no \"}\""},
    };
    check_rows(test, rows, COUNT(rows));
}

static void encodings(Test *test) {
    static const Row rows[] = {
        {BYTES("x y\r\nz\r\n"), "1: x|y 2: z"},
        {BYTES("x y\rz\r"), "1: x|y 2: z"},
        {BYTES("\xef\xbb\xbfx\xc2\xa0y\nz\x1a"), "1: x|y 2: z"},
        {BYTES("\xff\xfex\0 \0\xe9\0"), "1: x|\xc3\xa9"},
        {BYTES("\xfe\xff\0x\0 \xd8\x3d\xde\x00"), "1: x|\xf0\x9f\x98\x80"},
        {BYTES("x\0y\0"), "1: xy"},
        {BYTES("\0x\0y"), "1: xy"},
        {BYTES("\xff\xfex\0 \0#\0\x3d\xd8\n\0y\0"), "1: x 2: y"},
        {BYTES("\xff\xfex"),
         "f:1:1: the file starts as UTF-16LE, but cannot be read so; save it as UTF-8"},
    };
    check_rows(test, rows, COUNT(rows));
}

int main(void) {
    return run_test("spaces and commas separate words, and quotes protect them", words) |
           run_test("a variable's value matches only itself", variables) |
           run_test("a file reads the same however it was saved", encodings);
}
