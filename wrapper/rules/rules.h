/* The rules: their types, how they are read, and which of them apply to a file. */
#ifndef ASNEEDED_RULES_RULES_H
#define ASNEEDED_RULES_RULES_H

#include "base/text.h"
#include "os/environment.h"
#include "rules/fault.h"
#include "rules/pattern.h"

/* rules.c: A parsed rules file, and the part of it that applies to one file. */

typedef enum {
    RULE_DENY,
    RULE_ONLY,
    RULE_ALLOW,
    RULE_REQUIRE,
    RULE_MAX_VERSION,
    RULE_WITHIN,
    RULE_SYSTEM,
    RULE_RPATH_DENY,
    RULE_RPATH_ONLY,
    RULE_HOST,
    RULE_FORBID,
    RULE_TOLERATE,
    RULE_AS_NEEDED,
    RULE_KEEP,
    RULE_PIN,
    RULE_DROP,
    RULE_DEFER,
    RULE_VENDOR,
    RULE_ADD_RPATH,
    RULE_DROP_RPATH,
    RULE_PROBE,
    RULE_LTO,
    RULE_STRIP,
    RULE_INCLUDE, /* never stored */
} RuleKind;

typedef enum { AS_NEEDED_LATE, AS_NEEDED_ALWAYS, AS_NEEDED_NEVER } AsNeededMode;

typedef enum { LTO_AUTO, LTO_TRANSLATE, LTO_OFF, LTO_KEEP } LtoMode;

typedef enum { TIMING_UNSAID, TIMING_AT_START, TIMING_AT_CALL } Timing;

/* What may follow the libraries of a `defer`. */
typedef struct {
    Timing timing;
    const char *condition;     /* the SONAME after "if", or NULL */
    bool has_fallback;         /* there is an "else" */
    const char *stand_in;      /* the path of the file after it, or NULL for a number */
    const char *stand_in_text; /* that file's text if it is built in, and so has no real path */
    long long status;          /* that number */
    Patterns functions;        /* those after "for" */
} DeferOptions;

#define RULE_BIT(kind) (1U << (kind))

typedef struct {
    RuleKind kind;
    bool warn;
    const char *origin; /* file:line */
    Patterns patterns;  /* for max-version, the versions */
    const char *path;   /* within and host */
    const char *name;   /* that path as it was written, or the name of a vendor's list */
    unsigned value;     /* as-needed's AsNeededMode, or lto's LtoMode */
    unsigned faults;    /* FAULT_BIT of each that a `forbid` or `tolerate` names */
    bool foreign;       /* strip has that word among its flags */
    DeferOptions defer; /* `vendor` uses only its functions */
} Rule;

typedef VEC(const Rule *) RuleList;

typedef struct {
    Patterns patterns;  /* none if it applies to every file */
    const char *origin; /* file:line of its heading, or NULL if it has none of its own */
    RuleList rules;
} Section;

/* See rules_create. */
typedef struct {
    Arena *arena;
    Matcher matcher;
    VEC(Section *) sections;
    Map sections_by_name; /* to Indexes, so that a snapshot's thousands are not all tried */
    Indexes other_sections;
    bool has_headings;
    const char *own_heading; /* the origin of the first that is not a preset's, or NULL */
    unsigned kinds;          /* RULE_BIT of each kind of rule that there is */
    unsigned forbidden;      /* FAULT_BIT of each fault that is forbidden anywhere */
    Patterns probes;
    Map lists;     /* the name that `vendor` lines give, to all their Patterns */
    Map listed;    /* each such name with each of its patterns */
    size_t copied; /* how many patterns all uses of "@NAME" have stood for */
} Rules;

/* In the order of their lines. */
typedef struct {
    Matcher *matcher;
    RuleList rules;
    unsigned kinds;
    Indexes sections; /* those that the rules come from */
} RuleSet;

Section *rules_add_section(Rules *rules, Patterns patterns);
void rules_add_rule(Rules *rules, Section *section, const Rule *rule);

/* The rules for the file at this absolute path. With a NULL path, those outside any section. */
RuleSet rules_select(Arena *arena, Rules *rules, const char *path, const char *soname);

/* The same for a path that may be relative. */
RuleSet rules_for_file(Arena *arena, Rules *rules, const char *path, const char *soname);

/* The last rule of one of these kinds, or NULL. */
const Rule *rules_last(const RuleSet *set, unsigned kinds);

/* The last rule of one of these kinds that names any of `names`, or NULL. */
const Rule *rules_naming(const RuleSet *set, unsigned kinds, Strings names);

/* Whether a line "vendor driver LIB..." names this library. */
bool rules_name_driver(const RuleSet *set, const char *library);

/* The last `vendor` line that has this function after its "for", or NULL. */
const Rule *rules_vendor_of_function(const RuleSet *set, const char *function);

/*
 * The `vendor` line that names the file at this path, or NULL. A section's heading that names the
 * file without a wildcard makes it the user's own.
 */
const Rule *rules_vendor_of_file(Arena *arena, Rules *rules, const char *path, const char *soname);

/* The last `forbid` or `tolerate` that names this fault, or NULL. */
const Rule *rules_switching(RuleList rules, Fault fault);

/* The `forbid` that is in force for this fault, or NULL. */
const Rule *rules_forbidding(const RuleSet *set, Fault fault);

/* Whether a `probe` line names the output at this absolute path. */
bool rules_name_probe(Arena *arena, Rules *rules, const char *path);

/* load.c: Reads rules files, with their includes. */

/* It has no rule yet. Most callers want judge_default_rules. */
Rules *rules_create(Arena *arena);

/* As if a `forbid` line, or a `warn forbid` line, came next. */
void rules_forbid_by_default(Rules *rules, Fault fault, bool warn);

/* The program's own copy of default.rules. It goes ahead of all files, even those read already. */
void rules_add_built_in(Rules *rules);

/* Only with `may_be_pipe` is anything but a regular file opened. */
bool rules_add_file(Rules *rules, const char *path, bool may_be_pipe, Error *error);

/* `name` stands for the text in messages. Relative paths start at the working directory. */
bool rules_add_text(Rules *rules, const char *name, Bytes text, Error *error);

/* The same, but relative paths start at `dir`. */
bool rules_add_text_in(Rules *rules, const char *name, const char *dir, Bytes text, Error *error);

/* locate.c: Which rules are in force. */

/*
 * The file that ASNEEDED_RULES names or, if it is unset, the nearest asneeded.rules. NULL if there
 * is none; and also, with an error, if another user could have put it in our way.
 */
const char *rules_locate(Arena *arena, Error *error);

/* Adds that file, whose name is put in `file`, and then what a `run` above us was given. */
bool rules_add_usual(Rules *rules, const char **file, Error *error);

/* The variables that make the values of --rules and --rule the usual rules, in any directory. */
bool rules_pass_on(Strings files, Strings lines, Variables *variables, Error *error);

/* What has been passed on in that way, beside the file. The values are not for showing. */
Strings rules_added(Arena *arena);

/*
 * built_in.c: The presets, stand-ins and CMake scripts, which are built into the program as text.
 */

/* The text of the file with this path in the source tree, such as rules/glibc.rules; or NULL. */
const char *built_in_text(const char *path);

/* The names of the built-in files that lie directly in this directory of the source tree. */
Strings built_in_list(Arena *arena, const char *dir);

#endif
