#include "needed/process.h"

#include "base/text.h"
#include "loader/loader.h"
#include "needed/traits.h"

#include <string.h>

Process *process_of(Arena *arena, const Closure *closure) {
    size_t count = closure->order.len;
    Process *process = NEW(arena, Process);
    *process = (Process){arena,
                         closure,
                         .calls = NEW_ARRAY(arena, Callees *, count),
                         .trees = NEW_ARRAY(arena, uint8_t *, count),
                         .bound = NEW_ARRAY(arena, CachedBinding *, count),
                         .walked = {NEW_ARRAY(arena, unsigned, count), 1},
                         .called = {NEW_ARRAY(arena, unsigned, count), 1}};
    EACH (loaded, closure->order)
        EACH (need, (*loaded)->needs)
            if (*need && (*need)->parent == *loaded && *need != closure->interpreter)
                visited_add(&process->walked, *need);
    EACH (loaded, closure->order) {
        if (visited_add(&process->walked, *loaded) &&
            (*loaded)->position < closure_at_start(closure).len)
            PUSH(arena, &process->roots, *loaded);
        if (runtime_is_any(*loaded))
            PUSH(arena, &process->runtimes, *loaded);
    }
    return process;
}

bool process_has_other_definition(const Process *process, const Loaded *provider,
                                  const Symbol *name) {
    LoadedList candidates = binding_candidates(process->closure, name);
    EACH (other, candidates)
        if (*other != provider && binding_definition_in(process->closure, *other, name))
            return true;
    return false;
}

CachedBinding process_binding(const Process *process, const Loaded *user, size_t reference) {
    const SymbolTable *symbols = loaded_symbols(user);
    if (!process->bound[user->position])
        process->bound[user->position] =
            NEW_ARRAY(process->arena, CachedBinding, symbols->references.len);
    CachedBinding *bound = &process->bound[user->position][reference];
    if (!bound->known) {
        const Symbol *name = symbols->references.at[reference];
        Binding binding = binding_resolve(process->closure, user, name);
        *bound = (CachedBinding){binding, true,
                                 !process_has_other_definition(process, binding.provider, name)};
    }
    return *bound;
}

const char *loaded_name(const Loaded *loaded) {
    return loaded ? path_base(loaded->name) : "nowhere";
}

Strings entry_names(Arena *arena, const Closure *closure, const RuleSet *set, const char *needed) {
    const LinkerView *linker = closure->search.linker;
    const Strings *on_the_line = linker ? map_get(&linker->link_names, needed) : NULL;
    if (!on_the_line)
        return matcher_names(set->matcher, needed);
    Strings names = {0};
    strings_append(arena, &names, matcher_names(set->matcher, needed));
    EACH (name, *on_the_line)
        strings_append(arena, &names, matcher_names(set->matcher, *name));
    return names;
}

bool visited_add(Visited *visited, const Loaded *loaded) {
    bool known = visited->rounds[loaded->position] == visited->round;
    visited->rounds[loaded->position] = visited->round;
    return !known;
}

LoadedList process_tree(Arena *arena, Process *process, LoadedList libraries, LoadedList avoided) {
    LoadedList tree = {0};
    process->walked.round++;
    EACH (library, avoided)
        visited_add(&process->walked, *library);
    for (size_t next = 0;; libraries = tree.at[next++]->needs) {
        EACH (library, libraries)
            if (*library && visited_add(&process->walked, *library))
                PUSH(arena, &tree, *library);
        if (next == tree.len)
            return tree;
    }
}

bool process_leads_to(Process *process, const Loaded *user, const Loaded *library) {
    uint8_t **bits = &process->trees[user->position];
    if (!*bits) {
        Arena scratch = {0};
        *bits = NEW_ARRAY(process->arena, uint8_t, process->closure->order.len / 8 + 1);
        LoadedList tree = process_tree(&scratch, process, user->needs, (LoadedList){0});
        EACH (loaded, tree)
            (*bits)[(*loaded)->position / 8] |= (uint8_t)(1 << (*loaded)->position % 8);
        arena_free(&scratch);
    }
    return (*bits)[library->position / 8] >> library->position % 8 & 1;
}

bool symbol_is_inline_copy(const Symbol *symbol) {
    static const char *const replaceable[] = {"_Zn[wa]*", "_Zd[la]*", NULL};
    return symbol->flags & SYMBOL_DEFINED && symbol->flags & SYMBOL_WEAK &&
           text_after(symbol->name, "_Z") &&
           (!strchr("nd", symbol->name[2]) || !text_matches_any(symbol->name, replaceable));
}

bool process_is_same_definition(Binding a, Binding b) {
    if (a.provider == b.provider || !a.provider || !b.provider)
        return a.provider == b.provider;
    return (runtime_is_glibc(a.provider) && runtime_is_glibc(b.provider)) ||
           (symbol_is_inline_copy(a.definition) && symbol_is_inline_copy(b.definition));
}

Binding process_look_up(const Process *process, const Loaded *after, const Symbol *name) {
    LoadedList candidates = binding_candidates(process->closure, name);
    EACH (loaded, candidates) {
        if ((after && (*loaded)->position <= after->position) || (*loaded)->auditing)
            continue;
        const Symbol *definition = symbol_find_default(loaded_symbols(*loaded), name);
        /* A linker gives each version a symbol, for which dlsym has no address. */
        if (definition && !text_equal(definition->name, definition->version))
            return (Binding){*loaded, definition};
    }
    return (Binding){0};
}

bool process_can_forward(const Loaded *loaded) {
    return loaded_symbols(loaded) && loaded_symbols(loaded)->calls_dlsym &&
           !runtime_is_glibc(loaded);
}

/* Old linkers export _init and _fini from every file, and a template intercepts nothing. */
bool process_can_pass_on(Binding call) {
    return call.provider && process_can_forward(call.provider) &&
           call.definition->flags & SYMBOL_FUNCTION &&
           !symbol_is_linkers_own(call.definition->name) && !symbol_is_inline_copy(call.definition);
}

/*
 * In "inline Registry &registry() { static Registry r; return r; }", every file that has a copy of
 * r binds to the same copy. That matters for a variable, but not for a vtable or the standard
 * library's tables.
 */
static bool is_shared_variable(const Symbol *copy) {
    static const char *const constants[] = {"_ZT*",     "_ZSt*",     "_ZNSt*", "_ZZNSt*",
                                            "_ZZNKSt*", "_ZGVZNSt*", NULL};
    return copy->flags & SYMBOL_DATA && !text_matches_any(copy->name, constants);
}

bool process_is_one_by_lookup(Binding a, Binding b, bool musl) {
    return a.provider && b.provider && a.provider != b.provider &&
           symbol_is_inline_copy(a.definition) && is_shared_variable(a.definition) &&
           (musl || !(a.definition->flags & b.definition->flags & SYMBOL_UNIQUE));
}

bool process_is_runtime_symbol(const Process *process, const Symbol *reference) {
    EACH (runtime, process->runtimes)
        if (binding_definition_in(process->closure, *runtime, reference))
            return true;
    return false;
}

/* What a shared library's closure leaves undefined, the program that loads it has to define. */
static const char *taken_from_host(const Process *process, const Loaded *user) {
    if (process->closure->subject->found.binary->kind != BINARY_LIBRARY)
        return NULL;
    EACH (need, user->needs)
        if (*need && !(*need)->found.binary)
            return NULL;
    References unresolved = binding_unresolved(process->arena, process->closure, user);
    return unresolved.len ? unresolved.at[0]->name : NULL;
}

/* Adds each object that the call can reach. */
static void follow_call(Process *process, Binding call, Callees *calls) {
    while (call.provider) {
        if (visited_add(&process->called, call.provider))
            PUSH(process->arena, calls, (Callee){call.provider, call.definition->name, false});
        call = process_can_pass_on(call) ? process_look_up(process, call.provider, call.definition)
                                         : (Binding){0};
    }
}

static void note_open_name(Process *process, uint32_t hash) {
    if (process->open_names.len > MOST_OPEN_NAMES)
        return;
    EACH (known, process->open_names)
        if (*known == hash)
            return;
    PUSH(process->arena, &process->open_names, hash);
}

static void follow_reference(Process *process, const Loaded *user, const Symbol *reference,
                             Callees *calls) {
    const Closure *closure = process->closure;
    if ((symbol_is_inline_copy(reference) && !is_shared_variable(reference)) ||
        process_is_runtime_symbol(process, reference))
        return;
    Binding binding = binding_resolve(closure, user, reference);
    if (!binding.provider || binding.provider == closure->subject)
        note_open_name(process, reference->hash);
    follow_call(process, binding, calls);
    LoadedList sharers =
        symbol_is_inline_copy(reference) ? binding_candidates(closure, reference) : (LoadedList){0};
    EACH (sharer, sharers)
        if (binding_definition_in(closure, *sharer, reference))
            follow_call(process, (Binding){*sharer, reference}, calls);
}

Suffixes process_names_held(Arena *arena, Process *process, const Loaded *user) {
    if (!process->defined.words) {
        Arena scratch = {0};
        Hashes hashes = {0};
        EACH (loaded, process->closure->order)
            hashes_add_definitions(&scratch, &hashes, loaded_symbols(*loaded));
        process->defined = name_filter_of(process->arena, hashes);
        arena_free(&scratch);
    }
    return traits_suffixes(arena, process->closure, user, process->defined);
}

/* A caller of dlsym can reach whatever its strings name. */
static void follow_strings(Process *process, const Loaded *user, Callees *calls) {
    Arena scratch = {0};
    Suffixes suffixes = process_names_held(&scratch, process, user);
    EACH (suffix, suffixes) {
        Binding call = process_look_up(process, NULL, &suffix->name);
        if (call.provider &&
            process->called.rounds[call.provider->position] != process->called.round &&
            !process_is_runtime_symbol(process, &suffix->name) &&
            traits_uses_string(process->closure, user, *suffix))
            follow_call(process, call, calls);
    }
    arena_free(&scratch);
}

static Callees calls_of(Process *process, const Loaded *user) {
    Callees *calls = process->calls[user->position];
    if (calls || !loaded_symbols(user))
        return calls ? *calls : (Callees){0};
    calls = process->calls[user->position] = NEW(process->arena, Callees);
    process->called.round++;
    visited_add(&process->called, user);
    EACH (reference, loaded_symbols(user)->references)
        follow_reference(process, user, *reference, calls);

    /* A tracer's constructor may look the next definitions up and call them, with no relocation. */
    if (process_can_forward(user))
        EACH (symbol, loaded_symbols(user)->all)
            if (symbol->flags & SYMBOL_DEFINED && !process_is_runtime_symbol(process, symbol))
                follow_call(process, (Binding){user, symbol}, calls);

    if (process_can_forward(user))
        follow_strings(process, user, calls);

    const char *hosts = taken_from_host(process, user);
    if (hosts)
        PUSH(process->arena, calls, (Callee){process->closure->subject, hosts, true});
    return *calls;
}

Callees process_reach(Arena *arena, Process *process, const Loaded *start, const bool *through) {
    Callees reached = {0};
    process->walked.round++;
    for (size_t next = 0; next <= reached.len; next++) {
        const Loaded *user = next ? reached.at[next - 1].provider : start;
        if (next && (user == process->closure->subject || (through && !through[user->position])))
            continue;
        Callees calls = calls_of(process, user);
        EACH (call, calls)
            if (visited_add(&process->walked, call->provider))
                PUSH(arena, &reached, *call);
    }
    return reached;
}
