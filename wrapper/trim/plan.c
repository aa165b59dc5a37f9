#include "trim/plan.h"

#include "needed/needed.h"
#include "needed/proposal.h"

/* Most files use all that they need, which their direct libraries are enough to show. */
static Verdicts propose(Arena *scratch, const TrimTree *tree, const TreeFile *file,
                        Deferring deferring) {
    Search search = search_start(scratch, tree->loader);
    search.direct_only = true;
    RuleSet set = rules_for_file(scratch, tree->rules, file->names.at[0], file->binary->soname);
    return proposal_for(scratch,
                        &(Question){closure_load_by(search, file->names.at[0], file->binary), &set,
                                    .deferring = deferring});
}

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
    TrimPlan *plan = NEW(arena, TrimPlan);
    *plan = (TrimPlan){file,
                       .verdicts = verdicts_copy(arena, propose(&scratch, tree, file, deferring))};
    bool judged =
        !verdicts_leaving(plan->verdicts) || decide(&scratch, tree, decided, deferring, plan);
    arena_free(&scratch);
    /* A pattern that hit a limit may have been a `keep`. */
    return judged && !tree->rules->matcher.error.message ? plan : NULL;
}
