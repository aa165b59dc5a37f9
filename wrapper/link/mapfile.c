/* The four linkers lay a map out in four ways, but all write a member as ARCHIVE(MEMBER). */
#include "link/mapfile.h"

#include "base/path.h"
#include "host/file.h"

enum { LARGEST_MAP = 1 << 30 };

const Map *mapfile_members(Arena *arena, const char *path) {
    Arena scratch = {0};
    Bytes text = {0};
    file_read(&scratch, path, LARGEST_MAP, &text, &(Error){.arena = &scratch});
    Map *members = text.len ? NEW(arena, Map) : NULL;
    for (const char *open = text.data; members && (open = strstr(open, ".a(")); open++) {
        const char *start = open;
        while (start > text.data && !strchr("/ \t\n", start[-1]))
            start--;
        const char *member = open + strlen(".a(");
        const char *label =
            text_format(&scratch, "%.*s%s)", (int)(member - start), start,
                        path_base(text_slice(&scratch, member, strcspn(member, ")\n"))));
        if (!map_has(members, label))
            map_put(arena, members, text_copy(arena, label), NULL);
    }
    arena_free(&scratch);
    return members;
}
