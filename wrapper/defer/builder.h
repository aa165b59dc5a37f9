/* The directory and the compiler with which stubs are made. For use inside defer/ only. */
#ifndef ASNEEDED_DEFER_BUILDER_H
#define ASNEEDED_DEFER_BUILDER_H

#include "base/error.h"

typedef struct {
    Arena *arena;
    const char *directory;
    const char *store; /* a directory in which several builds share their objects, or NULL */
    Strings compiler;
    Strings flags;    /* for all that goes into the output */
    Strings said;     /* the lines that the last compile has printed */
    bool no_compiler; /* the last one could not be started */
    bool has_runtime; /* the files of runtime/ have been written */
} StubBuilder;

const char *stub_builder_path(const StubBuilder *builder, const char *name);

bool stub_builder_write(const StubBuilder *builder, const char *name, const char *text, Error *error);

/*
 * `object` is a name in the directory, where the files of runtime/ lie too. `key` stands for the
 * source's text in the store. The error is the line of the compiler's that says most.
 */
bool stub_builder_compile(StubBuilder *builder, Strings flags, const char *source, const char *object,
                      const char *key, Error *error);

#endif
