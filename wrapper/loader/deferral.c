#include "loader/deferral.h"

#include "base/path.h"
#include "loader/deferral_trial.h"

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
            trial_refuse(trial, *loaded, NULL,
                         text_format(trial->arena, "%s %s, so it can be loaded only at start-up",
                                     trial_name(*loaded), cause));
            return;
        }
        tls_left -= tls;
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
    if (trial.result.functions.len)
        check_loadable(&trial);
    trial_compare_bindings(&trial);
    return trial.result;
}
