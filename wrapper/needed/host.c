/*
 * A Python module that is linked with libpython gets the same symbols from its interpreter. So at a
 * link, `drop` may remove a library that a plugin uses, if the plugin's `host` program supplies all
 * of it. The guarantee is then proved for the plugin inside that program.
 */
#include "base/text.h"
#include "needed/needed.h"
#include "os/environment.h"

/* A library that is a host may be opened with RTLD_LOCAL, and then supplies nothing. */
static const Binary *program_at(const Closure *alone, const char *path) {
    const Binary *binary = store_binary(&alone->search.loader->store, path);
    return binary && binary->kind == BINARY_PROGRAM &&
                   target_equal(binary->target, alone->subject->found.binary->target)
               ? binary
               : NULL;
}

/* The plugin is not installed yet, so a bare name is sought beside the rules and on PATH. */
static const Closure *load_in_host(Arena *arena, const Closure *alone, const Rule *rule) {
    Strings paths = strings_of(arena, rule->path);
    Strings dirs = strchr(rule->name, '/') ? (Strings){0} : environment_dirs(arena, "PATH");
    EACH (dir, dirs)
        PUSH(arena, &paths, path_join(arena, *dir, rule->name));
    EACH (path, paths) {
        if (!program_at(alone, *path))
            continue;
        Closure *hosted = closure_load_by(alone->search, *path, program_at(alone, *path));
        closure_add_plugin(arena, hosted, alone->subject->found.path, alone->subject->found.binary);
        return hosted;
    }
    return NULL;
}

void needed_drop_for_host(Arena *arena, const Question *question, Verdicts verdicts) {
    const Closure *alone = question->closure;
    const Rule *host = rules_last(question->set, RULE_BIT(RULE_HOST));
    if (!host || !alone->search.linker || question->file || alone->subject->parent ||
        alone->subject->found.binary->kind != BINARY_LIBRARY)
        return;
    bool *asked = NEW_ARRAY(arena, bool, verdicts.len);
    bool *fixed = NEW_ARRAY(arena, bool, verdicts.len);
    bool any = false;
    for (size_t i = 0; i < verdicts.len; i++) {
        const Verdict *verdict = &verdicts.at[i];
        asked[i] = verdict->cause.reason == REASON_USED &&
                   proposal_names_to_drop(arena, question, verdict->library);
        any = any || asked[i];
        fixed[i] = verdict->fate == FATE_KEPT && !asked[i];
    }
    const Closure *hosted = any ? load_in_host(arena, alone, host) : NULL;
    if (!hosted)
        return;
    Verdicts inside =
        needed_decide(arena, &(Question){hosted, question->set, .deferring = question->deferring,
                                         .fixed = fixed, .holds = question->holds});
    for (size_t i = 0; i < verdicts.len; i++)
        if (!asked[i] && inside.at[i].fate != verdicts.at[i].fate)
            return;
    for (size_t i = 0; i < verdicts.len; i++) {
        if (!asked[i] || verdict_is_deferred(&inside.at[i]))
            continue;
        verdicts.at[i] = inside.at[i];
        if (verdicts.at[i].fate == FATE_DROPPED)
            verdicts.at[i].cause = (Cause){REASON_HOST, .other = hosted->order.at[0]->found.path};
    }
}
