#include "wrap/trace.h"

#include "judge/advice.h"
#include "judge/unused.h"
#include "link/demands.h"
#include "rules/pattern.h"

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
static void trace_unused(const LinkResult *result, const RuleSet *set, Finding *finding,
                         const Loaded *library) {
    Arena *arena = result->arena;
    const Loaded *subject = result->closure->subject;
    Removals removals = {0};
    for (size_t i = 0; i < subject->needs.len; i++) {
        bool named = subject->needs.at[i] == library;
        PUSH(arena, &removals,
             (Removal){subject->found.binary->dependencies.at[i].name, named, named, NULL, NULL});
    }
    unused_settle(arena, result->closure, set, removals);
    const char *obstacle = NULL;
    EACH (removal, removals)
        if (removal->forced && !removal->goes)
            obstacle = removal->reason;
    const char *demand =
        result_demand(result, demands_gather(arena, result->command), finding->library);
    if (demand)
        obstacle = text_format(arena, "the command line asks for %s", demand);
    if (obstacle) {
        PUSH(arena, &finding->notes, text_format(arena, "it cannot be dropped: %s", obstacle));
        return;
    }
    PUSH(arena, &finding->notes, "nothing uses it");
    if (!result->command->unclear)
        finding->advice = text_format(arena, "\"drop %s\" would remove it",
                                      library_stem(arena, finding->library));
}

/* A run path helps only a library of the line that lies where one may point. */
static const char *advise_run_path(const LinkResult *result, const char *library) {
    InputList mentions = inputs_named(result->inputs, library);
    bool helps = mentions.len && mentions.at[0]->item && !mentions.at[0]->on_system &&
                 !strstr(mentions.at[0]->path, "stubs/");
    return helps ? text_format(result->arena, ", or allow it and use \"add-rpath %s\"",
                               library_stem(result->arena, library))
                 : "";
}

static void trace_library(const LinkResult *result, const RuleSet *set, Finding *finding,
                          const Loaded *library) {
    const Closure *closure = result->closure;
    Arena *arena = result->arena;
    const Loaded *user = closure_reached_from(arena, closure)[library->position];
    const char *deferral = advise_deferral(arena, closure, user, library);
    finding->symbols = binding_uses(arena, closure, user, library);
    if (user != closure->subject) {
        finding->advice = deferral ? deferral : finding->advice;
    } else if (finding->symbols.len) {
        trace_users(result, finding, finding->symbols);
        finding->advice = text_format(
            arena, "%s%s", deferral ? deferral : "it cannot be dropped: build that code without it",
            advise_run_path(result, finding->library));
    } else {
        trace_unused(result, set, finding, library);
    }
}

void trace_finding(const LinkResult *result, const RuleSet *set, Finding *finding) {
    const Closure *closure = result->closure;
    const Loaded *library = finding->library ? map_get(&closure->by_name, finding->library) : NULL;
    if (text_equal(finding->fault, "too-new")) {
        Strings names = {0};
        EACH (label, finding->symbols)
            PUSH(result->arena, &names, text_split(result->arena, *label, "@").at[0]);
        trace_users(result, finding, names);
    } else if (!text_equal(finding->fault, "required") && library && library->found.binary &&
               library->parent) {
        trace_library(result, set, finding, library);
    }
}
