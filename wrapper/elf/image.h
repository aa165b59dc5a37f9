/* Low-level access to an ELF file. For use inside elf/ only. */
#ifndef ASNEEDED_ELF_IMAGE_H
#define ASNEEDED_ELF_IMAGE_H

#include "base/text.h"
#include "elf/symbol.h"
#include "elf/target.h"

#include <elf.h>
#include <gelf.h>

/* The constants that <elf.h> has gained since glibc 2.17, against which a release is built. */

#ifndef DF_1_PIE
#define DF_1_PIE 0x08000000
#endif
#ifndef DT_MIPS_RLD_MAP_REL
#define DT_MIPS_RLD_MAP_REL 0x70000035
#endif
#ifndef R_386_SIZE32
#define R_386_SIZE32 38
#endif
#ifndef R_AARCH64_TLS_DTPMOD
#define R_AARCH64_TLS_DTPMOD 1028
#define R_AARCH64_TLS_DTPREL 1029
#define R_AARCH64_TLS_TPREL 1030
#endif

/*
 * image.c: An open ELF file, seen as the loader sees it: through its program headers, because
 * section headers are optional.
 *
 * Files are read, never mapped: a parallel build may shrink one, and a mapping would then raise
 * SIGBUS where a read just fails.
 */

/* An older <elf.h> lacks these. */
enum { TAG_RELR = 36, TAG_RELRENT = 37 };

/* A part of the file that has been read for the sake of a few bytes in it. */
typedef struct {
    char *bytes;
    uint64_t start;
    size_t len;
} ImageBlock;

typedef struct {
    Arena *scratch;
    int fd;
    uint64_t size;
    Elf *elf; /* NULL after image_load */
    GElf_Ehdr header;
    Target target;
    VEC(GElf_Phdr) segments;
    VEC(GElf_Dyn) dynamic;
    Bytes names;          /* the part of the dynamic string table that has been read */
    uint64_t names_start; /* where in the table that part starts */
    const char *damage;   /* the first thing found wrong; later reads are harmless */
    ImageBlock head, recent;
} Image;

/* Records the damage, and returns false. */
bool image_damaged(Image *image, const char *damage);

/* Reads the headers and the dynamic entries. The caller closes the image, whatever happens. */
bool image_open(Image *image);

/* The same without libelf's handle, which costs more than all that a plain check reads. */
bool image_load(Image *image);
void image_close(Image *image);

const GElf_Phdr *image_segment(const Image *image, uint32_t type);

/* The value of the last dynamic entry with this tag, or 0. */
uint64_t image_tag(const Image *image, int64_t tag);

/* How many bytes of the file there are from this address to the end of its segment. */
uint64_t image_extent(const Image *image, uint64_t address);

/* An array at an address, in this machine's byte order. It lies in `scratch`. */
void *image_array(Image *image, uint64_t address, uint64_t count, Elf_Type type);
size_t image_entry_size(const Image *image, Elf_Type type);

/* Fills such an array anew, from `skip` bytes into the table. */
bool image_array_again(Image *image, void *entries, uint64_t address, uint64_t skip, size_t count,
                       Elf_Type type);

/* One entry of such an array of symbols. */
GElf_Sym image_symbol_in(const Image *image, const void *symbols, size_t index);

/* A table for libelf's functions, after image_open. It lasts until the image is closed. */
Elf_Data *image_table(Image *image, uint64_t address, uint64_t size, Elf_Type type);

/* Bytes from `skip` into the table at an address, copied into `arena`, with a NUL after them. */
const char *image_bytes(Image *image, Arena *arena, uint64_t address, uint64_t skip, uint64_t size);

/* Bytes that lie within the file, which need not be open as an image yet. */
bool image_read(Image *image, void *bytes, uint64_t offset, size_t size);

/* Like image_bytes, for bytes at an offset in the file. NULL if it has none there, which is not
 * damage. */
const char *image_file_bytes(Image *image, Arena *arena, uint64_t offset, uint64_t size);

/* The 16-bit or 32-bit number in such bytes. */
uint16_t image_half(const Image *image, const char *bytes);
uint32_t image_word(const Image *image, const char *bytes);

/* Reads the whole dynamic string table, which can be megabytes, into `arena` and `names`. */
bool image_read_names(Image *image, Arena *arena);

/* A copy of one name in that table. If the table has not been read, little more of it is. */
const char *image_name(Image *image, Arena *arena, uint64_t offset);

/* One dynamic symbol, and its entry in DT_VERSYM or 0, without the rest of their tables. */
GElf_Sym image_symbol(Image *image, uint32_t index);
uint16_t image_symbol_version(Image *image, uint32_t index);

/* The SYMBOL_* flags that follow from a symbol table entry alone. */
uint32_t image_symbol_flags(const GElf_Sym *entry);

/* image.c: An Image that is opened by its path, with memory of its own. */

typedef struct {
    Arena scratch;
    Image image;
} ImageFile;

/* The caller closes the file, whatever happens, and does not move it until then. */
bool image_file_open(ImageFile *file, const char *path);
bool image_file_load(ImageFile *file, const char *path); /* see image_load */
void image_file_close(ImageFile *file);

typedef struct {
    const Elf64_Rela *at;
    size_t len;
} Relocations;

/* Those of a 64-bit file: its PLT's, or the others. */
Relocations image_relocations(Image *image, bool of_plt);

/* spans.c: Where a file has strings, and where it may refer to them. */

typedef struct {
    uint64_t address, offset, size;
    bool strings, code, pointers; /* what it may hold */
} Span;

typedef VEC(Span) Spans;

/* The sections, or failing those the segments, by address. The image must be open. */
Spans spans_of(Image *image);

#endif
