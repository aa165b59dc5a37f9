#include "base/text.h"

enum { LONGEST_WORD = 64 };

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

size_t spelling_distance(Arena *arena, const char *a, const char *b) {
    size_t rows = strlen(a) + 1;
    size_t columns = strlen(b) + 1;
    size_t *steps = NEW_ARRAY(arena, size_t, (rows * columns));
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns; j++) {
            size_t at = i * columns + j;
            steps[at] = i + j;
            if (i == 0 || j == 0)
                continue;
            steps[at] = least(least(steps[at - 1], steps[at - columns]) + 1,
                              steps[at - columns - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                steps[at] = least(steps[at], steps[at - 2 * columns - 2] + 1);
        }
    }
    return steps[rows * columns - 1];
}

const char *spelling_hint(Arena *arena, const char *word, Strings choices) {
    if (strlen(word) > LONGEST_WORD)
        return "";
    const char *nearest = NULL;
    size_t fewest = strlen(word) / 2 + 1;
    EACH (choice, choices) {
        size_t steps = spelling_distance(arena, word, *choice);
        if (steps < fewest) {
            fewest = steps;
            nearest = *choice;
        }
    }
    return nearest ? text_format(arena, "; did you mean \"%s\"?", nearest) : "";
}
