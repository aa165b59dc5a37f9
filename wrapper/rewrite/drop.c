#include "rewrite/drop.h"

#include "base/path.h"
#include "loader/removal.h"

/* The members that are in the link, or may be, because this library refers to them. */
static Parts members_pulled_by(const LinkResult *result, const Input *input) {
    Code *code = result->code;
    Parts pulled = {0};
    Map seen = {0};
    const Symbols *symbols = &input->object->symbols->all;
    for (size_t next = 0; symbols && code->offers.len; next++) {
        EACH (symbol, *symbols) {
            if (symbol->flags & (SYMBOL_DEFINED | SYMBOL_WEAK) || symbol->version ||
                !map_add(code->arena, &seen, symbol->name, NULL))
                continue;
            code_reach(code, symbol->name);
            Parts offers = code_offers(code, symbol->name);
            EACH (part, offers)
                if ((*part)->input->item)
                    PUSH(code->arena, &pulled, *part);
        }
        symbols = next < pulled.len ? &pulled.at[next]->unit->symbols : NULL;
    }
    return pulled;
}

/* Names whose meaning inside the output depends on which members the linker happens to take. */
static Map unsettled_names(Code *code) {
    Map names = {0};
    EACH (part, code->reached) {
        EACH (symbol, (*part)->unit->symbols) {
            bool weak =
                symbol->flags & (SYMBOL_WEAK | SYMBOL_COMMON) && !text_after(symbol->name, "_Z");
            Parts offers = code_offers(code, symbol->name);
            bool rivals = false;
            EACH (other, offers)
                rivals = rivals || (*other)->unit != offers.at[0]->unit;
            if (weak || (rivals && !(symbol->flags & SYMBOL_WEAK)))
                map_add(code->arena, &names, symbol->name, NULL);
        }
    }
    return names;
}

/* A member that leaves with the library may have been the source of a symbol, which no file shows.
 */
static const char *member_obstacle(const LinkResult *result, const Input *input) {
    Code *code = result->code;
    Parts pulled = members_pulled_by(result, input);
    Map unsettled = pulled.len ? unsettled_names(code) : (Map){0};
    EACH (part, pulled)
        EACH (symbol, (*part)->unit->symbols)
            if (symbol->flags & SYMBOL_DEFINED && !text_after(symbol->name, "_Z") &&
                (code->source || code->unread || map_has(&unsettled, symbol->name)))
                return text_format(code->arena, "it brings in %s, which defines %s",
                                   part_label(code->arena, *part), symbol->name);
    return NULL;
}

static const char *protection_of(const LinkResult *result, const Hoist *hoist, const char *name) {
    InputList mentions = inputs_named(result->inputs, name);
    const char *protection = mentions.len ? NULL : "the compiler adds it";
    for (size_t i = 0; i < mentions.len && !protection; i++)
        protection = hoist_protection(result->code->arena, hoist, result->inputs, mentions.at[i]);
    return protection;
}

/* Whether deleting the item, which may be a linker script, takes nothing away that must stay. */
static bool can_delete(const LinkResult *result, const Removal *plan, const LinkItem *item) {
    EACH (input, result->inputs->all) {
        if (input->item != item)
            continue;
        size_t position = result_position(result, input);
        if (input->kind != INPUT_SHARED || (position != SIZE_MAX && !plan[position].goes))
            return false;
    }
    return true;
}

/*
 * Under --as-needed the linker still reads the library, as it did for the line as written. Only
 * `drop` goes further, to get past references from discarded code.
 */
static Edits edits_for(const LinkResult *result, const Hoist *hoist, const Removal *plan,
                       const char *name) {
    Arena *arena = result->code->arena;
    InputList mentions = inputs_named(result->inputs, name);
    Edits edits = {0};
    EACH (mention, mentions) {
        const Input *input = *mention;
        const char *reason = hoist_reason(arena, hoist, input);
        if (!input->item) {
            PUSH(arena, &edits, (Edit){EDIT_LINKER_LAST, .text = "--as-needed", .reason = reason});
        } else if (input->wish.kind == WISH_DROP && can_delete(result, plan, input->item)) {
            PUSH(arena, &edits, (Edit){EDIT_DELETE, .item = input->item, .reason = reason});
        } else if (input->item->state.as_needed != AS_NEEDED_ON) {
            PUSH(arena, &edits, (Edit){EDIT_ENCLOSE, NULL, input->item, "--as-needed", reason});
        }
    }
    EACH (loaded, result->closure->order) {
        const Object *object = (*loaded)->found.object;
        if (edits.len && edits.at[0].kind == EDIT_DELETE && object && (*loaded)->parent &&
            strings_have(object_needed(arena, object), name)) {
            const char *dir = path_dir(arena, mentions.at[0]->path);
            PUSH(arena, &edits,
                 (Edit){EDIT_LINKER_LAST, .text = text_format(arena, "-rpath-link=%s", dir),
                        .reason = text_format(arena, "%s needs %s", (*loaded)->name, name)});
            break;
        }
    }
    return edits;
}

Drops drop_plan(const LinkResult *written, const Hoist *hoist) {
    Arena *arena = written->code->arena;
    Dependencies dependencies = written->closure->subject->found.object->dependencies;
    bool *candidates = NEW_ARRAY(arena, bool, dependencies.len);
    const char **obstacles = NEW_ARRAY(arena, const char *, dependencies.len);
    for (size_t i = 0; i < dependencies.len; i++) {
        const char *name = dependencies.at[i].name;
        obstacles[i] = protection_of(written, hoist, name);
        if (!obstacles[i])
            obstacles[i] = member_obstacle(written, inputs_named(written->inputs, name).at[0]);
        candidates[i] = !obstacles[i] && dependencies.at[i].kind == DEPENDENCY_NEEDED;
    }
    const Removal *plan = removal_plan(written->closure, candidates);
    Drops drops = {0};
    for (size_t i = 0; i < dependencies.len; i++) {
        Drop drop = {dependencies.at[i].name, obstacles[i], {0}};
        if (plan[i].goes)
            drop.edits = edits_for(written, hoist, plan, drop.library);
        else if (candidates[i])
            drop.obstacle = change_describe(arena, plan[i].reason);
        if (dependencies.at[i].kind == DEPENDENCY_NEEDED)
            PUSH(arena, &drops, drop);
    }
    return drops;
}

/* The first import of `one` that `other` lacks, or NULL. */
static const char *extra_import(Arena *arena, const Closure *one, const Closure *other) {
    Map labels = {0};
    EACH (reference, loaded_symbols(other->subject)->references)
        if (symbol_is_import(*reference))
            map_add(arena, &labels, symbol_label(arena, *reference), NULL);
    EACH (reference, loaded_symbols(one->subject)->references) {
        /* Linkers differ in whether they record a weak reference that nothing defines. */
        bool moot = (*reference)->flags & SYMBOL_WEAK &&
                    !binding_resolve(one, one->subject, *reference).provider;
        if (symbol_is_import(*reference) && !moot &&
            !map_has(&labels, symbol_label(arena, *reference)))
            return (*reference)->name;
    }
    return NULL;
}

const char *drop_difference(const LinkResult *written, const Hoist *hoist,
                            const Closure *relinked) {
    Arena *arena = written->code->arena;
    Strings before = object_needed(arena, written->closure->subject->found.object);
    Strings after = object_needed(arena, relinked->subject->found.object);
    bool members_may_leave = false;
    EACH (name, before) {
        if (strings_have(after, *name))
            continue;
        InputList mentions = inputs_named(written->inputs, *name);
        EACH (input, mentions) {
            if ((*input)->wish.kind == WISH_KEEP && (!(*input)->item || hoist->covers_driver))
                return text_format(arena, "%s would go with it", *name);
            members_may_leave = members_may_leave || members_pulled_by(written, *input).len;
        }
    }
    const char *symbol = extra_import(arena, relinked, written->closure);
    if (!symbol && !members_may_leave)
        symbol = extra_import(arena, written->closure, relinked);
    if (symbol)
        return text_format(arena, "without it, %s is linked differently", symbol);
    Change change = change_between(written->closure, relinked);
    return change.kind ? change_describe(arena, change) : NULL;
}
