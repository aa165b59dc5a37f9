/* The files that the process has loaded. */
#ifndef ASNEEDED_DEFER_RUNTIME_MODULES_H
#define ASNEEDED_DEFER_RUNTIME_MODULES_H

#include "system.h"

#include <stdbool.h>

/* A loaded file. */
typedef struct {
    uintptr_t inside; /* the address by which it was found */
    size_t rank;      /* in the order of loading; the program's is 0 */
    uintptr_t base;
    const char *path;
    const Elf64_Dyn *dynamic;
    bool read_only; /* the loader has protected `inside` after relocating it */
    bool apart;     /* it is in a namespace of dlmopen's, where the first file is not the program */
} Module;

static const void *pointer_to(uintptr_t address) {
    return (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static const Elf64_Dyn *dynamic_of(const struct dl_phdr_info *info) {
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            return pointer_to(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    return NULL;
}

static bool segment_holds(const struct dl_phdr_info *info, uint32_t type, uintptr_t address) {
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        if (segment->p_type == type &&
            address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static int visit_module(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    Module *module = data;
    if (module->rank == 0)
        module->apart = !MUSL && *info->dlpi_name;
    if (!segment_holds(info, PT_LOAD, module->inside)) {
        module->rank++;
        return 0;
    }
    module->base = info->dlpi_addr;
    module->path = info->dlpi_name;
    module->dynamic = dynamic_of(info);
    module->read_only = segment_holds(info, PT_GNU_RELRO, module->inside);
    return 1;
}

static Module module_of(uintptr_t address) {
    Module module = {.inside = address, .path = ""};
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

static Module module_of_handle(void *handle) {
    struct link_map *map = NULL;
    dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map);
    return (Module){.base = map->l_addr, .path = map->l_name, .dynamic = map->l_ld};
}

static Module module_of_libc(void) {
    return module_of((uintptr_t)__errno_location);
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#endif
