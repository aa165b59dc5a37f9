#include "rewrite/rescue.h"

#include "base/path.h"

static bool uses_lld(const LtoLink *link) {
    return link->linker && strstr(path_base(link->linker), "lld");
}

static bool is_gcc_code(const ObjectFile *object) {
    return object->code == CODE_GCC_FAT || object->code == CODE_GCC_SLIM;
}

static bool is_from_other_gcc(const ObjectFile *object, Compiler compiler) {
    enum { FIRST_TO_SAY = 10 };
    return is_gcc_code(object) && (object->gcc_major ? object->gcc_major != compiler.major
                                                     : compiler.major >= FIRST_TO_SAY);
}

bool rescue_is_relevant(const Code *code) {
    EACH (part, code->reached)
        if (is_gcc_code((*part)->object) || (*part)->object->code == CODE_BITCODE)
            return true;
    return false;
}

static Edit append_flag(Arena *arena, const char *flag, const Part *part, const char *what) {
    return (Edit){EDIT_APPEND, .text = flag,
                  .reason = text_format(arena, "%s is %s", part_label(arena, part), what)};
}

Edits rescue_edits(const Code *code, const LtoLink *link) {
    Arena *arena = code->arena;
    Family family = link->compiler.family;
    const Part *own = NULL;
    const Part *other_fat = NULL;
    EACH (part, code->reached) {
        const ObjectFile *object = (*part)->object;
        bool other = family == FAMILY_GCC && is_from_other_gcc(object, link->compiler);
        if (!other_fat && other && object->code == CODE_GCC_FAT)
            other_fat = *part;
        if (!own && ((family == FAMILY_CLANG && object->code == CODE_BITCODE) ||
                     (family == FAMILY_GCC && object->code == CODE_GCC_SLIM && !other)))
            own = *part;
    }
    /* lld reads bitcode unasked, and gcc reads its own bytecode unless it is told not to. */
    bool reads_lto =
        link->state == LTO_ENABLED || (family == FAMILY_GCC && link->state != LTO_DISABLED);
    Edits edits = {0};
    if (uses_lld(link))
        return edits;
    if (own && !reads_lto)
        PUSH(arena, &edits, append_flag(arena, "-flto", own, "this compiler's LTO code"));
    else if (other_fat && !own && reads_lto)
        PUSH(arena, &edits,
             append_flag(arena, "-fno-lto", other_fat, "a fat object of another GCC"));
    return edits;
}

const char *rescue_obstacle(Arena *arena, const Part *part, const LtoLink *link) {
    const ObjectFile *object = part->object;
    Family family = link->compiler.family;
    bool slim = object->code == CODE_GCC_SLIM;
    if ((!slim && object->code != CODE_BITCODE) || link->own_plugin || family == FAMILY_UNKNOWN ||
        family == FAMILY_NVCC)
        return NULL;
    bool readable =
        slim ? family == FAMILY_GCC && !uses_lld(link) && !is_from_other_gcc(object, link->compiler)
             : family == FAMILY_CLANG || uses_lld(link);
    const char *label = part_label(arena, part);
    if (!readable)
        return text_format(
            arena,
            "%s holds only %s, which %s cannot link: build it with the same compiler, or without "
            "-flto",
            label,
            slim ? text_format(arena, "the LTO bytecode of GCC %d", object->gcc_major)
                 : "LLVM bitcode",
            uses_lld(link) ? "lld" : compiler_describe(arena, link->compiler));
    if (!part->mandatory && !part->indexed)
        return text_format(arena,
                           "%s holds LTO code that its archive's index does not list: run this "
                           "compiler's %s on the archive",
                           label, slim ? "gcc-ranlib" : "llvm-ranlib");
    return NULL;
}

/* The names that the output refers to and nothing defines. */
static Map unresolved_names(const LinkResult *result) {
    const Closure *closure = result->closure;
    Map names = {0};
    EACH (reference, loaded_symbols(closure->subject)->references)
        if (!((*reference)->flags & (SYMBOL_DEFINED | SYMBOL_WEAK)) &&
            !binding_resolve(closure, closure->subject, *reference).provider)
            map_add(closure->search.arena, &names, (*reference)->name, NULL);
    return names;
}

Parts rescue_lost_parts(const LinkResult *result, const LtoLink *link) {
    Arena *arena = result->closure->search.arena;
    Map unresolved = unresolved_names(result);
    Parts lost = {0};
    EACH (part, result->code->reached) {
        bool wanted = false;
        if (rescue_obstacle(arena, *part, link))
            EACH (symbol, (*part)->object->symbols)
                wanted = wanted || (symbol->flags & SYMBOL_DEFINED &&
                                    ((*part)->mandatory || map_has(&unresolved, symbol->name)));
        if (wanted)
            PUSH(arena, &lost, *part);
    }
    return lost;
}
