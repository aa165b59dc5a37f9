/* What decides whether a loader accepts a file that it has found. */
#ifndef ASNEEDED_ELF_LOAD_FACTS_H
#define ASNEEDED_ELF_LOAD_FACTS_H

#include "elf/symbol.h"

/* Why each loader would refuse a file, or crash in it: "has ...", or NULL if it would not. */
typedef struct {
    const char *glibc, *musl;
} Flaws;

/* A variable that the file takes from another, in a way that depends on how it is defined there. */
typedef struct {
    const char *name;
    const VersionNeed *need; /* NULL if it has no version */
    uint64_t size;           /* of the copy */
} ImportedVariable;

typedef VEC(ImportedVariable) ImportedVariables;

typedef struct {
    Flaws flaws;
    ImportedVariables copied;       /* by copy relocations, but for those of glibc and libstdc++ */
    ImportedVariables initial_exec; /* thread-local ones that it wants in static TLS */
    bool misaligned_before_2_35; /* glibc held a library's segments to their p_align until then */
    bool own_initial_exec;       /* it wants its own there */
} LoadFacts;

#endif
