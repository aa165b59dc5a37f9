#include "base/text.h"
#include "loader/loader.h"
#include "os/file.h"
#include "os/magic.h"
#include "rules/pattern.h"
#include "trim/plan.h"

#include <inttypes.h>
#include <sys/xattr.h>

/*
 * The kernel resolves the symlinks of a program for $ORIGIN, but the loader does not resolve those
 * of a library.
 */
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

static bool searches_all_own_dirs(Arena *arena, const Closure *closure, Strings dirs) {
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

/* The resolver has one stub for the file's dlsym, and that is in the file's first stubs file. */
static bool has_redirected_dlsym(const Binary *binary) {
    if (binary->stubs_files.len)
        EACH (import, binary->symbols->references)
            if (text_after((*import)->name, "dlsym.") || text_after((*import)->name, "dlvsym."))
                return true;
    return false;
}

static Cause cause_in_file(const TreeFile *file, TreeFiles dependents) {
    EACH (dependent, dependents)
        if (is_privileged(*dependent))
            return (Cause){REASON_NEEDS_RELINK, (*dependent)->names.at[0],
                           .detail = "is set-user-ID or the like, so its loader would not trust "
                                     "$ORIGIN"};
    const char *problem =
        prune_finds_appended_data(file->real_paths.at[0])
            ? "has data appended to it, which would no longer be at its end"
        : has_redirected_dlsym(file->binary)
            ? "calls dlsym through the stubs of an earlier trim, which do not know this library"
            : NULL;
    return problem ? (Cause){REASON_NEEDS_RELINK, file->names.at[0], .detail = problem}
                   : (Cause){0};
}

const Cause *stubs_file_holds(Arena *arena, const TreeFile *file, TreeFiles dependents,
                              const Question *question) {
    const Loaded *subject = question->closure->subject;
    Cause all = cause_in_file(file, dependents);
    Cause *holds = NEW_ARRAY(arena, Cause, subject->needs.len);
    for (size_t i = 0; i < subject->needs.len; i++) {
        const Loaded *library = subject->needs.at[i];
        holds[i] = all;
        /* The resolver searches a DT_RUNPATH itself, and does not know the processor's level. */
        if (library && library->found.by == FOUND_BY_RUNPATH &&
            strstr(library->found.path, "/glibc-hwcaps/"))
            holds[i] = (Cause){REASON_NEEDS_RELINK, library->name,
                               .detail = "is found in a glibc-hwcaps directory of the run path"};
    }
    return holds;
}

/*
 * The tag differs between any two stubs files that one process may load, and is the same in every
 * run.
 */
static const char *tag_of(Arena *arena, const TreeFile *file, const Question *question,
                          Verdicts verdicts) {
    uint64_t hash = hash_text(file->relative) ^ tree_digest(file->binary);
    EACH (verdict, verdicts) {
        if (!verdict_is_deferred(verdict))
            continue;
        const char *condition = verdict->rule->defer.condition;
        const char *fallbacks = spec_fallbacks_digest(
            arena, question->set, verdict->rule,
            entry_names(arena, question->closure, question->set, verdict->library));
        hash = hash_text(text_format(arena, "%" PRIx64 " %s %d %d %s %s", hash, verdict->library,
                                     verdict->fate, verdict->calls_back, condition ? condition : "",
                                     fallbacks ? fallbacks : ""));
    }
    return text_format(arena, "%012" PRIx64, hash >> 16);
}

/* dlopen is in libdl before glibc 2.34. */
static Strings libraries_needed(Arena *arena, const Closure *closure) {
    bool musl = closure->search.platform->musl, needs_libdl = !musl;
    const char *libc = musl ? "libc.so" : "libc.so.6";
    EACH (loaded, closure->order)
        if (runtime_is_libc(*loaded))
            libc = text_copy(arena, (*loaded)->name);
    EACH (need, closure->subject->found.binary->versions.needs)
        if (version_same_family(need->version, "GLIBC_2.33") &&
            version_is_newer(need->version, "GLIBC_2.33"))
            needs_libdl = false;
    Strings names = strings_of(arena, libc);
    if (needs_libdl)
        PUSH(arena, &names, "libdl.so.2");
    return names;
}

static void add_renaming(Arena *arena, const Binary *user, const StubImport *import,
                         Pruning *pruning) {
    if (import->stub_names.len)
        PUSH(arena, &pruning->renamings,
             (Renaming){(size_t)(import->symbol - user->symbols->all.at), import->label});
}

/* A separate directory at the end of the run path cannot hide another library. */
static void use_private_dirs(Arena *arena, StubsFile *stubs_file, Pruning *pruning) {
    EACH (dir, stubs_file->dirs)
        *dir = path_join(arena, *dir, MAGIC_STUBS_DIR);
    const char *old =
        stubs_file->user->runpath ? stubs_file->user->runpath : stubs_file->user->rpath;
    if (!stubs_file->user->searches_stubs_file_dir)
        pruning->run_path =
            old && *old ? text_concat(arena, old, ":" MAGIC_STUBS_ENTRY) : MAGIC_STUBS_ENTRY;
}

StubsFile *stubs_file_plan(Arena *arena, const TreeFile *file, const Question *question,
                           Verdicts verdicts, Pruning *pruning) {
    const Closure *closure = question->closure;
    EACH (verdict, verdicts)
        if (!pruning->first_deferred && verdict_is_deferred(verdict))
            pruning->first_deferred = verdict->library;
    if (!pruning->first_deferred)
        return NULL;
    const char *tag = tag_of(arena, file, question, verdicts);
    pruning->stubs_file =
        text_format(arena, MAGIC_STUBS, library_stem(arena, file->real_paths.at[0]), tag);
    StubsFile *stubs_file = NEW(arena, StubsFile);
    *stubs_file = (StubsFile){pruning->stubs_file, file->binary,
                              spec_for(arena, closure, verdicts, question->set, tag),
                              libraries_needed(arena, closure), .dirs = origins_of(arena, file)};
    EACH (library, stubs_file->spec.libraries)
        EACH (import, library->imports)
            add_renaming(arena, file->binary, import, pruning);
    for (size_t i = 0; i < LOOKUP_STUBS; i++)
        add_renaming(arena, file->binary, &stubs_file->spec.lookups[i], pruning);
    if (!searches_all_own_dirs(arena, closure, stubs_file->dirs))
        use_private_dirs(arena, stubs_file, pruning);
    return stubs_file;
}
