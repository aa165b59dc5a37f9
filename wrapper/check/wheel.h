/* What the platform tags in a wheel's name promise, and whether its files keep that promise. */
#ifndef ASNEEDED_CHECK_WHEEL_H
#define ASNEEDED_CHECK_WHEEL_H

#include "check/archives.h"
#include "check/audit.h"

typedef enum { TAG_LINUX, TAG_MUSLLINUX, TAG_MANYLINUX } TagKind;

typedef struct {
    const char *name; /* manylinux_2_28_x86_64 */
    TagKind kind;
    long minor;       /* of the oldest glibc 2 or musl 1 */
    const char *arch; /* x86_64 */
    Target machine;   /* zero if that name is not known */
} WheelTag;

typedef struct {
    const Unpacked *archive;
    VEC(WheelTag) tags;     /* those for Linux. pip installs the wheel wherever any one fits */
    const WheelTag *policy; /* the oldest manylinux tag, or else musllinux tag; or NULL */
} Wheel;

/* wheel_policy.c */

/* Reads the tags, and gives the tree their rules and target system. */
Wheel wheel_open(Arena *arena, const Unpacked *archive, AuditedTree *tree);

/* Whether some systems that `tag` covers lack this symbol or symbol version in that library. */
bool wheel_policy_excludes(const WheelTag *tag, const char *library, const char *name);

/* wheel_files.c */

/* Adds the findings that no rule can express, and makes the advice fit a wheel. */
void wheel_judge_file(const Wheel *wheel, Arena *scratch, AuditedFile *file);

void wheel_judge_symlinks(const Wheel *wheel, Audit *audit);

#endif
