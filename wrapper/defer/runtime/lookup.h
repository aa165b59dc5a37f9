/* Finds the definition that the loader would have bound a reference of the output to. */
#ifndef ASNEEDED_DEFER_RUNTIME_LOOKUP_H
#define ASNEEDED_DEFER_RUNTIME_LOOKUP_H

#include "modules.h"

#if MUSL

/* musl ignores versions. */
static void *find_exactly(void *scope, const char *name, const char *version) {
    (void)version;
    return dlsym(scope, name);
}

static const void *find_in(void *scope, const char *name, const char *version) {
    return find_exactly(scope, name, version);
}

static bool lacks_version(const Module *module, const char *version) {
    (void)module;
    (void)version;
    return false;
}

#else

static void *find_exactly(void *scope, const char *name, const char *version) {
    return version ? dlvsym(scope, name, version) : dlsym(scope, name);
}

static const char *next_version(const char *at) {
    const Elf64_Verdef *version = (const void *)at;
    return version->vd_next ? at + version->vd_next : NULL;
}

static const char *version_text(const Module *module, const char *at) {
    const Elf64_Verdef *version = (const void *)at;
    const Elf64_Verdaux *name = (const void *)(at + version->vd_aux);
    return module_text(module, name->vda_name);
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

static bool has_version(void *scope, const char *name, const Module *definer, const void *address) {
    const char *version = NULL;
    for (unsigned index = 2; (version = version_name(definer, index)); index++)
        if (dlvsym(scope, name, version) == address)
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
    if (exact && module_holds(&definer, (uintptr_t)exact))
        return exact;
    return version && has_version(scope, name, &definer, plain) ? exact : plain;
}

#endif

/*
 * Whether the definition was there before any library of the output would have been. The loader
 * goes breadth first, so that holds for the files ahead of the output and for all that they need.
 * What is preloaded comes before libc.
 */
static bool comes_first(const Module *self, const Module *definer) {
    const char *name = file_name(definer->path);
    return definer->rank <= self->rank || module_needing(name).rank < self->rank ||
           (definer->rank < module_of((uintptr_t)__errno_location).rank &&
            !module_needs(self, name));
}

#endif
