#include "packages/dpkg.h"

#include "base/path.h"
#include "os/file.h"

#include <errno.h>

enum { LARGEST_LIST = 256 << 20 };

static bool parse_list(Arena *arena, Bytes text, Strings *libraries, Error *error) {
    if (strlen(text.data) < text.len || (text.len && text.data[0] != '/'))
        return FAIL(error, "is not a list of paths");
    if (text.len && text.data[text.len - 1] != '\n')
        return FAIL(error, "ends in the middle of a line");
    for (const char *end = text.data, *hit = NULL; (hit = strstr(end, ".so"));) {
        const char *start = hit;
        while (start > text.data && start[-1] != '\n')
            start--;
        start += strspn(start, "/");
        end = strchr(hit, '\n');
        PUSH(arena, libraries, text_slice(arena, start, (size_t)(end - start)));
    }
    return true;
}

static const Package *read_list(Arena *arena, const char *dir, const char *name, Strings *errors) {
    Package *package = NEW(arena, Package);
    package->record = path_join(arena, dir, name);
    size_t stem = strchr(name, ':') ? strcspn(name, ":") : strlen(name) - strlen(".list");
    package->name = text_slice(arena, name, stem);
    Arena scratch = {0};
    Error error = {.arena = arena};
    Bytes text;
    if (!file_read(&scratch, package->record, LARGEST_LIST, &text, &error) ||
        !parse_list(arena, text, &package->files, &error))
        PUSH(arena, errors,
             text_format(arena, "the package record %s %s", package->record, error.message));
    arena_free(&scratch);
    return error.message ? NULL : package;
}

Packages dpkg_read(Arena *arena, const char *dir, Strings *errors) {
    Strings names = {0};
    if (!file_list(arena, dir, &names))
        PUSH(arena, errors, text_format(arena, "%s cannot be read: %s", dir, strerror(errno)));
    Packages packages = {0};
    EACH (name, names) {
        const Package *package =
            text_ends(*name, ".list") ? read_list(arena, dir, *name, errors) : NULL;
        if (package)
            PUSH(arena, &packages, package);
    }
    return packages;
}
