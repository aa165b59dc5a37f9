#include "defer/builder.h"

#include "base/memory.h"
#include "base/text.h"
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

const char *stub_builder_path(const StubBuilder *builder, const char *name) {
    return path_join(builder->arena, builder->directory, name);
}

bool stub_builder_write(const StubBuilder *builder, const char *name, const char *text,
                        Error *error) {
    const char *path = stub_builder_path(builder, name);
    return file_write(path, text, O_EXCL) ||
           FAIL(error, "%s cannot be written: %s", path, strerror(errno));
}

static bool write_runtime(StubBuilder *builder, Error *error) {
    for (const char *name = runtime_files; *name && !builder->has_runtime;
         name = after(after(name)))
        if (!stub_builder_write(builder, name, after(name), error))
            return false;
    builder->has_runtime = true;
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

bool stub_builder_compile(StubBuilder *builder, Strings flags, const char *source,
                          const char *object, const char *key, Error *error) {
    Arena *arena = builder->arena;
    Strings argv = {0};
    strings_append(arena, &argv, builder->compiler);
    strings_append(arena, &argv, builder->flags);
    strings_append(arena, &argv, flags);
    uint64_t recipe = hash_text(text_format(arena, "%s %s", strings_join(arena, argv, " "), key));
    const char *stored =
        builder->store ? text_format(arena, "%s/%" PRIx64 ".o", builder->store, recipe) : NULL;
    if (stored && copy_object(arena, stored, stub_builder_path(builder, object)))
        return true;
    if (!write_runtime(builder, error))
        return false;
    if (text_ends(source, ".c"))
        PUSH(arena, &argv, "-xc"); /* g++ would take it for C++ */
    /* Not to be taken for an option or a response file. */
    PUSH(arena, &argv, strchr("-@", *source) ? path_join(arena, ".", source) : source);
    PUSH(arena, &argv, "-o");
    PUSH(arena, &argv, stub_builder_path(builder, object));
    const char *said = NULL;
    ProcessEnd end = process_run(arena, argv, &said);
    builder->no_compiler = end == PROCESS_NOT_STARTED;
    if (end == PROCESS_SUCCEEDED && stored)
        copy_object(arena, stub_builder_path(builder, object), stored);
    Strings lines = text_split(arena, said ? said : "", "\n");
    builder->said = (Strings){0};
    EACH (line, lines)
        if (**line)
            PUSH(arena, &builder->said, *line);
    return end == PROCESS_SUCCEEDED || FAIL(error, "%s", first_error(builder->said));
}
