/* The steps of building stubs. For use inside defer/ only. */
#ifndef ASNEEDED_DEFER_BUILDER_H
#define ASNEEDED_DEFER_BUILDER_H

#include "base/text.h"
#include "defer/stubs.h"
#include "elf/edit.h"

/* builder.c: The directory and the compiler with which stubs are made. */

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

bool stub_builder_write(const StubBuilder *builder, const char *name, const char *text,
                        Error *error);

/*
 * `object` is a name in the directory, where the files of runtime/ lie too. `key` stands for the
 * source's text in the store. The error is the line of the compiler's that says most.
 */
bool stub_builder_compile(StubBuilder *builder, Strings flags, const char *source,
                          const char *object, const char *key, Error *error);

/* contents.c: What is written into the assembled stubs. */

/* The size of asneeded_memory. */
uint64_t contents_memory(const StubSpec *spec);

/* `fallbacks` has an element for each import, as in Fallbacks. */
Extension contents_of(Arena *arena, const StubSpec *spec, Indexes fallbacks);

/* fallbacks.c: What a stub leads to where its library is absent. */

typedef struct {
    const char *source;   /* C that defines asneeded_fallbacks, and has no name of the user's */
    Indexes of_import;    /* an index into that for each import; 0 where it has no fall-back */
    Strings objects;      /* the stand-ins, whose definitions are hidden and have new names */
    const Rule *bad_rule; /* after a failure: the one whose stand-in does not compile, or NULL */
} Fallbacks;

/* Also sets `has_fallback` in each import. */
bool fallbacks_build(StubBuilder *builder, StubSpec *spec, Fallbacks *fallbacks, Error *error);

#endif
