#include "base/text.h"
#include "judge/judge.h"
#include "needed/needed.h"
#include "needed/traits.h"
#include "os/file.h"
#include "packages/installed.h"

/* The packages in the prefix that own this library. Another prefix's may have the same names. */
static Packages conda_owners(const DependsCheck *check, Arena *scratch, const char *path) {
    Packages found = {0};
    Packages owners = owners_in_conda(check->owners, path);
    EACH (owner, owners)
        if (installed_find(scratch, check->installed, (*owner)->name) == *owner)
            PUSH(scratch, &found, *owner);
    return found;
}

void depends_note_use(DependsCheck *check, Packages owners) {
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
        Packages owners = conda_owners(check, scratch, (*loaded)->found.path);
        bool undecided = false;
        EACH (owner, owners) {
            const char *dependency = map_get(&check->installed->declared, (*owner)->name);
            undecided = undecided || (dependency && !known_is_runtime(dependency) &&
                                      !map_has(&check->used, dependency));
        }
        if (undecided && binding_uses(scratch, closure, closure->subject, *loaded).len)
            depends_note_use(check, owners);
    }
}

static bool lies_in_prefix(const DependsCheck *check, const Closure *closure, const char *path) {
    Store *store = &closure->search.loader->store;
    const char *real = path ? store_real_path(store, path) : NULL;
    const char *prefix = store_real_path(store, check->installed->prefix);
    return real && prefix && path_is_under(real, prefix);
}

/* One library that a file needs, or defers with no fall-back. */
typedef struct {
    const char *name;
    const char *path; /* NULL if it is not found */
    bool deferred;
} NeededLibrary;

void depends_advise_if_unused(Arena *scratch, const AuditedFile *file, Finding *finding) {
    const bool *unused = judge_unused_entries(scratch, file->closure, file->set);
    Dependencies dependencies = file->binary->dependencies;
    for (size_t i = 0; i < dependencies.len; i++) {
        if (!unused[i] || !text_equal(dependencies.at[i].name, finding->library))
            continue;
        PUSH(scratch, &finding->notes,
             "the file does not use that library, so no dependency is called for");
        finding->advice =
            text_format(scratch, "link it with --as-needed, or with \"drop %s\" in the rules",
                        library_stem(scratch, finding->library));
    }
}

static void report(Arena *scratch, AuditedFile *file, const Rule *rule, NeededLibrary edge,
                   Finding details) {
    Finding *finding =
        audited_file_report(scratch, file, FAULT_UNDECLARED, edge.name, details.predicate);
    finding->warning = rule->warn || edge.deferred;
    finding->rule = rule->origin;
    finding->library_path = details.library_path;
    finding->package = details.package;
    finding->advice = details.advice;
    if (!edge.deferred)
        depends_advise_if_unused(scratch, file, finding);
}

static Finding undeclared(const DependsCheck *check, Arena *scratch, NeededLibrary edge,
                          Packages owners) {
    const char *verb = edge.deferred ? "defers" : "needs";
    if (!owners.len)
        return (Finding){
            .predicate =
                text_format(scratch, "%s %s, which no package has installed", verb, edge.name),
            .advice = "install it with this package, or add a package that has it to the "
                      "recipe's run requirements",
        };
    const char *package = owners.at[0]->name;
    return (Finding){
        .package = package,
        .predicate = text_format(scratch, "%s %s from %s, which %s does not depend on", verb,
                                 edge.name, package, check->installed->package->name),
        .advice = text_format(scratch, "add %s to the recipe's run requirements", package),
    };
}

static void judge_edge(DependsCheck *check, Arena *scratch, AuditedFile *file, NeededLibrary edge) {
    const Closure *closure = file->closure;
    const RuleSet *set = file->set;
    Packages owners = conda_owners(check, scratch, edge.path);
    EACH (owner, owners)
        if (map_has(&check->installed->declared, (*owner)->name))
            return;
    /* One from nowhere is `missing`, and a needed one from elsewhere is `outside` already. */
    if (!edge.path ||
        rules_naming(set, RULE_BIT(RULE_SYSTEM), matcher_names(set->matcher, edge.name)))
        return;
    const Rule *rule = rules_forbidding(set, FAULT_UNDECLARED);
    if (rule && (owners.len || lies_in_prefix(check, closure, edge.path)))
        report(scratch, file, rule, edge, undeclared(check, scratch, edge, owners));
    else if (rule && edge.deferred)
        report(scratch, file, rule, edge,
               (Finding){
                   .library_path = edge.path,
                   .predicate = text_format(
                       scratch, "defers %s, which is found only outside the prefix", edge.name),
                   .advice = "add the package that has it to the recipe's run requirements",
               });
}

void depends_judge_file(DependsCheck *check, Arena *scratch, AuditedFile *file) {
    const Closure *closure = file->closure;
    Loaded *subject = closure->subject;
    check->files++;
    for (size_t i = 0; i < subject->needs.len; i++) {
        const Dependency *dependency = &subject->found.binary->dependencies.at[i];
        const char *path = subject->needs.at[i] ? subject->needs.at[i]->found.path : NULL;
        note_name(check, dependency->name);
        depends_note_use(check, conda_owners(check, scratch, path));
        if (dependency->kind != DEPENDENCY_AUXILIARY)
            judge_edge(check, scratch, file, (NeededLibrary){dependency->name, path, false});
    }
    EACH (entry, subject->found.binary->dlopen.entries) {
        const char *name = entry->sonames.at[0];
        if (entry->deferred && !entry->has_fallback)
            judge_edge(check, scratch, file,
                       (NeededLibrary){name, deferred_find(closure, subject, name).path, true});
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

/* For a library that is loaded late, or that a wrong run path misses. */
static void note_uses_by_name(DependsCheck *check) {
    Arena *arena = check->owners->arena;
    EACH (package, check->installed->all) {
        const char *dependency = map_get(&check->installed->declared, (*package)->name);
        for (size_t i = 0;
             dependency && !map_has(&check->used, dependency) && i < (*package)->files.len; i++)
            if (map_has(&check->wanted, unversioned(arena, (*package)->files.at[i])))
                map_add(arena, &check->used, dependency, NULL);
    }
}

static bool is_kept(const DependsCheck *check, const RuleSet *set, const Package *dependency) {
    Strings libraries = installed_libraries(check->owners->arena, dependency);
    EACH (library, libraries) {
        const Rule *rule = proposal_rule(set, matcher_names(set->matcher, path_base(*library)));
        if (rule && rule->kind != RULE_DROP)
            return true;
    }
    return false;
}

void depends_judge_surplus(DependsCheck *check, const RuleSet *set, Findings *findings) {
    Arena *arena = check->owners->arena;
    const Rule *rule = rules_forbidding(set, FAULT_SURPLUS);
    /* A package with no binary has its dependencies for the sake of others. */
    if (!rule || !check->files)
        return;
    note_uses_by_name(check);
    EACH (entry, check->installed->dependencies) {
        const Package *dependency = *entry;
        if (map_has(&check->used, dependency->name) || known_is_runtime(dependency->name) ||
            known_is_interpreter(dependency->name) ||
            map_has(&check->installed->siblings, dependency->name) ||
            is_kept(check, set, dependency))
            continue;
        Strings libraries = run_time_libraries(check, dependency);
        if (!libraries.len)
            continue;
        const char *name = dependency->name;
        strings_sort(libraries);
        PUSH(arena, findings,
             (Finding){
                 .file = check->installed->package->name,
                 .fault = FAULT_SURPLUS,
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
