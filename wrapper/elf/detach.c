/*
 * Prepares the imports that defer/runtime/relocate.h binds, which says what each edit is for. Only
 * 64-bit, little-endian files come here.
 */
#include "elf/analysis.h"
#include "elf/edit.h"
#include "elf/image.h"
#include "elf/patch.h"

#include <stddef.h>

typedef struct {
    Patches *patches;
    const Elf64_Sym *symbols;
    size_t count;
    const DetachedImport **detached; /* for each symbol, or NULL; an alias shares its copy's */
    uint64_t stubs, stub_size;       /* 0 if the stubs are not in this file */
} Detacher;

/* The note of runtime/sections.inc has a distance to the first stub, and the size of each. */
static void find_stubs(Detacher *detacher) {
    static const char header[] = "\11\0\0\0\30\0\0\0\1\0\0\0asneeded\0\0\0";
    Image *image = detacher->patches->image;
    EACH (segment, image->segments) {
        const char *notes =
            segment->p_type == PT_NOTE
                ? image_file_bytes(image, image->scratch, segment->p_offset, segment->p_filesz)
                : NULL;
        const char *note = notes ? memmem(notes, segment->p_filesz, header, sizeof header) : NULL;
        if (!note)
            continue;
        uint64_t body = segment->p_vaddr + (uint64_t)(note - notes) + sizeof header;
        detacher->stubs = body + patch_read_number(image, body, 8);
        detacher->stub_size = patch_read_number(image, body + 8, 8);
    }
}

/* A linker exports a copy under each name that the library has for the variable. */
static void detach_copy(Detacher *detacher, const DetachedImport *import) {
    const Elf64_Sym *copy = &detacher->symbols[import->symbol];
    for (size_t i = 0; i < detacher->count; i++) {
        const Elf64_Sym *symbol = &detacher->symbols[i];
        if (symbol->st_shndx != copy->st_shndx || symbol->st_value != copy->st_value ||
            ELF64_ST_TYPE(symbol->st_info) != ELF64_ST_TYPE(copy->st_info))
            continue;
        detacher->detached[i] = import;
        patch_remove_version(detacher->patches, i);
        if (!import->private)
            continue;
        uint64_t entry = patch_symbol_address(detacher->patches->image, i);
        patch_weaken_import(detacher->patches, i, ELF64_ST_TYPE(symbol->st_info));
        patch_number(detacher->patches, entry + offsetof(Elf64_Sym, st_shndx), 2, SHN_UNDEF);
        patch_number(detacher->patches, entry + offsetof(Elf64_Sym, st_value), 8, 0);
    }
}

static void detach_relocation(const Detacher *detacher, uint64_t address, Elf64_Rela entry) {
    uint64_t index = ELF64_R_SYM(entry.r_info);
    const DetachedImport *import = index < detacher->count ? detacher->detached[index] : NULL;
    if (!import)
        return;
    RelocationTypes types = imports_relocation_types(detacher->patches->image->target);
    if (ELF64_R_TYPE(entry.r_info) == types.copy) {
        entry.r_info = ELF64_R_INFO(index, 0);
    } else if (import->private) {
        entry.r_info = ELF64_R_INFO(0, types.relative);
        entry.r_addend += (int64_t)detacher->symbols[index].st_value;
    } else if (import->stub != SIZE_MAX && detacher->stubs && !entry.r_addend &&
               ELF64_R_TYPE(entry.r_info) != types.jump_slot) {
        entry.r_info = ELF64_R_INFO(index, types.relative);
        entry.r_addend = (int64_t)(detacher->stubs + import->stub * detacher->stub_size);
    } else {
        return;
    }
    patch_number(detacher->patches, address + offsetof(Elf64_Rela, r_info), 8, entry.r_info);
    patch_number(detacher->patches, address + offsetof(Elf64_Rela, r_addend), 8,
                 (uint64_t)entry.r_addend);
}

void patch_plan_detaching(Patches *patches, const void *context) {
    const Detaching *detaching = context;
    Image *image = patches->image;
    size_t count = detaching->symbol_count;
    Detacher detacher = {patches, image_array(image, image_tag(image, DT_SYMTAB), count, ELF_T_SYM),
                         count,
                         .detached = NEW_ARRAY(image->scratch, const DetachedImport *, count)};
    if (!detacher.symbols)
        return;
    find_stubs(&detacher);
    EACH (import, detaching->imports) {
        const Elf64_Sym *symbol = &detacher.symbols[import->symbol];
        detacher.detached[import->symbol] = import;
        if (symbol->st_shndx != SHN_UNDEF)
            detach_copy(&detacher, import);
        else
            patch_weaken_import(patches, import->symbol, ELF64_ST_TYPE(symbol->st_info));
    }
    Relocations relocations = image_relocations(image, false);
    for (size_t i = 0; i < relocations.len; i++)
        detach_relocation(&detacher, image_tag(image, DT_RELA) + i * sizeof(Elf64_Rela),
                          relocations.at[i]);
}
