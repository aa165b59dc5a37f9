#include "base/text.h"
#include "rules/rules.h"

/* For each file, data_files holds its path, a NUL, its text and a NUL. */
#include "data_files.inc"

static const char *after(const char *text) {
    return text + strlen(text) + 1;
}

const char *built_in_text(const char *path) {
    for (const char *file = data_files; *file; file = after(after(file)))
        if (text_equal(file, path))
            return after(file);
    return NULL;
}

Strings built_in_list(Arena *arena, const char *dir) {
    Strings names = {0};
    for (const char *file = data_files; *file; file = after(after(file)))
        if (text_equal(path_dir(arena, file), dir))
            PUSH(arena, &names, path_base(file));
    return names;
}
