/*
 * Files that a current loader accepts, and an older one does not. The loader is the one that is
 * here or in the sysroot, or the oldest that `max-version` or a package's metadata allows.
 */
#include "judge/checks.h"
#include "loader/loader.h"
#include "rules/pattern.h"

/* The version of a glibc that is older than `fixed` and may have to load the file, or NULL. */
static const char *older_glibc(const Inspection *in, const Loaded *file, const char *fixed) {
    const Closure *closure = in->closure;
    const char *limit = NULL;
    if (file == closure->subject && version_limit(in->set, fixed, &limit) &&
        version_is_newer(fixed, limit))
        return limit;
    const Loaded *loaded = map_get(&closure->by_name, "libc.so.6");
    Loaded libc =
        loaded ? *loaded : (Loaded){.found = search_system(&closure->search, "libc.so.6")};
    const char *here = libc.found.binary && !version_is_targets(closure, &libc, fixed)
                           ? version_newest(&libc.found.binary->versions, fixed)
                           : NULL;
    return here && version_is_newer(fixed, here) ? version_as_release(here) : NULL;
}

static void report(Inspection *in, const Loaded *file, const char *what, const char *oldest,
                   const char *advice) {
    Finding *finding = inspection_report(in, in->forbid, file == in->closure->subject ? NULL : file,
                                         inspection_predicate(in, file, what));
    PUSH(in->arena, &finding->notes, text_format(in->arena, "it has to load with %s", oldest));
    finding->advice = advice;
}

static const char unpack_relocations[] =
    "link it without -z pack-relative-relocs and --pack-dyn-relocs=relr";

static void check_musl(Inspection *in, const Loaded *file) {
    const Closure *closure = in->closure;
    const char *promised = closure->target_system.musl;
    if (!file->found.binary->packed_relocations || (promised && file != closure->subject))
        return;
    const char *release =
        promised ? promised
                 : platform_musl_release(&closure->search.loader->store, closure->search.platform);
    if (release && strverscmp(release, "1.2.4") < 0)
        report(in, file, "has DT_RELR, which musl ignores before 1.2.4",
               text_concat(in->arena, "musl ", release), unpack_relocations);
}

void check_old_loaders(Inspection *in, const Loaded *file) {
    const Binary *binary = file->found.binary;
    /* glibc's own files suit its loader, and they are in every closure. */
    if ((!binary->packed_relocations && !binary->loading.misaligned_before_2_35) ||
        runtime_is_glibc(file))
        return;
    if (in->closure->search.platform->musl || in->closure->target_system.musl) {
        check_musl(in, file);
        return;
    }
    const char *glibc = NULL;
    if (binary->loading.misaligned_before_2_35 && !binary->loading.flaws.glibc &&
        (glibc = older_glibc(in, file, "GLIBC_2.35")))
        report(in, file,
               "has a segment that does not keep to its own alignment, which glibc refuses before "
               "2.35",
               glibc,
               "link it again; if patchelf or strip edits it after the link, use another version "
               "of that tool");
    if (has_unmarked_relr(binary) && (glibc = older_glibc(in, file, "GLIBC_2.36")))
        report(in, file, "has DT_RELR, which glibc ignores before 2.36", glibc, unpack_relocations);
}
