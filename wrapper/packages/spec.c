#include "packages/owners.h"

/* Without the spaces that a recipe's author may leave in "libz >= 1.2 , <2". */
static const char *tighten(Arena *arena, const char *text) {
    Buffer tight = {.arena = arena};
    for (; *text; text++)
        if (*text != ' ' ||
            (tight.len && !strchr("<>=!~,|", tight.data[tight.len - 1]) && !strchr(" ,|", text[1])))
            buffer_char(&tight, *text);
    return buffer_text(&tight);
}

/* Steps over one value in the brackets: a word, a quoted text or a list. */
static const char *take_value(Arena *arena, const char **text) {
    const char *start = *text + strspn(*text, " ");
    const char *closer = *start == '[' ? "]" : *start == '"' ? "\"" : *start == '\'' ? "'" : NULL;
    start += closer != NULL;
    const char *end = start;
    while (*end && !strchr(closer ? closer : ",]", *end))
        end += end[0] == '\\' && end[1] ? 2 : 1;
    *text = end + (closer && *end);
    return tighten(arena, text_slice(arena, start, (size_t)(end - start)));
}

/* These override what stands before the brackets. */
static void read_brackets(Arena *arena, const char *text, Spec *spec) {
    for (const char *equals = NULL; (equals = strchr(text, '='));) {
        text += strspn(text, "[, ");
        const char *key = text_slice(arena, text, strcspn(text, " ="));
        text = equals + 1;
        const char *value = take_value(arena, &text);
        if (text_equal(key, "version"))
            spec->versions = value;
        else if (text_equal(key, "build"))
            spec->build = value;
        else if (text_equal(key, "when"))
            spec->conditional = true;
    }
}

Spec spec_parse(Arena *arena, const char *text) {
    const char *brackets = text + strcspn(text, "[");
    const char *head = text_slice(arena, text, strcspn(text, "[;"));
    /* As in conda-forge::libzlib. */
    const char *channel_end = strstr(head, "::");
    head = channel_end ? channel_end + 2 : head + strspn(head, " ");
    size_t len = strcspn(head, " <>=!~");
    Strings words = text_split(arena, tighten(arena, head + len), " ");
    Spec spec = {text_slice(arena, head, len), words.at[0], words.len > 1 ? words.at[1] : "",
                 false};
    read_brackets(arena, brackets, &spec);
    return spec;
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

const char *spec_glibc_floor(Arena *arena, Strings depends) {
    const char *floor = NULL;
    EACH (text, depends) {
        Spec spec = spec_parse(arena, *text);
        if (text_equal(spec.name, "__glibc") && !spec.conditional)
            floor = spec_higher(floor, spec_floor(arena, spec));
    }
    return floor;
}
