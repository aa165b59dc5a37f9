#include "output/findings.h"

#include "base/memory.h"
#include "output/json.h"
#include "output/output.h"

enum { NAMES_SHOWN = 3, SYMBOLS_SHOWN = 5 };

const char *finding_message(Arena *arena, const Finding *finding) {
    return text_format(arena, "%s %s", finding->file, finding->predicate);
}

Strings finding_lines(Arena *arena, const FindingGroup *group) {
    const Finding *finding = group->first;
    Strings lines =
        strings_of(arena, text_format(arena, "%s [%s%s%s]", finding_message(arena, finding),
                                      fault_name(finding->fault), finding->rule ? ", " : "",
                                      finding->rule ? finding->rule : ""));
    if (finding->chain.len > 2)
        PUSH(arena, &lines, strings_join(arena, finding->chain, " -> "));
    if (finding->package && finding->library_path)
        PUSH(
            arena, &lines,
            text_format(arena, "%s belongs to the package %s", finding->library, finding->package));
    if (finding->symbols.len && !finding->notes.len)
        PUSH(arena, &lines,
             text_concat(arena,
                         "symbols: ", strings_summary(arena, finding->symbols, SYMBOLS_SHOWN)));
    strings_append(arena, &lines, finding->notes);
    size_t others = group->other_files.len;
    if (others)
        PUSH(arena, &lines,
             text_format(arena, "the same in %zu more file%s: %s", others, text_plural(others),
                         strings_summary(arena, group->other_files, NAMES_SHOWN)));
    PUSH(arena, &lines, finding->advice);
    return lines;
}

FindingGroups findings_group(Arena *arena, Findings findings) {
    Map by_cause = {0};
    FindingGroups groups = {0};
    EACH (finding, findings) {
        const char *cause =
            text_format(arena, "%d %s %s %s %s", finding->warning, fault_name(finding->fault),
                        finding->rule ? finding->rule : "",
                        finding->package ? finding->package : "", finding->predicate);
        FindingGroup *group = map_get(&by_cause, cause);
        if (group) {
            PUSH(arena, &group->other_files, finding->file);
            continue;
        }
        group = NEW(arena, FindingGroup);
        group->first = finding;
        map_put(arena, &by_cause, cause, group);
        PUSH(arena, &groups, group);
    }
    return groups;
}

void write_findings(Buffer *out, Findings findings) {
    FindingGroups groups = findings_group(out->arena, findings);
    EACH (group, groups) {
        Strings lines = finding_lines(out->arena, *group);
        write_message(out, (*group)->first->warning ? LEVEL_WARNING : LEVEL_ERROR, lines.at[0]);
        for (size_t i = 1; i < lines.len; i++)
            write_linef(out, "  %s", lines.at[i]);
    }
}

void write_findings_json(Buffer *out, Findings findings) {
    json_open_array(out, "findings");
    EACH (finding, findings) {
        json_open_object(out, NULL);
        json_put_text(out, "file", finding->file);
        json_put_text(out, "fault", fault_name(finding->fault));
        json_put_text(out, "severity", finding->warning ? "warning" : "error");
        json_put_text(out, "library", finding->library);
        json_put_texts(out, "chain", finding->chain);
        json_put_texts(out, "symbols", finding->symbols);
        json_put_texts_if_any(out, "versions", finding->versions);
        json_put_text(out, "rule", finding->rule);
        json_put_text(out, "message", finding_message(out->arena, finding));
        json_put_text(out, "package", finding->package);
        json_close_object(out);
    }
    json_close_array(out);
}

void write_reason_json(Buffer *out, const Verdict *verdict) {
    json_put_text(out, "code", verdict_code(verdict));
    json_put_text(out, "reason", verdict_text(out->arena, verdict));
}
