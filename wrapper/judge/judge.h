/* Judges one file against its rules. */
#ifndef ASNEEDED_JUDGE_JUDGE_H
#define ASNEEDED_JUDGE_JUDGE_H

#include "loader/closure.h"
#include "rules/fault.h"
#include "rules/rules.h"

/* judge.c: A rule that a file breaks. */

typedef struct {
    const char *file;
    Fault fault;
    bool warning;
    const char *library;      /* NULL if the finding is about none */
    const char *library_path; /* where it was found, even if unusable; or NULL */
    const char *package;      /* the one that owns the library, or NULL */
    Strings chain;            /* from the file to the library */
    Strings symbols;
    Strings versions;      /* the symbol versions that it is about */
    const char *rule;      /* file:line */
    const char *predicate; /* completes a sentence that starts with the file's name */
    Strings notes;         /* why */
    const char *advice;    /* what to do */
    bool advice_is_final;  /* it knows the cause, which advice for a recipe would hide */
} Finding;

typedef VEC(Finding) Findings;

/* A copy that owns its text, so that it outlasts the closure that it came from. */
Finding finding_copy(Arena *arena, const Finding *finding);

size_t findings_errors(Findings findings);

/* judge.c: Judges one file's closure against its rules. */

/* Each fault as it starts, and no other rule. See rules_add_built_in. */
Rules *judge_bare_rules(Arena *arena);

/* Those and the built-in rules. */
Rules *judge_default_rules(Arena *arena);

/* Whether any of these rules can fail a link. */
bool judge_applies_to_links(const Rules *rules);

/* Whether the closures for these rules must be loaded with symbols. */
bool judge_needs_symbols(const Rules *rules);

/* With `at_link_time`, only by the rules that can fail a link. */
Findings judge(Arena *arena, const Closure *closure, const RuleSet *set, bool at_link_time);

/* For each dependency of the subject, whether it could be dropped. The closure must have symbols.
 */
const bool *judge_unused_entries(Arena *arena, const Closure *closure, const RuleSet *set);

/* The flag, such as -lm, that links the part of glibc that defines the symbol; or NULL. */
const char *judge_glibc_link_flag(const Closure *closure, const char *symbol);

/* deferred.c: Libraries that a file loads with dlopen, and names in its note. */

/* What a dlopen of this name from `user` would find. */
Found deferred_find(const Closure *closure, Loaded *user, const char *name);

#endif
