#include "base/text.h"
#include "check/audit.h"
#include "os/environment.h"
#include "os/file.h"
#include "rules/pattern.h"

void unmatched_everything(Arena *arena, Rules *rules, const char *where, bool for_other_machine,
                          Findings *findings) {
    RuleSet general = rules_select(arena, rules, NULL, NULL);
    const Rule *rule = rules_switching(general.rules, FAULT_UNMATCHED);
    if (rule && rule->kind == RULE_TOLERATE)
        return;
    Finding finding = {
        .file = where,
        .fault = FAULT_UNMATCHED,
        .warning = !rule || rule->warn,
        .chain = strings_of(arena, where),
        .rule = rule ? rule->origin : "default",
        .predicate = "holds no program or shared library, so nothing was judged",
        .advice = "name the directory that the files were installed or unpacked in",
    };
    if (for_other_machine) {
        finding.predicate = "holds only files for another machine, whose libraries are not here";
        finding.advice = "name that machine's root directory with --sysroot";
    }
    PUSH(arena, findings, finding);
}

void unmatched_sections(Arena *arena, Rules *rules, const bool *matched, const char *where,
                        Findings *findings) {
    RuleSet general = rules_select(arena, rules, NULL, NULL);
    const Rule *general_rule = rules_switching(general.rules, FAULT_UNMATCHED);
    for (size_t i = 0; i < rules->sections.len; i++) {
        const Section *section = rules->sections.at[i];
        const Rule *own = rules_switching(section->rules, FAULT_UNMATCHED);
        const Rule *rule = own ? own : general_rule;
        if (matched[i] || !section->origin || !rule || rule->kind != RULE_FORBID)
            continue;
        Strings words = {0};
        EACH (pattern, section->patterns)
            PUSH(arena, &words, pattern->text);
        Finding finding = {
            .file = where,
            .fault = FAULT_UNMATCHED,
            .warning = rule->warn,
            .chain = strings_of(arena, where),
            .rule = section->origin,
            .predicate = text_format(arena, "holds no file that [%s] matches",
                                     strings_join(arena, words, " ")),
            .advice = "correct the heading, or write \"tolerate unmatched\" in the section",
        };
        PUSH(arena, findings, finding);
    }
}

static bool is_familiar(Strings versions, const char *version) {
    EACH (other, versions)
        if (version_same_family(*other, version))
            return true;
    return version_is_well_known(version);
}

static void note_version(Arena *arena, const char *version, Strings *versions) {
    if (version_is_numbered(version) && !is_familiar(*versions, version))
        PUSH(arena, versions, text_copy(arena, version));
}

void unmatched_note_versions(Arena *arena, const Binary *binary, Strings *versions) {
    EACH (need, binary->versions.needs)
        note_version(arena, need->version, versions);
    EACH (entry, binary->dlopen.entries)
        EACH (version, entry->versions)
            note_version(arena, *version, versions);
}

static void check_limit(Arena *arena, const Rule *rule, Strings versions, const char *where,
                        Findings *findings) {
    EACH (limit, rule->patterns) {
        if (is_familiar(versions, limit->text))
            continue;
        Finding finding = {
            .file = where,
            .fault = FAULT_UNMATCHED,
            .warning = true,
            .chain = strings_of(arena, where),
            .rule = rule->origin,
            .predicate = text_format(
                arena, "needs no version of the family of %s, so that limit has no effect",
                limit->text),
            .advice = text_format(arena, "correct the name, or write \"tolerate unmatched\"%s",
                                  spelling_hint(arena, limit->text, versions)),
        };
        PUSH(arena, findings, finding);
    }
}

void unmatched_limits(Arena *arena, Rules *rules, const bool *matched, Strings versions,
                      const char *where, Findings *findings) {
    if (!(rules->kinds & RULE_BIT(RULE_MAX_VERSION)))
        return;
    const Rule *general =
        rules_switching(rules_select(arena, rules, NULL, NULL).rules, FAULT_UNMATCHED);
    for (size_t i = 0; i < rules->sections.len; i++) {
        RuleList list = rules->sections.at[i]->rules;
        const Rule *own =
            rules->sections.at[i]->patterns.len ? rules_switching(list, FAULT_UNMATCHED) : NULL;
        const Rule *switching = own ? own : general;
        if (!matched[i] || (switching && switching->kind == RULE_TOLERATE))
            continue;
        EACH (rule, list)
            if ((*rule)->kind == RULE_MAX_VERSION)
                check_limit(arena, *rule, versions, where, findings);
    }
}

bool roots_lack_machine(Arena *arena, const Closure *closure, const RuleSet *set) {
    Store *store = &closure->search.loader->store;
    const Platform *platform = closure->search.platform;
    if (store->sysroot || (platform->interpreter && store_binary(store, platform->interpreter)) ||
        rules_naming(set, RULE_BIT(RULE_SYSTEM), library_names(arena, "libc.so.6")))
        return false;
    const char *program = environment_program(arena);
    const Binary *own = program ? store_binary(store, program) : NULL;
    return own && !target_equal(own->target, platform->target);
}

static bool is_loader_of(Arena *arena, const char *root, const char *path) {
    static const char *const names[] = {"ld-linux*.so.[0-9]", "ld-musl-*.so.1", "ld64.so.[12]",
                                        "ld.so.1", NULL};
    const char *below = text_after(path_base(path), "ld") ? text_after(path, root) : NULL;
    return below && path_is_under(path, root) && text_matches_any(path_base(path), names) &&
           platform_is_default_dir(
               path_clean(arena, path_dir(arena, path_join(arena, "/", below))));
}

const char *roots_with_loader(Arena *arena, const Walk *walk, Strings dirs) {
    EACH (dir, dirs) {
        /* The lib of /usr is the root's own. */
        if (!file_is_directory(*dir) || file_is_same(*dir, "/") || file_is_same(*dir, "/usr"))
            continue;
        EACH (file, walk->files)
            if (is_loader_of(arena, *dir, file->path))
                return *dir;
        EACH (alias, walk->aliases)
            if (is_loader_of(arena, *dir, *alias))
                return *dir;
    }
    return NULL;
}
