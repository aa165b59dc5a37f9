#include "check/unmatched.h"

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
            .advice = "mend the heading, or write \"tolerate unmatched\" in the section",
        };
        PUSH(arena, findings, finding);
    }
}
