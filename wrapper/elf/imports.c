#include "elf/analysis.h"
#include "elf/image.h"
#include "elf/tables.h"

RelocationTypes imports_relocation_types(Target target) {
    switch (target.wide && !target.big_endian ? target.machine : EM_NONE) {
    case EM_X86_64:
        return (RelocationTypes){R_X86_64_64, R_X86_64_COPY, R_X86_64_GLOB_DAT, R_X86_64_JUMP_SLOT,
                                 R_X86_64_RELATIVE};
    case EM_AARCH64:
        return (RelocationTypes){R_AARCH64_ABS64, R_AARCH64_COPY, R_AARCH64_GLOB_DAT,
                                 R_AARCH64_JUMP_SLOT, R_AARCH64_RELATIVE};
    case EM_PPC64:
        return (RelocationTypes){R_PPC64_ADDR64, R_PPC64_COPY, R_PPC64_GLOB_DAT, R_PPC64_JMP_SLOT,
                                 R_PPC64_RELATIVE};
    default:
        return (RelocationTypes){0};
    }
}

static bool lies_in(const Image *image, uint64_t address, uint32_t type, uint32_t flags) {
    EACH (segment, image->segments)
        if (segment->p_type == type && (segment->p_flags & flags) == flags &&
            address - segment->p_vaddr < segment->p_memsz)
            return true;
    return false;
}

Indexes imports_with_odd_relocations(Arena *arena, const char *path) {
    ImageFile file;
    Image *image = &file.image;
    RelocationTables tables =
        image_file_load(&file, path) ? relocations_read(image, true) : (RelocationTables){0};
    RelocationTypes types = imports_relocation_types(image->target);
    Indexes symbols = {0};
    for (const RelocationTable *table = tables.at; table < tables.at + tables.len; table++) {
        for (size_t i = 0; i < table->count; i++) {
            Relocation entry = relocation_at(table, i);
            bool usual = entry.type == types.absolute || entry.type == types.copy ||
                         entry.type == types.got || entry.type == types.jump_slot;
            if (entry.symbol && !(usual && lies_in(image, entry.address, PT_LOAD, PF_W)))
                PUSH(arena, &symbols, entry.symbol);
        }
    }
    image_file_close(&file);
    return symbols;
}

DataSymbol imports_variable(const char *path, size_t symbol) {
    ImageFile file;
    DataSymbol variable = {0};
    if (image_file_load(&file, path)) {
        GElf_Sym entry = image_symbol(&file.image, (uint32_t)symbol);
        variable =
            (DataSymbol){entry.st_size, !lies_in(&file.image, entry.st_value, PT_LOAD, PF_W) ||
                                            lies_in(&file.image, entry.st_value, PT_GNU_RELRO, 0)};
    }
    image_file_close(&file);
    return variable;
}
