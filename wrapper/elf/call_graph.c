#include "elf/call_graph.h"

#include "elf/image.h"
#include "os/file.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    uint64_t address, size;
    const char *name;
    bool reached;
} Function;

typedef struct {
    Image *image;
    VEC(Function) functions; /* by address; several may have one */
    VEC(const Function *) queue;
} Graph;

static int by_address(const void *a, const void *b) {
    uint64_t left = ((const Function *)a)->address, right = ((const Function *)b)->address;
    return (left > right) - (left < right);
}

static void read_functions(Graph *graph) {
    Elf *elf = graph->image->elf;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        bool wanted = gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB;
        Elf_Data *data = wanted ? elf_getdata(section, NULL) : NULL;
        GElf_Sym entry;
        for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
            const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
            if (name && GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx != SHN_UNDEF)
                PUSH(graph->image->scratch, &graph->functions,
                     (Function){entry.st_value, entry.st_size, name, false});
        }
    }
    if (graph->functions.len)
        qsort(graph->functions.at, graph->functions.len, sizeof(Function), by_address);
}

static void reach(Graph *graph, uint64_t address) {
    size_t low = 0;
    for (size_t high = graph->functions.len; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (graph->functions.at[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < graph->functions.len && graph->functions.at[low].address == address; low++) {
        Function *function = &graph->functions.at[low];
        if (!function->reached)
            PUSH(graph->image->scratch, &graph->queue, function);
        function->reached = true;
    }
}

/* An entry is in the array itself, or in the relocation that fills it. */
static void reach_constructors(Graph *graph) {
    Image *image = graph->image;
    uint64_t start = image_tag(image, DT_INIT_ARRAY), size = image_tag(image, DT_INIT_ARRAYSZ);
    const Elf_Data *array = size ? image_table(image, start, size, ELF_T_ADDR) : NULL;
    for (size_t i = 0; array && i < array->d_size / sizeof(uint64_t); i++)
        reach(graph, ((const uint64_t *)array->d_buf)[i]);
    uint64_t relocations = image_tag(image, DT_RELASZ);
    Elf_Data *table =
        relocations ? image_table(image, image_tag(image, DT_RELA), relocations, ELF_T_RELA) : NULL;
    GElf_Rela entry;
    for (int i = 0; table && gelf_getrela(table, i, &entry); i++) {
        if (entry.r_offset - start >= size)
            continue;
        uint64_t symbol =
            image_tag(image, DT_SYMTAB) + GELF_R_SYM(entry.r_info) * sizeof(Elf64_Sym);
        const Elf_Data *named = image_table(image, symbol, sizeof(Elf64_Sym), ELF_T_SYM);
        if (named)
            reach(graph, ((const Elf64_Sym *)named->d_buf)->st_value + (uint64_t)entry.r_addend);
    }
}

static uint32_t word_at(const unsigned char *code) {
    return code[0] | (uint32_t)code[1] << 8 | (uint32_t)code[2] << 16 | (uint32_t)code[3] << 24;
}

static uint64_t sign_extended(uint64_t value, unsigned bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/*
 * x86 code is not decoded. A byte that only looks like "call" or "jmp" is hardly ever followed by
 * the exact distance to a function.
 */
static void reach_callees(Graph *graph, const Function *function) {
    Image *image = graph->image;
    const unsigned char *code = (const unsigned char *)image_bytes(
        image, image->scratch, function->address, 0, function->size);
    if (code && image->target.machine == EM_X86_64) {
        for (uint64_t at = 0; at + 5 <= function->size; at++)
            if (code[at] == 0xe8 || code[at] == 0xe9)
                reach(graph,
                      function->address + at + 5 + sign_extended(word_at(code + at + 1), 32));
    } else if (code) {
        for (uint64_t at = 0; at + 4 <= function->size; at += 4)
            if ((word_at(code + at) & 0x7c000000) == 0x14000000) /* b and bl */
                reach(graph, function->address + at + 4 * sign_extended(word_at(code + at), 26));
    }
}

Strings call_graph_from_constructors(Arena *arena, const char *path) {
    Arena scratch = {0};
    struct stat status = {0};
    int fd = file_open(path, &status, &(Error){.arena = &scratch});
    Image image = {.scratch = &scratch, .fd = fd, .size = (uint64_t)status.st_size};
    Graph graph = {.image = &image};
    if (fd >= 0 && image_open(&image) && image.target.wide &&
        (image.target.machine == EM_X86_64 || image.target.machine == EM_AARCH64)) {
        read_functions(&graph);
        reach_constructors(&graph);
    }
    Strings names = {0};
    for (size_t next = 0; next < graph.queue.len; next++) {
        const Function *function = graph.queue.at[next];
        PUSH(arena, &names, text_copy(arena, function->name));
        if (function->size)
            reach_callees(&graph, function);
    }
    strings_sort(names);
    image_close(&image);
    if (fd >= 0)
        close(fd);
    arena_free(&scratch);
    return names;
}
