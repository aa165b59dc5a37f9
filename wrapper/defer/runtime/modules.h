/* The files that the process has loaded. */
#ifndef ASNEEDED_DEFER_RUNTIME_MODULES_H
#define ASNEEDED_DEFER_RUNTIME_MODULES_H

#include "system.h"

/* A loaded file. Where a search finds none, it has no `dynamic`, and its rank follows all others.
 */
typedef struct {
    size_t rank; /* in the order of loading; the program's is 0 */
    uintptr_t base;
    const char *path;
    const Elf64_Dyn *dynamic;
    const Elf64_Phdr *segments;
    size_t segment_count;
    bool apart; /* it is in a namespace of dlmopen's, where the first file is not the program */
} Module;

static void *pointer_to(uintptr_t address) {
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static uintptr_t word_at(uintptr_t place) {
    uintptr_t word = 0;
    __builtin_memcpy(&word, pointer_to(place), sizeof word);
    return word;
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const Elf64_Phdr *module_segment(const Module *module, uint32_t type) {
    for (size_t i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == type)
            return &module->segments[i];
    return NULL;
}

static bool module_holds(const Module *module, uintptr_t address) {
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        if (segment->p_type == PT_LOAD &&
            address - module->base - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static uintptr_t module_value(const Module *module, int64_t tag) {
    for (const Elf64_Dyn *entry = module->dynamic; entry && entry->d_tag; entry++)
        if (entry->d_tag == tag)
            return entry->d_val;
    return 0;
}

/* glibc adds the base to some of these addresses in place, and musl to none. */
static const void *module_table(const Module *module, int64_t tag) {
    uintptr_t address = module_value(module, tag);
    return pointer_to(address && address < module->base ? address + module->base : address);
}

static const char *module_text(const Module *module, uint64_t offset) {
    return (const char *)module_table(module, DT_STRTAB) + offset;
}

typedef bool ModuleTest(const Module *module, const void *wanted);

typedef struct {
    ModuleTest *test;
    const void *wanted;
    size_t first; /* rank */
    Module module;
} ModuleSearch;

static int visit_module(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    ModuleSearch *search = data;
    Module *module = &search->module;
    if (module->rank == 0)
        module->apart = !MUSL && *info->dlpi_name;
    if (module->rank < search->first) {
        module->rank++;
        return 0;
    }
    module->base = info->dlpi_addr;
    module->path = info->dlpi_name;
    module->segments = info->dlpi_phdr;
    module->segment_count = info->dlpi_phnum;
    const Elf64_Phdr *dynamic = module_segment(module, PT_DYNAMIC);
    module->dynamic = dynamic ? pointer_to(module->base + dynamic->p_vaddr) : NULL;
    if (search->test(module, search->wanted))
        return 1;
    *module = (Module){module->rank + 1, .path = "", .apart = module->apart};
    return 0;
}

/* The first that passes the test, from this rank on. */
static Module module_from(size_t first, ModuleTest *test, const void *wanted) {
    ModuleSearch search = {test, wanted, first, {.path = ""}};
    dl_iterate_phdr(visit_module, &search);
    return search.module;
}

static Module module_where(ModuleTest *test, const void *wanted) {
    return module_from(0, test, wanted);
}

static bool holds_address(const Module *module, const void *address) {
    return module_holds(module, (uintptr_t)address);
}

static Module module_of(uintptr_t address) {
    return module_where(holds_address, pointer_to(address));
}

static bool has_name(const Module *module, const void *name) {
    uintptr_t soname = module_value(module, DT_SONAME);
    return !strcmp(soname ? module_text(module, soname) : file_name(module->path), name);
}

/* The one that a DT_NEEDED entry with this text stands for. */
__attribute__((unused)) static Module module_named(const char *name) {
    return module_where(has_name, file_name(name));
}

static bool module_needs(const Module *module, const void *name) {
    const char *names = module_text(module, 0);
    for (const Elf64_Dyn *entry = module->dynamic; entry && entry->d_tag; entry++)
        if (entry->d_tag == DT_NEEDED && !strcmp(file_name(names + entry->d_val), name))
            return true;
    return false;
}

static Module module_needing(const char *name) {
    return module_where(module_needs, name);
}

static struct link_map *link_map_of(void *handle) {
    struct link_map *map = NULL;
    dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map);
    return map;
}

/* Without its rank and its segments, since a search of all modules takes far longer. */
static Module module_of_handle(void *handle) {
    const struct link_map *map = link_map_of(handle);
    return (Module){.base = map->l_addr, .path = map->l_name, .dynamic = map->l_ld};
}

/* A range of addresses. */
typedef struct {
    uintptr_t start, size;
} Span;

static bool span_holds(Span span, uintptr_t address) {
    return address - span.start < span.size;
}

/* A part of the module that usually has all its code, which lies between these tables. */
static Span module_core(const Module *module) {
    uintptr_t start = (uintptr_t)module_table(module, DT_RELA), end = (uintptr_t)module->dynamic;
    return start && start < end ? (Span){start, end - start} : (Span){0};
}

static int count_module(struct dl_phdr_info *info, size_t size, void *count) {
    (void)info;
    (void)size;
    ++*(size_t *)count;
    return 0;
}

static size_t module_count(void) {
    size_t count = 0;
    dl_iterate_phdr(count_module, &count);
    return count;
}

/* The body of the note of sections.inc, or NULL. NOTE_FOLLOW is the offset of its last field. */
enum { NOTE_FOLLOW = 16 };
static const char *module_note(const Module *module) {
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        const char *at = pointer_to(module->base + segment->p_vaddr), *end = at + segment->p_memsz;
        for (; segment->p_type == PT_NOTE && end - at >= 48; at += 4) {
            const uint32_t *header = (const void *)at;
            if (header[0] == 9 && header[1] == 24 && header[2] == 1 && !strcmp(at + 12, "asneeded"))
                return at + 24;
        }
    }
    return NULL;
}

static bool is_definition(const Module *module, const Elf64_Sym *symbol, const char *name) {
    return symbol->st_shndx != SHN_UNDEF && !strcmp(module_text(module, symbol->st_name), name);
}

/* The module's own definition of a name, in any version; or NULL. */
__attribute__((unused)) static const Elf64_Sym *module_definition(const Module *module,
                                                                  const char *name) {
    const Elf64_Sym *symbols = module_table(module, DT_SYMTAB);
    const uint32_t *old = module_table(module, DT_HASH), *gnu = module_table(module, DT_GNU_HASH);
    for (uint32_t i = 1; !gnu && old && i < old[1]; i++)
        if (is_definition(module, &symbols[i], name))
            return &symbols[i];
    if (!gnu || !gnu[0])
        return NULL;
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    const uint32_t *buckets = gnu + 4 + 2 * (size_t)gnu[2], *chains = buckets + gnu[0];
    for (uint32_t i = buckets[hash % gnu[0]]; i; i = chains[i - gnu[1]] & 1 ? 0 : i + 1)
        if (is_definition(module, &symbols[i], name))
            return &symbols[i];
    return NULL;
}

/* The pages that the loader has made read-only after relocating the module. */
static Span module_relro(const Module *module) {
    const Elf64_Phdr *segment = module_segment(module, PT_GNU_RELRO);
    if (!segment)
        return (Span){0};
    uintptr_t mask = ~(getauxval(AT_PAGESZ) - 1), start = module->base + segment->p_vaddr;
    return (Span){start & mask, ((start + segment->p_memsz) & mask) - (start & mask)};
}

#endif
