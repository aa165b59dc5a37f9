/* Runs the compiler and patchelf for a stubs file. */
#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/process.h"
#include "trim/plan.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool run_tool(Arena *arena, Strings argv, const char **said, Error *error) {
    ProcessEnd end = process_run(arena, argv, said);
    if (end == PROCESS_NOT_STARTED)
        return FAIL(error, "%s is needed, and is not installed", argv.at[0]);
    const char *line = text_split(arena, *said, "\n").at[0];
    return end == PROCESS_SUCCEEDED ||
           FAIL(error, "%s fails%s%s", argv.at[0], *line ? ": " : "", line);
}

/* Older releases do not read an argument from a file, and damage more of what they edit. */
bool stubs_file_check_patchelf(Arena *arena, Error *error) {
    enum { LEAST_MINOR = 14 };
    const char *said = NULL;
    if (!run_tool(arena, text_split(arena, "patchelf --version", " "), &said, error))
        return false;
    const char *version = text_after(text_split(arena, said, "\n").at[0], "patchelf ");
    if (!version)
        return FAIL(error, "\"patchelf --version\" gives no version");
    const char *minor = text_after(version, "0.");
    return !minor || strtoul(minor, NULL, 10) >= LEAST_MINOR ||
           FAIL(error, "patchelf %s is too old: 0.%d or later is needed", version, LEAST_MINOR);
}

static const char *new_file(Arena *arena, const char *scratch, Error *error) {
    const char *path = file_temporary(arena, scratch);
    if (!path)
        error_set(error, "%s takes no new file: %s", scratch, strerror(errno));
    return path;
}

/* After a failure the name is empty. */
static const char *text_file(Arena *arena, const char *text, const char *scratch, Error *error) {
    const char *path = new_file(arena, scratch, error);
    if (path && !file_write(path, text, O_TRUNC))
        error_set(error, "%s cannot be written: %s", path, strerror(errno));
    return error->message ? "" : path;
}

static bool link_library(Arena *arena, const Stubs *stubs, Strings words, const char *path,
                         Error *error) {
    Strings argv = {0};
    strings_append(arena, &argv, stubs->compiler);
    strings_append(arena, &argv, text_split(arena, "-shared -nostdlib -s -o", " "));
    PUSH(arena, &argv, path);
    strings_append(arena, &argv, words);
    return run_tool(arena, argv, &(const char *){NULL}, error);
}

/* See the placeholder in runtime/sections.inc. Every glibc has that symbol's version in libdl. */
static Strings libdl_sources(Arena *arena, const Stubs *stubs, Target target, Error *error) {
    const char *source =
        text_file(arena, "char __libdl_version_placeholder[1];", stubs->store, error);
    const char *script = text_file(arena,
                                   target.machine == EM_X86_64 ? "GLIBC_2.2.5 { global: *; };"
                                                               : "GLIBC_2.17 { global: *; };",
                                   stubs->store, error);
    Strings words = text_split(arena, "-fPIC -xc", " ");
    PUSH(arena, &words, source);
    PUSH(arena, &words, "-Xlinker");
    PUSH(arena, &words, text_concat(arena, "--version-script=", script));
    return words;
}

/*
 * The stubs file is linked against an empty library of each name that it needs. So it asks for no
 * newer glibc than its user does, and any compiler for the machine will do.
 */
static const char *empty_library(Arena *arena, const Stubs *stubs, Target target,
                                 const char *soname, Error *error) {
    const char *recipe = text_concat(arena, strings_join(arena, stubs->compiler, " "), soname);
    const char *path = text_format(arena, "%s/%" PRIx64 ".so", stubs->store, hash_text(recipe));
    if (file_exists(path))
        return path;
    Strings words = text_equal(soname, "libdl.so.2") ? libdl_sources(arena, stubs, target, error)
                                                     : text_split(arena, "-w -xc /dev/null", " ");
    PUSH(arena, &words, "-Xlinker");
    PUSH(arena, &words, text_concat(arena, "-soname=", soname));
    const char *linked = new_file(arena, stubs->store, error);
    if (linked && link_library(arena, stubs, words, linked, error) && rename(linked, path) != 0)
        error_set(error, "%s cannot be made: %s", path, strerror(errno));
    return path;
}

static bool link_stubs(Arena *arena, const StubsFile *stubs_file, const Stubs *stubs,
                       const char *path, Error *error) {
    Strings words = strings_of(arena, "-Wl,-z,relro,-z,noexecstack,--eh-frame-hdr,--no-as-needed");
    PUSH(arena, &words, stubs_file->spec.marks.bind_now ? "-Wl,-z,now" : "-Wl,-z,lazy");
    if (stubs_file->user->no_default_dirs)
        PUSH(arena, &words, "-Wl,-z,nodefaultlib");
    /*
     * With any DT_RUNPATH, its dlopen ignores the DT_RPATH of the loading files, as the user's
     * does.
     */
    if (stubs_file->user->runpath && !stubs_file->spec.musl)
        PUSH(arena, &words, "-Wl,--enable-new-dtags,-rpath,$ORIGIN");
    strings_append(arena, &words, stubs->objects);
    EACH (name, stubs_file->needed)
        PUSH(arena, &words, empty_library(arena, stubs, stubs_file->spec.target, *name, error));
    return !error->message && link_library(arena, stubs, words, path, error);
}

void stubs_file_build(Arena *arena, StubsFile *stubs_file, const char *scratch) {
    Arena brief = {0};
    Error error = {.arena = arena};
    const char *path = new_file(arena, scratch, &error);
    Compilers compilers = {0};
    if (environment_value("CC"))
        PUSH(&brief, &compilers, text_split(&brief, environment_value("CC"), " "));
    Stubs stubs = {.store = scratch};
    if (path && stubs_build(&brief, &stubs, &stubs_file->spec, compilers, path, &error))
        link_stubs(&brief, stubs_file, &stubs, path, &error);
    stubs_remove(&brief, &stubs);
    stubs_file->problem = stubs.bad_rule
                              ? text_format(arena, "%s: %s", stubs.bad_rule->origin, error.message)
                              : error.message;
    stubs_file->built = error.message ? NULL : path;
    arena_free(&brief);
}

/* The text goes in a file, since it can be longer than an argument may be. */
static bool add_needed(Arena *arena, const char *file, const char *text, const char *scratch,
                       Error *error) {
    const char *holder = text_file(arena, text, scratch, error);
    Strings argv = text_split(arena, "patchelf --add-needed", " ");
    PUSH(arena, &argv, text_concat(arena, "@", holder));
    PUSH(arena, &argv, file);
    return !error->message && run_tool(arena, argv, &(const char *){NULL}, error);
}

/* patchelf only makes room for the new names. The edits that follow go by the symbols' numbers. */
bool stubs_file_edit_user(Arena *arena, const StubsFile *stubs_file, const char *copy,
                          Pruning pruning, Error *error) {
    Detaching detaching = spec_detaching(arena, &stubs_file->spec, stubs_file->user->symbols);
    return add_needed(arena, copy, prune_placeholder(arena, pruning),
                      path_dir(arena, stubs_file->built), error) &&
           prune_detach(arena, copy, detaching, error) == PRUNE_DONE &&
           prune_file(arena, copy, pruning, error) == PRUNE_DONE;
}
