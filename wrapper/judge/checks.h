/* The checks, and what they share. For use inside judge/ only. */
#ifndef ASNEEDED_JUDGE_CHECKS_H
#define ASNEEDED_JUDGE_CHECKS_H

#include "base/text.h"
#include "judge/judge.h"
#include "loader/closure.h"
#include "rules/rules.h"

/* inspection.c: One file on its way through the checks. */

typedef struct {
    Arena *arena;
    const Closure *closure;
    const RuleSet *set;
    bool at_link_time;
    Loaded **reached_from; /* see closure_reached_from */
    LoadedList reached;    /* the libraries that the subject leads to, in load order */
    Fault fault;           /* the one that is being checked */
    const Rule *forbid;    /* the rule that turned it on, if `forbid` does that */
    Findings findings;
} Inspection;

Inspection inspection_start(Arena *arena, const Closure *closure, const RuleSet *set,
                            bool at_link_time);

/* Adds a finding about `library`, which may be NULL. The pointer lasts until the next one. */
Finding *inspection_report(Inspection *in, const Rule *rule, const Loaded *library,
                           const char *predicate);

/* Whether it is the subject, or one of the libraries that the subject leads to. */
bool inspection_leads_to(const Inspection *in, const Loaded *file);

/* "needs WHAT" for the subject itself, and "loads libA.so, which needs WHAT" for a library. */
const char *inspection_predicate(const Inspection *in, const Loaded *file, const char *what);

/* The names that a NEEDED entry goes by. At a link, libpng16.so.16 is also -lpng. */
Strings inspection_needed_names(const Inspection *in, const char *needed);

/* Those, and the names under which the library calls itself. */
Strings inspection_names(const Inspection *in, const Loaded *library);

/* For each position, whether only `system` libraries lead to it. The target machine supplies those.
 */
const bool *inspection_system_libraries(const Inspection *in);

/* advice.c: Advice that takes more than a look at the finding. */

/*
 * How "defer" would keep `library`, which `user` needs, out of the process; NULL if it would not.
 * If the closure has no symbols, it is loaded again with them.
 */
const char *advise_deferral(Arena *arena, const Closure *closure, const RuleSet *set,
                            const Loaded *user, const Loaded *library);

/*
 * The function that finds each fault. To add a fault, name it in rules/fault.h, write its function,
 * and give it a row here.
 */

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

/* Whether a limit of the package governs this version of `library`, so that the copy here does not.
 */
bool version_is_targets(const Closure *closure, const Loaded *library, const char *version);

/* Whether the file has DT_RELR, and does not need the version that keeps an old glibc from loading
 * it. */
bool has_unmarked_relr(const Binary *binary);

/* NULL if the library defines no version of that family. */
const char *version_newest(const Versions *versions, const char *family);

/* unloadable.c and old_loaders.c: whether the loader takes them. */
CheckFunction check_unloadable;
void check_old_loaders(Inspection *in, const Loaded *file);

/* undefined.c, unused.c and clash.c: what is taken from them. */
CheckFunction check_undefined, check_unused, check_clash;

/* symbol_advice.c: those of `unresolved` that `library` defines for libstdc++'s other string ABI.
 */
References cxx_abi_mismatches(Arena *arena, References unresolved, const Loaded *library);

/* Whether the mangled name is of the ABI that _GLIBCXX_USE_CXX11_ABI=1 selects. */
bool cxx_abi_is_new(const char *symbol);

/* The flag that links the language runtime or the part of glibc that has the symbol, or NULL. */
const char *runtime_link_flag(const Closure *closure, const char *symbol);

/* glibc_floor.c: a part of check_undefined. */
CheckFunction check_undefined_at_floor;

/* deferred.c: `absent`; and `missing`, `version` and `unloadable` again, for deferred libraries. */
CheckFunction check_deferred;

/* cmake_padding.c: CMake ends a run path with colons, to leave room for the one that "cmake
 * --install" writes. */

/* How many of the last `entries` are padding. None are once the file has left its build tree. */
size_t cmake_padding(Arena *arena, const char *file, Strings entries);

typedef enum { STARTS_OFF, STARTS_AS_WARNING, STARTS_ON } Default;

typedef struct {
    CheckFunction *function; /* NULL if it is found in a set of files, and so by check/ */
    Fault fault;
    unsigned directives; /* RULE_BIT of those that turn it on. With none, `forbid` does */
    Default starts;
    bool at_link_time; /* it may then rely on no symbols but the subject's */
    bool needs_symbols;
    bool for_deferred; /* it also judges what a deferred library brings */
} Check;

/* A file's findings are shown in this order. */
static const Check checks[] = {
    {check_denied, FAULT_DENIED, .directives = RULE_BIT(RULE_DENY), .at_link_time = true},
    {check_unlisted, FAULT_UNLISTED, .directives = RULE_BIT(RULE_ONLY), .at_link_time = true},
    {check_unlisted_deferred, FAULT_UNLISTED_DEFERRED, .at_link_time = true},
    {check_uncovered, FAULT_UNCOVERED, .starts = STARTS_OFF},
    {check_required, FAULT_REQUIRED, .directives = RULE_BIT(RULE_REQUIRE), .at_link_time = true},
    {check_too_new, FAULT_TOO_NEW, .directives = RULE_BIT(RULE_MAX_VERSION), .at_link_time = true,
     .needs_symbols = true},
    {check_missing, FAULT_MISSING, .starts = STARTS_ON, .for_deferred = true},
    {check_version, FAULT_VERSION, .starts = STARTS_ON, .for_deferred = true},
    {check_unloadable, FAULT_UNLOADABLE, .starts = STARTS_ON, .for_deferred = true},
    {check_outside, FAULT_OUTSIDE, .directives = RULE_BIT(RULE_WITHIN)},
    {check_rpath, FAULT_RPATH, .directives = RULE_BIT(RULE_RPATH_DENY) | RULE_BIT(RULE_RPATH_ONLY)},
    {check_unsafe_rpath, FAULT_UNSAFE_RPATH, .starts = STARTS_AS_WARNING},
    {check_conflict, FAULT_CONFLICT, .starts = STARTS_OFF},
    {check_clash, FAULT_CLASH, .starts = STARTS_OFF, .needs_symbols = true},
    {check_unused, FAULT_UNUSED, .starts = STARTS_OFF, .needs_symbols = true},
    {check_undefined, FAULT_UNDEFINED, .starts = STARTS_OFF, .needs_symbols = true},
    {NULL, FAULT_UNMATCHED, .starts = STARTS_OFF},
    {NULL, FAULT_UNDECLARED, .starts = STARTS_AS_WARNING},
    {NULL, FAULT_SURPLUS, .starts = STARTS_AS_WARNING},
};

#endif
