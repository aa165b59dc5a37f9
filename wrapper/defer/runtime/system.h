/*
 * What the resolver takes from the C library. It is the same in glibc and musl on the machines that
 * have stubs. It is declared here because a line that only links need not lead to any header.
 */
#ifndef ASNEEDED_DEFER_RUNTIME_SYSTEM_H
#define ASNEEDED_DEFER_RUNTIME_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HIDDEN __attribute__((visibility("hidden")))

enum { RTLD_LAZY = 1, RTLD_NOLOAD = 4, RTLD_GLOBAL = 0x100 };
enum { RTLD_DI_LINKMAP = 2, RTLD_DI_SERINFO = 4, RTLD_DI_SERINFOSIZE = 5, RTLD_DL_LINKMAP = 2 };
#define RTLD_DEFAULT NULL
#define RTLD_NEXT ((void *)-1) /* NOLINT(performance-no-int-to-ptr) */

enum { PT_LOAD = 1, PT_DYNAMIC = 2, PT_NOTE = 4, PT_GNU_RELRO = 0x6474e552 };
enum { DT_NEEDED = 1, DT_HASH = 4, DT_STRTAB = 5, DT_SYMTAB = 6, DT_SONAME = 14, DT_RPATH = 15 };
enum { DT_PLTRELSZ = 2, DT_RELA = 7, DT_RELASZ = 8, DT_JMPREL = 23, DT_RELACOUNT = 0x6ffffff9 };
enum { DT_RUNPATH = 29, DT_GNU_HASH = 0x6ffffef5, DT_VERDEF = 0x6ffffffc };
enum { SHN_UNDEF = 0, STB_WEAK = 2 };

#if defined(__x86_64__)
enum { R_NONE = 0, R_COPY = 5, R_JUMP_SLOT = 7, R_RELATIVE = 8 };
#elif defined(__aarch64__)
enum { R_NONE = 0, R_COPY = 1024, R_JUMP_SLOT = 1026, R_RELATIVE = 1027 };
#else
enum { R_NONE = 0, R_COPY = 19, R_JUMP_SLOT = 21, R_RELATIVE = 22 };
#endif

enum { AT_PAGESZ = 6, AT_SECURE = 23 };
enum { PROT_READ = 1, PROT_WRITE = 2, MAP_PRIVATE = 2, MAP_ANONYMOUS = 0x20 };
enum { MREMAP_MAYMOVE = 1, MREMAP_FIXED = 2 };

typedef struct {
    uint32_t p_type, p_flags;
    uint64_t p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align;
} Elf64_Phdr;

typedef struct {
    int64_t d_tag;
    uint64_t d_val;
} Elf64_Dyn;

typedef struct {
    uint16_t vd_version, vd_flags, vd_ndx, vd_cnt;
    uint32_t vd_hash, vd_aux, vd_next;
} Elf64_Verdef;

typedef struct {
    uint32_t vda_name, vda_next;
} Elf64_Verdaux;

typedef struct {
    uint32_t st_name;
    unsigned char st_info, st_other;
    uint16_t st_shndx;
    uint64_t st_value, st_size;
} Elf64_Sym;

/* The two halves of r_info, on a little-endian machine. */
typedef struct {
    uint64_t r_offset;
    uint32_t r_type, r_sym;
    int64_t r_addend;
} Elf64_Rela;

typedef struct {
    size_t dls_size;
    unsigned dls_cnt;
    struct {
        char *dls_name;
        unsigned dls_flags;
    } dls_serpath[];
} Dl_serinfo;

struct dl_phdr_info {
    uintptr_t dlpi_addr;
    const char *dlpi_name;
    const Elf64_Phdr *dlpi_phdr;
    uint16_t dlpi_phnum;
};

struct link_map {
    uintptr_t l_addr;
    const char *l_name;
    const Elf64_Dyn *l_ld;
    struct link_map *l_next, *l_prev;
};

typedef struct {
    const void *unread[4];
} Dl_info;

struct iovec {
    const void *iov_base;
    size_t iov_len;
};

void *dlopen(const char *name, int flags);
void *dlsym(void *handle, const char *name);
void *dlvsym(void *handle, const char *name, const char *version);
int dlinfo(void *handle, int request, void *answer);
int dladdr1(const void *address, Dl_info *info, void **extra, int flags);
int dlclose(void *handle);
char *dlerror(void);
int dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data);

extern const Elf64_Dyn _DYNAMIC[] HIDDEN;
extern char **environ;
int *__errno_location(void);
unsigned long getauxval(unsigned long type);
char *getenv(const char *name);
int asprintf(char **text, const char *format, ...);
long writev(int fd, const struct iovec *parts, int count);
int access(const char *path, int mode);
void *malloc(size_t size);
void free(void *memory);
void _exit(int status) __attribute__((noreturn));

void *mmap(void *address, size_t size, int protection, int flags, int fd, long offset);
void *mremap(void *address, size_t size, size_t new_size, int flags, ...);
int mprotect(void *address, size_t size, int protection);
int munmap(void *address, size_t size);

#if MUSL
void *fopen(const char *path, const char *mode);
long getdelim(char **line, size_t *room, int end, void *file);
int fclose(void *file);
#endif

size_t strlen(const char *text);
size_t strcspn(const char *text, const char *stops);
int strcmp(const char *a, const char *b);
int strncmp(const char *a, const char *b, size_t len);
char *strrchr(const char *text, int c);
char *strstr(const char *text, const char *part);

#endif
