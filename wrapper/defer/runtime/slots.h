/* The pointers that the stubs jump through. */
#ifndef ASNEEDED_DEFER_RUNTIME_SLOTS_H
#define ASNEEDED_DEFER_RUNTIME_SLOTS_H

#include "modules.h"

extern const void *asneeded_slots[] HIDDEN;

/* A NULL address leaves its slot as it is. */
static void fill(const void **slots, const void *const *addresses, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (addresses[i])
            __atomic_store_n(&slots[i], addresses[i], __ATOMIC_RELEASE);
}

/*
 * Read-only slots are never made writable: an edited copy of their pages takes their place. If that
 * fails, or another thread's copy undoes it, the next call is simply resolved again.
 */
static void set_slots(size_t first, const void *const *addresses, size_t count) {
    if (!BIND_NOW || !module_of((uintptr_t)asneeded_slots).read_only) {
        fill(asneeded_slots + first, addresses, count);
        return;
    }
    size_t in_page = getauxval(AT_PAGESZ) / sizeof *addresses, before = first % in_page;
    size_t copied = (before + count + in_page - 1) / in_page * in_page;
    size_t size = copied * sizeof *addresses;
    const void **pages = asneeded_slots + first - before;
    void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if ((intptr_t)copy == -1)
        return;
    fill((const void **)copy, pages, copied);
    fill((const void **)copy + before, addresses, count);
    if (mprotect(copy, size, PROT_READ) != 0 ||
        (intptr_t)mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, pages) == -1)
        munmap(copy, size);
}

#endif
