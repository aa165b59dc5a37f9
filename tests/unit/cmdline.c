/* Reading a command line: the tables of options, and the state that each input is in. */
#include "unit.h"

#include "cmdline/command.h"
#include "cmdline/rows.h"

static void expect_sorted(Test *test, Rows rows) {
    for (size_t i = 1; i < rows.len; i++)
        expect_bool(test, rows.at[i].name, true, strcmp(rows.at[i - 1].name, rows.at[i].name) < 0);
}

static void tables_are_sorted(Test *test) {
    expect_sorted(test, linker_rows());
    for (Dialect dialect = DIALECT_GCC; dialect < DIALECT_LD; dialect++)
        expect_sorted(test, driver_rows(dialect));
}

static void options_take_their_values(Test *test) {
    static const struct {
        Dialect dialect;
        Role role;
        const char *word, *next, *value;
    } rows[] = {
        {DIALECT_GCC, ROLE_OUTPUT, "-o", "app", "app"},
        {DIALECT_GCC, ROLE_OUTPUT, "-oapp", "main.o", "app"},
        {DIALECT_GCC, ROLE_OUTPUT, "--output=app", "main.o", "app"},
        {DIALECT_GCC, ROLE_UNDEFINED, "-undo", "main.o", "ndo"},
        {DIALECT_GCC, ROLE_OTHER, "-undef", "main.o", NULL},
        {DIALECT_GCC, ROLE_LANGUAGE, "-xc++", "main.o", "c++"},
        {DIALECT_GCC, ROLE_UNKNOWN, "-xHost", "main.o", NULL},
        {DIALECT_GCC, ROLE_OTHER, "-G", "8", "8"},
        {DIALECT_NVCC, ROLE_UNMODELLED, "-G", "main.o", NULL},
        {DIALECT_NVCC, ROLE_UNMODELLED, "-objtemp", "main.o", NULL},
        {DIALECT_NVCC, ROLE_NO_LINK, "-cuda", "main.cu", NULL},
        {DIALECT_NVCC, ROLE_LIBRARY, "-lcuda", "main.o", "cuda"},
        {DIALECT_NVHPC, ROLE_UNMODELLED, "-cuda", "main.o", NULL},
        {DIALECT_INTEL, ROLE_UNMODELLED, "-check", "bounds", "bounds"},
        {DIALECT_INTEL, ROLE_UNMODELLED, "-check", "main.f90", NULL},
        {DIALECT_FLANG, ROLE_OTHER, "-module-dir", "mods", "mods"},
        {DIALECT_LD, ROLE_AS_NEEDED, "-as-needed", "main.o", NULL},
        {DIALECT_LD, ROLE_AS_NEEDED, "--as-n", "main.o", NULL},
        {DIALECT_LD, ROLE_OTHER, "--sort-sec", "name", "name"},
        {DIALECT_LD, ROLE_SONAME, "-hlibz.so.1", "main.o", "libz.so.1"},
        {DIALECT_LD, ROLE_OTHER, "-hash-style=gnu", "main.o", "gnu"},
        {DIALECT_LD, ROLE_UNDEFINED, "-estart", "main.o", "start"},
        {DIALECT_LD, ROLE_OTHER, "-export-dynamic", "main.o", NULL},
        {DIALECT_LD, ROLE_LIBRARY, "-lto", "main.o", "to"},
        {DIALECT_LD, ROLE_RPATH_LINK, "-rpath-link", "lib", "lib"},
        {DIALECT_LD, ROLE_UNKNOWN, "--no-such-option", "main.o", NULL},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        Option option = rows[i].dialect == DIALECT_LD
                            ? option_of_linker(rows[i].word, rows[i].next)
                            : option_of_driver(rows[i].dialect, rows[i].word, rows[i].next);
        expect_bool(test, rows[i].word, true, option.role == rows[i].role);
        expect_text(test, rows[i].word, rows[i].value, option.value);
    }
}

/* A mark for each library and one for the end: + as-needed, - not, . as the driver has it. */
static const char *states_of(Arena *arena, const char *line, Dialect dialect) {
    static const char marks[] = {
        [AS_NEEDED_DEFAULT] = '.', [AS_NEEDED_ON] = '+', [AS_NEEDED_OFF] = '-'};
    const Command *command = command_parse(arena, text_split(arena, line, " "), dialect);
    Buffer text = {.arena = arena};
    EACH (item, command->line.items)
        if (item->role == ROLE_LIBRARY)
            buffer_char(&text, marks[item->state.as_needed]);
    buffer_format(&text, " %c%s%s", marks[command->line.final_state],
                  command->line.has_empty_region ? " empty-region" : "",
                  command->unclear ? " unclear" : "");
    return buffer_text(&text);
}

static void libraries_have_a_state(Test *test) {
    static const struct {
        Dialect dialect;
        const char *line, *states;
    } rows[] = {
        {DIALECT_GCC, "-la -lb", ".. ."},
        {DIALECT_GCC, "-la -Wl,--as-needed -lb", ".+ +"},
        {DIALECT_GCC, "-la -Xlinker --as-needed", ". +"},
        {DIALECT_GCC, "-la -Wl,-rpath -Wl,--as-needed", ". ."},
        {DIALECT_GCC, "-Wl,--push-state,--no-as-needed -la -Wl,--pop-state -lb", "-. ."},
        {DIALECT_GCC, "-la -Wl,--as-needed,-lm,--no-as-needed", ".+ -"},
        {DIALECT_GCC, "-la -Wl,--as-needed -Wl,--as-needed,-lm,--no-as-needed", ".+ +"},
        {DIALECT_GCC, "-la -Wl,--no-as-needed -Wl,--as-needed", ". + empty-region"},
        {DIALECT_GCC, "-la -Wl,--no-as-needed,--new,x,--as-needed", ". + empty-region"},
        {DIALECT_GCC, "-la -Wl,--no-as-needed,--new x.so -Wl,--as-needed", ". + empty-region"},
        {DIALECT_GCC, "-la -Wl,--no-as-needed,-new-thing,x,--as-needed", ". + empty-region"},
        {DIALECT_GCC, "-la -Wl,--no-as-needed,-emit-thing,x,--as-needed", ". + empty-region"},
        {DIALECT_GCC, "-la -Wl,--no-as-needed -mnew x -Wl,--as-needed", ". + empty-region"},
        {DIALECT_GCC, "-la -Wl,--no-as-needed -Xnew -lb -Wl,--as-needed", ".- + empty-region"},
        {DIALECT_GCC, "-la -Wl,--no-as-needed,--new -lb -Wl,--as-needed", ".- +"},
        {DIALECT_GCC, "-la -Wl,--no-as-needed,--new=1 x.so -Wl,--as-needed", ". +"},
        {DIALECT_GCC, "-la -Wl,--no-as-needed -fopenmp x.so.1 -Wl,--as-needed", ". +"},
        {DIALECT_GCC, "-la -Wl,--pop-state", ". . unclear"},
        {DIALECT_NVCC, "-la --for-linker=a,b", ". . unclear"},
        {DIALECT_LD, "-la --as-needed -lgcc_s --no-as-needed -lc", ".+- ."},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        expect_text(test, rows[i].line, rows[i].states,
                    states_of(test->arena, rows[i].line, rows[i].dialect));
}

int main(void) {
    return run_test("the tables of options are sorted, as lookup needs", tables_are_sorted) |
           run_test("an option takes its value as its tool does", options_take_their_values) |
           run_test("each library has the state that the flags give it", libraries_have_a_state);
}
