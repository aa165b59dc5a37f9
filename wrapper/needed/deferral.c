#include "needed/deferral.h"

#include "base/path.h"
#include "elf/marks.h"
#include "needed/deferral_trial.h"

#include <elf.h>

const char *trial_name(const Loaded *loaded) {
    return path_base(loaded->name);
}

void trial_refuse(Trial *trial, const Loaded *user, const char *symbol, const char *obstacle) {
    if (trial->result.obstacle)
        return;
    trial->result.user = user;
    trial->result.symbol = symbol;
    trial->result.obstacle = obstacle;
}

void trial_refuse_unread(Trial *trial, const Loaded *library) {
    trial_refuse(trial, NULL, NULL,
                 text_format(trial->arena, "%s is not found, so its symbols are unknown",
                             trial_name(library)));
}

static bool machine_has_stubs(Target target) {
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
        trial_refuse(
            trial, NULL, NULL,
            text_format(trial->arena, "%s is a filter for %s", trial_name(trial->file), name));
    else if (trial->library == trial->closure->interpreter || text_matches_any(name, essential))
        trial_refuse(trial, NULL, NULL,
                     text_format(trial->arena, "loading a library later takes %s itself", name));
    else if (!loaded_symbols(trial->library))
        trial_refuse_unread(trial, trial->library);
}

bool trial_has_stub(const Trial *trial, const Loaded *user, const Symbol *reference,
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
        if (!trial_has_stub(trial, file, reference, binding))
            continue;
        if (!machine_has_stubs(file->found.binary->target))
            trial_refuse(trial, NULL, NULL,
                         "a library can be deferred only on x86-64, aarch64 and ppc64le");
        if (reference->flags & SYMBOL_COPIED || binding.definition->flags & SYMBOL_DATA)
            trial_refuse(trial, file, reference->name,
                         text_format(trial->arena, "%s takes the variable %s from %s",
                                     trial_name(file), reference->name,
                                     trial_name(trial->library)));
        else if (!(binding.definition->flags & SYMBOL_FUNCTION))
            trial_refuse(trial, file, reference->name,
                         text_format(trial->arena,
                                     "%s takes %s from %s, which does not mark it as a function",
                                     trial_name(file), reference->name,
                                     trial_name(trial->library)));
        else if (reference->flags & SYMBOL_WEAK)
            trial_refuse(trial, file, reference->name,
                         text_format(trial->arena, "%s has a weak reference to %s in %s",
                                     trial_name(file), reference->name,
                                     trial_name(trial->library)));
        else
            PUSH(trial->arena, &trial->result.functions, *reference);
    }
    EACH (function, trial->result.functions)
        if (text_matches_any(function->name, registrars))
            trial->result.registrar = function->name;
}

static void refuse_late(Trial *trial, const Loaded *library, const char *cause) {
    trial_refuse(trial, library, NULL,
                 text_format(trial->arena, "%s %s, so it can be loaded only at start-up",
                             trial_name(library), cause));
}

static bool needs_executable_stack(const Loaded *loaded) {
    return loaded->found.binary && marks_read(loaded->found.path).executable_stack;
}

static bool starts_with_executable_stack(const Trial *trial) {
    for (size_t i = 0; i < trial->at_start; i++)
        if (needs_executable_stack(trial->order.at[i]))
            return true;
    return false;
}

/* musl heeds neither mark. Since 2.41, glibc's dlopen does not make the stack executable. */
static void check_marks(Trial *trial) {
    if (trial->closure->search.platform->musl)
        return;
    EACH (loaded, trial->result.leaving) {
        if ((*loaded)->found.binary && (*loaded)->found.binary->no_dlopen)
            refuse_late(trial, *loaded, "was linked with -z nodlopen");
        else if (needs_executable_stack(*loaded) && !starts_with_executable_stack(trial))
            refuse_late(trial, *loaded, "needs an executable stack");
    }
}

/* For each position, how much static thread-local storage that file takes because of `users`. */
static uint64_t *static_tls_sizes(const Trial *trial, LoadedList users) {
    uint64_t *sizes = NEW_ARRAY(trial->arena, uint64_t, trial->closure->order.len);
    EACH (user, users) {
        const Binary *binary = (*user)->found.binary;
        if (!loaded_symbols(*user) || (binary->target.machine == EM_X86_64 && !binary->static_tls))
            continue;
        Symbols all = binary->symbols->all;
        Indexes indexes = marks_static_tls(trial->arena, (*user)->found.path);
        EACH (index, indexes) {
            const Loaded *owner =
                *index < all.len && all.at[*index].flags & SYMBOL_LOOKED_UP
                    ? binding_resolve(trial->closure, *user, &all.at[*index]).provider
                    : *user;
            if (owner)
                sizes[owner->position] = owner->found.binary->tls_size;
        }
    }
    return sizes;
}

/* glibc keeps about 1,600 bytes for all that is ever opened, and musl none. */
static void check_static_tls(Trial *trial) {
    uint64_t room = trial->closure->search.platform->musl ? 0 : 1024, left = room;
    const uint64_t *own = static_tls_sizes(trial, trial->result.leaving);
    EACH (loaded, trial->result.leaving) {
        if (own[(*loaded)->position] > left) {
            refuse_late(
                trial, *loaded,
                room ? "has more static thread-local storage than dlopen is sure to have room for"
                     : "has static thread-local storage");
            return;
        }
        left -= own[(*loaded)->position];
    }
    if (left == room)
        return;
    const uint64_t *others = static_tls_sizes(trial, trial->rivals);
    EACH (rival, trial->rivals) {
        /* One that is too large by itself will be refused, and is then loaded at start-up. */
        uint64_t size = others[(*rival)->position];
        if (own[(*rival)->position] || size > room)
            continue;
        if (size > left) {
            trial_refuse(trial, *rival, NULL,
                         text_format(trial->arena,
                                     "dlopen is not sure to have room for its static thread-local "
                                     "storage beside that of %s",
                                     trial_name(*rival)));
            return;
        }
        left -= size;
    }
}

LoadedList deferral_leaving(Arena *arena, const Closure *closure, const Loaded *file,
                            size_t entry) {
    Trial trial = {arena, closure, file, file->needs.at[entry], .others = NULL};
    if (trial.library && !closure->too_large)
        trial_load(&trial);
    return trial.result.leaving;
}

Deferral deferral_assess(Arena *arena, const Closure *closure, const Loaded *file, size_t entry,
                         const bool *others) {
    Trial trial = {arena, closure, file, file->needs.at[entry], others, .at_start = 0};
    if (closure->too_large) {
        trial_refuse(&trial, NULL, NULL, closure_problem(arena, closure));
        return trial.result;
    }
    check_entry(&trial, &file->found.binary->dependencies.at[entry]);
    if (!trial.library)
        return trial.result;
    collect_functions(&trial);
    trial_load(&trial);
    if (trial.result.functions.len && !trial.result.obstacle) {
        check_static_tls(&trial);
        check_marks(&trial);
    }
    trial_compare_bindings(&trial);
    return trial.result;
}
