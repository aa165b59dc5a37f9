/* Opens a library from where the loader would have found it for the output. */
#ifndef ASNEEDED_DEFER_RUNTIME_OPEN_H
#define ASNEEDED_DEFER_RUNTIME_OPEN_H

#include "modules.h"

#if MUSL

/* `origin` is the file that $ORIGIN stands for the directory of, or NULL. */
static void *open_in(const char *dirs, const char *origin, const char *name, int flags) {
    const char *origin_end = origin ? strrchr(origin, '/') : NULL;
    void *handle = NULL;
    while (dirs && *dirs && !handle) {
        size_t len = strcspn(dirs, ":\n");
        size_t token = !origin_end                      ? 0
                       : !strncmp(dirs, "$ORIGIN", 7)   ? 7
                       : !strncmp(dirs, "${ORIGIN}", 9) ? 9
                                                        : 0;
        char *path = NULL;
        if (len && (token || *dirs != '$') &&
            asprintf(&path, "%.*s%.*s/%s", token ? (int)(origin_end - origin) : 0,
                     token ? origin : "", (int)(len - token), dirs + token, name) > 0) {
            handle = dlopen(path, flags);
            free(path);
        }
        dirs += len + (dirs[len] != 0);
    }
    return handle;
}

/* musl reads LD_LIBRARY_PATH once, so a later setenv must not count. */
static void *open_in_library_path(const char *name, int flags) {
    static const char prefix[] = "LD_LIBRARY_PATH=";
    void *environment = fopen("/proc/self/environ", "re");
    if (!environment)
        return open_in(getenv("LD_LIBRARY_PATH"), NULL, name, flags);
    char *entry = NULL;
    bool found = false;
    for (size_t room = 0; !found && getdelim(&entry, &room, 0, environment) > 0;)
        found = !strncmp(entry, prefix, sizeof prefix - 1);
    fclose(environment);
    void *handle = found ? open_in(entry + sizeof prefix - 1, NULL, name, flags) : NULL;
    free(entry);
    return handle;
}

/*
 * musl's dlopen searches the program's run path, whoever calls it. A library's own is read from
 * memory, because installers rewrite it after the link. A path would load a second copy of a
 * library that has already been found elsewhere.
 */
static void *open_library(const Module *self, const char *name, int flags) {
    uintptr_t run_path = module_value(self, DT_RUNPATH);
    run_path = run_path ? run_path : module_value(self, DT_RPATH);
    void *handle = dlopen(name, flags | RTLD_NOLOAD);
    if (!handle && self->rank > 0 && run_path && !strrchr(name, '/')) {
        bool secure = getauxval(AT_SECURE) != 0;
        if (!secure)
            handle = open_in_library_path(name, flags);
        if (!handle)
            handle = open_in(module_text(self, run_path),
                             secure && *self->path != '/' ? NULL : self->path, name, flags);
    }
    return handle ? handle : dlopen(name, flags);
}

#else

#ifdef __x86_64__
#define FIRST_DLOPEN "GLIBC_2.2.5"
#else
#define FIRST_DLOPEN "GLIBC_2.17"
#endif

/*
 * glibc searches the run path of whoever calls dlopen, which would be a sanitizer if that got in
 * between. An interceptor has no version, so dlvsym passes over it. It is told afterwards.
 */
static void *open_as_caller(const char *name, int flags) {
    union {
        void *address;
        void *(*call)(const char *, int);
    } real = {dlvsym(RTLD_DEFAULT, "dlopen", FIRST_DLOPEN)};
    void *handle = real.address ? real.call(name, flags) : dlopen(name, flags);
    if (handle && real.address && real.call != dlopen)
        dlopen(name, flags | RTLD_NOLOAD);
    return handle;
}

/*
 * For the stubs file or a module ahead of it. glibc's handles are its link maps. A dlopen of the
 * module would run its constructors.
 */
static void *module_handle(const Module *module) {
    Dl_info info;
    struct link_map *map = NULL;
    dladdr1(pointer_to((uintptr_t)module_handle), &info, (void **)&map, RTLD_DL_LINKMAP);
    while (map && map->l_ld != module->dynamic)
        map = map->l_prev;
    return map;
}

/* The directories that the loader searches for this module, expanded and in order; or NULL. */
static Dl_serinfo *search_path_of(const Module *module) {
    void *handle = module_handle(module);
    Dl_serinfo size = {0};
    Dl_serinfo *path =
        handle && dlinfo(handle, RTLD_DI_SERINFOSIZE, &size) == 0 ? malloc(size.dls_size) : NULL;
    if (path) {
        *path = size;
        dlinfo(handle, RTLD_DI_SERINFO, path);
    }
    return path;
}

/* How many of the module's directories come before ld.so.cache. The default ones end both lists. */
static unsigned count_own_dirs(const Dl_serinfo *path, const Module *stubs) {
    Dl_serinfo *other = search_path_of(stubs);
    unsigned count = path->dls_cnt, left = other ? other->dls_cnt : 0;
    while (count && left &&
           !strcmp(path->dls_serpath[count - 1].dls_name, other->dls_serpath[left - 1].dls_name))
        count--, left--;
    free(other);
    return count;
}

/* The loader passes over a file for another machine. */
static bool is_foreign(const char *path) {
    const char *error = dlerror();
    size_t len = strlen(path);
    return error && (strstr(error, "wrong ELF class") ||
                     (!strncmp(error, path, len) && strstr(error + len, ": cannot open shared")));
}

/*
 * A stubs file inherits the DT_RPATH of the file that it serves, but not a DT_RUNPATH. That is
 * asked of the loader, because tools rewrite it later.
 */
static void *open_library(const Module *self, const char *name, int flags) {
    if (!SEPARATE_FILE || strrchr(name, '/'))
        return open_as_caller(name, flags);
    Module stubs = {.dynamic = _DYNAMIC};
    bool inherits = !module_value(self, DT_RUNPATH) && !module_value(&stubs, DT_RUNPATH);
    Dl_serinfo *dirs = inherits || module_named(name).dynamic ? NULL : search_path_of(self);
    unsigned count = dirs ? count_own_dirs(dirs, &stubs) : 0;
    void *handle = NULL;
    bool found = false;
    for (unsigned i = 0; i < count && !found; i++) {
        char *path = NULL;
        if (asprintf(&path, "%s/%s", dirs->dls_serpath[i].dls_name, name) < 0)
            break;
        found =
            access(path, 0) == 0 && ((handle = open_as_caller(path, flags)) || !is_foreign(path));
        /* is_foreign has taken the error, which the caller reports. */
        if (found && !handle)
            handle = open_as_caller(path, flags);
        free(path);
    }
    free(dirs);
    return found ? handle : open_as_caller(name, flags);
}

#endif

#endif
