/*
 * Under --as-needed a linker passes over a library that nothing ahead of it uses. That changes
 * nothing in the link if each library is one of two kinds. In "main.o -lused -lidle":
 *
 *   - libused is anchored: main.o, ahead of it, refers to a name that it is the first to define. So
 *     the linker takes it in, just where it stands.
 *   - libidle is unrelated: it has no name in common with any object or archive. So no reference
 *     binds to it, it pulls no member out of an archive, and it makes the program export nothing.
 *
 * What remains is the loader's side. The NEEDED list of the line as written is rebuilt from the
 * inputs, and the output is loaded with both lists.
 */
#include "rewrite/libraries.h"

typedef struct {
    Arena *arena;
    const Inputs *inputs;
    Code *code;
    InputList libraries;
    Map anchored;         /* by name */
    SymbolTable mentions; /* the flags of each name sum up what all reached code says of it */
} Proof;

/* The flags of a mention. It is FOLLOWED once the library that would define it has been sought. */
enum { REFERRED = SYMBOL_LOOKED_UP, EXPORTABLE = SYMBOL_DEFINED, FOLLOWED = SYMBOL_COPIED };

static bool is_strong_import(const Symbol *symbol) {
    return !(symbol->flags & (SYMBOL_DEFINED | SYMBOL_WEAK | SYMBOL_HIDDEN | SYMBOL_COMMON));
}

static bool defines(const Input *library, const Symbol *reference) {
    return symbol_find_default(binary_symbols(library->binary), reference);
}

/* The compiler's own archives never answer for a name with a version, such as libgcc_s's. */
static const Part *archive_definer(const Proof *proof, const Symbol *symbol) {
    Parts parts = code_archive_definers(proof->code, symbol->name);
    return parts.len && (parts.at[0]->input->item || !symbol->version) ? parts.at[0] : NULL;
}

static void gather_mentions(Proof *proof) {
    EACH (library, proof->libraries)
        EACH (symbol, binary_symbols((*library)->binary)->all)
            if (!(symbol->flags & SYMBOL_DEFINED) && archive_definer(proof, symbol))
                code_reach(proof->code, symbol->name);
    size_t count = 0;
    EACH (part, proof->code->reached)
        count += (*part)->object->symbols.len;
    proof->mentions = symbol_table_with_room(proof->arena, count);
    EACH (part, proof->code->reached) {
        EACH (symbol, (*part)->object->symbols) {
            Symbol *sum = symbol_table_entry(&proof->mentions, symbol);
            if (!(symbol->flags & SYMBOL_DEFINED))
                sum->flags |= REFERRED;
            if (symbol->flags & (SYMBOL_DEFINED | SYMBOL_COMMON))
                sum->flags |= symbol->flags & SYMBOL_HIDDEN ? SYMBOL_HIDDEN : EXPORTABLE;
        }
    }
}

static uint32_t mentions_of(const Proof *proof, const Symbol *symbol) {
    const Symbol *sum = symbol_find_default(&proof->mentions, symbol);
    return sum ? sum->flags : 0;
}

static const Input *first_definer(const Proof *proof, const Symbol *reference) {
    EACH (library, proof->libraries)
        if (defines(*library, reference))
            return *library;
    return NULL;
}

/* The parts are in the order of the line, so a name's first reference is the one that counts. */
static void find_anchors(Proof *proof) {
    EACH (entry, proof->code->reached) {
        const Part *part = *entry;
        if (!part->mandatory || !part->input->item)
            continue;
        EACH (symbol, part->object->symbols) {
            Symbol *sum =
                is_strong_import(symbol) ? symbol_table_entry(&proof->mentions, symbol) : NULL;
            if (!sum || sum->flags != REFERRED)
                continue;
            sum->flags |= FOLLOWED;
            const Input *library = first_definer(proof, symbol);
            if (library && part->input < library && !archive_definer(proof, symbol))
                map_add(proof->arena, &proof->anchored, library->name, NULL);
        }
    }
}

static bool is_anchored(const Proof *proof, const Input *library) {
    return map_has(&proof->anchored, library->name);
}

/* A program exports a name of its own if a library mentions it. The linker and crti.o add some. */
static bool could_be_exported(const Proof *proof, const Symbol *symbol) {
    static const char *const implicit[] = {"main",   "end",    "edata",   "etext",     "_end",
                                           "_edata", "_etext", "__bss_*", "__start_*", "__stop_*",
                                           "_init",  "_fini",  NULL};
    return mentions_of(proof, symbol) & EXPORTABLE ||
           (strchr("me_", symbol->name[0]) && text_matches_any(symbol->name, implicit));
}

static const char *shared_name(const Proof *proof, const Input *library) {
    EACH (symbol, binary_symbols(library->binary)->all) {
        if (!(symbol->flags & SYMBOL_HIDDEN) &&
            ((symbol->flags & SYMBOL_DEFINED && mentions_of(proof, symbol) & REFERRED) ||
             archive_definer(proof, symbol) || could_be_exported(proof, symbol)))
            return symbol->name;
    }
    return NULL;
}

/*
 * In "-lA -lB", where A uses B but does not list it, GNU ld keeps B and the others drop it. It
 * makes that choice before it reads what is off the line, and an anchored A asks the same of that
 * anyway.
 */
static const char *underlinking(const Proof *proof, const Input *user) {
    Strings needed = binary_needed(proof->arena, user->binary);
    EACH (other, proof->libraries) {
        if (!user->item || (!(*other)->item && is_anchored(proof, user)) ||
            is_anchored(proof, *other) || strings_have(needed, (*other)->name))
            continue;
        EACH (symbol, binary_symbols(user->binary)->references)
            if (is_strong_import(*symbol) && !(*symbol)->version && defines(*other, *symbol))
                return text_format(proof->arena, "%s may import %s from %s without listing it",
                                   user->name, (*symbol)->name, (*other)->name);
    }
    return NULL;
}

static const char *check_linking(Proof *proof) {
    Arena *arena = proof->arena;
    EACH (input, proof->inputs->all) {
        if (input->kind == INPUT_UNKNOWN)
            return text_format(arena, "%s is not %s", input->name,
                               input->path ? "understood" : "found");
        if (input->kind == INPUT_SHARED && !binary_symbols(input->binary))
            return text_format(arena, "the symbols of %s cannot be read", input->name);
        if (input->kind == INPUT_SHARED)
            PUSH(arena, &proof->libraries, input);
    }
    gather_mentions(proof);
    if (proof->code->unread)
        return text_format(arena, "the symbols of %s cannot be read", proof->code->unread);
    EACH (part, proof->code->reached)
        if ((*part)->input->item && object_file_has_lto((*part)->object))
            return text_format(arena, "%s holds LTO code", part_label(arena, *part));
    find_anchors(proof);
    EACH (entry, proof->libraries) {
        const Input *library = *entry;
        const char *name = scope_is_ahead(library) && !is_anchored(proof, library)
                               ? shared_name(proof, library)
                               : NULL;
        if (name)
            return text_format(arena, "%s shares the name %s with an object or archive",
                               library->name, name);
        const char *doubt = underlinking(proof, library);
        if (doubt)
            return doubt;
    }
    return NULL;
}

/* The compiler's libraries are not on the line: they keep their side of those that are. */
static Dependencies written_dependencies(const Proof *proof, const LinkResult *hoisted) {
    Arena *arena = proof->arena;
    Dependencies now = hoisted->closure->subject->found.binary->dependencies;
    bool *listed = NEW_ARRAY(arena, bool, now.len);
    Dependencies list = {0};
    Map seen = {0};
    EACH (entry, proof->libraries) {
        const Input *library = *entry;
        size_t position = result_position(hoisted, library);
        if (!library->item || (position == SIZE_MAX && !scope_is_ahead(library)) ||
            !map_add(arena, &seen, library->name, NULL))
            continue;
        for (size_t i = 0; position != SIZE_MAX && i < position; i++) {
            InputList named = inputs_named(hoisted->inputs, now.at[i].name);
            if (!listed[i] && !(named.len && named.at[0]->item)) {
                listed[i] = true;
                PUSH(arena, &list, now.at[i]);
            }
        }
        if (position != SIZE_MAX)
            listed[position] = true;
        PUSH(arena, &list,
             position == SIZE_MAX ? (Dependency){library->name, DEPENDENCY_NEEDED}
                                  : now.at[position]);
    }
    for (size_t i = 0; i < now.len; i++)
        if (!listed[i])
            PUSH(arena, &list, now.at[i]);
    return list;
}

/* GNU ld also reads what the line's libraries need, and exports what those mention. */
static const char *lost_export(const Proof *proof, const Closure *written, const Closure *hoisted) {
    EACH (entry, written->order) {
        const Loaded *loaded = *entry;
        if (loaded == written->subject || map_has(&hoisted->by_name, loaded->name) ||
            !loaded_symbols(loaded))
            continue;
        EACH (symbol, loaded_symbols(loaded)->all)
            if (!(symbol->flags & SYMBOL_HIDDEN) && could_be_exported(proof, symbol))
                return text_format(proof->arena, "%s mentions the output's %s", loaded->name,
                                   symbol->name);
    }
    return NULL;
}

static const char *check_loading(const Proof *proof, const LinkResult *hoisted,
                                 const RuleSet *set) {
    Arena *arena = proof->arena;
    Dependencies now = hoisted->closure->subject->found.binary->dependencies;
    Dependencies written = written_dependencies(proof, hoisted);
    Verdicts verdicts = result_verdicts_with(hoisted, written, set);
    size_t matched = 0;
    EACH (verdict, verdicts) {
        if (matched < now.len && text_equal(verdict->library, now.at[matched].name))
            matched++;
        else if (verdict->fate == FATE_KEPT)
            return text_format(arena, "%s has to stay where the linker would not leave it (%s)",
                               verdict->library, verdict_sentence(arena, verdict));
    }
    return lost_export(proof, closure_with_dependencies(hoisted->closure, written),
                       hoisted->closure);
}

const char *proof_doubt(const LinkResult *hoisted, const RuleSet *set) {
    Proof proof = {hoisted->arena, hoisted->inputs, result_code(hoisted, READ_REACHED),
                   .libraries = {0}};
    const char *doubt = check_linking(&proof);
    if (doubt)
        return doubt;
    /* lld does not count a reference from code that it discards. */
    EACH (library, proof.libraries)
        if (scope_is_ahead(*library) && is_anchored(&proof, *library) &&
            result_position(hoisted, *library) == SIZE_MAX)
            return text_format(proof.arena, "an object refers to %s", (*library)->name);
    return check_loading(&proof, hoisted, set);
}

const char *proof_doubt_before_link(LinkFiles *files, const Command *command, Inputs *inputs,
                                    const RuleSet *set) {
    Arena *arena = files->arena;
    Proof proof = {arena, inputs,
                   code_gather(arena, &files->objects, command, inputs, READ_REACHED),
                   .libraries = {0}};
    const char *doubt = check_linking(&proof);
    if (doubt)
        return doubt;
    InputList needed = {0};
    Map seen = {0};
    EACH (library, proof.libraries)
        if ((is_anchored(&proof, *library) || (*library)->item->state.as_needed == AS_NEEDED_OFF) &&
            map_add(arena, &seen, (*library)->name, NULL))
            PUSH(arena, &needed, *library);
    LinkResult hoisted = result_before_link(files, command, inputs, needed);
    return check_loading(&proof, &hoisted, set);
}
