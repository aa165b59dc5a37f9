/*
 * libtool and pkg-config sort libraries apart from other flags:
 *
 *   -Wl,--whole-archive -lfoo -Wl,--no-whole-archive    becomes
 *   -lfoo -Wl,--whole-archive -Wl,--no-whole-archive
 *
 * Which archives were meant is lost, so this cannot be repaired.
 */
#include "link/result.h"

enum { ARCHIVES_SHOWN = 3 };

static bool has_empty_pair(const LinkLine *line, Role open, Role close) {
    bool empty = false;
    EACH (item, line->items) {
        if (empty && item->role == close)
            return true;
        empty = item->role == open || (empty && !item_is_input(item));
    }
    return false;
}

static Strings loose_archives(Arena *arena, InputList inputs) {
    Strings labels = {0};
    for (size_t i = 0; i < inputs.len; i++)
        if (inputs.at[i]->kind == INPUT_ARCHIVE && !inputs.at[i]->item->state.whole_archive)
            strings_add_once(arena, &labels, item_label(arena, inputs.at[i]->item));
    return labels;
}

static const char *empty_pair(Arena *arena, InputList inputs, const char *open, const char *close,
                              const char *effect) {
    Strings archives = loose_archives(arena, inputs);
    return archives.len
               ? text_format(
                     arena,
                     "nothing stands between %s and %s, as when libtool or pkg-config has "
                     "moved the libraries, so %s %s; write the pair and its archives as one "
                     "word: -Wl,%s,-lNAME,%s",
                     open, close, strings_summary(arena, archives, ARCHIVES_SHOWN), effect, open,
                     close)
               : NULL;
}

const char *brackets_empty_whole_archive(Arena *arena, const LinkLine *line, InputList inputs) {
    return has_empty_pair(line, ROLE_WHOLE_ARCHIVE, ROLE_NO_WHOLE_ARCHIVE)
               ? empty_pair(arena, inputs, "--whole-archive", "--no-whole-archive",
                            "may lose the members that nothing refers to")
               : NULL;
}

const char *brackets_empty_group(Arena *arena, const LinkLine *line, InputList inputs) {
    return has_empty_pair(line, ROLE_START_GROUP, ROLE_END_GROUP)
               ? empty_pair(arena, inputs, "--start-group", "--end-group",
                            "may be searched too early")
               : NULL;
}
