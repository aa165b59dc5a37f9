#include "os/magic.h"

#include "base/text.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

static const struct {
    const char *start;
    PackageKind kind;
} package_starts[] = {{"\xed\xab\xee\xdb", PACKAGE_RPM}, {"!<arch>\ndebian-binary", PACKAGE_DEB}};

/* Most are plain zip and tar files, so only the name tells. */
static const struct {
    const char *ending;
    PackageKind kind;
} package_endings[] = {
    {".conda", PACKAGE_CONDA}, {".whl", PACKAGE_WHEEL}, {".egg", PACKAGE_WHEEL},
    {".apk", PACKAGE_TAR},     {".tar", PACKAGE_TAR},   {".tgz", PACKAGE_TAR},
    {".tbz2", PACKAGE_TAR},    {".txz", PACKAGE_TAR},
};

static const char *const mach_o_starts[] = {"\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe",
                                            "\xfe\xed\xfa\xcf", "\xfe\xed\xfa\xce"};

static bool starts_with(const Magic *magic, const char *start) {
    return magic->bytes[0] == start[0] && memcmp(magic->bytes, start, strlen(start)) == 0;
}

/* A Java class starts alike, but has its version, 45 or more, in place of the count of parts. */
static bool is_universal_mach_o(const Magic *magic) {
    return memcmp(magic->bytes, "\xca\xfe\xba\xbe\0\0\0", 7) == 0 &&
           (unsigned char)magic->bytes[7] < 45;
}

bool magic_is_stubs_file(const char *name) {
    return text_ends(name, ".stubs") && text_after(path_base(name), "asneeded-");
}

bool magic_is_ours(const char *name) {
    return magic_is_stubs_file(name) ||
           (text_ends(name, ".tmp") && text_after(path_base(name), "asneeded-"));
}

bool magic_is_elf(const Magic *magic) {
    return memcmp(magic->bytes, ELFMAG, SELFMAG) == 0;
}

static PackageKind package_kind(const Magic *magic, const char *name) {
    for (size_t i = 0; i < COUNT(package_starts); i++)
        if (starts_with(magic, package_starts[i].start))
            return package_starts[i].kind;
    /* Every file of a tree comes here, and few have a name that ends like any of these. */
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < COUNT(package_endings); i++)
        if (dot[1] == package_endings[i].ending[1] && text_equal(dot, package_endings[i].ending))
            return package_endings[i].kind;
    static const char *const compressions[] = {".bz2", ".gz", ".xz", ".zst", NULL};
    bool is_compressed_tar =
        dot && dot - name >= 4 && memcmp(dot - 4, ".tar", 4) == 0 && text_among(dot, compressions);
    return is_compressed_tar ? PACKAGE_TAR : PACKAGE_NONE;
}

PackageKind magic_package_at(const char *path) {
    Magic magic = {0};
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return PACKAGE_NONE;
    bool is_read = read(fd, magic.bytes, sizeof magic.bytes) >= 0;
    close(fd);
    return is_read && !magic_is_elf(&magic) ? package_kind(&magic, path) : PACKAGE_NONE;
}

const char *magic_foreign(const Magic *magic, const char *name) {
    bool is_mach_o = is_universal_mach_o(magic);
    for (size_t i = 0; i < COUNT(mach_o_starts); i++)
        is_mach_o = is_mach_o || starts_with(magic, mach_o_starts[i]);
    return is_mach_o ? "a Mach-O file" : package_kind(magic, name) ? "a package archive" : NULL;
}
