/*
 * This file is not a part of asneeded. It is compiled into each output that defers a library, where
 * it loads the library, at start or at a stub's first call, and binds each function as the loader
 * would have. It takes no lock: threads that race come to the same verdict and store the same
 * address, and a library's constructor may come back here.
 *
 * LIBRARIES  how many the table has.
 * AT_START   whether any of them is loaded at start.
 * PROGRAM    whether the output is a program.
 * FORWARDER  whether the stubs are exported, from a library that acts for the file that needs it.
 * BIND_NOW   whether the output is linked with -z now.
 * MUSL       whether the C library is musl.
 */
#ifndef LIBRARIES /* for the linter */
#define LIBRARIES 1
#define AT_START 1
#define PROGRAM 1
#define FORWARDER 0
#define BIND_NOW 1
#define MUSL 0
#endif

#define HIDDEN __attribute__((visibility("hidden")))
#define IN_SECTION(name) __attribute__((section(name), used))

#include "lookup.h"
#include "slots.h"
#include "table.h"

extern const Table asneeded_table HIDDEN;
extern const void *const asneeded_fallbacks[] HIDDEN;

const void *asneeded_resolve(uint32_t index) HIDDEN;

/*
 * The first attempt to load a library decides for all its functions and for good, so that real and
 * made-up results never mix. A verdict is one word: 0 before that, then dlopen's handle, or the
 * address of a text that says why the library is absent, plus ABSENT.
 */
typedef uintptr_t Verdict;
enum { ABSENT = 1 };
static Verdict verdicts[LIBRARIES];

static void *handle_of(Verdict verdict) {
    return verdict & ABSENT ? NULL : (void *)verdict; /* NOLINT(performance-no-int-to-ptr) */
}

static const char *cause_of(Verdict verdict) {
    return verdict == ABSENT ? "out of memory" : pointer_to(verdict - ABSENT);
}

static Verdict absent(const char *cause, const char *detail) {
    char *text = NULL;
    return asprintf(&text, "%s%s", cause, detail ? detail : "") < 0 ? ABSENT
                                                                    : (Verdict)text + ABSENT;
}

static const char *text_at(uint32_t offset) {
    return (const char *)&asneeded_table + offset;
}

static const char *text_if_any(uint32_t offset) {
    return offset ? text_at(offset) : NULL;
}

static const TableFunction *function_at(size_t index) {
    return (const TableFunction *)(asneeded_table.libraries + LIBRARIES) + index;
}

static Module module_of_output(void) {
    static uintptr_t user;
    uintptr_t known = __atomic_load_n(&user, __ATOMIC_RELAXED);
    Module self = module_of(known ? known : (uintptr_t)&asneeded_table);
    if (!FORWARDER || known)
        return self;
    Need need = {&self, file_name(self.path), NULL};
    if (dl_iterate_phdr(visit_needs, &need) != 1)
        return self;
    __atomic_store_n(&user, (uintptr_t)need.user, __ATOMIC_RELAXED);
    return module_of((uintptr_t)need.user);
}

/* Not by dprintf, which is also a common name for a program's own debugging function. */
enum { MOST_PARTS = 8 };
static void say(const char *const parts[MOST_PARTS]) {
    struct iovec line[MOST_PARTS + 1];
    int count = 0;
    for (; count < MOST_PARTS && parts[count]; count++)
        line[count] = (struct iovec){parts[count], strlen(parts[count])};
    line[count] = (struct iovec){"\n", 1};
    writev(2, line, count + 1);
}

/* `function` is the one that was called, or NULL at start. */
static void trace(const Module *self, const char *library, const char *function, Verdict verdict) {
    const char *wanted = getauxval(AT_SECURE) ? NULL : getenv("ASNEEDED_TRACE");
    if (!wanted || !*wanted || !strcmp(wanted, "0"))
        return;
    void *handle = handle_of(verdict);
    const char *parts[MOST_PARTS] = {"asneeded: ",
                                     self->rank == 0 ? "the program" : file_name(self->path),
                                     handle ? " loads " : " does without ",
                                     handle ? module_of_handle(handle).path : library,
                                     function ? " for " : " at ",
                                     function ? function : "start",
                                     handle ? "" : ": ",
                                     handle ? "" : cause_of(verdict)};
    say(parts);
}

/*
 * As written, the library would be visible to everyone if the output is, and would see the output
 * in any case. dlopen can show it the output only by showing it to everyone.
 */
static int prepare_scope(const Module *self, const TableLibrary *library) {
    if (self->apart)
        return 0; /* glibc crashes on RTLD_GLOBAL there */
    if (self->rank == 0)
        return RTLD_GLOBAL;
    if (library->makes_global) {
        dlopen(self->path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
        return RTLD_GLOBAL;
    }
    const char *exported = text_if_any(asneeded_table.exported);
    const void *seen = exported ? dlsym(dlopen(NULL, RTLD_LAZY), exported) : NULL;
    return seen && rank_of(seen) == self->rank ? RTLD_GLOBAL : 0;
}

static Verdict try_to_load(const Module *self, const TableLibrary *library) {
    if (library->condition && !open_library(self, text_at(library->condition), RTLD_LAZY))
        return absent("", dlerror());
    void *handle =
        open_library(self, text_at(library->name), RTLD_LAZY | prepare_scope(self, library));
    if (!handle)
        return absent("", dlerror());
    Module module = module_of_handle(handle);
    for (const char *version = text_at(library->versions); *version; version += strlen(version) + 1)
        if (lacks_version(&module, version))
            return absent("it lacks the version ", version);
    return (Verdict)handle;
}

/* Stores the verdict unless there is one already, which it then returns. */
static Verdict record_first(Verdict *place, Verdict verdict) {
    Verdict earlier = 0;
#ifdef __aarch64__
    /* Compilers would call a helper in libgcc, which the line may not have. */
    unsigned lost = 0;
    __asm__ volatile("1: ldaxr %0, %2; cbnz %0, 2f; stlxr %w1, %3, %2; cbnz %w1, 1b; 2:"
                     : "=&r"(earlier), "=&r"(lost), "+Q"(*place)
                     : "r"(verdict)
                     : "memory");
#else
    earlier = __sync_val_compare_and_swap(place, 0, verdict);
#endif
    return earlier;
}

static Verdict verdict_on(const Module *self, size_t index, const char *function) {
    Verdict earlier = __atomic_load_n(&verdicts[index], __ATOMIC_ACQUIRE);
    if (earlier)
        return earlier;
    const TableLibrary *library = &asneeded_table.libraries[index];
    Verdict verdict = try_to_load(self, library);
    earlier = record_first(&verdicts[index], verdict);
    if (earlier)
        return earlier;
    trace(self, text_at(library->name), function, verdict);
    return verdict;
}

/* NULL if a call has to end the process. `handle` is NULL if the library counts as absent. */
static const void *address_of(const Module *self, const TableFunction *function, void *handle) {
    const char *name = text_at(function->name), *version = text_if_any(function->version);
    const void *own =
        handle ? find_in(handle, name, version) : asneeded_fallbacks[function->fallback];
    const void *other = find_in(RTLD_DEFAULT, name, version);
    if (!other || other == own)
        return own;
    if (handle && !own)
        return other;
    /* Another file may have loaded the very library that counts as absent here. */
    Module definer = module_of((uintptr_t)other);
    const char *library = text_at(asneeded_table.libraries[function->library].name);
    bool is_library = !strcmp(file_name(definer.path), file_name(library));
    return !is_library && comes_first(self, &definer) ? other : own;
}

__attribute__((noreturn)) static void die(const TableFunction *function, Verdict verdict) {
    const char *version = text_if_any(function->version);
    const char *parts[MOST_PARTS] = {"cannot call ",
                                     text_at(function->name),
                                     ": the deferred library ",
                                     text_at(asneeded_table.libraries[function->library].name),
                                     verdict & ABSENT ? " cannot be loaded: "
                                                      : " does not define it",
                                     verdict & ABSENT ? cause_of(verdict)
                                     : version        ? " in version "
                                                      : "",
                                     verdict & ABSENT ? NULL : version,
                                     NULL};
    say(parts);
    _exit(127);
}

/*
 * glibc makes a plugin global only after its constructors, so what it loads at start cannot know
 * yet whether it is to be global too. That is seen to at the first calls.
 */
static bool may_become_global(const Module *self, const TableLibrary *library) {
    return !PROGRAM && !MUSL && library->at_start && !self->apart;
}

static void follow_into_global_scope(const Module *self, const TableLibrary *library) {
    void *again = prepare_scope(self, library)
                      ? dlopen(text_at(library->name), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL)
                      : NULL;
    if (again)
        dlclose(again);
}

/* The library is loaded even if a preloaded function wins, since that may go on with RTLD_NEXT. */
const void *asneeded_resolve(uint32_t index) {
    int saved = *__errno_location();
    const TableFunction *function = function_at(index);
    Module self = module_of_output();
    Verdict verdict = verdict_on(&self, function->library, text_at(function->name));
    const TableLibrary *library = &asneeded_table.libraries[function->library];
    if (handle_of(verdict) && may_become_global(&self, library))
        follow_into_global_scope(&self, library);
    const void *address = address_of(&self, function, handle_of(verdict));
    if (!address)
        die(function, verdict);
    set_slots(index, &address, 1);
    dlerror(); /* the program is not to find an error of ours there */
    *__errno_location() = saved;
    return address;
}

#if AT_START
/* No call comes to the resolver after this, so each is as safe in a signal handler as it was. */
static void bind_all(const Module *self, const TableLibrary *library, void *handle) {
    enum { BATCH = 512 };
    const void *addresses[BATCH];
    for (size_t done = 0, count = 0; done < library->count; done += count) {
        for (count = 0; count < BATCH && done + count < library->count; count++)
            addresses[count] = address_of(self, function_at(library->first + done + count), handle);
        set_slots(library->first + done, addresses, count);
    }
}

/* glibc runs the constructors of the last library first, and musl those of the first. */
static void load_at_start(void) {
    static bool done;
    if (done)
        return;
    done = true;
    int saved = *__errno_location();
    Module self = module_of_output();
    for (size_t turn = 0; turn < LIBRARIES; turn++) {
        size_t index = MUSL ? turn : LIBRARIES - 1 - turn;
        const TableLibrary *library = &asneeded_table.libraries[index];
        if (!library->at_start)
            continue;
        void *handle = handle_of(verdict_on(&self, index, NULL));
        if (!handle || !may_become_global(&self, library) || prepare_scope(&self, library))
            bind_all(&self, library, handle);
    }
    dlerror();
    *__errno_location() = saved;
}

IN_SECTION(".init_array.00000") static void (*first_constructor)(void) = load_at_start;
#endif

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
    for (size_t i = 0; i < LIBRARIES; i++)
        if (handle_of(verdicts[i]))
            dlclose(handle_of(verdicts[i]));
}

IN_SECTION(".fini_array.00000") static void (*last_destructor)(void) = unload;
#endif
