/*
 * x86 code is not decoded. A byte that only looks like "call" or "jmp" is hardly ever followed by
 * the exact distance to a function, or to a slot that the loader fills.
 */
#include "elf/analysis.h"
#include "elf/image.h"

#include <stdlib.h>

const char *const allocator_functions[] = {"malloc", "calloc", "realloc", "free", NULL};

enum { X86_CALL = 0x15, X86_JUMP = 0x25 }; /* after 0xff, through a slot */
#define ENDBR64 0xfa1e0ff3

/* Where a function starts, or a slot lies. */
typedef struct {
    uint64_t address;
    uint32_t symbol; /* the dynamic one whose address a slot gets */
    bool reached;
    unsigned atexit_distance; /* 1 for __cxa_atexit, 2 for a caller of it, and so on; or 0 */
} Place;

typedef VEC(Place) Places;

typedef struct {
    Place *caller;
    const Place *callee;
} CallEdge;

typedef struct {
    Arena *arena;
    ImageFile file;
    const Elf64_Sym *symbols; /* the dynamic ones */
    size_t symbol_count;
    Places functions, slots; /* sorted */
    VEC(Place *) queue;
    Map *names;
    Place *caller; /* the function whose code is being read */
    VEC(CallEdge) calls;
} CallGraph;

static uint32_t word_at(const unsigned char *code) {
    return code[0] | (uint32_t)code[1] << 8 | (uint32_t)code[2] << 16 | (uint32_t)code[3] << 24;
}

static uint64_t sign_extended(uint64_t value, unsigned bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

static int by_address(const void *a, const void *b) {
    uint64_t left = ((const Place *)a)->address, right = ((const Place *)b)->address;
    return (left > right) - (left < right);
}

static void sort_once_each(Places *places) {
    if (places->len)
        qsort(places->at, places->len, sizeof(Place), by_address);
    size_t kept = 0;
    EACH (place, *places)
        if (!kept || places->at[kept - 1].address != place->address)
            places->at[kept++] = *place;
    places->len = kept;
}

static Place *place_at(Places places, uint64_t address) {
    return places.len ? bsearch(&(Place){.address = address}, places.at, places.len, sizeof(Place),
                                by_address)
                      : NULL;
}

/* As many of the bytes as the file has there. The caller frees `scratch`. */
static const unsigned char *code_at(CallGraph *graph, Arena *scratch, uint64_t address,
                                    uint64_t *size) {
    Image *image = &graph->file.image;
    uint64_t extent = image_extent(image, address);
    *size = *size < extent ? *size : extent;
    const char *code = *size ? image_bytes(image, scratch, address, 0, *size) : NULL;
    *size = code ? *size : 0;
    return (const unsigned char *)code;
}

static void add_function(CallGraph *graph, uint64_t address) {
    PUSH(&graph->file.scratch, &graph->functions, (Place){.address = address});
}

/* The unwinder's index has the start of each function, in the one encoding that linkers write. */
static void read_unwinding_index(CallGraph *graph) {
    enum { HEADER = 12, ENTRY = 8, USUAL_ENCODINGS = 0x3b031b01 };
    const GElf_Phdr *segment = image_segment(&graph->file.image, PT_GNU_EH_FRAME);
    uint64_t size = segment ? segment->p_filesz : 0;
    const unsigned char *index =
        size ? code_at(graph, &graph->file.scratch, segment->p_vaddr, &size) : NULL;
    if (size < HEADER || word_at(index) != USUAL_ENCODINGS)
        return;
    for (uint64_t i = 0; i < word_at(index + 8) && HEADER + (i + 1) * ENTRY <= size; i++)
        add_function(graph,
                     segment->p_vaddr + sign_extended(word_at(index + HEADER + i * ENTRY), 32));
}

static void read_functions(CallGraph *graph) {
    Elf *elf = graph->file.image.elf;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        bool wanted = gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB;
        Elf_Data *data = wanted ? elf_getdata(section, NULL) : NULL;
        GElf_Sym entry;
        for (int i = 0; data && gelf_getsym(data, i, &entry); i++)
            if (GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx != SHN_UNDEF)
                add_function(graph, entry.st_value);
    }
    read_unwinding_index(graph);
    sort_once_each(&graph->functions);
}

static void read_slots(CallGraph *graph) {
    for (int of_plt = 0; of_plt < 2; of_plt++) {
        Relocations relocations = image_relocations(&graph->file.image, of_plt);
        EACH (entry, relocations) {
            uint32_t symbol = (uint32_t)ELF64_R_SYM(entry->r_info);
            if (symbol && symbol < graph->symbol_count)
                PUSH(&graph->file.scratch, &graph->slots,
                     (Place){entry->r_offset, .symbol = symbol});
        }
    }
    sort_once_each(&graph->slots);
}

static bool graph_open(CallGraph *graph, Arena *arena, const char *path, size_t symbol_count) {
    *graph = (CallGraph){arena, .names = NEW(arena, Map)};
    Image *image = &graph->file.image;
    if (!image_file_open(&graph->file, path) || !image->target.wide || image->target.big_endian ||
        !image_read_names(image, &graph->file.scratch))
        return false;
    const Elf_Data *table = image_table(image, image_tag(image, DT_SYMTAB),
                                        symbol_count * sizeof(Elf64_Sym), ELF_T_SYM);
    if (!table)
        return false;
    graph->symbols = table->d_buf;
    graph->symbol_count = symbol_count;
    read_slots(graph);
    return true;
}

static void note_call(CallGraph *graph, const Place *callee) {
    if (callee && graph->caller)
        PUSH(&graph->file.scratch, &graph->calls, (CallEdge){graph->caller, callee});
}

static bool reach_function(CallGraph *graph, uint64_t address) {
    Place *function = place_at(graph->functions, address);
    note_call(graph, function);
    if (function && !function->reached)
        PUSH(&graph->file.scratch, &graph->queue, function);
    if (function)
        function->reached = true;
    return function != NULL;
}

/* A shared library calls its own exports through slots too. */
static bool reach_slot(CallGraph *graph, uint64_t address) {
    Place *slot = place_at(graph->slots, address);
    note_call(graph, slot);
    if (slot && !slot->reached) {
        const Elf64_Sym *symbol = &graph->symbols[slot->symbol];
        const char *name = image_name(&graph->file.image, graph->arena, symbol->st_name);
        slot->reached = true;
        slot->atexit_distance = text_equal(name, "__cxa_atexit");
        map_add(graph->arena, graph->names, name, NULL);
        if (symbol->st_shndx != SHN_UNDEF)
            reach_function(graph, symbol->st_value);
    }
    return slot != NULL;
}

/* "call *slot(%rip)" or "jmp *slot(%rip)", whose six bytes are there. */
static bool is_x86_slot_call(const unsigned char *code) {
    return code[0] == 0xff && (code[1] == X86_CALL || code[1] == X86_JUMP);
}

static uint64_t x86_target(uint64_t address_of_distance, const unsigned char *distance) {
    return address_of_distance + 4 + sign_extended(word_at(distance), 32);
}

static uint64_t aarch64_page(uint64_t address, uint32_t adrp) {
    uint64_t pages = sign_extended((adrp >> 3 & 0x1ffffc) | (adrp >> 29 & 3), 21);
    return (address & ~(uint64_t)0xfff) + (pages << 12);
}

/* The slot of "adrp xN, page; ldr xM, [xN, offset]", whose eight bytes are there; or 0. */
static uint64_t aarch64_slot(uint64_t address, const unsigned char *code) {
    uint32_t adrp = word_at(code), ldr = word_at(code + 4);
    if ((adrp & 0x9f000000) != 0x90000000 || (ldr & 0xffc00000) != 0xf9400000)
        return 0;
    return aarch64_page(address, adrp) + (uint64_t)(ldr >> 10 & 0xfff) * 8;
}

static bool is_x86(const CallGraph *graph) {
    return graph->file.image.target.machine == EM_X86_64;
}

/* A PLT entry may start with a landing pad, and mold's with the function's number. */
static void reach_plt_entry(CallGraph *graph, Arena *scratch, uint64_t address) {
    uint64_t size = address % 8 ? 0 : 16;
    const unsigned char *code = code_at(graph, scratch, address, &size);
    for (uint64_t at = 0; is_x86(graph) && at + 6 <= size; at++)
        if (is_x86_slot_call(code + at) &&
            reach_slot(graph, x86_target(address + at + 2, code + at + 2)))
            return;
    for (uint64_t at = 0; !is_x86(graph) && at + 8 <= size; at += 4)
        if (reach_slot(graph, aarch64_slot(address + at, code + at)))
            return;
}

static void reach_target(CallGraph *graph, Arena *scratch, uint64_t address) {
    if (!reach_function(graph, address))
        reach_plt_entry(graph, scratch, address);
}

static const unsigned char *code_of(CallGraph *graph, Arena *scratch, const Place *function,
                                    uint64_t *size) {
    bool is_last = function == &graph->functions.at[graph->functions.len - 1];
    /* In libcudnn, a hundred megabytes of GPU code lie between one function and the next. */
    enum { LARGEST_FUNCTION = 4 << 20 };
    uint64_t gap = is_last ? UINT64_MAX : function[1].address - function->address;
    *size = gap < LARGEST_FUNCTION ? gap : LARGEST_FUNCTION;
    return code_at(graph, scratch, function->address, size);
}

static void reach_callees(CallGraph *graph, const Place *function) {
    Arena scratch = {0};
    uint64_t start = function->address, size = 0;
    const unsigned char *code = code_of(graph, &scratch, function, &size);
    for (uint64_t at = 0; is_x86(graph) && at + 5 <= size; at++) {
        if (code[at] == 0xe8 || code[at] == 0xe9)
            reach_target(graph, &scratch, x86_target(start + at + 1, code + at + 1));
        else if (at + 6 <= size && is_x86_slot_call(code + at) &&
                 reach_slot(graph, x86_target(start + at + 2, code + at + 2)) &&
                 code[at + 1] == X86_JUMP && (at == 0 || (at <= 5 && word_at(code) == ENDBR64)))
            break; /* to the unwinder, all the entries of a PLT are one function */
    }
    for (uint64_t at = 0; !is_x86(graph) && at + 4 <= size; at += 4) {
        if ((word_at(code + at) & 0x7c000000) == 0x14000000) /* b and bl */
            reach_target(graph, &scratch, start + at + 4 * sign_extended(word_at(code + at), 26));
        else if (at + 8 <= size)
            reach_slot(graph, aarch64_slot(start + at, code + at));
    }
    arena_free(&scratch);
}

static void reach_all_queued(CallGraph *graph) {
    for (size_t next = 0; next < graph->queue.len; next++)
        reach_callees(graph, graph->caller = graph->queue.at[next]);
    graph->caller = NULL;
}

/* A handler is the first argument: "lea" or "mov" into %rdi, or "adrp" and "add" into x0. */
static void reach_first_arguments(CallGraph *graph, const Place *function) {
    Arena scratch = {0};
    uint64_t start = function->address, size = 0, page = 0;
    const unsigned char *code = code_of(graph, &scratch, function, &size);
    for (uint64_t at = 0; is_x86(graph) && at + 7 <= size; at++) {
        /* Unoptimised code goes through %rax. */
        bool loads = code[at] == 0x48 && (code[at + 1] == 0x8d || code[at + 1] == 0x8b) &&
                     (code[at + 2] == 0x3d || code[at + 2] == 0x05);
        uint64_t target = loads ? x86_target(start + at + 3, code + at + 3) : 0;
        const Place *slot = loads ? place_at(graph->slots, target) : NULL;
        if (loads && !reach_function(graph, target) && slot &&
            ELF64_ST_TYPE(graph->symbols[slot->symbol].st_info) == STT_FUNC)
            reach_slot(graph, target);
    }
    for (uint64_t at = 0; !is_x86(graph) && at + 4 <= size; at += 4) {
        uint32_t word = word_at(code + at);
        if ((word & 0x9f00001f) == 0x90000000)
            page = aarch64_page(start + at, word);
        else if ((word & 0xffc003ff) == 0x91000000)
            reach_function(graph, page + (word >> 10 & 0xfff));
    }
    arena_free(&scratch);
}

/* After the constructors have been followed. A call may go through atexit, and through the PLT. */
static void start_from_exit_handlers(CallGraph *graph) {
    enum { FURTHEST = 4 };
    for (unsigned distance = 1; distance < FURTHEST; distance++)
        EACH (call, graph->calls)
            if (call->callee->atexit_distance == distance && !call->caller->atexit_distance)
                call->caller->atexit_distance = distance + 1;
    EACH (function, graph->functions)
        function->reached = false;
    EACH (slot, graph->slots)
        slot->reached = false;
    graph->queue.len = 0;
    *graph->names = (Map){0};
    EACH (function, graph->functions)
        if (function->atexit_distance)
            reach_first_arguments(graph, function);
}

/* An entry is in the array itself, or in the relocation that fills it. */
static void reach_array(CallGraph *graph, int64_t tag, int64_t size_tag) {
    Image *image = &graph->file.image;
    uint64_t start = image_tag(image, tag), size = image_tag(image, size_tag);
    const Elf_Data *array = size ? image_table(image, start, size, ELF_T_ADDR) : NULL;
    for (size_t i = 0; array && i < array->d_size / sizeof(uint64_t); i++)
        reach_function(graph, ((const uint64_t *)array->d_buf)[i]);
    Relocations relocations = image_relocations(image, false);
    EACH (entry, relocations)
        if (entry->r_offset - start < size && !reach_slot(graph, entry->r_offset))
            reach_function(graph, (uint64_t)entry->r_addend);
}

const Map *call_graph_from(Arena *arena, const char *path, const SymbolTable *symbols,
                           CallRoot root) {
    CallGraph graph;
    bool known = graph_open(&graph, arena, path, symbols->all.len) &&
                 (is_x86(&graph) || graph.file.image.target.machine == EM_AARCH64);
    if (known)
        read_functions(&graph);
    if (known && root != FROM_ALLOCATOR)
        reach_array(&graph, DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
    if (known && root == FROM_DESTRUCTORS) {
        reach_all_queued(&graph);
        start_from_exit_handlers(&graph);
        reach_array(&graph, DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
    }
    for (size_t i = 0; known && root == FROM_ALLOCATOR && i < symbols->all.len; i++)
        if (symbols->all.at[i].flags & SYMBOL_DEFINED &&
            text_among(symbols->all.at[i].name, allocator_functions))
            known = reach_function(&graph, graph.symbols[i].st_value);
    if (known)
        reach_all_queued(&graph);
    known = known && !graph.file.image.damage;
    image_file_close(&graph.file);
    return known ? graph.names : NULL;
}
