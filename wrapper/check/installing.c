/* What pip and conda do to a package's files, beyond unpacking them, that changes what they load.
 */
#include "base/json.h"
#include "base/text.h"
#include "check/archives.h"
#include "os/file.h"
#include "rules/pattern.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_METADATA = 256 << 20 };

/* Only an ABI tag such as cp313 or cp313t fixes the directory's name. No run path can guess "3.N".
 */
const char *installing_site_packages(Arena *arena, const char *root, const char *wheel) {
    Strings fields = text_split(arena, path_base(wheel), "-");
    const char *minor = fields.len > 2 ? text_after(fields.at[fields.len - 2], "cp3") : NULL;
    return text_format(arena, "%s/lib/python3.%s/site-packages", root,
                       minor ? text_slice(arena, minor, strspn(minor, "0123456789t")) : "N");
}

static void find_symlinks(Arena *arena, const char *dir, Strings *symlinks) {
    Arena scratch = {0};
    Strings names = {0};
    file_list(&scratch, dir, &names);
    EACH (name, names) {
        const char *path = path_join(&scratch, dir, *name);
        struct stat status = {0};
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            find_symlinks(arena, path, symlinks);
        else if (S_ISLNK(status.st_mode))
            PUSH(arena, symlinks, text_copy(arena, path));
    }
    arena_free(&scratch);
}

/* pip writes a symlink as a regular file that holds the name of its target. */
static void flatten_symlinks(Arena *arena, Unpacked *wheel) {
    Strings symlinks = {0};
    find_symlinks(arena, wheel->dir, &symlinks);
    EACH (path, symlinks)
        if (library_suffix(path_base(*path)) || binary_is_dynamic(binary_read(arena, *path, false)))
            PUSH(arena, &wheel->symlinks, *path);
    EACH (path, symlinks) {
        const char *target = file_link_target(arena, *path);
        if (target && unlink(*path) == 0)
            file_write(*path, target, O_EXCL);
    }
}

/* pip moves each directory of NAME.data to its place in the prefix. */
void installing_wheel(Arena *arena, Unpacked *wheel) {
    flatten_symlinks(arena, wheel);
    const char *const places[][2] = {{"platlib", wheel->dir},
                                     {"purelib", wheel->dir},
                                     {"scripts", path_join(arena, wheel->root, "bin")},
                                     {"data", wheel->root}};
    PUSH(arena, &wheel->layers, (Layer){wheel->dir, wheel->dir});
    Strings names = {0};
    file_list(arena, wheel->dir, &names);
    EACH (name, names)
        for (size_t i = 0; text_ends(*name, ".data") && i < COUNT(places); i++)
            PUSH(arena, &wheel->layers,
                 (Layer){text_format(arena, "%s/%s/%s", wheel->dir, *name, places[i][0]),
                         places[i][1]});
}

/* Each string keeps its place in the file: it gets shorter, and NULs fill the rest. */
static void replace_in_strings(char *bytes, size_t size, const char *placeholder,
                               const char *prefix) {
    size_t old_len = strlen(placeholder);
    size_t new_len = strlen(prefix);
    for (char *at = bytes; (at = memmem(at, size - (size_t)(at - bytes), placeholder, old_len));
         at += new_len) {
        size_t rest = strnlen(at + old_len, size - (size_t)(at - bytes) - old_len);
        memmove(mempcpy(at, prefix, new_len), at + old_len, rest);
        memset(at + new_len + rest, 0, old_len - new_len);
    }
}

static bool relocate(const Unpacked *package, const char *member, const char *placeholder,
                     const char *prefix, Error *error) {
    Arena *arena = error->arena;
    const char *path = file_real_path(arena, path_join(arena, package->dir, member));
    /* The metadata may name any path, and only the package's own files are to be edited. */
    const Binary *binary =
        path && path_is_under(path, package->dir) ? binary_read(arena, path, false) : NULL;
    if (!binary || !binary_is_dynamic(binary) || !*placeholder)
        return true;
    if (strlen(prefix) > strlen(placeholder))
        return FAIL(error, "cannot be installed in %s, which is longer than the placeholder in %s",
                    prefix, member);
    int fd = chmod(path, S_IRWXU) == 0 ? open(path, O_RDWR | O_CLOEXEC) : -1;
    char *bytes =
        fd >= 0 ? mmap(NULL, binary->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (fd >= 0)
        close(fd);
    if (bytes == MAP_FAILED)
        return FAIL(error, "cannot be unpacked: the prefix cannot be written into %s", member);
    replace_in_strings(bytes, binary->size, placeholder, prefix);
    munmap(bytes, binary->size);
    return true;
}

static bool relocate_by_paths(const Unpacked *package, Bytes text, const char *prefix,
                              Error *error) {
    Arena *arena = error->arena;
    Error cause = {.arena = arena};
    json_object *record = json_parse(text, &cause);
    if (!record)
        return FAIL(error, "is damaged: its info/paths.json %s", cause.message);
    const json_object *paths = json_member(record, "paths", json_type_array);
    for (size_t i = 0; paths && i < json_object_array_length(paths) && !error->message; i++) {
        const json_object *entry = json_object_array_get_idx(paths, i);
        const char *placeholder = json_text(arena, entry, "prefix_placeholder");
        const char *member = placeholder ? json_text(arena, entry, "_path") : NULL;
        if (member && text_equal(json_text(arena, entry, "file_mode"), "binary"))
            relocate(package, member, placeholder, prefix, error);
    }
    json_object_put(record);
    return !error->message;
}

/* An older package has only info/has_prefix, whose lines are "PLACEHOLDER binary PATH". */
bool installing_conda(const Unpacked *package, const char *prefix, Error *error) {
    static const char mode[] = " binary ";
    Arena *arena = error->arena;
    Bytes text = {"", 0};
    if (!package->metadata)
        return true;
    if (file_read(arena, path_join(arena, package->metadata, "paths.json"), LARGEST_METADATA, &text,
                  &(Error){.arena = arena}))
        return relocate_by_paths(package, text, prefix, error);
    if (!file_read(arena, path_join(arena, package->metadata, "has_prefix"), LARGEST_METADATA,
                   &text, &(Error){.arena = arena}))
        return true;
    Strings lines = text_split(arena, text.data, "\r\n");
    EACH (line, lines) {
        const char *middle = strstr(*line, mode);
        if (middle && !relocate(package, middle + strlen(mode),
                                text_slice(arena, *line, (size_t)(middle - *line)), prefix, error))
            return false;
    }
    return true;
}
