/* Checks finished files against the rules. */
#ifndef ASNEEDED_CHECK_AUDIT_H
#define ASNEEDED_CHECK_AUDIT_H

#include "base/text.h"
#include "elf/binary.h"
#include "judge/judge.h"
#include "loader/closure.h"
#include "output/output.h"
#include "rules/rules.h"

/* audit.c: Judges finished files. */

/* A file that has been judged by the rules. It lasts only for the call that is given it. */
typedef struct {
    const char *path;
    const Binary *binary;
    const Closure *closure; /* NULL for a file that loads nothing */
    const RuleSet *set;
    Findings findings;
} AuditedFile;

/* Judges a file as a part of a package. It may change the findings, and add some in `scratch`. */
typedef void FileVisitor(void *visitor, Arena *scratch, AuditedFile *file);

/* Ready once the first two fields are set. Results lie in the arena of the loader's store. */
typedef struct {
    Loader *loader;
    Rules *rules;
    Rules *exclusions;     /* if set, a file that one of its headings matches is not judged */
    bool listed;           /* the paths are a package's list of files, in which text is no error */
    Strings other_hosts;   /* files that may be a plugin's host, and are not judged */
    Walk walk;             /* the `files` and `foreign` of all trees */
    Strings other_machine; /* files of which it is not known what they will load */
    Strings archives;      /* those that were named, for the caller to unpack */
    bool *matched;         /* for each section of the rules */
    Strings versions;      /* under `max-version`, one of each family that a file needs */
    size_t checked, excluded;
    Findings findings;
    size_t baselined; /* findings that a baseline held, and that were taken out of the list */
    Strings errors;   /* why a file could not be judged */
    size_t unjudged;  /* how many files that is true of */
} Audit;

/* Files that are judged together. */
typedef struct {
    Strings paths;  /* files and directories */
    Layers layers;  /* what is taken for installed */
    RuleList rules; /* they come before the audit's own */
    Target machine; /* if set, those rules apply only to files for this machine */
    TargetSystem target_system;
    bool with_symbols;
    bool needs_own_run_paths; /* no file may count on another having loaded its libraries first */
    FileVisitor *visit;       /* or NULL */
    void *visitor;
} AuditedTree;

/* Adds a pattern, as a section's heading takes one, for files that are not to be judged. */
bool audit_exclude(Audit *audit, const char *pattern, Error *error);

bool audit_is_excluded(const Audit *audit, Arena *scratch, const char *path, const char *soname);

/* Adds to the results. Returns what this tree holds. */
Walk audit_tree(Audit *audit, AuditedTree tree);

/* Reports the rules that had nothing to apply to. `where` names all that was checked. */
void audit_finish(Audit *audit, const char *where);

/* Adds a finding about the file, and about `library` if that is not NULL. */
Finding *audited_file_report(Arena *scratch, AuditedFile *file, Fault fault, const char *library,
                             const char *predicate);

/* Whether the file has a finding with this fault about this library. */
bool audited_file_has(const AuditedFile *file, Fault fault, const char *library);

/* What `check` can print. Each format takes an Audit. */
extern const Format audit_formats[];

/* What a check did not cover: rules that had nothing to apply to, and files for another machine. */

/* `where` names what was checked, for the findings' `file`. */
void unmatched_everything(Arena *arena, Rules *rules, const char *where, bool for_other_machine,
                          Findings *findings);

/* `matched` has an element for each section. */
void unmatched_sections(Arena *arena, Rules *rules, const bool *matched, const char *where,
                        Findings *findings);

/* Adds a version of each family that the file needs, unless the family is well known or listed. */
void unmatched_note_versions(Arena *arena, const Binary *binary, Strings *versions);

/* Warns of each `max-version` limit whose family is neither well known nor among `versions`. */
void unmatched_limits(Arena *arena, Rules *rules, const bool *matched, Strings versions,
                      const char *where, Findings *findings);

/* roots.c: Files that belong on another machine than this one. */

/*
 * Whether the file is for another processor, with no loader here and no sysroot, so that nobody
 * can tell which libraries it will find. "system libc" in the rules says that the user can.
 */
bool roots_lack_machine(Arena *arena, const Closure *closure, const RuleSet *set);

/* One of `dirs` that holds a loader where a root directory does, and is not the root; or NULL. */
const char *roots_with_loader(Arena *arena, const Walk *walk, Strings dirs);

/*
 * baseline.c: Findings that are known already: the output of an earlier `check --format json`.
 *
 * The tree may have moved since, so a path in the baseline means the checked file whose own path
 * has the longest ending in common with it. That ending must hold all of the file's way down from
 * the argument: in `check new`, old/lib/libz.so means new/lib/libz.so, and never new/bin/libz.so.
 * If no file has such an ending, the one file whose path differs only in its versions is meant.
 */

typedef struct {
    const char *file;
    Fault fault;       /* FAULT_COUNT for one that a later release wrote, which excuses nothing */
    const char *about; /* the library; or all that was said, if there is no library and no symbol */
    Strings symbols, versions;
    bool warning;
} KnownFinding;

typedef VEC(KnownFinding) Baseline;

/* The cause of a failure does not name the file. */
bool baseline_parse(Arena *arena, Bytes text, Baseline *baseline, Error *error);

/* `path` may be a pipe. */
bool baseline_read(Arena *arena, const char *path, Baseline *baseline, Error *error);

/*
 * Takes out the findings that the baseline holds, and returns how many. Each known finding excuses
 * one at most, and none that has a new symbol or version. A known warning excuses no error. `files`
 * are all that were checked under `roots`.
 */
size_t baseline_apply(Arena *arena, Baseline baseline, Strings roots, Strings files,
                      Findings *findings);

#endif
