/* The judge, on a machine that exists only in the loader's store. */
#include "unit.h"

#include "base/text.h"
#include "judge/judge.h"
#include "rules/rules.h"

#include <elf.h>

/* Each list is separated by spaces. A symbol is "name" or "name@VERSION@library". */
typedef struct {
    const char *path, *needed, *defines, *imports, *versions, *runpath;
} File;

/* The directory does not exist, so nothing on this machine gets in. */
#define LIB "/nonexistent/lib"

static const File machine[] = {
    {LIB "/libz.so.1", .defines = "zip"},
    {LIB "/libz.so.2", .defines = "zip"},
    {LIB "/libcuda.so.1", .defines = "cu"},
    {LIB "/libmid.so", "libcuda.so.1", "mid", "cu", .runpath = LIB},
    {LIB "/libcxx.so.6", .defines = "new", .versions = "CXX_3.4 CXX_3.4.20"},
    {LIB "/libloose.so", .defines = "loose", .imports = "zip"},
    {LIB "/libgomp.so.1", .defines = "omp"},
    {LIB "/libiomp5.so", .defines = "omp"},
};

static Strings words_of(Arena *arena, const char *list) {
    return list ? text_split(arena, list, " ") : (Strings){0};
}

static const SymbolTable *make_symbols(Arena *arena, const File *file, Versions *versions) {
    SymbolTable *table = NEW(arena, SymbolTable);
    Strings imports = words_of(arena, file->imports);
    Strings defines = words_of(arena, file->defines);
    uint16_t *need_of = NEW_ARRAY(arena, uint16_t, imports.len + defines.len);
    EACH (import, imports) {
        Strings parts = text_split(arena, *import, "@");
        Symbol symbol = symbol_named(parts.at[0], SYMBOL_LOOKED_UP);
        if (parts.len > 1) {
            symbol.version = parts.at[1];
            PUSH(arena, &versions->needs,
                 (VersionNeed){parts.at[2], parts.at[1], .symbol = symbol.name});
            need_of[table->all.len] = (uint16_t)versions->needs.len;
        }
        PUSH(arena, &table->all, symbol);
    }
    EACH (name, defines)
        PUSH(arena, &table->all, symbol_named(*name, SYMBOL_DEFINED | SYMBOL_FUNCTION));
    table->version_needs = versions->needs;
    table->need_of = need_of;
    symbol_table_index(arena, table);
    return table;
}

static const Binary *install(Store *store, const File *file) {
    Arena *arena = store->arena;
    Binary *binary = NEW(arena, Binary);
    *binary = (Binary){BINARY_LIBRARY, .target = {EM_68K, false, true},
                       .soname = path_base(file->path), .runpath = file->runpath};
    Strings needed = words_of(arena, file->needed);
    EACH (name, needed)
        PUSH(arena, &binary->dependencies, (Dependency){*name, DEPENDENCY_NEEDED});
    binary->versions.met_by = NEW(arena, uint64_t);
    Strings versions = words_of(arena, file->versions);
    EACH (version, versions)
        PUSH(arena, &binary->versions.definitions, (VersionDefinition){.version = *version});
    binary->symbols = make_symbols(arena, file, &binary->versions);
    map_put(arena, &store->by_path, file->path, binary);
    map_put(arena, &store->real_paths, file->path, text_copy(arena, file->path));
    return binary;
}

typedef struct {
    const char *rules, *needed, *imports;
    const char *expected; /* "fault:library", with a "?" after a warning */
    const char *runpath;  /* LIB if NULL */
} Row;

static const char *verdict(Arena *arena, const Row *row, bool at_link_time) {
    Rules *rules = judge_default_rules(arena);
    Error error = {.arena = arena};
    if (!rules_add_text(rules, "rules", (Bytes){row->rules, strlen(row->rules)}, &error))
        return error.message;
    Loader loader = {.store = {arena, .with_symbols = true}, .ignore_cache = true};
    map_put(arena, &loader.store.directories, LIB, text_copy(arena, LIB));
    map_put(arena, &loader.store.real_paths, LIB, text_copy(arena, LIB));
    for (size_t i = 0; i < COUNT(machine); i++)
        install(&loader.store, &machine[i]);
    File app = {"/nonexistent/app", row->needed, .imports = row->imports,
                .runpath = row->runpath ? row->runpath : LIB};
    const Closure *closure = closure_load(arena, &loader, app.path, install(&loader.store, &app));
    RuleSet set = rules_select(arena, rules, app.path, NULL);
    Findings findings = judge(arena, closure, &set, at_link_time);
    Strings words = {0};
    EACH (finding, findings)
        PUSH(arena, &words,
             text_format(arena, "%s:%s%s", fault_name(finding->fault),
                         finding->library ? finding->library : "", finding->warning ? "?" : ""));
    return strings_join(arena, words, " ");
}

static void check_rows(Test *test, const Row *rows, size_t count, bool at_link_time) {
    for (const Row *row = rows; row < rows + count; row++)
        expect_text(test, text_format(test->arena, "%s, needing %s", row->rules, row->needed),
                    row->expected, verdict(test->arena, row, at_link_time));
}

static void faults(Test *test) {
    static const Row rows[] = {
        {"", "libmid.so libz.so.1", .expected = ""},
        {"deny cuda", "libmid.so", .expected = "denied:libcuda.so.1"},
        {"warn deny cuda", "libmid.so", .expected = "denied:libcuda.so.1?"},
        {"deny lib*\n[app]\nallow cuda", "libmid.so", .expected = "denied:libmid.so"},
        {"allow cuda\ndeny cuda", "libmid.so", .expected = "denied:libcuda.so.1"},
        {"only mid", "libmid.so libz.so.1", .expected = "unlisted:libz.so.1"},
        {"require cuda mid", "libmid.so", .expected = "required:cuda"},
        {"", "libgone.so", .expected = "missing:libgone.so"},
        {"system gone", "libgone.so", .expected = ""},
        {"system gone\ndeny cuda", "libgone.so", .expected = "denied:libgone.so?"},
        {"", "libcxx.so.6", "new@CXX_3.4.20@libcxx.so.6", .expected = ""},
        {"", "libcxx.so.6", "new@CXX_3.4.30@libcxx.so.6", .expected = "version:libcxx.so.6"},
        {"max-version CXX_3.4.9", "libcxx.so.6", "new@CXX_3.4.20@libcxx.so.6",
         .expected = "too-new:libcxx.so.6"},
        {"within " LIB, "libmid.so", .expected = ""},
        {"within /nonexistent/other cuda", "libmid.so", .expected = "outside:libcuda.so.1"},
        {"rpath deny /nonexistent/*", "libz.so.1", .expected = "rpath:"},
        {"", "libz.so.1", .expected = "unsafe-rpath:?", .runpath = LIB ":"},
        {"forbid conflict", "libz.so.1 libz.so.2", .expected = "conflict:libz.so.2"},
        {"forbid conflict", "libgomp.so.1 libiomp5.so", .expected = "conflict:libiomp5.so"},
        {"forbid unused", "libmid.so libz.so.1", "mid", .expected = "unused:libz.so.1"},
        {"forbid unused", "libloose.so libz.so.1", "loose", .expected = ""},
        {"forbid undefined", "libloose.so", .expected = "undefined:libloose.so"},
        {"forbid undefined", "libloose.so libz.so.1", .expected = ""},
        {"forbid undefined\nsystem gone", "libgone.so", "any", .expected = ""},
        {"forbid undefined\nsystem gone", "libgone.so libcxx.so.6", "old@CXX_3.4@libcxx.so.6",
         .expected = "undefined:"},
    };
    check_rows(test, rows, COUNT(rows), false);
}

static void link_time(Test *test) {
    static const Row rows[] = {
        {"forbid unused undefined conflict", "libgone.so libz.so.1 libz.so.2", .expected = ""},
        {"deny z\nonly cuda\nrequire mid", "libz.so.1",
         .expected = "denied:libz.so.1 unlisted:libz.so.1 required:mid"},
        {"deny cuda", "libgone.so", .expected = "denied:libgone.so?"},
    };
    check_rows(test, rows, COUNT(rows), true);
}

static void demands(Test *test) {
    static const struct {
        const char *text;
        bool applies_to_links, needs_symbols;
    } rows[] = {
        {"", false, false},
        {"[app]\ndeny z", true, false},
        {"max-version GLIBC_2.17", true, true},
        {"forbid conflict version", false, false},
        {"warn forbid undefined", false, true},
        {"tolerate unused", false, false},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        const char *text = rows[i].text;
        Rules *rules = judge_default_rules(test->arena);
        expect_bool(test, text, true,
                    rules_add_text(rules, "rules", (Bytes){text, strlen(text)},
                                   &(Error){.arena = test->arena}));
        expect_bool(test, text, rows[i].applies_to_links, judge_applies_to_links(rules));
        expect_bool(test, text, rows[i].needs_symbols, judge_needs_symbols(rules));
    }
}

int main(void) {
    return run_test("each fault is found, and only when it is on", faults) |
           run_test("a link is judged by the link's rules alone", link_time) |
           run_test("the rules say whether links and symbols must be read", demands);
}
