#include "elf/binary.h"

#include "base/text.h"
#include "elf/object_file.h"
#include "elf/tables.h"
#include "os/file.h"
#include "os/magic.h"

#include <unistd.h>

typedef enum { READ_NO_SYMBOLS, READ_SYMBOLS, READ_SYMBOLS_LATER } Extent;

typedef struct LazySymbols {
    Arena *arena;
    const char *path;
    Binary *binary;
    GnuHash hash;
} LazySymbols;

static void read_entry(Arena *arena, Image *image, const GElf_Dyn *entry, Binary *binary) {
    uint64_t value = entry->d_un.d_val;
    DependencyKind kind = entry->d_tag == DT_NEEDED   ? DEPENDENCY_NEEDED
                          : entry->d_tag == DT_FILTER ? DEPENDENCY_FILTER
                                                      : DEPENDENCY_AUXILIARY;
    switch (entry->d_tag) {
    case DT_NEEDED:
    case DT_FILTER:
    case DT_AUXILIARY:
        PUSH(arena, &binary->dependencies, (Dependency){image_name(image, arena, value), kind});
        break;
    case DT_SONAME:
        binary->soname = image_name(image, arena, value);
        break;
    case DT_RPATH:
        binary->rpath = image_name(image, arena, value);
        break;
    case DT_RUNPATH:
        binary->runpath = image_name(image, arena, value);
        break;
    case DT_AUDIT:
    case DT_DEPAUDIT:
        strings_append(arena, &binary->auditors,
                       text_split(arena, image_name(image, arena, value), ":"));
        break;
    case TAG_RELR:
        binary->packed_relocations = true;
        break;
    case DT_SYMBOLIC:
        binary->symbolic = true;
        break;
    default:
        break;
    }
}

/* The last PT_GNU_STACK counts. */
static bool wants_executable_stack(const Image *image) {
    bool executable = target_stack_is_executable(image->target);
    EACH (segment, image->segments)
        if (segment->p_type == PT_GNU_STACK)
            executable = segment->p_flags & PF_X;
    return executable;
}

static void read_dynamic_facts(Arena *arena, Image *image, Extent extent, Binary *binary) {
    if (extent == READ_SYMBOLS_LATER && image_tag(image, DT_GNU_HASH)) {
        binary->lazy = NEW(arena, LazySymbols);
        *binary->lazy = (LazySymbols){arena, NULL, binary, dynsym_read_hash(arena, image)};
    }
    bool with_symbols =
        extent != READ_NO_SYMBOLS && !binary->lazy && image_read_names(image, arena);
    binary->versions = versions_read(arena, image);
    RelocationTables relocations = relocations_read(image, with_symbols);
    if (with_symbols)
        binary->symbols = dynsym_read(arena, image, &binary->versions, relocations);
    EACH (entry, image->dynamic)
        if (!image->damage)
            read_entry(arena, image, entry, binary);
    Notes notes = notes_read(arena, image);
    binary->dlopen = notes.dlopen;
    binary->x86_levels = notes.x86_levels;
    binary->indirect_access = notes.indirect_access;
    const GElf_Phdr *interpreter = image_segment(image, PT_INTERP);
    if (interpreter)
        binary->interpreter =
            image_bytes(image, arena, interpreter->p_vaddr, 0, interpreter->p_filesz);
    binary->fixed_address = image->header.e_type == ET_EXEC;
    binary->no_default_dirs = image_tag(image, DT_FLAGS_1) & DF_1_NODEFLIB;
    const GElf_Phdr *tls = image_segment(image, PT_TLS);
    binary->tls_size = tls ? tls->p_memsz : 0;
    binary->tls_align = tls && tls->p_align ? tls->p_align : 1;
    binary->executable_stack = wants_executable_stack(image);
    binary->no_dlopen = image_tag(image, DT_FLAGS_1) & DF_1_NOOPEN;
    binary->static_tls = image_tag(image, DT_FLAGS) & DF_STATIC_TLS;
    binary->symbolic = binary->symbolic || image_tag(image, DT_FLAGS) & DF_SYMBOLIC;
    if (!binary->fixed_address && !(image_tag(image, DT_FLAGS_1) & DF_1_PIE)) {
        binary->kind = BINARY_LIBRARY;
        binary->problem = NULL;
    } else if (interpreter || binary->dependencies.len) {
        binary->kind = BINARY_PROGRAM;
        binary->problem = "is a program";
    }
    if (binary_is_dynamic(binary) && !image->damage)
        binary->loading = flaws_find(arena, image, relocations, &binary->versions,
                                     binary->kind == BINARY_LIBRARY);
}

static void read_elf(Arena *arena, Image *image, Extent extent, Binary *binary) {
    *binary = (Binary){.kind = BINARY_STATIC, .problem = "is not a shared library"};
    if (image_load(image) && image->dynamic.len)
        read_dynamic_facts(arena, image, extent, binary);
    if (image->damage)
        *binary = (Binary){.kind = BINARY_DAMAGED,
                           .problem = text_format(arena, "is damaged: %s", image->damage)};
    binary->target = image->target;
    binary->abi = (Abi){image->header.e_ident[EI_OSABI], image->header.e_ident[EI_ABIVERSION],
                        image->header.e_flags};
    image_close(image);
}

static Binary *read_file(Arena *arena, const char *path, Extent extent) {
    Binary *binary = NEW(arena, Binary);
    Error error = {.arena = arena};
    struct stat status;
    int fd = file_open(path, &status, &error);
    if (fd < 0) {
        binary->problem = error.message;
        return binary;
    }
    bool final = extent != READ_NO_SYMBOLS && file_stamp_is_final(&status);
    Arena scratch = {0};
    Image image = {.scratch = &scratch, .fd = fd, .size = (uint64_t)status.st_size};
    Magic magic = {0};
    size_t len = status.st_size < (off_t)sizeof magic ? (size_t)status.st_size : sizeof magic;
    if (!image_read(&image, magic.bytes, 0, len)) {
        binary->problem = "could not be read to its end";
    } else if (magic_is_elf(&magic)) {
        read_elf(arena, &image, extent, binary);
    } else if ((binary->foreign = magic_foreign(&magic, path))) {
        binary->kind = BINARY_NOT_ELF;
        binary->problem = text_format(arena, "is %s, not an ELF file", binary->foreign);
    } else {
        binary->kind = archive_has_magic(magic.bytes) ? BINARY_ARCHIVE : BINARY_NOT_ELF;
        binary->problem = "is not an ELF file";
    }
    binary->size = (uint64_t)status.st_size;
    binary->stamp = extent != READ_NO_SYMBOLS ? file_stamp_of(arena, &status) : NULL;
    binary->stamp_is_final = final;
    arena_free(&scratch);
    close(fd);
    return binary;
}

/* Returns whether the run path had the entry of the stubs files' directory, which it loses. */
static bool hide_stubs_file_dir(Arena *arena, const char **run_path) {
    Strings entries = text_split(arena, *run_path ? *run_path : "", ":"), others = {0};
    EACH (entry, entries)
        if (!text_equal(*entry, MAGIC_STUBS_ENTRY))
            PUSH(arena, &others, *entry);
    if (others.len < entries.len)
        *run_path = others.len ? strings_join(arena, others, ":") : NULL;
    return others.len < entries.len;
}

static const Binary *read_stubs_file(Arena *arena, const char *path, const char *name,
                                     const Binary *user) {
    const char *real = file_real_path(arena, path);
    if (!real)
        return NULL;
    const char *dir = path_dir(arena, real);
    const Binary *beside =
        read_file(arena, path_join(arena, dir, path_base(name)), READ_NO_SYMBOLS);
    if (beside->dlopen.entries.len || !user->searches_stubs_file_dir)
        return beside;
    dir = path_join(arena, dir, MAGIC_STUBS_DIR);
    return read_file(arena, path_join(arena, dir, path_base(name)), READ_NO_SYMBOLS);
}

/* A stubs file that is gone, or damaged, stays an entry, which the loader will not find either. */
static void adopt_stubs_files(Arena *arena, const char *path, Binary *binary) {
    size_t kept = 0;
    EACH (dependency, binary->dependencies) {
        bool ours = magic_is_stubs_file(dependency->name);
        if (ours && !binary->searches_stubs_file_dir)
            binary->searches_stubs_file_dir =
                hide_stubs_file_dir(arena, binary->runpath ? &binary->runpath : &binary->rpath);
        const Binary *stubs_file =
            ours ? read_stubs_file(arena, path, dependency->name, binary) : NULL;
        if (!stubs_file || !stubs_file->dlopen.entries.len) {
            binary->dependencies.at[kept++] = *dependency;
            continue;
        }
        PUSH(arena, &binary->stubs_files, dependency->name);
        EACH (entry, stubs_file->dlopen.entries)
            PUSH(arena, &binary->dlopen.entries, *entry);
    }
    binary->dependencies.len = kept;
}

Binary *binary_read(Arena *arena, const char *path, bool with_symbols) {
    Binary *binary = read_file(arena, path, with_symbols ? READ_SYMBOLS : READ_NO_SYMBOLS);
    adopt_stubs_files(arena, path, binary);
    return binary;
}

Binary *binary_read_lazily(Arena *arena, const char *path) {
    Binary *binary = read_file(arena, path, READ_SYMBOLS_LATER);
    if (binary->lazy)
        binary->lazy->path = text_copy(arena, path);
    adopt_stubs_files(arena, path, binary);
    return binary;
}

static bool has_same_dependencies(const Binary *a, const Binary *b) {
    for (size_t i = 0; i < a->dependencies.len && i < b->dependencies.len; i++)
        if (!text_equal(a->dependencies.at[i].name, b->dependencies.at[i].name))
            return false;
    return a->dependencies.len == b->dependencies.len;
}

const SymbolTable *binary_symbols(const Binary *binary) {
    const LazySymbols *lazy = binary->lazy;
    if (lazy) {
        const Binary *whole = read_file(lazy->arena, lazy->path, READ_SYMBOLS);
        lazy->binary->lazy = NULL;
        /* A new hard link changes the stamp too, and conda makes those all the time. */
        bool unchanged = text_equal(whole->stamp, binary->stamp);
        lazy->binary->stamp_is_final = binary->stamp_is_final && unchanged;
        if (whole->symbols && (unchanged || has_same_dependencies(whole, binary))) {
            lazy->binary->symbols = whole->symbols;
            lazy->binary->versions = whole->versions;
        }
    }
    return binary->symbols;
}

bool binary_may_define(const Binary *binary, uint32_t hash) {
    return binary->lazy ? dynsym_has_hash(&binary->lazy->hash, hash)
                        : binary->symbols && symbol_table_has_hash(binary->symbols, hash);
}

size_t binary_symbol_count(const Binary *binary) {
    return binary->lazy ? binary->lazy->hash.end : binary->symbols ? binary->symbols->all.len : 0;
}

bool binary_lacks_symbols(const Binary *binary) {
    return !binary->lazy && !binary->symbols;
}

const char *binary_key(Arena *arena, const Binary *binary) {
    return text_place(arena, "", (uintptr_t)binary);
}

bool binary_is_dynamic(const Binary *binary) {
    return binary->kind == BINARY_PROGRAM || binary->kind == BINARY_LIBRARY;
}

bool binary_is_unjudgeable(const Binary *binary, bool named) {
    return binary->kind == BINARY_UNREADABLE || binary->kind == BINARY_DAMAGED ||
           (named && binary->kind == BINARY_NOT_ELF);
}

Strings binary_needed(Arena *arena, const Binary *binary) {
    Strings names = {0};
    EACH (dependency, binary->dependencies)
        if (dependency->kind == DEPENDENCY_NEEDED)
            PUSH(arena, &names, dependency->name);
    return names;
}

Strings binary_run_path(Arena *arena, const Binary *binary) {
    Strings entries = {0};
    if (binary->rpath && *binary->rpath)
        strings_append(arena, &entries, text_split(arena, binary->rpath, ":"));
    if (binary->runpath && *binary->runpath && !text_equal(binary->rpath, binary->runpath))
        strings_append(arena, &entries, text_split(arena, binary->runpath, ":"));
    return entries;
}
