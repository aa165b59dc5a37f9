#include "packages/spec.h"

/* Without the spaces that a recipe's author may leave in "libz >= 1.2 , <2". */
static const char *tighten(Arena *arena, const char *text) {
    Buffer tight = {.arena = arena};
    for (; *text; text++)
        if (*text != ' ' ||
            (tight.len && !strchr("<>=!~,|", tight.data[tight.len - 1]) && !strchr(" ,|", text[1])))
            buffer_char(&tight, *text);
    return buffer_text(&tight);
}

Spec spec_parse(Arena *arena, const char *text) {
    /* As in conda-forge::libzlib[version=">=1.3"]. */
    const char *channel_end = strstr(text, "::");
    text = channel_end ? channel_end + 2 : text + strspn(text, " ");
    size_t len = strcspn(text, " <>=!~[;");
    const char *rest = text + len;
    const char *keyed = strstr(rest, "version=");
    if (keyed) {
        rest = keyed + strlen("version=");
        rest += strspn(rest, "\"'");
    }
    Strings words =
        text_split(arena, tighten(arena, text_slice(arena, rest, strcspn(rest, "\"'[];"))), " ");
    return (Spec){text_slice(arena, text, len), words.at[0], words.len > 1 ? words.at[1] : ""};
}

const char *spec_pinned_version(Spec spec) {
    const char *version = spec.versions + strspn(spec.versions, "=");
    return *spec.build && !strchr(spec.build, '*') && !strpbrk(version, "<>!~,|*") ? version : NULL;
}

const char *spec_higher(const char *a, const char *b) {
    return !a || (b && strverscmp(b, a) > 0) ? b : a;
}

/* ">=2.17", ">2.17", "~=2.17", "==2.17", "2.17.*" and "2.17.0a0" all allow nothing below 2.17. */
static const char *lower_bound(Arena *arena, const char *term) {
    term += strspn(term, ">=~");
    size_t len = strspn(term, "0123456789.");
    while (len && term[len - 1] == '.')
        len--;
    return text_is_digit(*term) ? text_slice(arena, term, len) : NULL;
}

const char *spec_floor(Arena *arena, Spec spec) {
    const char *lowest = NULL;
    Strings alternatives = text_split(arena, spec.versions, "|");
    EACH (alternative, alternatives) {
        const char *floor = NULL;
        Strings terms = text_split(arena, *alternative, ",");
        EACH (term, terms)
            floor = spec_higher(floor, lower_bound(arena, *term));
        if (!floor)
            return NULL;
        if (!lowest || spec_higher(floor, lowest) == lowest)
            lowest = floor;
    }
    return lowest;
}
