/* The output's table, the slots that its stubs jump through, and how the resolver reports. */
#ifndef ASNEEDED_DEFER_RUNTIME_IMPORTS_H
#define ASNEEDED_DEFER_RUNTIME_IMPORTS_H

#include "modules.h"
#include "table.h"

extern const Table asneeded_table HIDDEN;
extern const void *const asneeded_fallbacks[] HIDDEN;
extern LibraryState asneeded_memory[] HIDDEN;
extern const void *asneeded_slots[] HIDDEN;
extern const char asneeded_stubs_start[] HIDDEN, asneeded_stubs_end[] HIDDEN;

static const char *text_at(uint32_t offset) {
    return (const char *)&asneeded_table + offset;
}

static const char *text_if_any(uint32_t offset) {
    return offset ? text_at(offset) : NULL;
}

static const char *next_text(const char *text) {
    return text + strlen(text) + 1;
}

static const TableImport *import_at(size_t index) {
    return (const TableImport *)(asneeded_table.libraries + asneeded_table.library_count) + index;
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

/* With the status that the loader gives when it cannot bind a symbol. */
__attribute__((noreturn)) static void die(const char *const parts[MOST_PARTS]) {
    say(parts);
    _exit(127);
}

/*
 * The first attempt to load a library decides for all its imports and for good, so that real and
 * made-up results never mix. A LoadResult is one word: 0 before that, then dlopen's handle, or the
 * address of a text that says why the library is absent, plus ABSENT.
 */
typedef uint64_t LoadResult;
enum { ABSENT = 1 };

static LoadResult load_result(size_t library) {
    return __atomic_load_n(&asneeded_memory[library].load_result, __ATOMIC_ACQUIRE);
}

static void *handle_of(LoadResult result) {
    return result & ABSENT ? NULL : pointer_to(result);
}

/* NULL while the slot still leads to the resolver. */
static const void *slot_value(size_t index) {
    const char *value = __atomic_load_n(&asneeded_slots[index], __ATOMIC_ACQUIRE);
    return value >= asneeded_stubs_start && value < asneeded_stubs_end ? NULL : value;
}

/*
 * Read-only slots are never made writable: an edited copy of their pages takes their place. If that
 * fails, or another thread's copy undoes it, the next call is simply resolved again.
 */
static size_t slots_size(void) {
    size_t page = getauxval(AT_PAGESZ);
    return (asneeded_table.import_count * sizeof *asneeded_slots + page - 1) / page * page;
}

/* The slots themselves or a copy of them, to be passed to slots_commit; or NULL. */
static const void **slots_edit(void) {
    if (!BIND_NOW)
        return asneeded_slots;
    Module holder = module_of((uintptr_t)asneeded_slots);
    if (!span_holds(module_relro(&holder), (uintptr_t)asneeded_slots))
        return asneeded_slots;
    size_t size = slots_size();
    const void **copy =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if ((intptr_t)copy == -1)
        return NULL;
    for (size_t i = 0; i < size / sizeof *copy; i++)
        copy[i] = __atomic_load_n(&asneeded_slots[i], __ATOMIC_RELAXED);
    return copy;
}

static void slots_commit(const void **edited) {
    if (!BIND_NOW || edited == asneeded_slots)
        return;
    size_t size = slots_size();
    void *copy = (void *)edited;
    if (mprotect(copy, size, PROT_READ) != 0 ||
        (intptr_t)mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, asneeded_slots) == -1)
        munmap(copy, size);
}

#endif
