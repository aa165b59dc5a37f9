#include "defer/stubs.h"
#include "needed/process.h"
#include "os/file.h"
#include "rules/rules.h"

#include <inttypes.h>

enum { UNKNOWN_SIZE = 4096, LARGEST_STAND_IN = 1 << 24 };

static bool is_program(const Closure *closure) {
    return closure->subject->found.binary->kind == BINARY_PROGRAM;
}

/*
 * Another library may well have the same weak definition, and old linkers export _init from every
 * file.
 */
static bool is_own_export(const Symbol *symbol) {
    const uint32_t wanted = SYMBOL_DEFINED | SYMBOL_FUNCTION;
    return (symbol->flags & (wanted | SYMBOL_WEAK | SYMBOL_HIDDEN | SYMBOL_OLD_VERSION)) ==
               wanted &&
           !symbol_is_linkers_own(symbol->name);
}

/* Only .symver can have asked for such a version, so an object calls it "name@VERSION". */
static bool asks_for_old_version(const Loaded *library, const Symbol *function) {
    const Symbol *definition = symbol_find(loaded_symbols(library), function);
    return function->version && definition && definition->flags & SYMBOL_OLD_VERSION;
}

/* Several "else ... for" lines add up, back to any other line that names the library. */
static RuleList fallback_rules(Arena *arena, RuleSet set, const Rule *last, Strings names) {
    const unsigned kinds = RULE_BIT(RULE_DEFER) | RULE_BIT(RULE_KEEP) | RULE_BIT(RULE_PIN);
    RuleList rules = {0};
    PUSH(arena, &rules, last);
    for (const Rule *rule = last; rule && rule->defer.functions.len;) {
        if (rule != last)
            PUSH(arena, &rules, rule);
        while (set.rules.at[--set.rules.len] != rule)
            continue;
        rule = rules_naming(&set, kinds, names);
    }
    return rules;
}

const char *spec_fallbacks_digest(Arena *arena, const RuleSet *set, const Rule *rule,
                                  Strings names) {
    const DeferOptions *options = &rule->defer;
    if (!options->has_fallback)
        return NULL;
    Bytes source = {options->stand_in_text ? options->stand_in_text : "", 0};
    if (options->stand_in && !options->stand_in_text)
        file_read(arena, options->stand_in, LARGEST_STAND_IN, &source, &(Error){.arena = arena});
    Buffer text = {.arena = arena};
    buffer_add(&text, source.data);
    RuleList rules = fallback_rules(arena, *set, rule, names);
    EACH (line, rules) {
        buffer_format(&text, "\n%lld", (*line)->defer.status);
        EACH (function, (*line)->defer.functions)
            buffer_format(&text, " %s", function->text);
    }
    return text_format(arena, "%016" PRIx64, hash_text(buffer_text(&text)));
}

static bool references_have(References references, const Symbol *symbol) {
    EACH (reference, references)
        if (*reference == symbol)
            return true;
    return false;
}

typedef struct {
    Arena *arena;
    const Closure *closure;
    const char *tag;
    bool for_gold;
} Naming;

/* A stubs file's stubs have names that nothing else defines, so only the file's own imports find
 * them. */
static void name_stub(const Naming *naming, StubImport *import) {
    const Symbol *first = loaded_symbols(naming->closure->subject)->all.at;
    import->label = text_format(naming->arena, "%s.%s.%zu", import->symbol->name, naming->tag,
                                (size_t)(import->symbol - first));
    import->stub_names = strings_of(naming->arena, import->label);
}

/* A function that is only called needs nothing but its stub. Under "at call", none needs more. */
static StubImport import_for(const Naming *naming, const Loaded *library, const Verdict *verdict,
                             const Symbol *symbol) {
    const Symbol *definition = binding_definition_in(naming->closure, library, symbol);
    StubImport import = {symbol, symbol->name,
                         .private_copy = references_have(verdict->private_copies, symbol),
                         .called_early = references_have(verdict->called_early, symbol)};
    if (!import_is_function(symbol, definition)) {
        import.flags |= IMPORT_VARIABLE;
        import.size = traits_variable(naming->closure, library, definition).size;
        import.size = import.size ? import.size : UNKNOWN_SIZE;
    }
    /* A copy has the binding of the library's definition, and not that of a reference. */
    if ((symbol->flags & (SYMBOL_WEAK | SYMBOL_COPIED)) == SYMBOL_WEAK)
        import.flags |= IMPORT_WEAK;
    bool needs_only_stub = !import.flags;
    if (verdict->fate == FATE_AT_START && symbol->flags & (SYMBOL_COPIED | SYMBOL_ADDRESSED))
        import.flags |= IMPORT_IN_PROGRAM;
    if (verdict->fate == FATE_AT_START && (import.flags || symbol->flags & SYMBOL_POINTED_TO))
        import.flags |= IMPORT_RELOCATED;

    if (naming->tag && needs_only_stub)
        name_stub(naming, &import);
    if (naming->tag || import.flags)
        return import;
    Arena *arena = naming->arena;
    bool is_default = !asks_for_old_version(library, symbol);
    bool versioned = symbol->version && is_program(naming->closure);
    /* gold 2.44 can take f and f@V for two definitions of f. lld and mold need both names. */
    if (is_default && versioned && naming->for_gold) {
        PUSH(arena, &import.stub_names,
             text_format(arena, "%s@@%s", symbol->name, symbol->version));
        return import;
    }
    if (is_default)
        PUSH(arena, &import.stub_names, symbol->name);
    if (versioned)
        PUSH(arena, &import.stub_names, symbol_label(arena, symbol));
    return import;
}

static const Rule *status_rule(Matcher *matcher, RuleList rules, const StubImport *import) {
    EACH (rule, rules) {
        const DeferOptions *options = &(*rule)->defer;
        if (options->has_fallback && !options->stand_in &&
            !(import->flags & (IMPORT_VARIABLE | IMPORT_WEAK)) &&
            (!options->functions.len ||
             patterns_match_text(matcher, options->functions, import->symbol->name)))
            return *rule;
    }
    return NULL;
}

static StubLibrary library_for(const Naming *naming, const Loaded *library, const Verdict *verdict,
                               const RuleSet *set) {
    Arena *arena = naming->arena;
    Strings names = entry_names(arena, naming->closure, set, verdict->library);
    RuleList fallbacks = fallback_rules(arena, *set, verdict->rule, names);
    StubLibrary stubs = {verdict->library, verdict->rule,
                         spec_fallbacks_digest(arena, set, verdict->rule, names),
                         verdict->fate == FATE_AT_START, .calls_back = verdict->calls_back};
    stubs.file = library->found.path ? file_real_path(arena, library->found.path) : NULL;
    EACH (symbol, verdict->taken) {
        StubImport import = import_for(naming, library, verdict, *symbol);
        import.status = status_rule(set->matcher, fallbacks, &import);
        import.has_fallback = import.status || verdict->rule->defer.stand_in;
        PUSH(arena, &stubs.imports, import);
    }
    return stubs;
}

/*
 * At a link, --wrap redirects the output's calls to these stubs, and the resolver's calls bypass
 * them.
 */
static void add_lookups(const Naming *naming, StubSpec *spec) {
    static const char *const names[] = {[STUB_DLSYM] = "dlsym", [STUB_DLVSYM] = "dlvsym"};
    EACH (symbol, loaded_symbols(naming->closure->subject)->references)
        for (size_t i = 0; i < LOOKUP_STUBS; i++) {
            if (!symbol_is_import(*symbol) || !text_equal((*symbol)->name, names[i]))
                continue;
            spec->lookups[i] = (StubImport){
                *symbol, .stub_names = strings_of(naming->arena,
                                                  text_concat(naming->arena, "__wrap_", names[i]))};
            if (naming->tag)
                name_stub(naming, &spec->lookups[i]);
        }
}

static void add_to_load_order(Process *process, LoadedList libraries, size_t index, bool *seen,
                              Indexes *order) {
    if (seen[index])
        return;
    seen[index] = true;
    for (size_t i = 0; i < libraries.len; i++) {
        size_t other = process->closure->search.platform->musl ? i : libraries.len - 1 - i;
        if (process_leads_to(process, libraries.at[index], libraries.at[other]) &&
            !process_leads_to(process, libraries.at[other], libraries.at[index]))
            add_to_load_order(process, libraries, other, seen, order);
    }
    PUSH(process->arena, order, index);
}

/*
 * glibc runs the constructors of the last library first, and musl those of the first. A library
 * comes before any that needs it, so that its own symbols come first for it, as they did.
 */
static Indexes load_order_of(Arena *arena, const Closure *closure, LoadedList libraries) {
    Process *process = process_of(arena, closure);
    bool *seen = NEW_ARRAY(arena, bool, libraries.len);
    Indexes order = {0};
    for (size_t i = 0; i < libraries.len; i++)
        add_to_load_order(process, libraries,
                          closure->search.platform->musl ? i : libraries.len - 1 - i, seen, &order);
    return order;
}

StubSpec spec_for(Arena *arena, const Closure *closure, Verdicts verdicts, const RuleSet *set,
                  const char *tag) {
    const Loaded *subject = closure->subject;
    StubSpec spec = {
        subject->found.binary->target,   closure->search.platform->musl,
        is_program(closure) && !tag,     tag != NULL,
        marks_read(subject->found.path), .needed = binary_needed(arena, subject->found.binary)};
    EACH (symbol, loaded_symbols(subject)->all)
        if (!spec.exported && is_own_export(symbol))
            spec.exported = symbol->name;
    Naming naming = {arena, closure, tag, spec.marks.linker == MADE_BY_GOLD};
    LoadedList libraries = {0};
    for (size_t i = 0; i < verdicts.len; i++) {
        if (!verdict_is_deferred(&verdicts.at[i]))
            continue;
        PUSH(arena, &libraries, subject->needs.at[i]);
        PUSH(arena, &spec.libraries,
             library_for(&naming, subject->needs.at[i], &verdicts.at[i], set));
    }
    spec.load_order = load_order_of(arena, closure, libraries);
    if (spec_loads_at_start(&spec))
        add_lookups(&naming, &spec);
    return spec;
}

bool spec_loads_at_start(const StubSpec *spec) {
    EACH (library, spec->libraries)
        if (library->at_start)
            return true;
    return false;
}

size_t spec_import_count(const StubSpec *spec) {
    size_t count = 0;
    EACH (library, spec->libraries)
        count += library->imports.len;
    return count;
}

Detaching spec_detaching(Arena *arena, const StubSpec *spec, const SymbolTable *symbols) {
    Map by_label = {0};
    for (size_t i = 0; i < symbols->references.len; i++)
        map_add(arena, &by_label, symbol_label(arena, symbols->references.at[i]),
                (void *)&symbols->references.at[i]);
    Detaching detaching = {.symbol_count = symbols->all.len};
    size_t index = 0;
    EACH (library, spec->libraries) {
        EACH (import, library->imports) {
            size_t stub = index++;
            const Symbol **now = map_get(&by_label, symbol_label(arena, import->symbol));
            if (now && import->flags & IMPORT_RELOCATED && !import->stub_names.len)
                PUSH(arena, &detaching.imports,
                     (DetachedImport){(size_t)(*now - symbols->all.at),
                                      import->flags == IMPORT_RELOCATED ? stub : SIZE_MAX,
                                      import->private_copy});
        }
    }
    return detaching;
}

static bool has_bare_number(const DeferOptions *options) {
    return options->has_fallback && !options->stand_in && !options->functions.len;
}

const char *spec_built_in(Arena *arena, const StubLibrary *library) {
    const DeferOptions *options = &library->rule->defer;
    const char *path =
        text_format(arena, "rules/stand-ins/%s.c", library_stem(arena, library->name));
    return has_bare_number(options) ? built_in_text(path) : options->stand_in_text;
}

static void warn_of_bare_number(Arena *arena, const StubLibrary *library, Strings *warnings) {
    const Rule *rule = library->rule;
    Strings names = {0};
    EACH (import, library->imports)
        if (import->status)
            PUSH(arena, &names, import->symbol->name);
    if (!names.len || !has_bare_number(&rule->defer) || spec_built_in(arena, library))
        return;
    strings_sort(names);
    PUSH(arena, warnings,
         text_format(arena,
                     "without %s, each of these returns %lld, which would crash as a pointer: "
                     "%s; at %s, add \"for\" and those that return an integer",
                     library->name, rule->defer.status, strings_join(arena, names, ", "),
                     rule->origin));
}

static void warn_of_constructor(Arena *arena, const StubLibrary *library, Strings *warnings) {
    Strings names = {0};
    EACH (import, library->imports)
        if (import->called_early && !import->has_fallback &&
            !(import->flags & (IMPORT_VARIABLE | IMPORT_WEAK)))
            PUSH(arena, &names, import->symbol->name);
    if (names.len)
        PUSH(arena, warnings,
             text_format(arena,
                         "a constructor calls %s, so it may still not start without %s; at %s, "
                         "add an \"else\" that covers this",
                         strings_summary(arena, names, 3), library->name, library->rule->origin));
}

Strings spec_warnings(Arena *arena, const StubSpec *spec) {
    Strings warnings = {0};
    EACH (library, spec->libraries) {
        warn_of_bare_number(arena, library, &warnings);
        warn_of_constructor(arena, library, &warnings);
    }
    return warnings;
}
