#include "base/path.h"
#include "judge/checks.h"

void check_denied(Inspection *in) {
    EACH (entry, in->reached) {
        const Loaded *library = *entry;
        const Rule *rule = rules_naming(in->set, RULE_BIT(RULE_DENY) | RULE_BIT(RULE_ALLOW),
                                        inspection_names(in, library));
        if (!rule || rule->kind != RULE_DENY)
            continue;
        const Loaded *user = in->ways[library->position];
        Finding *finding =
            inspection_report(in, rule, library, text_format(in->arena, "needs %s", library->name));
        finding->advice =
            user == in->closure->subject
                ? "link it without that library, or \"allow\" the library in a section for this "
                  "file"
                : text_format(in->arena, "use a %s that was built without it, or \"allow\" it",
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
                "link it with that library; \"pin\" holds one whose symbols are not used";
        }
    }
}

static const char *own_name(const Loaded *loaded) {
    const Binary *binary = loaded->found.binary;
    return binary && binary->soname ? binary->soname : path_base(loaded->name);
}

void check_conflict(Inspection *in) {
    Map by_stem = {0};
    EACH (entry, in->closure->order) {
        const char *name = own_name(*entry);
        const char *suffix = strstr(name, ".so.");
        if (!suffix)
            continue;
        const char *stem = text_slice(in->arena, name, (size_t)(suffix - name));
        map_add(in->arena, &by_stem, stem, *entry);
        const Loaded *first = map_get(&by_stem, stem);
        bool is_subject = *entry == in->closure->subject;
        if (text_equal(own_name(first), name) || !(is_subject || in->ways[(*entry)->position]))
            continue;
        Finding *finding = inspection_report(
            in, in->forbid, *entry,
            text_format(in->arena, "brings %s into a process that has %s", name, own_name(first)));
        if (first->parent)
            PUSH(
                in->arena, &finding->notes,
                text_format(in->arena, "%s is needed by %s", first->name, own_name(first->parent)));
        finding->advice = "rebuild or remove whichever was built against the other version";
    }
}
