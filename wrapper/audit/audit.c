#include "audit/audit.h"

#include "base/path.h"
#include "host/environment.h"
#include "host/file.h"
#include "host/sysroot.h"
#include "report/message.h"

#include <unistd.h>

enum { BATCH = 512 };

static void add_error(Audit *audit, const char *message) {
    Arena *arena = audit->loader->store.arena;
    if (map_has(&audit->reported, message))
        return;
    message = text_copy(arena, message);
    map_put(arena, &audit->reported, message, NULL);
    PUSH(arena, &audit->errors, message);
}

static bool is_loadable(Audit *audit, const char *path) {
    const Binary *binary = store_binary(&audit->loader->store, path);
    return binary && binary_is_dynamic(binary);
}

static const char *find_among_files(Audit *audit, const char *name) {
    Arena *arena = audit->loader->store.arena;
    for (size_t i = audit->by_name.len ? 0 : audit->walk.files.len; i-- > 0;) {
        WalkedFile *file = &audit->walk.files.at[i];
        const Binary *binary = store_binary(&audit->loader->store, file->path);
        Strings names = library_names(arena, file->path);
        if (binary && binary_is_dynamic(binary))
            EACH (each, names)
                map_put(arena, &audit->by_name, *each, file);
    }
    const WalkedFile *file = map_get(&audit->by_name, name);
    return file ? file->path : NULL;
}

static const char *find_host(Audit *audit, const Rule *rule, const Closure *alone) {
    Arena *arena = alone->search.arena;
    const char *origin = search_origin(&alone->search, alone->subject);
    const char *rest = text_after(rule->path, "$ORIGIN");
    const char *path = rest ? text_format(arena, "%s%s", origin, rest)
                            : sysroot_place_either(arena, audit->loader->store.sysroot, rule->path);
    if (is_loadable(audit, path))
        return path;
    if (strchr(rule->name, '/'))
        return NULL;
    /* Plugins lie beside their host, or in a directory below it. */
    for (int up = 0; up < 3; up++, origin = path_dir(arena, origin))
        if (is_loadable(audit, path = path_join(arena, origin, rule->name)))
            return path;
    path = find_among_files(audit, rule->name);
    return path ? path : search_library(&alone->search, alone->subject, rule->name).path;
}

static const Closure *load(Audit *audit, Arena *arena, const RuleSet *set, const char *path,
                           const Binary *binary) {
    const Closure *alone = closure_load(arena, audit->loader, path, binary);
    const Rule *rule = rules_last(set, RULE_BIT(RULE_HOST));
    if (!rule)
        return alone;
    const char *host = find_host(audit, rule, alone);
    if (!host) {
        add_error(audit,
                  text_format(arena, "%s: the host %s is not found, or is not a dynamic ELF file",
                              rule->origin, rule->name));
        return NULL;
    }
    Closure *closure =
        closure_load(arena, audit->loader, host, store_binary(&audit->loader->store, host));
    closure_add_plugin(closure, path, binary);
    return closure;
}

static void judge_file(Audit *audit, Arena *scratch, const char *path, const Binary *binary) {
    Arena *arena = audit->loader->store.arena;
    if (!audit->directory)
        audit->directory = file_absolute(arena, ".");
    RuleSet set = rules_select(scratch, audit->rules,
                               path_clean(scratch, path_from(scratch, audit->directory, path)),
                               binary->soname);
    const Closure *closure = load(audit, scratch, &set, path, binary);
    if (!closure)
        return;
    const char *problem = closure_problem(scratch, closure);
    Findings findings = closure->too_large ? (Findings){0} : judge(scratch, closure, &set, false);
    EACH (finding, findings) {
        finding->file = path;
        PUSH(arena, &audit->findings, finding_copy(arena, finding));
    }
    if (audit->visit && !closure->too_large)
        audit->visit(audit->visitor, scratch, closure, &set);
    if (!problem)
        problem = set.matcher->error.message;
    if (problem)
        add_error(audit, problem);
    else
        audit->checked++;
}

static void audit_file(Audit *audit, const WalkedFile *file) {
    const Binary *binary = store_binary(&audit->loader->store, file->path);
    Arena scratch = {0};
    if (binary_is_dynamic(binary))
        judge_file(audit, &scratch, file->path, binary);
    else if (binary->kind == BINARY_STATIC)
        audit->checked++;
    else if (binary_is_unjudgeable(binary, file->named && !audit->listed))
        add_error(audit, text_format(&scratch, "%s %s", file->path, binary->problem));
    arena_free(&scratch);
}

void audit_paths(Audit *audit, Strings paths) {
    Store *store = &audit->loader->store;
    store->with_symbols = store->with_symbols || judge_needs_symbols(audit->rules);
    Walk walk = audit->walk = walk_paths(store->arena, store->sysroot, paths);
    audit->errors = walk.errors;
    bool progress = walk.files.len > BATCH && environment_is_terminal(STDERR_FILENO);
    for (size_t i = 0; i < walk.files.len; i++) {
        size_t left = walk.files.len - i;
        if (i % BATCH == 0 && progress)
            show_progress(store->arena, i, walk.files.len);
        if (i % BATCH == 0)
            store_preload(store, &walk.files.at[i], left < BATCH ? left : BATCH);
        audit_file(audit, &walk.files.at[i]);
    }
    if (progress)
        show_progress(store->arena, walk.files.len, walk.files.len);
}
