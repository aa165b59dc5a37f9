#include "unit.h"

#include <fnmatch.h>
#include <stdint.h>

static void globs(Test *test) {
    static const char *const patterns[] = {"",     "ld", "ld.*",  "*",    "*-ld",   "*-ld.*",
                                           "**ld", "l?", "*[dx]", "l\\*", "*\\-ld", "libc.so*"};
    static const char *const texts[] = {"",     "l",        "ld", "ld.",  "ld.gold",  "lld",
                                        "x-ld", "x-ld.bfd", "l*", "x-cc", "libc.so.6"};
    for (size_t i = 0; i < COUNT(patterns); i++)
        for (size_t j = 0; j < COUNT(texts); j++)
            expect_bool(test, text_format(test->arena, "\"%s\" \"%s\"", patterns[i], texts[j]),
                        fnmatch(patterns[i], texts[j], 0) == 0,
                        text_matches_any(texts[j], (const char *const[]){patterns[i], NULL}));
}

static void places(Test *test) {
    static const size_t numbers[] = {0, 9, 10, 4096, SIZE_MAX};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        const char *expected = text_format(test->arena, "a.rules:%zu", numbers[i]);
        expect_text(test, expected, expected, text_place(test->arena, "a.rules", numbers[i]));
    }
}

int main(void) {
    return run_test("a glob matches what it does for fnmatch", globs) |
           run_test("a place is a file and a number", places);
}
