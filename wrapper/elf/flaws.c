/*
 * The tests follow glibc's open_verify, _dl_map_object_from_fd, elf_get_dynamic_info and
 * elf_machine_rela, and musl's map_library and do_relocs. The kernel maps a program, and reads less
 * of its header than glibc does of a library's.
 */
#include "elf/tables.h"

#include <inttypes.h>

/* The smallest that any machine has. */
enum { PAGE = 4096 };

enum { GLIBC = 1, MUSL = 2, BOTH = GLIBC | MUSL };

/* What else there is to know of a type of relocation, besides which loaders take it. */
enum { LAZY = 4, RELATIVE = 8, COPY = 16, INITIAL_EXEC = 32 };

/* clang-format off */
static const uint8_t x86_64_types[] = {
    [R_X86_64_64] = BOTH, [R_X86_64_PC32] = BOTH, [R_X86_64_COPY] = BOTH | COPY,
    [R_X86_64_GLOB_DAT] = BOTH, [R_X86_64_JUMP_SLOT] = BOTH | LAZY,
    [R_X86_64_RELATIVE] = BOTH | RELATIVE, [R_X86_64_32] = GLIBC, [R_X86_64_DTPMOD64] = BOTH,
    [R_X86_64_DTPOFF64] = BOTH, [R_X86_64_TPOFF64] = BOTH | INITIAL_EXEC,
    [R_X86_64_SIZE32] = GLIBC, [R_X86_64_SIZE64] = GLIBC, [R_X86_64_TLSDESC] = BOTH | LAZY,
    [R_X86_64_IRELATIVE] = GLIBC | LAZY, [R_X86_64_RELATIVE64] = GLIBC | RELATIVE,
};

static const uint8_t i386_types[] = {
    [R_386_32] = BOTH, [R_386_PC32] = BOTH, [R_386_COPY] = BOTH | COPY, [R_386_GLOB_DAT] = BOTH,
    [R_386_JMP_SLOT] = BOTH | LAZY, [R_386_RELATIVE] = BOTH | RELATIVE,
    [R_386_TLS_TPOFF] = BOTH | INITIAL_EXEC, [R_386_TLS_DTPMOD32] = BOTH,
    [R_386_TLS_DTPOFF32] = BOTH, [R_386_TLS_TPOFF32] = BOTH | INITIAL_EXEC, [R_386_SIZE32] = GLIBC,
    [R_386_TLS_DESC] = BOTH | LAZY, [R_386_IRELATIVE] = GLIBC | LAZY,
};

static const uint8_t aarch64_types[] = {
    [R_AARCH64_ABS64] = BOTH, [R_AARCH64_ABS32] = GLIBC, [R_AARCH64_COPY] = BOTH | COPY,
    [R_AARCH64_GLOB_DAT] = BOTH, [R_AARCH64_JUMP_SLOT] = BOTH | LAZY,
    [R_AARCH64_RELATIVE] = BOTH | RELATIVE, [R_AARCH64_TLS_DTPMOD] = BOTH,
    [R_AARCH64_TLS_DTPREL] = BOTH, [R_AARCH64_TLS_TPREL] = BOTH | INITIAL_EXEC,
    [R_AARCH64_TLSDESC] = BOTH | LAZY, [R_AARCH64_IRELATIVE] = GLIBC | LAZY,
};
/* clang-format on */

/* The relocations of other machines are not judged. */
static const struct Machine {
    uint16_t machine;
    bool wide;
    const uint8_t *types;
    size_t count;
} machines[] = {
    {EM_X86_64, true, x86_64_types, COUNT(x86_64_types)},
    {EM_386, false, i386_types, COUNT(i386_types)},
    {EM_AARCH64, true, aarch64_types, COUNT(aarch64_types)},
};

typedef struct {
    Arena *arena;
    Image *image;
    const Versions *versions;
    bool is_library;
    LoadFacts facts;
    const struct Machine *machine;
    unsigned may_write_code;       /* the loaders that let relocations do that */
    uint64_t data_start, data_len; /* the writable pages that the last relocation was in */
} FlawScan;

static bool is_news(const FlawScan *scan, unsigned loaders) {
    const Flaws *flaws = &scan->facts.flaws;
    return (loaders & GLIBC && !flaws->glibc) || (loaders & MUSL && !flaws->musl);
}

static void add_flaw(FlawScan *scan, unsigned loaders, const char *flaw) {
    Flaws *flaws = &scan->facts.flaws;
    if (loaders & GLIBC && !flaws->glibc)
        flaws->glibc = flaw;
    if (loaders & MUSL && !flaws->musl)
        flaws->musl = flaw;
}

static uint64_t page_start(uint64_t address) {
    return address - address % PAGE;
}

static uint64_t page_end(const GElf_Phdr *segment) {
    return page_start(segment->p_vaddr + segment->p_memsz + PAGE - 1);
}

static void check_header(FlawScan *scan) {
    static const char padding[EI_NIDENT - EI_PAD];
    const GElf_Ehdr *header = &scan->image->header;
    if (header->e_phentsize != (scan->image->target.wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)))
        add_flaw(scan, BOTH, "gives a wrong size for its program headers");
    if (!scan->is_library)
        return;
    if (header->e_version != EV_CURRENT)
        add_flaw(scan, GLIBC, "has an unknown ELF version");
    if (memcmp(header->e_ident + EI_PAD, padding, sizeof padding) != 0)
        add_flaw(scan, GLIBC, "has padding in its ELF header that is not zero");
}

static void check_segments(FlawScan *scan) {
    bool is_library = scan->is_library;
    const GElf_Phdr *first = image_segment(scan->image, PT_LOAD);
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    uint64_t last_end = 0;
    EACH (segment, scan->image->segments) {
        if (segment->p_type != PT_LOAD)
            continue;
        /* Only glibc minds this where nothing is to be taken from the file. */
        if ((segment->p_vaddr - segment->p_offset) % PAGE && (is_library || segment->p_filesz))
            add_flaw(scan, segment->p_filesz ? BOTH : GLIBC,
                     "has a segment whose address and offset in the file are not aligned alike");
        uint64_t align = segment->p_align;
        if (is_library && (align % PAGE || (segment->p_vaddr - segment->p_offset) & (align - 1)))
            scan->facts.misaligned_before_2_35 = true;
        if (segment->p_filesz > segment->p_memsz && !is_library)
            add_flaw(scan, BOTH, "has a segment that is larger in the file than in memory");
        last_end = page_end(segment);
        start = segment->p_vaddr < start ? page_start(segment->p_vaddr) : start;
        end = last_end > end ? last_end : end;
    }
    /* glibc reserves the memory from the first segment to the last. */
    if (is_library && (page_start(first->p_vaddr) != start || last_end != end))
        add_flaw(scan, GLIBC, "has segments that are not in the order of their addresses");
    const GElf_Phdr *relro = image_segment(scan->image, PT_GNU_RELRO);
    uint64_t from = relro ? page_start(relro->p_vaddr) : 0;
    uint64_t to = relro ? page_start(relro->p_vaddr + relro->p_memsz) : 0;
    if (from != to && (from < start || to > end))
        add_flaw(scan, BOTH, "has a RELRO range that lies outside its segments");
}

/* glibc asserts these. musl does not read the sizes. */
static void check_dynamic(FlawScan *scan) {
    const Image *image = scan->image;
    uint64_t word = image->target.wide ? 8 : 4;
    if ((image_tag(image, DT_RELA) && image_tag(image, DT_RELAENT) != 3 * word) ||
        (image_tag(image, DT_REL) && image_tag(image, DT_RELENT) != 2 * word) ||
        (image_tag(image, TAG_RELR) && image_tag(image, TAG_RELRENT) != word))
        add_flaw(scan, GLIBC, "gives a wrong size for its relocations");
    uint64_t format = image_tag(image, DT_PLTREL);
    if (format && format != DT_RELA && (format != DT_REL || (scan->machine && word == 8)))
        add_flaw(scan, BOTH, "gives a wrong format for the relocations of its PLT");
    if (scan->versions->unknown_format)
        add_flaw(scan, GLIBC, "has symbol versions in an unknown format");
}

/* The segment whose pages have this address in them, or NULL. Of two, the writable one. */
static const GElf_Phdr *mapping_of(const Image *image, uint64_t address) {
    const GElf_Phdr *found = NULL;
    EACH (segment, image->segments)
        if (segment->p_type == PT_LOAD && address >= page_start(segment->p_vaddr) &&
            address < page_end(segment) && (!found || segment->p_flags & PF_W))
            found = segment;
    return found;
}

/* glibc adds the load address to the entries, unless PT_DYNAMIC says that they are read-only. */
static void check_dynamic_place(FlawScan *scan) {
    const GElf_Phdr *dynamic = image_segment(scan->image, PT_DYNAMIC);
    const GElf_Phdr *mapping = mapping_of(scan->image, dynamic->p_vaddr);
    if (scan->machine && dynamic->p_flags & PF_W && mapping && !(mapping->p_flags & PF_W))
        add_flaw(scan, GLIBC, "has its dynamic section in memory that the loader cannot write");
}

static void check_place(FlawScan *scan, uint64_t address) {
    const GElf_Phdr *mapping = mapping_of(scan->image, address);
    if (mapping && mapping->p_flags & PF_W) {
        scan->data_start = page_start(mapping->p_vaddr);
        scan->data_len = page_end(mapping) - scan->data_start;
    } else {
        add_flaw(scan, mapping ? BOTH & ~scan->may_write_code : BOTH,
                 "has a relocation in memory that the loader cannot write");
    }
}

static const VersionNeed *need_of(const FlawScan *scan, uint32_t symbol) {
    unsigned index = image_symbol_version(scan->image, symbol) & VERSION_INDEX;
    EACH (need, scan->versions->needs)
        if (need->index == index)
            return need;
    return NULL;
}

/* In these a variable that grows gets a new version. They are most of what programs copy. */
static bool has_fixed_size(const VersionNeed *need) {
    return need && (text_after(need->version, "GLIBC") || text_after(need->version, "CXXABI_"));
}

static void add_variable(FlawScan *scan, uint32_t symbol, bool copied) {
    const VersionNeed *need = symbol ? need_of(scan, symbol) : NULL;
    if (copied && has_fixed_size(need))
        return;
    GElf_Sym entry = image_symbol(scan->image, symbol);
    if (!copied && (!symbol || entry.st_shndx != SHN_UNDEF)) {
        scan->facts.own_initial_exec = true;
        return;
    }
    ImportedVariables *list = copied ? &scan->facts.copied : &scan->facts.initial_exec;
    PUSH(scan->arena, list,
         (ImportedVariable){image_name(scan->image, scan->arena, entry.st_name), need,
                            entry.st_size});
}

/* `wanted` are the traits that glibc takes for granted at this place in a table. */
static void check_type(FlawScan *scan, Relocation relocation, unsigned traits, unsigned wanted) {
    unsigned refusing = BOTH & ~traits;
    if (relocation.type && is_news(scan, refusing))
        add_flaw(scan, refusing,
                 text_format(scan->arena,
                             "has a relocation of type %" PRIu32 ", which the loader does not know",
                             relocation.type));
    if (wanted & ~traits)
        add_flaw(scan, GLIBC,
                 wanted & LAZY ? "has a relocation in its PLT that cannot be bound lazily"
                               : "counts a relocation as relative that is not");
    if (traits & (COPY | INITIAL_EXEC))
        add_variable(scan, relocation.symbol, traits & COPY);
}

/* Nearly every entry is like the one before it: of the same type, and in the same segment. */
static size_t end_of_run(const FlawScan *scan, RelocationTable table, size_t next, uint32_t type) {
    for (; next < table.count; next++) {
        Relocation relocation = relocation_at(&table, next);
        if (relocation.type != type || relocation.address - scan->data_start >= scan->data_len)
            break;
    }
    return next;
}

static void check_relocations(FlawScan *scan, const RelocationTable *table, bool lazy) {
    const struct Machine *machine = scan->machine;
    if (table->relative > table->count + table->left)
        add_flaw(scan, GLIBC, "counts more relative relocations than it has");
    unsigned later = table->plt && lazy ? LAZY : 0;
    for (size_t i = 0; i < table->count;) {
        Relocation relocation = relocation_at(table, i);
        unsigned traits = relocation.type < machine->count ? machine->types[relocation.type] : 0;
        check_type(scan, relocation, traits, i < table->relative ? RELATIVE : later);
        if (relocation.address - scan->data_start >= scan->data_len && relocation.type)
            check_place(scan, relocation.address);
        i = traits & (COPY | INITIAL_EXEC) ? i + 1
                                           : end_of_run(scan, *table, i + 1, relocation.type);
    }
}

static bool has_tag(const Image *image, int64_t tag) {
    EACH (entry, image->dynamic)
        if (entry->d_tag == tag)
            return true;
    return false;
}

/* musl knows only the older of the two marks, and only in a library. */
static unsigned loaders_that_write_code(const FlawScan *scan) {
    if (has_tag(scan->image, DT_TEXTREL))
        return scan->is_library ? BOTH : GLIBC;
    return image_tag(scan->image, DT_FLAGS) & DF_TEXTREL ? GLIBC : 0;
}

LoadFacts flaws_find(Arena *arena, Image *image, RelocationTables relocations,
                     const Versions *versions, bool is_library) {
    FlawScan scan = {arena, image, versions, is_library, .machine = NULL};
    for (size_t i = 0; i < COUNT(machines); i++)
        if (target_equal(image->target, (Target){machines[i].machine, machines[i].wide, false}))
            scan.machine = &machines[i];
    check_header(&scan);
    check_segments(&scan);
    check_dynamic(&scan);
    check_dynamic_place(&scan);
    scan.may_write_code = loaders_that_write_code(&scan);
    bool lazy = !(image_tag(image, DT_FLAGS) & DF_BIND_NOW) &&
                !(image_tag(image, DT_FLAGS_1) & DF_1_NOW) && !has_tag(image, DT_BIND_NOW);
    for (size_t i = 0; scan.machine && i < relocations.len; i++) {
        do
            check_relocations(&scan, &relocations.at[i], lazy);
        while (relocations_advance(image, &relocations.at[i]));
    }
    return scan.facts;
}
