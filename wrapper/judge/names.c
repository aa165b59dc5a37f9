#include "judge/checks.h"

/* If a "missing" finding will fail the file for this library, a warning would add nothing. */
static bool fails_as_missing(const Inspection *in, const Loaded *library) {
    const Rule *rule = in->at_link_time ? NULL : rules_forbidding(in->set, FAULT_MISSING);
    return rule && !rule->warn && !library->auditing &&
           !inspection_system_libraries(in)[library->position];
}

static void warn_of_unseen(Inspection *in, const Loaded *library) {
    Arena *arena = in->arena;
    const char *unusable = library->found.unusable;
    Finding *finding = inspection_report(
        in, rules_last(in->set, RULE_BIT(RULE_DENY)), library,
        text_format(arena, "needs %s, which %s, so \"deny\" cannot see what that loads",
                    library->name, unusable ? "cannot be read" : "is not found"));
    finding->warning = true;
    if (unusable)
        PUSH(arena, &finding->notes,
             text_format(arena, "%s %s", unusable, search_refusal(&in->closure->search, unusable)));
    finding->advice =
        text_format(arena, "name its directory with %s, or \"allow\" it if you trust it",
                    in->at_link_time ? "-Wl,-rpath-link" : "--library-path");
}

static void report_denied(Inspection *in, const Rule *rule, const Loaded *library) {
    const Loaded *user = in->reached_from[library->position];
    Finding *finding =
        inspection_report(in, rule, library, text_format(in->arena, "needs %s", library->name));
    if (user != in->closure->subject)
        finding->advice = text_format(
            in->arena, "use a %s that was built without it, or \"allow\" it", user->name);
    else
        finding->advice =
            "link it without that library, or \"allow\" the library in a section for this file";
    const char *deferral =
        in->at_link_time ? NULL : advise_deferral(in->arena, in->closure, in->set, user, library);
    if (deferral)
        finding->advice = deferral;
}

/* NULL unless a `deny` is in force for the library. */
static const Rule *denying_rule(const Inspection *in, const Loaded *library) {
    const Rule *rule = rules_naming(in->set, RULE_BIT(RULE_DENY) | RULE_BIT(RULE_ALLOW),
                                    inspection_names(in, library));
    return rule && rule->kind == RULE_DENY ? rule : NULL;
}

/* Deferring a denied library satisfies `deny`, for that library and for all that it needs. */
static bool is_optional_and_allowed(const void *inspection, const DlopenEntry *entry,
                                    const Loaded *library) {
    return entry->at_start && !denying_rule(inspection, library);
}

/* With "defer libsystemd" and "deny liblzma", liblzma's constructors still run at every start. */
static void warn_of_denied_behind_optional(Inspection *in) {
    Arena *arena = in->arena;
    const Closure *whole = closure_with_deferred(in->closure);
    if (whole == in->closure)
        return;
    Loaded **needed_from = closure_reached_from(arena, whole);
    Loaded **reached_from = closure_reached_through(arena, whole, is_optional_and_allowed, in);
    EACH (entry, whole->order) {
        const Loaded *library = *entry;
        const Rule *rule = reached_from[library->position] && !needed_from[library->position]
                               ? denying_rule(in, library)
                               : NULL;
        const Loaded *optional = rule ? closure_first_deferred(whole, reached_from, library) : NULL;
        if (!optional)
            continue;
        Finding *finding = inspection_report(
            in, rule, NULL,
            text_format(arena, "loads %s at start wherever the optional %s is installed",
                        library->name, optional->name));
        finding->warning = true;
        finding->library = library->name;
        finding->library_path = library->found.path;
        finding->chain = closure_chain(arena, whole, reached_from, library);
        const char *stem = library_stem(arena, optional->name);
        finding->advice =
            text_format(arena,
                        "\"defer %s at call\" loads both only when %s is called; if it is enough "
                        "that the file starts without them, \"deny %s\" too",
                        stem, stem, stem);
    }
}

void check_denied(Inspection *in) {
    EACH (entry, in->reached) {
        const Loaded *library = *entry;
        const Rule *rule = rules_naming(in->set, RULE_BIT(RULE_DENY) | RULE_BIT(RULE_ALLOW),
                                        inspection_names(in, library));
        if (rule && rule->kind == RULE_DENY)
            report_denied(in, rule, library);
        else if (!rule && !library->found.binary && library != in->closure->interpreter &&
                 !fails_as_missing(in, library))
            warn_of_unseen(in, library);
    }
    warn_of_denied_behind_optional(in);
}

/* The last `only`, unless it or a later `allow` names the library. */
static const Rule *excluding_rule(const RuleSet *set, Strings names) {
    for (size_t i = set->rules.len; i-- > 0;) {
        const Rule *rule = set->rules.at[i];
        if ((rule->kind == RULE_ONLY || rule->kind == RULE_ALLOW) &&
            patterns_match(set->matcher, rule->patterns, names))
            return NULL;
        if (rule->kind == RULE_ONLY)
            return rule;
    }
    return NULL;
}

void check_unlisted(Inspection *in) {
    const Loaded *subject = in->closure->subject;
    for (size_t i = 0; i < subject->needs.len; i++) {
        const Dependency *dependency = &subject->found.binary->dependencies.at[i];
        const Rule *rule = excluding_rule(in->set, inspection_needed_names(in, dependency->name));
        if (!rule || dependency->kind != DEPENDENCY_NEEDED)
            continue;
        Finding *finding = inspection_report(in, rule, subject->needs.at[i],
                                             text_format(in->arena, "needs %s", dependency->name));
        finding->library = dependency->name;
        finding->advice = "link it without that library, or add the library to the \"only\" line";
    }
}

void check_unlisted_deferred(Inspection *in) {
    Arena *arena = in->arena;
    Strings deferred = dlopen_notes_deferred(arena, &in->closure->subject->found.binary->dlopen);
    EACH (library, deferred) {
        Strings plain = inspection_needed_names(in, *library);
        Strings names = {0};
        EACH (name, plain) {
            PUSH(arena, &names, *name);
            PUSH(arena, &names, text_concat(arena, DEFERRED_PREFIX, *name));
        }
        const Rule *rule = excluding_rule(in->set, names);
        if (!rule)
            continue;
        Finding *finding =
            inspection_report(in, rule, NULL, text_format(arena, "defers %s", *library));
        finding->warning = finding->warning || in->forbid->warn;
        finding->library = *library;
        finding->advice = text_format(arena,
                                      "link it without that library, or add " DEFERRED_PREFIX
                                      "%s to the \"only\" line",
                                      *library);
    }
}

void check_uncovered(Inspection *in) {
    Strings needed = binary_needed(in->arena, in->closure->subject->found.binary);
    if (needed.len && !(in->set->kinds & RULE_BIT(RULE_ONLY)))
        inspection_report(in, in->forbid, NULL,
                          text_format(in->arena, "needs %s, and no \"only\" line applies to it",
                                      strings_join(in->arena, needed, ", ")))
            ->advice = "if it is meant to be here, take another snapshot, or give it a section";
}

void check_required(Inspection *in) {
    Strings needed = binary_needed(in->arena, in->closure->subject->found.binary);
    Strings names = {0};
    EACH (name, needed)
        strings_append(in->arena, &names, inspection_needed_names(in, *name));
    EACH (rule, in->set->rules) {
        if ((*rule)->kind != RULE_REQUIRE)
            continue;
        EACH (pattern, (*rule)->patterns) {
            if (patterns_match(in->set->matcher, (Patterns){pattern, 1, 1}, names))
                continue;
            Finding *finding = inspection_report(
                in, *rule, NULL, text_format(in->arena, "does not need %s", pattern->text));
            finding->library = pattern->text;
            finding->advice =
                "link it with that library; \"pin\" keeps a library whose symbols are not used";
        }
    }
}
