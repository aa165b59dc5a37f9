/* Finding a library, and a function in it, as the loader would have. */
#ifndef ASNEEDED_DEFER_RUNTIME_LOOKUP_H
#define ASNEEDED_DEFER_RUNTIME_LOOKUP_H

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
            handle = open_in(module_table(self, DT_STRTAB) + run_path,
                             secure && *self->path != '/' ? NULL : self->path, name, flags);
    }
    return handle ? handle : dlopen(name, flags);
}

/* musl ignores versions. */
static const void *find_in(void *scope, const char *name, const char *version) {
    (void)version;
    return dlsym(scope, name);
}

static bool lacks_version(const Module *module, const char *version) {
    (void)module;
    (void)version;
    return false;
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
static void *open_library(const Module *self, const char *name, int flags) {
    (void)self;
    union {
        void *address;
        void *(*call)(const char *, int);
    } real = {dlvsym(RTLD_DEFAULT, "dlopen", FIRST_DLOPEN)};
    void *handle = real.address ? real.call(name, flags) : dlopen(name, flags);
    if (handle && real.address && real.call != dlopen)
        dlopen(name, flags | RTLD_NOLOAD);
    return handle;
}

static const char *next_version(const char *at) {
    const Elf64_Verdef *version = (const void *)at;
    return version->vd_next ? at + version->vd_next : NULL;
}

static const char *version_text(const Module *module, const char *at) {
    const Elf64_Verdef *version = (const void *)at;
    const Elf64_Verdaux *name = (const void *)(at + version->vd_aux);
    return module_table(module, DT_STRTAB) + name->vda_name;
}

/* The name of the module's version number `index`, or NULL. Number 1 is the file's own name. */
static const char *version_name(const Module *module, unsigned index) {
    for (const char *at = module_table(module, DT_VERDEF); at; at = next_version(at))
        if (((const Elf64_Verdef *)(const void *)at)->vd_ndx == index)
            return version_text(module, at);
    return NULL;
}

/* The loader only warns of a library that has no versions at all. */
static bool lacks_version(const Module *module, const char *version) {
    const char *at = module_table(module, DT_VERDEF);
    if (!at)
        return false;
    while (at && strcmp(version_text(module, at), version) != 0)
        at = next_version(at);
    return !at;
}

static bool has_version(void *scope, const char *name, const Module *definer) {
    const char *version = NULL;
    for (unsigned index = 2; (version = version_name(definer, index)); index++)
        if ((uintptr_t)dlvsym(scope, name, version) == definer->inside)
            return true;
    return false;
}

/*
 * Neither dlsym nor dlvsym does what the loader does. For a reference with a version it also takes
 * an earlier definition that has none, such as a preloaded one. For a reference without, it prefers
 * the oldest version to the default.
 */
static const void *find_in(void *scope, const char *name, const char *version) {
    const void *plain = dlsym(scope, name);
    const void *exact = version ? dlvsym(scope, name, version) : NULL;
    if (!plain || plain == exact)
        return exact;
    Module definer = module_of((uintptr_t)plain);
    const char *oldest = version ? NULL : version_name(&definer, 2);
    if (oldest)
        exact = dlvsym(scope, name, oldest);
    if (exact && rank_of(exact) == definer.rank)
        return exact;
    return version && has_version(scope, name, &definer) ? exact : plain;
}

#endif

typedef struct {
    const Module *self;
    const char *name;
    const Elf64_Dyn *user; /* of the module that has been found */
} Need;

/* Stops with 1 at a module that needs the name, or with -1 at the output. */
static int visit_needs(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    Need *need = data;
    Module module = {.base = info->dlpi_addr, .dynamic = dynamic_of(info)};
    if (module.dynamic == need->self->dynamic)
        return -1;
    need->user = module.dynamic;
    for (const Elf64_Dyn *entry = module.dynamic; entry && entry->d_tag; entry++)
        if (entry->d_tag == DT_NEEDED &&
            !strcmp(file_name(module_table(&module, DT_STRTAB) + entry->d_val), need->name))
            return 1;
    return 0;
}

/*
 * Whether the definition was there before the library would have been. The loader goes breadth
 * first, so that holds for the files ahead of the output and for all that they need. What is
 * preloaded comes before libc.
 */
static bool comes_first(const Module *self, const Module *definer) {
    Need need = {self, file_name(definer->path), NULL};
    return definer->rank < self->rank || definer->rank < module_of_libc().rank ||
           dl_iterate_phdr(visit_needs, &need) == 1;
}

#endif
