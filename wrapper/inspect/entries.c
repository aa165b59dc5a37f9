#include "inspect/loads.h"
#include "needed/needed.h"

RuleSet entries_rules(Arena *arena, Rules *rules, const Loaded *file) {
    return rules_for_file(arena, rules, file->found.path, file->found.binary->soname);
}

Verdicts entries_decide(Arena *arena, Rules *rules, const Closure *closure, const Loaded *file) {
    RuleSet set = entries_rules(arena, rules, file);
    RuleSet process_set = entries_rules(arena, rules, closure->subject);
    Question question = {closure, .set = &set};
    if (file != closure->subject) {
        Verdicts verdicts = needed_precheck(arena, closure->search.loader, file->found.path,
                                            file->found.binary, &set, DEFER_NOTHING);
        if (!verdicts_removed(verdicts))
            return verdicts;
        question.closure =
            closure_load(arena, closure->search.loader, file->found.path, file->found.binary);
        PUSH(arena, &question.others, (OtherProcess){closure, .set = &process_set});
    }
    return needed_decide(arena, &question);
}
