#include "base/path.h"
#include "host/sysroot.h"
#include "judge/case.h"

/* For each position, whether only `system` libraries lead to it. Those are the target's affair. */
static bool *find_system_libraries(const Case *c) {
    const Closure *closure = c->closure;
    bool *system = NEW_ARRAY(c->arena, bool, closure->order.len);
    if (!(c->set->kinds & RULE_BIT(RULE_SYSTEM)))
        return system;
    memset(system, true, closure->order.len);
    system[closure->subject->position] = false;
    LoadedList queue = {0};
    PUSH(c->arena, &queue, closure->subject);
    for (size_t next = 0; next < queue.len; next++) {
        const Loaded *from = queue.at[next];
        EACH (need, from->needs) {
            if (*need && system[(*need)->position] &&
                !rules_naming(c->set, RULE_BIT(RULE_SYSTEM), case_names(c, *need))) {
                system[(*need)->position] = false;
                PUSH(c->arena, &queue, *need);
            }
        }
    }
    const Loaded *interpreter = closure->interpreter;
    if (interpreter && !rules_naming(c->set, RULE_BIT(RULE_SYSTEM), case_names(c, interpreter)))
        system[interpreter->position] = false;
    return system;
}

static void report_missing(Case *c, const Rule *rule, const Loaded *library) {
    const Search *search = &c->closure->search;
    Finding *finding =
        case_report(c, rule, FAULT_MISSING, library,
                    text_format(c->arena, "needs %s, which is not found", library->name));
    const char *unusable = library->found.unusable;
    if (unusable) {
        const char *problem = store_binary(&search->loader->store, unusable)->problem;
        PUSH(c->arena, &finding->notes,
             text_format(c->arena, "the loader gives up at %s, which %s", unusable,
                         problem ? problem : "is for another machine"));
    } else if (!strchr(library->name, '/') && library != c->closure->interpreter) {
        PUSH(c->arena, &finding->notes,
             text_format(c->arena, "looked in %s",
                         strings_join(c->arena, search_describe(search, library->parent), ", ")));
    }
    finding->advice = unusable ? "remove or replace that file"
                               : "install it, add its directory to the run path, or mark it "
                                 "\"system\" if the target machine has it";
}

static bool lies_within(const Case *c, const Rule *rule, const char *real) {
    const Search *search = &c->closure->search;
    Store *store = &search->loader->store;
    const char *rest = text_after(rule->path, "$ORIGIN");
    const char *dir =
        rest ? text_format(c->arena, "%s%s", search_origin(search, c->closure->subject), rest)
             : sysroot_place_either(c->arena, store->sysroot, rule->path);
    const char *real_dir = store_real_path(store, dir);
    return real_dir && path_is_under(real, real_dir);
}

static void check_within(Case *c, const Loaded *library) {
    const char *real = store_real_path(&c->closure->search.loader->store, library->found.path);
    const Rule *last = NULL;
    Strings dirs = {0};
    EACH (entry, c->set->rules) {
        const Rule *rule = *entry;
        if (rule->kind != RULE_WITHIN ||
            (rule->patterns.len &&
             !patterns_match(c->set->matcher, rule->patterns, case_names(c, library))))
            continue;
        if (real && lies_within(c, rule, real))
            return;
        last = rule;
        PUSH(c->arena, &dirs, rule->path);
    }
    if (!last)
        return;
    Finding *finding = case_report(c, last, FAULT_OUTSIDE, library,
                                   text_format(c->arena, "loads %s from outside %s", library->name,
                                               strings_join(c->arena, dirs, " and ")));
    PUSH(c->arena, &finding->notes,
         text_format(c->arena, "it is %s (%s)", real ? real : library->found.path,
                     found_by_name(library->found.by)));
    finding->advice = "put it there and let the run path lead to it first, or mark it \"system\"";
}

void judge_places(Case *c) {
    const Rule *missing = rules_forbidding(c->set, FAULT_MISSING);
    const bool *system = find_system_libraries(c);
    EACH (entry, c->reached) {
        const Loaded *library = *entry;
        if (system[library->position])
            continue;
        if (!library->found.binary && missing)
            report_missing(c, missing, library);
        /* No run path can move the interpreter. */
        else if (library->found.binary && c->set->kinds & RULE_BIT(RULE_WITHIN) &&
                 library != c->closure->interpreter)
            check_within(c, library);
    }
}

void judge_run_path(Case *c) {
    if (!(c->set->kinds & (RULE_BIT(RULE_RPATH_DENY) | RULE_BIT(RULE_RPATH_ONLY))))
        return;
    const Rule *only = rules_last(c->set, RULE_BIT(RULE_RPATH_ONLY));
    Strings entries = binary_run_path(c->arena, c->closure->subject->found.binary);
    EACH (entry, entries) {
        const char *rest = text_after(*entry, "${ORIGIN}");
        const char *spelt = rest ? text_format(c->arena, "$ORIGIN%s", rest) : *entry;
        /* A ".." must not take an entry past a `deny`, nor a trailing slash fail an `only`. */
        const char *clean =
            spelt[0] == '/' || !strstr(spelt, "..") ? path_clean(c->arena, spelt) : spelt;
        const Rule *rule = rules_naming(c->set, RULE_BIT(RULE_RPATH_DENY),
                                        (Strings){(const char *[]){spelt, clean}, 2, 2});
        if (!rule && only && !patterns_match_text(c->set->matcher, only->patterns, clean) &&
            (strstr(spelt, "..") || !patterns_match_text(c->set->matcher, only->patterns, spelt)))
            rule = only;
        if (rule)
            case_report(c, rule, FAULT_RPATH, NULL,
                        text_format(c->arena, "has \"%s\" in its run path", *entry))
                ->advice = "link it without that -rpath, or rewrite the run path when installing";
    }
}
