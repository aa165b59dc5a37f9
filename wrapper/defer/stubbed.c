#include "defer/stubs.h"
#include "loader/closure.h"
#include "loader/loader.h"

/* dlopen is in libdl before glibc 2.34. */
static bool serves_stubs(const Loaded *library) {
    return library && (runtime_is_libc(library) || text_after(library->name, "libdl.so"));
}

static const Verdict *verdict_of(Verdicts verdicts, const char *library) {
    EACH (verdict, verdicts)
        if (text_equal(verdict->library, library))
            return verdict;
    return NULL;
}

Verdicts stubbed_verdicts(Arena *arena, Verdicts verdicts, const Closure *stubbed) {
    const Loaded *subject = stubbed->subject;
    Verdicts second = {0};
    for (size_t i = 0; i < subject->needs.len; i++) {
        const char *name = subject->found.binary->dependencies.at[i].name;
        const Verdict *first = verdict_of(verdicts, name);
        if (serves_stubs(subject->needs.at[i]) && (!first || first->fate != FATE_KEPT))
            PUSH(arena, &second, (Verdict){"", name, FATE_KEPT, .cause.reason = REASON_STUBS});
        else
            PUSH(arena, &second,
                 first ? *first
                       : (Verdict){"", name, FATE_DROPPED, .cause.reason = REASON_UNUSED,
                                   .forced = true});
    }
    EACH (verdict, verdicts)
        if (verdict->fate != FATE_KEPT && !verdict_of(second, verdict->library))
            PUSH(arena, &second, *verdict);
    return second;
}

static const char *compare_needed(Arena *arena, Verdicts verdicts, const Closure *stubbed) {
    Dependencies now = stubbed->subject->found.binary->dependencies;
    size_t at = 0;
    EACH (verdict, verdicts) {
        while (verdict->fate == FATE_KEPT && at < now.len &&
               !text_equal(now.at[at].name, verdict->library))
            at++;
        if (verdict->fate == FATE_KEPT && at == now.len)
            return text_format(arena, "with the stubs, the linker moves or drops %s",
                               verdict->library);
    }
    return NULL;
}

static bool is_export(const Symbol *symbol) {
    return (symbol->flags & (SYMBOL_DEFINED | SYMBOL_HIDDEN)) == SYMBOL_DEFINED;
}

static const char *export_only_in(Arena *arena, const Closure *one, const Closure *other) {
    Map labels = {0};
    EACH (symbol, loaded_symbols(other->subject)->all)
        if (is_export(symbol))
            map_add(arena, &labels, symbol_label(arena, symbol), NULL);
    EACH (symbol, loaded_symbols(one->subject)->all)
        if (is_export(symbol) && !map_has(&labels, symbol_label(arena, symbol)))
            return symbol->name;
    return NULL;
}

/* By name alone: a library that gains libc as an entry also gains versions on its imports. */
static Map import_names(Arena *arena, const Closure *closure) {
    Map names = {0};
    EACH (reference, loaded_symbols(closure->subject)->references)
        if (symbol_is_import(*reference))
            map_add(arena, &names, (*reference)->name, NULL);
    return names;
}

static bool is_all_read(const Closure *closure) {
    EACH (loaded, closure->order)
        if (!loaded_symbols(*loaded))
            return false;
    return true;
}

static const char *compare_imports(Arena *arena, const Closure *written, const StubSpec *spec,
                                   const Closure *stubbed, const Closure *staying) {
    Map caught = {0};
    EACH (library, spec->libraries)
        EACH (import, library->imports)
            if (!(import->flags & IMPORT_RELOCATED))
                map_add(arena, &caught, symbol_label(arena, import->symbol), NULL);
    Map before = import_names(arena, written), after = import_names(arena, stubbed);
    EACH (reference, loaded_symbols(written->subject)->references)
        if (symbol_is_import(*reference) && !map_has(&after, (*reference)->name) &&
            !map_has(&caught, symbol_label(arena, *reference)))
            return text_format(arena, "with the stubs, the linker takes %s from elsewhere",
                               (*reference)->name);
    EACH (entry, loaded_symbols(stubbed->subject)->references) {
        const Symbol *reference = *entry;
        if (!symbol_is_import(reference))
            continue;
        const char *label = symbol_label(arena, reference);
        if (map_has(&caught, label))
            return text_format(arena, "no stub can stand for %s, which it asks for by .symver",
                               label);
        if (map_has(&before, reference->name))
            continue;
        const Loaded *provider = binding_resolve(stubbed, stubbed->subject, reference).provider;
        if (provider && !map_has(&staying->by_name, provider->name))
            return text_format(arena,
                               "with the stubs it needs %s from %s, which would not be loaded",
                               label, provider->name);
        /* A version shows that the linker has found it, in a library that we may not have. */
        if (!provider && !reference->version && is_all_read(stubbed))
            return text_format(arena, "with the stubs it needs %s, which nothing defines", label);
    }
    return NULL;
}

const char *stubbed_difference(Arena *arena, const Closure *written, Verdicts verdicts,
                               const StubSpec *spec, const Closure *stubbed) {
    Marks marks = marks_read(stubbed->subject->found.path);
    if (stubbed->subject->found.binary->executable_stack !=
            written->subject->found.binary->executable_stack ||
        marks.features != spec->marks.features)
        return "with the stubs, it would not keep its stack, CET or BTI marks";
    const char *lost = export_only_in(arena, written, stubbed);
    const char *gained = export_only_in(arena, stubbed, written);
    if (lost || gained)
        return text_format(arena, "with the stubs, it would %s export %s",
                           lost ? "no longer" : "also", lost ? lost : gained);
    const char *difference = compare_needed(arena, verdicts, stubbed);
    const Closure *staying =
        verdicts_result(arena, stubbed, stubbed_verdicts(arena, verdicts, stubbed));
    return difference ? difference : compare_imports(arena, written, spec, stubbed, staying);
}
