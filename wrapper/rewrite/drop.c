#include "rewrite/drop.h"

#include "base/path.h"
#include "loader/removal.h"
#include "rewrite/members.h"

static const char *protection_of(const LinkResult *result, const Hoist *hoist, const char *name) {
    InputList mentions = inputs_named(result->inputs, name);
    const char *protection = mentions.len ? NULL : "the compiler adds it";
    for (size_t i = 0; i < mentions.len && !protection; i++)
        protection = hoist_protection(result->code->arena, hoist, result->inputs, mentions.at[i]);
    return protection ? protection : result_demand(result, name);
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

static bool has_edit(Edits edits, EditKind kind, const LinkItem *item) {
    EACH (edit, edits)
        if (edit->kind == kind && edit->item == item &&
            (item || text_equal(edit->text, "--as-needed")))
            return true;
    return false;
}

/* What cannot be deleted, being the driver's or part of a linker script, is left to the linker. */
static Edits edits_for(const LinkResult *result, const Hoist *hoist, const Removal *plan,
                       const char *name, Edits made) {
    Arena *arena = result->code->arena;
    InputList mentions = inputs_named(result->inputs, name);
    Edits edits = {0};
    EACH (mention, mentions) {
        const LinkItem *item = (*mention)->item;
        Edit edit = {EDIT_LINKER_LAST, NULL, item, "--as-needed",
                     hoist_reason(arena, hoist, *mention)};
        if (item)
            edit.kind = can_delete(result, plan, item) ? EDIT_DELETE : EDIT_ENCLOSE;
        bool idle = edit.kind == EDIT_ENCLOSE && item->state.as_needed == AS_NEEDED_ON;
        if (!idle && !has_edit(made, edit.kind, item))
            PUSH(arena, &edits, edit);
    }
    /* GNU ld has to find what the other libraries need, and may have had it from the line. */
    EACH (loaded, result->closure->order) {
        const Binary *binary = (*loaded)->found.binary;
        if (edits.len && edits.at[0].kind == EDIT_DELETE && binary && (*loaded)->parent &&
            strings_have(binary_needed(arena, binary), name)) {
            const char *dir = path_dir(arena, mentions.at[0]->path);
            PUSH(arena, &edits,
                 (Edit){EDIT_LINKER_LAST, .text = text_format(arena, "-rpath-link=%s", dir),
                        .reason = text_format(arena, "%s needs %s", (*loaded)->name, name)});
            break;
        }
    }
    return edits;
}

static const char *refusal_of(Drops drops, const char *name) {
    EACH (drop, drops)
        if (drop->refused && text_equal(drop->library, name))
            return drop->obstacle;
    return NULL;
}

Drops drop_plan(const LinkResult *written, const Hoist *hoist, Edits made, Drops earlier) {
    Arena *arena = written->code->arena;
    Dependencies dependencies = written->closure->subject->found.binary->dependencies;
    bool *candidates = NEW_ARRAY(arena, bool, dependencies.len);
    const char **obstacles = NEW_ARRAY(arena, const char *, dependencies.len);
    for (size_t i = 0; i < dependencies.len; i++) {
        const char *name = dependencies.at[i].name;
        obstacles[i] = refusal_of(earlier, name);
        if (!obstacles[i])
            obstacles[i] = protection_of(written, hoist, name);
        if (!obstacles[i])
            obstacles[i] = members_obstacle(written, inputs_named(written->inputs, name).at[0]);
        candidates[i] = !obstacles[i] && dependencies.at[i].kind == DEPENDENCY_NEEDED;
    }
    const Removal *plan = removal_plan(arena, written->closure, candidates);
    Drops drops = {0};
    for (size_t i = 0; i < dependencies.len; i++) {
        const char *name = dependencies.at[i].name;
        Drop drop = {name, obstacles[i], .refused = refusal_of(earlier, name)};
        if (plan[i].goes)
            drop.edits = edits_for(written, hoist, plan, drop.library, made);
        else if (candidates[i])
            drop.obstacle = change_describe(arena, plan[i].reason);
        if (dependencies.at[i].kind == DEPENDENCY_NEEDED)
            PUSH(arena, &drops, drop);
    }
    return drops;
}

/* mold makes a reference weak, and takes its version away, according to which libraries stay. */
static bool is_same_import(const Symbol *one, const Symbol *other) {
    return text_equal(one->version, other->version) || (one->flags | other->flags) & SYMBOL_WEAK;
}

/* The first import of `one` that `other` lacks, or NULL. */
static const char *extra_import(Arena *arena, const Closure *one, const Closure *other) {
    Map by_name = {0};
    Map labels = {0};
    EACH (symbol, loaded_symbols(other->subject)->all) {
        if (symbol->flags & SYMBOL_LOOKED_UP && symbol_is_import(symbol)) {
            map_add(arena, &by_name, symbol->name, symbol);
            map_add(arena, &labels, symbol_label(arena, symbol), NULL);
        }
    }
    EACH (entry, loaded_symbols(one->subject)->references) {
        const Symbol *reference = *entry;
        const Symbol *namesake = map_get(&by_name, reference->name);
        if (!symbol_is_import(reference) || (namesake && is_same_import(reference, namesake)) ||
            map_has(&labels, symbol_label(arena, reference)))
            continue;
        /* Linkers differ in whether they record a weak reference that nothing defines. */
        if (!(reference->flags & SYMBOL_WEAK) ||
            binding_resolve(one, one->subject, reference).provider)
            return reference->name;
    }
    return NULL;
}

const char *drop_difference(const LinkResult *written, const Hoist *hoist,
                            const LinkResult *trial) {
    const Closure *relinked = trial->closure;
    Arena *arena = written->code->arena;
    Strings before = binary_needed(arena, written->closure->subject->found.binary);
    Strings after = binary_needed(arena, relinked->subject->found.binary);
    bool members_may_leave = false;
    EACH (name, before) {
        if (strings_have(after, *name))
            continue;
        InputList mentions = inputs_named(written->inputs, *name);
        EACH (input, mentions) {
            if ((*input)->policy.kind == POLICY_KEEP && ((*input)->item || hoist->covers_driver))
                return text_format(arena, "%s would go with it", *name);
            members_may_leave = members_may_leave || members_may_have_left(written, trial, *input);
        }
    }
    const char *symbol = extra_import(arena, relinked, written->closure);
    if (!symbol && !members_may_leave)
        symbol = extra_import(arena, written->closure, relinked);
    if (symbol)
        return text_format(arena, "without it, %s is linked differently", symbol);
    Change change = change_between(written->closure, relinked);
    return change.kind ? change_describe(arena, change) : members_difference(written, trial);
}
