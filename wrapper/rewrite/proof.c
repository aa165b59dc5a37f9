/*
 * The line as written is not linked. Its NEEDED list is rebuilt from the inputs instead, and the
 * hoisted output is loaded with both lists. That comparison sees what the loader would do
 * differently. The checks before it rule out that the linker has done anything differently, which
 * the output need not show:
 *
 *   - bound an import to a later library, or to none;
 *   - taken a definition from an archive, or zero for a weak reference, because the library that
 *     had it was not yet needed where it stood;
 *   - left out an archive member, or an export, that only a dropped library asked for.
 *
 * Every check errs towards doubt, which costs a second link and nothing else.
 */
#include "rewrite/proof.h"

#include "loader/removal.h"

typedef struct {
    const Input *input;
    size_t position; /* in the hoisted output's dependencies, or SIZE_MAX if it was dropped */
    bool loosened;
    bool used;    /* the output imports from it */
    int anchored; /* 0 until it is known, then 1 or -1 */
} Library;

typedef struct {
    Arena *arena;
    const LinkResult *result;
    const Hoist *hoist;
    const Binary *output;
    VEC(Library) written; /* what the line as written needs, in its order */
    const Library *first_dropped;
    ObjectFile symtab; /* the output's; read only if there are sources on the line */
} Proof;

static bool is_dropped(const Library *library) {
    return library->position == SIZE_MAX;
}

static const Symbol *offer(const Library *library, const Symbol *reference) {
    return symbol_find_default(library->input->binary->symbols, reference);
}

static bool is_loosened(const Proof *proof, const Input *input) {
    if (!input->item)
        return proof->hoist->covers_driver;
    return !input->optional &&
           proof->hoist->loosened[input->item - proof->result->command->line.items.at];
}

static bool is_strong_import(const Symbol *symbol) {
    return !(symbol->flags & (SYMBOL_DEFINED | SYMBOL_WEAK | SYMBOL_HIDDEN));
}

/* mold takes a member even for a library's weak reference. */
static bool wants_member(const Symbol *symbol) {
    return !(symbol->flags & (SYMBOL_DEFINED | SYMBOL_HIDDEN)) && !symbol->version;
}

/* GNU ld keeps an as-needed library for the sake of an underlinked one, dropped or not. */
static bool serves_underlinked(const Proof *proof, const Input *input, bool dropped) {
    EACH (library, proof->written) {
        const Binary *user = library->input->binary;
        if (is_dropped(library) != dropped ||
            strings_have(binary_needed(proof->arena, user), input->name))
            continue;
        EACH (symbol, user->symbols->all)
            if (is_strong_import(symbol) && !symbol->version &&
                symbol_find_default(input->binary->symbols, symbol))
                return true;
    }
    return false;
}

static const char *rebuild_written_list(Proof *proof) {
    const LinkResult *result = proof->result;
    Map listed = {0};
    EACH (input, result->inputs->all) {
        bool loosened = is_loosened(proof, input);
        if (input->kind == INPUT_UNKNOWN)
            return text_format(proof->arena, "%s cannot be read", input->name);
        if (input->kind != INPUT_SHARED)
            continue;
        Library library = {input, result_position(result, input), loosened, false, 0};
        const char *protection =
            loosened && is_dropped(&library)
                ? hoist_protection(proof->arena, proof->hoist, result->inputs, input)
                : NULL;
        if (protection)
            return text_format(proof->arena, "%s was dropped, but %s", input->name, protection);
        if ((loosened || !is_dropped(&library) || serves_underlinked(proof, input, true)) &&
            map_add(proof->arena, &listed, input->name, NULL))
            PUSH(proof->arena, &proof->written, library);
    }
    EACH (library, proof->written)
        if (is_dropped(library) && !proof->first_dropped)
            proof->first_dropped = library;
    return NULL;
}

static Library *first_definer(const Proof *proof, const Symbol *reference) {
    EACH (library, proof->written)
        if (offer(library, reference))
            return library;
    return NULL;
}

static const char *contested(const Proof *proof, const Library *library, const Symbol *symbol) {
    return text_format(proof->arena, "%s defines %s", library->input->name, symbol->name);
}

/* A weak C++ definition may move, but leaving that to the comparison of two links is simpler. */
static const char *check_imports(Proof *proof) {
    EACH (entry, proof->output->symbols->references) {
        const Symbol *reference = *entry;
        Library *first = symbol_is_import(reference) ? first_definer(proof, reference) : NULL;
        if (!first)
            continue;
        first->used = true;
        if (!first->input->item)
            continue;
        EACH (other, proof->written)
            if (is_dropped(first) || (other->input->item && other->position < first->position &&
                                      offer(other, reference)))
                return contested(proof, first, reference);
    }
    return NULL;
}

/* Whether an object ahead of the library uses it, so that the linker kept it where it stands. */
static bool is_anchored(const Proof *proof, Library *library) {
    Code *code = proof->result->code;
    for (size_t i = 0; i < code->reached.len && !library->anchored; i++) {
        const Part *part = code->reached.at[i];
        if (!part->mandatory || !part->input->item || part->input > library->input)
            continue;
        EACH (symbol, part->object->symbols)
            if (is_strong_import(symbol) && first_definer(proof, symbol) == library &&
                !code_definition(code, symbol->name).part &&
                !code_archive_definers(code, symbol->name).len &&
                !strings_have(code->demands.wrapped, symbol->name))
                library->anchored = 1;
    }
    library->anchored = library->anchored ? library->anchored : -1;
    return library->anchored > 0;
}

static const char *check_reference(const Proof *proof, const Symbol *reference) {
    Code *code = proof->result->code;
    Library *library = first_definer(proof, reference);
    if (!library || (!library->loosened && !is_dropped(library)))
        return NULL;
    bool has_rival = code_archive_definers(code, reference->name).len ||
                     reference->flags & (SYMBOL_WEAK | SYMBOL_COMMON);
    if (!is_dropped(library) && (!has_rival || is_anchored(proof, library)))
        return NULL;
    const Part *own = code_definition(code, reference->name).part;
    return own && own->mandatory ? NULL : contested(proof, library, reference);
}

static const char *check_objects(Proof *proof) {
    Code *code = proof->result->code;
    if (code->unread)
        return text_format(proof->arena, "the symbols of %s cannot be read", code->unread);
    const char *doubt = NULL;
    /* An archive answers a library's reference too, if the library that did has been skipped. */
    EACH (library, proof->written) {
        EACH (symbol, library->input->binary->symbols->all) {
            if (symbol->flags & SYMBOL_DEFINED || !code_archive_definers(code, symbol->name).len)
                continue;
            code_reach(code, symbol->name);
            if (!is_dropped(library) && (doubt = check_reference(proof, symbol)))
                return doubt;
        }
    }
    EACH (part, code->reached)
        EACH (symbol, (*part)->object->symbols)
            if (!(symbol->flags & SYMBOL_DEFINED) && (doubt = check_reference(proof, symbol)))
                return doubt;
    return NULL;
}

/* The objects made from sources on the line are gone, so the output's own symbols stand in. */
static const char *check_sources(Proof *proof) {
    Code *code = proof->result->code;
    if (!code->source)
        return NULL;
    proof->symtab = result_symtab(proof->result);
    /* GNU ld leaves no trace of an unresolved weak reference in a fixed-address program. */
    if (proof->first_dropped && (!proof->symtab.has_symbols || proof->output->fixed_address))
        return text_format(proof->arena, "the output does not show all that %s refers to",
                           code->source->path);
    const char *doubt = NULL;
    EACH (symbol, proof->symtab.symbols) {
        Symbol reference = *symbol;
        /* A variable may have been a common symbol, which a library's definition beats. */
        const Symbol *exported = symbol_find_default(proof->output->symbols, symbol);
        if (symbol->flags & SYMBOL_DATA && symbol->flags & SYMBOL_DEFINED &&
            !(symbol->flags & SYMBOL_WEAK) && !(exported && exported->flags & SYMBOL_COPIED))
            reference.flags = SYMBOL_COMMON;
        if (!(reference.flags & SYMBOL_DEFINED) && (doubt = check_reference(proof, &reference)))
            return doubt;
    }
    EACH (library, proof->written)
        if (library->loosened && library->input->item)
            EACH (symbol, library->input->binary->symbols->all)
                if (symbol->flags & SYMBOL_DEFINED && code_archive_definers(code, symbol->name).len)
                    return contested(proof, library, symbol);
    return NULL;
}

static bool is_defined_but_not_exported(const Proof *proof, const Symbol *symbol) {
    if (symbol_find_default(proof->output->symbols, symbol))
        return false;
    const Symbol *own = code_definition(proof->result->code, symbol->name).symbol;
    if (own)
        return !(own->flags & SYMBOL_HIDDEN);
    EACH (linked, proof->symtab.symbols)
        if (linked->hash == symbol->hash && linked->flags & SYMBOL_DEFINED &&
            text_equal(linked->name, symbol->name))
            return true;
    return false;
}

/* A program exports only what a library on its line mentions. */
static const char *check_exports(Proof *proof) {
    const Closure *closure = proof->result->closure;
    if (proof->output->kind != BINARY_PROGRAM || !proof->first_dropped)
        return NULL;
    EACH (loaded, closure->order) {
        if (!loaded_symbols(*loaded) || !(*loaded)->parent || (*loaded)->parent == closure->subject)
            continue;
        EACH (reference, loaded_symbols(*loaded)->references)
            if (is_defined_but_not_exported(proof, *reference))
                return text_format(proof->arena, "%s refers to the program's %s", (*loaded)->name,
                                   (*reference)->name);
    }
    return NULL;
}

static const char *asks_for_member(const Proof *proof, const Input *input) {
    bool loaded = map_has(&proof->result->closure->by_name, input->name);
    EACH (symbol, input->binary->symbols->all) {
        Parts archive_definers = wants_member(symbol)
                                     ? code_archive_definers(proof->result->code, symbol->name)
                                     : (Parts){0};
        if (archive_definers.len && (archive_definers.at[0]->input->item || loaded))
            return text_format(proof->arena, "%s asks %s for %s", input->name,
                               part_label(proof->arena, archive_definers.at[0]), symbol->name);
    }
    return NULL;
}

/* A library that was as-needed already may have been live only through one that is now dropped. */
static const char *check_members(Proof *proof) {
    const LinkResult *result = proof->result;
    const char *doubt = NULL;
    EACH (input, result->inputs->all)
        if (proof->first_dropped && input->kind == INPUT_SHARED && input->item &&
            result_position(result, input) == SIZE_MAX && (doubt = asks_for_member(proof, input)))
            return doubt;
    EACH (library, proof->written)
        if (library->loosened && (doubt = asks_for_member(proof, library->input)) &&
            !is_anchored(proof, library))
            return doubt;
    return NULL;
}

/* The driver's libraries are not on the line: they keep their side of those that are. */
static Dependencies written_dependencies(const Proof *proof) {
    Arena *arena = proof->arena;
    Dependencies now = proof->output->dependencies;
    bool *on_line = NEW_ARRAY(arena, bool, now.len);
    size_t leading = SIZE_MAX;
    EACH (library, proof->written) {
        if (library->input->item && !is_dropped(library)) {
            on_line[library->position] = true;
            leading = library->position < leading ? library->position : leading;
        }
    }
    leading = leading == SIZE_MAX ? 0 : leading;
    Dependencies list = {0};
    for (size_t i = 0; i < leading; i++)
        PUSH(arena, &list, now.at[i]);
    EACH (library, proof->written)
        if (library->input->item || is_dropped(library))
            PUSH(arena, &list,
                 is_dropped(library) ? (Dependency){library->input->name, DEPENDENCY_NEEDED}
                                     : now.at[library->position]);
    for (size_t i = leading; i < now.len; i++)
        if (!on_line[i])
            PUSH(arena, &list, now.at[i]);
    return list;
}

static const char *check_loading(Proof *proof) {
    const Closure *hoisted = proof->result->closure;
    if (proof->first_dropped && !proof->result->reported)
        return "the linker did not list its inputs";
    /* As written, a dropped library's dependency may have done that service, and this one gone. */
    EACH (library, proof->written)
        if (proof->first_dropped && !library->loosened && !is_dropped(library) && !library->used &&
            serves_underlinked(proof, library->input, false))
            return text_format(proof->arena, "%s may be needed only since the move",
                               library->input->name);
    Change change =
        change_between(removal_reload(proof->arena, hoisted, written_dependencies(proof)), hoisted);
    return change.kind ? change_describe(proof->arena, change) : NULL;
}

/* Whether an object refers to something that only this library defines, if perhaps in dead code. */
static bool is_referred_to(const Proof *proof, const Library *library) {
    Code *code = proof->result->code;
    EACH (part, code->reached)
        EACH (symbol, (*part)->object->symbols)
            if (!(symbol->flags & SYMBOL_DEFINED) && offer(library, symbol) &&
                !code_definition(code, symbol->name).part)
                return true;
    return code->source;
}

/*
 * A linker keeps a library whose definition an archive member has since replaced. All but lld also
 * keep one that only discarded code refers to, which it takes `drop` to go past.
 */
static const char *check_leftovers(Proof *proof) {
    size_t count = proof->output->dependencies.len;
    bool *candidates = NEW_ARRAY(proof->arena, bool, count);
    bool any = false;
    EACH (library, proof->written) {
        const Input *input = library->input;
        if (!is_dropped(library) && !library->used && input->item &&
            (input->policy.kind == POLICY_DROP ||
             (library->loosened && input->policy.kind == POLICY_NONE &&
              !is_referred_to(proof, library))))
            any = candidates[library->position] = true;
    }
    const Removal *plan =
        any ? removal_plan(proof->arena, proof->result->closure, candidates) : NULL;
    for (size_t i = 0; plan && i < count; i++)
        if (plan[i].goes)
            return text_format(proof->arena, "the linker kept %s, which nothing uses",
                               proof->output->dependencies.at[i].name);
    return NULL;
}

const char *proof_doubt(const LinkResult *hoisted, const Hoist *hoist) {
    static const char *(*const checks[])(Proof *) = {
        rebuild_written_list, check_imports, check_objects, check_sources,
        check_exports,        check_members, check_loading, check_leftovers,
    };
    Proof proof = {hoisted->closure->search.arena, hoisted, hoist,
                   .output = hoisted->closure->subject->found.binary};
    const char *doubt = NULL;
    for (size_t i = 0; i < COUNT(checks) && !doubt; i++)
        doubt = checks[i](&proof);
    return doubt;
}
