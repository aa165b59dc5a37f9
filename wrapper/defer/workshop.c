#include "defer/workshop.h"

#include "base/map.h"
#include "base/path.h"
#include "os/file.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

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

static bool write_runtime(Workshop *shop, Error *error) {
    for (const char *name = runtime_files; *name && !shop->has_runtime; name = after(after(name)))
        if (!workshop_write(shop, name, after(name), error))
            return false;
    shop->has_runtime = true;
    return true;
}

static const char *first_error(Strings lines) {
    EACH (line, lines)
        if (strcasestr(*line, "error"))
            return *line;
    return lines.len ? lines.at[0] : "it fails without a word";
}

/* The copy appears all at once, since other threads look for it. */
static bool copy_object(Arena *arena, const char *from, const char *to) {
    enum { LARGEST_OBJECT = 1 << 28 };
    Bytes bytes = {0};
    if (!file_read(arena, from, LARGEST_OBJECT, &bytes, &(Error){.arena = arena}))
        return false;
    const char *copy = file_temporary(arena, path_dir(arena, to));
    int fd = copy ? open(copy, O_WRONLY | O_CLOEXEC) : -1;
    bool written = fd >= 0 && file_write_all(fd, bytes.data, bytes.len);
    return fd >= 0 && close(fd) == 0 && written && rename(copy, to) == 0;
}

bool workshop_compile(Workshop *shop, Strings flags, const char *source, const char *object,
                      const char *key, Error *error) {
    Arena *arena = shop->arena;
    Strings argv = {0};
    strings_append(arena, &argv, shop->compiler);
    strings_append(arena, &argv, shop->flags);
    strings_append(arena, &argv, flags);
    uint64_t recipe = hash_text(text_format(arena, "%s %s", strings_join(arena, argv, " "), key));
    const char *stored =
        shop->store ? text_format(arena, "%s/%" PRIx64 ".o", shop->store, recipe) : NULL;
    if (stored && copy_object(arena, stored, workshop_path(shop, object)))
        return true;
    if (!write_runtime(shop, error))
        return false;
    if (text_ends(source, ".c"))
        PUSH(arena, &argv, "-xc"); /* g++ would take it for C++ */
    /* Not to be taken for an option or a response file. */
    PUSH(arena, &argv, strchr("-@", *source) ? path_join(arena, ".", source) : source);
    PUSH(arena, &argv, "-o");
    PUSH(arena, &argv, workshop_path(shop, object));
    const char *said = NULL;
    ProcessEnd end = process_run(arena, argv, &said);
    shop->no_compiler = end == PROCESS_NOT_STARTED;
    if (end == PROCESS_SUCCEEDED && stored)
        copy_object(arena, workshop_path(shop, object), stored);
    Strings lines = text_split(arena, said ? said : "", "\n");
    shop->said = (Strings){0};
    EACH (line, lines)
        if (**line)
            PUSH(arena, &shop->said, *line);
    return end == PROCESS_SUCCEEDED || FAIL(error, "%s", first_error(shop->said));
}
