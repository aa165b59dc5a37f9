/*
 * Applies the output's relocations against a deferred library again, once that has been loaded.
 *
 * No stub can stand for a variable, a weak reference or a function's address. asneeded has made
 * these imports weak and unversioned, so the loader has stored null for them. It has also edited
 * two kinds of relocation, and left the symbol in each:
 *
 * - R_RELATIVE was a function's address. It gives the stub's, for a call that comes before this.
 * - R_NONE was a copy relocation, which musl would fail on.
 */
#ifndef ASNEEDED_DEFER_RUNTIME_RELOCATE_H
#define ASNEEDED_DEFER_RUNTIME_RELOCATE_H

#include "imports.h"

/* As in the machine's file of stubs. */
#ifdef __powerpc64__
enum { STUB_SIZE = 64 };
#else
enum { STUB_SIZE = 32 };
#endif

typedef void RelocationVisitor(void *context, const Elf64_Rela *relocation,
                               const Elf64_Sym *symbol);

/* Those that name a symbol. */
static void visit_relocations(const Module *module, RelocationVisitor *visit, void *context) {
    const Elf64_Sym *symbols = module_table(module, DT_SYMTAB);
    for (int plt = 0; plt < 2; plt++) {
        const Elf64_Rela *table = module_table(module, plt ? DT_JMPREL : DT_RELA);
        size_t count = module_value(module, plt ? DT_PLTRELSZ : DT_RELASZ) / sizeof *table;
        for (size_t i = plt ? 0 : module_value(module, DT_RELACOUNT); table && i < count; i++)
            if (table[i].r_sym)
                visit(context, &table[i], &symbols[table[i].r_sym]);
    }
}

/* The index of the relocated import that the output calls this, or SIZE_MAX. */
static size_t find_import(const char *label) {
    const uint32_t *sorted = (const uint32_t *)import_at(asneeded_table.import_count);
    for (size_t low = 0, high = asneeded_table.relocated_count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = strcmp(label, text_at(import_at(sorted[middle])->label));
        if (!order)
            return sorted[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return SIZE_MAX;
}

/* One walk over the output's relocations. */
typedef struct {
    const Module *self;
    const char *names;
    bool to_stubs;        /* nothing is loaded yet, and each function gets its stub's address */
    uintptr_t from, size; /* the part of the output that is relocated, */
    uintptr_t to;         /* and where: in place, or in the program's copy of a variable */
    Span relro;           /* of the file that is written to */
    bool relro_is_open;
} Pass;

static void protect(const Pass *pass, int protection) {
    if (mprotect(pointer_to(pass->relro.start), pass->relro.size, protection) != 0)
        die((const char *[MOST_PARTS]){"cannot bind a deferred library: mprotect fails"});
}

static void store(Pass *pass, uintptr_t place, const void *bytes, size_t size) {
    if (span_holds(pass->relro, place) && !pass->relro_is_open) {
        protect(pass, PROT_READ | PROT_WRITE);
        pass->relro_is_open = true;
    }
    /* Another thread may be calling through an aligned pointer. Without a sanitizer's memcpy. */
    if (size == sizeof(uintptr_t) && place % size == 0 && (uintptr_t)bytes % size == 0)
        __atomic_store_n((uintptr_t *)pointer_to(place), *(const uintptr_t *)bytes,
                         __ATOMIC_RELEASE);
    else
        for (size_t i = 0; i < size; i++)
            ((volatile char *)pointer_to(place))[i] = ((const char *)bytes)[i];
}

static bool is_due(const Pass *pass, const TableImport *import) {
    const LibraryState *state = &asneeded_memory[import->library];
    return pass->to_stubs ? !(import->flags & (IMPORT_VARIABLE | IMPORT_WEAK))
                          : state->bound && !state->relocated;
}

static void apply_relocation(void *context, const Elf64_Rela *relocation, const Elf64_Sym *symbol) {
    Pass *pass = context;
    uint32_t type = relocation->r_type;
    uintptr_t original = pass->self->base + relocation->r_offset;
    if (original - pass->from >= pass->size ||
        (type != R_NONE && (symbol->st_shndx != SHN_UNDEF || symbol->st_info >> 4 != STB_WEAK)))
        return;
    size_t index = find_import(pass->names + symbol->st_name);
    if (index == SIZE_MAX || !is_due(pass, import_at(index)))
        return;
    uint32_t flags = import_at(index)->flags;
    uintptr_t place = original - pass->from + pass->to;
    uintptr_t stub = (uintptr_t)asneeded_stubs_start + index * STUB_SIZE;
    uintptr_t value = pass->to_stubs ? 0 : (uintptr_t)slot_value(index);
    if (type == R_NONE) {
        if (value)
            store(pass, place, pointer_to(value), symbol->st_size);
        return;
    }
    value = value || flags & (IMPORT_VARIABLE | IMPORT_WEAK) ? value : stub;
    value += type == R_JUMP_SLOT || type == R_RELATIVE ? 0 : (uintptr_t)relocation->r_addend;
    /* A constructor may have set a function pointer already, or a copy may be of another file's. */
    bool untouched = word_at(place) == (type == R_RELATIVE ? stub : word_at(original));
    if (untouched && word_at(place) != value &&
        (type == R_JUMP_SLOT || !(flags & IMPORT_IN_PROGRAM)))
        store(pass, place, &value, sizeof value);
}

static void run_pass(Pass *pass) {
    pass->names = module_text(pass->self, 0);
    visit_relocations(pass->self, apply_relocation, pass);
    if (pass->relro_is_open)
        protect(pass, PROT_READ);
}

static void relocate_in_place(const Module *self, bool to_stubs) {
    run_pass(&(Pass){self, .to_stubs = to_stubs, .size = UINTPTR_MAX, .relro = module_relro(self)});
}

typedef struct {
    const Module *self, *program;
} Copier;

/* The program may have copied a variable of a shared output, such as a vtable, with nulls in it. */
static void relocate_copy(void *context, const Elf64_Rela *relocation, const Elf64_Sym *symbol) {
    const Copier *copier = context;
    const Elf64_Sym *own =
        relocation->r_type == R_COPY
            ? module_definition(copier->self, module_text(copier->program, symbol->st_name))
            : NULL;
    if (own)
        run_pass(&(Pass){copier->self, .from = copier->self->base + own->st_value,
                         .size = own->st_size < symbol->st_size ? own->st_size : symbol->st_size,
                         .to = copier->program->base + relocation->r_offset,
                         .relro = module_relro(copier->program)});
}

static bool is_any_module(const Module *module, const void *unused) {
    (void)module;
    (void)unused;
    return true;
}

/* For each library that has been bound since the last time. */
static void relocate(const Module *self) {
    uint32_t flags = 0;
    for (size_t i = 0; i < asneeded_table.library_count; i++)
        if (asneeded_memory[i].bound && !asneeded_memory[i].relocated)
            flags |= asneeded_table.libraries[i].flags;
    if (!(flags & IMPORT_RELOCATED))
        return;
    if (!PROGRAM && self->rank > 0 && !self->apart) {
        Module program = module_where(is_any_module, NULL);
        visit_relocations(&program, relocate_copy, &(Copier){self, &program});
    }
    relocate_in_place(self, false);
    for (size_t i = 0; i < asneeded_table.library_count; i++)
        asneeded_memory[i].relocated = asneeded_memory[i].bound;
}

#endif
