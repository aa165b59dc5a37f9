#include "packages/owners.h"

#include "base/path.h"
#include "os/file.h"
#include "os/sysroot.h"
#include "packages/conda.h"
#include "packages/dpkg.h"

/* What one installer has put under one root. */
typedef struct {
    const char *root;
    Packages packages;
    Map claims; /* by a file's last component */
} Database;

typedef Packages Reader(Arena *arena, const char *dir, Strings *errors);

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

/* NULL unless `root`, a real path, has the directory `records`. */
static const Database *open_database(Owners *owners, const char *root, const char *records,
                                     Reader *reader) {
    Arena *arena = owners->arena;
    const char *dir = real_dir(owners, path_join(arena, root, records));
    Database *database = dir ? map_get(&owners->databases, dir) : NULL;
    if (dir && !database) {
        database = NEW(arena, Database);
        *database = (Database){root, .packages = reader(arena, dir, &owners->errors)};
        index_claims(arena, database);
        map_put(arena, &owners->databases, dir, database);
    }
    return database;
}

static const Database *open_prefix(Owners *owners, const char *prefix) {
    return open_database(owners, prefix, "conda-meta", conda_read);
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

static Packages look_up(Owners *owners, const char *path) {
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
        if (!add_claimants(owners, nearest_prefix(owners, dir), dir, name, &found))
            add_claimants(owners, open_database(owners, root, "var/lib/dpkg/info", dpkg_read), dir,
                          name, &found);
        const char *target = file_link_target(arena, path_join(arena, dir, name));
        if (!target)
            break;
        path = path_from(arena, dir, sysroot_place(arena, sysroot, target));
    }
    return found;
}

Packages owners_of(Owners *owners, const char *path) {
    if (!path)
        return (Packages){0};
    Packages *answer = map_get(&owners->answers, path);
    if (!answer) {
        answer = NEW(owners->arena, Packages);
        *answer = look_up(owners, path);
        map_put(owners->arena, &owners->answers, text_copy(owners->arena, path), answer);
    }
    return *answer;
}

const char *owners_name(Owners *owners, const char *path) {
    Packages packages = owners_of(owners, path);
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
