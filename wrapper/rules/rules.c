#include "rules/rules.h"

#include "base/text.h"
#include "os/file.h"

#include <stdlib.h>

/*
 * A name that every file has which the pattern matches, or NULL if there is no such name. Whatever
 * matches "lib/libz.so.[0-9]*" also goes by libz.so.
 */
static const char *index_key(Arena *arena, const Pattern *pattern) {
    const char *last = path_base(pattern->text);
    const char *suffix = strstr(last, ".so.");
    size_t plain = strcspn(last, "*?[]");
    if (pattern->regex || strchr(pattern->text, '\\'))
        return NULL;
    if (!last[plain])
        return last;
    bool in_version = suffix && suffix + strlen(".so.") <= last + plain;
    return in_version ? text_slice(arena, last, (size_t)(suffix - last) + strlen(".so")) : NULL;
}

Section *rules_add_section(Rules *rules, Patterns patterns) {
    Arena *arena = rules->arena;
    size_t index = rules->sections.len;
    Section *section = NEW(arena, Section);
    section->patterns = patterns;
    PUSH(arena, &rules->sections, section);
    rules->has_headings = rules->has_headings || patterns.len;
    bool indexed = patterns.len > 0;
    EACH (pattern, patterns) {
        const char *key = index_key(arena, pattern);
        indexed = indexed && key;
        if (!key)
            continue;
        if (!map_has(&rules->sections_by_name, key))
            map_put(arena, &rules->sections_by_name, key, NEW(arena, Indexes));
        Indexes *indexes = map_get(&rules->sections_by_name, key);
        PUSH(arena, indexes, index);
    }
    if (!indexed)
        PUSH(arena, &rules->other_sections, index);
    return section;
}

void rules_add_rule(Rules *rules, Section *section, const Rule *rule) {
    Arena *arena = rules->arena;
    PUSH(arena, &section->rules, rule);
    rules->kinds |= RULE_BIT(rule->kind);
    if (rule->kind == RULE_FORBID)
        rules->forbidden |= rule->faults;
    if (rule->kind == RULE_PROBE)
        EACH (pattern, rule->patterns)
            PUSH(arena, &rules->probes, *pattern);
}

/*
 * cargo links the program my-app as deps/my_app-HASH. Any of its underscores may have been a dash,
 * so each mixture counts for the first few, and the rest go with the last of those.
 */
static void add_cargo_names(Arena *arena, const char *name, Strings *names) {
    enum { HASH_DIGITS = 16, MIXED = 4 };
    const char *dash = strrchr(name, '-');
    if (!dash || strlen(dash + 1) != HASH_DIGITS ||
        strspn(dash + 1, "0123456789abcdef") != HASH_DIGITS)
        return;
    for (unsigned dashes = 0; dashes < 1U << MIXED; dashes++) {
        char *variant = text_slice(arena, name, (size_t)(dash - name));
        unsigned bit = 0;
        for (char *at = variant; (at = strchr(at, '_')); at++, bit += bit + 1 < MIXED)
            *at = dashes >> bit & 1 ? '-' : '_';
        strings_add_once(arena, names, variant);
    }
}

/* The module "fast" for fast.cpython-311-x86_64-linux-gnu.so or fast.node; or NULL. */
static const char *module_name(Arena *arena, const char *name) {
    static const char *const endings[] = {".cpython-*.so", ".abi3*.so", ".pypy*.so",
                                          ".graalpy*.so",  ".node",     NULL};
    const char *dot = strchr(name, '.');
    return dot && text_matches_any(dot, endings) ? text_slice(arena, name, (size_t)(dot - name))
                                                 : NULL;
}

/* libtool links lt-NAME to run in the build tree, and libNAME.so.1.0.0T to install. */
static Strings file_names(Arena *arena, const char *path, const char *soname) {
    const char *name = path_base(path);
    Strings names = library_names(arena, name);
    if (text_after(name, "lt-"))
        strings_append(arena, &names, library_names(arena, name + strlen("lt-")));
    if (text_ends(name, "T") && strstr(name, ".so"))
        strings_append(arena, &names,
                       library_names(arena, text_slice(arena, name, strlen(name) - 1)));
    add_cargo_names(arena, name, &names);
    const char *module = module_name(arena, name);
    if (module)
        strings_append(arena, &names, library_names(arena, text_concat(arena, module, ".so")));
    if (soname)
        strings_append(arena, &names, library_names(arena, soname));
    return names;
}

static bool matches_file(Matcher *matcher, Patterns patterns, const char *path, Strings names) {
    EACH (pattern, patterns)
        if (strchr(pattern->text, '/') ? pattern_matches_tail(matcher, pattern, path)
                                       : patterns_match(matcher, (Patterns){pattern, 1, 1}, names))
            return true;
    return false;
}

static int compare_indexes(const void *a, const void *b) {
    size_t first = *(const size_t *)a;
    size_t second = *(const size_t *)b;
    return (first > second) - (first < second);
}

RuleSet rules_select(Arena *arena, Rules *rules, const char *path, const char *soname) {
    RuleSet set = {.matcher = &rules->matcher};
    Strings names = path && rules->has_headings ? file_names(arena, path, soname) : (Strings){0};
    Indexes candidates = {0};
    EACH (index, rules->other_sections)
        PUSH(arena, &candidates, *index);
    EACH (name, names) {
        const Indexes *named = map_get(&rules->sections_by_name, *name);
        for (size_t i = 0; named && i < named->len; i++)
            PUSH(arena, &candidates, named->at[i]);
    }
    if (candidates.len > rules->other_sections.len)
        qsort(candidates.at, candidates.len, sizeof *candidates.at, compare_indexes);
    for (size_t i = 0; i < candidates.len; i++) {
        const Section *section = rules->sections.at[candidates.at[i]];
        if ((i > 0 && candidates.at[i] == candidates.at[i - 1]) ||
            (section->patterns.len &&
             !(path && matches_file(set.matcher, section->patterns, path, names))))
            continue;
        PUSH(arena, &set.sections, candidates.at[i]);
        EACH (rule, section->rules) {
            PUSH(arena, &set.rules, *rule);
            set.kinds |= RULE_BIT((*rule)->kind);
        }
    }
    return set;
}

RuleSet rules_for_file(Arena *arena, Rules *rules, const char *path, const char *soname) {
    return rules_select(arena, rules, path_clean(arena, file_absolute(arena, path)), soname);
}

const Rule *rules_last(const RuleSet *set, unsigned kinds) {
    for (size_t i = set->kinds & kinds ? set->rules.len : 0; i-- > 0;)
        if (RULE_BIT(set->rules.at[i]->kind) & kinds)
            return set->rules.at[i];
    return NULL;
}

const Rule *rules_naming(const RuleSet *set, unsigned kinds, Strings names) {
    for (size_t i = set->kinds & kinds ? set->rules.len : 0; i-- > 0;) {
        const Rule *rule = set->rules.at[i];
        if (RULE_BIT(rule->kind) & kinds && patterns_match(set->matcher, rule->patterns, names))
            return rule;
    }
    return NULL;
}

bool rules_name_driver(const RuleSet *set, const char *library) {
    EACH (rule, set->rules)
        if ((*rule)->kind == RULE_VENDOR && text_equal((*rule)->name, "driver") &&
            patterns_match(set->matcher, (*rule)->patterns, matcher_names(set->matcher, library)))
            return true;
    return false;
}

const Rule *rules_vendor_of_function(const RuleSet *set, const char *function) {
    for (size_t i = set->rules.len; i-- > 0;) {
        const Rule *rule = set->rules.at[i];
        if (rule->kind == RULE_VENDOR &&
            patterns_match_text(set->matcher, rule->defer.functions, function))
            return rule;
    }
    return NULL;
}

const Rule *rules_vendor_of_file(Arena *arena, Rules *rules, const char *path, const char *soname) {
    RuleSet set = rules_for_file(arena, rules, path, soname);
    Strings names = file_names(arena, path, soname);
    EACH (index, set.sections)
        EACH (pattern, rules->sections.at[*index]->patterns)
            if (pattern->literal && strings_have(names, path_base(pattern->text)))
                return NULL;
    return rules_naming(&set, RULE_BIT(RULE_VENDOR), names);
}

const Rule *rules_switching(RuleList rules, Fault fault) {
    for (size_t i = rules.len; i-- > 0;)
        if (rules.at[i]->faults & FAULT_BIT(fault))
            return rules.at[i];
    return NULL;
}

const Rule *rules_forbidding(const RuleSet *set, Fault fault) {
    const Rule *rule = rules_switching(set->rules, fault);
    return rule && rule->kind == RULE_FORBID ? rule : NULL;
}

bool rules_name_probe(Arena *arena, Rules *rules, const char *path) {
    return rules->probes.len &&
           matches_file(&rules->matcher, rules->probes, path, file_names(arena, path, NULL));
}
