/* Judges finished files. */
#ifndef ASNEEDED_CHECK_AUDIT_H
#define ASNEEDED_CHECK_AUDIT_H

#include "judge/judge.h"
#include "output/format.h"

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

#endif
