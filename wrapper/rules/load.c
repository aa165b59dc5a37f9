#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "rules/rules.h"
#include "rules/syntax.h"

enum { LARGEST = 8 << 20, DEEPEST = 16, MOST_INCLUDES = 1000 };

static const char preset_suffix[] = ".rules";

typedef struct {
    Arena *arena;
    Rules *rules;
    Error *error;
    Strings open_files; /* the includes that are being read, outermost first */
    size_t includes, bytes;
} RulesLoader;

static bool add_text(RulesLoader *loading, Source source, Bytes text, Section *section);

static bool add_file(RulesLoader *loading, Source source, const char *path, Section *section,
                     const char *blame) {
    Arena *arena = loading->arena;
    EACH (open, loading->open_files)
        if (file_is_same(*open, path))
            return FAIL(loading->error, "%s: %s includes itself", blame, path);
    Error error = {.arena = arena};
    Bytes text = {0};
    if (!file_read(arena, path, LARGEST, &text, &error))
        return FAIL(loading->error, "%s: the rules file %s %s", blame, path, error.message);
    PUSH(arena, &loading->open_files, path);
    bool added = add_text(loading, source, text, section);
    loading->open_files.len--;
    return added;
}

/* Where a site or a package can add presets of its own. */
static const char *installed_presets(Arena *arena) {
    const char *program = environment_program(arena);
    return path_join(arena, path_dir(arena, program ? program : ""), "../share/asneeded/rules");
}

static bool fail_for_preset(RulesLoader *loading, const char *blame, const char *name) {
    Arena *arena = loading->arena;
    Strings files = {0}, presets = {0};
    file_list(arena, installed_presets(arena), &files);
    strings_append(arena, &files, built_in_list(arena, "rules"));
    EACH (file, files)
        if (text_ends(*file, preset_suffix))
            strings_add_once(arena, &presets, text_slice(arena, *file, strcspn(*file, ".")));
    strings_sort(presets);
    const char *hint = spelling_hint(arena, name, presets);
    return FAIL(loading->error, "%s: \"%s\" is neither a preset nor a file%s The presets are %s",
                blame, name, *hint ? hint : ".", strings_join(arena, presets, ", "));
}

static Bytes built_in_preset(Arena *arena, const char *file) {
    const char *text = built_in_text(text_concat(arena, "rules/", file));
    return (Bytes){text, text ? strlen(text) : 0};
}

static bool include(RulesLoader *loading, Source source, const Rule *rule, const Line *line,
                    Section *section) {
    Arena *arena = loading->arena;
    const char *blame = text_place(arena, rule->origin, line->words.at[line->words.len - 1].column);
    if (loading->open_files.len >= DEEPEST)
        return FAIL(loading->error, "%s: includes are nested past the limit of %d", blame, DEEPEST);
    if (++loading->includes > MOST_INCLUDES)
        return FAIL(loading->error, "%s: there are more includes than the limit of %d", blame,
                    MOST_INCLUDES);
    source.file = rule->path;
    source.warn = rule->warn;
    source.dir = source.stand_ins = path_dir(arena, rule->path);
    if (strpbrk(rule->name, "/."))
        return add_file(loading, source, rule->path, section, blame);

    Source preset = source;
    preset.file = text_concat(arena, rule->name, preset_suffix);
    preset.dir = "."; /* A preset's paths come from variables, as in PREFIX=./env. */
    preset.stand_ins = NULL;
    preset.in_preset = true;
    Bytes text = built_in_preset(arena, preset.file);
    if (text.data)
        return add_text(loading, preset, text, section);
    preset.stand_ins = installed_presets(arena);
    const char *installed = path_join(arena, preset.stand_ins, preset.file);
    if (file_exists(installed))
        return add_file(loading, preset, installed, section, blame);
    return file_exists(rule->path) ? add_file(loading, source, rule->path, section, blame)
                                   : fail_for_preset(loading, blame, rule->name);
}

/* Rules keep the order of their lines, so what follows an included section needs a new one. */
static Section *resume(RulesLoader *loading, Section *section) {
    const Rules *rules = loading->rules;
    return rules->sections.at[rules->sections.len - 1] == section
               ? section
               : rules_add_section(loading->rules, section->patterns);
}

static bool add_rule(RulesLoader *loading, const Source *source, const Line *line,
                     Section **section) {
    Rule *rule = NEW(loading->arena, Rule);
    if (!directive_parse(source, line, rule))
        return false;
    if (rule->kind != RULE_INCLUDE) {
        rules_add_rule(loading->rules, *section, rule);
        return true;
    }
    if (!include(loading, *source, rule, line, *section))
        return false;
    *section = resume(loading, *section);
    return true;
}

static bool add_text(RulesLoader *loading, Source source, Bytes text, Section *section) {
    if ((loading->bytes += text.len) > LARGEST)
        return FAIL(loading->error, "with %s, the rules are larger than the limit of %d MiB",
                    source.file, LARGEST >> 20);
    bool included_in_section = source.in_section;
    Lexer lexer;
    if (!lexer_start(&lexer, source.file, text, loading->error))
        return false;
    for (Line line = {0}; lexer_next(&lexer, &line);) {
        Patterns patterns = {0};
        if (!line.is_section) {
            if (!add_rule(loading, &source, &line, &section))
                return false;
        } else if (included_in_section) {
            return FAIL(loading->error,
                        "%s:%zu:1: a file with sections cannot be included in a section",
                        source.file, line.number);
        } else if (directive_parse_heading(&source, &line, &patterns)) {
            section = rules_add_section(loading->rules, patterns);
            section->origin = text_place(loading->arena, source.file, line.number);
            source.in_section = true;
            if (!source.in_preset && !loading->rules->own_heading)
                loading->rules->own_heading = section->origin;
        } else {
            return false;
        }
    }
    return !loading->error->message;
}

bool rules_add_text_in(Rules *rules, const char *name, const char *dir, Bytes text, Error *error) {
    RulesLoader loading = {.arena = error->arena, .rules = rules, .error = error};
    Source source = {error, rules, name, dir, .stand_ins = dir};
    return add_text(&loading, source, text, rules_add_section(rules, (Patterns){0}));
}

bool rules_add_text(Rules *rules, const char *name, Bytes text, Error *error) {
    return rules_add_text_in(rules, name, ".", text, error);
}

bool rules_add_file(Rules *rules, const char *path, bool may_be_pipe, Error *error) {
    Error cause = {.arena = error->arena};
    Bytes text = {0};
    if (text_equal(path, "/dev/null"))
        return true;
    if (!(may_be_pipe ? file_read_stream : file_read)(error->arena, path, LARGEST, &text, &cause))
        return FAIL(error, "the rules file %s %s", path, cause.message);
    return rules_add_text_in(rules, path, path_dir(error->arena, path), text, error);
}

Rules *rules_create(Arena *arena) {
    Rules *rules = NEW(arena, Rules);
    rules->arena = rules->matcher.error.arena = arena;
    rules_add_section(rules, (Patterns){0});
    return rules;
}

void rules_forbid_by_default(Rules *rules, Fault fault, bool warn) {
    Arena *arena = rules->arena;
    Rule *rule = NEW(arena, Rule);
    *rule = (Rule){RULE_FORBID, warn, "default", .faults = FAULT_BIT(fault)};
    rules_add_rule(rules, rules->sections.at[0], rule);
}

void rules_add_built_in(Rules *rules) {
    Error *error = &rules->matcher.error;
    RulesLoader loading = {.arena = rules->arena, .rules = rules, .error = error};
    Source source = {error, rules, "default.rules", .dir = "."};
    add_text(&loading, source, built_in_preset(rules->arena, source.file), rules->sections.at[0]);
}
