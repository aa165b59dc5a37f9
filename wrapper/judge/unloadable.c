/* Files that the loader finds, and then refuses or complains of. */
#include "base/text.h"
#include "elf/binary.h"
#include "judge/checks.h"
#include "loader/loader.h"

#include <inttypes.h>

/* What glibc sets aside for all that dlopen loads, with the most that rounding can add. */
enum { STATIC_TLS_ALIGNMENT = 64, STATIC_TLS_ROOM = 1664 + STATIC_TLS_ALIGNMENT };

static Finding *report(Inspection *in, const Loaded *file, const char *what, const char *advice) {
    Finding *finding = inspection_report(in, in->forbid, file == in->closure->subject ? NULL : file,
                                         inspection_predicate(in, file, what));
    finding->advice = advice;
    return finding;
}

static void check_flaws(Inspection *in, const Loaded *file) {
    Flaws flaws = file->found.binary->loading.flaws;
    const char *flaw = in->closure->search.platform->musl ? flaws.musl : flaws.glibc;
    if (flaw)
        report(in, file, flaw,
               flaws.glibc ? "link it again; if a tool edits it after the link, as patchelf and "
                             "strip do, suspect that tool"
                           : "build it for musl: with -fPIC, and without ifunc or target_clones");
}

/* The loader takes a library from glibc-hwcaps/x86-64-v4 only on a processor that can run it. */
static void check_processor(Inspection *in, const Loaded *file) {
    uint32_t levels = file->found.binary->x86_levels;
    int level = in->closure->search.platform->cpu_level;
    if (level && levels >> level && !in->closure->target_system.names_processor &&
        !strstr(in->closure->subject->found.path, "glibc-hwcaps/"))
        report(in, file,
               text_format(in->arena, "is marked for x86-64-v%d, and this processor is x86-64-v%d",
                           32 - __builtin_clz(levels), level),
               "build it without that -march and -z x86-64-vN, or check it on a machine like the "
               "one that it is for");
}

typedef struct {
    const Loaded *provider; /* NULL if none was found */
    LookupResult symbol;
} VariableDefinition;

/* The programs of one package tend to ask the same. */
static const LookupResult *look_up(Inspection *in, const Loaded *library,
                                   ImportedVariables variables) {
    Loader *loader = in->closure->search.loader;
    Buffer question = {.arena = in->arena};
    buffer_add(&question, library->found.path);
    EACH (variable, variables)
        buffer_format(&question, "\n%s@%s", variable->name,
                      variable->need ? variable->need->version : "");
    LookupResult *results = map_get(&loader->lookups, buffer_text(&question));
    if (!results) {
        Arena *lasting = loader->store.arena;
        results = lookup_symbols(lasting, store_openable(&loader->store, library->found.path),
                                 library->found.binary, variables);
        map_put(lasting, &loader->lookups, text_copy(lasting, buffer_text(&question)), results);
    }
    return results;
}

/* Opens as few files as it can: a version names its library, and all of glibc's have versions. */
static const VariableDefinition *find_definitions(Inspection *in, const Loaded *user,
                                                  ImportedVariables variables) {
    const Closure *closure = in->closure;
    VariableDefinition *definitions = NEW_ARRAY(in->arena, VariableDefinition, variables.len);
    EACH (entry, closure->order) {
        const Loaded *library = *entry;
        if (!variables.len || library == user || !library->found.binary || library->auditing)
            continue;
        bool wanted = false;
        for (size_t i = 0; i < variables.len && !wanted; i++) {
            const VersionNeed *need = variables.at[i].need;
            wanted = !definitions[i].provider &&
                     (need ? map_get(&closure->by_name, need->library) == library
                           : !runtime_is_glibc(library));
        }
        if (!wanted)
            continue;
        const LookupResult *results = look_up(in, library, variables);
        for (size_t i = 0; i < variables.len; i++)
            if (!definitions[i].provider && results[i].defined)
                definitions[i] = (VariableDefinition){library, results[i]};
    }
    return definitions;
}

/*
 * A library uses its own definition of a protected symbol, and the program another. glibc prints a
 * warning, and refuses to start if the library was built with -mno-direct-extern-access.
 */
static void report_protected(Inspection *in, const Loaded *library, const char *what,
                             const char *symbol) {
    Finding *finding =
        inspection_report(in, in->forbid, in->reached_from[library->position] ? library : NULL,
                          text_format(in->arena, "%s %s of %s", what, symbol, library->name));
    finding->symbols = strings_of(in->arena, symbol);
    finding->warning = finding->warning || !library->found.binary->indirect_access ||
                       in->closure->search.platform->musl;
    finding->advice = "compile the program with -fPIC";
}

/* Only the symbol table shows these, so it is read only where glibc would refuse the program. */
static void check_function_addresses(Inspection *in, const Loaded *program, LoadedList files) {
    bool may_be_refused = false;
    EACH (file, files)
        may_be_refused |= *file != program && (*file)->found.binary->indirect_access;
    if (!may_be_refused)
        return;
    const SymbolTable *symbols =
        binary_read(in->arena,
                    store_openable(&in->closure->search.loader->store, program->found.path), true)
            ->symbols;
    ImportedVariables functions = {0};
    for (size_t i = 0; symbols && i < symbols->all.len; i++) {
        const Symbol *symbol = &symbols->all.at[i];
        if (symbol->flags & SYMBOL_ADDRESSED)
            PUSH(in->arena, &functions,
                 (ImportedVariable){symbol->name, symbol_version_need(symbols, symbol), 0});
    }
    const VariableDefinition *definitions = find_definitions(in, program, functions);
    for (size_t i = 0; i < functions.len; i++)
        if (definitions[i].provider && definitions[i].symbol.is_protected)
            report_protected(in, definitions[i].provider,
                             "has its own address for the protected function",
                             functions.at[i].name);
}

/* The library then uses the copy too, and runs over its end. musl starts it without a word. */
static void check_copies(Inspection *in, const Loaded *program) {
    ImportedVariables copied = program->found.binary->loading.copied;
    const VariableDefinition *definitions = find_definitions(in, program, copied);
    for (size_t i = 0; i < copied.len; i++) {
        const Loaded *library = definitions[i].provider;
        if (library && definitions[i].symbol.is_protected)
            report_protected(in, library, "has a copy of the protected variable",
                             copied.at[i].name);
        if (!library || definitions[i].symbol.size <= copied.at[i].size)
            continue;
        Finding *finding = inspection_report(
            in, in->forbid, in->reached_from[library->position] ? library : NULL,
            text_format(
                in->arena, "has room for %" PRIu64 " bytes of %s, which has %" PRIu64 " in %s",
                copied.at[i].size, copied.at[i].name, definitions[i].symbol.size, library->name));
        finding->symbols = strings_of(in->arena, copied.at[i].name);
        finding->warning = finding->warning || in->closure->search.platform->musl;
        finding->advice = text_format(in->arena, "build it again against this %s", library->name);
    }
}

/* For each position, whether it is there before any dlopen. Without a host, only libc is sure to
 * be. */
static const bool *find_started(const Inspection *in) {
    Closure whole = *in->closure;
    whole.subject = whole.order.at[0];
    Loaded **reached_from =
        in->closure->subject->parent ? closure_reached_from(in->arena, &whole) : NULL;
    bool *started = NEW_ARRAY(in->arena, bool, whole.order.len);
    for (size_t i = 0; i < whole.order.len; i++)
        started[i] = reached_from ? i == 0 || reached_from[i] : runtime_is_libc(whole.order.at[i]);
    return started;
}

/* It has no name by which a link could ask for it. */
static bool is_module(const Loaded *file) {
    const Binary *binary = file->found.binary;
    return binary->kind == BINARY_LIBRARY && !binary->interpreter && !binary->soname &&
           !text_after(path_base(file->found.path), "lib");
}

static void warn(Inspection *in, const Loaded *file, const char *what, const char *advice) {
    report(in, file, what, advice)->warning = true;
}

/* Those of the files whose thread-local variables one of them reaches by the initial-exec model. */
static LoadedList with_static_tls(Inspection *in, LoadedList files) {
    bool *is_static = NEW_ARRAY(in->arena, bool, in->closure->order.len);
    EACH (file, files) {
        const Binary *binary = (*file)->found.binary;
        is_static[(*file)->position] |= binary->loading.own_initial_exec;
        const VariableDefinition *definitions =
            find_definitions(in, *file, binary->loading.initial_exec);
        for (size_t i = 0; i < binary->loading.initial_exec.len; i++)
            if (definitions[i].provider)
                is_static[definitions[i].provider->position] = true;
    }
    LoadedList found = {0};
    EACH (file, files)
        if (is_static[(*file)->position])
            PUSH(in->arena, &found, *file);
    return found;
}

/* The one to blame if dlopen has no room for the thread-local storage of them all, or NULL. */
static const Loaded *too_much_tls(LoadedList files, uint64_t room) {
    const Loaded *largest = NULL;
    uint64_t total = 0;
    EACH (file, files) {
        const Binary *binary = (*file)->found.binary;
        if (binary->tls_size && binary->tls_align > STATIC_TLS_ALIGNMENT)
            return *file;
        total += binary->tls_size;
        if (!largest || binary->tls_size > largest->found.binary->tls_size)
            largest = *file;
    }
    return total > room ? largest : NULL;
}

/* Most sets of files have nothing that dlopen could refuse. */
static bool may_trouble_dlopen(LoadedList files, uint64_t tls_room) {
    EACH (file, files)
        if ((*file)->found.binary->executable_stack || (*file)->found.binary->no_dlopen)
            return true;
    return too_much_tls(files, tls_room);
}

static void check_dlopen(Inspection *in, LoadedList files) {
    const Closure *closure = in->closure;
    bool musl = closure->search.platform->musl;
    uint64_t tls_room = musl ? 0 : STATIC_TLS_ROOM;
    if (!may_trouble_dlopen(files, tls_room))
        return;
    const bool *started = find_started(in);
    bool stack_is_executable = false;
    EACH (file, closure->order)
        if (started[(*file)->position] && (*file)->found.binary)
            stack_is_executable |= (*file)->found.binary->executable_stack;
    /* Any library may be opened one day, but a sanitizer has its static TLS on purpose. */
    bool is_plugin = closure->subject->parent || is_module(closure->subject);
    LoadedList opened = {0};
    EACH (file, files) {
        const Binary *binary = (*file)->found.binary;
        if (started[(*file)->position])
            continue;
        PUSH(in->arena, &opened, *file);
        if (binary->executable_stack && !stack_is_executable && !musl)
            warn(in, *file, "asks for an executable stack, which dlopen refuses from glibc 2.41",
                 "link it with -Wl,-z,noexecstack, unless it runs code on the stack");
        if (binary->no_dlopen && is_plugin && !musl)
            warn(in, *file, "is marked so that dlopen refuses it", "link it without -z nodlopen");
    }
    const Loaded *culprit = is_plugin ? too_much_tls(with_static_tls(in, opened), tls_room) : NULL;
    if (culprit)
        warn(in, culprit,
             text_format(in->arena,
                         "needs %" PRIu64 " bytes of static TLS, for which dlopen has no room",
                         culprit->found.binary->tls_size),
             "compile it and its users without -ftls-model=initial-exec, or link the program with "
             "it");
}

void check_unloadable(Inspection *in) {
    const Closure *closure = in->closure;
    LoadedList files = {0};
    PUSH(in->arena, &files, closure->subject);
    EACH (library, in->reached)
        if ((*library)->found.binary && !(*library)->auditing)
            PUSH(in->arena, &files, *library);
    EACH (file, files) {
        check_flaws(in, *file);
        check_processor(in, *file);
        check_old_loaders(in, *file);
    }
    const Binary *binary = closure->subject->found.binary;
    if (!closure->subject->parent && (binary->kind == BINARY_PROGRAM || binary->interpreter)) {
        check_copies(in, closure->subject);
        check_function_addresses(in, closure->subject, files);
    } else {
        check_dlopen(in, files);
    }
}
