#include "base/text.h"
#include "loader/loader.h"

static const char *const libcs[] = {"libc.so*", "libc.musl-*", NULL};

static const char *const parts_of_glibc[] = {
    "libc.so.*",  "libm.so.*",    "libmvec.so.*", "libpthread.so.*", "libdl.so.*",
    "librt.so.*", "libutil.so.*", "libanl.so.*",  "libresolv.so.*",  "ld-linux*",
    "ld64.so.*",  "ld.so.*",      NULL,
};

static const char *const others[] = {
    "libgcc_s.so*",  "libatomic.so*",   "libunwind.so*",   "libstdc++.so*", "libc++.so*",
    "libc++abi.so*", "libgfortran.so*", "libquadmath.so*", "libflang_rt.*", "libifcore*",
    "libintlc.so*",  "libimf.so*",      "libsvml.so*",     "ld-musl-*",     NULL,
};

/* This is asked of every library in every closure. The fourth letter rules nearly all globs out. */
static bool is_among(const char *name, const char *const *globs) {
    for (; *globs; globs++)
        if ((*globs)[3] == name[3] && text_matches_any(name, (const char *const[]){*globs, NULL}))
            return true;
    return false;
}

unsigned runtime_flags(const char *name) {
    name = path_base(name);
    if (strnlen(name, 4) < 4)
        return 0;
    return (is_among(name, libcs) ? RUNTIME_LIBC : 0U) |
           (is_among(name, parts_of_glibc) ? RUNTIME_GLIBC : 0U) |
           (is_among(name, others) ? RUNTIME_OTHER : 0U);
}
