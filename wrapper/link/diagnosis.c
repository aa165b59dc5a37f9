#include "base/text.h"
#include "link/result.h"
#include "loader/loader.h"
#include "os/file.h"

/* A reference that neither the line's code nor its libraries can answer. */
typedef struct {
    const Symbol *symbol;
    const char *user;
    bool from_library;
} Unresolved;

typedef VEC(Unresolved) UnresolvedList;

static bool is_left_to_libraries(Code *code, const Symbol *symbol) {
    return !(symbol->flags & (SYMBOL_DEFINED | SYMBOL_WEAK | SYMBOL_HIDDEN | SYMBOL_COMMON)) &&
           !code_definition(code, symbol->name).part &&
           !code_archive_definers(code, symbol->name).len;
}

static const Loaded *provider_of(const LinkResult *result, const Symbol *symbol) {
    return binding_resolve(result->closure, result->closure->subject, symbol).provider;
}

static bool is_gap(const LinkResult *result, Code *code, const Symbol *symbol) {
    return is_left_to_libraries(code, symbol) && !provider_of(result, symbol);
}

/* The glob may match a word of the linker's, or the driver's "-shared" or "-z defs". */
static bool says(const Command *command, const char *glob) {
    const char *const globs[] = {glob, NULL};
    EACH (argument, command->arguments)
        if (text_matches_any(text_equal(argument->text, "-z") && argument->option.value
                                 ? argument->option.value
                                 : argument->text,
                             globs))
            return true;
    EACH (word, command->line.words)
        if (text_matches_any(word->text, globs))
            return true;
    return false;
}

static bool resolves_objects(const Command *command) {
    return !says(command, "-shared") || says(command, "*defs") || says(command, "*-no-undefined");
}

static bool resolves_libraries(const Command *command) {
    return says(command, "*-no-allow-shlib-undefined") ||
           (!says(command, "-shared") && !says(command, "*-allow-shlib-undefined"));
}

/* Only those that fail the link. A shared library may have any, and conda allows a library's. */
static UnresolvedList find_gaps(const LinkResult *result, InputList libraries) {
    const Command *command = result->command;
    Code *code = result_code(result, READ_REACHED);
    bool in_objects = resolves_objects(command);
    bool in_libraries = resolves_libraries(command);
    UnresolvedList gaps = {0};
    EACH (part, code->reached)
        EACH (symbol, (*part)->object->symbols)
            if (in_objects && (*part)->mandatory && is_gap(result, code, symbol))
                PUSH(result->arena, &gaps,
                     (Unresolved){symbol, part_label(result->arena, *part), false});
    /* The definitions of a source on the line are unknown. */
    for (size_t i = 0; in_libraries && i < libraries.len && !code->source; i++)
        EACH (reference, binary_symbols(libraries.at[i]->binary)->references)
            if (is_gap(result, code, *reference))
                PUSH(result->arena, &gaps, (Unresolved){*reference, libraries.at[i]->name, true});
    return gaps;
}

static const Unresolved *gap_filled_by(const LinkResult *result, const char *path,
                                       UnresolvedList gaps, bool only_libraries) {
    const Binary *binary = store_binary(&result->files->loader.store, path);
    EACH (gap, gaps)
        if (binary && binary->kind == BINARY_LIBRARY && (gap->from_library || !only_libraries) &&
            target_equal(binary->target, result->closure->subject->found.binary->target) &&
            symbol_find_default(binary_symbols(binary), gap->symbol))
            return gap;
    return NULL;
}

/* In "-L/usr/lib -L../build -lfoo", the installed libfoo hides the one that has just been built. */
static const char *hidden_copy(const LinkResult *result, InputList libraries, Strings dirs,
                               UnresolvedList gaps) {
    EACH (entry, libraries) {
        const Input *library = *entry;
        for (size_t i = 0; library->item->role == ROLE_LIBRARY && i < dirs.len; i++) {
            const char *other = path_join(result->arena, dirs.at[i], path_base(library->path));
            const Unresolved *gap = gap_filled_by(result, other, gaps, false);
            if (gap)
                return text_format(result->arena,
                                   "%s uses %s, which %s defines; but an earlier -L gives %s for "
                                   "%s, and that copy does not",
                                   gap->user, gap->symbol->name, other, library->path,
                                   item_label(result->arena, library->item));
        }
    }
    return NULL;
}

/* A used B without listing it in DT_NEEDED, and worked while something else brought B in. */
static const char *lost_support(const LinkResult *result, Strings dirs, UnresolvedList gaps) {
    Arena *arena = result->arena;
    const Unresolved *first = NULL;
    EACH (gap, gaps)
        first = !first && gap->from_library && !gap->symbol->version ? gap : first;
    for (size_t i = 0; first && i < dirs.len; i++) {
        Strings names = {0};
        file_list(arena, dirs.at[i], &names);
        EACH (name, names) {
            const char *path = path_join(arena, dirs.at[i], *name);
            const Unresolved *gap = text_after(*name, "lib") && text_ends(*name, ".so")
                                        ? gap_filled_by(result, path, gaps, true)
                                        : NULL;
            if (gap)
                return text_format(arena,
                                   "%s is underlinked: it uses %s but does not list %s, which "
                                   "defines it, and nothing else brings that in; link %s with it",
                                   gap->user, gap->symbol->name, path, gap->user);
        }
    }
    return NULL;
}

/* "-lterm" for libterm.so.6, or NULL if the name has no such form. */
static const char *flag_for(Arena *arena, const char *name) {
    const char *stem = text_after(name, "lib");
    const char *end = stem ? strstr(stem, ".so") : NULL;
    return end ? text_format(arena, "-l%.*s", (int)(end - stem), stem) : NULL;
}

/* The flag, if it would find this very library. Otherwise its path. */
static const char *word_for(Arena *arena, const Loaded *library, Strings dirs) {
    const char *flag = flag_for(arena, library->name);
    for (size_t i = 0; flag && i < dirs.len; i++) {
        const char *path = text_format(arena, "%s/lib%s.so", dirs.at[i], flag + 2);
        /* glibc's libm.so is a linker script. */
        if (file_exists(path))
            return file_is_same(path, library->found.path) || runtime_is_any(library)
                       ? flag
                       : library->found.path;
    }
    return library->found.path;
}

/* Only GNU ld says "DSO missing from command line", and it does not say who has brought that. */
static const char *indirect_definer(const LinkResult *result, Strings dirs, Strings drivers_words) {
    Arena *arena = result->arena;
    Code *code = result_code(result, READ_REACHED);
    if (!resolves_objects(result->command) || says(result->command, "*-copy-dt-needed-entries"))
        return NULL;
    EACH (part, code->reached) {
        EACH (symbol, (*part)->object->symbols) {
            const Loaded *library =
                is_left_to_libraries(code, symbol) ? provider_of(result, symbol) : NULL;
            if (!library || library->parent == result->closure->subject || runtime_is_libc(library))
                continue;
            /* The loader has no flag, and comes with libc. */
            const char *flag = flag_for(arena, library->name);
            if (flag ? !strings_have(drivers_words, flag) : !runtime_is_glibc(library))
                return text_format(arena,
                                   "%s uses %s, which %s defines; but only %s needs that library, "
                                   "and the line does not name it; add %s",
                                   part_label(arena, *part), symbol->name, library->name,
                                   library->parent->name, word_for(arena, library, dirs));
        }
    }
    return NULL;
}

static LoadedList indirect_libraries(const LinkResult *result) {
    LoadedList indirect = {0};
    const Closure *closure = result->closure;
    EACH (entry, closure->order) {
        Loaded *library = *entry;
        if (library->found.binary && library->parent && library->parent != closure->subject &&
            !runtime_is_libc(library) && flag_for(result->arena, library->name))
            PUSH(result->arena, &indirect, library);
    }
    return indirect;
}

Diagnosis diagnosis_of_failure(LinkFiles *files, const Command *command, const Hints *hints,
                               Strings drivers_words) {
    Arena *arena = files->arena;
    Inputs *inputs = inputs_resolve(&files->loader.store, command, hints);
    InputList libraries = {0};
    EACH (input, inputs->all) {
        /* Then the link has failed for that. */
        if (input->kind == INPUT_UNKNOWN ||
            (input->kind == INPUT_SHARED && !binary_symbols(input->binary)))
            return (Diagnosis){0};
        if (input->kind == INPUT_SHARED)
            PUSH(arena, &libraries, input);
    }
    if (!libraries.len)
        return (Diagnosis){0};
    LinkResult result = result_before_link(files, command, inputs, libraries);
    UnresolvedList gaps = find_gaps(&result, libraries);
    Strings dirs = command_values(arena, command, ROLE_LIBRARY_DIR);
    const char *note = lost_support(&result, dirs, gaps);
    strings_append(arena, &dirs, hints->system_dirs.all);
    const char *copy = hidden_copy(&result, libraries, dirs, gaps);
    note = copy ? copy : note ? note : indirect_definer(&result, dirs, drivers_words);
    bool may_be_missed = !note && !gaps.len && resolves_libraries(command);
    return (Diagnosis){note, may_be_missed ? indirect_libraries(&result) : (LoadedList){0}};
}
