#include "elf/named_libraries.h"

#include "base/path.h"
#include "elf/image.h"
#include "os/file.h"

#include <unistd.h>

static void add_names(Arena *arena, const char *bytes, size_t size, Strings *names) {
    const char *limit = bytes + size;
    for (const char *end = bytes, *hit = NULL;
         (hit = memmem(end, (size_t)(limit - end), ".so", 3));) {
        const char *before = memrchr(end, '\0', (size_t)(hit - end));
        const char *text = before ? before + 1 : end;
        if (!(end = memchr(hit, '\0', (size_t)(limit - hit))))
            return;
        if (!strpbrk(text, " ;\n") && strstr(path_base(text), ".so"))
            PUSH(arena, names, text_copy(arena, path_base(text)));
    }
}

/* Not by segments: .dynstr shares one with .rodata, and keeps the names of pruned libraries. */
static Elf_Data *read_constants(Elf *elf) {
    size_t names = 0;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_PROGBITS &&
            text_equal(elf_strptr(elf, names, header.sh_name), ".rodata"))
            return elf_rawdata(section, NULL);
    }
    return NULL;
}

Strings named_libraries(Arena *arena, const char *path) {
    Strings names = {0};
    struct stat status;
    int fd = file_open(path, &status, &(Error){.arena = arena});
    if (fd < 0)
        return names;
    Arena scratch = {0};
    Image image = {.scratch = &scratch, .fd = fd, .size = (uint64_t)status.st_size};
    const Elf_Data *constants = image_open(&image) ? read_constants(image.elf) : NULL;
    if (constants && constants->d_buf)
        add_names(arena, constants->d_buf, constants->d_size, &names);
    image_close(&image);
    arena_free(&scratch);
    close(fd);
    return names;
}
