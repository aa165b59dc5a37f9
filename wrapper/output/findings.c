#include "output/findings.h"

#include "base/map.h"
#include "output/escape.h"
#include "output/json.h"
#include "output/message.h"

enum { NAMES_SHOWN = 3, SYMBOLS_SHOWN = 5 };

typedef struct {
    const Finding *first;
    Strings other_files;
} Group;

static const char *message_of(Arena *arena, const Finding *finding) {
    return text_format(arena, "%s %s", finding->file, finding->predicate);
}

static void write_detail(Buffer *out, const char *label, const char *text) {
    buffer_format(out, "  %s", label);
    write_visible(out, text);
    buffer_char(out, '\n');
}

static void write_group(Buffer *out, const Group *group) {
    Arena *arena = out->arena;
    const Finding *finding = group->first;
    write_message(out, finding->warning ? LEVEL_WARNING : LEVEL_ERROR,
                  text_format(arena, "%s [%s%s%s]", message_of(arena, finding),
                              fault_name(finding->fault), finding->rule ? ", " : "",
                              finding->rule ? finding->rule : ""));
    if (finding->chain.len > 2)
        write_detail(out, "", strings_join(arena, finding->chain, " -> "));
    if (finding->package && finding->library_path)
        write_detail(
            out, "",
            text_format(arena, "%s belongs to the package %s", finding->library, finding->package));
    if (finding->symbols.len && !finding->notes.len)
        write_detail(out, "symbols: ", strings_summary(arena, finding->symbols, SYMBOLS_SHOWN));
    EACH (note, finding->notes)
        write_detail(out, "", *note);
    size_t others = group->other_files.len;
    if (others)
        write_detail(
            out,
            text_format(arena, "%zu files in all; the other%s: ", others + 1, text_plural(others)),
            strings_summary(arena, group->other_files, NAMES_SHOWN));
    write_detail(out, "", finding->advice);
}

void write_findings(Buffer *out, Findings findings) {
    Arena *arena = out->arena;
    Map by_cause = {0};
    VEC(Group *) groups = {0};
    EACH (finding, findings) {
        const char *cause =
            text_format(arena, "%d %s %s %s %s", finding->warning, fault_name(finding->fault),
                        finding->rule ? finding->rule : "",
                        finding->package ? finding->package : "", finding->predicate);
        Group *group = map_get(&by_cause, cause);
        if (group) {
            PUSH(arena, &group->other_files, finding->file);
            continue;
        }
        group = NEW(arena, Group);
        group->first = finding;
        map_put(arena, &by_cause, cause, group);
        PUSH(arena, &groups, group);
    }
    EACH (group, groups)
        write_group(out, *group);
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
        json_put_text(out, "message", message_of(out->arena, finding));
        json_put_text(out, "package", finding->package);
        json_close_object(out);
    }
    json_close_array(out);
}

void write_reason_json(Buffer *out, const Verdict *verdict) {
    json_put_text(out, "code", verdict_code(verdict));
    json_put_text(out, "reason", verdict_text(out->arena, verdict));
}
