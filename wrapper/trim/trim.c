#include "trim/trim.h"

#include "needed/needed.h"
#include "needed/proposal.h"
#include "trim/replace.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    TrimTree *tree;
    Trim trim;
    Map decided; /* see Question */
} Run;

static bool is_worth_telling(const Verdict *verdict) {
    Reason reason = verdict->cause.reason;
    return reason != REASON_USED && reason != REASON_LOADER && reason != REASON_NEVER &&
           reason != REASON_PIN && !text_equal(verdict_code(verdict), "keep");
}

static void add_result(Run *run, const TreeFile *file, Verdicts verdicts) {
    Trimmed trimmed = {0};
    EACH (verdict, verdicts) {
        if (verdict->fate == FATE_GOES)
            strings_add_once(run->arena, &trimmed.dropped, verdict->library);
        else if (is_worth_telling(verdict))
            PUSH(run->arena, &trimmed.kept, *verdict);
    }
    EACH (path, file->paths) {
        trimmed.file = *path;
        if (trimmed.dropped.len || trimmed.kept.len)
            PUSH(run->arena, &run->trim.files, trimmed);
    }
    run->trim.checked += file->paths.len;
}

/* Most files use all that they need, which their direct libraries are enough to show. */
static Verdicts propose(Arena *scratch, const TrimTree *tree, const TreeFile *file) {
    Search search = search_start(scratch, tree->loader);
    search.direct_only = true;
    RuleSet set = rules_for_file(scratch, tree->rules, file->names.at[0], file->binary->soname);
    return proposal_for(
        scratch,
        &(Question){closure_load_by(search, file->names.at[0], file->binary), .set = &set});
}

static bool prune(Arena *arena, const char *copy, const void *pruning, Error *error) {
    return prune_file(arena, copy, *(const Pruning *)pruning, error) == PRUNE_DONE;
}

static void trim_file(Arena *scratch, Run *run, TreeFile *file) {
    Verdicts verdicts = propose(scratch, run->tree, file);
    TreeFiles witnesses = {0};
    Question question = {0};
    if (verdicts_leaving(verdicts)) {
        question = tree_question(scratch, run->tree, file, &witnesses);
        if (!question.closure)
            return;
        question.decided = &run->decided;
        verdicts = needed_decide(scratch, &question);
    }
    /* A pattern that hit a limit may have been a `keep`. */
    if (run->tree->rules->matcher.error.message)
        return;

    Error error = {.arena = scratch};
    if (question.closure && verdicts_leaving(verdicts) && !run->trim.dry_run) {
        Pruning pruning = verdicts_pruning(scratch, question.closure, verdicts);
        replace_file(scratch, run->tree, file, witnesses, prune, &pruning, &error);
    }
    if (error.message) {
        PUSH(run->arena, &run->tree->errors,
             text_format(run->arena, "%s is not trimmed: %s", file->paths.at[0], error.message));
        return;
    }
    Verdicts *lasting = NEW(run->arena, Verdicts);
    *lasting = verdicts_copy(run->arena, verdicts);
    map_put(run->arena, &run->decided, binary_key(run->arena, file->binary), lasting);
    add_result(run, file, *lasting);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Trimmed *)a)->file, ((const Trimmed *)b)->file);
}

Trim trim_tree(TrimTree *tree, Supervisor *supervisor, bool dry_run) {
    Rules *rules = tree->rules;
    Run run = {tree->loader->store.arena, tree,
               .trim = {dry_run, tree->static_files, .foreign = tree->foreign}};
    EACH (file, tree->files) {
        Arena scratch = {0};
        if (!(*file)->real_paths.len)
            strings_append(run.arena, &run.trim.outside, (*file)->paths);
        else if (supervisor_interrupt(supervisor))
            run.trim.unvisited += (*file)->paths.len;
        else
            trim_file(&scratch, &run, *file);
        arena_free(&scratch);
    }
    run.trim.errors = tree->errors;
    if (rules->matcher.error.message)
        PUSH(run.arena, &run.trim.errors, rules->matcher.error.message);
    if (run.trim.unvisited)
        PUSH(run.arena, &run.trim.errors,
             text_format(run.arena, "interrupted, with %zu file%s not looked at",
                         run.trim.unvisited, text_plural(run.trim.unvisited)));
    if (run.trim.files.len > 1)
        qsort(run.trim.files.at, run.trim.files.len, sizeof *run.trim.files.at, compare_names);
    return run.trim;
}
