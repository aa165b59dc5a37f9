#include "wrap/record.h"

#include "report/escape.h"
#include "report/findings.h"
#include "report/message.h"

void record_add_edits(Arena *arena, Record *record, const Command *command, Edits edits) {
    EACH (edit, edits)
        PUSH(arena, &record->steps, (Step){edit_describe(arena, command, edit), edit->reason});
}

static Strings account_of(Arena *arena, const Record *record) {
    Strings lines = {0};
    EACH (step, record->steps)
        PUSH(arena, &lines, text_format(arena, "%s: %s", step->what, step->reason));
    strings_append(arena, &lines, record->notes);
    /* A link that was left alone has nothing to account for. */
    if (lines.len)
        EACH (fate, record->fates)
            PUSH(arena, &lines,
                 text_format(arena, "%s %s: %s", fate->dropped ? "dropped" : "kept", fate->library,
                             fate->reason));
    return lines;
}

void write_record_verbose(Buffer *out, const Record *record) {
    const Command *command = record->command;
    const char *subject = command->mode == MODE_LINK || command->output_named
                              ? text_format(out->arena, "%s: ", command->output)
                              : "";
    Strings lines = account_of(out->arena, record);
    EACH (line, lines)
        write_message(out, LEVEL_PLAIN, text_format(out->arena, "%s%s", subject, *line));
}

void write_record_explanation(Buffer *out, const Record *record) {
    Strings words = record->argv;
    Buffer command = {.arena = out->arena};
    EACH (word, words) {
        buffer_add(&command, word == words.at ? "" : " ");
        write_shell(&command, *word);
    }
    write_visible(out, buffer_text(&command));
    Strings lines = account_of(out->arena, record);
    if (!lines.len)
        PUSH(out->arena, &lines, "nothing to repair: the command runs unchanged");
    EACH (line, lines) {
        buffer_add(out, "\n# ");
        write_visible(out, *line);
    }
    buffer_char(out, '\n');
}

static void write_link_json(Buffer *out, const Record *record) {
    buffer_format(out, ",\"links\":%u,\"status\":%d,\"repeat_cpu_us\":%ld,\"libraries\":[",
                  record->links, record->status, record->repeat_time);
    EACH (fate, record->fates) {
        write_json_comma(out);
        buffer_char(out, '{');
        write_json_member(out, "name", fate->library);
        write_json_member(out, "fate", fate->dropped ? "dropped" : "kept");
        write_json_member(out, "reason", fate->reason);
        buffer_char(out, '}');
    }
    buffer_add(out, "],\"findings\":");
    write_findings_json(out, record->findings);
}

void write_record_json(Buffer *out, const Record *record) {
    const Command *command = record->command;
    bool link = command->mode == MODE_LINK;
    buffer_add(out, "{\"version\":1");
    write_json_member(out, "kind", link ? "link" : "compile");
    write_json_member(out, "directory", record->directory);
    write_json_member(out, "output", link || command->output_named ? command->output : NULL);
    buffer_format(out, ",\"probe\":%s,\"command\":", record->probe ? "true" : "false");
    write_json_list(out, record->argv);
    buffer_add(out, ",\"edits\":[");
    EACH (step, record->steps) {
        write_json_comma(out);
        buffer_char(out, '{');
        write_json_member(out, "edit", step->what);
        write_json_member(out, "reason", step->reason);
        buffer_char(out, '}');
    }
    buffer_add(out, "],\"notes\":");
    write_json_list(out, record->notes);
    buffer_format(out, ",\"cpu_us\":%ld", record->own_time);
    if (link)
        write_link_json(out, record);
    buffer_char(out, '}');
}
