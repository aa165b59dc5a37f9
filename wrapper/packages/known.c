#include "base/text.h"
#include "packages/installed.h"

#include <fnmatch.h>

/* clang-format off */
static const char *const runtimes[] = {
    "libgcc", "libgcc-ng", "libstdcxx", "libstdcxx-ng", "libgfortran", "libgfortran-ng",
    "libgfortran[0-9]*", "libgomp", "_openmp_mutex", "llvm-openmp", "libcxx", "libcxxabi",
    "libflang", "libflang-rt", "intel-cmplr-lib-rt", "intel-fortran-rt", "intel-openmp",
    "intel-sycl-rt", "dpcpp-cpp-rt", NULL,
};

static const char *const interpreters[] = {"python", "lua", "ruby", "nodejs", "julia", NULL};
/* clang-format on */

/* A build that forgets one of these still runs on the packager's machine, which has its own. */
static const struct {
    const char *library, *package;
} commonplace[] = {
    {"libbz2.so.*", "bzip2"},
    {"libcrypt.so.1", "libxcrypt1"},
    {"libcrypt.so.2", "libxcrypt"},
    {"libcrypto.so.*", "openssl"},
    {"libcurl.so.*", "libcurl"},
    {"libexpat.so.*", "libexpat"},
    {"libffi.so.*", "libffi"},
    {"libgcc_s.so.*", "libgcc"},
    {"libgfortran.so.5", "libgfortran5"},
    {"libgomp.so.*", "libgomp"},
    {"liblzma.so.*", "liblzma"},
    {"libncurses*.so.*", "ncurses"},
    {"libnsl.so.3", "libnsl"},
    {"libreadline.so.*", "readline"},
    {"libsqlite3.so*", "libsqlite"},
    {"libssl.so.*", "openssl"},
    {"libstdc++.so.*", "libstdcxx"},
    {"libtinfo*.so.*", "ncurses"},
    {"libuuid.so.*", "libuuid"},
    {"libz.so.*", "libzlib"},
    {"libzstd.so.*", "zstd"},
};

bool known_is_runtime(const char *package) {
    return text_matches_any(package, runtimes);
}

bool known_is_interpreter(const char *package) {
    return text_among(package, interpreters);
}

const char *known_package_of(const char *library) {
    for (size_t i = 0; i < COUNT(commonplace); i++)
        if (fnmatch(commonplace[i].library, library, 0) == 0)
            return commonplace[i].package;
    return NULL;
}
