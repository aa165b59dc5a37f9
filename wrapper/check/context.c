#include "base/text.h"
#include "check/hosts.h"
#include "loader/closure.h"

/* Most runs never ask, so a library's path is resolved only when one does. */
typedef struct Spelling {
    const char *path;
    Strings users;
} Spelling;

void users_note(Users *users, const char *file, const Closure *closure) {
    Arena *arena = users->arena;
    for (size_t i = closure->subject->position + 1; i < closure->order.len; i++) {
        const Found *found = &closure->order.at[i]->found;
        bool from_system = found->by == FOUND_BY_CACHE || found->by == FOUND_BY_DEFAULT;
        if (!found->binary || found->by == FOUND_AS_INTERPRETER ||
            (from_system && !found->binary->symbols))
            continue;
        Spelling *spelling = map_get(&users->by_spelling, found->path);
        if (!spelling) {
            spelling = NEW(arena, Spelling);
            spelling->path = text_copy(arena, found->path);
            map_put(arena, &users->by_spelling, spelling->path, spelling);
            PUSH(arena, &users->spellings, spelling);
        }
        PUSH(arena, &spelling->users, file);
    }
}

Strings users_of(Users *users, Store *store, const char *library) {
    Arena *arena = users->arena;
    EACH (spelling, users->spellings) {
        const char *real = store_real_path(store, (*spelling)->path);
        Strings *known = real ? map_get(&users->by_real_path, real) : NULL;
        if (known)
            strings_append(arena, known, (*spelling)->users);
        else if (real)
            map_put(arena, &users->by_real_path, text_copy(arena, real), &(*spelling)->users);
    }
    users->spellings.len = 0;
    const char *real = store_real_path(store, library);
    const Strings *known = real ? map_get(&users->by_real_path, real) : NULL;
    return known ? *known : (Strings){0};
}

enum { USERS_TRIED = 16 };

static bool is_own_undefined(const Finding *finding) {
    return finding->fault == FAULT_UNDEFINED && !finding->library;
}

/* Those that depend on which files are loaded for a name, and on what else is loaded. */
static size_t count_contextual(Findings findings) {
    const unsigned faults = FAULT_BIT(FAULT_MISSING) | FAULT_BIT(FAULT_VERSION) |
                            FAULT_BIT(FAULT_UNDEFINED) | FAULT_BIT(FAULT_OUTSIDE) |
                            FAULT_BIT(FAULT_UNLOADABLE);
    size_t count = 0;
    EACH (finding, findings)
        count += (faults & FAULT_BIT(finding->fault)) != 0;
    return count;
}

bool context_matters(Arena *arena, const Closure *alone, Findings findings) {
    if (alone->subject->found.binary->kind != BINARY_LIBRARY)
        return false;
    EACH (finding, findings)
        if (is_own_undefined(finding))
            return true;
    return count_contextual(findings) && private_is_library(arena, alone);
}

/* The process of `user`, with the library as its subject. NULL if the files have changed. */
static const Closure *inside(Arena *arena, const Closure *alone, const char *user) {
    Closure *closure = host_start(arena, alone, user);
    if (closure)
        closure->subject = closure_find(closure, alone->subject->found.binary);
    return closure && closure->subject ? closure : NULL;
}

const Closure *context_best_process(Context *context, Arena *arena, const Closure *alone,
                                    const RuleSet *set) {
    Store *store = &alone->search.loader->store;
    if (!private_is_library(arena, alone))
        return alone;
    Strings users = users_of(&context->users, store, alone->subject->found.path);
    const Closure *best = alone;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0, tried = 0; i < users.len && tried < USERS_TRIED && fewest; i++) {
        /* A user that is itself loaded does not start a process. Its own users are in the list. */
        if (users_of(&context->users, store, users.at[i]).len)
            continue;
        tried++;
        const Closure *closure = inside(arena, alone, users.at[i]);
        size_t count = closure && !closure->too_large
                           ? count_contextual(judge(arena, closure, set, false))
                           : SIZE_MAX;
        if (count < fewest) {
            best = closure;
            fewest = count;
        }
    }
    return best;
}

const Closure *context_real_scope(Context *context, Arena *arena, const Closure *alone,
                                  const Closure *hosted) {
    const Found *host = &hosted->order.at[0]->found;
    if (host->binary->kind != BINARY_LIBRARY)
        return hosted;
    Strings users = host_is_python_by_name(host->path)
                        ? strings_of(arena, host->path)
                        : users_of(&context->users, &alone->search.loader->store, host->path);
    for (size_t i = 0, tried = 0; i < users.len && tried < USERS_TRIED; i++) {
        if (!host_is_python_by_name(users.at[i]))
            continue;
        tried++;
        const Closure *local = host_load_in_module(arena, alone, host->binary, users.at[i]);
        References lacking =
            local ? binding_unresolved(arena, local, local->subject) : (References){0};
        EACH (reference, lacking)
            if (binding_hidden_provider(local, *reference))
                return local;
    }
    return hosted;
}

void context_allow_programs(Context *context, Arena *arena, const Closure *hosted,
                            Findings findings) {
    Store *store = &hosted->search.loader->store;
    if (binding_unresolved(arena, hosted, hosted->subject).len)
        return;
    Strings users = users_of(&context->users, store, hosted->order.at[0]->found.path);
    EACH (user, users) {
        const Binary *binary = store_binary(store, *user);
        if (!binary || binary->kind != BINARY_PROGRAM)
            continue;
        EACH (finding, findings) {
            if (is_own_undefined(finding)) {
                finding->warning = true;
                PUSH(arena, &finding->notes, text_format(arena, "it works in %s", *user));
            }
        }
        return;
    }
}

static const char *copy_in_tree(Context *context, const Closure *closure, const char *name) {
    Strings paths = file_index_named(&context->files, name);
    EACH (path, paths) {
        const Binary *binary = store_binary(&closure->search.loader->store, *path);
        /* CUDA's stubs/libcuda.so.1 is for the linker. */
        if (binary && binary->kind == BINARY_LIBRARY && !strstr(*path, "/stubs/") &&
            target_equal(binary->target, closure->search.platform->target))
            return *path;
    }
    return NULL;
}

void context_allow_dlopen(Context *context, Arena *arena, const Closure *closure,
                          Findings findings) {
    EACH (finding, findings) {
        const char *copy = finding->fault == FAULT_MISSING && !finding->library_path
                               ? copy_in_tree(context, closure, finding->library)
                               : NULL;
        if (!copy || finding->warning)
            continue;
        finding->warning = true;
        PUSH(arena, &finding->notes,
             text_format(arena, "it works only in a process that has loaded %s already", copy));
        finding->advice =
            "add that directory to the run path; or, if the library is always loaded first, "
            "name it as the file's \"host\"";
        finding->advice_is_final = true;
    }
}

static bool defines_all(const Closure *alone, const Binary *binary, References references) {
    Loaded user = {.found.binary = binary};
    EACH (reference, references)
        if (!binding_definition_in(alone, &user, *reference))
            return false;
    return true;
}

/* UCX's libucs needs libucm, and libucm calls back into libucs. */
void context_advise_callbacks(Context *context, Arena *arena, const Closure *alone,
                              Findings findings) {
    Store *store = &alone->search.loader->store;
    const char *path = alone->subject->found.path;
    EACH (finding, findings) {
        if (!is_own_undefined(finding))
            continue;
        References lacking = binding_unresolved(arena, alone, alone->subject);
        Strings users = users_of(&context->users, store, path);
        EACH (user, users) {
            const Binary *binary = store_binary(store, *user);
            if (!binary || !binary->symbols || !defines_all(alone, binary, lacking))
                continue;
            finding->advice = text_format(
                arena,
                "%s defines them, but needs this library, and so cannot be linked into it; if "
                "nothing else is meant to load it, write \"host %s\" under \"[%s]\" in the rules",
                *user, path_base(binary->soname ? binary->soname : *user),
                library_stem(arena, path));
            finding->advice_is_final = true;
            break;
        }
    }
}
