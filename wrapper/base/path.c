#include "base/text.h"

const char *path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_dir(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : text_slice(arena, path, (size_t)(slash - path));
}

const char *path_join(Arena *arena, const char *dir, const char *name) {
    size_t len = strlen(dir);
    char *path = arena_bytes(arena, len + strlen(name) + 2);
    char *end = stpcpy(path, dir);
    if (len > 0 && dir[len - 1] != '/')
        *end++ = '/';
    stpcpy(end, name);
    return path;
}

const char *path_from(Arena *arena, const char *dir, const char *path) {
    return path[0] == '/' || text_equal(dir, ".") ? path : path_join(arena, dir, path);
}

const char *path_clean(Arena *arena, const char *path) {
    bool absolute = path[0] == '/';
    Strings parts = text_split(arena, path, "/");
    size_t kept = 0;
    EACH (part, parts) {
        bool up = text_equal(*part, "..");
        if (up && kept > 0 && !text_equal(parts.at[kept - 1], ".."))
            kept--;
        else if (**part && !text_equal(*part, ".") && !(up && absolute))
            parts.at[kept++] = *part;
    }
    parts.len = kept;
    const char *joined = strings_join(arena, parts, "/");
    if (absolute)
        return path_join(arena, "/", joined);
    return *joined ? joined : ".";
}

bool path_is_under(const char *path, const char *dir) {
    const char *rest = text_after(path, dir);
    return rest && (*rest == '\0' || *rest == '/' || text_ends(dir, "/"));
}

static size_t number_length(const char *text) {
    size_t len = 0;
    while (text_is_digit(text[len]) || (text[len] == '.' && text_is_digit(text[len + 1])))
        len++;
    return len;
}

const char *path_without_versions(Arena *arena, const char *path) {
    Buffer key = {.arena = arena};
    for (const char *at = path; *at;) {
        size_t len = number_length(at);
        bool version = memchr(at, '.', len) || (len && at > path && at[-1] == '-');
        len = len ? len : 1;
        if (!version)
            buffer_bytes(&key, at, len);
        at += len;
    }
    return buffer_text(&key);
}
