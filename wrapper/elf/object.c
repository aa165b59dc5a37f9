#include "elf/object.h"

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
                       Object *object) {
    uint64_t value = entry->d_un.d_val;
    DependencyKind kind = entry->d_tag == DT_NEEDED   ? DEPENDENCY_NEEDED
                          : entry->d_tag == DT_FILTER ? DEPENDENCY_FILTER
                                                      : DEPENDENCY_AUXILIARY;
    switch (entry->d_tag) {
    case DT_NEEDED:
    case DT_FILTER:
    case DT_AUXILIARY:
        PUSH(arena, &object->dependencies,
             (Dependency){read_name(arena, image, window, value), kind});
        break;
    case DT_SONAME:
        object->soname = read_name(arena, image, window, value);
        break;
    case DT_RPATH:
        object->rpath = read_name(arena, image, window, value);
        break;
    case DT_RUNPATH:
        object->runpath = read_name(arena, image, window, value);
        break;
    case DT_SYMBOLIC:
        object->symbolic = true;
        break;
    default:
        break;
    }
}

static void read_dynamic_facts(Arena *arena, Image *image, bool with_symbols, Object *object) {
    Window window = {0};
    if (with_symbols && move_window(&window, image, arena, 0, UINT64_MAX))
        object->symbols = dynsym_read(arena, image, window.bytes);
    EACH (entry, image->dynamic)
        if (!image->damage)
            read_entry(arena, image, &window, entry, object);
    const GElf_Phdr *interpreter = image_segment(image, PT_INTERP);
    if (interpreter)
        object->interpreter =
            image_bytes(image, arena, interpreter->p_vaddr, 0, interpreter->p_filesz);
    object->fixed_address = image->header.e_type == ET_EXEC;
    object->no_default_dirs = image_tag(image, DT_FLAGS_1) & DF_1_NODEFLIB;
    object->symbolic = object->symbolic || image_tag(image, DT_FLAGS) & DF_SYMBOLIC;
    if (!object->fixed_address && !(image_tag(image, DT_FLAGS_1) & DF_1_PIE)) {
        object->kind = OBJECT_LIBRARY;
        object->problem = NULL;
    } else if (interpreter || object->dependencies.len) {
        object->kind = OBJECT_PROGRAM;
        object->problem = "is a program";
    }
}

static void read_elf(Arena *arena, Image *image, bool with_symbols, Object *object) {
    *object = (Object){.kind = OBJECT_STATIC, .problem = "is not a shared library"};
    if (image_open(image) && image->dynamic.len)
        read_dynamic_facts(arena, image, with_symbols, object);
    if (image->damage)
        *object = (Object){.kind = OBJECT_DAMAGED,
                           .problem = text_format(arena, "is damaged: %s", image->damage)};
    object->target = image->target;
    image_close(image);
}

Object *object_read(Arena *arena, const char *path, bool with_symbols) {
    Object *object = NEW(arena, Object);
    Error error = {.arena = arena};
    struct stat status;
    int fd = file_open(path, &status, &error);
    if (fd < 0) {
        object->problem = error.message;
        return object;
    }
    char magic[ARCHIVE_MAGIC_SIZE] = {0};
    size_t len = status.st_size < (off_t)sizeof magic ? (size_t)status.st_size : sizeof magic;
    if (!file_read_at(fd, magic, len, 0)) {
        object->problem = "could not be read to its end";
    } else if (memcmp(magic, ELFMAG, SELFMAG) == 0) {
        Arena scratch = {0};
        Image image = {.scratch = &scratch, .fd = fd, .size = (uint64_t)status.st_size};
        read_elf(arena, &image, with_symbols, object);
        arena_free(&scratch);
    } else {
        object->kind = archive_has_magic(magic) ? OBJECT_ARCHIVE : OBJECT_NOT_ELF;
        object->problem = "is not an ELF file";
    }
    close(fd);
    return object;
}

bool object_is_dynamic(const Object *object) {
    return object->kind == OBJECT_PROGRAM || object->kind == OBJECT_LIBRARY;
}

bool object_is_unjudgeable(const Object *object, bool named) {
    return object->kind == OBJECT_UNREADABLE || object->kind == OBJECT_DAMAGED ||
           (named && object->kind == OBJECT_NOT_ELF);
}

Strings object_needed(Arena *arena, const Object *object) {
    Strings names = {0};
    EACH (dependency, object->dependencies)
        if (dependency->kind == DEPENDENCY_NEEDED)
            PUSH(arena, &names, dependency->name);
    return names;
}

Strings object_run_path(Arena *arena, const Object *object) {
    Strings entries = {0};
    if (object->rpath && *object->rpath)
        strings_append(arena, &entries, text_split(arena, object->rpath, ":"));
    if (object->runpath && *object->runpath && !text_equal(object->rpath, object->runpath))
        strings_append(arena, &entries, text_split(arena, object->runpath, ":"));
    return entries;
}
