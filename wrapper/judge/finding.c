#include "judge/finding.h"

const char *fault_name(Fault fault) {
    static const char *const names[] = {
        [FAULT_MISSING] = "missing",     [FAULT_UNUSED] = "unused",
        [FAULT_UNDEFINED] = "undefined", [FAULT_CONFLICT] = "conflict",
        [FAULT_DENIED] = "denied",       [FAULT_UNLISTED] = "unlisted",
        [FAULT_REQUIRED] = "required",   [FAULT_TOO_NEW] = "too-new",
        [FAULT_OUTSIDE] = "outside",     [FAULT_RPATH] = "rpath",
        [FAULT_LOST_CODE] = "lost-code",
    };
    return names[fault];
}

static Strings copy_strings(Arena *arena, Strings strings) {
    Strings copy = {NEW_ARRAY(arena, const char *, strings.len), strings.len, strings.len};
    for (size_t i = 0; i < strings.len; i++)
        copy.at[i] = text_copy(arena, strings.at[i]);
    return copy;
}

Finding finding_copy(Arena *arena, const Finding *finding) {
    Finding copy = *finding;
    copy.library = finding->library ? text_copy(arena, finding->library) : NULL;
    copy.chain = copy_strings(arena, finding->chain);
    copy.symbols = copy_strings(arena, finding->symbols);
    copy.predicate = text_copy(arena, finding->predicate);
    copy.notes = copy_strings(arena, finding->notes);
    copy.advice = text_copy(arena, finding->advice);
    return copy;
}

size_t findings_errors(Findings findings) {
    size_t errors = 0;
    EACH (finding, findings)
        errors += !finding->warning;
    return errors;
}
