#include "elf/patch.h"

#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <unistd.h>

static uint64_t offset_of(Image *image, uint64_t address, size_t size) {
    EACH (segment, image->segments)
        if (segment->p_type == PT_LOAD && address >= segment->p_vaddr &&
            address - segment->p_vaddr < segment->p_filesz && image_extent(image, address) >= size)
            return segment->p_offset + (address - segment->p_vaddr);
    return image_damaged(image, "one of its tables lies outside the file");
}

static size_t byte_place(const Image *image, size_t significance, size_t size) {
    return image->target.big_endian ? size - 1 - significance : significance;
}

uint64_t patch_read_number(Image *image, uint64_t address, size_t size) {
    const char *bytes = image_bytes(image, image->scratch, address, 0, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value |= (uint64_t)(unsigned char)bytes[byte_place(image, i, size)] << (8 * i);
    return value;
}

void patch_number_at(Patches *patches, uint64_t offset, size_t size, uint64_t value) {
    Arena *arena = patches->image->scratch;
    char bytes[sizeof value];
    for (size_t i = 0; i < size; i++)
        bytes[byte_place(patches->image, i, size)] = (char)(value >> (8 * i) & 0xff);
    const Patch *last = patches->all.len ? &patches->all.at[patches->all.len - 1] : NULL;
    if (!last || last->offset + last->bytes.len != offset)
        PUSH(arena, &patches->all, (Patch){offset, {.arena = arena}});
    buffer_bytes(&patches->all.at[patches->all.len - 1].bytes, bytes, size);
}

void patch_number(Patches *patches, uint64_t address, size_t size, uint64_t value) {
    patch_number_at(patches, offset_of(patches->image, address, size), size, value);
}

uint64_t patch_symbol_address(const Image *image, size_t index) {
    return image_tag(image, DT_SYMTAB) +
           index * (image->target.wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
}

void patch_remove_version(Patches *patches, size_t index) {
    uint64_t versions = image_tag(patches->image, DT_VERSYM);
    if (versions)
        patch_number(patches, versions + index * 2, 2, VER_NDX_GLOBAL);
}

void patch_weaken_import(Patches *patches, size_t index, unsigned type) {
    size_t info =
        patches->image->target.wide ? offsetof(Elf64_Sym, st_info) : offsetof(Elf32_Sym, st_info);
    patch_number(patches, patch_symbol_address(patches->image, index) + info, 1,
                 ELF32_ST_INFO(STB_WEAK, type));
    patch_remove_version(patches, index);
}

static bool write_patches(const Patches *patches, const char *path, bool *corrupted, Error *error) {
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    bool written = fd >= 0;
    EACH (patch, patches->all)
        written = written && pwrite(fd, patch->bytes.data, patch->bytes.len,
                                    (off_t)patch->offset) == (ssize_t)patch->bytes.len;
    *corrupted = fd >= 0 && (close(fd) != 0 || !written);
    return (fd >= 0 && !*corrupted) || FAIL(error, "cannot write to %s: %s", path, strerror(errno));
}

bool patch_file(Arena *arena, const char *path, PatchPlanner *plan, const void *context,
                bool *corrupted, Error *error) {
    struct stat status;
    Error cause = {.arena = arena};
    int fd = file_open(path, &status, &cause);
    if (fd < 0)
        return FAIL(error, "%s %s", path, cause.message);
    Image image = {.scratch = arena, .fd = fd, .size = (uint64_t)status.st_size};
    Patches patches = {.image = &image};
    if (image_open(&image) && (image.dynamic.len || image_damaged(&image, "it is not dynamic")))
        plan(&patches, context);
    image_close(&image);
    close(fd);
    return image.damage ? FAIL(error, "%s is damaged: %s", path, image.damage)
                        : write_patches(&patches, path, corrupted, error);
}
