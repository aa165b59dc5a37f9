#include "defer/workshop.h"

#include "base/path.h"
#include "os/file.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>

/* For each file, runtime_files holds its name, a NUL, its text and a NUL. */
#include "runtime_files.inc"

static const char *after(const char *text) {
    return text + strlen(text) + 1;
}

const char *workshop_path(const Workshop *shop, const char *name) {
    return path_join(shop->arena, shop->directory, name);
}

bool workshop_write(const Workshop *shop, const char *name, const char *text, Error *error) {
    const char *path = workshop_path(shop, name);
    return file_write(path, text, O_EXCL) ||
           FAIL(error, "%s cannot be written: %s", path, strerror(errno));
}

bool workshop_write_runtime(const Workshop *shop, Error *error) {
    for (const char *name = runtime_files; *name; name = after(after(name)))
        if (!workshop_write(shop, name, after(name), error))
            return false;
    return true;
}

static const char *first_error(Strings lines) {
    EACH (line, lines)
        if (strcasestr(*line, "error"))
            return *line;
    return lines.len ? lines.at[0] : "it fails without a word";
}

bool workshop_compile(Workshop *shop, Strings flags, const char *source, const char *object,
                      Error *error) {
    Arena *arena = shop->arena;
    Strings argv = {0};
    strings_append(arena, &argv, shop->compiler);
    strings_append(arena, &argv, shop->flags);
    strings_append(arena, &argv, flags);
    if (text_ends(source, ".c"))
        PUSH(arena, &argv, "-xc"); /* g++ would take it for C++ */
    /* Not to be taken for an option or a response file. */
    PUSH(arena, &argv, strchr("-@", *source) ? path_join(arena, ".", source) : source);
    PUSH(arena, &argv, "-o");
    PUSH(arena, &argv, workshop_path(shop, object));
    const char *said = NULL;
    bool compiled = process_try(arena, argv, &said);
    Strings lines = text_split(arena, said ? said : "", "\n");
    shop->said = (Strings){0};
    EACH (line, lines)
        if (**line)
            PUSH(arena, &shop->said, *line);
    return compiled || FAIL(error, "%s", first_error(shop->said));
}
