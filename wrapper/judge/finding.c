#include "judge/finding.h"

static Strings copy_strings(Arena *arena, Strings strings) {
    Strings copy = {NEW_ARRAY(arena, const char *, strings.len), strings.len, strings.len};
    for (size_t i = 0; i < strings.len; i++)
        copy.at[i] = text_copy(arena, strings.at[i]);
    return copy;
}

Finding finding_copy(Arena *arena, const Finding *finding) {
    Finding copy = *finding;
    copy.library = finding->library ? text_copy(arena, finding->library) : NULL;
    copy.library_path = finding->library_path ? text_copy(arena, finding->library_path) : NULL;
    copy.chain = copy_strings(arena, finding->chain);
    copy.symbols = copy_strings(arena, finding->symbols);
    copy.versions = copy_strings(arena, finding->versions);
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
