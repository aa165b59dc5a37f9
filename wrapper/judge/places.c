#include "base/text.h"
#include "judge/checks.h"
#include "os/file.h"
#include "os/overlay.h"

enum { LARGEST_MANIFEST = 64 << 20 };

/* A prefix or a DESTDIR may lie inside the build tree. The manifest leaves the DESTDIR out. */
static bool is_installed(Arena *arena, const char *build, const char *file) {
    Bytes manifest = {0};
    if (!file_read(arena, path_join(arena, build, "install_manifest.txt"), LARGEST_MANIFEST,
                   &manifest, &(Error){.arena = arena}))
        return false;
    Strings installed = text_split(arena, manifest.data, "\n");
    EACH (path, installed)
        if (**path && text_ends(file, *path))
            return true;
    return false;
}

size_t cmake_padding(Arena *arena, const char *file, Strings entries) {
    size_t empty = 0;
    while (empty < entries.len && !*entries.at[entries.len - 1 - empty])
        empty++;
    const char *real = empty ? file_real_path(arena, file) : NULL;
    for (const char *dir = real; dir && dir[1];) {
        dir = path_dir(arena, dir);
        if (file_exists(path_join(arena, dir, "CMakeCache.txt")))
            return is_installed(arena, dir, real) ? 0 : empty;
    }
    return 0;
}

/* "app -> libmid -> liblow", where app's RUNPATH has the directory of both, fails on glibc. */
static void explain_not_inherited(Inspection *in, Finding *finding, const Loaded *library) {
    const Loaded *user = library->parent;
    for (const Loaded *owner = user->parent; owner; owner = owner->parent) {
        const char *path = search_own_run_path(&in->closure->search, owner, library->name).path;
        if (!path)
            continue;
        const char *dir = path_clean(in->arena, path_dir(in->arena, path));
        bool is_hidden = user->found.binary->runpath;
        PUSH(in->arena, &finding->notes,
             owner->found.binary->runpath
                 ? text_format(in->arena,
                               "it is in %s, but the RUNPATH of %s is not inherited by %s", dir,
                               owner->found.path, user->name)
                 : text_format(in->arena,
                               "it is in %s, but the RPATH of %s is not inherited by %s, which has "
                               "a RUNPATH",
                               dir, owner->found.path, user->name));
        finding->advice = text_format(
            in->arena, "add that directory to the run path of %s%s", user->name,
            is_hidden ? ""
                      : text_format(in->arena, ", or link %s with -Wl,--disable-new-dtags",
                                    owner->found.path));
        finding->advice_is_final = true;
        return;
    }
}

static void report_missing(Inspection *in, const Rule *rule, const Loaded *library) {
    const Search *search = &in->closure->search;
    Finding *finding = inspection_report(
        in, rule, library, text_format(in->arena, "needs %s, which is not found", library->name));
    const char *unusable = library->found.unusable;
    finding->library_path = unusable;
    finding->advice = unusable ? "remove or replace that file"
                               : "install it, add its directory to the run path, or mark it "
                                 "\"system\" if the target machine has it";
    if (unusable) {
        PUSH(in->arena, &finding->notes,
             text_format(in->arena, "the loader gives up at %s, which %s", unusable,
                         search_refusal(search, unusable)));
    } else if (strchr(library->name, '/') && search_is_relative(library->name)) {
        PUSH(in->arena, &finding->notes,
             "its path is relative, so it is found from one working directory only");
    } else if (library == in->closure->interpreter) {
        finding->advice =
            "install that interpreter, or link the program without its --dynamic-linker flag";
        finding->advice_is_final = true;
    } else if (strchr(library->name, '/')) {
        finding->advice =
            "install it at that path; or give the library a SONAME, and link the file again";
    } else {
        PUSH(in->arena, &finding->notes,
             text_format(in->arena, "looked in %s",
                         strings_join(in->arena, search_describe(search, library->parent), ", ")));
        explain_not_inherited(in, finding, library);
    }
}

static bool is_under(Store *store, const char *real, const char *dir) {
    const char *real_dir = store_installed_path(store, dir);
    return real_dir && path_is_under(real, real_dir);
}

/* A directory may be the target's, or lie beside the sysroot, as a conda prefix does. */
static bool lies_within(const Inspection *in, const Rule *rule, const char *real) {
    const Search *search = &in->closure->search;
    Store *store = &search->loader->store;
    const char *rest = text_after(rule->path, "$ORIGIN");
    if (rest)
        return is_under(
            store, real,
            text_format(in->arena, "%s%s", search_origin(search, in->closure->subject), rest));
    bool beside = store->sysroot && !path_is_under(real, store->sysroot);
    return is_under(store, real,
                    beside ? rule->path
                           : sysroot_place_either(in->arena, store->sysroot, rule->path));
}

static void report_if_outside(Inspection *in, const Loaded *library) {
    Store *store = &in->closure->search.loader->store;
    const char *real = store_installed_path(store, library->found.path);
    const Rule *last = NULL;
    Strings dirs = {0};
    EACH (entry, in->set->rules) {
        const Rule *rule = *entry;
        if (rule->kind != RULE_WITHIN ||
            (rule->patterns.len &&
             !patterns_match(in->set->matcher, rule->patterns, inspection_names(in, library))))
            continue;
        if (real && lies_within(in, rule, real))
            return;
        last = rule;
        PUSH(in->arena, &dirs, rule->path);
    }
    if (!last)
        return;
    Finding *finding =
        inspection_report(in, last, library,
                          text_format(in->arena, "loads %s from outside %s", library->name,
                                      strings_join(in->arena, dirs, " and ")));
    PUSH(in->arena, &finding->notes,
         text_format(in->arena, "it is %s (%s)", real ? real : library->found.path,
                     found_by_name(library->found.by)));
    finding->advice = "put it there and let the run path lead to it first, or mark it \"system\"";
}

void check_missing(Inspection *in) {
    const bool *system = inspection_system_libraries(in);
    EACH (library, in->reached)
        if (!(*library)->found.binary && !system[(*library)->position] && !(*library)->auditing)
            report_missing(in, in->forbid, *library);
}

void check_outside(Inspection *in) {
    const bool *system = inspection_system_libraries(in);
    /* No run path can move the interpreter. */
    EACH (library, in->reached)
        if ((*library)->found.binary && !system[(*library)->position] &&
            *library != in->closure->interpreter)
            report_if_outside(in, *library);
}

void check_rpath(Inspection *in) {
    const Rule *only = rules_last(in->set, RULE_BIT(RULE_RPATH_ONLY));
    Strings entries = binary_run_path(in->arena, in->closure->subject->found.binary);
    EACH (entry, entries) {
        const char *rest = text_after(*entry, "${ORIGIN}");
        const char *spelt = rest ? text_format(in->arena, "$ORIGIN%s", rest) : *entry;
        /* A ".." must not take an entry past a `deny`, nor a trailing slash fail an `only`. */
        const char *clean =
            spelt[0] == '/' || !strstr(spelt, "..") ? path_clean(in->arena, spelt) : spelt;
        const Rule *rule = rules_naming(in->set, RULE_BIT(RULE_RPATH_DENY),
                                        (Strings){(const char *[]){spelt, clean}, 2, 2});
        if (!rule && only && !patterns_match_text(in->set->matcher, only->patterns, clean) &&
            (strstr(spelt, "..") || !patterns_match_text(in->set->matcher, only->patterns, spelt)))
            rule = only;
        if (rule)
            inspection_report(in, rule, NULL,
                              text_format(in->arena, "has \"%s\" in its run path", *entry))
                ->advice = "link it without that -rpath, or rewrite the run path when installing";
    }
}

static const char *danger_of(Arena *arena, const char *entry) {
    if (!*entry)
        return "an empty entry, which is the working directory,";
    if (search_is_relative(entry))
        return text_format(arena, "\"%s\", which starts at the working directory,", entry);
    /* CUDA's lib64/stubs/libcuda.so is for linking: each of its functions only returns an error. */
    if (text_equal(path_base(path_clean(arena, entry)), "stubs"))
        return text_format(arena, "\"%s\", a directory of stubs,", entry);
    return NULL;
}

void check_unsafe_rpath(Inspection *in) {
    const Found *file = &in->closure->subject->found;
    Strings entries = binary_run_path(in->arena, file->binary);
    entries.len -= cmake_padding(in->arena, file->path, entries);
    Strings dangers = {0};
    EACH (entry, entries) {
        /* musl skips an empty entry. */
        bool skipped = !**entry && in->closure->search.platform->musl;
        const char *danger = skipped ? NULL : danger_of(in->arena, *entry);
        if (!danger || strings_have(dangers, danger))
            continue;
        PUSH(in->arena, &dangers, danger);
        inspection_report(in, in->forbid, NULL,
                          text_format(in->arena, "has %s in its run path", danger))
            ->advice = **entry || *entries.at[entries.len - 1]
                           ? "link it without that entry, which \"drop-rpath\" can take out"
                           : "link it without the last colon; if CMake put that there, take the "
                             "file that \"cmake --install\" makes";
    }
}
