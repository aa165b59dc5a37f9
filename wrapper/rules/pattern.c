#include "rules/pattern.h"

#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { LONGEST_PATTERN = 4096, MOST_STEPS = 1000000, MOST_HEAP_KIB = 8192 };

struct Engine {
    pcre2_compile_context *compiling;
    pcre2_match_context *matching;
    pcre2_match_data *data;
};

struct Regex {
    pcre2_code *code;
};

static void *allocate(size_t size, void *arena) {
    return arena_bytes(arena, size);
}

static void release(void *block, void *arena) {
    (void)block;
    (void)arena;
}

static struct Engine *engine_of(Matcher *matcher) {
    if (matcher->engine)
        return matcher->engine;
    Arena *arena = matcher->error.arena;
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, arena);
    struct Engine *engine = NEW(arena, struct Engine);
    engine->compiling = pcre2_compile_context_create(memory);
    engine->matching = pcre2_match_context_create(memory);
    engine->data = pcre2_match_data_create(1, memory);
    pcre2_set_match_limit(engine->matching, MOST_STEPS);
    pcre2_set_heap_limit(engine->matching, MOST_HEAP_KIB);
    return matcher->engine = engine;
}

static const char *describe(Arena *arena, int code) {
    enum { LONGEST_MESSAGE = 256 };
    PCRE2_UCHAR *message = arena_array(arena, LONGEST_MESSAGE, 1);
    pcre2_get_error_message(code, message, LONGEST_MESSAGE);
    return (const char *)message;
}

static bool compile_regex(Matcher *matcher, Pattern *pattern, const char *regex, Error *error) {
    int code = 0;
    PCRE2_SIZE offset = 0;
    pattern->regex = NEW(matcher->error.arena, struct Regex);
    pattern->regex->code = pcre2_compile((PCRE2_SPTR)regex, PCRE2_ZERO_TERMINATED,
                                         PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_DOTALL |
                                             PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_UTF,
                                         &code, &offset, engine_of(matcher)->compiling);
    return pattern->regex->code ||
           FAIL(error, "bad regular expression: %s", describe(error->arena, code));
}

/* fnmatch would take a stray bracket literally, and so match nothing. */
static bool is_whole_glob(const char *glob) {
    int depth = 0;
    for (; *glob && depth >= 0; glob++) {
        if (*glob != '\\')
            depth += (*glob == '[') - (*glob == ']');
        else if (!*++glob)
            return false;
    }
    return depth == 0;
}

bool pattern_compile(Matcher *matcher, Pattern *pattern, bool is_regex, Error *error) {
    if (strlen(pattern->text) > LONGEST_PATTERN)
        return FAIL(error, "the pattern is longer than the limit of %d bytes", LONGEST_PATTERN);
    if (is_regex && strstr(pattern->text, "c++"))
        return FAIL(error, "in a regular expression \"c++\" means one or more c; write c\\+\\+");
    if (is_regex)
        return compile_regex(matcher, pattern, pattern->text, error);
    pattern->literal = !strpbrk(pattern->text, "*?[\\");
    return is_whole_glob(pattern->text) ||
           FAIL(error, "\"%s\" has a stray bracket or backslash", pattern->text);
}

/* Adds the regular expression for the first element of a whole glob, and returns the rest. */
static const char *translate_element(Buffer *regex, const char *glob, int *depth) {
    static const char *const wildcards[][2] = {
        {"**/", "(?:.*/)?"}, {"**", ".*"}, {"*", "[^/]*"}, {"?", "[^/]"}};
    for (size_t i = 0; i < COUNT(wildcards) && *depth == 0; i++) {
        if (text_after(glob, wildcards[i][0])) {
            buffer_add(regex, wildcards[i][1]);
            return glob + strlen(wildcards[i][0]);
        }
    }
    bool negated = *depth == 0 && text_after(glob, "[!");
    if (*glob == '\\' || (*depth == 0 && *glob != '[')) {
        glob += *glob == '\\';
        buffer_format(regex, "\\x%02x", (unsigned char)*glob);
        return glob + 1;
    }
    *depth += (*glob == '[') - (*glob == ']');
    buffer_bytes(regex, negated ? "[^" : glob, negated ? 2 : 1);
    return glob + (negated ? 2 : 1);
}

/* fnmatch has no "**". */
bool pattern_cross_directories(Matcher *matcher, Pattern *pattern, Error *error) {
    Buffer regex = {.arena = error->arena};
    int depth = 0;
    for (const char *glob = pattern->text; *glob;)
        glob = translate_element(&regex, glob, &depth);
    return compile_regex(matcher, pattern, buffer_text(&regex), error);
}

static bool matches(Matcher *matcher, const Pattern *pattern, const char *text, int flags) {
    if (pattern->literal)
        return text_equal(pattern->text, text);
    if (!pattern->regex)
        return fnmatch(pattern->text, text, flags) == 0;
    /* After one costly failure the verdict is void, and further matches would only take time. */
    if (matcher->error.message)
        return false;
    const struct Engine *engine = matcher->engine;
    int result = pcre2_match(pattern->regex->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0,
                             engine->data, engine->matching);
    if (result < PCRE2_ERROR_NOMATCH)
        error_set(&matcher->error, "%s: the pattern cannot be matched against %s: %s",
                  pattern->origin, text, describe(matcher->error.arena, result));
    return result >= 0;
}

bool patterns_match_text(Matcher *matcher, Patterns patterns, const char *text) {
    EACH (pattern, patterns)
        if (matches(matcher, pattern, text, 0))
            return true;
    return false;
}

bool patterns_match(Matcher *matcher, Patterns patterns, Strings names) {
    EACH (name, names)
        if (patterns_match_text(matcher, patterns, *name))
            return true;
    return false;
}

bool pattern_matches_tail(Matcher *matcher, const Pattern *pattern, const char *path) {
    for (const char *tail = path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
        if (matches(matcher, pattern, tail, FNM_PATHNAME))
            return true;
    return false;
}

static void add_stem(Arena *arena, Strings *names, const char *stem) {
    PUSH(arena, names, stem);
    if (text_after(stem, "lib") && stem[3])
        PUSH(arena, names, stem + 3);
}

const char *library_suffix(const char *name) {
    const char *suffix = strstr(name, ".so.");
    return !suffix && text_ends(name, ".so") ? name + strlen(name) - strlen(".so") : suffix;
}

const char *library_stem(Arena *arena, const char *file) {
    const char *name = path_base(file);
    const char *suffix = library_suffix(name);
    return suffix ? text_slice(arena, name, (size_t)(suffix - name)) : name;
}

/*
 * auditwheel puts 8 hex digits before the first dot, each time that it vendors a library, as in
 * libglib-2-a1b2c3d4.0.so.0. rustc puts 16.
 */
static const char *without_hashes(Arena *arena, const char *stem) {
    Buffer plain = {.arena = arena};
    for (const char *at = stem; *at; at++) {
        size_t digits = *at == '-' ? strspn(at + 1, "0123456789abcdef") : 0;
        if ((digits == 8 || digits == 16) && strchr("-.", at[1 + digits]))
            at += digits;
        else
            buffer_char(&plain, *at);
    }
    return buffer_text(&plain);
}

/* The length of what comes before the release in libbfd-2.40-system, libpython3.11 or libx-r0.3. */
static size_t before_release(const char *stem, const char *suffix) {
    const char *dot = strchr(stem, '.');
    while (dot && !(dot > stem && text_is_digit(dot[-1]) && text_is_digit(dot[1])))
        dot = strchr(dot + 1, '.');
    size_t end = dot ? (size_t)(dot - stem) : strlen(stem);
    size_t len = end;
    while (len && text_is_digit(stem[len - 1]))
        len--;
    /* With no dot it is one in libsystemd-core-252.so, but not in libpcre2-8.so.0 or libssl3.so. */
    if (!dot && (len == end || !len || stem[len - 1] != '-' || suffix[strlen(".so")]))
        return end;
    if (len > 1 && stem[len - 2] == '-' && stem[len - 1] == 'r')
        len--;
    return len && strchr("-_.", stem[len - 1]) ? len - 1 : len;
}

/* Spellings that follow no rule. Debian's libhdf5_serial_hl keeps its rest, as libhdf5_hl. */
static const char *usual_name(Arena *arena, const char *stem) {
    static const struct {
        const char *start, *usual;
        bool keeps_rest;
    } rows[] = {
        {"libLLVM-", "libLLVM", false},       {"libcurl-gnutls", "libcurl", false},
        {"libcurl-nss", "libcurl", false},    {"libhdf5_mpich", "libhdf5", true},
        {"libhdf5_openmpi", "libhdf5", true}, {"libhdf5_serial", "libhdf5", true},
        {"libncursesw", "libncurses", false}, {"libopenblas", "libopenblas", false},
        {"libtinfow", "libtinfo", false},     {"libscipy_openblas", "libopenblas", false},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        const char *rest = text_after(stem, rows[i].start);
        if (rest)
            return text_concat(arena, rows[i].usual, rows[i].keeps_rest ? rest : "");
    }
    return stem;
}

Strings library_names(Arena *arena, const char *file) {
    const char *name = text_copy(arena, path_base(file));
    Strings names = {0};
    PUSH(arena, &names, name);
    const char *suffix = library_suffix(name);
    if (!suffix)
        return names;
    for (size_t len = strlen(name); name + --len > suffix;)
        if (name[len] == '.')
            PUSH(arena, &names, text_slice(arena, name, len));
    const char *stem = text_slice(arena, name, (size_t)(suffix - name));
    const char *unhashed = without_hashes(arena, stem);
    const char *unnumbered = text_slice(arena, unhashed, before_release(unhashed, suffix));
    const char *stems[] = {stem, unhashed, unnumbered, usual_name(arena, unnumbered)};
    for (size_t i = 0; i < COUNT(stems); i++)
        if (i == 0 || (*stems[i] && !text_equal(stems[i], stems[i - 1])))
            add_stem(arena, &names, stems[i]);
    return names;
}

Strings matcher_names(Matcher *matcher, const char *file) {
    Strings *names = map_get(&matcher->names, file);
    if (!names) {
        Arena *arena = matcher->error.arena;
        names = NEW(arena, Strings);
        *names = library_names(arena, file);
        map_put(arena, &matcher->names, text_copy(arena, file), names);
    }
    return *names;
}

const char *library_pattern(Arena *arena, const char *glob) {
    const char *name = text_after(glob, "-l");
    if (!name || !*name)
        return glob;
    return name[0] == ':' ? name + 1 : text_format(arena, "lib%s", name);
}

const char *pattern_quote(Arena *arena, const char *text, bool any_dir) {
    Buffer regex = {.arena = arena};
    bool plain = text[0] != '-' && !text_after(text, "re:");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        plain = plain && (isalnum(*c) || strchr("._+-/@~%:", *c));
        if (isalnum(*c) || *c == '/')
            buffer_char(&regex, (char)*c);
        else
            buffer_format(&regex, "\\x%02x", *c);
    }
    if (plain)
        return any_dir && !strchr(text, '/') ? path_join(arena, "*", text) : text;
    return text_format(arena, "re:%s%s", any_dir ? ".*/" : "", buffer_text(&regex));
}
