/*
 * This file is not a part of asneeded. It is compiled into each output that defers a library, where
 * it loads the library, at start or at a stub's first call, and binds each import as the loader
 * would have. It takes no lock: threads that race come to the same result and store the same
 * addresses, and a library's constructor may come back here.
 *
 * AT_START   whether any library is loaded at start.
 * PROGRAM    whether the output is a program.
 * SEPARATE_FILE  whether the stubs are exported, from a library that acts for the file that needs
 * it. BIND_NOW   whether the output is linked with -z now. MUSL       whether the C library is
 * musl.
 */
#ifndef AT_START /* for the linter */
#define AT_START 1
#define PROGRAM 1
#define SEPARATE_FILE 0
#define BIND_NOW 1
#define MUSL 0
#endif

#define IN_SECTION(name) __attribute__((section(name), used))

#include "imports.h"
#include "lookup.h"
#include "open.h"
#if AT_START
#include "own_dlsym.h"
#include "relocate.h"
#endif

const void *asneeded_resolve(void **first_argument, const char *second, const char *third,
                             uint32_t index) HIDDEN;
void asneeded_follow(void) HIDDEN;

static const char *cause_of(LoadResult result) {
    return result == ABSENT ? "out of memory" : pointer_to(result - ABSENT);
}

static LoadResult absent(const char *cause, const char *detail) {
    char *text = NULL;
    return asprintf(&text, "%s%s", cause, detail ? detail : "") < 0 ? ABSENT
                                                                    : (uintptr_t)text + ABSENT;
}

static Module module_of_output(void) {
    static uintptr_t user;
    uintptr_t known = __atomic_load_n(&user, __ATOMIC_RELAXED);
    Module self = module_of(known ? known : (uintptr_t)&asneeded_table);
    if (!SEPARATE_FILE || known)
        return self;
    Module served = module_needing(file_name(self.path));
    if (!served.dynamic)
        return self;
    __atomic_store_n(&user, (uintptr_t)served.dynamic, __ATOMIC_RELAXED);
    return served;
}

/* `function` is the one that was called, or NULL at start. */
static void trace(const Module *self, const char *library, const char *function,
                  LoadResult result) {
    const char *wanted = getauxval(AT_SECURE) ? NULL : getenv("ASNEEDED_TRACE");
    if (!wanted || !*wanted || !strcmp(wanted, "0"))
        return;
    void *handle = handle_of(result);
    const char *parts[MOST_PARTS] = {"asneeded: ",
                                     self->rank == 0 ? "the program" : file_name(self->path),
                                     handle ? " loads " : " cannot load ",
                                     handle ? link_map_of(handle)->l_name : library,
                                     function ? " for " : " at ",
                                     function ? function : "start",
                                     handle ? "" : ": ",
                                     handle ? "" : cause_of(result)};
    say(parts);
}

static bool is_global(const Module *self) {
    static bool known;
    const char *exported = text_if_any(asneeded_table.exported);
    if (self->rank == 0 ||
        (!__atomic_load_n(&known, __ATOMIC_RELAXED) && exported &&
         module_holds(self, (uintptr_t)dlsym(dlopen(NULL, RTLD_LAZY), exported))))
        __atomic_store_n(&known, true, __ATOMIC_RELAXED);
    return __atomic_load_n(&known, __ATOMIC_RELAXED);
}

/*
 * As written, the library would be visible to everyone if the output is, and would see the output
 * in any case. dlopen can show it the output only by showing it to everyone.
 */
static int prepare_scope(const Module *self, const TableLibrary *library) {
    if (self->apart)
        return 0; /* glibc crashes on RTLD_GLOBAL there */
    if (library->makes_global && self->rank > 0)
        dlopen(self->path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    return library->makes_global || is_global(self) ? RTLD_GLOBAL : 0;
}

/*
 * glibc makes a library global only after its constructors, so the libraries that those have loaded
 * at start are still local. The resolver that has opened it calls this function of each new module.
 */
void asneeded_follow(void) {
    Module self = AT_START && !PROGRAM && !MUSL ? module_of_output() : (Module){0};
    for (size_t i = 0; self.dynamic && i < asneeded_table.library_count; i++) {
        void *handle = asneeded_table.libraries[i].at_start ? handle_of(load_result(i)) : NULL;
        void *again = handle && is_global(&self) ? dlopen(link_map_of(handle)->l_name,
                                                          RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL)
                                                 : NULL;
        if (again)
            dlclose(again);
    }
}

static bool has_resolver(const Module *module, const void *unused) {
    (void)unused;
    return module_note(module);
}

/* For the modules from this rank on. */
static void make_followers_global(size_t rank) {
    for (Module module; (module = module_from(rank, has_resolver, NULL)).dynamic;) {
        const char *distance = module_note(&module) + NOTE_FOLLOW;
        uintptr_t follow = (uintptr_t)distance + word_at((uintptr_t)distance);
        ((void (*)(void))follow)(); /* NOLINT(performance-no-int-to-ptr) */
        rank = module.rank + 1;
    }
}

/* The loader would not have started the output with a library that lacks a version or a variable.
 */
static LoadResult check_library(const TableLibrary *library, void *handle) {
    Module module = module_of_handle(handle);
    for (const char *version = text_at(library->versions); *version; version = next_text(version))
        if (lacks_version(&module, version))
            return absent("it lacks the version ", version);
    for (size_t i = 0; library->flags & IMPORT_VARIABLE && i < library->count; i++) {
        const TableImport *import = import_at(library->first + i);
        if ((import->flags & (IMPORT_VARIABLE | IMPORT_WEAK)) == IMPORT_VARIABLE &&
            !find_in(handle, text_at(import->name), text_if_any(import->version)))
            return absent("it lacks the variable ", text_at(import->name));
    }
    return (uintptr_t)handle;
}

/*
 * Each library in the global scope slows the relocation of the next. So a shared output makes its
 * libraries global only when it has loaded all: they have to work in a local plugin in any case.
 */
static LoadResult try_to_load(const Module *self, const TableLibrary *library) {
    bool starting = library->at_start;
    if (library->condition && !open_library(self, text_at(library->condition), RTLD_LAZY))
        return absent("", dlerror());
    int scope = starting && self->rank > 0 && !MUSL ? 0 : prepare_scope(self, library);
    size_t loaded = scope && !starting && !MUSL ? module_count() : 0;
    void *handle = open_library(self, text_at(library->name), RTLD_LAZY | scope);
    if (handle && loaded)
        make_followers_global(loaded);
    return handle ? check_library(library, handle) : absent("", dlerror());
}

/* Stores the value if the place holds 0, and returns what it held. */
static uint64_t store_if_first(uint64_t *place, uint64_t value) {
    uint64_t earlier = 0;
#ifdef __aarch64__
    /* Compilers would call a helper in libgcc, which the line may not have. */
    unsigned lost = 0;
    __asm__ volatile("1: ldaxr %0, %2; cbnz %0, 2f; stlxr %w1, %3, %2; cbnz %w1, 1b; 2:"
                     : "=&r"(earlier), "=&r"(lost), "+Q"(*place)
                     : "r"(value)
                     : "memory");
#else
    earlier = __sync_val_compare_and_swap(place, 0, value);
#endif
    return earlier;
}

static LoadResult load_once(const Module *self, size_t index, const char *function) {
    LoadResult earlier = load_result(index);
    if (earlier)
        return earlier;
    const TableLibrary *library = &asneeded_table.libraries[index];
    LoadResult result = try_to_load(self, library);
    earlier = store_if_first(&asneeded_memory[index].load_result, result);
    if (earlier)
        return earlier;
    trace(self, text_at(library->name), function, result);
    return result;
}

/* Any exception that passes a "catch" calls a virtual function of the clause's typeinfo. */
static void make_typeinfo(const void **typeinfo, const char *class_name) {
    const void **vtable = dlsym(RTLD_DEFAULT, "_ZTVN10__cxxabiv117__class_type_infoE");
    if (vtable) {
        typeinfo[0] = vtable + 2;
        typeinfo[1] = class_name;
    }
}

static const void *substitute_for(const TableImport *import) {
    if (import->flags & IMPORT_WEAK)
        return NULL;
    if (import->fallback || !(import->flags & IMPORT_VARIABLE))
        return asneeded_fallbacks[import->fallback];
    void *zeros = (char *)asneeded_memory + import->zeros;
    if (!strncmp(text_at(import->name), "_ZTI", 4))
        make_typeinfo(zeros, text_at(import->name) + 4);
    return zeros;
}

/* A library as address_of needs it. Zeroed if it is absent. */
typedef struct {
    void *handle;
    Span core;
    bool has_versions;
} Opened;

static Opened opened_library(LoadResult result) {
    void *handle = handle_of(result);
    Module module = handle ? module_of_handle(handle) : (Module){0};
    return (Opened){handle, module_core(&module), module_value(&module, DT_VERDEF) != 0};
}

/* The definition in the library, unless another one comes first. NULL if there is none. */
static const void *address_of(const Module *self, const TableImport *import, Opened library) {
    const char *name = text_at(import->name), *version = text_if_any(import->version);
    void *scope = import->flags & IMPORT_IN_PROGRAM ? RTLD_NEXT : RTLD_DEFAULT;
    void *handle = library.handle;
    const void *first = dlsym(scope, name);
    bool unrivalled = !first || span_holds(library.core, (uintptr_t)first);
    if (first && unrivalled && !library.has_versions)
        return first;
    const void *own =
        handle && (version || !library.has_versions) ? find_exactly(handle, name, version) : NULL;
    if (!own)
        own = handle ? find_in(handle, name, version) : substitute_for(import);
    const void *other = unrivalled || first == own ? NULL : find_in(scope, name, version);
    if (!other || other == own)
        return own;
    if (handle && !own)
        return other;
    /* Another file may have loaded the very library that counts as absent here. */
    Module definer = module_of((uintptr_t)other);
    const char *wanted = text_at(asneeded_table.libraries[import->library].name);
    bool is_library = !strcmp(file_name(definer.path), file_name(wanted));
    return !is_library && comes_first(self, &definer) ? other : own;
}

static void bind_library(const Module *self, size_t index, const void **slots) {
    const TableLibrary *library = &asneeded_table.libraries[index];
    Opened opened = opened_library(load_result(index));
    for (size_t i = library->first; i < library->first + library->count; i++) {
        const void *address = address_of(self, import_at(i), opened);
        if (address)
            __atomic_store_n(&slots[i], address, __ATOMIC_RELEASE);
    }
}

/*
 * Loading allocates, so an allocator that calls a deferred library comes back here without end.
 * One thread at a time is watched, by the address of its errno: the resolver has no storage per
 * thread, since that would be allocated too.
 */
enum { DEEPEST_NESTING = 32 };
static uint64_t watched_thread;
static unsigned nesting;

static bool enter_loading(const TableImport *import) {
    uint64_t thread = (uintptr_t)__errno_location();
    uint64_t watched = store_if_first(&watched_thread, thread);
    if (watched && watched != thread)
        return false;
    if (++nesting > DEEPEST_NESTING)
        die((const char *[MOST_PARTS]){"cannot call ", text_at(import->name),
                                       ": loading the deferred library ",
                                       text_at(asneeded_table.libraries[import->library].name),
                                       " calls it again, probably from malloc"});
    return true;
}

static void leave_loading(void) {
    if (!--nesting)
        __atomic_store_n(&watched_thread, 0, __ATOMIC_RELEASE);
}

__attribute__((noreturn)) static void fail_call(const TableImport *import, LoadResult result) {
    const char *version = result & ABSENT ? NULL : text_if_any(import->version);
    die((const char *[MOST_PARTS]){"cannot call ", text_at(import->name), ": the deferred library ",
                                   text_at(asneeded_table.libraries[import->library].name),
                                   result & ABSENT ? " cannot be loaded: " : " does not define it",
                                   result & ABSENT ? cause_of(result)
                                   : version       ? " in version "
                                                   : "",
                                   version});
}

/* The library is loaded even if a preloaded function wins, since that may go on with RTLD_NEXT. */
static const void *resolve_call(const Module *self, size_t index) {
    const TableImport *import = import_at(index);
    bool watched = enter_loading(import);
    LoadResult result = load_once(self, import->library, text_at(import->name));
    const void **slots = slots_edit();
    if (slots) {
        bind_library(self, import->library, slots);
        slots_commit(slots);
    }
    const void *address = slot_value(index);
    if (!address)
        address = address_of(self, import, opened_library(result));
    if (!address)
        fail_call(import, result);
    if (watched)
        leave_loading();
    return address;
}

#if AT_START
static bool started, finished;

/* Binds and relocates each library that has been loaded at start, or has turned out absent. */
static void bind_loaded(const Module *self) {
    const void **slots = asneeded_table.import_count ? slots_edit() : asneeded_slots;
    if (!slots)
        die((const char *[MOST_PARTS]){"cannot bind a deferred library: out of memory"});
    for (size_t i = 0; i < asneeded_table.library_count; i++) {
        if (asneeded_table.libraries[i].at_start && load_result(i) && !asneeded_memory[i].bound) {
            bind_library(self, i, slots);
            asneeded_memory[i].bound = true;
        }
    }
    slots_commit(slots);
    relocate(self);
}

static const TableLibrary *load_in_turn(const Module *self, size_t turn) {
    size_t index = asneeded_table.libraries[turn].in_turn;
    if (asneeded_table.libraries[index].at_start)
        load_once(self, index, NULL);
    return &asneeded_table.libraries[index];
}

/* A constructor may call the output. The stubs serve for functions, but a variable must be bound.
 */
static void load_at_start(void) {
    if (started)
        return;
    started = true;
    int saved = *__errno_location();
    Module self = module_of_output();
    if (!SEPARATE_FILE && asneeded_table.relocated_count)
        relocate_in_place(&self, true);
    size_t loaded = module_count();
    for (size_t turn = 0; turn < asneeded_table.library_count; turn++)
        if (load_in_turn(&self, turn)->flags & (IMPORT_VARIABLE | IMPORT_WEAK))
            bind_loaded(&self);
    if (!MUSL && !self.apart && is_global(&self)) {
        if (self.rank > 0)
            asneeded_follow();
        make_followers_global(loaded);
    }
    bind_loaded(&self);
    __atomic_store_n(&finished, true, __ATOMIC_RELEASE);
    dlerror();
    *__errno_location() = saved;
}

IN_SECTION(".init_array.00000") static void (*first_constructor)(void) = load_at_start;

static const void *real_lookup(bool with_version) {
#if !MUSL
    if (with_version)
        return pointer_to((uintptr_t)dlvsym);
#endif
    (void)with_version;
    return pointer_to((uintptr_t)dlsym);
}

/*
 * A sanitizer or an allocator looks up libc's functions before a library can be loaded. So an early
 * lookup loads the libraries only if libc has been initialised, and if it would otherwise fail.
 */
static const void *resolve_lookup(void **handle, const char *name, const char *version) {
    bool early = !__atomic_load_n(&finished, __ATOMIC_ACQUIRE);
    if (early && (!environ || find_exactly(*handle, name, version)))
        return real_lookup(version != NULL);
    int saved = *__errno_location();
    Module self = module_of_output();
    for (size_t turn = 0; early && turn < asneeded_table.library_count; turn++)
        load_in_turn(&self, turn);
    *handle = handle_for_lookup(&self, *handle, name, version);
    dlerror();
    *__errno_location() = saved;
    return real_lookup(version != NULL);
}
#endif

/* A stub comes here with its index, and the first three arguments of the call. */
const void *asneeded_resolve(void **first_argument, const char *second, const char *third,
                             uint32_t index) {
#if AT_START
    if (index >= asneeded_table.import_count)
        return resolve_lookup(first_argument, second,
                              index - asneeded_table.import_count == STUB_DLVSYM ? third : NULL);
#endif
    (void)first_argument, (void)second, (void)third;
    int saved = *__errno_location();
    Module self = module_of_output();
    const void *address = resolve_call(&self, index);
    dlerror(); /* the program is not to find an error of ours there */
    *__errno_location() = saved;
    return address;
}

#if AT_START && PROGRAM && !MUSL
/*
 * For a glibc program a constructor is too late. __libc_start_main has by then registered the
 * handler that runs destructors, so the library's exit handlers would come before the program's
 * destructors. .preinit_array is too early: a dlopen there leaves the process with no environment,
 * and one with RTLD_GLOBAL crashes the loader. So the link has --wrap=__libc_start_main. Its seven
 * arguments differ between machines, and are only passed on.
 */
typedef int StartMain(void *, void *, void *, void *, void *, void *, void *);
StartMain __real___libc_start_main, __wrap___libc_start_main HIDDEN;

int __wrap___libc_start_main(void *a, void *b, void *c, void *d, void *e, void *f, void *g) {
    load_at_start();
    return __real___libc_start_main(a, b, c, d, e, f, g);
}
#endif

#if !PROGRAM && !MUSL
/* When a plugin is closed, its libraries go with it. At exit, glibc unloads nothing. */
static void unload(void) {
    for (size_t i = 0; i < asneeded_table.library_count; i++)
        if (handle_of(load_result(i)))
            dlclose(handle_of(load_result(i)));
}

IN_SECTION(".fini_array.00000") static void (*last_destructor)(void) = unload;
#endif
