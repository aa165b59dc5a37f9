#include "judge/case.h"
#include "loader/binding.h"
#include "rules/version.h"

/* The last `max-version` for this version's family, and the limit that it sets. */
static const Rule *version_rule(const RuleSet *set, const char *version, const char **limit) {
    const Rule *found = NULL;
    EACH (rule, set->rules) {
        if ((*rule)->kind != RULE_MAX_VERSION)
            continue;
        EACH (pattern, (*rule)->patterns) {
            if (version_same_family(version, pattern->text)) {
                found = *rule;
                *limit = pattern->text;
            }
        }
    }
    return found;
}

/* One finding stands for all the versions of a family that are too new in one library. */
static bool is_outdone(const SymbolTable *symbols, const VersionNeed *need) {
    EACH (other, symbols->version_needs)
        if (text_equal(other->library, need->library) &&
            version_same_family(other->version, need->version) &&
            (version_is_newer(other->version, need->version) ||
             (other < need && !version_is_newer(need->version, other->version))))
            return true;
    return false;
}

void judge_versions(Case *c) {
    const SymbolTable *symbols = loaded_symbols(c->closure->subject);
    if (!symbols || !(c->set->kinds & RULE_BIT(RULE_MAX_VERSION)))
        return;
    EACH (need, symbols->version_needs) {
        const char *limit = NULL;
        const Rule *rule = version_rule(c->set, need->version, &limit);
        if (!rule || !version_is_newer(need->version, limit) || is_outdone(symbols, need))
            continue;
        const Loaded *library = map_get(&c->closure->by_name, need->library);
        Finding *finding = case_report(c, rule, FAULT_TOO_NEW,
                                       library && c->ways[library->position] ? library : NULL,
                                       text_format(c->arena, "needs %s from %s, newer than %s",
                                                   need->version, need->library, limit));
        finding->library = need->library;
        EACH (symbol, symbols->all)
            if (symbol_is_import(symbol) && symbol->version &&
                version_same_family(symbol->version, limit) &&
                version_is_newer(symbol->version, limit))
                PUSH(c->arena, &finding->symbols, symbol_label(c->arena, symbol));
        strings_sort(finding->symbols);
        finding->advice = "build against an older sysroot, or raise the limit";
    }
}

static void check_undefined(Case *c, const Rule *rule, const Loaded *user) {
    Strings labels = binding_undefined(c->arena, c->closure, user);
    if (!labels.len)
        return;
    bool own = user == c->closure->subject;
    Finding *finding = case_report(
        c, rule, FAULT_UNDEFINED, own ? NULL : user,
        own ? text_format(c->arena, "refers to %s, which nothing defines",
                          strings_summary(c->arena, labels, 1))
            : text_format(c->arena, "loads %s, which refers to symbols that nothing defines",
                          user->name));
    finding->symbols = labels;
    finding->advice =
        own ? "link it with a library that defines them; for a plugin, name its \"host\""
            : "link one of the two with a library that defines them";
}

void judge_undefined(Case *c) {
    const Rule *rule = rules_forbidding(c->set, FAULT_UNDEFINED);
    if (!rule)
        return;
    /* A library that is not here may define anything. */
    EACH (loaded, c->closure->order)
        if (!(*loaded)->found.binary)
            return;
    check_undefined(c, rule, c->closure->subject);
    EACH (loaded, c->reached)
        check_undefined(c, rule, *loaded);
}
