/*
 * An entry may be used only if the passes would see the same again. They see the libraries, which
 * the key has by their stamps; the shape of the process and the verdicts, which it has whole; and
 * the output. Each link has another output, so of its symbols only those count that a pass could
 * tell from no symbol at all:
 *
 *   - An import, unless it has one definition, in a library that stays. It then binds as before.
 *   - An export that a library defines too.
 *   - An export that a library refers to, or has as a string, if a pass has followed that library's
 *     calls. Only the passes know which libraries those are. So the entry lists them, with their
 *     references that no library answers, and has a digest of the exports that matched.
 *
 * The first two are in the key. The libraries' hash tables tell them, so that a hit reads the
 * symbols of no library. What cannot be put that way is not remembered: a deferred library, an
 * output that calls dlsym or dlopen, and a pass that has searched the file system.
 */
#include "needed/passes.h"
#include "os/environment.h"
#include "os/file.h"

#include <inttypes.h>
#include <stdlib.h>

/* These stand for the output's name, which differs from link to link, and for NULL. */
static const char the_output[] = "\1", no_text[] = "\2";

static void add_text(Buffer *key, const char *text) {
    buffer_add(key, text ? text : no_text);
    buffer_char(key, '\n');
}

/* printf would be most of the work of a cache hit. */
static void add_number(Buffer *key, size_t number) {
    do
        buffer_char(key, (char)('a' + number % 16));
    while (number /= 16);
    buffer_char(key, ' ');
}

static void add_position(Buffer *key, const Loaded *loaded) {
    add_number(key, loaded ? loaded->position + 1 : 0);
}

static void add_symbol(Buffer *key, const Symbol *symbol) {
    add_text(key, symbol->name);
    add_text(key, symbol->version);
    add_number(key, symbol->flags);
}

typedef struct {
    size_t count;
    const Loaded *last;
} DefinerCount;

/* Counts by hash, so the count may be too high. That only adds a symbol to the key. */
static DefinerCount definers_of(const Closure *closure, const Symbol *symbol) {
    DefinerCount definers = {0};
    EACH (loaded, closure->order)
        if (*loaded != closure->subject && (*loaded)->found.binary &&
            binary_may_define((*loaded)->found.binary, symbol->hash))
            definers = (DefinerCount){definers.count + 1, *loaded};
    return definers;
}

/* If a library is not found, every unresolved name goes into the key. */
static void add_output(Buffer *key, const SimulatedProcess *sim, bool has_gaps) {
    const Binary *output = sim->file->found.binary;
    add_number(key, output->kind);
    add_number(key, (size_t)output->executable_stack << 1 | output->symbolic);
    EACH (dependency, output->dependencies) {
        const Verdict *verdict =
            &simulation_member(sim, sim->file)->verdicts[dependency - output->dependencies.at];
        add_text(key, dependency->name);
        add_number(key, dependency->kind);
        add_number(key,
                   (size_t)verdict->fate << 2 | (size_t)verdict->forced << 1 | verdict->deferring);
    }
    EACH (symbol, output->symbols->all) {
        if (symbol->flags & SYMBOL_HIDDEN)
            continue;
        DefinerCount definers = definers_of(sim->closure, symbol);
        bool settled =
            !definers.count || (definers.count == 1 && !(symbol->flags & SYMBOL_DEFINED) &&
                                simulation_is_early(sim, definers.last));
        if (has_gaps || !settled)
            add_symbol(key, symbol);
    }
}

static bool add_library(Buffer *key, const SimulatedProcess *sim, const Loaded *library) {
    const Binary *binary = library->found.binary;
    add_text(key, library->name);
    if (binary) {
        add_text(key, binary->stamp);
        add_number(key, binary->dlopen.entries.len);
    } else {
        Strings names = entry_names(sim->arena, sim->closure, sim->set, library->name);
        add_number(key, rules_naming(sim->set, RULE_BIT(RULE_SYSTEM), names) != NULL);
    }
    return !binary || binary->stamp_is_final;
}

const char *memo_key(const SimulatedProcess *sim) {
    const Closure *closure = sim->closure;
    const SymbolTable *symbols = loaded_symbols(closure->subject);
    if (!closure->search.loader->store.lazy || sim->file != closure->order.at[0] ||
        sim->file != closure->subject || sim->loads.len || sim->decided || sim->plugins ||
        sim->is_other_process || symbols->calls_dlsym || symbols->calls_dlopen)
        return NULL;
    Buffer key = {.arena = sim->arena};
    /* Another build of asneeded may have other passes. */
    const char *program = environment_program(sim->arena);
    const char *stamp = program ? file_stamp(sim->arena, program) : NULL;
    add_text(&key, stamp);
    add_number(&key, closure->search.platform->musl);
    add_text(&key, sim->misplaced.cause.user);
    add_position(&key, sim->misplaced.missed);
    EACH (entry, closure->order) {
        const Loaded *loaded = *entry;
        if (loaded != closure->subject && !add_library(&key, sim, loaded))
            return NULL;
        add_position(&key, loaded->parent);
        add_number(&key, loaded->auditing);
        add_number(&key, simulation_member(sim, loaded)->rank + 1);
        EACH (need, loaded->needs)
            add_position(&key, *need);
        buffer_char(&key, '\n');
    }
    add_output(&key, sim, closure_has_gaps(closure));
    return stamp ? buffer_text(&key) : NULL;
}

/* The exports that no library defines, but that one of `readers` or `open` leads to. */
static const char *digest_of_exports(const SimulatedProcess *sim, Indexes readers, Indexes open) {
    Arena *arena = sim->arena;
    const Closure *closure = sim->closure;
    const SymbolTable *symbols = loaded_symbols(closure->subject);
    Hashes own = {0};
    Strings met = {0};
    EACH (symbol, symbols->all) {
        if (!(symbol->flags & SYMBOL_DEFINED) || definers_of(closure, symbol).count)
            continue;
        PUSH(arena, &own, symbol->hash);
        EACH (hash, open)
            if (*hash == symbol->hash)
                strings_add_once(arena, &met, symbol->name);
    }
    NameFilter filter = name_filter_of(arena, own);
    for (size_t i = 0; own.len && i < readers.len; i++) {
        Suffixes suffixes =
            traits_suffixes(arena, closure, closure->order.at[readers.at[i]], filter);
        EACH (suffix, suffixes)
            if (symbol_table_has_hash(symbols, suffix->name.hash) &&
                !definers_of(closure, &suffix->name).count)
                strings_add_once(arena, &met, suffix->name.name);
    }
    Map named = {0};
    EACH (name, met)
        map_add(arena, &named, *name, NULL);
    Buffer text = {.arena = arena};
    for (size_t i = 0; met.len && i < symbols->all.len; i++)
        if (map_has(&named, symbols->all.at[i].name))
            add_symbol(&text, &symbols->all.at[i]);
    return text_format(arena, "%" PRIx64, hash_text(buffer_text(&text)));
}

/* The lines of an entry. */
enum { NUMBERS, READERS, OPEN, DIGEST, CAUSE, LINES = CAUSE + CAUSE_FIELDS };

static const char *line_of_numbers(Arena *arena, Indexes numbers) {
    Buffer line = {.arena = arena};
    EACH (number, numbers)
        buffer_format(&line, "%zx ", *number);
    return buffer_text(&line);
}

static Indexes numbers_of_line(Arena *arena, const char *line) {
    Indexes numbers = {0};
    for (char *end = NULL; *line; line = end + 1)
        PUSH(arena, &numbers, (size_t)strtoull(line, &end, 16));
    return numbers;
}

void memo_store(const SimulatedProcess *sim, const char *key, Change change, size_t pass) {
    Arena *arena = sim->arena;
    const Closure *closure = sim->closure;
    const Process *process = sim->process;
    if (sim->has_supposed || process->open_names.len > MOST_OPEN_NAMES)
        return;
    Indexes readers = {0}, open = {0};
    EACH (loaded, closure->order) {
        const Binary *binary = (*loaded)->found.binary;
        /* Nothing is cached after a read error, or if a library has the same name as the output. */
        if ((binary && *loaded != closure->subject &&
             (binary_lacks_symbols(binary) || !binary->stamp_is_final)) ||
            (*loaded != closure->subject &&
             text_equal(loaded_name(*loaded), loaded_name(closure->subject))))
            return;
        if (process->calls[(*loaded)->position] && process_can_forward(*loaded))
            PUSH(arena, &readers, (*loaded)->position);
    }
    EACH (hash, process->open_names)
        PUSH(arena, &open, *hash);
    size_t numbers[] = {pass, change.cause.reason, change.missed ? change.missed->position + 1 : 0};
    const char *lines[LINES] = {
        [NUMBERS] = line_of_numbers(arena, (Indexes){numbers, COUNT(numbers), 0}),
        [READERS] = line_of_numbers(arena, readers),
        [OPEN] = line_of_numbers(arena, open),
        [DIGEST] = digest_of_exports(sim, readers, open),
    };
    for (size_t i = 0; i < CAUSE_FIELDS; i++) {
        const char **field = cause_field(&change.cause, i);
        if (*field && strpbrk(*field, "\n\1\2"))
            return;
        bool is_output = field != &change.cause.symbol && field != &change.cause.callee &&
                         text_equal(*field, loaded_name(closure->subject));
        lines[CAUSE + i] = is_output ? the_output : *field ? *field : no_text;
    }
    cache_put(arena, CACHE_SIMULATIONS, key, strings_join(arena, (Strings){lines, LINES, 0}, "\n"));
}

bool memo_recall(const SimulatedProcess *sim, const char *key, Change *change, size_t *pass) {
    Arena *arena = sim->arena;
    const Closure *closure = sim->closure;
    const char *entry = cache_get(arena, CACHE_SIMULATIONS, key);
    Strings lines = entry ? text_split(arena, entry, "\n") : (Strings){0};
    if (lines.len != LINES ||
        !text_equal(lines.at[DIGEST],
                    digest_of_exports(sim, numbers_of_line(arena, lines.at[READERS]),
                                      numbers_of_line(arena, lines.at[OPEN]))))
        return false;
    Indexes line = numbers_of_line(arena, lines.at[NUMBERS]);
    if (line.len != 3)
        return false;
    const size_t *numbers = line.at;
    *pass = numbers[0];
    *change = (Change){{.reason = (Reason)numbers[1]},
                       numbers[2] ? closure->order.at[numbers[2] - 1] : NULL};
    for (size_t i = 0; i < CAUSE_FIELDS; i++) {
        const char *text = lines.at[CAUSE + i];
        *cause_field(&change->cause, i) = text_equal(text, the_output)
                                              ? loaded_name(closure->subject)
                                          : text_equal(text, no_text) ? NULL
                                                                      : text;
    }
    return true;
}
