#include "loader/runtime.h"

#include "base/path.h"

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

/* This is asked of every library in every trial. The fourth letter rules nearly all globs out. */
static bool has_name_among(const char *name, const char *const *globs) {
    for (bool fits = strnlen(name, 4) == 4; fits && *globs; globs++)
        if ((*globs)[3] == name[3] && text_matches_any(name, (const char *const[]){*globs, NULL}))
            return true;
    return false;
}

static bool is_among(const Loaded *library, const char *const *globs) {
    return library->parent && has_name_among(path_base(library->name), globs);
}

bool runtime_is_libc(const Loaded *library) {
    return is_among(library, libcs);
}

bool runtime_is_glibc(const Loaded *library) {
    return is_among(library, parts_of_glibc);
}

bool runtime_is_any(const Loaded *library) {
    return library->parent && runtime_has_name(path_base(library->name));
}

bool runtime_has_name(const char *name) {
    return has_name_among(name, libcs) || has_name_among(name, parts_of_glibc) ||
           has_name_among(name, others);
}
