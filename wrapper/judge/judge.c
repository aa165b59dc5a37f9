#include "judge/judge.h"

#include "judge/checks.h"
#include "rules/rules.h"

Rules *judge_bare_rules(Arena *arena) {
    Rules *rules = rules_create(arena);
    for (const Check *check = checks; check < checks + COUNT(checks); check++)
        if (check->starts != STARTS_OFF)
            rules_forbid_by_default(rules, check->fault, check->starts == STARTS_AS_WARNING);
    return rules;
}

Rules *judge_default_rules(Arena *arena) {
    Rules *rules = judge_bare_rules(arena);
    rules_add_built_in(rules);
    return rules;
}

static bool is_on_anywhere(const Rules *rules, const Check *check) {
    return rules->kinds & check->directives || rules->forbidden & FAULT_BIT(check->fault);
}

bool judge_applies_to_links(const Rules *rules) {
    for (const Check *check = checks; check < checks + COUNT(checks); check++)
        if (check->at_link_time && is_on_anywhere(rules, check))
            return true;
    return false;
}

bool judge_needs_symbols(const Rules *rules) {
    for (const Check *check = checks; check < checks + COUNT(checks); check++)
        if (check->needs_symbols && is_on_anywhere(rules, check))
            return true;
    return false;
}

Findings judge(Arena *arena, const Closure *closure, const RuleSet *set, bool at_link_time) {
    Inspection in = inspection_start(arena, closure, set, at_link_time);
    for (const Check *check = checks; check < checks + COUNT(checks); check++) {
        if (!check->function || (at_link_time && !check->at_link_time))
            continue;
        in.fault = check->fault;
        in.forbid = check->directives ? NULL : rules_forbidding(set, check->fault);
        if (in.forbid || set->kinds & check->directives)
            check->function(&in);
    }
    if (!at_link_time)
        check_deferred(&in);
    return in.findings;
}

static Strings copy_strings(Arena *arena, Strings strings) {
    Strings copy = {NEW_ARRAY(arena, const char *, strings.len), strings.len, strings.len};
    for (size_t i = 0; i < strings.len; i++)
        copy.at[i] = text_copy(arena, strings.at[i]);
    return copy;
}

Finding finding_copy(Arena *arena, const Finding *finding) {
    Finding copy = *finding;
    copy.library = finding->library ? text_copy(arena, finding->library) : NULL;
    copy.library_path = finding->library_path ? text_copy(arena, finding->library_path) : NULL;
    copy.chain = copy_strings(arena, finding->chain);
    copy.symbols = copy_strings(arena, finding->symbols);
    copy.versions = copy_strings(arena, finding->versions);
    copy.predicate = text_copy(arena, finding->predicate);
    copy.notes = copy_strings(arena, finding->notes);
    copy.advice = text_copy(arena, finding->advice);
    return copy;
}

size_t findings_errors(Findings findings) {
    size_t errors = 0;
    EACH (finding, findings)
        errors += !finding->warning;
    return errors;
}
