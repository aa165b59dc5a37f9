#include "rules/directive.h"

#include "base/path.h"
#include "base/spelling.h"
#include "rules/version.h"

#include <ctype.h>

typedef enum {
    TAKES_LIBRARIES,
    TAKES_PATTERNS,
    TAKES_FLAGS,
    TAKES_VERSIONS,
    TAKES_DIR_AND_LIBRARIES,
    TAKES_PATH,
    TAKES_FAULTS,
    TAKES_MODE,
} Takes;

typedef struct {
    const char *name;
    Takes takes;
    bool can_warn;
    const char *modes; /* in the order of their enum */
} Directive;

static const Directive directives[] = {
    [RULE_DENY] = {"deny", TAKES_LIBRARIES, true, NULL},
    [RULE_ONLY] = {"only", TAKES_LIBRARIES, true, NULL},
    [RULE_ALLOW] = {"allow", TAKES_LIBRARIES, false, NULL},
    [RULE_REQUIRE] = {"require", TAKES_LIBRARIES, true, NULL},
    [RULE_MAX_VERSION] = {"max-version", TAKES_VERSIONS, true, NULL},
    [RULE_WITHIN] = {"within", TAKES_DIR_AND_LIBRARIES, true, NULL},
    [RULE_SYSTEM] = {"system", TAKES_LIBRARIES, false, NULL},
    [RULE_RPATH_DENY] = {"rpath", TAKES_PATTERNS, true, "deny only"},
    [RULE_RPATH_ONLY] = {"rpath", TAKES_PATTERNS, true, "deny only"},
    [RULE_HOST] = {"host", TAKES_PATH, false, NULL},
    [RULE_FORBID] = {"forbid", TAKES_FAULTS, true, NULL},
    [RULE_TOLERATE] = {"tolerate", TAKES_FAULTS, false, NULL},
    [RULE_AS_NEEDED] = {"as-needed", TAKES_MODE, false, "late always never"},
    [RULE_KEEP] = {"keep", TAKES_LIBRARIES, false, NULL},
    [RULE_PIN] = {"pin", TAKES_LIBRARIES, false, NULL},
    [RULE_DROP] = {"drop", TAKES_LIBRARIES, false, NULL},
    [RULE_ADD_RPATH] = {"add-rpath", TAKES_LIBRARIES, false, NULL},
    [RULE_LTO] = {"lto", TAKES_MODE, false, "auto translate off keep"},
    [RULE_STRIP] = {"strip", TAKES_FLAGS, false, NULL},
    [RULE_INCLUDE] = {"include", TAKES_PATH, true, NULL},
};

typedef struct {
    Arena *arena;
    const Setting *setting;
    const Line *line;
    size_t next; /* word */
} Cursor;

static const char *place(const Cursor *cursor, const Word *word) {
    return text_format(cursor->arena, "%s:%zu:%zu", cursor->setting->file, cursor->line->number,
                       word->column);
}

/* The error points at the word that was taken last. */
static bool reject(const Cursor *cursor, const char *format, ...) PRINTF_LIKE(2);

static bool reject(const Cursor *cursor, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *why = text_vformat(cursor->arena, format, args);
    va_end(args);
    return FAIL(cursor->setting->error, "%s: %s",
                place(cursor, &cursor->line->words.at[cursor->next - 1]), why);
}

static const Word *take(Cursor *cursor) {
    return cursor->next < cursor->line->words.len ? &cursor->line->words.at[cursor->next++] : NULL;
}

static const char *listing(Arena *arena, Strings choices) {
    Strings distinct = {0};
    EACH (choice, choices)
        strings_add_once(arena, &distinct, *choice);
    return strings_join(arena, distinct, ", ");
}

/* Takes one of `choices`, in any case, and gives its index. */
static bool take_choice(Cursor *cursor, const char *what, Strings choices, unsigned *index) {
    const Word *word = take(cursor);
    if (!word)
        return reject(cursor, "a %s must follow: %s", what, listing(cursor->arena, choices));
    char *lower = text_copy(cursor->arena, word->text);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    for (*index = 0; *index < choices.len; ++*index)
        if (text_equal(lower, choices.at[*index]))
            return true;
    const char *hint = spelling_hint(cursor->arena, lower, choices);
    if (!*hint)
        hint = text_format(cursor->arena, "; it can be %s", listing(cursor->arena, choices));
    return reject(cursor, "unknown %s \"%s\"%s", what, word->text, hint);
}

static bool add_pattern(const Cursor *cursor, const Word *word, const char *text,
                        Patterns *patterns) {
    Pattern pattern = {.text = text, .origin = word->is_regex ? place(cursor, word) : NULL};
    Error error = {.arena = cursor->arena};
    if (!pattern_compile(cursor->setting->matcher, &pattern, word->is_regex, &error))
        return reject(cursor, "%s", error.message);
    PUSH(cursor->arena, patterns, pattern);
    return true;
}

static const char *without_link_flag(Arena *arena, const Word *word) {
    return word->is_regex ? word->pattern : library_pattern(arena, word->pattern);
}

/* Each refusal here is of a word that could never match, so that the rule would do nothing. */
static bool add_argument(const Cursor *cursor, const Word *word, Takes takes, Rule *rule) {
    const char *text = word->pattern;
    bool plain = !word->is_regex;
    if (takes == TAKES_VERSIONS && !(plain && version_is_numbered(text)))
        return reject(cursor, "\"%s\" is not a symbol version such as GLIBC_2.17", text);
    if (takes == TAKES_FLAGS && plain && text[0] != '-')
        return reject(cursor, "\"%s\" is not a flag; write the flag alone, without its value",
                      text);
    if (takes == TAKES_LIBRARIES || takes == TAKES_DIR_AND_LIBRARIES) {
        text = without_link_flag(cursor->arena, word);
        if (plain && (strpbrk(text, "/=:") || text[0] == '-' || text[0] == '!' ||
                      (!*text && rule->kind != RULE_ONLY)))
            return reject(cursor, "\"%s\" is not a library's name, such as libz or libz.so.1",
                          text);
        if (plain && (text_ends(text, ".a") || text_ends(text, ".la")))
            return reject(cursor, "rules are about shared libraries, and \"%s\" is not one", text);
    }
    return add_pattern(cursor, word, text, &rule->patterns);
}

static bool take_faults(Cursor *cursor, Rule *rule) {
    Strings names = {0};
    for (int fault = 0; fault < SWITCHABLE_FAULTS; fault++)
        PUSH(cursor->arena, &names, fault_name((Fault)fault));
    do {
        unsigned fault = 0;
        if (!take_choice(cursor, "fault", names, &fault))
            return false;
        rule->value |= 1U << fault;
    } while (cursor->next < cursor->line->words.len);
    return true;
}

static bool take_path(Cursor *cursor, const Directive *directive, Rule *rule) {
    const Word *word = take(cursor);
    if (!word || !*word->text || word->is_regex)
        return reject(cursor, "\"%s\" needs a path", directive->name);
    if (directive->takes == TAKES_DIR_AND_LIBRARIES && !strpbrk(word->pattern, "\\") &&
        strpbrk(word->text, "*?"))
        return reject(cursor, "\"within\" takes a directory first, not a pattern");
    rule->name = word->text;
    rule->path = text_after(word->text, "$ORIGIN")
                     ? word->text
                     : path_from(cursor->arena, cursor->setting->dir, word->text);
    return true;
}

static bool take_arguments(Cursor *cursor, const Directive *directive, Rule *rule) {
    Takes takes = directive->takes;
    if (takes == TAKES_FAULTS)
        return take_faults(cursor, rule);
    if (directive->modes &&
        !take_choice(cursor, "mode", text_split(cursor->arena, directive->modes, " "),
                     &rule->value))
        return false;
    if (rule->kind == RULE_RPATH_DENY && rule->value == 1)
        rule->kind = RULE_RPATH_ONLY;
    bool has_path = takes == TAKES_PATH || takes == TAKES_DIR_AND_LIBRARIES;
    if (has_path && !take_path(cursor, directive, rule))
        return false;
    if (takes == TAKES_PATH || takes == TAKES_MODE)
        return !take(cursor) ||
               reject(cursor, "\"%s\" takes one word; quotes protect spaces", directive->name);
    for (const Word *word = NULL; (word = take(cursor));)
        if (!add_argument(cursor, word, takes, rule))
            return false;
    return rule->patterns.len || has_path ||
           reject(cursor, "\"%s\" needs at least one name", directive->name);
}

bool directive_parse(const Setting *setting, const Line *line, Rule *rule) {
    enum { WARN = COUNT(directives) };
    Cursor cursor = {setting->error->arena, setting, line, 0};
    const char *names[WARN + 1] = {[WARN] = "warn"};
    for (size_t i = 0; i < WARN; i++)
        names[i] = directives[i].name;
    unsigned kind = 0;
    if (!take_choice(&cursor, "directive", (Strings){names, WARN + 1, 0}, &kind))
        return false;
    bool warn = kind == WARN;
    if (warn && !take_choice(&cursor, "directive", (Strings){names, WARN, 0}, &kind))
        return false;
    const Directive *directive = &directives[kind];
    if (warn && !directive->can_warn)
        return reject(&cursor, "\"%s\" reports nothing, so \"warn\" cannot apply to it",
                      directive->name);
    if (setting->in_section && (kind == RULE_LTO || kind == RULE_STRIP))
        return reject(&cursor,
                      "\"%s\" applies to every file, so it must come before the first section",
                      directive->name);
    *rule = (Rule){(RuleKind)kind, warn || setting->warn,
                   .origin = text_format(cursor.arena, "%s:%zu", setting->file, line->number)};
    return take_arguments(&cursor, directive, rule);
}

bool directive_parse_heading(const Setting *setting, const Line *line, Patterns *patterns) {
    Cursor cursor = {setting->error->arena, setting, line, 0};
    for (const Word *word = NULL; (word = take(&cursor));) {
        const char *text = without_link_flag(cursor.arena, word);
        if (!word->is_regex && text_after(text, "./"))
            text = text_format(cursor.arena, "*%s", text + 1);
        if (!word->is_regex && text_ends(text, "/"))
            return reject(&cursor, "a section names files; for those in a directory write %s*",
                          text);
        if (!add_pattern(&cursor, word, text, patterns))
            return false;
    }
    return true;
}
