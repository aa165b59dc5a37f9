#include "check/archives.h"

#include "base/path.h"
#include "check/wheel.h"
#include "os/file.h"
#include "os/magic.h"
#include "os/scratch.h"
#include "os/unpack.h"

/* A .deb and a .conda hold their files in an archive of their own, which matches `glob`. */
static bool unpack_inner(const Unpacked *archive, const char *glob, Error *error) {
    Arena *arena = error->arena;
    const char *parts = text_concat(arena, archive->dir, ".parts");
    Strings names = {0};
    if (!unpack(archive->path, parts, error) || !file_list(arena, parts, &names))
        return false;
    EACH (name, names) {
        const char *part = path_join(arena, parts, *name);
        if (text_matches_any(*name, (const char *const[]){glob, NULL}) && file_is_regular(part) &&
            !file_link_target(arena, part)) {
            bool unpacked = unpack(part, archive->dir, error);
            scratch_remove(parts);
            return unpacked;
        }
    }
    return FAIL(error, "is damaged: it has no member %s", glob);
}

static bool unpack_files(Unpacked *archive, Error *error) {
    Arena *arena = error->arena;
    const char *inner = archive->kind == PACKAGE_DEB     ? "data.tar*"
                        : archive->kind == PACKAGE_CONDA ? "pkg-*.tar*"
                                                         : NULL;
    if (inner)
        return unpack_inner(archive, inner, error);
    if (!unpack(archive->path, archive->dir, error))
        return false;
    /* conda's older format. Its info/ is not installed, and may hold the programs of tests. */
    const char *info = path_join(arena, archive->dir, "info");
    if (text_ends(archive->path, ".tar.bz2") && file_exists(path_join(arena, info, "index.json"))) {
        archive->kind = PACKAGE_CONDA;
        scratch_remove(info);
    }
    return true;
}

/* pip puts NAME.data/platlib and purelib beside the other members. */
static void stage_wheel(Arena *arena, Unpacked *wheel) {
    Strings names = {0};
    file_list(arena, wheel->dir, &names);
    EACH (name, names) {
        static const char *const merged[] = {"platlib", "purelib"};
        for (size_t i = 0; text_ends(*name, ".data") && i < COUNT(merged); i++)
            PUSH(arena, &wheel->layers,
                 (Layer){text_format(arena, "%s/%s/%s", wheel->dir, *name, merged[i]), wheel->dir});
    }
}

static const char *real_prefix(Arena *arena, Archives *archives, const Unpacked *package) {
    const char *prefix = archives->conda_prefix;
    const char *real = prefix ? file_real_path(arena, prefix) : NULL;
    if (!real)
        strings_add_once(arena, &archives->remarks,
                         "there is no conda prefix, so conda packages are judged without their "
                         "dependencies; activate one that has them, or set PREFIX");
    /* The packages still see each other, in the scratch directory. */
    return real ? real : path_dir(arena, package->dir);
}

static bool stage(const Store *store, Archives *archives, Unpacked *archive, Error *error) {
    Arena *arena = store->arena;
    const char *at = archive->kind == PACKAGE_WHEEL   ? archive->dir
                     : archive->kind == PACKAGE_CONDA ? real_prefix(arena, archives, archive)
                     : store->sysroot                 ? store->sysroot
                                                      : "/";
    overlay_stage(arena, store->sysroot, &archive->layers, (Layer){archive->dir, at});
    if (archive->kind == PACKAGE_WHEEL) {
        stage_wheel(arena, archive);
        archive->rules = wheel_rules(archive->path, archive->dir, error);
    }
    return !error->message;
}

Archives archives_unpack(Store *store, Strings paths, const char *conda_prefix) {
    Arena *arena = store->arena;
    Archives archives = {.conda_prefix = conda_prefix};
    Error no_scratch = {.arena = arena};
    const char *scratch = NULL;
    size_t count = 0;
    EACH (path, paths) {
        Unpacked archive = {*path, .kind = magic_package_at(*path)};
        if (!scratch && !no_scratch.message)
            scratch = scratch_enter(&no_scratch);
        Error error = {.arena = arena};
        if (scratch)
            archive.dir = text_format(arena, "%s/%zu.files%s", scratch, count++,
                                      archive.kind == PACKAGE_WHEEL ? "/site-packages" : "");
        else
            error_set(&error, "is not judged: %s", no_scratch.message);
        if (scratch && unpack_files(&archive, &error) && stage(store, &archives, &archive, &error))
            PUSH(arena, &archives.all, archive);
        else
            PUSH(arena, &archives.errors, text_format(arena, "%s %s", *path, error.message));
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

const char *archives_name_members(Arena *arena, const Archives *archives, const char *text) {
    EACH (archive, archives->all) {
        if (!text || !strstr(text, archive->dir))
            continue;
        Buffer named = {.arena = arena};
        for (const char *at = NULL; (at = strstr(text, archive->dir));) {
            buffer_bytes(&named, text, (size_t)(at - text));
            buffer_add(&named, archive->path);
            text = at + strlen(archive->dir);
        }
        buffer_add(&named, text);
        text = buffer_text(&named);
    }
    return text;
}
