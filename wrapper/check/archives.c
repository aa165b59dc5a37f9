#include "check/archives.h"

#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/magic.h"

#include <stdio.h>

/* In a recipe's build script CONDA_PREFIX is the compilers' prefix, so PREFIX comes first. */
const char *archives_conda_prefix(void) {
    const char *prefix = environment_value("PREFIX");
    return prefix ? prefix : environment_value("CONDA_PREFIX");
}

/* NULL if no regular file in `dir` matches. */
static const char *find_part(Arena *arena, const char *dir, const char *glob) {
    Strings names = {0};
    file_list(arena, dir, &names);
    EACH (name, names) {
        const char *part = path_join(arena, dir, *name);
        if (text_matches_any(*name, (const char *const[]){glob, NULL}) && file_is_regular(part) &&
            !file_link_target(arena, part))
            return part;
    }
    return NULL;
}

/* A .deb and a .conda each hold one archive of their files, and another of their metadata. */
static bool unpack_parts(Unpacked *archive, const char *files_glob, const char *metadata_glob,
                         Error *error) {
    Arena *arena = error->arena;
    const char *parts = text_concat(arena, archive->root, ".parts");
    if (!unpack(archive->path, parts, error))
        return false;
    const char *files = find_part(arena, parts, files_glob);
    const char *metadata = find_part(arena, parts, metadata_glob);
    if (!files)
        return FAIL(error, "is damaged: it has no member %s", files_glob);
    if (metadata)
        archive->metadata = text_concat(arena, archive->root, ".metadata");
    bool unpacked = unpack(files, archive->dir, error) &&
                    (!metadata || unpack(metadata, archive->metadata, error));
    scratch_remove(parts);
    return unpacked;
}

static bool unpack_files(Unpacked *archive, Error *error) {
    Arena *arena = error->arena;
    if (archive->kind == PACKAGE_DEB)
        return unpack_parts(archive, "data.tar*", "control.tar*", error);
    if (archive->kind == PACKAGE_RPM)
        return unpack_rpm(archive->path, archive->dir, error);
    if (archive->kind == PACKAGE_CONDA) {
        bool unpacked = unpack_parts(archive, "pkg-*.tar*", "info-*.tar*", error);
        archive->metadata = archive->metadata ? path_join(arena, archive->metadata, "info") : NULL;
        return unpacked;
    }
    if (!unpack(archive->path, archive->dir, error))
        return false;
    /* conda's older format. Its info/ is not installed, and may hold the programs of tests. */
    const char *info = path_join(arena, archive->dir, "info");
    if (text_ends(archive->path, ".tar.bz2") && file_exists(path_join(arena, info, "index.json"))) {
        archive->kind = PACKAGE_CONDA;
        archive->metadata = text_concat(arena, archive->root, ".metadata");
        return rename(info, archive->metadata) == 0 ||
               FAIL(error, "cannot be unpacked: its info directory cannot be moved");
    }
    return true;
}

static void add_rename(Arena *arena, Archives *archives, const char *from, const char *to) {
    PUSH(arena, &archives->renames, from);
    PUSH(arena, &archives->renames, to);
}

/* With no prefix the packages still see each other, in one that is made up. */
static const char *conda_prefix(Arena *arena, Archives *archives, const Unpacked *package) {
    const char *prefix = archives_conda_prefix();
    const char *real = prefix ? file_real_path(arena, prefix) : NULL;
    if (real)
        return real;
    const char *made_up = path_join(arena, path_dir(arena, package->root), "p");
    if (!file_exists(made_up) && file_make_directory(arena, made_up)) {
        add_rename(arena, archives, made_up, "$PREFIX");
        PUSH(arena, &archives->remarks,
             "there is no conda prefix, so conda packages are judged without their "
             "dependencies; activate one that has them, or set PREFIX");
    }
    return made_up;
}

static bool stage(const Store *store, Archives *archives, Unpacked *archive, Error *error) {
    Arena *arena = store->arena;
    if (archive->kind == PACKAGE_WHEEL) {
        installing_wheel(arena, archive);
        return true;
    }
    const char *at = archive->kind == PACKAGE_CONDA ? conda_prefix(arena, archives, archive)
                     : store->sysroot               ? store->sysroot
                                                    : "/";
    overlay_stage(arena, store->sysroot, &archive->layers, (Layer){archive->dir, at});
    const char *inside =
        store->sysroot && path_is_under(at, store->sysroot) ? at + strlen(store->sysroot) : at;
    return archive->kind != PACKAGE_CONDA || installing_conda(archive, inside, error);
}

Archives archives_unpack(Store *store, Strings paths) {
    Arena *arena = store->arena;
    Archives archives = {0};
    Error no_scratch = {.arena = arena};
    const char *scratch = paths.len ? scratch_enter(&no_scratch) : NULL;
    for (size_t i = 0; i < paths.len; i++) {
        Unpacked archive = {paths.at[i], .kind = magic_package_at(paths.at[i])};
        Error error = {.arena = arena};
        if (scratch) {
            archive.root = archive.dir = text_format(arena, "%s/%zu.files", scratch, i);
            if (archive.kind == PACKAGE_WHEEL) {
                archive.dir = installing_site_packages(arena, archive.root, archive.path);
                add_rename(arena, &archives, archive.dir, archive.path);
            }
            add_rename(arena, &archives, archive.root, archive.path);
        } else {
            error_set(&error, "is not judged: %s", no_scratch.message);
        }
        if (scratch && unpack_files(&archive, &error) && stage(store, &archives, &archive, &error))
            PUSH(arena, &archives.all, archive);
        else
            PUSH(arena, &archives.errors, text_format(arena, "%s %s", archive.path, error.message));
    }
    return archives;
}

static void add_layers(Arena *arena, Layers *layers, Layers more) {
    EACH (layer, more)
        PUSH(arena, layers, *layer);
}

Layers archives_layers(const Archives *archives, const Unpacked *archive, const Store *store) {
    Layers layers = {0};
    add_layers(store->arena, &layers, archive->layers);
    bool has_fellows = archive->kind != PACKAGE_WHEEL && archive->kind != PACKAGE_TAR;
    EACH (other, archives->all)
        if (has_fellows && other != archive && other->kind == archive->kind)
            add_layers(store->arena, &layers, other->layers);
    add_layers(store->arena, &layers, store->layers);
    return layers;
}

/* The start of `path` that names an archive, or NULL. */
static const char *archive_in(Arena *arena, const char *path) {
    while (!file_exists(path) && strrchr(path, '/') && strrchr(path, '/') != path)
        path = text_slice(arena, path, (size_t)(strrchr(path, '/') - path));
    return file_is_regular(path) && magic_package_at(path) ? path : NULL;
}

Operands archives_open(Store *store, Strings paths, Archives *archives) {
    Arena *arena = store->arena;
    Strings distinct = {0};
    EACH (path, paths) {
        const char *holder = archive_in(arena, *path);
        if (holder)
            strings_add_once(arena, &distinct, holder);
    }
    *archives = archives_unpack(store, distinct);
    Operands operands = {0};
    EACH (path, paths) {
        const char *holder = distinct.len ? archive_in(arena, *path) : NULL;
        if (!holder)
            PUSH(arena, &operands, (Operand){*path, NULL});
        EACH (archive, archives->all)
            if (holder && text_equal(archive->path, holder))
                PUSH(arena, &operands,
                     (Operand){text_concat(arena, archive->dir, *path + strlen(holder)), archive});
    }
    return operands;
}
