#include "packages/depends.h"

#include "base/path.h"
#include "needed/proposal.h"
#include "needed/traits.h"
#include "os/file.h"
#include "packages/known.h"

/* The packages in the prefix that own this library. Debian's may have the same names. */
static Packages conda_owners(const DependsCheck *check, Arena *scratch, const Loaded *library) {
    Packages found = {0};
    Packages owners = owners_of(check->owners, library->found.path);
    EACH (owner, owners)
        EACH (package, check->installed->all)
            if (*owner == *package)
                PUSH(scratch, &found, *owner);
    return found;
}

static void note_use(DependsCheck *check, Packages owners) {
    EACH (owner, owners) {
        const char *dependency = map_get(&check->installed->declared, (*owner)->name);
        if (dependency)
            map_add(check->owners->arena, &check->used, dependency, NULL);
    }
}

/* libz.so for lib/libz.so.1: a dependency with another version of a library is not surplus. */
static const char *unversioned(Arena *arena, const char *library) {
    const char *name = path_base(library);
    const char *suffix = strstr(name, ".so.");
    return suffix ? text_slice(arena, name, (size_t)(suffix - name) + strlen(".so")) : name;
}

static void note_name(DependsCheck *check, const char *library) {
    Arena *arena = check->owners->arena;
    map_add(arena, &check->wanted, text_copy(arena, unversioned(arena, library)), NULL);
}

static void note_late_loads(DependsCheck *check, Arena *scratch, const Closure *closure) {
    const Loaded *file = closure->subject;
    EACH (entry, file->found.binary->dlopen.entries)
        EACH (name, entry->sonames)
            note_name(check, *name);
    Strings names = loaded_calls_dlopen(file)
                        ? constants_libraries(scratch, traits_constants(closure, file))
                        : (Strings){0};
    EACH (name, names)
        note_name(check, *name);
}

/* A file may take symbols from a library that only another one needs, or from its host. */
static void note_indirect_uses(DependsCheck *check, Arena *scratch, const Closure *closure) {
    EACH (loaded, closure->order) {
        Packages owners = conda_owners(check, scratch, *loaded);
        bool undecided = false;
        EACH (owner, owners) {
            const char *dependency = map_get(&check->installed->declared, (*owner)->name);
            undecided = undecided || (dependency && !known_is_runtime(dependency) &&
                                      !map_has(&check->used, dependency));
        }
        if (undecided && binding_uses(scratch, closure, closure->subject, *loaded).len)
            note_use(check, owners);
    }
}

static bool lies_in_prefix(const DependsCheck *check, const Closure *closure, const char *path) {
    Store *store = &closure->search.loader->store;
    const char *real = path ? store_real_path(store, path) : NULL;
    const char *prefix = store_real_path(store, check->installed->prefix);
    return real && prefix && path_is_under(real, prefix);
}

static void report_undeclared(DependsCheck *check, Arena *scratch, const Closure *closure,
                              const Rule *rule, const char *name, Packages owners) {
    const char *file = closure->subject->found.path;
    const char *package = owners.len ? owners.at[0]->name : NULL;
    Finding finding = {
        .file = text_copy(check->owners->arena, file),
        .fault = "undeclared",
        .warning = rule->warn,
        .library = name,
        .package = package,
        .chain = {(const char *[]){file, name}, 2, 2},
        .rule = rule->origin,
        .predicate = package
                         ? text_format(scratch, "needs %s from %s, which %s does not depend on",
                                       name, package, check->installed->package->name)
                         : text_format(scratch, "needs %s, which no package has installed", name),
        .advice = package ? text_format(scratch, "add %s to the recipe's run requirements", package)
                          : "install it with this package, or add a package that has it to the "
                            "recipe's run requirements",
    };
    PUSH(check->owners->arena, check->findings, finding_copy(check->owners->arena, &finding));
}

void depends_judge_file(DependsCheck *check, Arena *scratch, const Closure *closure,
                        const RuleSet *set) {
    const Rule *rule = rules_forbidding(set, "undeclared");
    const Loaded *subject = closure->subject;
    check->files++;
    for (size_t i = 0; i < subject->needs.len; i++) {
        const Dependency *dependency = &subject->found.binary->dependencies.at[i];
        const Loaded *library = subject->needs.at[i];
        note_name(check, dependency->name);
        if (!library)
            continue;
        Packages owners = conda_owners(check, scratch, library);
        note_use(check, owners);
        bool declared = false;
        EACH (owner, owners)
            declared = declared || map_has(&check->installed->declared, (*owner)->name);
        /* One from elsewhere is `outside`, and one from nowhere is `missing`. */
        if (rule && !declared && dependency->kind != DEPENDENCY_AUXILIARY &&
            (owners.len || lies_in_prefix(check, closure, library->found.path)) &&
            !rules_naming(set, RULE_BIT(RULE_SYSTEM),
                          matcher_names(set->matcher, dependency->name)))
            report_undeclared(check, scratch, closure, rule, dependency->name, owners);
    }
    note_late_loads(check, scratch, closure);
    note_indirect_uses(check, scratch, closure);
}

/* zlib has only the symlink libz.so, for the linker. The library is libzlib's. */
static Strings run_time_libraries(const DependsCheck *check, const Package *package) {
    Arena *arena = check->owners->arena;
    Strings names = {0};
    Strings files = installed_libraries(arena, package);
    EACH (file, files)
        if (!text_ends(*file, ".so") ||
            !file_link_target(arena, path_join(arena, check->installed->prefix, *file)))
            strings_add_once(arena, &names, unversioned(arena, *file));
    return names;
}

/* By name too, for a library that is loaded late, that a wrong run path misses, or that is kept. */
static bool is_used(const DependsCheck *check, const RuleSet *set, const Package *dependency) {
    if (map_has(&check->used, dependency->name))
        return true;
    EACH (package, check->installed->all) {
        if (!text_equal(map_get(&check->installed->declared, (*package)->name), dependency->name))
            continue;
        EACH (file, (*package)->files)
            if (map_has(&check->wanted, unversioned(check->owners->arena, *file)))
                return true;
    }
    Strings libraries = installed_libraries(check->owners->arena, dependency);
    EACH (library, libraries) {
        const Rule *rule = proposal_rule(set, matcher_names(set->matcher, path_base(*library)));
        if (rule && rule->kind != RULE_DROP)
            return true;
    }
    return false;
}

void depends_judge_surplus(DependsCheck *check, const RuleSet *set) {
    Arena *arena = check->owners->arena;
    const Rule *rule = rules_forbidding(set, "surplus");
    /* A package with no binary has its dependencies for the sake of others. */
    if (!rule || !check->files)
        return;
    EACH (entry, check->installed->dependencies) {
        const Package *dependency = *entry;
        Strings libraries = run_time_libraries(check, dependency);
        if (!libraries.len || known_is_runtime(dependency->name) ||
            known_is_interpreter(dependency->name) ||
            installed_is_sibling(arena, check->installed, dependency) ||
            is_used(check, set, dependency))
            continue;
        const char *name = dependency->name;
        strings_sort(libraries);
        PUSH(arena, check->findings,
             (Finding){
                 .file = check->installed->package->name,
                 .fault = "surplus",
                 .warning = rule->warn,
                 .package = name,
                 .rule = rule->origin,
                 .predicate =
                     text_format(arena, "depends on %s, and uses none of its libraries", name),
                 .notes = strings_of(arena, text_format(arena,
                                                        "it has %s; \"keep\" one that is loaded "
                                                        "with dlopen",
                                                        strings_summary(arena, libraries, 2))),
                 .advice = text_format(arena,
                                       "take %s out of the recipe's run requirements, or if a host "
                                       "requirement adds it, name it in ignore_run_exports",
                                       name),
             });
    }
}
