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

static bool is_among(const Loaded *library, const char *const *globs) {
    return library->parent && text_matches_any(path_base(library->name), globs);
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
    return text_matches_any(name, libcs) || text_matches_any(name, parts_of_glibc) ||
           text_matches_any(name, others);
}
