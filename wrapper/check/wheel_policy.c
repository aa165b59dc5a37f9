/*
 * PEP 600 says that a manylinux_2_N wheel runs on every mainstream distribution with glibc 2.N or
 * later, and PEP 656 says the same of musllinux. The libraries and symbols that this comes to are
 * those of auditwheel 6.6. tests/tools/against_packagers.py compares the two.
 */
#include "base/text.h"
#include "check/wheel.h"
#include "rules/rules.h"

#include <assert.h>
#include <elf.h>
#include <limits.h>
#include <stdlib.h>

enum { MACHINE_RISCV = 243, MACHINE_LOONGARCH = 258, NEWEST_POLICY = 41 };

/* clang-format off */
static const struct {
    const char *name;
    Target machine;
} architectures[] = {
    {"x86_64", {EM_X86_64, true, false}}, {"i686", {EM_386, false, false}},
    {"aarch64", {EM_AARCH64, true, false}}, {"armv6l", {EM_ARM, false, false}},
    {"armv7l", {EM_ARM, false, false}}, {"ppc64", {EM_PPC64, true, true}},
    {"ppc64le", {EM_PPC64, true, false}}, {"s390x", {EM_S390, true, true}},
    {"riscv64", {MACHINE_RISCV, true, false}}, {"loongarch64", {MACHINE_LOONGARCH, true, false}},
};

/* Each row holds from that glibc on, until a later one replaces it. "_0" allows no version. */
static const struct {
    long minor;
    const char *architectures; /* NULL for all */
    const char *rule;
} manylinux[] = {
    {0, NULL, "system ld-linux* ld64.so.* libc.so.6 libm.so.6 libdl.so.2 libpthread.so.0"},
    {0, NULL, "system librt.so.1 libutil.so.1 libresolv.so.2 libanl.so.1 libnsl.so.1"},
    {0, NULL, "system libgcc_s.so.1 libstdc++.so.6 libatomic.so.1 libz.so.1"},
    {0, NULL, "system libX11.so.6 libXext.so.6 libXrender.so.1 libICE.so.6 libSM.so.6 libGL.so.1"},
    {0, NULL, "system libglib-2.0.so.0 libgobject-2.0.so.0 libgthread-2.0.so.0"},
    {0, NULL, "max-version GLIBCXX_3.4.8 CXXABI_1.3.1 GCC_4.2.0 ZLIB_0 LIBATOMIC_0 CXXABI_TM_0"},
    {12, NULL, "system libexpat.so.1"},
    {12, NULL, "max-version GLIBCXX_3.4.13 CXXABI_1.3.3 GCC_4.3.0 ZLIB_1.2.2.4"},
    {12, "i686", "max-version GCC_4.5.0"},
    {17, NULL, "max-version GLIBCXX_3.4.19 CXXABI_1.3.7 GCC_4.7.0 ZLIB_1.2.5.2 CXXABI_TM_1"},
    {17, "x86_64 i686 ppc64", "max-version GCC_4.8.0"},
    {17, "i686 aarch64 ppc64 ppc64le armv7l", "max-version LIBATOMIC_1.0"},
    {17, "ppc64le s390x", "max-version GLIBCXX_LDBL_3.4.10 GLIBCXX_IEEE128_0 CXXABI_IEEE128_0"},
    {24, NULL, "system libmvec.so.1"},
    {24, NULL, "max-version GLIBCXX_3.4.22 CXXABI_1.3.10 LIBATOMIC_1.2 GLIBCXX_LDBL_3.4.21"},
    {26, "i686 aarch64 ppc64le s390x armv7l", "max-version GLIBCXX_3.4.24 CXXABI_1.3.11 GCC_7.0.0"},
    {26, "i686 ppc64le s390x armv7l", "max-version ZLIB_1.2.9"},
    {27, NULL, "max-version GLIBCXX_3.4.24 CXXABI_1.3.11 GCC_7.0.0 ZLIB_1.2.9"},
    {31, NULL, "max-version GLIBCXX_3.4.28 CXXABI_1.3.12"},
    {34, NULL, "max-version GLIBCXX_3.4.29 CXXABI_1.3.13 GLIBCXX_LDBL_3.4.29"},
    {34, "ppc64le", "max-version GLIBCXX_IEEE128_3.4.29 CXXABI_IEEE128_1.3.13"},
    {34, "aarch64", "max-version GCC_11.0"},
    {35, NULL, "max-version GLIBCXX_3.4.30 GLIBCXX_IEEE128_3.4.30"},
    {35, "x86_64 i686", "max-version GCC_12.0.0"},
    {36, "i686", "max-version ZLIB_1.2.12"},
    {37, NULL, "max-version ZLIB_1.2.12"},
    {39, NULL, "max-version GLIBCXX_3.4.33 CXXABI_1.3.15 GCC_14.0.0"},
    {39, NULL, "max-version GLIBCXX_LDBL_3.4.31 GLIBCXX_IEEE128_3.4.31"},
    {39, "loongarch64", "max-version GLIBCXX_3.4.32"},
    {40, NULL, "max-version GLIBCXX_3.4.33"},
};

/* Symbols and unnumbered versions that some distributions lack, before that glibc or with musl. */
static const struct {
    const char *library;
    long before;
    bool with_musl;
    const char *const *names;
} exclusions[] = {
    {"lib*", LONG_MAX, false, (const char *const[]){"GLIBC_PRIVATE", NULL}},
    {"libstdc++.so.6", 24, false, (const char *const[]){"CXXABI_FLOAT128", NULL}},
    {"lib[cm].so.6", 24, false, (const char *const[]){"__issignaling", "__issignaling[fl]", NULL}},
    {"libc.so.6", 24, false, (const char *const[]){"__cxa_thread_atexit_impl",
        "pthread_[gs]etattr_default_np", NULL}},
    {"libpthread.so.0", 24, false, (const char *const[]){"pthread_[gs]etattr_default_np", NULL}},
    {"libz.so.1", 34, true, (const char *const[]){"uncompress2", NULL}},
    {"libz.so.1", 36, true, (const char *const[]){"bi_windup", "crc_fold_*", "deflate_medium",
        "fill_window", "flush_pending", "longest_match", "slide_hash_sse", "static_ltree",
        "x86_check_features", "x86_cpu_has_*", NULL}},
    {"libz.so.1", 37, false, (const char *const[]){"crc32_combine_gen*", "crc32_combine_op", NULL}},
    {"libz.so.1", LONG_MAX, true, (const char *const[]){"_dist_code", "_length_code", "_tr_*",
        "crc32_vpmsum", "??flate_copyright", "gzflags", "inflate_fast", "inflate_table", "z_errmsg",
        "zcalloc", "zcfree", NULL}},
    {"libz.so.1", LONG_MAX, false, (const char *const[]){"adler32_default", "crc32_acle",
        "crc32_le_vgfm_16", "crc32_neon", "crc32_z_default", "sse2_slide_hash", "z_vstring", NULL}},
};
/* clang-format on */

bool wheel_policy_excludes(const WheelTag *tag, const char *library, const char *name) {
    if (text_equal(name, "GLIBC_ABI_DT_RELR"))
        return text_equal(tag->arch, "riscv64") && tag->kind == TAG_MANYLINUX && tag->minor >= 36 &&
               tag->minor < 38;
    for (size_t i = 0; i < COUNT(exclusions); i++)
        if ((tag->kind == TAG_MUSLLINUX ? exclusions[i].with_musl
                                        : tag->minor < exclusions[i].before) &&
            text_matches_any(library, (const char *const[]){exclusions[i].library, NULL}) &&
            text_matches_any(name, exclusions[i].names))
            return true;
    return false;
}

/* False if it is no tag for Linux. */
static bool parse_tag(const char *name, WheelTag *tag) {
    static const struct {
        const char *start;
        TagKind kind;
        long minor; /* -1 if it follows */
    } forms[] = {{"linux_", TAG_LINUX, 0},
                 {"manylinux1_", TAG_MANYLINUX, 5},
                 {"manylinux2010_", TAG_MANYLINUX, 12},
                 {"manylinux2014_", TAG_MANYLINUX, 17},
                 {"manylinux_2_", TAG_MANYLINUX, -1},
                 {"musllinux_1_", TAG_MUSLLINUX, -1}};
    for (size_t i = 0; i < COUNT(forms); i++) {
        const char *rest = text_after(name, forms[i].start);
        if (!rest || (forms[i].minor < 0 && !text_is_digit(*rest)))
            continue;
        *tag = (WheelTag){name, forms[i].kind, forms[i].minor, .arch = rest};
        if (tag->minor < 0) {
            char *end = NULL;
            tag->minor = strtol(rest, &end, 10);
            tag->arch = end + (*end == '_');
        }
        for (size_t j = 0; j < COUNT(architectures); j++)
            if (text_equal(architectures[j].name, tag->arch))
                tag->machine = architectures[j].machine;
        return true;
    }
    return false;
}

static const char *manylinux_lines(Arena *arena, const WheelTag *tag) {
    /* CentOS 7 took the versions of glibc 2.18 along with the port to aarch64. */
    long glibc = tag->minor == 17 && text_equal(tag->arch, "aarch64") ? 18 : tag->minor;
    Strings lines = strings_of(arena, text_format(arena, "max-version GLIBC_2.%ld", glibc));
    for (size_t i = 0; i < COUNT(manylinux) && manylinux[i].minor <= tag->minor; i++) {
        const char *only = manylinux[i].architectures;
        /* Nobody knows yet which runtimes the distributions of a later tag have in common. */
        bool is_unknown =
            tag->minor > NEWEST_POLICY && text_after(manylinux[i].rule, "max-version");
        if (!is_unknown && (!only || strings_have(text_split(arena, only, " "), tag->arch)))
            PUSH(arena, &lines, manylinux[i].rule);
    }
    return strings_join(arena, lines, "\n");
}

static RuleList policy_rules(Arena *arena, const WheelTag *tag, const char *prefix) {
    const char *lines = tag->kind == TAG_MANYLINUX
                            ? manylinux_lines(arena, tag)
                            : "system ld-musl-* libc.so libc.musl-* libz.so.1";
    Rules *rules = rules_create(arena);
    Error error = {.arena = arena};
    rules_add_text(rules, tag->name, (Bytes){lines, strlen(lines)}, &error);
    assert(!error.message);
    RuleList list = {0};
    RuleList parsed = rules_select(arena, rules, NULL, NULL).rules;
    EACH (rule, parsed) {
        /* The user sees no such lines, so their numbers would mean nothing. */
        Rule *copy = NEW(arena, Rule);
        *copy = **rule;
        copy->origin = tag->name;
        PUSH(arena, &list, copy);
    }
    Rule *within = NEW(arena, Rule);
    *within = (Rule){RULE_WITHIN, .origin = tag->name, .path = prefix, .name = prefix};
    PUSH(arena, &list, within);
    return list;
}

Wheel wheel_open(Arena *arena, const Unpacked *archive, AuditedTree *tree) {
    Wheel wheel = {.archive = archive};
    /* NAME-VERSION-PYTHON-ABI-TAG.TAG.whl */
    const char *last = strrchr(path_base(archive->path), '-');
    Strings names = text_split(arena, last ? last + 1 : "", ".");
    EACH (name, names) {
        WheelTag tag;
        if (parse_tag(*name, &tag))
            PUSH(arena, &wheel.tags, tag);
    }
    EACH (tag, wheel.tags)
        if (tag->kind != TAG_LINUX &&
            (!wheel.policy || tag->kind > wheel.policy->kind ||
             (tag->kind == wheel.policy->kind && tag->minor < wheel.policy->minor)))
            wheel.policy = tag;
    tree->with_symbols = tree->target_system.any_python = true;
    if (!wheel.policy)
        return wheel;
    tree->rules = policy_rules(arena, wheel.policy, archive->root);
    tree->needs_own_run_paths = tree->target_system.names_processor = true;
    if (wheel.policy->kind == TAG_MUSLLINUX)
        tree->target_system.musl = text_format(arena, "1.%ld.0", wheel.policy->minor);
    else
        tree->target_system.versions =
            text_split(arena, "GLIBC_2 GLIBCXX_3 CXXABI_1 GCC_4 ZLIB_1 LIBATOMIC_1", " ");
    return wheel;
}
