#include "rewrite/repair.h"

#include <fnmatch.h>
#include <limits.h>

enum { ALWAYS = 0, NEVER = INT_MAX };

typedef enum {
    ENABLES,
    ENABLES_BY_NAME, /* in clang's own spelling, so nobody copied it from gcc */
    DISABLES,
    ASKS_FAT,
    ASKS_SLIM,
    TUNES,
    TUNES_LINK, /* clang warns about it when only compiling */
    NEEDS_LTO,
    PROTECTS, /* needs LTO, and the build would be less safe without it */
} LtoEffect;

/* The numbers are the first major versions that take the flag without a warning. */
typedef struct {
    const char *glob;
    int gcc, clang, flang;
    LtoEffect effect;
} LtoFlag;

static const LtoFlag flags[] = {
    {"-flto", ALWAYS, ALWAYS, ALWAYS, ENABLES},
    {"-flto=auto", ALWAYS, 13, ALWAYS, ENABLES},
    {"-flto=jobserver", ALWAYS, 13, ALWAYS, ENABLES},
    {"-flto=[0-9]*", ALWAYS, NEVER, NEVER, ENABLES},
    {"-flto=full", NEVER, ALWAYS, ALWAYS, ENABLES_BY_NAME},
    {"-flto=thin", NEVER, ALWAYS, ALWAYS, ENABLES_BY_NAME},
    {"-fno-lto", ALWAYS, ALWAYS, ALWAYS, DISABLES},
    {"-ffat-lto-objects", ALWAYS, 18, 22, ASKS_FAT},
    {"-fno-fat-lto-objects", ALWAYS, 18, 22, ASKS_SLIM},
    {"-flto-partition=cache", 15, NEVER, NEVER, TUNES},
    {"-flto-partition=*", ALWAYS, NEVER, NEVER, TUNES},
    {"-flto-compression-level=*", ALWAYS, NEVER, NEVER, TUNES},
    {"-flto-incremental=*", 15, NEVER, NEVER, TUNES},
    {"-flto-incremental-cache-size=*", 15, NEVER, NEVER, TUNES},
    {"-flto-toplevel-asm-heuristics", 16, NEVER, NEVER, TUNES},
    {"-fno-lto-toplevel-asm-heuristics", 16, NEVER, NEVER, TUNES},
    {"-flto-odr-type-merging", ALWAYS, NEVER, NEVER, TUNES},
    {"-fno-lto-odr-type-merging", ALWAYS, NEVER, NEVER, TUNES},
    {"-flto-report*", ALWAYS, NEVER, NEVER, TUNES},
    {"-fdevirtualize-at-ltrans", ALWAYS, NEVER, NEVER, TUNES},
    {"-fno-devirtualize-at-ltrans", ALWAYS, NEVER, NEVER, TUNES},
    {"-fipa-reorder-for-locality", 15, NEVER, NEVER, TUNES},
    {"-fno-ipa-reorder-for-locality", 15, NEVER, NEVER, TUNES},
    {"-fuse-linker-plugin", ALWAYS, NEVER, NEVER, TUNES},
    {"-fno-use-linker-plugin", ALWAYS, NEVER, NEVER, TUNES},
    {"-flto-jobs=*", NEVER, ALWAYS, NEVER, TUNES_LINK},
    {"-fsplit-lto-unit", NEVER, 8, NEVER, TUNES},
    {"-fno-split-lto-unit", NEVER, 8, NEVER, TUNES},
    {"-funified-lto", NEVER, 17, NEVER, TUNES},
    {"-fwhole-program-vtables", NEVER, ALWAYS, NEVER, NEEDS_LTO},
    {"-fvirtual-function-elimination", NEVER, 10, NEVER, NEEDS_LTO},
    {"-fsanitize=cfi*", NEVER, ALWAYS, NEVER, PROTECTS},
    {"-fsanitize=*,cfi*", NEVER, ALWAYS, NEVER, PROTECTS},
};

typedef struct {
    Arena *arena;
    LtoMode mode;
    Compiler compiler;
    bool linking;
    bool lto_needed;  /* by a flag that stays */
    bool fat_refused; /* fat objects are asked for, and the compiler cannot make them */
} Repair;

static const LtoFlag *flag_of(const char *word) {
    for (size_t i = 0; text_after(word, "-f") && i < COUNT(flags); i++)
        if (strncmp(word, flags[i].glob, strlen("-flto")) == 0 &&
            fnmatch(flags[i].glob, word, 0) == 0)
            return &flags[i];
    return NULL;
}

static bool enables(const LtoFlag *flag) {
    return flag->effect == ENABLES || flag->effect == ENABLES_BY_NAME;
}

bool lto_is_flag(const char *word) {
    return flag_of(word);
}

bool lto_has_flags(const Command *command) {
    EACH (argument, command->arguments)
        if (flag_of(argument->text))
            return true;
    return false;
}

LtoState lto_state(const Command *command) {
    LtoState state = LTO_UNSTATED;
    EACH (argument, command->arguments) {
        const LtoFlag *flag = flag_of(argument->text);
        if (flag && (enables(flag) || flag->effect == DISABLES))
            state = enables(flag) ? LTO_ENABLED : LTO_DISABLED;
    }
    return state;
}

static bool is_accepted(const Repair *repair, const LtoFlag *flag) {
    switch (repair->compiler.family) {
    case FAMILY_GCC:
        /* Before GCC 10, any word may follow -flto=. */
        return repair->compiler.major >= flag->gcc ||
               (repair->compiler.major < 10 && enables(flag));
    case FAMILY_CLANG:
        return repair->compiler.major >= flag->clang &&
               (flag->effect != TUNES_LINK || repair->linking);
    case FAMILY_FLANG:
        return repair->compiler.major >= flag->flang;
    case FAMILY_NVCC:
        return false;
    case FAMILY_UNKNOWN:
        break;
    }
    return true;
}

static Edit repair_enabler(const Repair *repair, const LtoFlag *flag, const char *rejected) {
    Compiler compiler = repair->compiler;
    bool keeps_lto = repair->lto_needed || repair->mode == LTO_TRANSLATE;
    if (rejected && keeps_lto && compiler.family != FAMILY_NVCC) {
        bool parallel = compiler.family == FAMILY_GCC;
        return (Edit){EDIT_REPLACE, .text = parallel ? "-flto=auto" : "-flto", .reason = rejected};
    }
    if (!rejected && !keeps_lto && repair->fat_refused && flag->effect == ENABLES)
        return (Edit){EDIT_REMOVE,
                      .reason = text_format(repair->arena,
                                            "fat objects are asked for, and %s cannot make them",
                                            compiler_describe(repair->arena, compiler))};
    return (Edit){EDIT_REMOVE, .reason = rejected};
}

/* The edit has no reason if the flag stays. */
static Edit repair_flag(const Repair *repair, const LtoFlag *flag) {
    if (flag->effect == PROTECTS)
        return (Edit){0};
    const char *rejected = is_accepted(repair, flag)
                               ? NULL
                               : text_format(repair->arena, "%s does not support it",
                                             compiler_describe(repair->arena, repair->compiler));
    if (repair->mode == LTO_OFF && !repair->lto_needed && flag->effect != DISABLES)
        return (Edit){EDIT_REMOVE, .reason = "the rules say \"lto off\""};
    return enables(flag) ? repair_enabler(repair, flag, rejected)
                         : (Edit){EDIT_REMOVE, .reason = rejected};
}

Edits lto_repair(Arena *arena, const Command *command, LtoMode mode, Compiler compiler) {
    Repair repair = {arena, mode, compiler, command->mode == MODE_LINK, false, false};
    EACH (argument, command->arguments) {
        const LtoFlag *flag = flag_of(argument->text);
        if (flag && (flag->effect == NEEDS_LTO || flag->effect == PROTECTS))
            repair.lto_needed = repair.lto_needed || is_accepted(&repair, flag);
        if (flag && (flag->effect == ASKS_FAT || flag->effect == ASKS_SLIM))
            repair.fat_refused = flag->effect == ASKS_FAT && !is_accepted(&repair, flag);
    }
    Edits edits = {0};
    EACH (argument, command->arguments) {
        const LtoFlag *flag = flag_of(argument->text);
        Edit edit = flag ? repair_flag(&repair, flag) : (Edit){0};
        edit.argument = argument;
        if (edit.reason)
            PUSH(arena, &edits, edit);
    }
    return edits;
}

Edits lto_remove_linker_options(Arena *arena, const Command *command, const char *reason) {
    Edits edits = {0};
    EACH (item, command->line.items)
        if (item->role == ROLE_THINLTO)
            PUSH(arena, &edits, (Edit){EDIT_DELETE, .item = item, .reason = reason});
    return edits;
}
