#include "wrap/plan.h"

#include "base/text.h"
#include "judge/judge.h"
#include "link/result.h"
#include "os/environment.h"
#include "os/file.h"
#include "rewrite/libraries.h"
#include "rewrite/repair.h"

/* A directory that is always there, and that no compiler names. */
#define MARKER_DIR "/dev"

/* The compiler's answer to these words shows where the line's -L flags go among its own. */
static Strings marked_line(const Plan *plan) {
    const Call *call = plan->call;
    if (!plan->compilers_line->len && call->command->dialect != DIALECT_LD) {
        Strings words = call_toolchain(call);
        PUSH(call->arena, &words, "-L" MARKER_DIR);
        *plan->compilers_line = compiler_linker_line(call->arena, words);
    }
    return *plan->compilers_line;
}

static Strings without_dirs(Arena *arena, Strings line) {
    Strings rest = {0};
    EACH (word, line)
        if (!text_after(*word, "-L"))
            PUSH(arena, &rest, *word);
    return rest;
}

static SystemDirs compilers_dirs(const Plan *plan) {
    SystemDirs dirs = {0};
    Strings line = marked_line(plan);
    EACH (word, line) {
        const char *dir = text_after(*word, "-L");
        if (text_equal(dir, MARKER_DIR))
            dirs.before_line = dirs.all.len;
        else if (dir)
            PUSH(plan->call->arena, &dirs.all, dir);
    }
    dirs.from_compiler = dirs.all.len;
    return dirs;
}

SystemDirs plan_system_dirs(const Plan *plan, Target target) {
    const Call *call = plan->call;
    Arena *arena = call->arena;
    SystemDirs dirs = compilers_dirs(plan);
    /* GNU ld's own, which it tries last. */
    const Architecture *architecture = target_architecture(target);
    const char *sysroot = command_value(arena, call->command, ROLE_SYSROOT);
    const char *leaves[] = {
        architecture ? path_join(arena, "lib", architecture->multiarch) : "lib64", "lib64", "lib"};
    const char *prefixes[] = {"/usr/local", "", "/usr"};
    for (size_t i = 0; i < COUNT(leaves); i++)
        for (size_t j = 0; j < COUNT(prefixes); j++)
            PUSH(arena, &dirs.all,
                 text_format(arena, "%s%s/%s", sysroot ? sysroot : "", prefixes[j], leaves[i]));
    return dirs;
}

static bool looks_for_lto(const Call *call) {
    Dialect dialect = call->command->dialect;
    return call->lto != LTO_KEEP && !call->command->unclear && dialect != DIALECT_LD &&
           dialect != DIALECT_NVCC;
}

LtoLink plan_lto(const Plan *plan, const Code *code) {
    const Call *call = plan->call;
    if (!looks_for_lto(call))
        return (LtoLink){0};
    LtoLink link =
        lto_link_describe(code, call->command, call_compiler(call), call_toolchain(call));
    EACH (edit, plan->lto_flags)
        link.state = text_equal(edit->text, "-flto") ? LTO_ENABLED : LTO_DISABLED;
    return link;
}

static void plan_lto_flags(Plan *plan) {
    const Call *call = plan->call;
    const Code *code = code_gather(call->arena, &plan->files->objects, call->command, plan->inputs,
                                   READ_MANDATORY);
    LtoLink link = plan_lto(plan, code);
    plan->lto_flags = lto_code_flags(code, &link);
    link = plan->lto_flags.len ? plan_lto(plan, code) : link;
    plan->lto_may_hide = code->has_more;
    EACH (part, code->reached)
        if (!call->probe && lto_code_unreadable(call->arena, *part, &link))
            plan->lto_at_risk = true;
}

bool plan_is_supplied(const Plan *plan, const Input *input) {
    const Command *driver = plan->call->invocation.driver;
    if (!input->item || input->on_system)
        return true;
    if (!driver || !input->path || input->item->role != ROLE_LIBRARY)
        return false;
    /* The linker's line has the compiler's directories too, beside those that the user gave. */
    Arena *arena = plan->call->arena;
    Strings dirs = command_values(arena, driver, ROLE_LIBRARY_DIR);
    EACH (dir, dirs)
        if (file_is_same(*dir, path_dir(arena, input->path)))
            return false;
    return true;
}

InputList plan_users_inputs(const Plan *plan) {
    InputList inputs = {0};
    EACH (input, plan->inputs->all)
        if (input->kind != INPUT_OBJECT && !plan_is_supplied(plan, input))
            PUSH(plan->call->arena, &inputs, input);
    return inputs;
}

Edits plan_rpaths(const Plan *plan, InputList needed, Strings *warnings) {
    const Call *call = plan->call;
    RpathContext context = {&plan->set, plan->inputs, call->directory,
                            environment_value("LD_RUN_PATH")};
    InputList all = {0};
    for (size_t i = 0; i < needed.len; i++)
        if (!plan_is_supplied(plan, needed.at[i]))
            PUSH(call->arena, &all, needed.at[i]);
    for (size_t i = 0; i < plan->supplied.len; i++)
        PUSH(call->arena, &all, plan->supplied.at[i]);
    return rpath_additions(call->arena, call->command, all, context, warnings);
}

static bool is_referred_to(const Plan *plan, const Input *input) {
    const Call *call = plan->call;
    const SymbolTable *symbols = binary_symbols(input->binary);
    const Code *code =
        code_gather(call->arena, &plan->files->objects, call->command, plan->inputs, READ_REACHED);
    EACH (part, code->reached)
        EACH (symbol, (*part)->object->symbols)
            if (!(symbol->flags & SYMBOL_DEFINED) && symbol_find_default(symbols, symbol))
                return true;
    return code->source;
}

/*
 * Whether a library will be needed is known only after the link. A wrong guess costs a second link.
 */
static void guess_rpaths(Plan *plan) {
    Arena *arena = plan->call->arena;
    plan->adds_rpaths = plan->set.kinds & RULE_BIT(RULE_ADD_RPATH);
    InputList needed = {0};
    EACH (input, plan->inputs->all) {
        if (!rpath_rule(arena, &plan->set, input))
            continue;
        bool may_go = input->item->state.as_needed == AS_NEEDED_ON || plan->method != DROP_NOTHING;
        if (!may_go || is_referred_to(plan, input))
            PUSH(arena, &needed, input);
    }
    plan->rpaths = plan_rpaths(plan, needed, &(Strings){0});
}

/* With the flags that make a compiler add libraries, such as -fopenmp, -pthread and -stdlib. */
Strings plan_drivers_words(const Plan *plan) {
    const Call *call = plan->call;
    static const char *const flags[] = {"-f*openmp*", "-fopenacc", "-fsanitize=*", "-pthread",
                                        "-stdlib=*",  "-rtlib=*",  "-static*",     "-shared*",
                                        "-no*lib*",   NULL};
    if (call->command->dialect == DIALECT_LD)
        return (Strings){0};
    Strings words = call_toolchain(call);
    EACH (argument, call->command->arguments)
        if (argument->option.span == 1 && text_matches_any(argument->text, flags))
            PUSH(call->arena, &words, argument->text);
    return without_dirs(call->arena, compiler_linker_line(call->arena, words));
}

static void plan_pins(Plan *plan, Store *store) {
    const Call *call = plan->call;
    Hints hints = {.system_dirs = plan_system_dirs(plan, (Target){0})};
    Edits pins = pin_edits(store, inputs_resolve(store, call->command, &hints),
                           plan_drivers_words(plan), &hints, &plan->set);
    if (call->command->dialect != DIALECT_NVCC)
        plan->by_rules = edits_join(call->arena, plan->by_rules, pins);
    else if (pins.len)
        PUSH(call->arena, &plan->warnings,
             text_format(call->arena, "a library is not pinned, although %s: nvcc reorders flags",
                         pins.at[0].reason));
}

/* Debian's gcc starts with the flag. Any other has it only around -lgcc_s and its like. */
static bool driver_starts_as_needed(const Plan *plan) {
    Strings words = without_dirs(plan->call->arena, marked_line(plan));
    EACH (word, words)
        if (!text_after(*word, "-plugin="))
            return text_equal(*word, "--as-needed") && word + 1 < words.at + words.len &&
                   !text_among(word[1], (const char *const[]){"-lgcc_s", "-lunwind", NULL});
    return false;
}

static const char *why_not_hoist(const Plan *plan) {
    const Call *call = plan->call;
    if (plan->scope.always || call->command->line.final_state != AS_NEEDED_ON)
        return "the rules say \"as-needed always\"";
    if (call->strips.len || plan->by_rules.len || plan->lto_flags.len)
        return "the line needs other repairs too";
    const char *obstacle = hoist_obstacle_in_words(call->arena, call->command);
    if (obstacle)
        return obstacle;
    if (!plan->repeatable)
        return "the output is also an input";
    if (driver_starts_as_needed(plan))
        return "the compiler puts --as-needed ahead itself";
    if (compiler_has_old_linker(call->arena, call_toolchain(call)))
        return "this linker cannot list its inputs";
    Hints hints = {.system_dirs = plan_system_dirs(plan, (Target){0})};
    Inputs *inputs = inputs_resolve(&plan->files->loader.store, call->command, &hints);
    return hoist_obstacle_in_files(plan->files, call->command, inputs, &plan->set);
}

static void choose_method(Plan *plan) {
    const Rule *drop = rules_last(&plan->set, RULE_BIT(RULE_DROP) | RULE_BIT(RULE_DEFER));
    if (plan->scope.reason) {
        const char *obstacle = why_not_hoist(plan);
        plan->method = obstacle ? DROP_BY_PRUNE : DROP_BY_HOIST;
        plan->method_reason = obstacle ? obstacle : "nothing on the line makes that unsafe";
    } else if (drop) {
        plan->method = DROP_BY_PRUNE;
        plan->method_reason = text_format(plan->call->arena, "there is a \"%s\" at %s",
                                          drop->kind == RULE_DROP ? "drop" : "defer", drop->origin);
    }
}

static void plan_libraries(Plan *plan, Store *store) {
    const Call *call = plan->call;
    plan->scope = scope_of(call->arena, call->command, plan->inputs, &plan->set);
    if (plan->scope.has_empty_region)
        PUSH(call->arena, &plan->warnings, scope_empty_region_warning);
    plan->by_rules = rpath_removals(call->arena, call->command, &plan->set);
    plan->drops_rpaths = plan->by_rules.len > 0;
    if (plan->set.kinds & RULE_BIT(RULE_PIN))
        plan_pins(plan, store);
    choose_method(plan);
    guess_rpaths(plan);
}

/* A line that is not understood is not edited, and a rule that would have edited it says so. */
static void warn_of_ineffective_rules(Plan *plan) {
    const Rule *rule =
        rules_last(&plan->set, RULE_BIT(RULE_PIN) | RULE_BIT(RULE_DROP) | RULE_BIT(RULE_DEFER) |
                                   RULE_BIT(RULE_ADD_RPATH) | RULE_BIT(RULE_STRIP));
    if (rule)
        PUSH(plan->call->arena, &plan->warnings,
             text_format(plan->call->arena, "the rule at %s is not applied: %s", rule->origin,
                         plan->call->command->unclear));
}

/* The compiler has already acted on its own flags when its linker is intercepted. */
static void warn_of_late_strips(Plan *plan) {
    const Call *call = plan->call;
    Edits strips = strip_edits(call->arena, call->invocation.driver, &plan->set);
    EACH (edit, strips)
        if (edit->argument && edit->argument->option.role != ROLE_LINKER_LIST &&
            edit->argument->option.role != ROLE_LINKER_WORD)
            PUSH(call->arena, &plan->warnings,
                 text_format(call->arena,
                             "%s is not removed, although %s: %s was called by its path, and "
                             "passed no shim",
                             edit->argument->text, edit->reason, call->invocation.compiler));
}

/* Go links every program as a.out in a directory of its own, and renames it afterwards. */
static void warn_of_hidden_name(Plan *plan) {
    static const char *const hidden[] = {"*/go-build*/exe/a.out*", "*/go-link-*/a.out*", NULL};
    const Call *call = plan->call;
    if (call->rules->own_heading && text_matches_any(call->output, hidden))
        PUSH(call->arena, &plan->warnings,
             text_format(call->arena,
                         "Go does not tell the linker the program's name, so sections such as the "
                         "one at %s cannot "
                         "apply to this link; run \"asneeded check\" on the finished program",
                         call->rules->own_heading));
}

static bool writes_a_file(const Command *command) {
    return !file_is_stream_name(command->output) &&
           (!file_exists(command->output) || file_is_regular(command->output));
}

static bool reads_its_output(const Command *command, const Inputs *inputs) {
    if (!file_exists(command->output))
        return false;
    EACH (input, inputs->all) {
        bool possible =
            input->path && (input->kind != INPUT_OBJECT ||
                            text_equal(path_base(input->path), path_base(command->output)));
        if (possible && file_is_same(input->path, command->output))
            return true;
    }
    return false;
}

const Plan *plan_link(const Call *call) {
    Arena *arena = call->arena;
    const Command *command = call->command;
    Plan *plan = NEW(arena, Plan);
    *plan = (Plan){call, NEW(arena, LinkFiles),
                   call_rules(call, command_value(arena, command, ROLE_SONAME)),
                   .compilers_line = NEW(arena, Strings),
                   .judged = !call->probe && judge_applies_to_links(call->rules) &&
                             !text_equal(command->output, "/dev/null")};
    *plan->files =
        (LinkFiles){arena, .loader.store = {.arena = arena, .with_symbols = true, .lazy = true}};
    Store *store = &plan->files->loader.store;
    plan->inputs = inputs_resolve(store, command, &(Hints){0});
    plan->repeatable = command->repeatable && !reads_its_output(command, plan->inputs);
    if (looks_for_lto(call))
        plan_lto_flags(plan);
    if (call->probe || !writes_a_file(command))
        return plan;
    const char *empty_pair =
        brackets_empty_whole_archive(arena, &command->line, plan_users_inputs(plan));
    if (empty_pair)
        PUSH(arena, &plan->warnings, empty_pair);
    warn_of_hidden_name(plan);
    if (call->invocation.driver)
        warn_of_late_strips(plan);
    if (command->unclear)
        warn_of_ineffective_rules(plan);
    else if (command->dynamic)
        plan_libraries(plan, store);
    return plan;
}

bool plan_checks_run_path(const Plan *plan) {
    return !plan->call->probe &&
           plan->set.kinds & (RULE_BIT(RULE_ADD_RPATH) | RULE_BIT(RULE_DROP_RPATH));
}

bool plan_checks_deferring(const Plan *plan) {
    return !plan->call->probe && plan->call->rules->kinds & RULE_BIT(RULE_DEFER);
}

Edits plan_edits(const Plan *plan) {
    Arena *arena = plan->call->arena;
    Edits edits = {0};
    if (plan->method == DROP_BY_HOIST)
        PUSH(arena, &edits,
             (Edit){EDIT_LINKER_FIRST, .text = "--as-needed", .reason = plan->scope.reason});
    return edits_join(
        arena, edits_join(arena, edits, plan->lto_flags),
        edits_join(arena, edits_join(arena, plan->by_rules, plan->stubs), plan->rpaths));
}
