#include "loader/search.h"

#include "base/text.h"
#include "os/file.h"
#include "os/overlay.h"

#include <ctype.h>
#include <elf.h>
#include <unistd.h>

enum { LARGEST_CACHE = 64 << 20, NEWEST_GNU_ABI = 3 };

const char *found_by_name(FoundBy by) {
    static const char *const names[] = {
        [NOT_FOUND] = "not found",
        [FOUND_AS_ROOT] = "root",
        [FOUND_AS_INTERPRETER] = "interpreter",
        [FOUND_BY_PATH] = "path",
        [FOUND_BY_RPATH] = "rpath",
        [FOUND_BY_LIBRARY_PATH] = "library-path",
        [FOUND_BY_RUNPATH] = "runpath",
        [FOUND_BY_CACHE] = "cache",
        [FOUND_BY_DEFAULT] = "default",
        [FOUND_BY_LINKER] = "linker",
        [FOUND_PRESUMED] = "presumed",
    };
    return names[by];
}

Search search_start(Arena *arena, Loader *loader) {
    return (Search){arena, loader, .library_path = loader->library_path};
}

const char *search_origin(const Search *search, const Loaded *loaded) {
    /*
     * The kernel resolves the symlinks of a program for $ORIGIN, but the loader does not resolve
     * those of a library.
     */
    const char *path = loaded->found.path;
    const char *real = !loaded->parent && loaded->found.binary->interpreter
                           ? store_real_path(&search->loader->store, path)
                           : NULL;
    return path_dir(search->arena, real ? real : file_absolute(search->arena, path));
}

/* What follows $NAME or ${NAME} at the start of `text`, or NULL. */
static const char *after_token(const char *text, const char *name, bool musl) {
    bool braced = text[1] == '{';
    const char *rest = text_after(text + 1 + braced, name);
    if (rest && braced)
        return text_after(rest, "}");
    return rest && (musl || !(isalnum((unsigned char)*rest) || *rest == '_')) ? rest : NULL;
}

bool search_is_relative(const char *path) {
    return path[0] != '/' && !(path[0] == '$' && after_token(path, "ORIGIN", false));
}

/*
 * The working directory of a finished file is unknown. A build runs its programs in its own
 * directory.
 */
static bool is_followed(const Search *search, const char *path) {
    return search->linker || !search_is_relative(path);
}

/* Expands tokens and places the result in the sysroot. NULL if the loader discards it. */
static const char *expand(const Search *search, const Loaded *owner, const char *text) {
    const Platform *platform = search->platform;
    Buffer result = {.arena = search->arena};
    bool from_origin = text[0] == '$' && after_token(text, "ORIGIN", platform->musl);
    for (const char *dollar = NULL; (dollar = strchr(text, '$'));) {
        buffer_bytes(&result, text, (size_t)(dollar - text));
        const char *value = "$";
        if ((text = after_token(dollar, "ORIGIN", platform->musl)))
            value = search_origin(search, owner);
        else if (platform->musl)
            return NULL;
        else if ((text = after_token(dollar, "LIB", false)))
            value = platform->lib;
        else if ((text = after_token(dollar, "PLATFORM", false)))
            value = platform->name;
        else
            text = dollar + 1;
        if (!value)
            return NULL;
        buffer_add(&result, value);
    }
    buffer_add(&result, text);
    const char *sysroot = from_origin ? NULL : search->loader->store.sysroot;
    return sysroot_place(search->arena, sysroot, buffer_text(&result));
}

static void add_run_path(const Search *search, SearchDirs *dirs, const Loaded *owner, FoundBy by) {
    const Binary *binary = owner->found.binary;
    const char *list = by == FOUND_BY_RPATH ? binary->rpath : binary->runpath;
    /* An object with both tags has no RPATH. */
    if (!list || !*list || (by == FOUND_BY_RPATH && binary->runpath))
        return;
    bool musl = search->platform->musl;
    size_t before = dirs->len;
    Strings entries = text_split(search->arena, list, musl ? ":\n" : ":");
    EACH (entry, entries) {
        const char *dir = expand(search, owner, *entry);
        if (!dir && musl) {
            dirs->len = before;
            return;
        }
        /* To glibc an empty entry is the working directory. */
        if (dir && (*dir || !musl) && is_followed(search, *entry) &&
            !(search->relative_only && **entry == '/'))
            PUSH(search->arena, dirs, (SearchDir){*dir ? dir : ".", by, owner});
    }
}

static void add_library_path(const Search *search, SearchDirs *dirs) {
    EACH (dir, search->library_path)
        PUSH(search->arena, dirs, (SearchDir){*dir, FOUND_BY_LIBRARY_PATH, NULL});
}

SearchDirs search_dirs(const Search *search, Loaded *requester) {
    if (requester->dirs)
        return *requester->dirs;
    SearchDirs *dirs = NEW(search->arena, SearchDirs);
    if (search->platform->musl) {
        add_library_path(search, dirs);
        for (const Loaded *owner = requester; owner; owner = owner->parent) {
            add_run_path(search, dirs, owner, FOUND_BY_RPATH);
            add_run_path(search, dirs, owner, FOUND_BY_RUNPATH);
        }
    } else {
        /* glibc ignores every inherited RPATH once the requester has a RUNPATH. */
        if (!requester->found.binary->runpath)
            for (const Loaded *owner = requester; owner; owner = owner->parent)
                add_run_path(search, dirs, owner, FOUND_BY_RPATH);
        add_library_path(search, dirs);
        add_run_path(search, dirs, requester, FOUND_BY_RUNPATH);
    }
    requester->dirs = dirs;
    return *dirs;
}

static bool settled(Found found) {
    return found.binary || found.unusable;
}

/* Such a file is an error to glibc, where one for another machine is only passed over. */
static bool is_for_another_system(const Binary *binary) {
    Abi abi = binary->abi;
    if (abi.system == ELFOSABI_GNU)
        return abi.version > NEWEST_GNU_ABI && binary->target.machine != EM_MIPS;
    bool ours = abi.system == ELFOSABI_SYSV ||
                (abi.system == ELFOSABI_ARM_AEABI && binary->target.machine == EM_ARM);
    return !ours || (abi.version && binary->target.machine != EM_MIPS);
}

const char *search_refusal(const Search *search, const char *path) {
    const Binary *binary = store_binary(&search->loader->store, path);
    if (!binary)
        return "is a symlink loop";
    if (binary->problem)
        return binary->problem;
    return target_equal(binary->target, search->platform->target)
               ? "is for another operating system"
               : "is for another machine";
}

static bool has_other_float_abi(const Platform *platform, const Binary *binary) {
    uint32_t its = target_float_abi(binary->target, binary->abi);
    return its && platform->float_abi && its != platform->float_abi;
}

static Found try_file(const Search *search, const char *path, FoundBy by) {
    const Binary *binary = store_binary(&search->loader->store, path);
    if (!binary && store_is_loop(&search->loader->store, path))
        return (Found){.unusable = path};
    if (!binary || (binary->kind == BINARY_UNREADABLE && !file_is_directory(path)))
        return (Found){0};
    bool foreign =
        binary->target.machine && !target_equal(binary->target, search->platform->target);
    /* glibc looks further. musl has no such check, and fails. */
    bool glibc = !search->platform->musl;
    if (glibc && (foreign || has_other_float_abi(search->platform, binary)))
        return (Found){0};
    if (foreign || binary->kind != BINARY_LIBRARY || (glibc && is_for_another_system(binary)))
        return (Found){.unusable = path};
    return (Found){by, path, binary, NULL};
}

static Strings dir_variants(const Search *search, const char *dir) {
    Store *store = &search->loader->store;
    Strings *variants = map_get(&search->platform->dir_variants, dir);
    if (variants)
        return *variants;
    variants = NEW(store->arena, Strings);
    dir = text_copy(store->arena, dir);
    if (store_has_directory(store, dir)) {
        EACH (subdir, search->platform->subdirs) {
            const char *variant = path_join(search->arena, dir, *subdir);
            if (store_has_directory(store, variant))
                PUSH(store->arena, variants, text_copy(store->arena, variant));
        }
        PUSH(store->arena, variants, dir);
    }
    map_put(store->arena, &search->platform->dir_variants, dir, variants);
    return *variants;
}

/*
 * At a symlink loop musl gives up. glibc gives up only the list that it is in, such as one file's
 * RPATH, and not even that in a hwcaps directory.
 */
static bool ends_search(const Search *search, Found found) {
    return settled(found) && (found.binary || search->platform->musl ||
                              !store_is_loop(&search->loader->store, found.unusable));
}

static Found try_dir(const Search *search, const char *dir, const char *name, FoundBy by) {
    Strings variants = dir_variants(search, dir);
    Found found = {0};
    for (size_t i = 0; i < variants.len && !ends_search(search, found); i++)
        found = try_file(search, path_join(search->arena, variants.at[i], name), by);
    return found;
}

static Found try_dirs(const Search *search, Strings dirs, const char *name, FoundBy by) {
    Found found = {0};
    for (size_t i = 0; i < dirs.len && !settled(found); i++)
        found = try_dir(search, dirs.at[i], name, by);
    return found;
}

static Found try_search_dirs(const Search *search, SearchDirs dirs, const char *name) {
    Found loop = {0};
    const SearchDir *ended = NULL;
    EACH (dir, dirs) {
        if (ended && dir->owner == ended->owner && dir->by == ended->by)
            continue;
        Found found = try_dir(search, dir->dir, name, dir->by);
        if (ends_search(search, found))
            return found;
        if (found.unusable) {
            loop = found;
            ended = dir;
        }
    }
    return loop;
}

Found search_own_run_path(const Search *search, const Loaded *owner, const char *name) {
    SearchDirs dirs = {0};
    add_run_path(search, &dirs, owner, FOUND_BY_RPATH);
    add_run_path(search, &dirs, owner, FOUND_BY_RUNPATH);
    return try_search_dirs(search, dirs, name);
}

static bool uses_cache(const Search *search) {
    return !search->platform->musl && !search->loader->ignore_cache;
}

static CacheEntries cached_entries(const Search *search, const char *name) {
    Loader *loader = search->loader;
    Arena *arena = loader->store.arena;
    Map *cache = map_get(&loader->caches, search->platform->cache);
    if (!cache) {
        cache = NEW(arena, Map);
        const char *real = store_real_path(&loader->store, search->platform->cache);
        Bytes file = {0};
        if (real && file_read(arena, real, LARGEST_CACHE, &file, &(Error){.arena = arena}))
            *cache = ldcache_parse(arena, file);
        map_put(arena, &loader->caches, search->platform->cache, cache);
    }
    const CacheEntries *entries = map_get(cache, name);
    return entries ? *entries : (CacheEntries){0};
}

/* Lower is better. SIZE_MAX for a hwcaps directory that this processor does not use. */
static size_t cache_rank(const Search *search, const char *path) {
    const char *dir = path_dir(search->arena, path);
    Strings subdirs = search->platform->subdirs;
    for (size_t i = 0; i < subdirs.len; i++)
        if (text_ends(dir, path_join(search->arena, "/", subdirs.at[i])))
            return i;
    return strstr(path, "/glibc-hwcaps/") ? SIZE_MAX : subdirs.len;
}

/* Where the table of architectures does not know the flags, the file itself has to tell. */
static bool is_for_this_loader(const Search *search, CacheEntry entry, const char *path) {
    enum { FLAGS_WITHOUT_LIBC = 1, FLAGS_PLAIN = 3 };
    const Architecture *architecture = target_architecture(search->platform->target);
    uint32_t flags = entry.flags == FLAGS_WITHOUT_LIBC ? FLAGS_PLAIN : entry.flags;
    if (architecture && architecture->cache_flags)
        return flags == architecture->cache_flags;
    return !store_binary(&search->loader->store, path) ||
           settled(try_file(search, path, FOUND_BY_CACHE));
}

/* glibc tries one entry. If /a/libf.so has been deleted, the entry for /b/libf.so is not used. */
static const char *cached_path(const Search *search, const char *name) {
    CacheEntries entries = cached_entries(search, name);
    const char *best = NULL;
    size_t best_rank = SIZE_MAX;
    EACH (entry, entries) {
        size_t rank = cache_rank(search, entry->path);
        const char *path = sysroot_place(search->arena, search->loader->store.sysroot, entry->path);
        if (rank < best_rank && is_for_this_loader(search, *entry, path)) {
            best = path;
            best_rank = rank;
        }
    }
    return best;
}

bool search_is_staged(const Search *search, const char *path) {
    Store *store = &search->loader->store;
    const char *place =
        path && store->layers.len ? overlay_locate(store_overlay(store), path) : NULL;
    return place && overlay_layer_of(store->layers, place);
}

/* Installing runs ldconfig, which puts a staged library in the cache if it is the first it meets.
 */
static Found try_staged(const Search *search, const char *name) {
    Store *store = &search->loader->store;
    Platform *platform = search->platform;
    if (!platform->cached_dirs.len) {
        platform->cached_dirs = ldconf_dirs(store, platform->cache);
        strings_append(store->arena, &platform->cached_dirs, platform->default_dirs);
    }
    Found found = try_dirs(search, platform->cached_dirs, name, FOUND_BY_CACHE);
    return search_is_staged(search, found.path) ? found : (Found){0};
}

/* The answer does not depend on the requester, so it is worked out once. */
Found search_system(const Search *search, const char *name) {
    Platform *platform = search->platform;
    Found *found = map_get(&platform->system_results, name);
    if (found)
        return *found;
    Search lasting = {search->loader->store.arena, search->loader, .platform = platform};
    found = NEW(lasting.arena, Found);
    if (uses_cache(search) && search->loader->store.layers.len)
        *found = try_staged(&lasting, name);
    const char *cached =
        uses_cache(search) && !settled(*found) ? cached_path(&lasting, name) : NULL;
    if (cached)
        *found = try_file(&lasting, cached, FOUND_BY_CACHE);
    if (!ends_search(search, *found))
        *found = try_dirs(&lasting, platform->default_dirs, name, FOUND_BY_DEFAULT);
    /* libc needs ld-linux-x86-64.so.2, which any process has, though no search may find it. */
    if (!settled(*found) && platform->interpreter &&
        text_equal(name, path_base(platform->interpreter)))
        *found = try_file(&lasting, platform->interpreter, FOUND_AS_INTERPRETER);
    map_put(lasting.arena, &platform->system_results, text_copy(lasting.arena, name), found);
    return *found;
}

static bool skips_default_dirs(const Search *search, const Loaded *requester) {
    return requester->found.binary->no_default_dirs && !search->platform->musl;
}

static Found try_everywhere(const Search *search, Loaded *requester, const char *name) {
    if (strchr(name, '/')) {
        /* musl expands no token in a name. */
        const char *path = search->platform->musl
                               ? sysroot_place(search->arena, search->loader->store.sysroot, name)
                               : expand(search, requester, name);
        return path && is_followed(search, name) ? try_file(search, path, FOUND_BY_PATH)
                                                 : (Found){0};
    }
    Found own = try_search_dirs(search, search_dirs(search, requester), name);
    if (ends_search(search, own))
        return own;
    Found found = search_system(search, name);
    if (found.path && skips_default_dirs(search, requester))
        EACH (dir, search->platform->default_dirs)
            if (path_is_under(found.path, *dir))
                return own;
    return settled(found) ? found : own;
}

/* /usr/lib/libz.so.1 may be a staged file, and DESTDIR/usr/bin/../lib/libz.so.1 the machine's. */
static const char *as_it_lies(Store *store, const char *path) {
    const char *place = path ? overlay_locate(store_overlay(store), path) : NULL;
    return place &&
                   (overlay_layer_of(store->layers, place) || overlay_layer_of(store->layers, path))
               ? place
               : path;
}

static Found search_files(const Search *search, Loaded *requester, const char *name) {
    Store *store = &search->loader->store;
    Found found = try_everywhere(search, requester, name);
    if (store->layers.len) {
        found.path = as_it_lies(store, found.path);
        found.unusable = as_it_lies(store, found.unusable);
    }
    return found;
}

Found search_at_run_time(const Search *search, Loaded *requester, const char *name) {
    Found found = search_files(search, requester, name);
    const Binary *presumed = settled(found) ? NULL : map_get(&search->loader->presumed, name);
    if (!presumed || !target_equal(presumed->target, search->platform->target))
        return found;
    return (Found){FOUND_PRESUMED, path_join(search->arena, "/dev/null", name), .binary = presumed};
}

bool search_is_relocatable(const Search *search, const Loaded *requester, const char *name) {
    Search relative = *search;
    relative.relative_only = true;
    Loaded fresh = *requester;
    fresh.dirs = NULL;
    return name[0] != '/' && search_files(&relative, &fresh, name).binary;
}

/* With "-lmid -Wl,-rpath,DIR", GNU ld finds libmid's own libraries in DIR, RUNPATH or not. */
static Found try_run_path_of_output(const Search *search, Loaded *requester, const char *name) {
    while (requester->parent)
        requester = requester->parent;
    SearchDirs dirs = search_dirs(search, requester);
    Found found = {0};
    for (size_t i = 0; i < dirs.len && !found.binary; i++)
        found = try_dir(search, dirs.at[i].dir, name, FOUND_BY_LINKER);
    return found;
}

/* A file that could not be used is remembered, in case nothing better turns up. */
static Found better(Found first, Found second) {
    return second.binary || !first.unusable ? second : first;
}

Found search_library(const Search *search, Loaded *requester, const char *name) {
    const LinkerView *linker = search->linker;
    if (!linker)
        return search_at_run_time(search, requester, name);
    const char *input = map_get(&linker->by_name, name);
    Found found = input ? try_file(search, input, FOUND_BY_LINKER) : (Found){0};
    if (!found.binary)
        found = better(found, try_dirs(search, linker->first_dirs, name, FOUND_BY_LINKER));
    if (!found.binary)
        found = better(found, search_at_run_time(search, requester, name));
    if (!found.binary)
        found = better(found, try_dirs(search, linker->last_dirs, name, FOUND_BY_LINKER));
    if (!found.binary)
        found = better(found, try_run_path_of_output(search, requester, name));
    return found;
}

const char *search_guess(const Search *search, Loaded *requester, const char *name) {
    SearchDirs dirs = search_dirs(search, requester);
    EACH (dir, dirs) {
        const char *path = path_join(search->arena, dir->dir, name);
        if (access(store_openable(&search->loader->store, path), F_OK) == 0)
            return path;
    }
    return uses_cache(search) ? cached_path(search, name) : NULL;
}

Strings search_describe(const Search *search, Loaded *requester) {
    Arena *arena = search->arena;
    Strings places = {0};
    SearchDirs dirs = search_dirs(search, requester);
    EACH (dir, dirs)
        strings_add_once(arena, &places,
                         text_format(arena, "%s (%s)", dir->dir, found_by_name(dir->by)));
    if (uses_cache(search))
        PUSH(arena, &places, search->platform->cache);
    if (!skips_default_dirs(search, requester))
        strings_append(arena, &places, search->platform->default_dirs);
    return places;
}
