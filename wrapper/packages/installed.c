#include "packages/installed.h"

#include "base/text.h"
#include "os/file.h"
#include "os/overlay.h"
#include "packages/owners.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <strings.h>
#include <sys/stat.h>

const char *installed_key(Arena *arena, const char *name) {
    char *key = text_copy(arena, name);
    for (char *c = key; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return key;
}

const Package *installed_find(Arena *arena, const Installed *installed, const char *name) {
    const Package **entry = map_get(&installed->by_name, installed_key(arena, name));
    return entry ? *entry : NULL;
}

static bool ensures(const Package *package, Spec spec) {
    return spec_pinned_version(spec) || package->files.len == 0 ||
           /* libgcc has no libgomp.so.1, but a dependency that chooses one. */
           (known_is_runtime(package->name) && known_is_runtime(spec.name));
}

static void declare(Arena *arena, Installed *installed) {
    Packages queue = {0};
    installed->glibc_floor = spec_glibc_floor(arena, installed->package->depends);
    map_add(arena, &installed->declared, installed->package->name, NULL);
    EACH (text, installed->package->depends) {
        Spec spec = spec_parse(arena, *text);
        const Package *dependency = installed_find(arena, installed, spec.name);
        const char *version = spec_pinned_version(spec);
        if (dependency && version && text_equal(version, installed->package->version))
            map_add(arena, &installed->siblings, dependency->name, NULL);
        if (dependency && map_add(arena, &installed->declared, dependency->name,
                                  text_copy(arena, dependency->name))) {
            PUSH(arena, &installed->dependencies, dependency);
            PUSH(arena, &queue, dependency);
        }
    }
    for (size_t next = 0; next < queue.len; next++) {
        const Package *outer = queue.at[next];
        EACH (text, outer->depends) {
            Spec spec = spec_parse(arena, *text);
            const Package *inner =
                ensures(outer, spec) ? installed_find(arena, installed, spec.name) : NULL;
            if (inner && map_add(arena, &installed->declared, inner->name,
                                 map_get(&installed->declared, outer->name)))
                PUSH(arena, &queue, inner);
        }
    }
}

bool installed_open(Owners *owners, const char *prefix, const char *name, Installed *installed,
                    Error *error) {
    Arena *arena = owners->arena;
    *installed = (Installed){.prefix = prefix};
    if (!owners_in_prefix(owners, prefix, &installed->all))
        return FAIL(error, "%s is not a conda prefix: it has no conda-meta", prefix);
    if (owners->errors.len)
        return FAIL(error, "%s is not judged, since a record of the prefix is damaged", name);
    Strings names = {0};
    EACH (package, installed->all) {
        PUSH(arena, &names, (*package)->name);
        map_add(arena, &installed->by_name, installed_key(arena, (*package)->name), package);
        if (strcasecmp((*package)->name, name) != 0)
            continue;
        if (installed->package)
            return FAIL(error, "the package %s has two records, %s and %s", name,
                        installed->package->record, (*package)->record);
        installed->package = *package;
    }
    if (!installed->package)
        return FAIL(error, "%s has no record of a package \"%s\"%s", prefix, name,
                    spelling_hint(arena, name, names));
    declare(arena, installed);
    return true;
}

bool installed_is_wrapper(Arena *arena, const Installed *installed) {
    if (installed->siblings.len)
        return true;
    Strings libraries = installed_libraries(arena, installed->package);
    size_t symlinks = 0;
    EACH (library, libraries) {
        const char *path = path_join(arena, installed->prefix, *library);
        symlinks += file_link_target(arena, path) && file_is_regular(path);
    }
    if (symlinks && symlinks == libraries.len)
        return true;
    return !installed->package->files.len && !installed->glibc_floor;
}

Strings installed_optional(Arena *arena, const Package *package) {
    Strings names = {0};
    EACH (text, package->optional) {
        Spec spec = spec_parse(arena, *text);
        /* "icu <0.0a0" is how a package says that it cannot be installed beside icu. */
        if (!text_after(spec.versions, "<0"))
            PUSH(arena, &names, spec.name);
    }
    return names;
}

static bool leads_to_packaged_file(Owners *owners, const char *symlink) {
    return owners_name(owners, sysroot_real_path(owners->arena, owners->sysroot, symlink));
}

Strings installed_files(Owners *owners, const Installed *installed, Strings *errors,
                        Strings *remarks) {
    /* Container images are often made smaller by deleting these. */
    static const char *const dispensable[] = {"*.pyc", "*.a", "*.js.map", NULL};
    Arena *arena = owners->arena;
    Strings paths = {0};
    EACH (file, installed->package->files) {
        const char *path = path_join(arena, installed->prefix, *file);
        struct stat status;
        if (lstat(path, &status) != 0) {
            const char *cause = strerror(errno);
            if (!text_matches_any(path, dispensable))
                PUSH(arena, errors,
                     text_format(arena, "%s, a file of %s, cannot be read: %s", path,
                                 installed->package->name, cause));
            continue;
        }
        bool is_symlink = S_ISLNK(status.st_mode);
        /* No error, since its target may belong to a package that is optional. */
        if (is_symlink && stat(path, &status) != 0) {
            PUSH(arena, remarks,
                 text_format(arena, "%s, a symlink of %s, leads to no file, and is not judged",
                             path, installed->package->name));
            continue;
        }
        /* With allow_softlinks, each of its files is a symlink into the package cache. */
        if (is_symlink && leads_to_packaged_file(owners, path))
            continue;
        if (S_ISREG(status.st_mode))
            PUSH(arena, &paths, path);
    }
    return paths;
}

Strings installed_dependency_programs(Arena *arena, const Installed *installed) {
    Strings paths = {0};
    EACH (package, installed->all) {
        /* The package itself is declared, but by no dependency. */
        if (!map_get(&installed->declared, (*package)->name))
            continue;
        /* R's is lib/R/bin/exec/R. */
        EACH (file, (*package)->files)
            if (text_after(*file, "bin/") || text_after(*file, "sbin/") || strstr(*file, "/bin/"))
                PUSH(arena, &paths, path_join(arena, installed->prefix, *file));
    }
    return paths;
}

Strings installed_libraries(Arena *arena, const Package *package) {
    Strings libraries = {0};
    EACH (file, package->files) {
        const char *name = text_after(*file, text_after(*file, "lib/") ? "lib/" : "lib64/");
        if (name && !strchr(name, '/') &&
            (text_ends(name, ".so") || !fnmatch("*.so.*[0-9]", name, 0)))
            PUSH(arena, &libraries, *file);
    }
    return libraries;
}
