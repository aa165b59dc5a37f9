#include "unit.h"

#include "rules/pattern.h"

static void families(Test *test) {
    static const struct {
        const char *a, *b;
        bool same;
    } rows[] = {
        {"GLIBC_2.17", "GLIBC_2.2.5", true},
        {"GLIBC_2.17", "glibc_2.28", true},
        {"GLIBC_2.17", "GLIBCXX_3.4", false},
        {"CXXABI_1.3", "CXXABI_TM_1", false},
        {"GLIBC_PRIVATE", "GLIBC_2.17", false},
        {"GLIBC_ABI_DT_RELR", "GLIBC_2.17", true},
        {"GLIBC_ABI_NOT_YET", "GLIBC_2.17", true},
        {"GLIBC_ABI_NOT_YET", "GLIBCXX_3.4", false},
        {"", "", false},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        expect_bool(test, text_format(test->arena, "%s %s", rows[i].a, rows[i].b), rows[i].same,
                    version_same_family(rows[i].a, rows[i].b));
}

static void order(Test *test) {
    static const char *const rising[] = {
        "GLIBC_2",          "GLIBC_2.2.5",       "GLIBC_2.3",  "GLIBC_2.9",          "GLIBC_2.17",
        "GLIBC_2.35",       "GLIBC_ABI_DT_RELR", "GLIBC_2.37", "GLIBC_ABI_GNU2_TLS", "GLIBC_3",
        "GLIBC_ABI_NOT_YET"};
    for (size_t i = 0; i < COUNT(rising); i++)
        for (size_t j = 0; j < COUNT(rising); j++)
            expect_bool(test, text_format(test->arena, "%s > %s", rising[i], rising[j]), i > j,
                        version_is_newer(rising[i], rising[j]));
    expect_bool(test, "a trailing zero", false, version_is_newer("GLIBC_2.17.0", "GLIBC_2.17"));
    expect_bool(test, "a marker's own release", false,
                version_is_newer("GLIBC_ABI_DT_RELR", "GLIBC_2.36"));
}

static void limits(Test *test) {
    static const char *const numbered[] = {"GLIBC_2.17", "OPENSSL_3", "A_B_1.2.3"};
    static const char *const others[] = {"2.17",          "_2.17",     "GLIBC_",
                                         "GLIBC_PRIVATE", "GLIBC_2.x", ""};
    for (size_t i = 0; i < COUNT(numbered); i++)
        expect_bool(test, numbered[i], true, version_is_numbered(numbered[i]));
    for (size_t i = 0; i < COUNT(others); i++)
        expect_bool(test, others[i], false, version_is_numbered(others[i]));
}

int main(void) {
    return run_test("a version's family is all before its number", families) |
           run_test("versions compare part by part, and a marker as its release", order) |
           run_test("only a numbered version can be a limit", limits);
}
