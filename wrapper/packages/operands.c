/*
 * What `check` is given: files, directories and archives. A package or a DESTDIR is judged as on
 * its user's machine, which has the packages of this one but not the directories of the build.
 */
#include "base/text.h"
#include "check/audit.h"
#include "check/wheel.h"
#include "os/file.h"
#include "output/output.h"
#include "packages/installed.h"
#include "packages/owners.h"
#include "packages/package_audit.h"
#include "rules/rules.h"

/* The visitor for one package. */
typedef struct {
    Owners *owners;
    const Wheel *wheel;          /* or NULL */
    const DebianPackage *debian; /* or NULL */
} Release;

/* Where dpkg keeps no records, what lies in /usr/lib is taken for a package's. */
static bool is_packaged(const Release *release, Arena *scratch, const AuditedFile *file,
                        const char *path) {
    Store *store = &file->closure->search.loader->store;
    const char *real = store_real_path(store, path);
    Packages in_conda = owners_in_conda(release->owners, path);
    if (in_conda.len) {
        /* Each user's prefix has another path, so only a file in the same one can rely on it. */
        const char *prefix = path_dir(scratch, path_dir(scratch, in_conda.at[0]->record));
        const char *installed = store_installed_path(store, file->path);
        return installed && path_is_under(installed, prefix);
    }
    if (owners_has_dpkg(release->owners))
        return owners_name(release->owners, path);
    return real && (text_after(real, "/usr/lib") || text_after(real, "/lib"));
}

static bool is_builders(const Release *release, Arena *scratch, const AuditedFile *file,
                        const char *path) {
    return path && !search_is_staged(&file->closure->search, path) &&
           !is_packaged(release, scratch, file, path);
}

static void report_builders(const Release *release, Arena *scratch, AuditedFile *file,
                            const char *library, const char *what, const char *advice) {
    if (audited_file_has(file, FAULT_OUTSIDE, library))
        return;
    Finding *finding = audited_file_report(scratch, file, FAULT_OUTSIDE, library, what);
    finding->warning = !release->wheel;
    PUSH(scratch, &finding->notes,
         "that file belongs neither to this package nor to an installed one, so users will not "
         "have it");
    finding->advice = advice;
}

/* `system` says that users have the library, and `within` has decided where it may come from. */
static bool is_decided_by_rules(const RuleSet *set, const char *name) {
    Strings names = matcher_names(set->matcher, name);
    EACH (rule, set->rules)
        if (((*rule)->kind == RULE_WITHIN && !(*rule)->patterns.len) ||
            (((*rule)->kind == RULE_WITHIN || (*rule)->kind == RULE_SYSTEM) &&
             patterns_match(set->matcher, (*rule)->patterns, names)))
            return true;
    return false;
}

static void check_builders_paths(const Release *release, Arena *scratch, AuditedFile *file) {
    const Closure *closure = file->closure;
    /* A sysroot is the user's machine. */
    if (!closure || closure->search.loader->store.sysroot)
        return;
    const Loaded *subject = closure->subject;
    for (size_t i = 0; i < subject->needs.len; i++) {
        const char *name = file->binary->dependencies.at[i].name;
        Found found = subject->needs.at[i] ? subject->needs.at[i]->found : (Found){0};
        /* A symlink in the package may name the builder's file too. */
        const char *real = search_is_staged(&closure->search, found.path)
                               ? store_real_path(&closure->search.loader->store, found.path)
                               : NULL;
        bool by_files =
            found.by == FOUND_BY_RPATH || found.by == FOUND_BY_RUNPATH || found.by == FOUND_BY_PATH;
        const char *path = real ? real
                           : by_files && !search_is_relocatable(&closure->search, subject, name)
                               ? found.path
                               : NULL;
        if (is_builders(release, scratch, file, path) && !is_decided_by_rules(file->set, name))
            report_builders(
                release, scratch, file, name,
                text_format(scratch, "finds %s only as %s", path_base(name), path),
                "put the library in the package, with a run path that starts at $ORIGIN; or mark "
                "it \"system\" if users have it there");
    }
    const char *interpreter = file->binary->interpreter;
    if (interpreter && !platform_is_default_dir(path_dir(scratch, interpreter)) &&
        closure->interpreter &&
        is_builders(release, scratch, file, closure->interpreter->found.path))
        report_builders(
            release, scratch, file, interpreter,
            text_format(scratch, "has the interpreter %s", interpreter),
            "link it without its --dynamic-linker flag, or put that interpreter in the package");
}

static void visit(void *visitor, Arena *scratch, AuditedFile *file) {
    const Release *release = visitor;
    if (release->wheel && release->wheel->policy) {
        wheel_judge_file(release->wheel, scratch, file);
        return;
    }
    check_builders_paths(release, scratch, file);
    if (release->wheel)
        wheel_judge_file(release->wheel, scratch, file);
    if (release->debian)
        debian_judge_file(release->debian, scratch, file);
}

/* `lists` are the vendors' lists that the lines may name. */
static void add_rules(Arena *arena, AuditedTree *tree, const char *origin, const char *lines,
                      Map lists) {
    Rules *rules = rules_create(arena);
    rules->lists = lists;
    rules_add_text(rules, text_slice(arena, origin, strcspn(origin, ":")),
                   (Bytes){lines, strlen(lines)}, &(Error){.arena = arena});
    RuleList added = rules_select(arena, rules, NULL, NULL).rules;
    EACH (rule, added)
        PUSH(arena, &tree->rules, *rule);
}

static void add_glibc_floor(Arena *arena, AuditedTree *tree, const char *origin,
                            const char *floor) {
    if (!floor)
        return;
    tree->with_symbols = true;
    tree->target_system.versions = strings_of(arena, text_concat(arena, "GLIBC_", floor));
    add_rules(arena, tree, origin, text_concat(arena, "max-version GLIBC_", floor), (Map){0});
}

static void add_conda_rules(Audit *audit, const Unpacked *archive, AuditedTree *tree) {
    Arena *arena = audit->loader->store.arena;
    add_rules(arena, tree, "conda", KNOWN_DRIVER_RULE, audit->rules->lists);
    const char *index =
        archive->metadata ? path_join(arena, archive->metadata, "index.json") : NULL;
    Error error = {.arena = arena};
    if (index)
        add_glibc_floor(arena, tree, FLOOR_ORIGIN, conda_glibc_floor(index, &error));
    if (error.message)
        PUSH(arena, &audit->errors,
             text_format(arena, "%s is damaged: its info/index.json %s", archive->path,
                         error.message));
}

static void audit_archive(Audit *audit, DebianSystem *system, const Unpacked *archive,
                          Strings *remarks) {
    Store *store = &audit->loader->store;
    Arena *arena = store->arena;
    Release release = {.owners = system->owners};
    AuditedTree tree = {strings_of(arena, archive->dir),
                        archives_layers(system->archives, archive, store), .visit = visit,
                        .visitor = &release};
    Wheel wheel;
    DebianPackage debian;
    if (archive->kind == PACKAGE_WHEEL) {
        wheel = wheel_open(arena, archive, &tree);
        release.wheel = &wheel;
        wheel_judge_symlinks(&wheel, audit);
    } else if (archive->kind == PACKAGE_DEB) {
        debian = debian_package(system, archive);
        release.debian = &debian;
        tree.machine = debian.machine;
        tree.with_symbols = true;
        add_glibc_floor(arena, &tree, DEBIAN_FLOOR_ORIGIN, debian.glibc_floor);
        if (!owners_has_dpkg(system->owners))
            strings_add_once(arena, remarks,
                             "dpkg has no records here, so libraries from this machine are not "
                             "held to the Depends of a .deb");
    } else if (archive->kind == PACKAGE_CONDA) {
        add_conda_rules(audit, archive, &tree);
    }
    Walk walk = audit_tree(audit, tree);
    if (archive->kind == PACKAGE_TAR && !store->sysroot &&
        roots_with_loader(arena, &walk, tree.paths))
        PUSH(arena, remarks,
             text_format(arena,
                         "%s has a loader of its own, but may take libraries from this machine; if "
                         "it is a root directory, give an empty directory as --sysroot",
                         archive->path));
}

/* dist/ is named for its wheels. In a tree of programs, an archive is somebody's data. */
static void take_archives_of_directories(Audit *audit, const Walk *walk, Strings dirs) {
    Arena *arena = audit->loader->store.arena;
    Strings bare = {0};
    for (size_t i = 0; audit->walk.foreign.len && i < dirs.len; i++) {
        const char *start = file_is_directory(dirs.at[i]) ? path_join(arena, dirs.at[i], "") : NULL;
        for (size_t j = 0; start && j < walk->files.len; j++)
            if (text_after(walk->files.at[j].path, start) && !walk->files.at[j].named &&
                !audit_is_excluded(audit, arena, walk->files.at[j].path, NULL))
                start = NULL;
        if (start)
            PUSH(arena, &bare, start);
    }
    Strings left = {0};
    EACH (path, audit->walk.foreign) {
        bool taken = false;
        EACH (start, bare)
            taken = taken || text_after(*path, *start);
        if (taken && magic_package_at(*path))
            strings_add_once(arena, &audit->archives, *path);
        else
            PUSH(arena, &left, *path);
    }
    audit->walk.foreign = left;
}

static void audit_files(Audit *audit, Owners *owners, Strings paths, Strings *remarks) {
    Store *store = &audit->loader->store;
    Release release = {.owners = owners};
    Walk walk = audit_tree(audit, (AuditedTree){paths, store->layers,
                                                .visit = store->layers.len ? visit : NULL,
                                                .visitor = &release});
    if (!store->layers.len)
        take_archives_of_directories(audit, &walk, paths);
    const char *root =
        store->sysroot || store->layers.len ? NULL : roots_with_loader(store->arena, &walk, paths);
    if (root)
        PUSH(store->arena, remarks,
             text_format(store->arena,
                         "%s has a loader of its own, but is judged with this machine's libraries; "
                         "if it is a root directory, add --sysroot %s",
                         root, root));
}

Strings operands_audit(Audit *audit, Owners *owners, Strings operands, Strings *remarks) {
    Arena *arena = audit->loader->store.arena;
    audit_files(audit, owners, operands, remarks);
    Archives archives = archives_unpack(&audit->loader->store, audit->archives);
    strings_append(arena, remarks, archives.remarks);
    strings_append(arena, &audit->errors, archives.errors);
    audit->unjudged += archives.errors.len;
    DebianSystem system = debian_system(owners, &archives);
    EACH (archive, archives.all)
        audit_archive(audit, &system, archive, remarks);
    audit_finish(audit, strings_summary(arena, operands, 1));
    /* A baseline compares these, so they cannot wait until they are printed. */
    EACH (finding, audit->findings) {
        finding->file = rename_paths(arena, archives.renames, finding->file);
        finding->predicate = rename_paths(arena, archives.renames, finding->predicate);
    }
    for (size_t i = 0; archives.all.len && i < audit->walk.files.len; i++)
        audit->walk.files.at[i].path =
            rename_paths(arena, archives.renames, audit->walk.files.at[i].path);
    return archives.renames;
}
