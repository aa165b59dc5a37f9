/* Repairing one compiler's LTO flags for another. */
#include "unit.h"

#include "rewrite/repair.h"

static void flags_are_repaired(Test *test) {
    static const struct {
        Compiler compiler;
        LtoMode mode;
        const char *given, *repaired;
    } rows[] = {
        {{FAMILY_GCC, 8}, LTO_AUTO, "-flto=auto", "-flto=auto"},
        {{FAMILY_GCC, 12}, LTO_AUTO, "-flto=thin -O2", "-O2"},
        {{FAMILY_GCC, 12}, LTO_TRANSLATE, "-flto=thin", "-flto=auto"},
        {{FAMILY_GCC, 9}, LTO_TRANSLATE, "-flto=thin", "-flto=thin"},
        {{FAMILY_GCC, 12}, LTO_OFF, "-flto=4 -ffat-lto-objects -fno-lto", "-fno-lto"},
        {{FAMILY_GCC, 14},
         LTO_AUTO,
         "-flto -flto-partition=cache -flto-incremental-cache-size=9",
         "-flto"},
        {{FAMILY_GCC, 15},
         LTO_AUTO,
         "-flto-partition=cache -flto-toplevel-asm-heuristics",
         "-flto-partition=cache"},
        {{FAMILY_GCC, 16},
         LTO_AUTO,
         "-flto-toplevel-asm-heuristics",
         "-flto-toplevel-asm-heuristics"},
        {{FAMILY_CLANG, 19}, LTO_AUTO, "-flto -fipa-reorder-for-locality", "-flto"},
        {{FAMILY_CLANG, 12}, LTO_AUTO, "-flto=auto -O2", "-O2"},
        {{FAMILY_CLANG, 14}, LTO_AUTO, "-flto=auto -ffat-lto-objects -O2", "-O2"},
        {{FAMILY_CLANG, 14}, LTO_AUTO, "-flto=thin -ffat-lto-objects", "-flto=thin"},
        {{FAMILY_CLANG, 19}, LTO_AUTO, "-flto -ffat-lto-objects", "-flto -ffat-lto-objects"},
        {{FAMILY_CLANG, 14}, LTO_OFF, "-flto=4 -fsanitize=cfi", "-flto -fsanitize=cfi"},
        {{FAMILY_FLANG, 22}, LTO_AUTO, "-flto=4 -flto-partition=one -flto", "-flto"},
        {{FAMILY_NVCC, 0}, LTO_TRANSLATE, "-flto -O2", "-O2"},
        {{FAMILY_UNKNOWN, 0}, LTO_AUTO, "-flto=4 -flto=thin", "-flto=4 -flto=thin"},
    };
    Arena *arena = test->arena;
    for (size_t i = 0; i < COUNT(rows); i++) {
        const Command *command =
            command_parse(arena, text_split(arena, rows[i].given, " "), DIALECT_GCC);
        Edits edits = lto_repair(arena, command, rows[i].mode, rows[i].compiler);
        expect_text(test, rows[i].given, rows[i].repaired,
                    strings_join(arena, edits_apply(arena, command, edits), " "));
    }
}

int main(void) {
    return run_test("LTO flags are repaired for each compiler and mode", flags_are_repaired);
}
