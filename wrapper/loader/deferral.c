/*
 * Deferring splits one process in two: what is loaded at start-up, and that plus the library's own
 * tree, which dlopen puts at the end of the lookup order. A reference from the first part must get
 * its old definition at start-up. One from the second part, or through a stub, must get it later.
 */
#include "loader/deferral.h"

#include "base/path.h"
#include "elf/named_libraries.h"
#include "loader/change.h"
#include "loader/runtime.h"

#include <elf.h>

typedef struct {
    Arena *arena;
    const Closure *closure;
    const Loaded *file;
    Loaded *library;
    const bool *others;
    LoadedList order;  /* of the new process, with the entries of `closure` */
    Loaded **moved;    /* for each old position, a copy with its new parent; NULL until loaded */
    size_t at_start;   /* how much of `order` is loaded at start-up */
    bool late;         /* loading has got past that point */
    LoadedList rivals; /* what the file's other deferred entries may have loaded by then */
    Deferral result;
} Trial;

static const char *name_of(const Loaded *loaded) {
    return path_base(loaded->name);
}

/* The first obstacle stays. */
static void object(Trial *trial, const Loaded *user, const char *symbol, const char *obstacle) {
    if (trial->result.obstacle)
        return;
    trial->result.user = user;
    trial->result.symbol = symbol;
    trial->result.obstacle = obstacle;
}

static void object_unread(Trial *trial, const Loaded *library) {
    object(
        trial, NULL, NULL,
        text_format(trial->arena, "%s is not found, so its symbols are unknown", name_of(library)));
}

static bool has_stubs(Target target) {
    return target.wide && !target.big_endian &&
           (target.machine == EM_X86_64 || target.machine == EM_AARCH64 ||
            target.machine == EM_PPC64);
}

static void check_entry(Trial *trial, const Dependency *dependency) {
    static const char *const essential[] = {"libc.so*",       "libc.musl-*", "libdl.so*",
                                            "libpthread.so*", "ld-linux*",   "ld-musl-*",
                                            "ld64.so*",       NULL};
    const char *name = path_base(dependency->name);
    if (!trial->library || dependency->kind != DEPENDENCY_NEEDED)
        object(trial, NULL, NULL,
               text_format(trial->arena, "%s is a filter for %s", name_of(trial->file), name));
    else if (trial->library == trial->closure->interpreter || text_matches_any(name, essential))
        object(trial, NULL, NULL,
               text_format(trial->arena, "loading a library later takes %s itself", name));
    else if (!loaded_symbols(trial->library))
        object_unread(trial, trial->library);
}

static bool is_deferred(const Trial *trial, const Loaded *user, const Symbol *reference,
                        Binding binding) {
    return user == trial->file && binding.provider == trial->library && symbol_is_import(reference);
}

/* Compilers call these from constructors of their own. */
static const char *const registrars[] = {"__cudaRegisterFatBinary", "__hipRegisterFatBinary",
                                         "__tgt_register_lib",      "GOMP_offload_register*",
                                         "_ZNSt8ios_base4InitC1Ev", NULL};

static void collect_functions(Trial *trial) {
    const Loaded *file = trial->file;
    EACH (entry, loaded_symbols(file)->references) {
        const Symbol *reference = *entry;
        if (!binding_definition_in(trial->closure, trial->library, reference))
            continue;
        Binding binding = binding_resolve(trial->closure, file, reference);
        if (!is_deferred(trial, file, reference, binding))
            continue;
        if (!has_stubs(file->found.binary->target))
            object(trial, NULL, NULL,
                   "a library can be deferred only on x86-64, aarch64 and ppc64le");
        if (reference->flags & SYMBOL_COPIED || binding.definition->flags & SYMBOL_DATA)
            object(trial, file, reference->name,
                   text_format(trial->arena, "%s takes the variable %s from %s", name_of(file),
                               reference->name, name_of(trial->library)));
        else if (!(binding.definition->flags & SYMBOL_FUNCTION))
            object(trial, file, reference->name,
                   text_format(trial->arena,
                               "%s takes %s from %s, which does not mark it as a function",
                               name_of(file), reference->name, name_of(trial->library)));
        else if (reference->flags & SYMBOL_WEAK)
            object(trial, file, reference->name,
                   text_format(trial->arena, "%s has a weak reference to %s in %s", name_of(file),
                               reference->name, name_of(trial->library)));
        else
            PUSH(trial->arena, &trial->result.functions, *reference);
    }
    EACH (function, trial->result.functions)
        if (text_matches_any(function->name, registrars))
            trial->result.registrar = function->name;
}

static bool searches_all(SearchDirs dirs, SearchDirs wanted) {
    size_t matched = 0;
    EACH (dir, dirs)
        matched += matched < wanted.len && text_equal(dir->dir, wanted.at[matched].dir);
    return matched == wanted.len;
}

/* Before installation a run path may lead nowhere yet, so the directories have to tell. */
static bool is_found_alike(const Trial *trial, const Loaded *library, Loaded *requester,
                           const char *name) {
    const Search *search = &trial->closure->search;
    const Binary *was = search_at_run_time(search, library->parent, library->name).binary;
    const Binary *now = search_at_run_time(search, requester, name).binary;
    if (now == library->found.binary && (was == now || !was))
        return true;
    const LinkerView *linker = search->loader->linker;
    return was == now &&
           ((linker && map_has(&linker->on_system, name)) ||
            searches_all(search_dirs(search, requester), search_dirs(search, library->parent)));
}

static bool has_same_ancestors(const Loaded *a, const Loaded *b) {
    for (; a && b && a->position == b->position; a = a->parent)
        b = b->parent;
    return !a && !b;
}

/*
 * dlopen searches its caller's run path, and then forgets the caller. What the library itself needs
 * is sought in the program's RPATH, but not in that of a library that opened it.
 */
static Loaded *opener_of_library(const Trial *trial) {
    Loaded *first = trial->moved[0];
    return first->found.binary->kind == BINARY_PROGRAM ? first : NULL;
}

/* `requester` is NULL for what is there without being asked for. */
static void load(Trial *trial, Loaded *library, const Loaded *requester, const char *name) {
    if (trial->moved[library->position])
        return;
    Loaded *copy = trial->moved[library->position] = NEW(trial->arena, Loaded);
    *copy = *library;
    PUSH(trial->arena, &trial->order, library);
    if (!requester)
        return;
    copy->parent = trial->moved[requester->position];
    copy->dirs = NULL;
    bool ever_loaded = !trial->late || trial->result.functions.len;
    if (ever_loaded && library != trial->closure->interpreter && library->parent &&
        library->found.binary && !has_same_ancestors(copy, library) &&
        !is_found_alike(trial, library, copy->parent, name))
        object(trial, requester, NULL,
               text_format(trial->arena, "%s finds %s only because %s needs %s", name_of(requester),
                           name_of(library), name_of(trial->file), name_of(trial->library)));
    if (library == trial->library && trial->late)
        copy->parent = opener_of_library(trial);
    else if (library == trial->library)
        trial->result.loaded_by = requester;
}

static bool is_gone(const Trial *trial, const Loaded *user, size_t entry) {
    return user == trial->file &&
           (user->needs.at[entry] == trial->library || (trial->others && trial->others[entry]));
}

/* Breadth first, as in closure.c. A filtee goes before its filter. */
static void load_tree(Trial *trial, Loaded *root, const Loaded *requester) {
    size_t next = trial->order.len;
    load(trial, root, requester, root->name);
    for (; next < trial->order.len; next++) {
        Loaded *user = trial->order.at[next];
        for (size_t i = 0; i < user->needs.len; i++) {
            const Dependency *dependency = &user->found.binary->dependencies.at[i];
            size_t end = trial->order.len;
            if (user->needs.at[i] && !is_gone(trial, user, i))
                load(trial, user->needs.at[i], user, dependency->name);
            if (trial->order.len > end && dependency->kind != DEPENDENCY_NEEDED && user->parent) {
                for (size_t j = end; j > next; j--)
                    trial->order.at[j] = trial->order.at[j - 1];
                trial->order.at[next--] = user->needs.at[i];
                break;
            }
        }
    }
}

static void load_both_parts(Trial *trial) {
    const Closure *closure = trial->closure;
    trial->moved = NEW_ARRAY(trial->arena, Loaded *, closure->order.len);
    load_tree(trial, closure->order.at[0], NULL);
    if (closure->interpreter)
        load_tree(trial, closure->interpreter, NULL);
    load_tree(trial, closure->subject, NULL);
    /* "gcc -shared f.c -lcudart" may need no libc, but a process that calls dlopen has it. */
    EACH (loaded, closure->order)
        if ((*loaded)->auditing || (runtime_is_libc(*loaded) && *loaded != trial->library))
            load_tree(trial, *loaded, NULL);
    EACH (loaded, closure->order)
        if ((*loaded)->auditing)
            load_tree(trial, *loaded, NULL);
    trial->at_start = trial->order.len;
    trial->late = true;
    load_tree(trial, trial->library, trial->file);
    for (size_t i = trial->at_start; i < trial->order.len; i++)
        PUSH(trial->arena, &trial->result.leaving, trial->order.at[i]);
}

/* glibc keeps about 1,600 bytes of static TLS for all that is ever opened, and musl none. */
static void check_loadable(Trial *trial) {
    bool musl = trial->closure->search.platform->musl;
    uint64_t tls_left = 1024;
    EACH (loaded, trial->result.leaving) {
        const Binary *binary = (*loaded)->found.binary;
        if (!binary)
            continue;
        uint64_t tls = binary->static_tls ? binary->tls_size : 0;
        const char *cause = NULL;
        if (musl && binary->static_tls)
            cause = "has static thread-local storage";
        else if (tls > tls_left)
            cause = "has more static thread-local storage than dlopen is sure to have room for";
        else if (!musl && binary->no_dlopen)
            cause = "was linked with -z nodlopen";
        if (cause) {
            object(trial, *loaded, NULL,
                   text_format(trial->arena, "%s %s, so it can be loaded only at start-up",
                               name_of(*loaded), cause));
            return;
        }
        tls_left -= tls;
    }
}

static void add_rival(Trial *trial, Loaded *library, bool *seen) {
    if (!library || seen[library->position])
        return;
    seen[library->position] = true;
    PUSH(trial->arena, &trial->rivals, library);
    EACH (need, library->needs)
        add_rival(trial, *need, seen);
}

/* An entry that goes and that the file takes nothing from is dropped, and never loaded. */
static void find_rivals(Trial *trial) {
    const Loaded *file = trial->file;
    bool *seen = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    for (size_t i = 0; i < trial->at_start; i++)
        seen[trial->order.at[i]->position] = true;
    for (size_t i = 0; trial->others && i < file->needs.len; i++) {
        Loaded *other = file->needs.at[i];
        if (trial->others[i] && other && other != trial->library &&
            binding_uses(trial->arena, trial->closure, file, other).len)
            add_rival(trial, other, seen);
    }
}

static bool is_same_definition(Binding was, Binding now) {
    return was.provider == now.provider || (now.provider && change_are_twins(was, now));
}

/* A reference can only lose a definition whose library has left, or has fallen behind another. */
static LoadedList fallen_behind(const Trial *trial) {
    LoadedList suspects = {0};
    size_t furthest = 0;
    for (size_t i = 0; i < trial->order.len; i++) {
        Loaded *loaded = trial->order.at[i];
        if (i >= trial->at_start || loaded->position < furthest)
            PUSH(trial->arena, &suspects, loaded);
        furthest = loaded->position > furthest ? loaded->position : furthest;
    }
    EACH (loaded, trial->closure->order)
        if (!trial->moved[(*loaded)->position])
            PUSH(trial->arena, &suspects, *loaded);
    return suspects;
}

static bool is_defined_in(const Closure *closure, LoadedList libraries, const Symbol *reference) {
    EACH (library, libraries)
        if (binding_may_define(closure, *library, reference))
            return true;
    return false;
}

/* What another deferred entry gives the file is for that entry's own assessment. */
static bool is_for_another_entry(const Trial *trial, const Loaded *user, const Loaded *provider) {
    for (size_t i = 0; user == trial->file && i < user->needs.len; i++)
        if (user->needs.at[i] == provider && provider != trial->library && is_gone(trial, user, i))
            return true;
    return false;
}

static bool is_early(const Trial *trial, const Loaded *loaded) {
    for (size_t i = 0; i < trial->at_start; i++)
        if (trial->order.at[i] == loaded)
            return true;
    return false;
}

/* MPICH defines cudaFree, and takes the real one from dlopen("libcudart.so"), which loads it. */
static bool opens_by_name(Arena *arena, const Loaded *user, const Loaded *library) {
    Strings names = named_libraries(arena, user->found.path);
    EACH (name, names) {
        const char *version = text_after(name_of(library), *name);
        if (version && (!*version || *version == '.'))
            return true;
    }
    return false;
}

/* From an object that dlopen has loaded, RTLD_NEXT looks only in the tree that was opened. */
static Binding next_in_opened_tree(const Trial *trial, Binding call) {
    bool *seen = NEW_ARRAY(trial->arena, bool, trial->closure->order.len);
    LoadedList tree = {0};
    PUSH(trial->arena, &tree, trial->library);
    seen[trial->library->position] = true;
    bool passed = false;
    for (size_t i = 0; i < tree.len; i++) {
        const Loaded *loaded = tree.at[i];
        const Symbol *definition = symbol_find_default(loaded_symbols(loaded), call.definition);
        if (passed && definition)
            return (Binding){loaded, definition};
        passed = passed || loaded == call.provider;
        EACH (need, loaded->needs) {
            if (*need && !seen[(*need)->position]) {
                seen[(*need)->position] = true;
                PUSH(trial->arena, &tree, *need);
            }
        }
    }
    return (Binding){0};
}

/* AddressSanitizer looks up the real crypt at start-up, and calls NULL if libcrypt comes later. */
static const Loaded *misforwarded(const Trial *trial, Binding call, Binding next) {
    if (is_early(trial, call.provider))
        return next.provider && trial->moved[next.provider->position] &&
                       !is_early(trial, next.provider) &&
                       !opens_by_name(trial->arena, call.provider, next.provider)
                   ? next.provider
                   : NULL;
    Binding late = trial->moved[call.provider->position] && trial->result.functions.len
                       ? next_in_opened_tree(trial, call)
                       : next;
    if (next.provider ? is_same_definition(next, late) : !late.provider)
        return NULL;
    return next.provider ? next.provider : late.provider;
}

static void check_forwarding(Trial *trial, Binding was) {
    while (was.provider && !trial->result.obstacle && change_can_pass_on(was)) {
        Binding next = change_next_definition(trial->closure, was.provider, was.definition);
        const Loaded *missed = misforwarded(trial, was, next);
        if (missed)
            object(trial, was.provider, was.definition->name,
                   text_format(trial->arena, "%s can pass calls of %s on to %s",
                               name_of(was.provider), was.definition->name, name_of(missed)));
        was = next;
    }
}

/* A program calls its own definitions with no relocation, and clang links interceptors into it. */
static void check_program_forwarding(Trial *trial) {
    const Loaded *program = trial->closure->order.at[0];
    if (program->found.binary->kind != BINARY_PROGRAM || !change_can_forward(program))
        return;
    EACH (symbol, loaded_symbols(program)->all)
        if (symbol->flags & SYMBOL_DEFINED &&
            is_defined_in(trial->closure, trial->result.leaving, symbol))
            check_forwarding(trial, (Binding){program, symbol});
}

/* Whichever of two deferred libraries is called first comes first in the lookup order. */
static Binding rival_binding(const Trial *trial, const Symbol *reference, Binding now) {
    for (size_t i = 0; i < trial->rivals.len && now.provider && !is_early(trial, now.provider);
         i++) {
        const Loaded *rival = trial->rivals.at[i];
        Binding other = {rival, binding_definition_in(trial->closure, rival, reference)};
        if (other.definition && !is_same_definition(now, other))
            return other;
    }
    return now;
}

static void compare_bindings(Trial *trial, size_t index, LoadedList suspects) {
    const Loaded *user = trial->order.at[index];
    Closure process = *trial->closure;
    process.order = trial->order;
    EACH (entry, loaded_symbols(user)->references) {
        const Symbol *reference = *entry;
        if (!is_defined_in(trial->closure, suspects, reference))
            continue;
        Binding was = binding_resolve(trial->closure, user, reference);
        if (!was.provider || is_for_another_entry(trial, user, was.provider))
            continue;
        bool late = index >= trial->at_start || is_deferred(trial, user, reference, was);
        process.order.len = late ? trial->order.len : trial->at_start;
        Binding now = binding_resolve(&process, user, reference);
        if (index >= trial->at_start && is_same_definition(was, now) &&
            (symbol_is_import(reference) || !user->found.binary->symbolic))
            now = rival_binding(trial, reference, now);
        check_forwarding(trial, was);
        if (is_same_definition(was, now))
            continue;
        const char *outcome = now.provider ? text_format(trial->arena, ", and would get it from %s",
                                                         name_of(now.provider))
                                           : " without needing it";
        object(trial, user, reference->name,
               text_format(trial->arena, "%s takes %s from %s%s", name_of(user), reference->name,
                           name_of(was.provider), outcome));
        return;
    }
}

static void compare_users(Trial *trial) {
    const Closure *closure = trial->closure;
    const Loaded *unread = NULL;
    EACH (loaded, trial->result.leaving)
        unread = loaded_symbols(*loaded) ? unread : *loaded;
    LoadedList suspects = fallen_behind(trial);
    size_t ever_loaded = trial->result.functions.len ? trial->order.len : trial->at_start;
    for (size_t i = 0; i < ever_loaded && !trial->result.obstacle; i++) {
        const Loaded *user = trial->order.at[i];
        bool early = i < trial->at_start;
        /* What an unread library refers to is unknown. Only an edit has to rule that out. */
        if (!loaded_symbols(user)) {
            if (early && closure->search.loader->linker)
                object_unread(trial, user);
        } else if (early && unread && binding_undefined(trial->arena, closure, user).len) {
            object_unread(trial, unread);
        } else {
            compare_bindings(trial, i, suspects);
        }
    }
}

LoadedList deferral_leaving(Arena *arena, const Closure *closure, const Loaded *file,
                            size_t entry) {
    Trial trial = {arena, closure, file, file->needs.at[entry], .others = NULL};
    if (trial.library && !closure->too_large)
        load_both_parts(&trial);
    return trial.result.leaving;
}

Deferral deferral_assess(Arena *arena, const Closure *closure, const Loaded *file, size_t entry,
                         const bool *others) {
    Trial trial = {arena, closure, file, file->needs.at[entry], others, .at_start = 0};
    if (closure->too_large) {
        object(&trial, NULL, NULL, closure_problem(arena, closure));
        return trial.result;
    }
    check_entry(&trial, &file->found.binary->dependencies.at[entry]);
    if (!trial.library)
        return trial.result;
    collect_functions(&trial);
    load_both_parts(&trial);
    if (trial.result.functions.len)
        check_loadable(&trial);
    find_rivals(&trial);
    check_program_forwarding(&trial);
    compare_users(&trial);
    return trial.result;
}
