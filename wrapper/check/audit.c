#include "check/audit.h"

#include "base/text.h"
#include "check/hosts.h"
#include "loader/loader.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/magic.h"
#include "output/output.h"
#include "rules/rules.h"

#include <unistd.h>

enum { FILES_WORTH_PROGRESS = 512 };

/*
 * Files are read in batches, in parallel, and stay in memory for those that need them. All of /usr
 * with its symbols would not fit, so past the budget everything is forgotten.
 */
enum { BATCH_FILES = 1024, BATCH_BYTES = 64 << 20, MEMORY_BUDGET = 48 << 20 };

/* A larger file counts as this size in a batch, because little of it is symbols. */
enum { LARGEST_SHARE = 8 << 20 };

typedef struct {
    Audit *audit;
    Arena *arena; /* for the results */
    Arena files_arena;
    Loader loader; /* allocated in `files_arena` */
    const char *directory;
    AuditedTree tree;
    Context context;
    HostSearch search;
    WalkedFiles postponed; /* they wait until all files are known */
    Map reported;          /* the errors so far */
} TreeAudit;

typedef void FileStep(TreeAudit *state, Arena *scratch, const WalkedFile *file,
                      const Binary *binary);

static void give_up_on_file(TreeAudit *state, const char *message) {
    state->audit->unjudged++;
    if (map_has(&state->reported, message))
        return;
    message = text_copy(state->arena, message);
    map_put(state->arena, &state->reported, message, NULL);
    PUSH(state->arena, &state->audit->errors, message);
}

bool audit_exclude(Audit *audit, const char *pattern, Error *error) {
    Arena *arena = audit->loader->store.arena;
    if (!*pattern || strpbrk(pattern, "\r\n"))
        return FAIL(error, "--exclude takes a pattern of one line, such as 'vendor/**'");
    /* Quotes keep it one word, and leave its wildcards in force. */
    const char *heading = text_format(
        arena, "[\"%s\"]", strings_join(arena, text_split(arena, pattern, "\""), "\"'\"'\""));
    audit->exclusions = audit->exclusions ? audit->exclusions : rules_create(arena);
    return rules_add_text(audit->exclusions, "--exclude", (Bytes){heading, strlen(heading)}, error);
}

bool audit_is_excluded(const Audit *audit, Arena *scratch, const char *path, const char *soname) {
    Indexes sections = audit->exclusions
                           ? rules_for_file(scratch, audit->exclusions, path, soname).sections
                           : (Indexes){0};
    EACH (section, sections)
        if (audit->exclusions->sections.at[*section]->patterns.len)
            return true;
    return false;
}

Finding *audited_file_report(Arena *scratch, AuditedFile *file, Fault fault, const char *library,
                             const char *predicate) {
    Finding finding = {file->path,         fault,
                       .library = library, .chain = strings_of(scratch, file->path),
                       .rule = "default",  .predicate = predicate};
    if (library)
        PUSH(scratch, &finding.chain, library);
    PUSH(scratch, &file->findings, finding);
    return &file->findings.at[file->findings.len - 1];
}

bool audited_file_has(const AuditedFile *file, Fault fault, const char *library) {
    EACH (finding, file->findings)
        if (finding->fault == fault && text_equal(finding->library, library))
            return true;
    return false;
}

static const char *path_for_rules(TreeAudit *state, Arena *scratch, const char *path) {
    return hosts_path_for_rules(scratch, &state->loader.store, state->directory, path);
}

/* A staged file goes by where it lies, and by where it will be installed. */
static bool is_excluded(TreeAudit *state, Arena *scratch, const char *path, const Binary *binary) {
    const Audit *audit = state->audit;
    return audit->exclusions &&
           (audit_is_excluded(audit, scratch, path_for_rules(state, scratch, path),
                              binary->soname) ||
            (state->tree.layers.len && audit_is_excluded(audit, scratch, path, NULL)));
}

static RuleSet select_rules(TreeAudit *state, Arena *scratch, const char *path,
                            const Binary *binary) {
    RuleSet set = rules_select(scratch, state->audit->rules, path_for_rules(state, scratch, path),
                               binary->soname);
    EACH (section, set.sections)
        state->audit->matched[*section] = true;
    if (!state->tree.rules.len ||
        (state->tree.machine.machine && !target_equal(state->tree.machine, binary->target)))
        return set;
    RuleList own = set.rules;
    set.rules = (RuleList){0};
    EACH (rule, state->tree.rules) {
        PUSH(scratch, &set.rules, *rule);
        set.kinds |= RULE_BIT((*rule)->kind);
    }
    EACH (rule, own)
        PUSH(scratch, &set.rules, *rule);
    return set;
}

static Findings judge_closure(const TreeAudit *state, Arena *scratch, const Closure *closure,
                              const RuleSet *set) {
    Closure seen = *closure;
    seen.target_system = state->tree.target_system;
    return seen.too_large ? (Findings){0} : judge(scratch, &seen, set, false);
}

static void keep_findings(TreeAudit *state, Arena *scratch, const char *path,
                          const Closure *closure, const RuleSet *set, Findings findings) {
    Audit *audit = state->audit;
    bool lacks_machine = findings.len && roots_lack_machine(scratch, closure, set);
    bool is_judged = true;
    AuditedFile file = {path, closure->subject->found.binary, closure, set, findings};
    if (state->tree.visit && !closure->too_large)
        state->tree.visit(state->tree.visitor, scratch, &file);
    if (set->kinds & RULE_BIT(RULE_MAX_VERSION))
        unmatched_note_versions(state->arena, file.binary, &audit->versions);
    EACH (finding, file.findings) {
        if (lacks_machine && finding->fault == FAULT_MISSING) {
            is_judged = false;
            continue;
        }
        /* Inside another file's process, it goes by the path at which that one finds it. */
        if (finding->chain.len && text_equal(finding->chain.at[0], finding->file))
            finding->chain.at[0] = path;
        finding->file = path;
        PUSH(state->arena, &audit->findings, finding_copy(state->arena, finding));
    }
    const char *problem = closure_problem(scratch, closure);
    if (!problem)
        problem = set->matcher->error.message;
    if (problem)
        give_up_on_file(state, problem);
    else if (is_judged)
        audit->checked++;
    else
        PUSH(state->arena, &audit->other_machine, path);
}

/* NULL after an error. */
static const Closure *in_known_host(TreeAudit *state, Arena *scratch, const Closure *alone,
                                    const RuleSet *set) {
    Error error = {.arena = scratch};
    const Closure *closure = host_load_known(&state->context.files, alone, set, &error);
    if (!closure)
        give_up_on_file(state, error.message);
    return closure;
}

static void judge_dynamic_file(TreeAudit *state, Arena *scratch, const WalkedFile *file,
                               const Binary *binary) {
    RuleSet set = select_rules(state, scratch, file->path, binary);
    const Closure *alone = closure_load(scratch, &state->loader, file->path, binary);
    const Closure *closure = in_known_host(state, scratch, alone, &set);
    if (!closure)
        return;
    users_note(&state->context.users, file->path, closure);
    if (closure == alone && rules_forbidding(&set, FAULT_UNDEFINED) &&
        host_search_applies(scratch, alone)) {
        host_search_add(&state->search, scratch, alone);
        PUSH(state->arena, &state->postponed, *file);
        return;
    }
    /* Which of a library's symbols its plugins can see depends on who loads that library. */
    if (closure != alone && closure->order.at[0]->found.binary->kind == BINARY_LIBRARY &&
        rules_forbidding(&set, FAULT_UNDEFINED)) {
        PUSH(state->arena, &state->postponed, *file);
        return;
    }
    Findings findings = judge_closure(state, scratch, closure, &set);
    if (closure == alone && context_matters(scratch, alone, findings))
        PUSH(state->arena, &state->postponed, *file);
    else
        keep_findings(state, scratch, file->path, closure, &set, findings);
}

static void judge_static_file(TreeAudit *state, Arena *scratch, const WalkedFile *walked,
                              const Binary *binary) {
    RuleSet set = select_rules(state, scratch, walked->path, binary);
    AuditedFile file = {walked->path, binary, .set = &set};
    if (state->tree.visit)
        state->tree.visit(state->tree.visitor, scratch, &file);
    EACH (finding, file.findings)
        PUSH(state->arena, &state->audit->findings, finding_copy(state->arena, finding));
    state->audit->checked++;
}

/* It still counts as a user of the libraries that are judged, and its sections still match it. */
static void pass_over(TreeAudit *state, Arena *scratch, const WalkedFile *file,
                      const Binary *binary) {
    state->audit->excluded++;
    select_rules(state, scratch, file->path, binary);
    if (binary_is_dynamic(binary))
        users_note(&state->context.users, file->path,
                   closure_load(scratch, &state->loader, file->path, binary));
}

static void judge_file(TreeAudit *state, Arena *scratch, const WalkedFile *file,
                       const Binary *binary) {
    Audit *audit = state->audit;
    if (is_excluded(state, scratch, file->path, binary)) {
        pass_over(state, scratch, file, binary);
    } else if (binary_is_dynamic(binary)) {
        judge_dynamic_file(state, scratch, file, binary);
    } else if (binary->kind == BINARY_STATIC) {
        judge_static_file(state, scratch, file, binary);
    } else if (file->named && !audit->listed && binary->foreign && magic_package_at(file->path)) {
        PUSH(state->arena, &audit->archives, file->path);
    } else if (binary_is_unjudgeable(binary, file->named && !audit->listed)) {
        give_up_on_file(state, text_format(scratch, "%s %s", file->path, binary->problem));
    } else if (binary->foreign) {
        PUSH(state->arena, &audit->walk.foreign, file->path);
    }
}

static void offer_as_host(TreeAudit *state, Arena *scratch, const WalkedFile *file,
                          const Binary *binary) {
    (void)scratch;
    host_search_offer(&state->search, file->path, binary);
}

/* NULL if the file lacks no symbol in `closure`, or no host has all that it lacks. */
static const Closure *search_for_host(TreeAudit *state, Arena *scratch, const Closure *alone,
                                      const Closure *closure, const RuleSet *set) {
    if (!rules_forbidding(set, FAULT_UNDEFINED) || !host_search_applies(scratch, alone) ||
        !binding_unresolved(scratch, closure, closure->subject).len)
        return NULL;
    const Closure *hosted =
        host_search_try(&state->search, scratch, alone, host_python(scratch, alone));
    return hosted ? hosted : host_search_load(&state->search, scratch, alone);
}

static void judge_postponed(TreeAudit *state, Arena *scratch, const WalkedFile *file,
                            const Binary *binary) {
    if (!binary_is_dynamic(binary)) {
        give_up_on_file(state, text_format(scratch, "%s changed while it was checked", file->path));
        return;
    }
    Context *context = &state->context;
    RuleSet set = select_rules(state, scratch, file->path, binary);
    const Closure *alone = closure_load(scratch, &state->loader, file->path, binary);
    const Closure *hosted = in_known_host(state, scratch, alone, &set);
    if (!hosted)
        return;
    const Closure *closure = alone;
    bool awaits_dlopen = false;
    if (hosted == alone) {
        closure = context_best_process(context, scratch, alone, &set);
        /* Python loads nothing on a module's behalf. */
        awaits_dlopen = !state->tree.needs_own_run_paths && private_is_library(scratch, closure) &&
                        !host_is_python_by_name(closure->order.at[0]->found.path);
        hosted = search_for_host(state, scratch, alone, closure, &set);
    }
    if (hosted)
        closure = context_real_scope(context, scratch, alone, hosted);
    Findings findings = judge_closure(state, scratch, closure, &set);
    if (hosted && closure != hosted)
        context_allow_programs(context, scratch, hosted, findings);
    if (awaits_dlopen)
        context_allow_dlopen(context, scratch, closure, findings);
    if (closure == alone)
        context_advise_callbacks(context, scratch, alone, findings);
    keep_findings(state, scratch, file->path, closure, &set, findings);
}

/* Returns where the batch ends. */
static size_t read_batch(TreeAudit *state, WalkedFiles files, size_t first) {
    if (state->files_arena.size > MEMORY_BUDGET) {
        arena_free(&state->files_arena);
        state->loader = loader_like(&state->loader, &state->files_arena);
    }
    size_t end = first;
    for (uint64_t bytes = 0; end < files.len && end - first < BATCH_FILES && bytes < BATCH_BYTES;
         end++)
        if (state->loader.store.with_symbols)
            bytes += files.at[end].size < LARGEST_SHARE ? files.at[end].size : LARGEST_SHARE;
    preload(&state->loader, (WalkedFiles){&files.at[first], end - first, 0});
    return end;
}

static void for_each_file(TreeAudit *state, WalkedFiles files, FileStep *step) {
    bool progress = files.len > FILES_WORTH_PROGRESS && environment_is_terminal(STDERR_FILENO);
    for (size_t i = 0, read = 0; i < files.len; i++) {
        if (i == read && progress)
            show_progress(state->arena, i, files.len);
        if (i == read)
            read = read_batch(state, files, i);
        Arena scratch = {0};
        step(state, &scratch, &files.at[i], store_binary(&state->loader.store, files.at[i].path));
        arena_free(&scratch);
    }
    if (progress)
        show_progress(state->arena, files.len, files.len);
}

Walk audit_tree(Audit *audit, AuditedTree tree) {
    Arena *arena = audit->loader->store.arena;
    Walk walk = {0};
    TreeAudit state = {
        .audit = audit,
        .arena = arena,
        .directory = file_absolute(arena, "."),
        .tree = tree,
        .context = {.files = {arena, .walk = &walk}, .users.arena = arena},
        .search.arena = arena,
    };
    state.loader = loader_like(audit->loader, &state.files_arena);
    Store *store = &state.loader.store;
    store->layers = tree.layers;
    store->with_symbols =
        store->with_symbols || tree.with_symbols || judge_needs_symbols(audit->rules);
    if (!audit->matched)
        audit->matched = NEW_ARRAY(arena, bool, audit->rules->sections.len);

    walk = walk_paths(arena, store_overlay(store), tree.paths);
    EACH (file, walk.files)
        PUSH(arena, &audit->walk.files, *file);
    EACH (path, walk.foreign)
        if (audit_is_excluded(audit, arena, *path, NULL))
            audit->excluded++;
        else
            PUSH(arena, &audit->walk.foreign, *path);
    strings_append(arena, &audit->errors, walk.errors);
    audit->unjudged += walk.errors.len;

    for_each_file(&state, walk.files, judge_file);
    if (state.search.lacked.len) {
        for_each_file(&state, walk.files, offer_as_host);
        for_each_file(&state, walk_paths(arena, store_overlay(store), audit->other_hosts).files,
                      offer_as_host);
    }
    for_each_file(&state, state.postponed, judge_postponed);
    arena_free(&state.files_arena);
    return walk;
}

void audit_finish(Audit *audit, const char *where) {
    Arena *arena = audit->loader->store.arena;
    if (!audit->checked && !audit->errors.len) {
        unmatched_everything(arena, audit->rules, where, audit->other_machine.len,
                             &audit->findings);
        return;
    }
    unmatched_sections(arena, audit->rules, audit->matched, where, &audit->findings);
    if (audit->checked)
        unmatched_limits(arena, audit->rules, audit->matched, audit->versions, where,
                         &audit->findings);
}
