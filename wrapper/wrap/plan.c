#include "wrap/plan.h"

#include "base/path.h"
#include "host/environment.h"
#include "host/file.h"
#include "judge/judge.h"
#include "rewrite/pin.h"
#include "rewrite/rpath.h"

const char plan_torn_warning[] =
    "--no-as-needed has been separated from the library that it protects, as libtool does, so "
    "--as-needed is not moved; name the libraries that may go with \"drop\" and the others with "
    "\"keep\"";

RuleSet plan_rules(const Call *call, const char *soname) {
    const char *path =
        path_from(call->arena, call->directory ? call->directory : "/", call->command->output);
    return rules_select(call->arena, call->rules, path_clean(call->arena, path), soname);
}

static LibraryPolicy policy_of(Arena *arena, const RuleSet *set, const Input *input) {
    Strings names = library_names(arena, input->name);
    if (input->path)
        strings_append(arena, &names, library_names(arena, input->path));
    /* The name of a linker script speaks for the libraries in it. */
    if (input->item && input->item->role == ROLE_LIBRARY && !input->optional)
        strings_append(arena, &names,
                       library_names(arena, text_format(arena, "lib%s.so", input->item->value)));
    const Rule *rule =
        rules_naming(set, RULE_BIT(RULE_KEEP) | RULE_BIT(RULE_PIN) | RULE_BIT(RULE_DROP), names);
    const Rule *rpath = rules_naming(set, RULE_BIT(RULE_ADD_RPATH), names);
    LibraryPolicy policy = {POLICY_NONE, rule ? rule->origin : NULL, rpath ? rpath->origin : NULL};
    if (rule)
        policy.kind = rule->kind == RULE_KEEP  ? POLICY_KEEP
                      : rule->kind == RULE_PIN ? POLICY_PIN
                                               : POLICY_DROP;
    return policy;
}

Inputs *plan_inputs(const Plan *plan, Store *store, const Hints *hints) {
    Inputs *inputs = inputs_resolve(store, plan->call->command, hints);
    EACH (input, inputs->all)
        if (input_may_be_shared(input))
            input->policy = policy_of(store->arena, &plan->set, input);
    return inputs;
}

Strings plan_system_dirs(const Plan *plan, Target target) {
    const Call *call = plan->call;
    Arena *arena = call->arena;
    Strings dirs = {0};
    if (!call->command->for_linker)
        dirs = compiler_library_dirs(
            arena, call_compiler_words(call, ROLE_BIT(ROLE_TARGET) | ROLE_BIT(ROLE_SYSROOT)));
    /* GNU ld's own, which it tries last. */
    const Architecture *architecture = target_architecture(target);
    const char *sysroot = command_value(arena, call->command, ROLE_SYSROOT);
    const char *leaves[] = {
        architecture ? path_join(arena, "lib", architecture->multiarch) : "lib64", "lib64", "lib"};
    const char *prefixes[] = {"/usr/local", "", "/usr"};
    for (size_t i = 0; i < COUNT(leaves); i++)
        for (size_t j = 0; j < COUNT(prefixes); j++)
            PUSH(arena, &dirs,
                 text_format(arena, "%s%s/%s", sysroot ? sysroot : "", prefixes[j], leaves[i]));
    return dirs;
}

/* "-lz" is enough to match "pin libz", but not "pin libz.so.1". */
static bool names_sonames(const RuleSet *set) {
    EACH (rule, set->rules)
        if ((*rule)->kind == RULE_PIN || (*rule)->kind == RULE_DROP)
            EACH (pattern, (*rule)->patterns)
                if (pattern->regex || strstr(pattern->text, ".so."))
                    return true;
    return false;
}

static void plan_lto(Plan *plan) {
    const Call *call = plan->call;
    const Command *command = call->command;
    if (call->lto == LTO_KEEP || command->for_linker || !rescue_is_relevant(plan->code))
        return;
    plan->lto = (LtoLink){call_compiler(call), lto_state(command),
                          command_value(call->arena, command, ROLE_LINKER_CHOICE),
                          command_value(call->arena, command, ROLE_PLUGIN)};
    plan->fixed = rescue_edits(plan->code, &plan->lto);
    EACH (part, plan->code->reached)
        plan->lto_at_risk =
            plan->lto_at_risk || (!call->probe && rescue_obstacle(call->arena, *part, &plan->lto));
}

static bool is_referred_to(const Plan *plan, const Input *input) {
    const SymbolTable *symbols = binary_read(plan->call->arena, input->path, true)->symbols;
    EACH (part, plan->code->reached)
        EACH (symbol, (*part)->object->symbols)
            if (!(symbol->flags & SYMBOL_DEFINED) && symbol_find_default(symbols, symbol))
                return true;
    return plan->code->source;
}

/* A wrong guess costs a second link. */
static InputList guess_needed(const Plan *plan) {
    InputList needed = {0};
    EACH (input, plan->inputs->all) {
        if (input->kind != INPUT_SHARED || !input->policy.rpath_rule)
            continue;
        bool as_needed = input->item->state.as_needed == AS_NEEDED_ON ||
                         plan->hoist.loosened[input->item - plan->call->command->line.items.at];
        if (!as_needed || input->policy.kind == POLICY_PIN || is_referred_to(plan, input))
            PUSH(plan->call->arena, &needed, input);
    }
    return needed;
}

Edits plan_rpaths(const Plan *plan, InputList needed) {
    const Call *call = plan->call;
    return rpath_edits(call->arena, call->command, needed,
                       (RpathContext){call->directory, environment_value("LD_RUN_PATH")});
}

static bool writes_a_file(const Command *command) {
    return !file_is_stream_name(command->output) &&
           (!file_exists(command->output) || file_is_regular(command->output));
}

static void plan_libraries(Plan *plan) {
    Call *call = plan->call;
    const Rule *rule = rules_last(&plan->set, RULE_BIT(RULE_AS_NEEDED));
    plan->hoist = hoist_plan(call->arena, call->command, plan->inputs,
                             rule ? (AsNeededMode)rule->value : AS_NEEDED_LATE);
    plan->may_drop = plan->hoist.edits.len;
    EACH (input, plan->inputs->all) {
        plan->may_drop = plan->may_drop || input->policy.kind == POLICY_DROP;
        plan->adds_rpaths = plan->adds_rpaths || (input->policy.rpath_rule && input->path);
    }
    if (plan->may_drop && !call->command->repeatable) {
        call_note(call, "no library is dropped: an input cannot be read twice, so a doubt could "
                        "not be settled");
        plan->may_drop = false;
        plan->hoist = hoist_plan(call->arena, call->command, &(Inputs){0}, AS_NEEDED_NEVER);
    }
    plan->fixed = edits_join(call->arena, plan->fixed, pin_edits(call->arena, plan->inputs));
    plan->rpaths = plan_rpaths(plan, guess_needed(plan));
}

Plan *plan_link(Call *call) {
    Arena *arena = call->arena;
    const Command *command = call->command;
    Plan *plan = NEW(arena, Plan);
    plan->call = call;
    plan->set = plan_rules(call, command_value(arena, command, ROLE_SONAME));
    bool inspectable = !call->probe && command->dynamic && writes_a_file(command);
    plan->judged = inspectable && judge_applies_to_links(call->rules);
    Store *store = NEW(arena, Store);
    store->arena = arena;
    Hints hints = {0};
    if (inspectable && names_sonames(&plan->set))
        hints.system_dirs = plan_system_dirs(plan, hints.target);
    plan->inputs = plan_inputs(plan, store, &hints);
    plan->code = code_gather(arena, &plan->files, command, plan->inputs);
    if (command->unclear || call_is_nvcc(call))
        return plan;
    plan_lto(plan);
    plan->lto_at_risk = plan->lto_at_risk && inspectable;
    if (inspectable)
        plan_libraries(plan);
    return plan;
}

Edits plan_edits(const Plan *plan) {
    Arena *arena = plan->call->arena;
    return edits_join(arena, edits_join(arena, plan->hoist.edits, plan->fixed), plan->rpaths);
}
