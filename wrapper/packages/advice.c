#include "base/text.h"
#include "judge/judge.h"
#include "loader/closure.h"
#include "packages/installed.h"
#include "packages/owners.h"
#include "rules/pattern.h"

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
    const Claim *claim = owners_claims(recipe->owners, recipe->installed->prefix, name);
    return claim ? claim->package : recipe->installed->package;
}

typedef struct {
    /* Its dependencies and the judged package's, as after "conda install --no-deps". */
    Strings uninstalled;
    Map is_uninstalled;
    Map optional, optional_by_library; /* to the names of its optional dependencies */
} RequestingPackage;

static void add_uninstalled(const Recipe *recipe, const Package *package,
                            RequestingPackage *asker) {
    Arena *arena = recipe->owners->arena;
    EACH (text, package->depends) {
        Spec spec = spec_parse(arena, *text);
        /* A virtual package, such as __glibc, stands for the machine and has no record. */
        if (*spec.name && !text_after(spec.name, "__") && !spec.conditional &&
            !installed_find(arena, recipe->installed, spec.name) &&
            map_add(arena, &asker->is_uninstalled, spec.name, NULL))
            PUSH(arena, &asker->uninstalled, spec.name);
    }
}

/*
 * No record says what a package that is not installed would hold, so the names have to tell:
 * cuda-cudart has libcudart, nccl has libnccl, and xorg-libx11 has libX11.
 */
static void add_optional(const Recipe *recipe, const Package *package, RequestingPackage *asker) {
    Arena *arena = recipe->owners->arena;
    Strings optional = installed_optional(arena, package);
    EACH (entry, optional) {
        char *name = text_copy(arena, *entry);
        if (is_declared(recipe, name) || map_has(&asker->is_uninstalled, name))
            continue;
        const char *word = strrchr(name, '-') ? strrchr(name, '-') + 1 : name;
        map_add(arena, &asker->optional, name, name);
        map_add(arena, &asker->optional_by_library, installed_key(arena, link_name(arena, word)),
                name);
    }
}

static const RequestingPackage *asker_of(Recipe *recipe, const Finding *finding) {
    Arena *arena = recipe->owners->arena;
    const Package *package = asking_package(recipe, finding);
    RequestingPackage *asker = map_get(&recipe->askers, package->name);
    if (!asker) {
        asker = NEW(arena, RequestingPackage);
        add_uninstalled(recipe, recipe->installed->package, asker);
        add_uninstalled(recipe, package, asker);
        add_optional(recipe, package, asker);
        map_put(arena, &recipe->askers, package->name, asker);
    }
    return asker;
}

/* Any of them may have what is lacking, and then the recipe needs no edit. */
static void advise_install_first(Recipe *recipe, Finding *finding) {
    Arena *arena = recipe->owners->arena;
    Strings names = asker_of(recipe, finding)->uninstalled;
    if (names.len)
        finding->advice = text_format(
            arena,
            "first install %s, which %s declared but not in the prefix; if that does not help, %s",
            strings_summary(arena, names, PACKAGES_SHOWN), names.len > 1 ? "are" : "is",
            finding->advice);
}

static bool advise_optional(Recipe *recipe, Finding *finding) {
    Arena *arena = recipe->owners->arena;
    const RequestingPackage *asker = asker_of(recipe, finding);
    const char *package = finding->package
                              ? map_get(&asker->optional, finding->package)
                              : map_get(&asker->optional_by_library,
                                        installed_key(arena, link_name(arena, finding->library)));
    if (!package)
        return false;
    finding->warning = true;
    finding->advice = text_format(arena,
                                  "%s is an optional dependency; if this file must always load, "
                                  "add it to the recipe's run requirements",
                                  package);
    return true;
}

static bool advise_run_path(const Recipe *recipe, Finding *finding) {
    Arena *arena = recipe->owners->arena;
    const char *prefix = recipe->installed->prefix;
    for (const Claim *claim = owners_claims(recipe->owners, prefix, finding->library); claim;
         claim = claim->next) {
        const Package *package = claim->package;
        const char *file = claim->file;
        const Binary *binary = store_binary(&recipe->loader->store, path_join(arena, prefix, file));
        /* A stub is for the linker, and crashes a program that loads it. */
        if (!binary || !binary_is_dynamic(binary) || strstr(file, "/stubs/") ||
            strstr(file, "/sysroot/"))
            continue;
        finding->advice = text_format(
            arena, "link it with -Wl,-rpath,$PREFIX/%s in the recipe's build script%s",
            path_dir(arena, file),
            is_declared(recipe, package->name)
                ? ""
                : text_format(arena, ", and add %s to its run requirements", package->name));
        return true;
    }
    return false;
}

static void index_releases(Recipe *recipe) {
    Arena *arena = recipe->owners->arena;
    EACH (package, recipe->installed->dependencies) {
        Strings libraries = installed_libraries(arena, *package);
        strings_sort(libraries);
        EACH (library, libraries) {
            if (!strstr(*library, ".so."))
                continue;
            Claim *claim = NEW(arena, Claim);
            *claim = (Claim){*package, path_base(*library), NULL};
            map_add(arena, &recipe->releases, link_name(arena, *library), claim);
        }
    }
}

static bool advise_pin(const Recipe *recipe, Finding *finding) {
    Arena *arena = recipe->owners->arena;
    const Claim *other = map_get(&recipe->releases, link_name(arena, finding->library));
    if (!other || text_equal(other->file, finding->library))
        return false;
    finding->advice = text_format(arena,
                                  "%s has %s instead; in the recipe's run requirements, pin %s "
                                  "to the version that this was built with",
                                  other->package->name, other->file, other->package->name);
    return true;
}

static const char *advice_for_owner(Recipe *recipe, const Finding *finding, const char *owner) {
    Arena *arena = recipe->owners->arena;
    if (map_has(&asker_of(recipe, finding)->is_uninstalled, owner))
        return text_format(arena, "install %s, which is declared but not in the prefix", owner);
    if (is_declared(recipe, owner))
        return text_format(
            arena,
            "%s is declared, but does not supply %s; install it again, or choose another build",
            owner, finding->library);
    return text_format(arena, "add %s to the recipe's run requirements", owner);
}

/* The library was not found, or only outside the prefix. */
static void advise_absent(Recipe *recipe, Finding *finding) {
    Arena *arena = recipe->owners->arena;
    if (strchr(finding->library, '/') || advise_optional(recipe, finding) ||
        advise_run_path(recipe, finding) || advise_pin(recipe, finding))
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

static void advise_undeclared(Recipe *recipe, Finding *finding) {
    if (finding->library_path)
        advise_absent(recipe, finding);
    else if (finding->package)
        advise_optional(recipe, finding);
    else
        advise_install_first(recipe, finding);
}

/* No edit of the recipe helps while the loader gives up at a file of that name. */
static void advise_missing(Recipe *recipe, Finding *finding) {
    if (!finding->library_path)
        advise_absent(recipe, finding);
}

static void advise_floor(Recipe *recipe, Finding *finding) {
    if (text_after(finding->rule, FLOOR_ORIGIN ":") && recipe->glibc_needed)
        finding->advice = text_format(recipe->owners->arena,
                                      "build it against sysroot %s, or add \"__glibc >=%s\" to the "
                                      "recipe's run requirements",
                                      recipe->installed->glibc_floor, recipe->glibc_needed);
}

typedef struct {
    Strings lacking;
    Strings flags, packages;
} Remedy;

static void add_flag(Arena *arena, Remedy *remedy, const char *library) {
    strings_add_once(arena, &remedy->flags, text_concat(arena, "-l", link_name(arena, library)));
}

static void seek_in_glibc(const Recipe *recipe, const char *path, const Binary *user,
                          Remedy *remedy) {
    Arena *arena = recipe->owners->arena;
    const Closure *closure = closure_load(arena, recipe->loader, path, user);
    Strings left = {0};
    EACH (name, remedy->lacking) {
        const char *flag = judge_glibc_link_flag(closure, *name);
        if (flag)
            strings_add_once(arena, &remedy->flags, flag);
        else
            PUSH(arena, &left, *name);
    }
    remedy->lacking = left;
}

static void seek_in_prefix(Recipe *recipe, const Binary *user, Remedy *remedy) {
    Arena *arena = recipe->owners->arena;
    Strings left = {0};
    EACH (name, remedy->lacking) {
        const Definer *definer = definers_find(&recipe->definers, user, *name);
        if (!definer) {
            PUSH(arena, &left, *name);
            continue;
        }
        add_flag(arena, remedy, definer->file);
        PUSH(arena, &recipe->to_link, definer->package);
        if (!is_declared(recipe, definer->package->name))
            strings_add_once(arena, &remedy->packages, definer->package->name);
    }
    remedy->lacking = left;
}

static void advise_link(Recipe *recipe, Finding *finding, const char *path) {
    Arena *arena = recipe->owners->arena;
    const Binary *user = store_binary(&recipe->loader->store, path);
    const char *what = finding->library ? finding->library : "it";
    Remedy remedy = {.lacking = finding->symbols};
    seek_in_glibc(recipe, path, user, &remedy);
    seek_in_prefix(recipe, user, &remedy);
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

static void advise_undefined(Recipe *recipe, Finding *finding) {
    const char *owner = other_owner(recipe, finding);
    if (owner)
        finding->advice = text_format(recipe->owners->arena,
                                      "define them here if they are callbacks; or else choose "
                                      "another build of %s in the recipe's run requirements",
                                      owner);
    else
        advise_link(recipe, finding, finding->library_path ? finding->library_path : finding->file);
}

static void advise_version(Recipe *recipe, Finding *finding) {
    const char *owner = other_owner(recipe, finding);
    if (owner && installed_find(recipe->owners->arena, recipe->installed, owner))
        finding->advice = text_format(recipe->owners->arena,
                                      "in the recipe's run requirements, ask for at least the "
                                      "%s that this was built with",
                                      owner);
}

static void advise_rpath(Recipe *recipe, Finding *finding) {
    (void)recipe;
    finding->advice = "link it without that -rpath in the recipe's build script";
}

static void advise_unmatched(Recipe *recipe, Finding *finding) {
    finding->file = recipe->installed->package->name;
    finding->chain = strings_of(recipe->owners->arena, finding->file);
    if (text_equal(finding->rule, "default"))
        finding->advice = "\"tolerate unmatched\" if it is meant to have none; or else make the "
                          "recipe's build script install into $PREFIX";
}

static const struct {
    Fault fault;
    void (*advise)(Recipe *recipe, Finding *finding);
} advisers[] = {
    {FAULT_MISSING, advise_missing},     {FAULT_OUTSIDE, advise_absent},
    {FAULT_RPATH, advise_rpath},         {FAULT_TOO_NEW, advise_floor},
    {FAULT_UNDEFINED, advise_undefined}, {FAULT_UNDECLARED, advise_undeclared},
    {FAULT_UNMATCHED, advise_unmatched}, {FAULT_UNSAFE_RPATH, advise_rpath},
    {FAULT_VERSION, advise_version},
};

Packages recipe_advise(Recipe *recipe, Findings findings) {
    Strings undefined = {0};
    EACH (finding, findings)
        if (finding->fault == FAULT_UNDEFINED)
            strings_append(recipe->owners->arena, &undefined, finding->symbols);
    recipe->definers = definers_open(&recipe->loader->store, recipe->installed, undefined);
    if (findings.len)
        index_releases(recipe);
    EACH (finding, findings)
        for (size_t i = 0; i < COUNT(advisers) && !finding->advice_is_final; i++)
            if (advisers[i].fault == finding->fault)
                advisers[i].advise(recipe, finding);
    return recipe->to_link;
}
