#include "judge/checks.h"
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

void check_too_new(Inspection *in) {
    const SymbolTable *symbols = loaded_symbols(in->closure->subject);
    if (!symbols)
        return;
    EACH (need, symbols->version_needs) {
        const char *limit = NULL;
        const Rule *rule = version_rule(in->set, need->version, &limit);
        if (!rule || !version_is_newer(need->version, limit) || is_outdone(symbols, need))
            continue;
        const Loaded *library = map_get(&in->closure->by_name, need->library);
        Finding *finding =
            inspection_report(in, rule, library && in->ways[library->position] ? library : NULL,
                              text_format(in->arena, "needs %s from %s, newer than %s",
                                          need->version, need->library, limit));
        finding->library = need->library;
        EACH (symbol, symbols->all)
            if (symbol_is_import(symbol) && symbol->version &&
                version_same_family(symbol->version, limit) &&
                version_is_newer(symbol->version, limit))
                PUSH(in->arena, &finding->symbols, symbol_label(in->arena, symbol));
        strings_sort(finding->symbols);
        finding->advice = "build against an older sysroot, or raise the limit";
    }
}

static void report_undefined(Inspection *in, const Loaded *user) {
    Strings labels = binding_undefined(in->arena, in->closure, user);
    if (!labels.len)
        return;
    bool own = user == in->closure->subject;
    Finding *finding = inspection_report(
        in, in->forbid, own ? NULL : user,
        own ? text_format(in->arena, "refers to %s, which nothing defines",
                          strings_summary(in->arena, labels, 1))
            : text_format(in->arena, "loads %s, which refers to symbols that nothing defines",
                          user->name));
    finding->symbols = labels;
    finding->advice =
        own ? "link it with a library that defines them; for a plugin, name its \"host\""
            : "link one of the two with a library that defines them";
}

void check_undefined(Inspection *in) {
    /* A library that is not here may define anything. */
    EACH (loaded, in->closure->order)
        if (!(*loaded)->found.binary)
            return;
    report_undefined(in, in->closure->subject);
    EACH (loaded, in->reached)
        report_undefined(in, *loaded);
}
