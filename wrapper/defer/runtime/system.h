/*
 * What the resolver takes from the C library. It is the same in glibc and musl on the machines that
 * have stubs. It is declared here because a line that only links need not lead to any header.
 */
#ifndef ASNEEDED_DEFER_RUNTIME_SYSTEM_H
#define ASNEEDED_DEFER_RUNTIME_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

enum { RTLD_LAZY = 1, RTLD_NOLOAD = 4, RTLD_GLOBAL = 0x100, RTLD_DI_LINKMAP = 2 };
#define RTLD_DEFAULT NULL

enum { PT_LOAD = 1, PT_DYNAMIC = 2, PT_GNU_RELRO = 0x6474e552 };
enum { DT_NEEDED = 1, DT_STRTAB = 5, DT_RPATH = 15, DT_RUNPATH = 29, DT_VERDEF = 0x6ffffffc };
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
};

struct iovec {
    const void *iov_base;
    size_t iov_len;
};

void *dlopen(const char *name, int flags);
void *dlsym(void *handle, const char *name);
void *dlvsym(void *handle, const char *name, const char *version);
int dlinfo(void *handle, int request, void *answer);
int dlclose(void *handle);
char *dlerror(void);
int dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data);

int *__errno_location(void);
unsigned long getauxval(unsigned long type);
char *getenv(const char *name);
int asprintf(char **text, const char *format, ...);
long writev(int fd, const struct iovec *parts, int count);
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

#endif
