#include "needed/verdict.h"

#include "os/file.h"

#include <string.h>

enum { SYMBOLS_SHOWN = 3 };

bool verdict_is_deferred(const Verdict *verdict) {
    return verdict->fate == FATE_AT_CALL || verdict->fate == FATE_AT_START;
}

/* Assembly often gives a function no type. */
bool import_is_function(const Symbol *import, const Symbol *definition) {
    uint32_t type = (definition ? definition : import)->flags & (SYMBOL_FUNCTION | SYMBOL_DATA);
    return !(import->flags & SYMBOL_COPIED) &&
           (type ? type == SYMBOL_FUNCTION : import->flags & SYMBOL_CALLED);
}

const char *verdict_code(const Verdict *verdict) {
    bool at_start = verdict->fate == FATE_AT_START && verdict->cause.reason != REASON_DEFER_LOADED;
    return at_start ? "at-start" : reason_row(verdict->cause.reason)->code;
}

static const char *value_of(Arena *arena, const Verdict *verdict, const char *name) {
    Cause cause = verdict->cause;
    for (size_t i = 0; i < CAUSE_FIELDS; i++)
        if (text_after(name, cause_field_name(i)))
            return *cause_field(&cause, i);
    const char *const values[][2] = {
        {"{file}", verdict->file},
        {"{entry}", verdict->library},
        {"{rule}", verdict->rule ? verdict->rule->origin : "the end"},
    };
    for (size_t i = 0; i < COUNT(values); i++)
        if (text_after(name, values[i][0]))
            return values[i][1];
    Strings symbols = {0};
    EACH (symbol, verdict->taken)
        PUSH(arena, &symbols, (*symbol)->name);
    strings_sort(symbols);
    return symbols.len ? strings_summary(arena, symbols, SYMBOLS_SHOWN) : cause.symbol;
}

static const char *fill_in(Arena *arena, const Verdict *verdict, const char *text) {
    Buffer out = {.arena = arena};
    for (const char *name = NULL; (name = strchr(text, '{')); text = strchr(name, '}') + 1) {
        buffer_bytes(&out, text, (size_t)(name - text));
        buffer_add(&out, value_of(arena, verdict, name));
    }
    buffer_add(&out, text);
    return buffer_text(&out);
}

const char *verdict_sentence(Arena *arena, const Verdict *verdict) {
    const char *process = verdict->cause.process;
    const char *sentence = fill_in(arena, verdict, reason_row(verdict->cause.reason)->sentence);
    return process ? text_format(arena, "when %s is loaded, %s", process, sentence) : sentence;
}

const char *verdict_remedy(Arena *arena, const Verdict *verdict) {
    const ReasonRow *row = reason_row(verdict->cause.reason);
    if (verdict_is_deferred(verdict))
        return NULL;
    if (row->only_lazy && verdict->timing == TIMING_AT_CALL &&
        (verdict->cause.reason != REASON_FORWARDED ||
         text_equal(verdict->cause.user, verdict->file)))
        return "leave out \"at call\", so that the library is loaded at start";
    return row->remedy ? fill_in(arena, verdict, row->remedy) : NULL;
}

/* As one word of a rules file, in which only a quote ends a quoted word. */
static const char *quoted(Arena *arena, const char *prefix, const char *text) {
    const char *quote = !strpbrk(text, " \t#,;|{}\\'\"") ? "" : strchr(text, '"') ? "'" : "\"";
    return text_format(arena, "%s%s%s%s", quote, prefix, text, quote);
}

static void add_fallback(Buffer *line, const DeferOptions *options) {
    Arena *arena = line->arena;
    if (options->stand_in) {
        buffer_format(line, " else %s",
                      quoted(arena, "",
                             options->stand_in_text ? options->stand_in
                                                    : file_absolute(arena, options->stand_in)));
        return;
    }
    buffer_format(line, " else %lld%s", options->status, options->functions.len ? " for" : "");
    EACH (function, options->functions)
        buffer_format(line, " %s", quoted(arena, function->regex ? "re:" : "", function->text));
}

static const char *rule_to_paste(Arena *arena, const Verdict *verdict) {
    Timing timing = reason_row(verdict->cause.reason)->accepted_by;
    if (!timing || !verdict->rule || (timing == TIMING_AT_CALL && verdict->not_lazy))
        return NULL;
    const DeferOptions *options = &verdict->rule->defer;
    Buffer line = {.arena = arena};
    buffer_format(&line, "%sdefer %s at %s", verdict->rule->warn ? "warn " : "",
                  pattern_quote(arena, library_stem(arena, verdict->library), false),
                  timing == TIMING_AT_CALL ? "call" : "start");
    if (options->condition)
        buffer_format(&line, " if %s", quoted(arena, "", options->condition));
    if (options->has_fallback)
        add_fallback(&line, options);
    return buffer_text(&line);
}

Strings verdict_advice(Arena *arena, const Verdict *verdict) {
    const char *remedy = verdict_remedy(arena, verdict), *rule = rule_to_paste(arena, verdict);
    Strings lines = remedy ? strings_of(arena, remedy) : (Strings){0};
    if (rule) {
        PUSH(arena, &lines,
             text_format(arena,
                         "if that is acceptable, add this rule after %s:", verdict->rule->origin));
        PUSH(arena, &lines, text_concat(arena, "  ", rule));
    }
    return lines;
}

const char *verdict_text(Arena *arena, const Verdict *verdict) {
    const char *sentence = verdict_sentence(arena, verdict);
    const char *remedy = verdict_remedy(arena, verdict);
    if (verdict_is_deferred(verdict) && verdict->cause.reason != REASON_DEFER_LOADED &&
        verdict->cause.reason != REASON_DEFER_CALLED_EARLY)
        remedy = verdict->fate == FATE_AT_CALL ? "it is loaded at the first call"
                                               : "it is loaded at start, if it is there";
    return remedy ? text_format(arena, "%s; %s", sentence, remedy) : sentence;
}

Cause cause_copy(Arena *arena, Cause cause) {
    for (size_t i = 0; i < CAUSE_FIELDS; i++) {
        const char **field = cause_field(&cause, i);
        *field = *field ? text_copy(arena, *field) : NULL;
    }
    return cause;
}

static References references_copy(Arena *arena, References references) {
    References copy = {0};
    EACH (symbol, references)
        PUSH(arena, &copy, *symbol);
    return copy;
}

Verdicts verdicts_copy(Arena *arena, Verdicts verdicts) {
    Verdicts copies = {0};
    EACH (verdict, verdicts) {
        Verdict copy = *verdict;
        copy.file = text_copy(arena, copy.file);
        copy.cause = cause_copy(arena, copy.cause);
        copy.taken = references_copy(arena, verdict->taken);
        copy.called_early = references_copy(arena, verdict->called_early);
        copy.private_copies = references_copy(arena, verdict->private_copies);
        PUSH(arena, &copies, copy);
    }
    return copies;
}

size_t verdicts_removed(Verdicts verdicts) {
    size_t count = 0;
    EACH (verdict, verdicts)
        count += verdict->fate != FATE_KEPT;
    return count;
}

const Closure *verdicts_result(Arena *arena, const Closure *closure, Verdicts verdicts) {
    Dependencies all = closure->subject->found.binary->dependencies;
    Dependencies left = {0};
    for (size_t i = 0; i < all.len; i++)
        if (verdicts.at[i].fate == FATE_KEPT)
            PUSH(arena, &left, all.at[i]);
    return left.len == all.len ? closure : closure_with_dependencies(closure, left);
}

static bool asks_for_version(const SymbolTable *symbols, Strings libraries, const Symbol *import) {
    const VersionNeed *need = symbol_version_need(symbols, import);
    return need && strings_have(libraries, need->library);
}

Pruning verdicts_pruning(Arena *arena, const Closure *closure, Verdicts verdicts) {
    Pruning pruning = {0};
    bool by_rule = false;
    EACH (verdict, verdicts) {
        if (verdict->fate == FATE_KEPT)
            continue;
        PUSH(arena, &pruning.libraries, verdict->library);
        by_rule = by_rule || verdict->forced || verdict->deferring;
    }
    if (!by_rule)
        return pruning;

    /* Only a rule can remove a library that discarded code refers to. */
    const Closure *after = verdicts_result(arena, closure, verdicts);
    const SymbolTable *symbols = loaded_symbols(closure->subject);
    EACH (symbol, symbols->all)
        if (!(symbol->flags & (SYMBOL_DEFINED | SYMBOL_LOOKED_UP | SYMBOL_HIDDEN)) &&
            (asks_for_version(symbols, pruning.libraries, symbol) ||
             (binding_resolve(closure, closure->subject, symbol).provider &&
              !binding_resolve(after, after->subject, symbol).provider)))
            PUSH(arena, &pruning.imports, (size_t)(symbol - symbols->all.at));
    return pruning;
}
