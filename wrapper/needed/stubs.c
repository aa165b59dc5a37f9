/* A stub can stand only for a function, and only on some machines. */
#include "base/path.h"
#include "needed/passes.h"
#include "needed/traits.h"

#include <elf.h>

static bool machine_has_stubs(Target target) {
    return target.wide && !target.big_endian &&
           (target.machine == EM_X86_64 || target.machine == EM_AARCH64 ||
            target.machine == EM_PPC64);
}

static Reason obstacle_in_import(const Closure *closure, const Loaded *file, const Symbol *import,
                                 const Symbol *definition) {
    if (!machine_has_stubs(file->found.binary->target))
        return REASON_MACHINE;
    if (import->flags & SYMBOL_COPIED || definition->flags & SYMBOL_DATA)
        return REASON_VARIABLE;
    if (!(definition->flags & SYMBOL_FUNCTION))
        return REASON_UNTYPED;
    if (import->flags & SYMBOL_WEAK)
        return REASON_WEAK;
    /* Only .symver asks for an old version. In a shared library, linkers refuse a stub "f@V1". */
    if (closure->search.linker && file->found.binary->kind == BINARY_LIBRARY && import->version &&
        definition->flags & SYMBOL_OLD_VERSION)
        return REASON_SYMVER;
    return REASON_NONE;
}

/* dlopen and dlsym allocate, so such a call would never end, or would find the allocator locked. */
static Cause cause_in_allocator(const Closure *closure, const Loaded *file, References taken) {
    const Map *called = traits_calls(closure, file, FROM_ALLOCATOR);
    EACH (import, taken)
        if (!called || map_has(called, (*import)->name))
            return (Cause){REASON_ALLOCATOR_CALLS, loaded_name(file), (*import)->name,
                           .other = called ? "calls" : "may call"};
    return (Cause){0};
}

/* A stub has an address of its own. */
static Cause cause_in_addresses(const Closure *closure, const Loaded *file, const Loaded *library,
                                References taken) {
    EACH (import, taken)
        if (binding_definition_in(closure, library, *import)->flags & SYMBOL_LOOKED_UP &&
            traits_takes_address(closure, file, (*import)->name) &&
            traits_takes_address(closure, library, (*import)->name))
            return change_of(REASON_ADDRESS, file, (*import)->name, library).cause;
    return (Cause){0};
}

Cause stubs_obstacle(const Closure *closure, const Loaded *file, size_t entry,
                     const Verdict *verdict) {
    References taken = verdict->taken;
    static const char *const essential[] = {"libc.so*",       "libc.musl-*", "libdl.so*",
                                            "libpthread.so*", "ld-linux*",   "ld-musl-*",
                                            "ld64.so*",       NULL};
    const Loaded *library = file->needs.at[entry];
    if (text_matches_any(path_base(file->found.binary->dependencies.at[entry].name), essential))
        return (Cause){.reason = REASON_ESSENTIAL};
    /* conda's libblas.so.3 and liblapack.so.3 are one file today, and may be two tomorrow. */
    for (size_t i = 0; taken.len && i < file->needs.len; i++)
        if (i != entry && file->needs.at[i] == library)
            return (Cause){REASON_TWO_NAMES, .other = file->found.binary->dependencies.at[i].name};
    EACH (import, taken) {
        Reason reason = obstacle_in_import(closure, file, *import,
                                           binding_definition_in(closure, library, *import));
        if (reason)
            return (Cause){reason, loaded_name(file), (*import)->name, loaded_name(library),
                           .other = (*import)->version};
    }
    Cause cause = traits_is_allocator(file) ? cause_in_allocator(closure, file, taken) : (Cause){0};
    return cause.reason || verdict->forced ? cause
                                           : cause_in_addresses(closure, file, library, taken);
}

const char *stubs_called_at_start(const Closure *closure, const Loaded *file, References taken) {
    /* Compilers call these from constructors of their own, on any machine. */
    static const char *const registrars[] = {"__cudaRegisterFatBinary", "__hipRegisterFatBinary",
                                             "__tgt_register_lib",      "GOMP_offload_register*",
                                             "_ZNSt8ios_base4InitC1Ev", NULL};
    const Map *called = traits_calls(closure, file, FROM_CONSTRUCTORS);
    EACH (import, taken)
        if ((called && map_has(called, (*import)->name)) ||
            text_matches_any((*import)->name, registrars))
            return (*import)->name;
    return NULL;
}
