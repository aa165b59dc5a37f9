#include "packages/owners.h"

#include "base/text.h"
#include "os/file.h"
#include "os/overlay.h"

/* What one installer has put under one root. */
typedef struct {
    const char *root;
    Packages packages;
    Map claims; /* by a file's last component */
} Database;

typedef enum { CONDA, DPKG_MULTIARCH, DPKG_OTHERS } DatabaseKind;

static const struct {
    const char *records;
    Packages (*read)(Arena *arena, const char *dir, Strings *errors);
} kinds[] = {
    [CONDA] = {"conda-meta", conda_read},
    [DPKG_MULTIARCH] = {"var/lib/dpkg/info", dpkg_read_multiarch},
    [DPKG_OTHERS] = {"var/lib/dpkg/info", dpkg_read_others},
};

/* NULL if there is no such directory. */
static const char *real_dir(Owners *owners, const char *dir) {
    Arena *arena = owners->arena;
    if (!map_has(&owners->real_dirs, dir)) {
        const char *real = sysroot_real_path(arena, owners->sysroot, dir);
        map_put(arena, &owners->real_dirs, text_copy(arena, dir),
                real && file_is_directory(real) ? text_copy(arena, real) : NULL);
    }
    return map_get(&owners->real_dirs, dir);
}

static void index_claims(Arena *arena, Database *database) {
    for (size_t i = database->packages.len; i-- > 0;) {
        const Package *package = database->packages.at[i];
        EACH (file, package->files) {
            Claim *claim = NEW(arena, Claim);
            *claim = (Claim){package, *file, map_get(&database->claims, path_base(*file))};
            map_put(arena, &database->claims, path_base(*file), claim);
        }
    }
}

/* NULL unless `root`, a real path, has such records. */
static const Database *open_database(Owners *owners, const char *root, DatabaseKind kind) {
    Arena *arena = owners->arena;
    const char *dir = real_dir(owners, path_join(arena, root, kinds[kind].records));
    Database *database = dir ? map_get(&owners->databases[kind], dir) : NULL;
    if (dir && !database) {
        database = NEW(arena, Database);
        *database = (Database){root, .packages = kinds[kind].read(arena, dir, &owners->errors)};
        index_claims(arena, database);
        map_put(arena, &owners->databases[kind], dir, database);
    }
    return database;
}

static const Database *open_prefix(Owners *owners, const char *prefix) {
    return open_database(owners, prefix, CONDA);
}

static const Database *nearest_prefix(Owners *owners, const char *dir) {
    const Database *database = open_prefix(owners, dir);
    return database || text_equal(dir, "/") ? database
                                            : nearest_prefix(owners, path_dir(owners->arena, dir));
}

/* Directories are compared as real paths: Debian lists /lib/libz.so.1, and /lib is /usr/lib. */
static bool add_claimants(Owners *owners, const Database *database, const char *dir,
                          const char *name, Packages *found) {
    Arena *arena = owners->arena;
    size_t before = found->len;
    for (const Claim *claim = database ? map_get(&database->claims, name) : NULL; claim;
         claim = claim->next) {
        const char *listed = path_dir(arena, path_join(arena, database->root, claim->file));
        if (text_equal(real_dir(owners, listed), dir))
            PUSH(arena, found, claim->package);
    }
    return found->len > before;
}

static Packages look_up(Owners *owners, const char *path, DatabaseKind last) {
    Arena *arena = owners->arena;
    Packages found = {0};
    for (int symlinks = 0; symlinks <= MOST_SYMLINKS; symlinks++) {
        const char *dir = real_dir(owners, path_dir(arena, path));
        if (!dir)
            break;
        const char *name = path_base(path);
        const char *sysroot =
            owners->sysroot && path_is_under(dir, owners->sysroot) ? owners->sysroot : NULL;
        const char *root = sysroot ? sysroot : "/";
        bool owned = add_claimants(owners, nearest_prefix(owners, dir), dir, name, &found);
        for (DatabaseKind kind = DPKG_MULTIARCH; !owned && kind <= last; kind++)
            owned = add_claimants(owners, open_database(owners, root, kind), dir, name, &found);
        const char *target = file_link_target(arena, path_join(arena, dir, name));
        if (!target)
            break;
        path = path_from(arena, dir, sysroot_place(arena, sysroot, target));
    }
    return found;
}

static Packages remembered(Owners *owners, Map *answers, const char *path, DatabaseKind last) {
    if (!path)
        return (Packages){0};
    Packages *answer = map_get(answers, path);
    if (!answer) {
        answer = NEW(owners->arena, Packages);
        *answer = look_up(owners, path, last);
        map_put(owners->arena, answers, text_copy(owners->arena, path), answer);
    }
    return *answer;
}

Packages owners_in_conda(Owners *owners, const char *path) {
    return remembered(owners, &owners->conda_answers, path, CONDA);
}

const char *owners_name(Owners *owners, const char *path) {
    Packages packages = remembered(owners, &owners->answers, path, DPKG_OTHERS);
    return packages.len ? packages.at[0]->name : NULL;
}

bool owners_in_prefix(Owners *owners, const char *prefix, Packages *packages) {
    const char *root = real_dir(owners, prefix);
    const Database *database = root ? open_prefix(owners, root) : NULL;
    *packages = database ? database->packages : (Packages){0};
    return database;
}

const Claim *owners_claims(Owners *owners, const char *prefix, const char *name) {
    const char *root = real_dir(owners, prefix);
    const Database *database = root ? open_prefix(owners, root) : NULL;
    return database ? map_get(&database->claims, name) : NULL;
}

bool owners_has_dpkg(Owners *owners) {
    const char *root = owners->sysroot ? owners->sysroot : "/";
    return real_dir(owners, path_join(owners->arena, root, kinds[DPKG_OTHERS].records));
}
