#include "unit.h"

#include "judge/judge.h"
#include "rules/rules.h"

static void usual_names(Test *test) {
    static const char *const rows[][2] = {
        {"libz.so.1.2", "libz.so.1.2 libz.so.1 libz.so libz z"},
        {"/usr/lib/libz.so", "libz.so libz z"},
        {"libbfd-2.40.so", "libbfd-2.40.so libbfd-2.40 bfd-2.40 libbfd bfd"},
        {"libpcre2-8.so.0", "libpcre2-8.so.0 libpcre2-8.so libpcre2-8 pcre2-8"},
        {"libbfd-2.40-system.so",
         "libbfd-2.40-system.so libbfd-2.40-system bfd-2.40-system libbfd bfd"},
        {"mca_cuda.so", "mca_cuda.so mca_cuda"},
        {"lib.so", "lib.so lib"},
        {"libsome.socket", "libsome.socket"},
        {"mpirun", "mpirun"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        expect_text(test, rows[i][0], rows[i][1],
                    strings_join(test->arena, library_names(test->arena, rows[i][0]), " "));
}

static void spellings(Test *test) {
    static const struct {
        const char *file, *name;
        bool matches;
    } rows[] = {
        {"libbfd-2.35.2-63.el9.so", "libbfd", true},
        {"libbfd-plugins.so.1", "libbfd", false},
        {"libcudart-d0da41ae.so.11.0", "libcudart", true},
        {"libcudart-d0da41ae.so.11.0", "libcudart.so.11.0", false},
        {"libgfortran-040039e1-0352e75f.so.5.0.0", "gfortran", true},
        {"libglib-2-a1b2c3d4.0.so.0", "libglib-2.0", true},
        {"libglib-2-a1b2c3d4.0.so.0", "libglib", true},
        {"libstd-8a2f3b4c5d6e7f80.so", "libstd", true},
        {"libc-facade.so", "libc", false},
        {"libopenblas64_p-r0-15028c96.3.21.so", "libopenblas", true},
        {"libscipy_openblas64_-ff651d7f.so", "libopenblas", true},
        {"libpython3.11.so.1.0", "libpython", true},
        {"libsystemd-core-252.so", "libsystemd-core", true},
        {"libsystemd-core-252.so", "libsystemd", false},
        {"libLLVM-14.so.1", "libLLVM", true},
        {"libhdf5_serial_hl.so.100", "libhdf5_hl", true},
        {"libhdf5_serial_hl.so.100", "libhdf5", false},
        {"libssl3.so", "libssl", false},
        {"libssh2.so.1", "libssh", false},
        {"1.2.so", "", false},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        expect_bool(test, text_format(test->arena, "%s %s", rows[i].file, rows[i].name),
                    rows[i].matches,
                    strings_have(library_names(test->arena, rows[i].file), rows[i].name));
}

static void link_flags(Test *test) {
    static const char *const rows[][2] = {{"-lz", "libz"},
                                          {"-l:libz.so.1", "libz.so.1"},
                                          {"-lcuda*", "libcuda*"},
                                          {"-l", "-l"},
                                          {"libz", "libz"}};
    for (size_t i = 0; i < COUNT(rows); i++)
        expect_text(test, rows[i][0], rows[i][1], library_pattern(test->arena, rows[i][0]));
}

static Rules *parse(Test *test, const char *text) {
    Rules *rules = judge_default_rules(test->arena);
    Error error = {.arena = test->arena};
    rules_add_text(rules, "rules", (Bytes){text, strlen(text)}, &error);
    expect_text(test, text, NULL, error.message);
    return rules;
}

static void files(Test *test) {
    static const struct {
        const char *pattern, *path;
        bool matches;
    } rows[] = {
        {"libmpi", "/b/.libs/libmpi.so.40.1.0", true},
        {"libmpi.so.40.1.0", "/b/.libs/libmpi.so.40.1.0T", true},
        {"mpirun", "/b/.libs/lt-mpirun", true},
        {"libmpi", "/b/libmpi_f08.so", false},
        {"lib/*.so", "/p/lib/a.so", true},
        {"lib/*.so", "/p/lib/sub/a.so", false},
        {"lib/*.so", "/p/mylib/a.so", false},
        {"lib/**.so", "/p/lib/sub/a.so", true},
        {"lib/**/a.so", "/p/lib/a.so", true},
        {"lib/**/a.so", "/p/lib/xa.so", false},
        {"lib/**/libc++.so", "/p/lib/x/libc++.so", true},
        {"lib/**/[[:digit:]]?.so", "/p/lib/x/1a.so", true},
        {"lib/**/\\*.so", "/p/lib/x/a.so", false},
        {"lib/libz.so.[0-9]*", "/p/lib/libz.so.1.3", true},
        {"lib/libz.so.[0-9]*", "/p/lib/libz.so", false},
        {"z.so.*", "/p/z.so.1", true},
        {"re:.*/t[0-9]+", "/p/t12", true},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        const char *pattern = rows[i].pattern;
        Rules *rules =
            parse(test, text_format(test->arena, "probe %s\n[%s]\ndeny libz", pattern, pattern));
        RuleSet set = rules_select(test->arena, rules, rows[i].path, NULL);
        const char *row = text_format(test->arena, "%s %s", pattern, rows[i].path);
        expect_bool(test, row, rows[i].matches, rules_last(&set, RULE_BIT(RULE_DENY)));
        expect_bool(test, row, rows[i].matches, rules_name_probe(test->arena, rules, rows[i].path));
    }
}

static void quoting(Test *test) {
    static const char *const names[] = {"libz.so", "a b",      "lib*.so", "-lz",
                                        "#x",      "\xff\n\"", "${HOME}", "a,b"};
    for (size_t i = 0; i < COUNT(names); i++) {
        Rules *rules = parse(
            test, text_format(test->arena, "deny %s", pattern_quote(test->arena, names[i], false)));
        RuleSet set = rules_select(test->arena, rules, NULL, NULL);
        for (size_t j = 0; j < COUNT(names); j++)
            expect_bool(test, names[i], i == j,
                        rules_naming(&set, RULE_BIT(RULE_DENY), strings_of(test->arena, names[j])));
    }
}

int main(void) {
    return run_test("a library goes by its usual names", usual_names) |
           run_test("a usual name covers other spellings, and no other library", spellings) |
           run_test("a link flag stands for a library", link_flags) |
           run_test("a section and a probe line match the same files", files) |
           run_test("a quoted name matches itself and no other", quoting);
}
