/* What the fuzz targets share. */
#ifndef ASNEEDED_TESTS_FUZZ_H
#define ASNEEDED_TESTS_FUZZ_H

#include "base/text.h"
#include "os/file.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

static inline Bytes fuzz_bytes(Arena *arena, const uint8_t *data, size_t size) {
    return (Bytes){text_slice(arena, (const char *)data, size), size};
}

/* The name of a file with these bytes, until `*fd` is closed. */
static inline const char *fuzz_file(Arena *arena, Bytes bytes, int *fd) {
    *fd = memfd_create("input", 0);
    REQUIRE(*fd >= 0 && file_write_all(*fd, bytes.data, bytes.len));
    return text_format(arena, "/proc/self/fd/%d", *fd);
}

#endif
