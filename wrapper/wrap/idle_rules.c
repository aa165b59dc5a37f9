#include "wrap/idle_rules.h"

#include "base/path.h"
#include "judge/unused.h"
#include "loader/runtime.h"
#include "rewrite/rpath.h"

/* `add-rpath` acts on the line, so not on the libstdc++ of a gcc in /opt, or on what mpicc adds. */
static void warn_of_unreached(const Attempt *attempt, Removals removals, Strings *warnings) {
    Arena *arena = attempt->result.arena;
    const Closure *closure = attempt->result.closure;
    for (size_t i = 0; i < removals.len; i++) {
        const char *name = removals.at[i].library;
        const Loaded *library = closure->subject->needs.at[i];
        const Rule *rule =
            rules_naming(&attempt->plan->set, RULE_BIT(RULE_ADD_RPATH), library_names(arena, name));
        InputList mentions = inputs_named(attempt->result.inputs, name);
        if (!rule || removals.at[i].goes || !library || runtime_is_glibc(library) ||
            runtime_is_libc(library) ||
            (mentions.len && mentions.at[0]->item && !mentions.at[0]->on_system))
            continue;
        const Binary *loaded = search_at_run_time(&closure->search, closure->subject, name).binary;
        if (library->found.binary && loaded != library->found.binary)
            PUSH(arena, warnings,
                 text_format(arena,
                             "\"add-rpath\" at %s adds nothing for %s, which the compiler supplies "
                             "from %s",
                             rule->origin, name, path_dir(arena, library->found.path)));
    }
}

/* mold goes by a library's first mention, which may be under a linker script's AS_NEEDED. */
static void warn_of_unpinned(const Attempt *attempt, Strings *warnings) {
    const LinkResult *result = &attempt->result;
    EACH (input, result->inputs->all) {
        const Rule *rule =
            input->kind == INPUT_SHARED && input->optional
                ? unused_policy(&attempt->plan->set, input_names(result->arena, input))
                : NULL;
        if (rule && rule->kind == RULE_PIN && result_position(result, input) == SIZE_MAX)
            PUSH(result->arena, warnings,
                 text_format(result->arena, "\"pin\" at %s names %s, but the linker leaves it out",
                             rule->origin, input->name));
    }
}

void idle_rules_warn(const Attempt *attempt, Removals removals, Strings *warnings) {
    const Plan *plan = attempt->plan;
    Arena *arena = plan->call->arena;
    if (plan->call->dry_run)
        return;
    if (plan->adds_rpaths && attempt->result.closure)
        plan_rpaths(plan, attempt_needed_inputs(attempt), warnings);
    if (plan->set.kinds & RULE_BIT(RULE_ADD_RPATH) && attempt->result.closure &&
        !command_value(arena, plan->call->command, ROLE_SYSROOT))
        warn_of_unreached(attempt, removals, warnings);
    if (plan->by_rules.len && attempt->result.closure)
        warn_of_unpinned(attempt, warnings);
    Strings run_path = binary_run_path(arena, attempt->binary);
    EACH (entry, run_path) {
        const Rule *rule = rpath_dropping(&plan->set, *entry);
        if (rule)
            PUSH(arena, warnings,
                 text_format(arena,
                             "\"drop-rpath\" at %s names %s, but it is still in the run path: it "
                             "can be removed only from the command line",
                             rule->origin, *entry));
    }
    EACH (removal, removals)
        if (removal->forced && !removal->goes && text_equal(removal->code, "unreadable"))
            PUSH(arena, warnings,
                 text_format(arena, "\"drop\" names %s, but it stays: %s", removal->library,
                             removal->reason));
}
