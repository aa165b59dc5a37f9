#include "judge/checks.h"
#include "os/file.h"
#include "rewrite/libraries.h"
#include "rules/pattern.h"
#include "wrap/finish.h"

enum { USERS_SHOWN = 4 };

void trace_users(const LinkResult *result, Finding *finding, Strings symbols) {
    Strings users = result_users(result, symbols);
    for (size_t i = 0; i < users.len && i < USERS_SHOWN; i++)
        PUSH(result->arena, &finding->notes, users.at[i]);
    if (users.len > USERS_SHOWN)
        PUSH(result->arena, &finding->notes,
             text_format(result->arena, "and %zu more objects do", users.len - USERS_SHOWN));
}

/* The advice is tried out before it is given. */
static void trace_unused(const LinkResult *result, const RuleSet *set, Finding *finding) {
    Arena *arena = result->arena;
    Pattern name = {finding->library, .literal = true};
    Rule drop = {RULE_DROP, .patterns = {&name, 1, 1}};
    RuleSet advised = {set->matcher, .kinds = set->kinds | RULE_BIT(RULE_DROP)};
    EACH (rule, set->rules)
        PUSH(arena, &advised.rules, *rule);
    PUSH(arena, &advised.rules, &drop);

    Verdicts verdicts = scope_verdicts(result, (Scope){0}, &advised, DEFER_NOTHING);
    EACH (verdict, verdicts) {
        if (verdict->fate == FATE_KEPT && text_equal(verdict->library, finding->library)) {
            PUSH(arena, &finding->notes,
                 text_format(arena, "it cannot be dropped: %s", verdict_text(arena, verdict)));
            return;
        }
    }
    PUSH(arena, &finding->notes, "nothing uses it");
    finding->advice =
        text_format(arena, "\"drop %s\" would remove it", library_stem(arena, finding->library));
}

/* This too is tried first: `add-rpath` adds no default directory, and none of stubs. */
static const char *advise_run_path(const LinkResult *result, const RuleSet *set,
                                   const char *library) {
    Arena *arena = result->arena;
    InputList mentions = inputs_named(result->inputs, library);
    if (!mentions.len || !mentions.at[0]->item || mentions.at[0]->on_system)
        return "";
    Pattern name = {library, .literal = true};
    const Rule *rule = &(Rule){RULE_ADD_RPATH, .origin = "", .patterns = {&name, 1, 1}};
    RuleSet advised = {set->matcher, {&rule, 1, 1}, .kinds = RULE_BIT(RULE_ADD_RPATH)};
    RpathContext context = {&advised, .directory = file_working_directory(arena)};
    mentions.len = 1;
    return rpath_additions(arena, result->command, mentions, context, &(Strings){0}).len
               ? text_format(arena, ", or allow it and use \"add-rpath %s\"",
                             library_stem(arena, library))
               : "";
}

static void trace_library(const LinkResult *result, const RuleSet *set, Finding *finding,
                          const Loaded *library) {
    const Closure *closure = result->closure;
    Arena *arena = result->arena;
    const Loaded *user = closure_reached_from(arena, closure)[library->position];
    const char *deferral = advise_deferral(arena, closure, set, user, library);
    finding->symbols = binding_uses(arena, closure, user, library);
    if (user != closure->subject) {
        finding->advice = deferral ? deferral : finding->advice;
    } else if (finding->symbols.len) {
        trace_users(result, finding, finding->symbols);
        finding->advice = text_format(
            arena, "%s%s", deferral ? deferral : "it cannot be dropped: build that code without it",
            advise_run_path(result, set, finding->library));
    } else {
        trace_unused(result, set, finding);
    }
}

void trace_finding(const LinkResult *result, const RuleSet *set, Finding *finding) {
    const Closure *closure = result->closure;
    const Loaded *library = finding->library ? map_get(&closure->by_name, finding->library) : NULL;
    if (finding->fault == FAULT_TOO_NEW) {
        Strings names = {0};
        EACH (label, finding->symbols)
            PUSH(result->arena, &names, text_split(result->arena, *label, "@").at[0]);
        trace_users(result, finding, names);
    } else if (finding->fault != FAULT_REQUIRED && library && library->found.binary &&
               library->parent) {
        trace_library(result, set, finding, library);
    }
}
