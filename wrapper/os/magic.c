#include "os/magic.h"

#include <elf.h>

static const char mach_o[] = "a Mach-O file";
static const char package[] = "a package archive";

#define BYTES(text)                                                                                \
    { text, sizeof(text) - 1 }

static const struct {
    Bytes start;
    const char *what;
} formats[] = {
    {BYTES("\xcf\xfa\xed\xfe"), mach_o},        {BYTES("\xce\xfa\xed\xfe"), mach_o},
    {BYTES("\xfe\xed\xfa\xcf"), mach_o},        {BYTES("\xfe\xed\xfa\xce"), mach_o},
    {BYTES("\xed\xab\xee\xdb"), package}, /* RPM */
    {BYTES("!<arch>\ndebian-binary"), package},
};

/* These are plain zip and tar files, so only the name tells. */
static const char *const package_endings[] = {".conda",   ".whl",    ".egg",    ".apk",     ".tar",
                                              ".tar.bz2", ".tar.gz", ".tar.xz", ".tar.zst", ".tgz"};

/* A Java class starts alike, but has its version, 45 or more, in place of the count of parts. */
static bool is_universal_mach_o(const Magic *magic) {
    return memcmp(magic->bytes, "\xca\xfe\xba\xbe\0\0\0", 7) == 0 &&
           (unsigned char)magic->bytes[7] < 45;
}

bool magic_is_elf(const Magic *magic) {
    return memcmp(magic->bytes, ELFMAG, SELFMAG) == 0;
}

const char *magic_foreign(const Magic *magic, const char *name) {
    for (size_t i = 0; i < COUNT(formats); i++)
        if (memcmp(magic->bytes, formats[i].start.data, formats[i].start.len) == 0)
            return formats[i].what;
    for (size_t i = 0; i < COUNT(package_endings); i++)
        if (text_ends(name, package_endings[i]))
            return package;
    return is_universal_mach_o(magic) ? mach_o : NULL;
}
