#include "rules/audit.h"

#include "base/path.h"
#include "host/file.h"
#include "host/sysroot.h"

static void add_error(Audit *audit, const char *message) {
    Arena *arena = audit->loader->store.arena;
    if (map_has(&audit->reported, message))
        return;
    message = text_copy(arena, message);
    map_put(arena, &audit->reported, message, NULL);
    PUSH(arena, &audit->errors, message);
}

const char *audit_closure_problem(const Closure *closure) {
    Arena *arena = closure->search.arena;
    if (closure->too_large)
        return text_format(arena, "%s loads more libraries than the limit of %d",
                           closure->subject->found.path, CLOSURE_LARGEST);
    EACH (loaded, closure->order) {
        const char *path = (*loaded)->found.obstacle;
        const Object *object = path ? store_object(&closure->search.loader->store, path) : NULL;
        if (object && object->kind == OBJECT_DAMAGED)
            return text_format(arena, "%s %s", path, object->problem);
    }
    return NULL;
}

static bool is_loadable(Audit *audit, const char *path) {
    const Object *object = store_object(&audit->loader->store, path);
    return object && object_is_dynamic(object);
}

static const char *find_among_files(Audit *audit, const char *name) {
    Arena *arena = audit->loader->store.arena;
    for (size_t i = audit->by_name.len ? 0 : audit->walk.files.len; i-- > 0;) {
        WalkedFile *file = &audit->walk.files.at[i];
        const Object *object = store_object(&audit->loader->store, file->path);
        Strings names = library_names(arena, file->path);
        if (object && object_is_dynamic(object))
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
                           const Object *object) {
    const Closure *alone = closure_load(arena, audit->loader, path, object);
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
        closure_load(arena, audit->loader, host, store_object(&audit->loader->store, host));
    closure_add_plugin(closure, path, object);
    return closure;
}

static void judge_file(Audit *audit, Arena *scratch, const char *path, const Object *object) {
    Arena *arena = audit->loader->store.arena;
    if (!audit->directory)
        audit->directory = file_absolute(arena, ".");
    RuleSet set = rules_select(scratch, audit->rules,
                               path_clean(scratch, path_from(scratch, audit->directory, path)),
                               object->soname);
    const Closure *closure = load(audit, scratch, &set, path, object);
    if (!closure)
        return;
    const char *problem = audit_closure_problem(closure);
    Findings findings = closure->too_large ? (Findings){0} : judge(closure, &set, false);
    EACH (finding, findings) {
        finding->file = path;
        PUSH(arena, &audit->findings, finding_copy(arena, finding));
    }
    if (!problem)
        problem = set.matcher->error.message;
    if (problem)
        add_error(audit, problem);
    else
        audit->checked++;
}

void audit_file(Audit *audit, const WalkedFile *file) {
    const Object *object = store_object(&audit->loader->store, file->path);
    Arena scratch = {0};
    if (object_is_dynamic(object))
        judge_file(audit, &scratch, file->path, object);
    else if (object->kind == OBJECT_STATIC)
        audit->checked++;
    else if (object_is_unjudgeable(object, file->named))
        add_error(audit, text_format(&scratch, "%s %s", file->path, object->problem));
    arena_free(&scratch);
}
