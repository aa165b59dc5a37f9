/*
 * Every fault, and the function that finds it. To add one, write its function, and declare it and
 * give it a row here. For use inside judge/ only.
 */
#ifndef ASNEEDED_JUDGE_CHECKS_H
#define ASNEEDED_JUDGE_CHECKS_H

#include "judge/inspection.h"

typedef void CheckFunction(Inspection *in);

/* names.c and conflict.c: which libraries are needed. */
CheckFunction check_denied, check_unlisted, check_uncovered, check_required, check_conflict;

/* places.c: where they come from. */
CheckFunction check_missing, check_outside, check_rpath, check_unsafe_rpath;

/* versions.c: which versions of them. */
CheckFunction check_version, check_too_new;

/* undefined.c and unused.c: what is taken from them. */
CheckFunction check_undefined, check_unused;

typedef enum { STARTS_OFF, STARTS_AS_WARNING, STARTS_ON } Default;

typedef struct {
    const char *fault;
    CheckFunction *function; /* NULL if it is found in a set of files, and so by check/ */
    unsigned directives;     /* RULE_BIT of those that turn it on. With none, `forbid` does */
    Default starts;
    bool at_link_time;
    bool needs_symbols;
} Check;

/* A file's findings are shown in this order. */
static const Check checks[] = {
    {"denied", check_denied, .directives = RULE_BIT(RULE_DENY), .at_link_time = true},
    {"unlisted", check_unlisted, .directives = RULE_BIT(RULE_ONLY), .at_link_time = true},
    {"uncovered", check_uncovered, .starts = STARTS_OFF},
    {"required", check_required, .directives = RULE_BIT(RULE_REQUIRE), .at_link_time = true},
    {"too-new", check_too_new, .directives = RULE_BIT(RULE_MAX_VERSION), .at_link_time = true,
     .needs_symbols = true},
    {"missing", check_missing, .starts = STARTS_ON},
    {"version", check_version, .starts = STARTS_ON},
    {"outside", check_outside, .directives = RULE_BIT(RULE_WITHIN)},
    {"rpath", check_rpath, .directives = RULE_BIT(RULE_RPATH_DENY) | RULE_BIT(RULE_RPATH_ONLY)},
    {"unsafe-rpath", check_unsafe_rpath, .starts = STARTS_AS_WARNING},
    {"conflict", check_conflict, .starts = STARTS_OFF},
    {"unused", check_unused, .starts = STARTS_OFF, .needs_symbols = true},
    {"undefined", check_undefined, .starts = STARTS_OFF, .needs_symbols = true},
    {"unmatched", NULL, .starts = STARTS_OFF},
    {"undeclared", NULL, .starts = STARTS_ON},
    {"surplus", NULL, .starts = STARTS_AS_WARNING},
};

#endif
