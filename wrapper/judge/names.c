#include "base/path.h"
#include "judge/case.h"

void judge_denied(Case *c) {
    if (!(c->set->kinds & RULE_BIT(RULE_DENY)))
        return;
    EACH (entry, c->reached) {
        const Loaded *library = *entry;
        const Rule *rule = rules_naming(c->set, RULE_BIT(RULE_DENY) | RULE_BIT(RULE_ALLOW),
                                        case_names(c, library));
        if (!rule || rule->kind != RULE_DENY)
            continue;
        const Loaded *user = c->ways[library->position];
        Finding *finding = case_report(c, rule, FAULT_DENIED, library,
                                       text_format(c->arena, "needs %s", library->name));
        finding->advice =
            user == c->closure->subject
                ? "link it without that library, or \"allow\" the library in a section for this "
                  "file"
                : text_format(c->arena, "use a %s that was built without it, or \"allow\" it",
                              user->name);
    }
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

void judge_unlisted(Case *c) {
    const Loaded *subject = c->closure->subject;
    if (!(c->set->kinds & RULE_BIT(RULE_ONLY)))
        return;
    for (size_t i = 0; i < subject->needs.len; i++) {
        const Dependency *dependency = &subject->found.binary->dependencies.at[i];
        const Rule *rule = excluding_rule(c->set, matcher_names(c->set->matcher, dependency->name));
        if (!rule || dependency->kind != DEPENDENCY_NEEDED)
            continue;
        Finding *finding = case_report(c, rule, FAULT_UNLISTED, subject->needs.at[i],
                                       text_format(c->arena, "needs %s", dependency->name));
        finding->library = dependency->name;
        finding->advice = "link it without that library, or add the library to the \"only\" line";
    }
}

void judge_required(Case *c) {
    if (!(c->set->kinds & RULE_BIT(RULE_REQUIRE)))
        return;
    Strings needed = binary_needed(c->arena, c->closure->subject->found.binary);
    Strings names = {0};
    EACH (name, needed)
        strings_append(c->arena, &names, matcher_names(c->set->matcher, *name));
    EACH (rule, c->set->rules) {
        if ((*rule)->kind != RULE_REQUIRE)
            continue;
        EACH (pattern, (*rule)->patterns) {
            if (patterns_match(c->set->matcher, (Patterns){pattern, 1, 1}, names))
                continue;
            Finding *finding =
                case_report(c, *rule, FAULT_REQUIRED, NULL,
                            text_format(c->arena, "does not need %s", pattern->text));
            finding->library = pattern->text;
            finding->advice =
                "link it with that library; \"pin\" holds one whose symbols are not used";
        }
    }
}

static const char *own_name(const Loaded *loaded) {
    const Binary *binary = loaded->found.binary;
    return binary && binary->soname ? binary->soname : path_base(loaded->name);
}

void judge_conflicts(Case *c) {
    const Rule *rule = rules_forbidding(c->set, FAULT_CONFLICT);
    if (!rule)
        return;
    Map by_stem = {0};
    EACH (entry, c->closure->order) {
        const char *name = own_name(*entry);
        const char *suffix = strstr(name, ".so.");
        if (!suffix)
            continue;
        const char *stem = text_slice(c->arena, name, (size_t)(suffix - name));
        map_add(c->arena, &by_stem, stem, *entry);
        const Loaded *first = map_get(&by_stem, stem);
        bool is_subject = *entry == c->closure->subject;
        if (text_equal(own_name(first), name) || !(is_subject || c->ways[(*entry)->position]))
            continue;
        Finding *finding = case_report(
            c, rule, FAULT_CONFLICT, *entry,
            text_format(c->arena, "brings %s into a process that has %s", name, own_name(first)));
        if (first->parent)
            PUSH(c->arena, &finding->notes,
                 text_format(c->arena, "%s is needed by %s", first->name, own_name(first->parent)));
        finding->advice = "rebuild or remove whichever was built against the other version";
    }
}
