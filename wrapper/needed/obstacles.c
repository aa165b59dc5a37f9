/*
 * The obstacles to deferring an entry, beyond the passes that also apply to dropping. An obstacle
 * is based on symbol tables, relocations and flags, or on a call that was found in the machine
 * code. Finding no call proves nothing, and a string never counts as a call.
 */
#include "base/text.h"
#include "loader/loader.h"
#include "needed/passes.h"
#include "needed/traits.h"

/* One entry that is to be deferred. */
typedef struct {
    SimulatedProcess *sim;
    const Closure *closure;
    const LateLoad *load;
    const Verdict *verdict;
    const Loaded *file, *library;
} Deferral;

static Cause cause_at(const Deferral *deferral, Reason reason, const Symbol *import,
                      const char *detail) {
    return (Cause){reason,
                   loaded_name(deferral->file),
                   import ? import->name : NULL,
                   loaded_name(deferral->library),
                   .version = import ? import->version : NULL,
                   .detail = detail};
}

/* NULL if this process has another copy of the library, which lacks it. */
static const Symbol *definition_of(const Deferral *deferral, const Symbol *import) {
    return binding_definition_in(deferral->closure, deferral->library, import);
}

static Cause no_stubs_at_all(const Deferral *deferral) {
    static const char *const essential[] = {"libc.so*",       "libc.musl-*", "libdl.so*",
                                            "libpthread.so*", "ld-linux*",   "ld-musl-*",
                                            "ld64.so*",       NULL};
    const Loaded *file = deferral->file;
    if (text_matches_any(path_base(deferral->verdict->library), essential))
        return (Cause){.reason = REASON_ESSENTIAL};
    if (!imports_relocation_types(file->found.binary->target).copy)
        return (Cause){.reason = REASON_MACHINE};
    /* conda's libblas.so.3 and liblapack.so.3 are one file today, and may be two tomorrow. */
    const Verdict *verdicts = simulation_member(deferral->sim, file)->verdicts;
    for (size_t i = 0; deferral->verdict->taken.len && i < file->needs.len; i++)
        if (&verdicts[i] != deferral->verdict && file->needs.at[i] == deferral->library)
            return (Cause){REASON_TWO_NAMES, .other = verdicts[i].library};
    return (Cause){0};
}

/* The resolver tells relocated imports apart by their names alone. */
static bool has_relocated_twin(const Deferral *deferral, const Symbol *import) {
    EACH (other, deferral->verdict->taken)
        if (*other != import && (*other)->hash == import->hash &&
            text_equal((*other)->name, import->name) &&
            (*other)->flags & (SYMBOL_POINTED_TO | SYMBOL_WEAK))
            return true;
    return false;
}

/* Only .symver asks for an old version. In a shared library, linkers refuse a stub "f@V1". */
static bool is_unsupported_version(const Deferral *deferral, const Symbol *import) {
    const Symbol *definition = definition_of(deferral, import);
    if (!import->version || !definition || !(definition->flags & SYMBOL_OLD_VERSION))
        return false;
    bool at_link = deferral->closure->search.linker;
    return (at_link && deferral->file->found.binary->kind == BINARY_LIBRARY) ||
           ((at_link || !import_is_function(import, definition) || import->flags & SYMBOL_WEAK) &&
            deferral->verdict->fate == FATE_AT_START && has_relocated_twin(deferral, import));
}

static Cause unsupported_import(const Deferral *deferral) {
    EACH (entry, deferral->verdict->taken) {
        const Symbol *import = *entry, *definition = definition_of(deferral, import);
        if ((definition ? definition : import)->flags & SYMBOL_THREAD_LOCAL)
            return cause_at(deferral, REASON_THREAD_LOCAL, import, NULL);
        if (is_unsupported_version(deferral, import))
            return cause_at(deferral, REASON_SYMVER, import, NULL);
        if (import->flags & SYMBOL_ADDRESSED && import->flags & SYMBOL_WEAK)
            return cause_at(deferral, REASON_FIXED_ADDRESS, import,
                            "so the weak reference could never be null");
        if (import->flags & SYMBOL_ADDRESSED && !deferral->closure->search.linker)
            return cause_at(deferral, REASON_FIXED_ADDRESS, import, "which only a link can change");
    }
    return (Cause){0};
}

static Cause not_lazy(const Deferral *deferral) {
    const Symbol *import = deferral->verdict->not_lazy;
    if (deferral->verdict->fate != FATE_AT_CALL || !import)
        return (Cause){0};
    bool function = import_is_function(import, definition_of(deferral, import));
    return cause_at(deferral, REASON_NOT_LAZY, import,
                    function ? "a weak reference to" : "a reference to the variable");
}

static Cause odd_relocation(const Deferral *deferral) {
    if (deferral->verdict->fate != FATE_AT_START)
        return (Cause){0};
    Indexes odd = traits_odd_relocations(deferral->closure, deferral->file);
    EACH (index, odd)
        EACH (import, deferral->verdict->taken)
            if ((size_t)(*import - loaded_symbols(deferral->file)->all.at) == *index)
                return cause_at(deferral, REASON_RELOCATION, *import, NULL);
    return (Cause){0};
}

static bool refers_to(const Loaded *user, const Symbol *name) {
    if (loaded_symbols(user))
        EACH (reference, loaded_symbols(user)->references)
            if ((*reference)->hash == name->hash && text_equal((*reference)->name, name->name))
                return true;
    return false;
}

static bool loads(Process *process, const Loaded *user, const Loaded *library) {
    EACH (deferred, user->deferred)
        if (*deferred && (*deferred == library || process_leads_to(process, *deferred, library)))
            return true;
    return user == library || process_leads_to(process, user, library);
}

/*
 * The program's copy of a variable holds zeros until dlopen has returned. This finds a library that
 * could read the copy before then.
 */
static const Loaded *early_reader(const Deferral *deferral, const Symbol *copy) {
    if (runtime_is_any(deferral->library))
        return deferral->library;
    EACH (user, deferral->closure->order)
        if (*user != deferral->file &&
            (loads(deferral->sim->process, *user, deferral->library) || refers_to(*user, copy)) &&
            traits_own_code(deferral->closure, *user).constructors)
            return *user;
    return NULL;
}

static bool is_read_only(const Deferral *deferral, const Symbol *copy) {
    const Symbol *definition = definition_of(deferral, copy);
    return definition &&
           traits_variable(deferral->closure, deferral->library, definition).read_only;
}

static Cause copied_variable(const Deferral *deferral) {
    EACH (import, deferral->verdict->taken) {
        const Loaded *reader = (*import)->flags & SYMBOL_COPIED && !is_read_only(deferral, *import)
                                   ? early_reader(deferral, *import)
                                   : NULL;
        if (reader)
            return change_of(REASON_COPIED, deferral->file, (*import)->name, reader).cause;
    }
    return (Cause){0};
}

static const Symbol *first_among(const Map *called, References imports) {
    EACH (import, imports)
        if (called && map_has(called, (*import)->name))
            return *import;
    return NULL;
}

/* dlopen and dlsym allocate, so a stub that the allocator calls would recurse or deadlock. */
static Cause allocator_calls(const Deferral *deferral) {
    const Symbol *import =
        traits_is_allocator(deferral->file)
            ? first_among(traits_calls(deferral->closure, deferral->file, FROM_ALLOCATOR),
                          deferral->verdict->taken)
            : NULL;
    return import ? cause_at(deferral, REASON_ALLOCATOR_CALLS, import, NULL) : (Cause){0};
}

/*
 * The loader itself binds the imports of a library that is loaded at start-up. For a shared file
 * only its own libraries count, since `trim` may yet defer the entries of its users.
 */
static Cause early_call(const Deferral *deferral) {
    return deferral->verdict->fate == FATE_AT_START &&
                   !simulation_leads_to(deferral->sim, deferral->file, deferral->library)
               ? early_calls_find(deferral->sim, deferral->load)
               : (Cause){0};
}

static Cause out_of_scope(const Deferral *deferral) {
    Cause cause = local_plugin_cause(deferral->sim, deferral->load);
    return cause.reason == REASON_OUT_OF_SCOPE ? cause : (Cause){0};
}

static Cause calls_back(const Deferral *deferral) {
    return local_plugin_cause(deferral->sim, deferral->load);
}

/*
 * A library that is loaded for a plugin can bind to the plugin without RTLD_GLOBAL. glibc then
 * records that the library depends on the plugin, and the stubs' handle keeps the library open, so
 * dlclose cannot unload the plugin. Copies of templates are too common to count.
 */
static Cause holds_open(const Deferral *deferral, const Loaded *plugin) {
    SimulatedProcess *sim = deferral->sim;
    if (!local_plugin_is_possible(sim) || deferral->closure->search.platform->musl)
        return (Cause){0};
    EACH (user, deferral->load->tree) {
        if (!simulation_is_early(sim, *user) || *user == deferral->file || *user == plugin ||
            !loaded_symbols(*user) || runtime_is_any(*user))
            continue;
        const SymbolTable *symbols = loaded_symbols(*user);
        for (size_t i = 0; i < symbols->references.len; i++) {
            const Symbol *name = symbols->references.at[i];
            if (symbol_table_has_hash(loaded_symbols(plugin), name->hash) &&
                !symbol_is_inline_copy(name) && !symbol_is_linkers_own(name->name) &&
                process_binding(sim->process, *user, i).binding.provider == plugin &&
                !process_is_runtime_symbol(sim->process, name))
                return change_of(REASON_HELD_OPEN, *user, name->name, plugin).cause;
        }
    }
    return (Cause){0};
}

/* The plugin is the file itself, or in `trim` another file that needs it. */
static Cause held_open(const Deferral *deferral) {
    const Loaded *subject = deferral->closure->subject;
    Cause cause = holds_open(deferral, deferral->file);
    return cause.reason || subject == deferral->file ? cause : holds_open(deferral, subject);
}

/*
 * musl runs destructors in the reverse order of loading, so loading in the first constructor is
 * already too late.
 */
static Cause musl_destructors(const Deferral *deferral) {
    if (!deferral->closure->search.platform->musl ||
        !traits_own_code(deferral->closure, deferral->file).destructors)
        return (Cause){0};
    LoadedList started = simulation_started_by(deferral->sim, deferral->load);
    EACH (loaded, started)
        if (traits_own_code(deferral->closure, *loaded).destructors)
            return change_of(REASON_MUSL_DESTRUCTORS, NULL, NULL, *loaded).cause;
    return (Cause){0};
}

/* A sanitizer's malloc calls no library of the user's. */
static Cause own_allocator(const Deferral *deferral) {
    Symbol interceptor = symbol_named("__interceptor_malloc", 0);
    return traits_is_allocator(deferral->file) &&
                   !symbol_find_default(loaded_symbols(deferral->file), &interceptor)
               ? (Cause){.reason = REASON_ALLOCATOR}
               : (Cause){0};
}

/*
 * glibc runs a library's destructors after those of the files that need it, and otherwise in the
 * order of loading. So they run before a shared file's if the library was loaded before that file,
 * or if a later plugin needs it.
 */
static Cause destructor_calls(const Deferral *deferral) {
    const Closure *closure = deferral->closure;
    if (deferral->file->found.binary->kind != BINARY_LIBRARY || closure->search.platform->musl)
        return (Cause){0};
    /* A GPU compiler unregisters its kernels at exit in every file, and the runtime expects that.
     */
    static const char *const registration[] = {"__*[Rr]egister*", NULL};
    const Map *called = traits_calls(closure, deferral->file, FROM_DESTRUCTORS);
    const Symbol *import = NULL;
    EACH (taken, deferral->verdict->taken)
        if (!import && called && map_has(called, (*taken)->name) &&
            !text_matches_any((*taken)->name, registration))
            import = *taken;
    EACH (loaded, deferral->load->tree)
        if (import && *loaded != deferral->file && traits_runs_at_exit(closure, *loaded) &&
            !simulation_leads_to(deferral->sim, deferral->file, *loaded))
            return change_of(REASON_DESTRUCTOR_CALLS, NULL, import->name, *loaded).cause;
    return (Cause){0};
}

typedef struct {
    Cause (*find)(const Deferral *deferral);
    Reason risk; /* the reason that it finds, if a rule can accept that risk */
} Obstacle;

static const Obstacle obstacles[] = {
    {no_stubs_at_all, REASON_NONE},
    {unsupported_import, REASON_NONE},
    {not_lazy, REASON_NONE},
    {odd_relocation, REASON_NONE},
    {copied_variable, REASON_NONE},
    {allocator_calls, REASON_NONE},
    {0},
};

/*
 * The obstacles that take longer to find, and then the risks, starting with those that only "at
 * call" accepts.
 */
static const Obstacle last_obstacles[] = {
    {early_call, REASON_NONE},
    {out_of_scope, REASON_NONE},
    {calls_back, REASON_CALLS_BACK},
    {held_open, REASON_HELD_OPEN},
    {musl_destructors, REASON_MUSL_DESTRUCTORS},
    {own_allocator, REASON_ALLOCATOR},
    {destructor_calls, REASON_DESTRUCTOR_CALLS},
    {0},
};

static Deferral deferral_of(SimulatedProcess *sim, const LateLoad *load) {
    return (Deferral){sim, sim->closure, load, load->verdict, sim->file, load->library};
}

static Change first_obstacle(SimulatedProcess *sim, const Obstacle *table) {
    EACH (load, sim->loads) {
        Deferral deferral = deferral_of(sim, *load);
        for (const Obstacle *row = table; row->find && simulation_is_in_question(sim, *load);
             row++) {
            bool accepted =
                row->risk && deferral.verdict->timing >= reason_row(row->risk)->accepted_by;
            Cause cause = accepted ? (Cause){0} : row->find(&deferral);
            if (cause.reason)
                return (Change){cause, deferral.library};
        }
    }
    return (Change){0};
}

Change pass_obstacles(SimulatedProcess *sim, const Suspects *suspects) {
    (void)suspects;
    return first_obstacle(sim, obstacles);
}

Change pass_risks(SimulatedProcess *sim, const Suspects *suspects) {
    (void)suspects;
    return first_obstacle(sim, last_obstacles);
}

void obstacles_describe(Arena *arena, SimulatedProcess *sim, const LateLoad *load,
                        Verdict *verdict) {
    /* Compilers call these from constructors of their own, on any machine. */
    static const char *const registrars[] = {"__*RegisterFatBinary", "__tgt_register_lib",
                                             "GOMP_offload_register*", "_ZNSt8ios_base4InitC1Ev",
                                             NULL};
    Deferral deferral = deferral_of(sim, load);
    verdict->calls_back =
        verdict->fate == FATE_AT_CALL && calls_back(&deferral).reason == REASON_CALLS_BACK;
    const Map *called = traits_calls(sim->closure, sim->file, FROM_CONSTRUCTORS);
    EACH (import, verdict->taken) {
        if (called ? map_has(called, (*import)->name)
                   : text_matches_any((*import)->name, registrars))
            PUSH(arena, &verdict->called_early, *import);
        if ((*import)->flags & SYMBOL_COPIED && early_reader(&deferral, *import))
            PUSH(arena, &verdict->private_copies, *import);
    }
}
