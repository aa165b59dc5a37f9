#include "check/audit.h"

#include "base/path.h"
#include "check/host_search.h"
#include "check/hosts.h"
#include "check/unmatched.h"
#include "os/environment.h"
#include "os/file.h"
#include "output/message.h"

#include <unistd.h>

enum { FILES_WORTH_PROGRESS = 512 };

/*
 * Files are read in batches, in parallel, and stay in memory for those that need them. All of /usr
 * with its symbols would not fit, so past the budget everything is forgotten.
 */
enum { BATCH_FILES = 1024, BATCH_BYTES = 64 << 20, MEMORY_BUDGET = 48 << 20 };

typedef struct {
    Audit *audit;
    Arena *arena; /* for what lasts */
    Arena files_arena;
    Loader loader; /* it lies in `files_arena` */
    const char *directory;
    FileIndex index;
    HostSearch search;
    WalkedFiles plugins; /* they wait for the search */
    bool *matched;       /* for each section */
    Map reported;        /* the errors so far */
} Run;

typedef void FileStep(Run *run, Arena *scratch, const WalkedFile *file, const Binary *binary);

static void give_up_on_file(Run *run, const char *message) {
    run->audit->unjudged++;
    if (map_has(&run->reported, message))
        return;
    message = text_copy(run->arena, message);
    map_put(run->arena, &run->reported, message, NULL);
    PUSH(run->arena, &run->audit->errors, message);
}

static RuleSet select_rules(Run *run, Arena *scratch, const char *path, const Binary *binary) {
    RuleSet set =
        rules_select(scratch, run->audit->rules,
                     path_clean(scratch, path_from(scratch, run->directory, path)), binary->soname);
    EACH (section, set.sections)
        run->matched[*section] = true;
    return set;
}

static void judge_closure(Run *run, Arena *scratch, const char *path, const Closure *closure,
                          const RuleSet *set) {
    Audit *audit = run->audit;
    const char *problem = closure_problem(scratch, closure);
    Findings findings = closure->too_large ? (Findings){0} : judge(scratch, closure, set, false);
    EACH (finding, findings) {
        finding->file = path;
        PUSH(run->arena, &audit->findings, finding_copy(run->arena, finding));
    }
    if (audit->visit && !closure->too_large)
        audit->visit(audit->visitor, scratch, closure, set);
    if (!problem)
        problem = set->matcher->error.message;
    if (problem)
        give_up_on_file(run, problem);
    else
        audit->checked++;
}

static const Closure *load_by_rule(Run *run, Arena *scratch, const Closure *alone,
                                   const Rule *rule) {
    const char *host = host_by_rule(scratch, &run->index, alone, rule);
    const Closure *hosted = host_load(scratch, alone, host, (Strings){0});
    if (!hosted)
        give_up_on_file(run, text_format(scratch, "%s: the host %s %s", rule->origin, rule->name,
                                         host ? "is for another machine"
                                              : "is not found, or is not a dynamic ELF file"));
    return hosted;
}

static void judge_dynamic_file(Run *run, Arena *scratch, const WalkedFile *file,
                               const Binary *binary) {
    RuleSet set = select_rules(run, scratch, file->path, binary);
    const Closure *alone = closure_load(scratch, &run->loader, file->path, binary);
    const Rule *rule = rules_last(&set, RULE_BIT(RULE_HOST));
    const Closure *hosted = NULL;
    if (rule && !(hosted = load_by_rule(run, scratch, alone, rule)))
        return;
    if (!hosted && host_is_python_by_name(file->path))
        hosted = host_load(scratch, alone, host_python(scratch, alone), (Strings){0});
    if (!hosted && rules_forbidding(&set, "undefined") && host_search_applies(scratch, alone)) {
        host_search_add(&run->search, scratch, alone);
        PUSH(run->arena, &run->plugins, *file);
        return;
    }
    judge_closure(run, scratch, file->path, hosted ? hosted : alone, &set);
}

static void judge_file(Run *run, Arena *scratch, const WalkedFile *file, const Binary *binary) {
    Audit *audit = run->audit;
    if (binary_is_dynamic(binary)) {
        judge_dynamic_file(run, scratch, file, binary);
    } else if (binary->kind == BINARY_STATIC) {
        select_rules(run, scratch, file->path, binary);
        audit->checked++;
    } else if (binary_is_unjudgeable(binary, file->named && !audit->listed)) {
        give_up_on_file(run, text_format(scratch, "%s %s", file->path, binary->problem));
    } else if (binary->foreign) {
        PUSH(run->arena, &audit->walk.foreign, file->path);
    }
}

static void offer_as_host(Run *run, Arena *scratch, const WalkedFile *file, const Binary *binary) {
    (void)scratch;
    host_search_offer(&run->search, file->path, binary);
}

static void judge_plugin(Run *run, Arena *scratch, const WalkedFile *file, const Binary *binary) {
    if (!binary_is_dynamic(binary)) {
        give_up_on_file(run, text_format(scratch, "%s changed while it was checked", file->path));
        return;
    }
    RuleSet set = select_rules(run, scratch, file->path, binary);
    const Closure *alone = closure_load(scratch, &run->loader, file->path, binary);
    const Closure *hosted =
        host_search_try(&run->search, scratch, alone, host_python(scratch, alone));
    if (!hosted)
        hosted = host_search_load(&run->search, scratch, alone);
    judge_closure(run, scratch, file->path, hosted ? hosted : alone, &set);
}

/* Returns where the batch ends. */
static size_t read_batch(Run *run, WalkedFiles files, size_t first) {
    if (loader_footprint(&run->loader) > MEMORY_BUDGET) {
        arena_free(&run->files_arena);
        run->loader = loader_like(&run->loader, &run->files_arena);
    }
    size_t end = first;
    for (uint64_t bytes = 0; end < files.len && end - first < BATCH_FILES && bytes < BATCH_BYTES;
         end++)
        bytes += run->loader.store.with_symbols ? files.at[end].size : 0;
    store_preload(&run->loader.store, &files.at[first], end - first);
    return end;
}

static void for_each_file(Run *run, WalkedFiles files, FileStep *step) {
    bool progress = files.len > FILES_WORTH_PROGRESS && environment_is_terminal(STDERR_FILENO);
    for (size_t i = 0, read = 0; i < files.len; i++) {
        if (i == read && progress)
            show_progress(run->arena, i, files.len);
        if (i == read)
            read = read_batch(run, files, i);
        Arena scratch = {0};
        step(run, &scratch, &files.at[i], store_binary(&run->loader.store, files.at[i].path));
        arena_free(&scratch);
    }
    if (progress)
        show_progress(run->arena, files.len, files.len);
}

static void judge_plugins(Run *run) {
    Audit *audit = run->audit;
    for_each_file(run, audit->walk.files, offer_as_host);
    for_each_file(
        run, walk_paths(run->arena, store_overlay(&audit->loader->store), audit->other_hosts).files,
        offer_as_host);
    for_each_file(run, run->plugins, judge_plugin);
}

static void report_unmatched(const Run *run, Strings paths) {
    Audit *audit = run->audit;
    const char *where = audit->listed ? "the package" : strings_summary(run->arena, paths, 1);
    if (!audit->checked && !audit->errors.len)
        unmatched_everything(run->arena, audit->rules, where, &audit->findings);
    else
        unmatched_sections(run->arena, audit->rules, run->matched, where, &audit->findings);
}

void audit_paths(Audit *audit, Strings paths) {
    Store *store = &audit->loader->store;
    Arena *arena = store->arena;
    store->with_symbols = store->with_symbols || judge_needs_symbols(audit->rules);
    audit->walk = walk_paths(arena, store_overlay(store), paths);
    audit->errors = audit->walk.errors;
    audit->unjudged = audit->errors.len;
    Run run = {
        .audit = audit,
        .arena = arena,
        .directory = file_absolute(arena, "."),
        .index = {arena, &audit->walk, {0}},
        .search.arena = arena,
        .matched = NEW_ARRAY(arena, bool, audit->rules->sections.len),
    };
    run.loader = loader_like(audit->loader, &run.files_arena);
    for_each_file(&run, audit->walk.files, judge_file);
    if (run.plugins.len)
        judge_plugins(&run);
    report_unmatched(&run, paths);
    arena_free(&run.files_arena);
}
