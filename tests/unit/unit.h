/* What the unit tests share. Each is a program that prints a line of TAP for each of its tables. */
#ifndef ASNEEDED_TESTS_UNIT_H
#define ASNEEDED_TESTS_UNIT_H

#include "base/text.h"

#include <stdio.h>

typedef struct {
    Arena *arena;
    size_t rows, failures;
} Test;

/* One row of a table. `expected` and `got` may be NULL. */
static inline void expect_text(Test *test, const char *input, const char *expected,
                               const char *got) {
    test->rows++;
    if (text_equal(expected, got))
        return;
    test->failures++;
    printf("# %s\n#   expected: %s\n#        got: %s\n", input, expected ? expected : "(null)",
           got ? got : "(null)");
}

static inline void expect_bool(Test *test, const char *input, bool expected, bool got) {
    expect_text(test, input, expected ? "true" : "false", got ? "true" : "false");
}

/* Runs one table, and returns whether it failed. One that checks no row has. */
static inline int run_test(const char *name, void (*table)(Test *test)) {
    Arena arena = {0};
    Test test = {.arena = &arena};
    table(&test);
    arena_free(&arena);
    bool failed = test.failures || !test.rows;
    printf("%s - %s\n", failed ? "not ok" : "ok", name);
    return failed;
}

#endif
