#include "packages/advice.h"

#include "base/path.h"
#include "loader/binding.h"
#include "packages/known.h"
#include "packages/spec.h"
#include "rules/pattern.h"

#include <strings.h>

enum { PACKAGES_SHOWN = 3 };

/* "z" for libz.so.1. */
static const char *link_name(Arena *arena, const char *library) {
    const char *stem = library_stem(arena, library);
    return text_after(stem, "lib") ? stem + strlen("lib") : stem;
}

static bool is_declared(const Recipe *recipe, const char *package) {
    return map_has(&recipe->installed->declared, package);
}

/* The package whose file asks for the finding's library. */
static const Package *asking_package(const Recipe *recipe, const Finding *finding) {
    if (finding->chain.len <= 2)
        return recipe->installed->package;
    const char *name = path_base(finding->chain.at[finding->chain.len - 2]);
    EACH (package, recipe->installed->all)
        EACH (file, (*package)->files)
            if (text_equal(path_base(*file), name))
                return *package;
    return recipe->installed->package;
}

static bool is_installed(const Recipe *recipe, const char *name) {
    EACH (package, recipe->installed->all)
        if (!strcasecmp((*package)->name, name))
            return true;
    return false;
}

static void add_uninstalled(const Recipe *recipe, const Package *package, Strings *names) {
    Arena *arena = recipe->owners->arena;
    EACH (text, package->depends) {
        const char *name = spec_parse(arena, *text).name;
        /* A virtual package, such as __glibc, stands for the machine and has no record. */
        if (*name && !text_after(name, "__") && !is_installed(recipe, name))
            strings_add_once(arena, names, name);
    }
}

/* Of the package and of the one that asks, as after "conda install --no-deps". */
static Strings uninstalled_dependencies(const Recipe *recipe, const Finding *finding) {
    Strings names = {0};
    add_uninstalled(recipe, recipe->installed->package, &names);
    add_uninstalled(recipe, asking_package(recipe, finding), &names);
    return names;
}

/* Any of them may have what is lacking, and then the recipe needs no edit. */
static void advise_install_first(const Recipe *recipe, Finding *finding) {
    Arena *arena = recipe->owners->arena;
    Strings names = uninstalled_dependencies(recipe, finding);
    if (names.len)
        finding->advice = text_format(
            arena,
            "first install %s, which %s declared but not in the prefix; if that does not help, %s",
            strings_summary(arena, names, PACKAGES_SHOWN), names.len > 1 ? "are" : "is",
            finding->advice);
}

/*
 * No record says what a package that is not installed would hold, so the names have to tell:
 * cuda-cudart has libcudart, nccl has libnccl, and xorg-libx11 has libX11.
 */
static const char *optional_owner(const Recipe *recipe, const Finding *finding) {
    Arena *arena = recipe->owners->arena;
    Strings optional = installed_optional(arena, asking_package(recipe, finding));
    Strings uninstalled = uninstalled_dependencies(recipe, finding);
    EACH (package, optional) {
        if (is_declared(recipe, *package) || strings_have(uninstalled, *package))
            continue;
        const char *word = strrchr(*package, '-') ? strrchr(*package, '-') + 1 : *package;
        if (finding->package
                ? text_equal(finding->package, *package)
                : !strcasecmp(link_name(arena, word), link_name(arena, finding->library)))
            return *package;
    }
    return NULL;
}

static bool advise_optional(const Recipe *recipe, Finding *finding) {
    Arena *arena = recipe->owners->arena;
    const char *package = optional_owner(recipe, finding);
    if (!package)
        return false;
    finding->warning = true;
    finding->advice = text_format(arena,
                                  "%s is an optional dependency; if this file must always load, "
                                  "add it to the recipe's run requirements",
                                  package);
    return true;
}

static void advise_undeclared(const Recipe *recipe, Finding *finding) {
    if (finding->package)
        advise_optional(recipe, finding);
    else
        advise_install_first(recipe, finding);
}

static bool advise_run_path(const Recipe *recipe, Finding *finding, const Package *package) {
    Arena *arena = recipe->owners->arena;
    EACH (file, package->files) {
        if (!text_equal(path_base(*file), finding->library))
            continue;
        const Binary *binary = store_binary(&recipe->loader->store,
                                            path_join(arena, recipe->installed->prefix, *file));
        /* A stub is for the linker, and crashes a program that loads it. */
        if (!binary || !binary_is_dynamic(binary) || strstr(*file, "/stubs/") ||
            strstr(*file, "/sysroot/"))
            continue;
        finding->advice = text_format(
            arena, "link it with -Wl,-rpath,$PREFIX/%s in the recipe's build script%s",
            path_dir(arena, *file),
            is_declared(recipe, package->name)
                ? ""
                : text_format(arena, ", and add %s to its run requirements", package->name));
        return true;
    }
    return false;
}

static bool advise_pin(const Recipe *recipe, Finding *finding, const Package *package) {
    Arena *arena = recipe->owners->arena;
    const char *stem = text_format(arena, "lib%s.so.", link_name(arena, finding->library));
    Strings libraries = installed_libraries(arena, package);
    strings_sort(libraries);
    EACH (library, libraries) {
        if (!text_after(path_base(*library), stem))
            continue;
        if (text_equal(path_base(*library), finding->library))
            return false;
        finding->advice = text_format(arena,
                                      "%s has %s instead; in the recipe's run requirements, pin %s "
                                      "to the version that this was built with",
                                      package->name, path_base(*library), package->name);
        return true;
    }
    return false;
}

static const char *advice_for_owner(const Recipe *recipe, const Finding *finding,
                                    const char *owner) {
    Arena *arena = recipe->owners->arena;
    if (strings_have(uninstalled_dependencies(recipe, finding), owner))
        return text_format(arena, "install %s, which is declared but not in the prefix", owner);
    if (is_declared(recipe, owner))
        return text_format(
            arena,
            "%s is declared, but does not supply %s; install it again, or choose another build",
            owner, finding->library);
    return text_format(arena, "add %s to the recipe's run requirements", owner);
}

/* The library was not found, or only outside the prefix. */
static void advise_absent(const Recipe *recipe, Finding *finding) {
    Arena *arena = recipe->owners->arena;
    if (strchr(finding->library, '/') || advise_optional(recipe, finding))
        return;
    EACH (package, recipe->installed->all)
        if (advise_run_path(recipe, finding, *package))
            return;
    EACH (package, recipe->installed->dependencies)
        if (advise_pin(recipe, finding, *package))
            return;
    const char *known = known_package_of(finding->library);
    if (known && !text_equal(known, recipe->installed->package->name)) {
        finding->advice = advice_for_owner(recipe, finding, known);
        return;
    }
    finding->advice = text_format(arena,
                                  "mark it \"system\" if it comes with the machine, or else add "
                                  "the package that has %s to the recipe's run requirements",
                                  finding->library);
    advise_install_first(recipe, finding);
}

/* No edit of the recipe helps while the loader gives up at a file of that name. */
static void advise_missing(const Recipe *recipe, Finding *finding) {
    if (!finding->library_path)
        advise_absent(recipe, finding);
}

static void advise_floor(const Recipe *recipe, Finding *finding) {
    if (text_after(finding->rule, FLOOR_ORIGIN ":") && recipe->glibc_needed)
        finding->advice = text_format(recipe->owners->arena,
                                      "build it against sysroot %s, or add \"__glibc >=%s\" to the "
                                      "recipe's run requirements",
                                      recipe->installed->glibc_floor, recipe->glibc_needed);
}

/* Takes the symbols that `library` defines out of `lacking`, and returns whether there were any. */
static bool supplies(Arena *arena, const Binary *user, const Binary *library, Strings *lacking) {
    if (!library || library == user || library->kind != BINARY_LIBRARY ||
        !target_equal(library->target, user->target))
        return false;
    Strings left = {0};
    EACH (label, *lacking) {
        Symbol reference = symbol_named(*label, 0);
        if (!symbol_find_default(library->symbols, &reference))
            PUSH(arena, &left, *label);
    }
    bool any = left.len < lacking->len;
    *lacking = left;
    return any;
}

typedef struct {
    Strings lacking;
    Strings flags, packages;
} Remedy;

static void seek_in_glibc(const Recipe *recipe, const char *path, const Binary *user,
                          Remedy *remedy) {
    static const char *const parts[] = {"libm.so.6",  "libdl.so.2",   "libpthread.so.0",
                                        "librt.so.1", "libutil.so.1", "libresolv.so.2"};
    Arena *arena = recipe->owners->arena;
    const Closure *closure = closure_load(arena, recipe->loader, path, user);
    for (size_t i = 0; i < COUNT(parts); i++)
        if (supplies(arena, user,
                     search_at_run_time(&closure->search, closure->subject, parts[i]).binary,
                     &remedy->lacking))
            PUSH(arena, &remedy->flags, text_format(arena, "-l%s", link_name(arena, parts[i])));
}

static void seek_in_package(const Recipe *recipe, const Package *package, const Binary *user,
                            Remedy *remedy) {
    Arena *arena = recipe->owners->arena;
    Strings files = remedy->lacking.len ? installed_libraries(arena, package) : (Strings){0};
    EACH (file, files) {
        const Binary *library = store_binary(&recipe->loader->store,
                                             path_join(arena, recipe->installed->prefix, *file));
        if (!supplies(arena, user, library, &remedy->lacking))
            continue;
        PUSH(arena, &remedy->flags, text_format(arena, "-l%s", link_name(arena, *file)));
        if (!is_declared(recipe, package->name))
            strings_add_once(arena, &remedy->packages, package->name);
    }
}

static void advise_link(const Recipe *recipe, Finding *finding, const char *path) {
    Arena *arena = recipe->owners->arena;
    const Binary *user = store_binary(&recipe->loader->store, path);
    const char *what = finding->library ? finding->library : "it";
    Remedy remedy = {.lacking = finding->symbols};
    seek_in_glibc(recipe, path, user, &remedy);
    /* Sanitizers and allocators define the names of others, so the declared come first. */
    EACH (package, recipe->installed->all)
        if (is_declared(recipe, (*package)->name) && !known_is_runtime((*package)->name))
            seek_in_package(recipe, *package, user, &remedy);
    EACH (package, recipe->installed->all)
        seek_in_package(recipe, *package, user, &remedy);
    /* A warning's own advice may say that an absent library could define them. */
    if (remedy.lacking.len && finding->warning)
        return;
    if (remedy.lacking.len)
        finding->advice = text_format(
            arena,
            "if %s is a plugin, name its \"host\"; or else link it with a library that defines %s "
            "in the recipe's build script, and add that library's package to its requirements",
            what, strings_summary(arena, remedy.lacking, 1));
    else
        finding->advice = text_format(
            arena, "link %s with %s in the recipe's build script%s", what,
            strings_join(arena, remedy.flags, " "),
            remedy.packages.len ? text_format(arena, ", and add %s to its run requirements",
                                              strings_join(arena, remedy.packages, " and "))
                                : "");
    if (remedy.lacking.len)
        advise_install_first(recipe, finding);
}

/* The package that owns the finding's library, unless that is the one being judged. */
static const char *other_owner(const Recipe *recipe, const Finding *finding) {
    const char *owner = owners_name(recipe->owners, finding->library_path);
    return text_equal(owner, recipe->installed->package->name) ? NULL : owner;
}

static void advise_undefined(const Recipe *recipe, Finding *finding) {
    const char *owner = other_owner(recipe, finding);
    if (owner)
        finding->advice = text_format(recipe->owners->arena,
                                      "define them here if they are callbacks; or else choose "
                                      "another build of %s in the recipe's run requirements",
                                      owner);
    else
        advise_link(recipe, finding, finding->library_path ? finding->library_path : finding->file);
}

static void advise_version(const Recipe *recipe, Finding *finding) {
    const char *owner = other_owner(recipe, finding);
    EACH (package, recipe->installed->all)
        if (text_equal(owner, (*package)->name))
            finding->advice = text_format(recipe->owners->arena,
                                          "in the recipe's run requirements, ask for at least the "
                                          "%s that this was built with",
                                          owner);
}

static void advise_rpath(const Recipe *recipe, Finding *finding) {
    (void)recipe;
    finding->advice = "link it without that -rpath in the recipe's build script";
}

static void advise_unmatched(const Recipe *recipe, Finding *finding) {
    finding->file = recipe->installed->package->name;
    finding->chain = strings_of(recipe->owners->arena, finding->file);
    if (text_equal(finding->rule, "default"))
        finding->advice = "\"tolerate unmatched\" if it is meant to have none; or else make the "
                          "recipe's build script install into $PREFIX";
}

static const struct {
    const char *fault;
    void (*advise)(const Recipe *recipe, Finding *finding);
} advisers[] = {
    {"missing", advise_missing},     {"outside", advise_absent},
    {"rpath", advise_rpath},         {"too-new", advise_floor},
    {"undefined", advise_undefined}, {"undeclared", advise_undeclared},
    {"unmatched", advise_unmatched}, {"unsafe-rpath", advise_rpath},
    {"version", advise_version},
};

void recipe_advise(const Recipe *recipe, Finding *finding) {
    for (size_t i = 0; i < COUNT(advisers) && !finding->advice_is_final; i++)
        if (text_equal(advisers[i].fault, finding->fault))
            advisers[i].advise(recipe, finding);
}
