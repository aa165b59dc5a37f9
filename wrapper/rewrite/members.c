#include "rewrite/members.h"

/* The members that are in the link, or may be, because this library refers to them. */
static Parts pulled_by(const LinkResult *result, const Input *library) {
    Code *code = result->code;
    Parts pulled = {0};
    Map seen = {0};
    const Symbols *symbols = &library->binary->symbols->all;
    for (size_t next = 0; symbols && code->archive_definers.len; next++) {
        EACH (symbol, *symbols) {
            if (symbol->flags & SYMBOL_DEFINED || !map_add(code->arena, &seen, symbol->name, NULL))
                continue;
            code_reach(code, symbol->name);
            Parts archive_definers = code_archive_definers(code, symbol->name);
            EACH (part, archive_definers)
                if ((*part)->input->item)
                    PUSH(code->arena, &pulled, *part);
        }
        symbols = next < pulled.len ? &pulled.at[next]->object->symbols : NULL;
    }
    return pulled;
}

bool members_may_have_left(const LinkResult *written, const LinkResult *relinked,
                           const Input *library) {
    if (written->members && relinked->members && relinked->members->len < written->members->len)
        return true;
    return pulled_by(written, library).len;
}

/* Any copy of an inline function or a template will do. */
static bool is_own_definition(const Symbol *symbol) {
    return symbol->flags & SYMBOL_DEFINED &&
           !(symbol->flags & SYMBOL_WEAK && text_after(symbol->name, "_Z"));
}

static bool has_rival(const Code *code, const Part *part, const char *name, bool of_same_label) {
    Parts archive_definers = code_archive_definers(code, name);
    EACH (other, archive_definers)
        if ((*other)->object != part->object &&
            (!of_same_label ||
             text_equal(part_label(code->arena, *other), part_label(code->arena, part))))
            return true;
    return false;
}

/* Maps hide members that went through LTO, and name those of thin archives each in its own way. */
static bool shows_in_map(const LinkResult *result, const Part *part) {
    const char *archive = part->input->path;
    return result->members && part->member && part->member->offset > 0 &&
           part->object->code == CODE_NATIVE && text_ends(archive, ".a") &&
           !strpbrk(part_label(result->code->arena, part), " \t");
}

static Map weakly_mentioned(const Code *code) {
    Map names = {0};
    EACH (part, code->reached)
        EACH (symbol, (*part)->object->symbols)
            if (symbol->flags & (SYMBOL_WEAK | SYMBOL_COMMON))
                map_add(code->arena, &names, symbol->name, NULL);
    return names;
}

static const char *supplier(Arena *arena, const Part *part, const Symbol *symbol) {
    return text_format(arena, "it brings in %s, which defines %s", part_label(arena, part),
                       symbol->name);
}

const char *members_obstacle(const LinkResult *written, const Input *library) {
    Code *code = written->code;
    Parts pulled = pulled_by(written, library);
    Map weak = pulled.len ? weakly_mentioned(code) : (Map){0};
    EACH (entry, pulled) {
        const Part *part = *entry;
        bool mapped = shows_in_map(written, part);
        EACH (symbol, part->object->symbols)
            if (is_own_definition(symbol) &&
                (has_rival(code, part, symbol->name, mapped) ||
                 (!mapped && (code->source || code->unread || map_has(&weak, symbol->name)))))
                return supplier(code->arena, part, symbol);
    }
    return NULL;
}

static bool is_in(const LinkResult *result, const Part *part) {
    return part->mandatory || !shows_in_map(result, part) ||
           map_has(result->members, part_label(result->code->arena, part));
}

static void add_demands(const Code *code, Map *names) {
    Arena *arena = code->arena;
    EACH (name, code->demands.symbols)
        map_add(arena, names, *name, NULL);
    EACH (name, code->demands.wrapped) {
        if (map_has(names, *name))
            map_add(arena, names, text_format(arena, "__wrap_%s", *name), NULL);
        if (map_has(names, text_format(arena, "__real_%s", *name)))
            map_add(arena, names, *name, NULL);
    }
}

/* Every name that the code in the output mentions. False if those of a source are not all known. */
static bool find_mentions(const LinkResult *result, Map *names) {
    Code *code = result->code;
    EACH (part, code->reached)
        if (*part != code->demands_part && is_in(result, *part))
            EACH (symbol, (*part)->object->symbols)
                map_add(code->arena, names, symbol->name, NULL);
    ObjectFile symtab = code->source ? result_symtab(result) : (ObjectFile){.has_symbols = true};
    EACH (symbol, symtab.symbols)
        map_add(code->arena, names, symbol->name, NULL);
    add_demands(code, names);
    return !code->unread && symtab.has_symbols &&
           !(code->source && result->closure->subject->found.binary->fixed_address);
}

const char *members_difference(const LinkResult *written, const LinkResult *relinked) {
    Code *code = written->code;
    if (!written->members)
        return NULL;
    if (!relinked->members)
        return "the linker wrote no map without it";
    EACH (loaded, written->closure->order)
        if (loaded_symbols(*loaded))
            EACH (reference, loaded_symbols(*loaded)->references)
                code_reach(code, (*reference)->name);
    Map mentions = {0};
    bool all_known = find_mentions(relinked, &mentions);
    EACH (entry, code->reached) {
        const Part *part = *entry;
        if (!is_in(written, part) && is_in(relinked, part))
            return text_format(code->arena, "without it, %s is linked in",
                               part_label(code->arena, part));
        if (is_in(written, part) && !is_in(relinked, part))
            EACH (symbol, part->object->symbols)
                if (is_own_definition(symbol) && (!all_known || map_has(&mentions, symbol->name)))
                    return supplier(code->arena, part, symbol);
    }
    return NULL;
}
