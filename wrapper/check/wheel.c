/*
 * PEP 600 says that manylinux_2_N runs on every mainstream distribution with glibc 2.N or later.
 * The libraries and versions that this comes to are those of auditwheel's policy.
 */
#include "check/wheel.h"

#include "base/path.h"
#include "rules/load.h"

#include <limits.h>
#include <stdlib.h>

static const char manylinux_libraries[] =
    "system ld-linux* ld64.so.* libc.so.6 libm.so.6 libmvec.so.1 libdl.so.2 libpthread.so.0\n"
    "system librt.so.1 libutil.so.1 libresolv.so.2 libanl.so.1 libnsl.so.1\n"
    "system libgcc_s.so.1 libstdc++.so.6 libatomic.so.1 libz.so.1 libexpat.so.1\n"
    "system libX11.so.6 libXext.so.6 libXrender.so.1 libICE.so.6 libSM.so.6 libGL.so.1\n"
    "system libglib-2.0.so.0 libgobject-2.0.so.0 libgthread-2.0.so.0\n";

static const char musllinux_libraries[] = "system ld-musl-* libc.so libc.musl-* libz.so.1";

/* Each row holds up to that glibc. Where architectures differ, it has the highest version. */
static const struct {
    long glibc_minor;
    const char *versions;
} runtimes[] = {
    {11, "GLIBCXX_3.4.8 CXXABI_1.3.1 GCC_4.2.0 ZLIB_1.2.0"},
    {16, "GLIBCXX_3.4.13 CXXABI_1.3.3 GCC_4.5.0 ZLIB_1.2.2.4"},
    {23, "GLIBCXX_3.4.19 CXXABI_1.3.7 GCC_4.8.0 ZLIB_1.2.5.2 LIBATOMIC_1.0"},
    {25, "GLIBCXX_3.4.22 CXXABI_1.3.10 GCC_4.8.0 ZLIB_1.2.5.2"},
    {30, "GLIBCXX_3.4.24 CXXABI_1.3.11 GCC_7.0.0 ZLIB_1.2.9"},
    {33, "GLIBCXX_3.4.28 CXXABI_1.3.12 GCC_7.0.0 ZLIB_1.2.9"},
    {34, "GLIBCXX_3.4.29 CXXABI_1.3.13 GCC_11.0 ZLIB_1.2.9"},
    {35, "GLIBCXX_3.4.30 CXXABI_1.3.13 GCC_12.0.0 ZLIB_1.2.9"},
    {38, "GLIBCXX_3.4.30 CXXABI_1.3.13 GCC_12.0.0 ZLIB_1.2.12"},
    {41, "GLIBCXX_3.4.33 CXXABI_1.3.15 GCC_14.0.0 ZLIB_1.2.12"},
};

/* The N of glibc 2.N, or LONG_MAX if this is no manylinux tag. */
static long floor_of(const char *tag) {
    static const struct {
        const char *start;
        long glibc_minor;
    } legacy[] = {{"manylinux1_", 5}, {"manylinux2010_", 12}, {"manylinux2014_", 17}};
    for (size_t i = 0; i < COUNT(legacy); i++)
        if (text_after(tag, legacy[i].start))
            return legacy[i].glibc_minor;
    const char *minor = text_after(tag, "manylinux_2_");
    return minor && text_is_digit(*minor) ? strtol(minor, NULL, 10) : LONG_MAX;
}

static const char *manylinux_lines(Arena *arena, long glibc_minor) {
    size_t row = 0;
    while (row < COUNT(runtimes) && runtimes[row].glibc_minor < glibc_minor)
        row++;
    return text_format(arena, "max-version GLIBC_2.%ld %s\n%s", glibc_minor,
                       row < COUNT(runtimes) ? runtimes[row].versions : "", manylinux_libraries);
}

RuleList wheel_rules(const char *wheel, const char *dir, Error *error) {
    Arena *arena = error->arena;
    /* NAME-VERSION-PYTHON-ABI-TAG.TAG.whl. pip installs it where any tag fits: the oldest counts.
     */
    const char *last = strrchr(path_base(wheel), '-');
    Strings tags = text_split(arena, last ? last + 1 : "", ".");
    const char *tag = tags.at[0];
    EACH (other, tags)
        tag = floor_of(*other) < floor_of(tag) ? *other : tag;
    if (floor_of(tag) == LONG_MAX && !text_after(tag, "musllinux_"))
        return (RuleList){0};
    const char *lines =
        floor_of(tag) == LONG_MAX ? musllinux_libraries : manylinux_lines(arena, floor_of(tag));
    Rules *rules = rules_create(arena);
    rules_add_text(rules, tag, (Bytes){lines, strlen(lines)}, error);
    RuleList list = rules_select(arena, rules, NULL, NULL).rules;
    Rule *within = NEW(arena, Rule);
    *within = (Rule){RULE_WITHIN, .origin = tag, .path = dir, .name = dir};
    PUSH(arena, &list, within);
    return list;
}
