/*
 * This file is not a part of asneeded. It is compiled into each output that defers a library, where
 * a stub's first call comes here to load the library and to bind the function as the loader would
 * have. It takes no lock: threads that race store the same address, and a library's constructor may
 * come back here.
 *
 * MUSL is whether the C library is musl.
 */
#include "system.h"
#include "table.h"

#include <stdbool.h>

#ifndef MUSL
#define MUSL 0
#endif

#define HIDDEN __attribute__((visibility("hidden")))

enum { FALLBACK_SIZE = 32 };

/* These are in the stubs' file. Each fallback is a function that returns one number. */
extern const Table asneeded_table HIDDEN;
extern const void *asneeded_slots[] HIDDEN;
extern const char asneeded_fallbacks[] HIDDEN;

const void *asneeded_resolve(uint32_t index) HIDDEN;

/* A loaded file. */
typedef struct {
    uintptr_t inside; /* the address by which it was found */
    size_t rank;      /* in the order of loading; the program's is 0 */
    uintptr_t base;
    const char *path;
    const Elf64_Dyn *dynamic;
    bool apart; /* it is in a namespace of dlmopen's, where the first file is not the program */
} Module;

static const char *text_at(uint32_t offset) {
    return (const char *)&asneeded_table + offset;
}

static const char *text_if_any(uint32_t offset) {
    return offset ? text_at(offset) : NULL;
}

static const void *pointer_to(uintptr_t address) {
    return (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static const Elf64_Dyn *dynamic_of(const struct dl_phdr_info *info) {
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            return pointer_to(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    return NULL;
}

static int visit_module(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    Module *module = data;
    if (module->rank == 0)
        module->apart = !MUSL && *info->dlpi_name;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && module->inside - start < segment->p_memsz) {
            module->base = info->dlpi_addr;
            module->path = info->dlpi_name;
            module->dynamic = dynamic_of(info);
            return 1;
        }
    }
    module->rank++;
    return 0;
}

static Module module_of(uintptr_t address) {
    Module module = {address, 0, 0, "", NULL, false};
    dl_iterate_phdr(visit_module, &module);
    return module;
}

static size_t rank_of(const void *address) {
    return module_of((uintptr_t)address).rank;
}

static uintptr_t module_value(const Module *module, int64_t tag) {
    for (const Elf64_Dyn *entry = module->dynamic; entry && entry->d_tag; entry++)
        if (entry->d_tag == tag)
            return entry->d_val;
    return 0;
}

/* glibc adds the base to some of these addresses in place, and musl to none. */
static const char *module_table(const Module *module, int64_t tag) {
    uintptr_t address = module_value(module, tag);
    return pointer_to(address && address < module->base ? address + module->base : address);
}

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
            handle = open_in(getenv("LD_LIBRARY_PATH"), NULL, name, flags);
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

/* The name of the module's version number `index`, or NULL. Number 1 is the file's own name. */
static const char *version_name(const Module *module, unsigned index) {
    for (const char *at = module_table(module, DT_VERDEF); at;) {
        const Elf64_Verdef *version = (const void *)at;
        const Elf64_Verdaux *name = (const void *)(at + version->vd_aux);
        if (version->vd_ndx == index)
            return module_table(module, DT_STRTAB) + name->vda_name;
        at = version->vd_next ? at + version->vd_next : NULL;
    }
    return NULL;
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
    if (!plain)
        return version ? dlvsym(scope, name, version) : NULL;
    Module definer = module_of((uintptr_t)plain);
    const char *wanted = version ? version : version_name(&definer, 2);
    const void *exact = wanted ? dlvsym(scope, name, wanted) : NULL;
    if (exact && rank_of(exact) == definer.rank)
        return exact;
    return version && has_version(scope, name, &definer) ? exact : plain;
}

#endif

/*
 * As written, the library would be visible to everyone if the output is, and would see the output
 * in any case. dlopen can show it the output only by showing it to everyone.
 */
static int prepare_scope(const Module *self, const TableFunction *function) {
    if (self->apart)
        return 0; /* glibc crashes on RTLD_GLOBAL there */
    if (self->rank == 0)
        return RTLD_GLOBAL;
    if (function->calls_back) {
        dlopen(self->path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
        return RTLD_GLOBAL;
    }
    const char *exported = text_if_any(asneeded_table.exported);
    const void *seen = exported ? dlsym(dlopen(NULL, RTLD_LAZY), exported) : NULL;
    return seen && rank_of(seen) == self->rank ? RTLD_GLOBAL : 0;
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

typedef struct {
    const Module *self;
    const char *name;
} Need;

/* Stops with 1 at a module that needs the name, or with -1 at the output. */
static int visit_needs(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    const Need *need = data;
    Module module = {.base = info->dlpi_addr, .dynamic = dynamic_of(info)};
    if (module.dynamic == need->self->dynamic)
        return -1;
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
static bool comes_first(const Module *self, const void *definition) {
    Module definer = module_of((uintptr_t)definition);
    Need need = {self, file_name(definer.path)};
    return definer.rank < self->rank ||
           definer.rank < module_of((uintptr_t)__errno_location).rank ||
           dl_iterate_phdr(visit_needs, &need) == 1;
}

/* Not by dprintf, which is also a common name for a program's own debugging function. */
__attribute__((noreturn)) static void die(const char *name, const char *library,
                                          const char *problem, const char *detail) {
    const char *parts[] = {"cannot call ", name, ": the deferred library ", library, problem,
                           detail,         "\n"};
    enum { PARTS = sizeof parts / sizeof *parts };
    struct iovec line[PARTS];
    for (size_t i = 0; i < PARTS; i++)
        line[i] = (struct iovec){parts[i], strlen(parts[i])};
    writev(2, line, PARTS);
    _exit(127);
}

static const void *bind_function(const TableFunction *function) {
    const char *name = text_at(function->name), *version = text_if_any(function->version);
    const char *library = text_at(function->library);
    Module self = module_of((uintptr_t)&asneeded_table);
    int flags = RTLD_LAZY | prepare_scope(&self, function);

    /* It is loaded even if a preloaded function wins, since that may go on with RTLD_NEXT. */
    void *handle = open_library(&self, library, flags);
    const void *other = find_in(RTLD_DEFAULT, name, version);
    if (other && comes_first(&self, other))
        return other;
    const void *own = handle ? find_in(handle, name, version) : NULL;
    if (own || (handle && other))
        return own ? own : other;
    if (!handle && function->fallback)
        return asneeded_fallbacks + (size_t)FALLBACK_SIZE * (function->fallback - 1);

    if (handle && version)
        die(name, library, " does not define it in version ", version);
    if (handle)
        die(name, library, " does not define it", "");
    /* The lookup above has replaced the message of the first try. */
    const char *cause = open_library(&self, library, flags) ? NULL : dlerror();
    die(name, library, " cannot be loaded: ", cause ? cause : "it was not there a moment ago");
}

const void *asneeded_resolve(uint32_t index) {
    int saved = *__errno_location();
    const void *address = bind_function(&asneeded_table.functions[index]);
    dlerror(); /* the program is not to find an error of ours there */
    __atomic_store_n(&asneeded_slots[index], address, __ATOMIC_RELEASE);
    *__errno_location() = saved;
    return address;
}
