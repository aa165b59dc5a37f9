#include "base/text.h"
#include "os/file.h"
#include "rules/pattern.h"
#include "rules/rules.h"
#include "rules/syntax.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

typedef struct {
    Arena *arena;
    const Source *source;
    const Line *line;
    size_t next;           /* word */
    const char *directive; /* its name, once that has been read */
} Cursor;

static const char *place(const Cursor *cursor, const Word *word) {
    return text_format(cursor->arena, "%s:%zu:%zu", cursor->source->file, cursor->line->number,
                       word->column);
}

/* The error points at the word that was taken last. */
static bool reject(const Cursor *cursor, const char *format, ...) PRINTF_LIKE(2);

static bool reject(const Cursor *cursor, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *why = text_vformat(cursor->arena, format, args);
    va_end(args);
    return FAIL(cursor->source->error, "%s: %s",
                place(cursor, &cursor->line->words.at[cursor->next - 1]), why);
}

static const Word *take(Cursor *cursor) {
    return cursor->next < cursor->line->words.len ? &cursor->line->words.at[cursor->next++] : NULL;
}

static bool has_more(const Cursor *cursor) {
    return cursor->next < cursor->line->words.len;
}

/* Takes one of `choices`, in any case, and returns it; or NULL. */
static const char *take_choice(Cursor *cursor, const char *what, Strings choices) {
    Arena *arena = cursor->arena;
    const Word *word = take(cursor);
    EACH (choice, choices)
        if (word && strcasecmp(word->text, *choice) == 0)
            return *choice;
    Strings distinct = {0};
    EACH (choice, choices)
        strings_add_once(arena, &distinct, *choice);
    const char *listing = strings_join(arena, distinct, ", ");
    if (!word) {
        reject(cursor, "a %s must follow: %s", what, listing);
        return NULL;
    }
    char *lower = text_copy(arena, word->text);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    const char *hint = spelling_hint(arena, lower, distinct);
    reject(cursor, "unknown %s \"%s\"%s", what, word->text,
           *hint ? hint : text_format(arena, "; it can be %s", listing));
    return NULL;
}

static bool names_files(const Cursor *cursor, const Rule *rule) {
    return cursor->line->is_section || rule->kind == RULE_PROBE;
}

static bool add_pattern(const Cursor *cursor, const Word *word, const char *text, Rule *rule) {
    Matcher *matcher = &cursor->source->rules->matcher;
    bool crosses =
        !word->is_regex && names_files(cursor, rule) && strstr(text, "**") && strchr(text, '/');
    Pattern pattern = {.text = text,
                       .origin = word->is_regex || crosses ? place(cursor, word) : NULL};
    Error error = {.arena = cursor->arena};
    if (!pattern_compile(matcher, &pattern, word->is_regex, &error) ||
        (crosses && !pattern_cross_directories(matcher, &pattern, &error)))
        return reject(cursor, "%s", error.message);
    PUSH(cursor->arena, &rule->patterns, pattern);
    return true;
}

static const char *without_link_flag(Arena *arena, const Word *word) {
    return word->is_regex ? word->pattern : library_pattern(arena, word->pattern);
}

/* Each of these refuses a word that could never match, with which the rule would do nothing. */
typedef bool AddWord(const Cursor *cursor, const Word *word, Rule *rule);

static bool add_list(const Cursor *cursor, const char *name, Rule *rule) {
    const Patterns *list = map_get(&cursor->source->rules->lists, name);
    if (!list)
        return reject(cursor, "there is no list @%s; a line \"vendor %s LIB...\" must come first",
                      name, name);
    enum { MOST_COPIED = 1000000 };
    if ((cursor->source->rules->copied += list->len) > MOST_COPIED)
        return reject(cursor, "the lists stand for more names than the limit of %d", MOST_COPIED);
    EACH (pattern, *list)
        PUSH(cursor->arena, &rule->patterns, *pattern);
    return true;
}

static bool add_library(const Cursor *cursor, const Word *word, Rule *rule) {
    if (!word->is_regex && word->pattern[0] == '@')
        return add_list(cursor, word->pattern + 1, rule);
    const char *text = without_link_flag(cursor->arena, word);
    bool plain = !word->is_regex;
    const char *deferred = rule->kind == RULE_ONLY ? text_after(text, DEFERRED_PREFIX) : NULL;
    if (plain && (strpbrk(deferred ? deferred : text, "/=:") || text[0] == '-' || text[0] == '!' ||
                  (!*text && rule->kind != RULE_ONLY)))
        return reject(cursor, "\"%s\" is not a library's name, such as libz or libz.so.1", text);
    /* A mistake in `only` fails a file, so it shows. A snapshot may have any name there. */
    if (plain && rule->kind != RULE_ONLY &&
        (text[0] == '^' || text_ends(text, "$") || strpbrk(text, "(|") || strstr(text, ".+")))
        return reject(cursor,
                      "\"%s\" is read as a glob, and would match no library; a regular expression "
                      "starts with \"re:\"",
                      text);
    if (plain && (text_ends(text, ".a") || text_ends(text, ".la")))
        return reject(cursor, "rules are about shared libraries, and \"%s\" is not one", text);
    return add_pattern(cursor, word, text, rule);
}

static bool add_version(const Cursor *cursor, const Word *word, Rule *rule) {
    const char *meant = word->is_regex ? NULL : version_meant(cursor->arena, word->pattern);
    if (meant)
        return reject(cursor, "no library has a version like \"%s\"; did you mean \"%s\"?",
                      word->pattern, meant);
    if (word->is_regex || !version_is_numbered(word->pattern))
        return reject(cursor, "\"%s\" is not a symbol version such as GLIBC_2.17", word->pattern);
    return add_pattern(cursor, word, word->pattern, rule);
}

static bool add_flag(const Cursor *cursor, const Word *word, Rule *rule) {
    if (!word->is_regex && strcasecmp(word->text, "foreign") == 0) {
        rule->foreign = true;
        return true;
    }
    if (!word->is_regex && word->pattern[0] != '-')
        return reject(cursor,
                      "\"%s\" is not a flag, nor the word foreign; write the flag alone, or in "
                      "quotes together with its value",
                      word->pattern);
    return add_pattern(cursor, word, word->pattern, rule);
}

static bool add_directory(const Cursor *cursor, const Word *word, Rule *rule) {
    return add_pattern(cursor, word, word->pattern, rule);
}

static bool add_file(const Cursor *cursor, const Word *word, Rule *rule) {
    const char *text = without_link_flag(cursor->arena, word);
    if (!word->is_regex && text_after(text, "./"))
        text = text_format(cursor->arena, "*%s", text + 1);
    if (!word->is_regex && text_ends(text, "/"))
        return reject(cursor, "%s names files; for those in a directory write %s*",
                      cursor->line->is_section ? "a section" : "\"probe\"", text);
    return add_pattern(cursor, word, text, rule);
}

static bool take_words(Cursor *cursor, AddWord *add, Rule *rule) {
    while (has_more(cursor))
        if (!add(cursor, take(cursor), rule))
            return false;
    return rule->patterns.len || rule->foreign ||
           reject(cursor, "\"%s\" needs at least one name", cursor->directive);
}

/* From here on, each take_ function reads all that follows a directive's name. */
static bool take_libraries(Cursor *cursor, Rule *rule) {
    return take_words(cursor, add_library, rule);
}

static bool take_versions(Cursor *cursor, Rule *rule) {
    return take_words(cursor, add_version, rule);
}

static bool take_flags(Cursor *cursor, Rule *rule) {
    return take_words(cursor, add_flag, rule);
}

static bool take_directories(Cursor *cursor, Rule *rule) {
    return take_words(cursor, add_directory, rule);
}

static bool take_files(Cursor *cursor, Rule *rule) {
    return take_words(cursor, add_file, rule);
}

static bool take_faults(Cursor *cursor, Rule *rule) {
    do {
        const char *next = has_more(cursor) ? cursor->line->words.at[cursor->next].text : "";
        if (text_after(next, "lib") || text_after(next, "-l") || library_suffix(next))
            return reject(cursor,
                          "\"%s\" takes a fault, and not a library; did you mean \"%s %s\"?",
                          cursor->directive, rule->kind == RULE_FORBID ? "deny" : "allow",
                          take(cursor)->text);
        const char *fault = take_choice(cursor, "fault", fault_switchable_names(cursor->arena));
        if (!fault)
            return false;
        rule->faults |= FAULT_BIT(fault_named(fault));
    } while (has_more(cursor));
    return true;
}

static bool take_nothing(Cursor *cursor, Rule *rule) {
    (void)rule;
    return !take(cursor) ||
           reject(cursor, "\"%s\" takes one word; quotes protect spaces", cursor->directive);
}

static bool set_path(const Cursor *cursor, const Word *word, Rule *rule) {
    if (!word || !*word->text || word->is_regex)
        return reject(cursor, "\"%s\" needs a path", cursor->directive);
    rule->name = word->text;
    rule->path = text_after(word->text, "$ORIGIN")
                     ? word->text
                     : path_from(cursor->arena, cursor->source->dir, word->text);
    return true;
}

static bool take_path(Cursor *cursor, Rule *rule) {
    return set_path(cursor, take(cursor), rule) && take_nothing(cursor, rule);
}

static bool take_directory_and_libraries(Cursor *cursor, Rule *rule) {
    const Word *word = take(cursor);
    if (word && !word->is_regex && !strchr(word->pattern, '\\') && strpbrk(word->text, "*?"))
        return reject(cursor, "\"%s\" takes a directory first, not a pattern", cursor->directive);
    return set_path(cursor, word, rule) && (!has_more(cursor) || take_libraries(cursor, rule));
}

static bool is_keyword(const Word *word, const char *keyword) {
    return !word->is_regex && strcasecmp(word->text, keyword) == 0;
}

static bool comes_next(const Cursor *cursor, const char *keyword) {
    return has_more(cursor) && is_keyword(&cursor->line->words.at[cursor->next], keyword);
}

static bool list_goes_on(const Cursor *cursor) {
    return has_more(cursor) && !comes_next(cursor, "at") && !comes_next(cursor, "if") &&
           !comes_next(cursor, "else") && !comes_next(cursor, "for");
}

static bool take_timing(Cursor *cursor, DeferOptions *options) {
    const char *words[] = {"start", "call"};
    const char *word = take_choice(cursor, "time", (Strings){words, COUNT(words), 0});
    options->timing = word == words[0] ? TIMING_AT_START : TIMING_AT_CALL;
    return word != NULL;
}

static bool take_condition(Cursor *cursor, DeferOptions *options) {
    const Word *word = take(cursor);
    if (!word || word->is_regex || strpbrk(word->text, "*?[") || !library_suffix(word->text))
        return reject(cursor, "\"if\" needs the whole name by which a library is loaded, such as "
                              "libcuda.so.1");
    options->condition = word->text;
    return true;
}

static bool take_functions(Cursor *cursor, DeferOptions *options) {
    Rule list = {0};
    for (take(cursor); list_goes_on(cursor);) {
        const Word *word = take(cursor);
        if (!add_pattern(cursor, word, word->pattern, &list))
            return false;
    }
    options->functions = list.patterns;
    return list.patterns.len || reject(cursor, "\"for\" needs at least one function");
}

/* The user's own file comes first, and then a preset's stand-in of that name. */
static bool set_stand_in(const Cursor *cursor, const char *name, DeferOptions *options) {
    const char *dir = cursor->source->stand_ins;
    const char *path = dir ? path_from(cursor->arena, dir, name) : name;
    bool own = dir && file_is_regular(path);
    options->stand_in = own ? path : name;
    options->stand_in_text = own ? NULL : built_in_text(text_concat(cursor->arena, "rules/", name));
    return own || options->stand_in_text || reject(cursor, "there is no file %s", path);
}

static bool take_fallback(Cursor *cursor, DeferOptions *options) {
    const Word *word = take(cursor);
    const char *text = word && !word->is_regex ? word->text : "";
    options->has_fallback = true;
    if (text_ends(text, ".c"))
        return set_stand_in(cursor, text, options);
    char *end = NULL;
    errno = 0;
    /* Not base 0, in which 010 is eight. */
    options->status = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
    if (end == text || *end || errno)
        return reject(cursor, "\"else\" needs the integer that a call returns, such as 100 or -1, "
                              "or a file of C, such as no-gpu.c");
    return !comes_next(cursor, "for") || take_functions(cursor, options);
}

static bool take_defer_option(Cursor *cursor, DeferOptions *options) {
    const Word *word = take(cursor);
    if (is_keyword(word, "at") && !options->timing)
        return take_timing(cursor, options);
    if (is_keyword(word, "if") && !options->condition)
        return take_condition(cursor, options);
    if (is_keyword(word, "else") && !options->has_fallback)
        return take_fallback(cursor, options);
    return reject(cursor,
                  "\"%s\" does not belong here; write defer LIB... [at start | at call] "
                  "[if SONAME] [else N [for FUNCTION...] | else FILE.c]",
                  word->text);
}

static bool take_libraries_and_options(Cursor *cursor, Rule *rule) {
    while (list_goes_on(cursor))
        if (!add_library(cursor, take(cursor), rule))
            return false;
    if (!rule->patterns.len)
        return has_more(cursor)
                   ? reject(cursor, "a library must come before \"%s\"", take(cursor)->text)
                   : take_libraries(cursor, rule);
    while (has_more(cursor))
        if (!take_defer_option(cursor, &rule->defer))
            return false;
    return true;
}

/* Two presets may include the same list, so each pattern is added to it once. */
static bool take_vendor(Cursor *cursor, Rule *rule) {
    Arena *arena = cursor->arena;
    Map *lists = &cursor->source->rules->lists;
    const Word *name = take(cursor);
    while (list_goes_on(cursor))
        if (!add_library(cursor, take(cursor), rule))
            return false;
    if (comes_next(cursor, "for") && !take_functions(cursor, &rule->defer))
        return false;
    if (!rule->patterns.len || take(cursor))
        return reject(cursor, "write vendor NAME LIB... [for FUNCTION...]");
    rule->name = name->text;
    map_add(arena, lists, rule->name, NEW(arena, Patterns));
    Patterns *list = map_get(lists, rule->name);
    EACH (pattern, rule->patterns) {
        const char *key = text_concat(arena, text_concat(arena, rule->name, "\n"), pattern->text);
        if (map_add(arena, &cursor->source->rules->listed, key, NULL))
            PUSH(arena, list, *pattern);
    }
    return true;
}

typedef struct {
    const char *name;
    const char *mode; /* a second word that chooses among the rows of one name, or NULL */
    RuleKind kind;
    bool (*take)(Cursor *cursor, Rule *rule);
    unsigned value;
    bool can_warn;
    bool not_in_section;
} Directive;

static const Directive directives[] = {
    {"deny", NULL, RULE_DENY, take_libraries, .can_warn = true},
    {"only", NULL, RULE_ONLY, take_libraries, .can_warn = true},
    {"allow", NULL, RULE_ALLOW, .take = take_libraries},
    {"require", NULL, RULE_REQUIRE, take_libraries, .can_warn = true},
    {"max-version", NULL, RULE_MAX_VERSION, take_versions, .can_warn = true},
    {"within", NULL, RULE_WITHIN, take_directory_and_libraries, .can_warn = true},
    {"system", NULL, RULE_SYSTEM, .take = take_libraries},
    {"rpath", "deny", RULE_RPATH_DENY, take_directories, .can_warn = true},
    {"rpath", "only", RULE_RPATH_ONLY, take_directories, .can_warn = true},
    {"host", NULL, RULE_HOST, .take = take_path},
    {"forbid", NULL, RULE_FORBID, take_faults, .can_warn = true},
    {"tolerate", NULL, RULE_TOLERATE, .take = take_faults},
    {"as-needed", "late", RULE_AS_NEEDED, take_nothing, .value = AS_NEEDED_LATE},
    {"as-needed", "always", RULE_AS_NEEDED, take_nothing, .value = AS_NEEDED_ALWAYS},
    {"as-needed", "never", RULE_AS_NEEDED, take_nothing, .value = AS_NEEDED_NEVER},
    {"keep", NULL, RULE_KEEP, .take = take_libraries},
    {"pin", NULL, RULE_PIN, .take = take_libraries},
    {"drop", NULL, RULE_DROP, .take = take_libraries},
    {"defer", NULL, RULE_DEFER, take_libraries_and_options, .can_warn = true},
    {"vendor", NULL, RULE_VENDOR, .take = take_vendor},
    {"add-rpath", NULL, RULE_ADD_RPATH, .take = take_libraries},
    {"drop-rpath", NULL, RULE_DROP_RPATH, .take = take_directories},
    {"probe", NULL, RULE_PROBE, take_files, .not_in_section = true},
    {"lto", "auto", RULE_LTO, take_nothing, .value = LTO_AUTO, .not_in_section = true},
    {"lto", "translate", RULE_LTO, take_nothing, .value = LTO_TRANSLATE, .not_in_section = true},
    {"lto", "off", RULE_LTO, take_nothing, .value = LTO_OFF, .not_in_section = true},
    {"lto", "keep", RULE_LTO, take_nothing, .value = LTO_KEEP, .not_in_section = true},
    {"strip", NULL, RULE_STRIP, take_flags, .not_in_section = true},
    {"include", NULL, RULE_INCLUDE, take_path, .can_warn = true},
};

/* With a NULL mode, the first row of that name. */
static const Directive *find_directive(const char *name, const char *mode) {
    for (const Directive *row = directives; row < directives + COUNT(directives); row++)
        if (text_equal(row->name, name) && (!mode || text_equal(row->mode, mode)))
            return row;
    return NULL;
}

static const Directive *choose_directive(Cursor *cursor, bool *warn) {
    const char *words[COUNT(directives) + 1] = {[COUNT(directives)] = "warn"};
    for (size_t i = 0; i < COUNT(directives); i++)
        words[i] = directives[i].name;
    const char *name = take_choice(cursor, "directive", (Strings){words, COUNT(words), 0});
    *warn = text_equal(name, "warn");
    if (*warn)
        name = take_choice(cursor, "directive", (Strings){words, COUNT(directives), 0});
    cursor->directive = name;
    return find_directive(name, NULL);
}

static const Directive *choose_mode(Cursor *cursor) {
    Strings modes = {0};
    for (size_t i = 0; i < COUNT(directives); i++)
        if (text_equal(directives[i].name, cursor->directive))
            PUSH(cursor->arena, &modes, directives[i].mode);
    const char *mode = take_choice(cursor, "mode", modes);
    return mode ? find_directive(cursor->directive, mode) : NULL;
}

bool directive_parse(const Source *source, const Line *line, Rule *rule) {
    Cursor cursor = {source->error->arena, source, line, 0, ""};
    bool warn = false;
    const Directive *directive = choose_directive(&cursor, &warn);
    if (!directive)
        return false;
    if (warn && !directive->can_warn)
        return reject(&cursor, "\"%s\" reports nothing, so \"warn\" cannot apply to it",
                      directive->name);
    if (source->in_section && directive->not_in_section)
        return reject(&cursor,
                      "\"%s\" applies to every file, so it must come before the first section",
                      directive->name);
    if (directive->mode && !(directive = choose_mode(&cursor)))
        return false;
    *rule = (Rule){directive->kind, warn || source->warn, .value = directive->value,
                   .origin = text_place(cursor.arena, source->file, line->number)};
    return directive->take(&cursor, rule);
}

bool directive_parse_heading(const Source *source, const Line *line, Patterns *patterns) {
    Cursor cursor = {source->error->arena, source, line, 0, "[]"};
    Rule heading = {0};
    bool parsed = take_files(&cursor, &heading);
    *patterns = heading.patterns;
    return parsed;
}
