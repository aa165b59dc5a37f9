#include "trim/plan.h"

#include "needed/needed.h"

static bool decide(Arena *scratch, TrimTree *tree, const Map *decided, Deferring deferring,
                   TrimPlan *plan) {
    Arena *arena = tree->loader->store.arena;
    TreeFiles witnesses = {0};
    Question question = tree_question(scratch, tree, plan->file, &witnesses);
    if (!question.closure)
        return false;
    question.decided = decided;
    question.deferring = deferring;
    if (deferring != DEFER_NOTHING)
        question.holds = forwarder_holds(scratch, plan->file, witnesses, &question);
    plan->verdicts = verdicts_copy(arena, needed_decide(scratch, &question));
    if (!verdicts_leaving(plan->verdicts))
        return true;
    EACH (witness, witnesses)
        PUSH(arena, &plan->witnesses, *witness);
    plan->pruning = verdicts_pruning(arena, question.closure, plan->verdicts);
    plan->forwarder = forwarder_plan(arena, plan->file, &question, plan->verdicts, &plan->pruning);
    return true;
}

TrimPlan *trim_plan(TrimTree *tree, TreeFile *file, const Map *decided, Deferring deferring) {
    Arena *arena = tree->loader->store.arena;
    Arena scratch = {0};
    const char *path = file->names.at[0];
    RuleSet set = rules_for_file(&scratch, tree->rules, path, file->binary->soname);
    TrimPlan *plan = NEW(arena, TrimPlan);
    *plan = (TrimPlan){
        file, .verdicts = verdicts_copy(arena, needed_glance(&scratch, tree->loader, path,
                                                             file->binary, &set, deferring))};
    bool judged =
        !verdicts_leaving(plan->verdicts) || decide(&scratch, tree, decided, deferring, plan);
    arena_free(&scratch);
    /* A pattern that hit a limit may have been a `keep`. */
    return judged && !tree->rules->matcher.error.message ? plan : NULL;
}
