#include "base/text.h"
#include "os/file.h"
#include "os/process.h"
#include "packages/owners.h"

#include <errno.h>

enum { LARGEST_LIST = 256 << 20 };

static bool parse_list(Arena *arena, Bytes text, Strings *libraries, Error *error) {
    if (strlen(text.data) < text.len || (text.len && text.data[0] != '/'))
        return FAIL(error, "is not a list of paths");
    if (text.len && text.data[text.len - 1] != '\n')
        return FAIL(error, "ends in the middle of a line");
    /* strstr takes several times as long. */
    for (const char *end = text.data, *hit = NULL; (hit = strchr(end, '.'));) {
        end = hit + 1;
        if (hit[1] != 's' || hit[2] != 'o')
            continue;
        const char *start = hit;
        while (start > text.data && start[-1] != '\n')
            start--;
        start += strspn(start, "/");
        end = strchr(hit, '\n');
        PUSH(arena, libraries, text_slice(arena, start, (size_t)(end - start)));
    }
    return true;
}

typedef struct {
    Package package;
    const char *problem;
} DpkgRecord;

static void read_list(Arena *arena, void *lists, size_t index) {
    DpkgRecord *list = (DpkgRecord *)lists + index;
    Arena scratch = {0};
    Error error = {.arena = arena};
    Bytes text;
    if (file_read(&scratch, list->package.record, LARGEST_LIST, &text, &error))
        parse_list(arena, text, &list->package.files, &error);
    list->problem = error.message;
    arena_free(&scratch);
}

static Packages read_lists(Arena *arena, const char *dir, bool multiarch, Strings *errors) {
    Strings names = {0};
    if (!file_list(arena, dir, &names) && multiarch)
        PUSH(arena, errors, text_format(arena, "%s cannot be read: %s", dir, strerror(errno)));
    VEC(DpkgRecord) lists = {0};
    EACH (name, names) {
        if (!text_ends(*name, ".list") || (strchr(*name, ':') != NULL) != multiarch)
            continue;
        size_t stem = multiarch ? strcspn(*name, ":") : strlen(*name) - strlen(".list");
        PUSH(arena, &lists,
             (DpkgRecord){.package = {text_slice(arena, *name, stem),
                                      .record = path_join(arena, dir, *name)}});
    }
    parallel_for(arena, lists.len, read_list, lists.at);

    Packages packages = {0};
    EACH (list, lists) {
        if (list->problem)
            PUSH(arena, errors,
                 text_format(arena, "the package record %s %s", list->package.record,
                             list->problem));
        else
            PUSH(arena, &packages, &list->package);
    }
    return packages;
}

Packages dpkg_read_multiarch(Arena *arena, const char *dir, Strings *errors) {
    return read_lists(arena, dir, true, errors);
}

Packages dpkg_read_others(Arena *arena, const char *dir, Strings *errors) {
    return read_lists(arena, dir, false, errors);
}
