/*
 * All files are planned, and all stubs files built, before the first file changes. The plans are
 * then carried out in the order in which they were made, so the tree is always in a state that was
 * judged.
 */
#include "trim/trim.h"

#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/process.h"
#include "output/output.h"
#include "trim/plan.h"
#include "trim/replace.h"
#include "trim/tree.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { FILES_WORTH_PROGRESS = 32, BUILD_BATCH = 64 };

typedef struct {
    Arena *arena;
    TrimTree *tree;
    Supervisor *supervisor;
    Deferring deferring;
    Trim trim;
    VEC(TrimPlan *) plans;
    Map done;            /* the verdicts that have been carried out, as Question.decided */
    bool off_plan;       /* a plan was not applied, so the later plans have a false premise */
    const char *scratch; /* where stubs files are built */
} TrimRun;

/* Returns whether to go on. Each file counts three times: for its plan, its stubs and its edit. */
static bool step(TrimRun *run, size_t stage, size_t done, size_t total) {
    size_t files = run->tree->files.len;
    if (files > FILES_WORTH_PROGRESS && environment_is_terminal(STDERR_FILENO))
        show_progress(run->arena, (stage * files + (total ? done * files / total : files)) / 3,
                      files);
    return !supervisor_interrupt(run->supervisor);
}

static void note_decided(Arena *arena, Map *decided, TrimPlan *plan) {
    map_put(arena, decided, binary_key(arena, plan->file->binary), &plan->verdicts);
}

/* If not, the result lists the file under the reason. */
static bool may_edit(TrimRun *run, const TreeFile *file) {
    if (!file->real_paths.len) {
        strings_append(run->arena, &run->trim.outside, file->paths);
        return false;
    }
    Arena scratch = {0};
    bool vendors = rules_vendor_of_file(&scratch, run->tree->rules, file->real_paths.at[0],
                                        file->binary->soname);
    arena_free(&scratch);
    if (vendors)
        PUSH(run->arena, &run->trim.vendors, file->paths.at[0]);
    return !vendors;
}

static void plan_all(TrimRun *run) {
    Arena scratch = {0};
    Map proposed = {0}, plans = {0}, decided = {0};
    bool defers = false;
    EACH (file, run->tree->files) {
        if (!may_edit(run, *file))
            continue;
        TrimPlan *plan = trim_plan_propose(run->tree, *file, run->deferring);
        EACH (verdict, plan->verdicts)
            defers = defers || verdict->deferring;
        note_decided(&scratch, &proposed, plan);
        map_put(&scratch, &plans, binary_key(&scratch, (*file)->binary), plan);
    }
    /* A file's stubs depend on what its libraries load, so with stubs those have to come first. */
    if (!defers)
        tree_postpone_unused(&scratch, run->tree, &proposed);
    TreeFiles files = run->tree->files;
    for (size_t i = 0; i < files.len && step(run, 0, i, files.len); i++) {
        TrimPlan *plan = map_get(&plans, binary_key(&scratch, files.at[i]->binary));
        if (!plan || !trim_plan_decide(run->tree, plan, &decided, run->deferring))
            continue;
        PUSH(run->arena, &run->plans, plan);
        note_decided(&scratch, &decided, plan);
    }
    arena_free(&scratch);
}

typedef struct {
    TrimPlan **plans;
    const char *scratch;
} StubsBatch;

static void build_one(Arena *arena, void *context, size_t index) {
    const StubsBatch *batch = context;
    stubs_file_build(arena, batch->plans[index]->stubs_file, batch->scratch);
}

static bool make_scratch(TrimRun *run, Error *error) {
    if (run->scratch)
        return true;
    const char *parent = file_absolute(run->arena, environment_temporary_dir());
    run->scratch = mkdtemp(text_copy(run->arena, path_join(run->arena, parent, "asneeded-XXXXXX")));
    return run->scratch || FAIL(error, "%s takes no new directory: %s", parent, strerror(errno));
}

static bool build_all(TrimRun *run, Error *error) {
    VEC(TrimPlan *) plans = {0};
    EACH (plan, run->plans)
        if ((*plan)->stubs_file)
            PUSH(run->arena, &plans, *plan);
    if (plans.len && !stubs_file_check_patchelf(run->arena, error))
        return false;
    for (size_t done = 0;
         done < plans.len && step(run, 1, done, plans.len) && make_scratch(run, error);) {
        size_t count = plans.len - done < BUILD_BATCH ? plans.len - done : BUILD_BATCH;
        parallel_for(run->arena, count, build_one, &(StubsBatch){plans.at + done, run->scratch});
        for (; count; count--, done++)
            if (plans.at[done]->stubs_file->problem)
                return FAIL(error, "the stubs for %s cannot be made: %s",
                            plans.at[done]->file->paths.at[0], plans.at[done]->stubs_file->problem);
    }
    return !error->message;
}

/* It is never removed again, even after a failure: another run's file may need it by now. */
static bool install_stubs_file(Arena *arena, const TrimPlan *plan, Error *error) {
    const StubsFile *stubs_file = plan->stubs_file;
    EACH (dir, stubs_file->dirs)
        if (!replace_by_copy(arena, stubs_file->built, *dir, stubs_file->name,
                             plan->file->real_paths.at[0], error))
            return false;
    return true;
}

static const Binary *edit_copy(Arena *arena, const char *copy, const void *context, Error *error) {
    const TrimPlan *plan = context;
    bool edited = plan->stubs_file
                      ? stubs_file_edit_user(arena, plan->stubs_file, copy, plan->pruning, error) &&
                            install_stubs_file(arena, plan, error)
                      : prune_file(arena, copy, plan->pruning, error) == PRUNE_DONE;
    const Binary *binary = edited ? binary_read(arena, copy, true) : NULL;
    const char *fault = binary ? trim_plan_mismatch(arena, plan, binary) : NULL;
    if (fault)
        error_set(error, "its edited copy %s%s", fault,
                  plan->stubs_file ? "; try another release of patchelf" : "");
    return fault ? NULL : binary;
}

static bool apply_plan(Arena *scratch, TrimRun *run, TrimPlan *plan, Error *error) {
    StubsFile *stubs_file = plan->stubs_file;
    if (stubs_file && !stubs_file->built && make_scratch(run, error))
        stubs_file_build(run->arena, stubs_file, run->scratch);
    if (stubs_file && !stubs_file->built)
        return FAIL(error, "its stubs cannot be made: %s",
                    stubs_file->problem ? stubs_file->problem : "");
    return replace_file(scratch, run->tree, plan->file, plan->dependents, edit_copy, plan, error);
}

static bool is_worth_reporting(const Verdict *verdict) {
    static const char *const expected[] = {"used", "loader", "keep", "pin", "not-asked", NULL};
    return verdict->deferring || !text_among(verdict_code(verdict), expected);
}

static void report_stubs_file(TrimRun *run, const TrimPlan *plan, Trimmed *trimmed) {
    Arena *arena = run->arena;
    EACH (dir, plan->stubs_file->dirs)
        PUSH(arena, &trimmed->created, path_join(arena, *dir, plan->stubs_file->name));
    Strings warnings = spec_warnings(arena, &plan->stubs_file->spec);
    EACH (warning, warnings)
        PUSH(arena, &run->trim.warnings,
             text_format(arena, "%s: %s", plan->file->paths.at[0], *warning));
}

static void add_refusal(TrimRun *run, const TrimPlan *plan, const Verdict *verdict) {
    Arena *arena = run->arena;
    PUSH(arena, &run->trim.refusals,
         (Refusal){text_format(arena, "%s cannot defer %s: %s [undeferrable, %s]",
                               plan->file->paths.at[0], verdict->library,
                               verdict_sentence(arena, verdict), verdict->rule->origin),
                   verdict_advice(arena, verdict)});
}

static void report_outdated(TrimRun *run, const TrimPlan *plan) {
    Arena *arena = run->arena;
    const char *advice = "start again from a copy that does not defer it";
    EACH (outdated, plan->outdated) {
        const char *message = text_format(
            arena, "%s already defers %s %s, and trim cannot change that [undeferrable, %s]",
            plan->file->paths.at[0], outdated->library, outdated->how, outdated->rule->origin);
        if (outdated->rule->warn || outdated->rule->kind != RULE_DEFER)
            PUSH(arena, &run->trim.warnings, text_format(arena, "%s; %s", message, advice));
        else
            PUSH(arena, &run->trim.refusals, (Refusal){message, strings_of(arena, advice)});
    }
}

static void report_plan(TrimRun *run, const TrimPlan *plan) {
    Arena *arena = run->arena;
    Trimmed trimmed = {0};
    EACH (verdict, plan->verdicts) {
        if (verdict->fate == FATE_DROPPED)
            strings_add_once(arena, &trimmed.dropped, verdict->library);
        else if (verdict_is_deferred(verdict))
            PUSH(arena, &trimmed.deferred, *verdict);
        else if (is_worth_reporting(verdict))
            PUSH(arena, &trimmed.kept, *verdict);
        if (verdict->fate == FATE_KEPT && verdict->deferring && !verdict->rule->warn)
            add_refusal(run, plan, verdict);
    }
    report_outdated(run, plan);
    if (plan->stubs_file)
        report_stubs_file(run, plan, &trimmed);
    EACH (path, plan->file->paths) {
        trimmed.file = *path;
        if (trimmed.dropped.len || trimmed.deferred.len || trimmed.kept.len)
            PUSH(arena, &run->trim.files, trimmed);
    }
    run->trim.checked += plan->file->paths.len;
}

static void trim_file(TrimRun *run, TrimPlan *plan) {
    if (run->off_plan) {
        plan = trim_plan_propose(run->tree, plan->file, run->deferring);
        if (!trim_plan_decide(run->tree, plan, &run->done, run->deferring))
            return;
    }
    Arena scratch = {0};
    Error error = {.arena = &scratch};
    if (run->trim.dry_run || !verdicts_removed(plan->verdicts) ||
        apply_plan(&scratch, run, plan, &error)) {
        note_decided(run->arena, &run->done, plan);
        report_plan(run, plan);
    } else {
        run->off_plan = true;
        PUSH(run->arena, &run->tree->errors,
             text_format(run->arena, "%s is not trimmed: %s", plan->file->paths.at[0],
                         error.message));
    }
    arena_free(&scratch);
}

static Strings unused_stubs(const TrimRun *run) {
    Map named = {0};
    EACH (file, run->tree->files)
        EACH (name, (*file)->binary->stubs_files)
            map_add(run->arena, &named, path_base(*name), NULL);
    EACH (plan, run->plans)
        if ((*plan)->stubs_file)
            map_add(run->arena, &named, (*plan)->stubs_file->name, NULL);
    /* A file that no longer finds its stubs has them as an ordinary entry. */
    Strings unused = {0};
    EACH (path, run->tree->stubs_files)
        if (!map_has(&named, path_base(*path)) && !map_has(&run->tree->users, path_base(*path)))
            PUSH(run->arena, &unused, *path);
    return unused;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Trimmed *)a)->file, ((const Trimmed *)b)->file);
}

Trim trim_tree(TrimTree *tree, Supervisor *supervisor, bool dry_run, bool deferring) {
    Arena *arena = tree->loader->store.arena;
    TrimRun run = {arena, tree, supervisor, deferring ? DEFER_BY_RULES : DEFER_NOTHING,
                   .trim = {dry_run, deferring, tree->static_files, .foreign = tree->foreign}};
    Error error = {.arena = arena};
    if (deferring)
        absent_presume(tree);
    plan_all(&run);
    bool ready = dry_run || build_all(&run, &error);
    for (size_t i = 0; ready && i < run.plans.len && step(&run, 2, i, run.plans.len); i++)
        trim_file(&run, run.plans.at[i]);
    bool interrupted = !step(&run, 2, 0, 0);
    if (run.scratch)
        scratch_remove(run.scratch);

    run.trim.errors = tree->errors;
    if (tree->rules->matcher.error.message)
        PUSH(arena, &run.trim.errors, tree->rules->matcher.error.message);
    if (interrupted)
        PUSH(arena, &run.trim.errors,
             "interrupted: only the files that are listed have been trimmed");
    else if (!ready)
        PUSH(arena, &run.trim.errors,
             text_format(arena, "%s; nothing has been changed", error.message));
    run.trim.unused_stubs = unused_stubs(&run);
    if (deferring)
        run.trim.gains = gains_of(tree, &run.done);
    if (run.trim.files.len > 1)
        qsort(run.trim.files.at, run.trim.files.len, sizeof *run.trim.files.at, compare_names);
    return run.trim;
}
