#include "unit.h"

#include "judge/judge.h"
#include "rules/load.h"

static void usual_names(Test *test) {
    static const char *const rows[][2] = {
        {"libz.so.1.2", "libz.so.1.2 libz.so.1 libz.so libz z"},
        {"/usr/lib/libz.so", "libz.so libz z"},
        {"libbfd-2.40.so", "libbfd-2.40.so libbfd-2.40 bfd-2.40 libbfd bfd"},
        {"libpcre2-8.so.0", "libpcre2-8.so.0 libpcre2-8.so libpcre2-8 pcre2-8"},
        {"mca_cuda.so", "mca_cuda.so mca_cuda"},
        {"lib.so", "lib.so lib"},
        {"libsome.socket", "libsome.socket"},
        {"mpirun", "mpirun"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        expect_text(test, rows[i][0], rows[i][1],
                    strings_join(test->arena, library_names(test->arena, rows[i][0]), " "));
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
           run_test("a link flag stands for a library", link_flags) |
           run_test("a section and a probe line match the same files", files) |
           run_test("a quoted name matches itself and no other", quoting);
}
