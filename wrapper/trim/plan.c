#include "trim/plan.h"

#include "needed/needed.h"

static bool decide(Arena *scratch, TrimTree *tree, const Map *decided, Deferring deferring,
                   TrimPlan *plan) {
    Arena *arena = tree->loader->store.arena;
    TreeFiles dependents = {0};
    Question question = tree_question(scratch, tree, plan->file, decided, &dependents);
    if (!question.closure)
        return false;
    question.deferring = deferring;
    if (deferring != DEFER_NOTHING)
        question.holds = stubs_file_holds(scratch, plan->file, dependents, &question);
    plan->verdicts = verdicts_copy(arena, needed_decide(scratch, &question));
    if (!verdicts_removed(plan->verdicts))
        return true;
    EACH (dependent, dependents)
        PUSH(arena, &plan->dependents, *dependent);
    plan->pruning = verdicts_pruning(arena, question.closure, plan->verdicts);
    plan->stubs_file =
        stubs_file_plan(arena, plan->file, &question, plan->verdicts, &plan->pruning);
    return true;
}

/* A note of 0.2.0 says only whether there is a fall-back. */
static const char *difference_from_rule(const DlopenEntry *entry, const Rule *rule,
                                        const char *digest) {
    const DeferOptions *options = &rule->defer;
    if (rule->kind != RULE_DEFER)
        return "although the rule keeps it";
    if (entry->at_start != (options->timing != TIMING_AT_CALL))
        return entry->at_start ? "at start" : "at call";
    if (!text_equal(entry->condition, options->condition))
        return entry->condition ? "with another \"if\"" : "with no \"if\"";
    if (entry->has_fallback != options->has_fallback ||
        (entry->digest && !text_equal(entry->digest, digest)))
        return entry->has_fallback ? "with another \"else\"" : "with no \"else\"";
    return NULL;
}

static void find_outdated(Arena *scratch, Arena *arena, const RuleSet *set, TrimPlan *plan) {
    EACH (entry, plan->file->binary->dlopen.entries) {
        const char *library = entry->sonames.at[0];
        Strings names = matcher_names(set->matcher, library);
        const Rule *rule =
            entry->deferred ? proposal_deferring_rule(scratch, *set, names, library) : NULL;
        const char *how = rule ? difference_from_rule(
                                     entry, rule, spec_fallbacks_digest(scratch, set, rule, names))
                               : NULL;
        if (how)
            PUSH(arena, &plan->outdated, (Outdated){library, rule, how});
    }
}

TrimPlan *trim_plan_propose(TrimTree *tree, TreeFile *file, Deferring deferring) {
    Arena *arena = tree->loader->store.arena;
    Arena scratch = {0};
    const char *path = file->names.at[0];
    RuleSet set = rules_for_file(&scratch, tree->rules, path, file->binary->soname);
    TrimPlan *plan = NEW(arena, TrimPlan);
    *plan = (TrimPlan){
        file, .verdicts = verdicts_copy(arena, needed_precheck(&scratch, tree->loader, path,
                                                               file->binary, &set, deferring))};
    if (deferring != DEFER_NOTHING)
        find_outdated(&scratch, arena, &set, plan);
    arena_free(&scratch);
    return plan;
}

bool trim_plan_decide(TrimTree *tree, TrimPlan *plan, const Map *decided, Deferring deferring) {
    Arena scratch = {0};
    bool judged =
        !verdicts_removed(plan->verdicts) || decide(&scratch, tree, decided, deferring, plan);
    arena_free(&scratch);
    /* A pattern that hit a limit may have been a `keep`. */
    return judged && !tree->rules->matcher.error.message;
}

static bool has_planned_symbols(Arena *arena, const TrimPlan *plan, Symbols edited) {
    Symbols old = plan->file->binary->symbols->all;
    const char **new_names = NEW_ARRAY(arena, const char *, old.len);
    EACH (renaming, plan->pruning.renamings)
        new_names[renaming->symbol] = renaming->name;
    for (size_t i = 0; i < old.len && edited.len == old.len; i++)
        if (!text_equal(edited.at[i].name, new_names[i] ? new_names[i] : old.at[i].name))
            return false;
    return edited.len == old.len;
}

static bool has_planned_entries(const TrimPlan *plan, const Binary *edited) {
    size_t count = 0;
    EACH (verdict, plan->verdicts)
        if (verdict->fate == FATE_KEPT &&
            (count == edited->dependencies.len ||
             !text_equal(edited->dependencies.at[count++].name, verdict->library)))
            return false;
    return count == edited->dependencies.len &&
           edited->stubs_files.len ==
               plan->file->binary->stubs_files.len + (plan->stubs_file != NULL);
}

const char *trim_plan_mismatch(Arena *arena, const TrimPlan *plan, const Binary *edited) {
    const Binary *old = plan->file->binary;
    if (edited->kind != old->kind)
        return edited->problem ? edited->problem : "is no longer a program";
    if (edited->loading.flaws.glibc && !old->loading.flaws.glibc)
        return edited->loading.flaws.glibc;
    if (edited->loading.flaws.musl && !old->loading.flaws.musl)
        return edited->loading.flaws.musl;
    if (!has_planned_symbols(arena, plan, edited->symbols->all))
        return "has other symbols";
    if (!has_planned_entries(plan, edited))
        return "has other DT_NEEDED entries";
    return text_equal(strings_join(arena, binary_run_path(arena, edited), ":"),
                      strings_join(arena, binary_run_path(arena, old), ":"))
               ? NULL
               : "has another run path";
}
