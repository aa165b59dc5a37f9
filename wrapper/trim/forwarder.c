#include "trim/forwarder.h"

#include "base/path.h"
#include "loader/runtime.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/magic.h"
#include "os/process.h"
#include "rules/version.h"
#include "trim/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The kernel resolves a program's symlinks. Nobody resolves a library's. */
static Strings origins_of(Arena *arena, const TreeFile *file) {
    Strings dirs = {0};
    EACH (path, file->real_paths)
        strings_add_once(arena, &dirs, path_dir(arena, *path));
    for (size_t i = 0; file->binary->kind == BINARY_LIBRARY && i < file->places.len; i++) {
        const char *dir = file_real_path(arena, path_dir(arena, file->places.at[i]));
        if (dir)
            strings_add_once(arena, &dirs, dir);
    }
    return dirs;
}

static bool searches_own_dir(Arena *arena, const Closure *closure, const char *dir) {
    const Binary *binary = closure->subject->found.binary;
    const char *list = binary->runpath ? binary->runpath : binary->rpath;
    Strings entries = text_split(arena, list ? list : "", ":");
    EACH (entry, entries) {
        const char *rest =
            text_after(*entry, (*entry)[0] && (*entry)[1] == '{' ? "${ORIGIN}" : "$ORIGIN");
        if (rest && (!*rest || *rest == '/') && file_is_same(text_concat(arena, dir, rest), dir))
            return true;
    }
    EACH (other, closure->search.platform->default_dirs)
        if (!binary->no_default_dirs && file_is_same(*other, dir))
            return true;
    return false;
}

/* A plain name is best, since a linker that reads the file's entries does not expand $ORIGIN. */
static bool finds_plain_name(Arena *arena, const Closure *closure, Strings dirs) {
    EACH (dir, dirs)
        if (!searches_own_dir(arena, closure, *dir))
            return false;
    return true;
}

static bool is_privileged(const TreeFile *file) {
    struct stat status;
    const char *path = file->names.at[0];
    return file->binary->interpreter && stat(path, &status) == 0 &&
           (status.st_mode & (S_ISUID | S_ISGID) ||
            getxattr(path, "security.capability", NULL, 0) > 0);
}

/* musl expands no $ORIGIN in a name, so there the run path has to gain it. */
static const char *shadowed_library(Arena *arena, const Closure *closure, Strings dirs) {
    if (!closure->search.platform->musl || finds_plain_name(arena, closure, dirs))
        return NULL;
    EACH (loaded, closure->order)
        EACH (dir, dirs) {
            const Binary *near = store_binary(&closure->search.loader->store,
                                              path_join(arena, *dir, (*loaded)->name));
            if ((*loaded)->parent && near && near != (*loaded)->found.binary)
                return (*loaded)->name;
        }
    return NULL;
}

const Cause *forwarder_holds(Arena *arena, const TreeFile *file, TreeFiles witnesses,
                             const Question *question) {
    const Closure *closure = question->closure;
    Cause all = {.library = shadowed_library(arena, closure, origins_of(arena, file))};
    all.reason = all.library ? REASON_SHADOWED : REASON_NONE;
    EACH (witness, witnesses)
        if (is_privileged(*witness))
            all = (Cause){REASON_PRIVILEGED, .user = (*witness)->names.at[0]};

    const Loaded *subject = closure->subject;
    Cause *holds = NEW_ARRAY(arena, Cause, subject->needs.len);
    for (size_t i = 0; i < subject->needs.len; i++)
        holds[i] = all;
    EACH (import, file->binary->symbols->references) {
        const Loaded *provider = (*import)->flags & SYMBOL_ADDRESSED
                                     ? binding_resolve(closure, subject, *import).provider
                                     : NULL;
        for (size_t i = 0; provider && i < subject->needs.len; i++)
            if (subject->needs.at[i] == provider)
                holds[i] =
                    (Cause){REASON_ADDRESSED, loaded_name(subject), .symbol = (*import)->name};
    }
    return holds;
}

/* It differs between any two forwarders that one process may load, and not between two runs. */
static const char *tag_of(Arena *arena, const TreeFile *file, const StubSpec *spec) {
    uint64_t hash = hash_text(file->relative);
    EACH (symbol, file->binary->symbols->all)
        hash = hash * 31 + symbol->hash;
    EACH (library, spec->libraries) {
        const DeferOptions *options = &library->rule->defer;
        hash =
            hash_text(text_format(arena, "%" PRIx64 " %s %d %s %s %d %lld", hash, library->name,
                                  library->at_start, options->condition ? options->condition : "",
                                  options->stand_in ? path_base(options->stand_in) : "",
                                  options->has_fallback, options->status));
    }
    return text_format(arena, "%012" PRIx64, hash >> 16);
}

/* It is linked against nothing, so that it asks for no newer glibc than its user does. */
static void choose_libraries(Arena *arena, const Closure *closure, Forwarder *forwarder) {
    forwarder->libc = forwarder->spec.musl ? "libc.so" : "libc.so.6";
    EACH (loaded, closure->order)
        if (runtime_is_libc(*loaded))
            forwarder->libc = text_copy(arena, (*loaded)->name);
    forwarder->needs_libdl = !forwarder->spec.musl;
    EACH (need, forwarder->user->versions.needs)
        if (version_same_family(need->version, "GLIBC_2.33") &&
            version_is_newer(need->version, "GLIBC_2.33"))
            forwarder->needs_libdl = false;
}

Forwarder *forwarder_plan(Arena *arena, const TreeFile *file, const Question *question,
                          Verdicts verdicts, Pruning *pruning) {
    const Closure *closure = question->closure;
    bool any = false;
    EACH (verdict, verdicts)
        any = any || verdict_is_deferred(verdict);
    if (!any)
        return NULL;
    StubSpec spec = spec_for(arena, closure, verdicts, question->set->matcher);
    const char *tag = tag_of(arena, file, &spec);
    spec.forwarder = true;
    spec.program = false;

    StubLibrary *library = spec.libraries.at;
    EACH (verdict, verdicts) {
        for (size_t i = 0; verdict_is_deferred(verdict) && i < verdict->taken.len; i++) {
            size_t number = (size_t)(verdict->taken.at[i] - file->binary->symbols->all.at);
            const char *name =
                text_format(arena, "%s.%s.%zu", verdict->taken.at[i]->name, tag, number);
            library->functions.at[i].labels = strings_of(arena, name);
            PUSH(arena, &pruning->renamings, (Renaming){number, name});
        }
        library += verdict_is_deferred(verdict);
    }

    Forwarder *forwarder = NEW(arena, Forwarder);
    *forwarder = (Forwarder){
        text_format(arena, MAGIC_FORWARDER, library_stem(arena, file->real_paths.at[0]), tag),
        file->binary, spec, .dirs = origins_of(arena, file)};
    choose_libraries(arena, closure, forwarder);
    bool plain = finds_plain_name(arena, closure, forwarder->dirs);
    pruning->forwarder =
        plain || spec.musl ? forwarder->name : text_concat(arena, "$ORIGIN/", forwarder->name);
    if (!plain && spec.musl) {
        Strings run_path = binary_run_path(arena, file->binary);
        PUSH(arena, &run_path, "$ORIGIN");
        forwarder->run_path = strings_join(arena, run_path, ":");
    }
    return forwarder;
}

static bool run(Arena *arena, Strings argv, Error *error) {
    const char *said = "";
    if (process_try(arena, argv, &said))
        return true;
    const char *line = text_split(arena, said ? said : "", "\n").at[0];
    if (text_after(line, "asneeded: error: cannot run"))
        return FAIL(error, "%s is needed, and is not installed", argv.at[0]);
    return FAIL(error, "%s fails%s%s", argv.at[0], *line ? ": " : "", line);
}

/* The text goes in a file, since patchelf reads one for any argument that starts with "@". */
static bool patchelf(Arena *arena, const char *file, const char *options, const char *text,
                     const char *scratch, Error *error) {
    Strings argv = text_split(arena, text_concat(arena, "patchelf ", options), " ");
    const char *holder = text ? file_temporary(arena, scratch) : NULL;
    if (text && !(holder && file_write(holder, text, O_TRUNC)))
        return FAIL(error, "%s takes no new file: %s", scratch, strerror(errno));
    if (holder)
        PUSH(arena, &argv, text_concat(arena, "@", holder));
    PUSH(arena, &argv, file);
    return run(arena, argv, error);
}

/* With the tag that the user has, since only an RPATH lets those of the files above count too. */
static bool set_run_path(Arena *arena, const char *file, const Binary *user, const char *run_path,
                         const char *scratch, Error *error) {
    const char *options = !run_path                       ? "--remove-rpath"
                          : user->rpath && !user->runpath ? "--force-rpath --set-rpath"
                                                          : "--set-rpath";
    return patchelf(arena, file, options, run_path, scratch, error);
}

static bool link_stubs(Arena *arena, const Forwarder *forwarder, const Stubs *stubs,
                       const char *path, Error *error) {
    Strings argv = {0};
    strings_append(arena, &argv, stubs->compiler);
    strings_append(
        arena, &argv,
        text_split(arena, "-shared -nostdlib -s -Wl,-z,relro,-z,noexecstack,--eh-frame-hdr", " "));
    PUSH(arena, &argv, forwarder->spec.marks.bind_now ? "-Wl,-z,now" : "-Wl,-z,lazy");
    if (forwarder->user->no_default_dirs)
        PUSH(arena, &argv, "-Wl,-z,nodefaultlib");
    strings_append(arena, &argv, stubs->objects);
    PUSH(arena, &argv, "-o");
    PUSH(arena, &argv, path);
    return run(arena, argv, error);
}

void forwarder_build(Arena *arena, Forwarder *forwarder, const char *scratch) {
    const Binary *user = forwarder->user;
    Error error = {.arena = arena};
    const char *path = file_temporary(arena, scratch);
    if (!path) {
        forwarder->problem =
            text_format(arena, "%s takes no new file: %s", scratch, strerror(errno));
        return;
    }
    Compilers compilers = {0};
    if (environment_value("CC"))
        PUSH(arena, &compilers, text_split(arena, environment_value("CC"), " "));
    Stubs stubs = {.store = scratch};
    bool built =
        stubs_build(arena, &stubs, &forwarder->spec, compilers, path, &error) &&
        link_stubs(arena, forwarder, &stubs, path, &error) &&
        set_run_path(arena, path, user, user->runpath ? user->runpath : user->rpath, scratch,
                     &error) &&
        patchelf(arena, path,
                 forwarder->needs_libdl ? "--add-needed libdl.so.2 --add-needed" : "--add-needed",
                 forwarder->libc, scratch, &error);
    if (built &&
        !strings_have(binary_needed(arena, binary_read(arena, path, false)), forwarder->libc))
        error_set(&error, "patchelf has not done its job");
    stubs_remove(arena, &stubs);
    forwarder->problem = stubs.bad_rule
                             ? text_format(arena, "%s: %s", stubs.bad_rule->origin, error.message)
                             : error.message;
    forwarder->built = error.message ? NULL : path;
}

bool forwarder_install(Arena *arena, const Forwarder *forwarder, Strings *created, Error *error) {
    EACH (dir, forwarder->dirs) {
        const char *path = path_join(arena, *dir, forwarder->name);
        bool is_new = !file_exists(path);
        if (!replace_by_copy(arena, forwarder->built, path, error))
            return false;
        if (is_new)
            PUSH(arena, created, path);
    }
    return true;
}

/* patchelf has been known to damage files, so what it leaves is read again. */
bool forwarder_prepare_user(Arena *arena, const Forwarder *forwarder, const char *copy,
                            Pruning pruning, Error *error) {
    const char *scratch = path_dir(arena, forwarder->built);
    if (!patchelf(arena, copy, "--add-needed", prune_placeholder(arena, pruning), scratch, error) ||
        (forwarder->run_path &&
         !set_run_path(arena, copy, forwarder->user, forwarder->run_path, scratch, error)))
        return false;
    const Binary *edited = binary_read(arena, copy, true);
    Symbols symbols = forwarder->user->symbols->all;
    bool same = edited->kind == forwarder->user->kind && edited->symbols->all.len == symbols.len;
    for (size_t i = 0; same && i < symbols.len; i++)
        same = text_equal(edited->symbols->all.at[i].name, symbols.at[i].name);
    return same || FAIL(error, "patchelf has damaged its copy");
}
