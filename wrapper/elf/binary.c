#include "elf/binary.h"

#include "elf/archive.h"
#include "elf/dynsym.h"
#include "host/file.h"

#include <unistd.h>

enum { NAMES_WINDOW = 1024 };

/* The part of the dynamic string table that has been read. The whole can be megabytes. */
typedef struct {
    uint64_t start;
    Bytes bytes;
} Window;

static bool move_window(Window *window, Image *image, Arena *arena, uint64_t start, uint64_t len) {
    uint64_t left = image_tag(image, DT_STRSZ) - start;
    len = len < left ? len : left;
    const char *bytes = image_bytes(image, arena, image_tag(image, DT_STRTAB), start, len);
    *window = (Window){start, {bytes, bytes ? (size_t)len : 0}};
    return bytes;
}

static const char *read_name(Arena *arena, Image *image, Window *window, uint64_t offset) {
    uint64_t size = image_tag(image, DT_STRSZ);
    for (uint64_t len = NAMES_WINDOW; offset < size; len *= 16) {
        if (offset >= window->start && offset - window->start < window->bytes.len) {
            const char *name = window->bytes.data + (offset - window->start);
            if (offset + strlen(name) < window->start + window->bytes.len)
                return text_copy(arena, name);
            if (window->start + window->bytes.len == size)
                break;
        }
        if (!move_window(window, image, image->scratch, offset, len))
            break;
    }
    image_damaged(image, "a name lies outside its string table");
    return "";
}

static void read_entry(Arena *arena, Image *image, Window *window, const GElf_Dyn *entry,
                       Binary *binary) {
    uint64_t value = entry->d_un.d_val;
    DependencyKind kind = entry->d_tag == DT_NEEDED   ? DEPENDENCY_NEEDED
                          : entry->d_tag == DT_FILTER ? DEPENDENCY_FILTER
                                                      : DEPENDENCY_AUXILIARY;
    switch (entry->d_tag) {
    case DT_NEEDED:
    case DT_FILTER:
    case DT_AUXILIARY:
        PUSH(arena, &binary->dependencies,
             (Dependency){read_name(arena, image, window, value), kind});
        break;
    case DT_SONAME:
        binary->soname = read_name(arena, image, window, value);
        break;
    case DT_RPATH:
        binary->rpath = read_name(arena, image, window, value);
        break;
    case DT_RUNPATH:
        binary->runpath = read_name(arena, image, window, value);
        break;
    case DT_SYMBOLIC:
        binary->symbolic = true;
        break;
    default:
        break;
    }
}

static void read_dynamic_facts(Arena *arena, Image *image, bool with_symbols, Binary *binary) {
    Window window = {0};
    if (with_symbols && move_window(&window, image, arena, 0, UINT64_MAX))
        binary->symbols = dynsym_read(arena, image, window.bytes);
    EACH (entry, image->dynamic)
        if (!image->damage)
            read_entry(arena, image, &window, entry, binary);
    const GElf_Phdr *interpreter = image_segment(image, PT_INTERP);
    if (interpreter)
        binary->interpreter =
            image_bytes(image, arena, interpreter->p_vaddr, 0, interpreter->p_filesz);
    binary->fixed_address = image->header.e_type == ET_EXEC;
    binary->no_default_dirs = image_tag(image, DT_FLAGS_1) & DF_1_NODEFLIB;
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
}

static void read_elf(Arena *arena, Image *image, bool with_symbols, Binary *binary) {
    *binary = (Binary){.kind = BINARY_STATIC, .problem = "is not a shared library"};
    if (image_open(image) && image->dynamic.len)
        read_dynamic_facts(arena, image, with_symbols, binary);
    if (image->damage)
        *binary = (Binary){.kind = BINARY_DAMAGED,
                           .problem = text_format(arena, "is damaged: %s", image->damage)};
    binary->target = image->target;
    image_close(image);
}

Binary *binary_read(Arena *arena, const char *path, bool with_symbols) {
    Binary *binary = NEW(arena, Binary);
    Error error = {.arena = arena};
    struct stat status;
    int fd = file_open(path, &status, &error);
    if (fd < 0) {
        binary->problem = error.message;
        return binary;
    }
    char magic[ARCHIVE_MAGIC_SIZE] = {0};
    size_t len = status.st_size < (off_t)sizeof magic ? (size_t)status.st_size : sizeof magic;
    if (!file_read_at(fd, magic, len, 0)) {
        binary->problem = "could not be read to its end";
    } else if (memcmp(magic, ELFMAG, SELFMAG) == 0) {
        Arena scratch = {0};
        Image image = {.scratch = &scratch, .fd = fd, .size = (uint64_t)status.st_size};
        read_elf(arena, &image, with_symbols, binary);
        arena_free(&scratch);
    } else {
        binary->kind = archive_has_magic(magic) ? BINARY_ARCHIVE : BINARY_NOT_ELF;
        binary->problem = "is not an ELF file";
    }
    close(fd);
    return binary;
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
