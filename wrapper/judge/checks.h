/*
 * Every fault, and the function that finds it. To add one, write its function, and declare it and
 * give it a row here. For use inside judge/ only.
 */
#ifndef ASNEEDED_JUDGE_CHECKS_H
#define ASNEEDED_JUDGE_CHECKS_H

#include "judge/inspection.h"

typedef void CheckFunction(Inspection *in);

/* names.c and conflict.c: which libraries are needed. */
CheckFunction check_denied, check_unlisted, check_unlisted_deferred, check_uncovered,
    check_required, check_conflict;

/* places.c: where they come from. */
CheckFunction check_missing, check_outside, check_rpath, check_unsafe_rpath;

/* versions.c: which versions of them. */
CheckFunction check_version, check_too_new;

/* Completes a `version` finding: what would be loaded, and what to do. `lacking` is sorted. */
void version_explain(Arena *arena, Finding *finding, Found library, Strings lacking);

/* The last `max-version` for this version's family, and the limit that it sets. */
const Rule *version_limit(const RuleSet *set, const char *version, const char **limit);

/* unloadable.c: whether the loader takes them. */
CheckFunction check_unloadable;

/* undefined.c, unused.c and clash.c: what is taken from them. */
CheckFunction check_undefined, check_unused, check_clash;

/* glibc_floor.c: a part of check_undefined. */
CheckFunction check_undefined_at_floor;

/* deferred.c: `missing`, `version` and `unloadable` again, for what is loaded later. */
CheckFunction check_deferred;

typedef enum { STARTS_OFF, STARTS_AS_WARNING, STARTS_ON } Default;

typedef struct {
    const char *fault;
    CheckFunction *function; /* NULL if it is found in a set of files, and so by check/ */
    unsigned directives;     /* RULE_BIT of those that turn it on. With none, `forbid` does */
    Default starts;
    bool at_link_time; /* it may then rely on no symbols but the subject's */
    bool needs_symbols;
    bool for_deferred; /* it also judges what a deferred library brings */
} Check;

/* A file's findings are shown in this order. */
static const Check checks[] = {
    {"denied", check_denied, .directives = RULE_BIT(RULE_DENY), .at_link_time = true},
    {"unlisted", check_unlisted, .directives = RULE_BIT(RULE_ONLY), .at_link_time = true},
    {"unlisted-deferred", check_unlisted_deferred, .at_link_time = true},
    {"uncovered", check_uncovered, .starts = STARTS_OFF},
    {"required", check_required, .directives = RULE_BIT(RULE_REQUIRE), .at_link_time = true},
    {"too-new", check_too_new, .directives = RULE_BIT(RULE_MAX_VERSION), .at_link_time = true,
     .needs_symbols = true},
    {"missing", check_missing, .starts = STARTS_ON, .for_deferred = true},
    {"version", check_version, .starts = STARTS_ON, .for_deferred = true},
    {"unloadable", check_unloadable, .starts = STARTS_ON, .for_deferred = true},
    {"outside", check_outside, .directives = RULE_BIT(RULE_WITHIN)},
    {"rpath", check_rpath, .directives = RULE_BIT(RULE_RPATH_DENY) | RULE_BIT(RULE_RPATH_ONLY)},
    {"unsafe-rpath", check_unsafe_rpath, .starts = STARTS_AS_WARNING},
    {"conflict", check_conflict, .starts = STARTS_OFF},
    {"clash", check_clash, .starts = STARTS_OFF, .needs_symbols = true},
    {"unused", check_unused, .starts = STARTS_OFF, .needs_symbols = true},
    {"undefined", check_undefined, .starts = STARTS_OFF, .needs_symbols = true},
    {"unmatched", NULL, .starts = STARTS_OFF},
    {"undeclared", NULL, .starts = STARTS_ON},
    {"surplus", NULL, .starts = STARTS_AS_WARNING},
};

#endif
