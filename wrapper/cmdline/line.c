/*
 * Reading a line means telling three shapes apart:
 *
 *   -lA -lB --as-needed                    a trailing flag, which was meant for A and B
 *   --as-needed -lm --no-as-needed         a bracket, which is meant for libm alone
 *   -lA --no-as-needed --as-needed         an empty region: the author wrote "--no-as-needed -lA",
 *                                          and libtool has moved the flags away from the library
 *
 * A region is whole only if it surely holds a library. In "--no-as-needed --new-option main", main
 * may be the option's value, so the region counts as empty, and nothing is dropped.
 */
#include "cmdline/command.h"

/* A stretch of the line with one as-needed state. */
typedef struct {
    LinkState state;
    bool holds_library;
    bool after_bracket; /* the region before it was "--as-needed -lm" */
    bool repeated;      /* it is "--as-needed ... --as-needed -lm" */
    bool after_repeat;  /* the region before it was like that */
} Region;

const char *item_words(Arena *arena, const LinkLine *line, const LinkItem *item) {
    const char *first = line->words.at[item->first].text;
    return item->last == item->first
               ? first
               : text_format(arena, "%s,%s", first, line->words.at[item->last].text);
}

const char *item_label(Arena *arena, const LinkItem *item) {
    return item->role == ROLE_LIBRARY ? text_format(arena, "-l%s", item->value) : item->value;
}

bool item_is_input(const LinkItem *item) {
    return item->role == ROLE_INPUT || item->role == ROLE_LIBRARY;
}

bool item_is_object(const LinkItem *item) {
    return item->role == ROLE_INPUT && (item->is_source || text_ends(item->value, ".o"));
}

static Option option_at(const LinkLine *line, size_t index) {
    const LinkWord *word = &line->words.at[index];
    if (word->carrier != CARRIED_IN_LIST)
        return (Option){word->carrier == CARRIED_AS_LIBRARY ? ROLE_LIBRARY : ROLE_INPUT, word->text,
                        1};
    return option_of_linker(word->text, index + 1 < line->words.len ? word[1].text : NULL);
}

static void find_items(Arena *arena, LinkLine *line) {
    bool follows_open_option = false;
    for (size_t i = 0; i < line->words.len;) {
        const LinkWord *word = &line->words.at[i];
        Option option = option_at(line, i);
        if (option.span == 2 && !option.value) {
            line->unclear = text_format(arena, "%s has no value", word->text);
            return;
        }
        LinkItem item = {option.role,
                         option.value,
                         word->carrier == CARRIED_AS_SOURCE,
                         i,
                         i + option.span - 1,
                         .may_be_value = word->may_be_value || follows_open_option};
        PUSH(arena, &line->items, item);
        strings_append(arena, &line->possible_symbols,
                       option_possible_symbols(arena, option, word->text));
        if (item.may_be_value && item.role == ROLE_INPUT)
            strings_append(arena, &line->possible_symbols, text_split(arena, word->text, "=,:"));
        i += option.span;
        follows_open_option = i < line->words.len && word[1].carrier != CARRIED_AS_LIBRARY &&
                              option_may_take(option, word->text, word[1].text);
    }
}

static bool names_library(const LinkItem *item, const char *const *names) {
    return item->role == ROLE_LIBRARY && text_among(item->value, names);
}

/*
 * Where there is no --push-state, drivers write "--as-needed -lgcc_s --no-as-needed", and clang
 * puts "--no-as-needed -lpthread" before what its runtimes need. Returns how many items that is.
 */
static size_t driver_bracket(const LinkItem *item, size_t left) {
    static const char *const bracketed[] = {"gcc_s",    "gcc_s_asneeded", "unwind", ":libunwind.so",
                                            "quadmath", "atomic",         NULL};
    if (left >= 3 && item[0].role == ROLE_AS_NEEDED && names_library(&item[1], bracketed) &&
        item[2].role == ROLE_NO_AS_NEEDED)
        return 3;
    if (left >= 3 && item[0].role == ROLE_NO_AS_NEEDED &&
        names_library(&item[1], (const char *const[]){"pthread", NULL}) &&
        names_library(&item[2], (const char *const[]){"rt", NULL}))
        return 3;
    return 0;
}

static void enter(LinkLine *line, Region *region, AsNeeded state) {
    AsNeeded old = region->state.as_needed;
    if (state == old)
        return;
    line->has_empty_region =
        line->has_empty_region || (old == AS_NEEDED_OFF && !region->holds_library);
    region->after_bracket = old == AS_NEEDED_ON && region->holds_library;
    region->after_repeat = region->repeated;
    region->holds_library = region->repeated = false;
    region->state.as_needed = state;
}

static void apply(LinkState *state, Role role) {
    if (role == ROLE_AS_NEEDED || role == ROLE_NO_AS_NEEDED)
        state->as_needed = role == ROLE_AS_NEEDED ? AS_NEEDED_ON : AS_NEEDED_OFF;
    else if (role == ROLE_WHOLE_ARCHIVE || role == ROLE_NO_WHOLE_ARCHIVE)
        state->whole_archive = role == ROLE_WHOLE_ARCHIVE;
    else if (role == ROLE_BSTATIC || role == ROLE_BDYNAMIC)
        state->only_static = role == ROLE_BSTATIC;
    else if (role == ROLE_START_LIB || role == ROLE_END_LIB)
        state->lazy = role == ROLE_START_LIB;
}

/* Follows two states: the linker's, and the one that the user's own flags would give. */
static void follow_states(Arena *arena, LinkLine *line, bool from_driver) {
    LinkState actual = {0};
    Region user = {0};
    VEC(LinkState) stack = {0};
    size_t drivers_own = 0;
    for (size_t i = 0; i < line->items.len; i++) {
        LinkItem *item = &line->items.at[i];
        if (from_driver && !drivers_own)
            drivers_own = driver_bracket(item, line->items.len - i);
        LinkState wanted = user.state;
        if (item->role == ROLE_PUSH_STATE) {
            PUSH(arena, &stack, actual);
            PUSH(arena, &stack, wanted);
        } else if (item->role == ROLE_POP_STATE && stack.len) {
            wanted = stack.at[--stack.len];
            actual = stack.at[--stack.len];
        } else if (item->role == ROLE_POP_STATE) {
            line->unclear = "--pop-state has no --push-state";
        }
        apply(&actual, item->role);
        item->state = actual;
        if (drivers_own) {
            drivers_own--;
            continue;
        }
        if (item->role == ROLE_AS_NEEDED && user.state.as_needed == AS_NEEDED_ON) {
            user.repeated = true;
            user.holds_library = false;
        }
        apply(&wanted, item->role);
        enter(line, &user, wanted.as_needed);
        user.holds_library = user.holds_library ||
                             (item_is_input(item) && !item_is_object(item) && !item->may_be_value);
    }
    line->final_state = user.state.as_needed;
    if (line->final_state != AS_NEEDED_OFF || user.holds_library)
        return;
    /* A last --no-as-needed is in order if it closes "--as-needed -lfoo". */
    line->has_empty_region = line->has_empty_region || !user.after_bracket;
    /*
     * binutils ends a line "-lA --as-needed --as-needed -lm --no-as-needed". The first flag is from
     * LDFLAGS, and the bracket closes only the second.
     */
    if (user.after_bracket && user.after_repeat)
        line->final_state = AS_NEEDED_ON;
}

void line_parse(Arena *arena, LinkLine *line, bool from_driver) {
    find_items(arena, line);
    follow_states(arena, line, from_driver);
}
