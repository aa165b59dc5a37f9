#include "base/memory.h"
#include "base/text.h"
#include "os/file.h"
#include "os/magic.h"
#include "os/overlay.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    Overlay *overlay;
    Walk walk;
    Map seen; /* identities of files and directories */
    WalkedFiles symlinks;
} Walker;

typedef enum {
    ENTRY_IGNORED,
    ENTRY_FILE,
    ENTRY_SYMLINK,
    ENTRY_FOREIGN,
    ENTRY_STUBS_FILE,
    ENTRY_DIRECTORY,
    ENTRY_FAILED,
} EntryKind;

typedef struct {
    const char *name;
    EntryKind kind;
    int error;
    struct stat status; /* for a symlink, its target's */
} DirectoryEntry;

typedef VEC(DirectoryEntry) DirectoryEntries;

static void note_error(Walker *walker, const char *path, int error) {
    PUSH(walker->arena, &walker->walk.errors,
         text_format(walker->arena, "%s cannot be read: %s", path, strerror(error)));
}

/* Where a directory can be opened from here. What is staged in its place is not looked at. */
static const char *reach(const Walker *walker, Arena *arena, const char *dir) {
    const char *sysroot = walker->overlay->sysroot;
    const char *real = sysroot ? sysroot_real_path(arena, sysroot, dir) : dir;
    return real ? real : "";
}

/* Where the file can be opened that a process would get by this name. */
static const char *reach_file(const Walker *walker, Arena *arena, const char *path) {
    const char *real = walker->overlay->layers.len ? overlay_real_path(walker->overlay, path)
                                                   : reach(walker, arena, path);
    return real ? real : "";
}

static bool leaves_its_layer(const Walker *walker, const char *symlink, const char *real) {
    Layers layers = walker->overlay->layers;
    const char *place = layers.len ? overlay_locate(walker->overlay, symlink) : NULL;
    const Layer *layer = place ? overlay_layer_of(layers, place) : NULL;
    return layer && !path_is_under(real, layer->dir);
}

/* Returns whether this is the first time that the walk meets the file. */
static bool meet(Walker *walker, const WalkedFile *file) {
    return map_add(walker->arena, &walker->seen, file->identity, NULL);
}

/* A file that cannot be read may be ELF. Whoever tries it next reports the cause. */
static EntryKind sniff_regular_file(int dir, const char *path) {
    Magic magic = {0};
    int fd = openat(dir, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return ENTRY_FILE;
    bool is_read = read(fd, magic.bytes, sizeof magic.bytes) >= 0;
    close(fd);
    if (!is_read || magic_is_elf(&magic))
        return magic_is_stubs_file(path) ? ENTRY_STUBS_FILE
               : magic_is_ours(path)     ? ENTRY_IGNORED
                                         : ENTRY_FILE;
    return magic_foreign(&magic, path) ? ENTRY_FOREIGN : ENTRY_IGNORED;
}

static EntryKind follow_symlink(const Walker *walker, const char *dir, DirectoryEntry *entry) {
    Arena scratch = {0};
    const char *symlink = path_join(&scratch, dir, entry->name);
    const char *real = reach_file(walker, &scratch, symlink);
    bool wanted = stat(real, &entry->status) == 0 && S_ISREG(entry->status.st_mode) &&
                  !leaves_its_layer(walker, symlink, real) &&
                  sniff_regular_file(AT_FDCWD, real) == ENTRY_FILE;
    arena_free(&scratch);
    return wanted ? ENTRY_SYMLINK : ENTRY_IGNORED;
}

static EntryKind classify(const Walker *walker, const char *dir, int dir_fd,
                          const struct dirent *listed, DirectoryEntry *entry) {
    /* Most file systems give the type in the listing, which saves a stat for each text file. */
    bool sniffed = listed->d_type == DT_REG;
    EntryKind kind = sniffed ? sniff_regular_file(dir_fd, entry->name) : ENTRY_FILE;
    if (kind != ENTRY_FILE)
        return kind;
    if (fstatat(dir_fd, entry->name, &entry->status, AT_SYMLINK_NOFOLLOW) != 0) {
        entry->error = errno;
        return ENTRY_FAILED;
    }
    if (S_ISLNK(entry->status.st_mode))
        return follow_symlink(walker, dir, entry);
    if (S_ISREG(entry->status.st_mode))
        return sniffed ? kind : sniff_regular_file(dir_fd, entry->name);
    return S_ISDIR(entry->status.st_mode) ? ENTRY_DIRECTORY : ENTRY_IGNORED;
}

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const DirectoryEntry *)a)->name, ((const DirectoryEntry *)b)->name);
}

static DirectoryEntries list_entries(Walker *walker, Arena *arena, const char *dir) {
    DirectoryEntries entries = {0};
    DIR *stream = opendir(reach(walker, arena, dir));
    for (const struct dirent *listed = NULL; stream && (errno = 0, listed = readdir(stream));) {
        DirectoryEntry entry = {.name = listed->d_name};
        if (text_equal(entry.name, ".") || text_equal(entry.name, ".."))
            continue;
        entry.kind = classify(walker, dir, dirfd(stream), listed, &entry);
        if (entry.kind == ENTRY_IGNORED)
            continue;
        entry.name = text_copy(arena, entry.name);
        PUSH(arena, &entries, entry);
    }
    if (errno)
        note_error(walker, dir, errno);
    if (stream)
        closedir(stream);
    if (entries.len > 1)
        qsort(entries.at, entries.len, sizeof *entries.at, compare_entries);
    return entries;
}

static void keep_file(Walker *walker, const char *path, size_t root_len,
                      const DirectoryEntry *entry) {
    Arena *arena = walker->arena;
    path = text_copy(arena, path);
    WalkedFile file = {path, path + root_len + (path[root_len] == '/'),
                       file_identity(arena, &entry->status), false,
                       (uint64_t)entry->status.st_size};
    if (entry->kind == ENTRY_SYMLINK) {
        PUSH(arena, &walker->symlinks, file);
    } else {
        meet(walker, &file);
        PUSH(arena, &walker->walk.files, file);
    }
}

/* The depth of the recursion is bounded by the longest path that the kernel takes. */
static void descend(Walker *walker, const char *dir, const struct stat *status, size_t root_len) {
    Arena *arena = walker->arena;
    if (!map_add(arena, &walker->seen, file_identity(arena, status), NULL))
        return;
    Arena scratch = {0};
    DirectoryEntries entries = list_entries(walker, &scratch, dir);
    EACH (entry, entries) {
        const char *path = path_join(&scratch, dir, entry->name);
        if (entry->kind == ENTRY_DIRECTORY)
            descend(walker, path, &entry->status, root_len);
        else if (entry->kind == ENTRY_FAILED)
            note_error(walker, path, entry->error);
        else if (entry->kind == ENTRY_FOREIGN)
            PUSH(arena, &walker->walk.foreign, text_copy(arena, path));
        else if (entry->kind == ENTRY_STUBS_FILE)
            PUSH(arena, &walker->walk.stubs_files, text_copy(arena, path));
        else
            keep_file(walker, path, root_len, entry);
    }
    arena_free(&scratch);
}

static void visit_argument(Walker *walker, const char *path) {
    struct stat status;
    bool is_dir = stat(reach(walker, walker->arena, path), &status) == 0 && S_ISDIR(status.st_mode);
    if (!is_dir && stat(reach_file(walker, walker->arena, path), &status) != 0) {
        note_error(walker, path, errno);
    } else if (S_ISDIR(status.st_mode)) {
        descend(walker, path, &status, strlen(path));
    } else {
        WalkedFile file = {path, path_base(path), file_identity(walker->arena, &status), true,
                           (uint64_t)status.st_size};
        meet(walker, &file);
        PUSH(walker->arena, &walker->walk.files, file);
    }
}

Walk walk_paths(Arena *arena, Overlay *overlay, Strings paths) {
    Walker walker = {.arena = arena, .overlay = overlay};
    EACH (path, paths)
        visit_argument(&walker, *path);
    EACH (link, walker.symlinks) {
        if (meet(&walker, link))
            PUSH(arena, &walker.walk.files, *link);
        else
            PUSH(arena, &walker.walk.aliases, link->path);
    }
    return walker.walk;
}
