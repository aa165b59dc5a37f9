#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "output/findings.h"
#include "output/json.h"
#include "output/output.h"
#include "rules/rules.h"
#include "wrap/record.h"

#include <unistd.h>

static const char *method_name(DropMethod method) {
    return method == DROP_BY_HOIST ? "hoist" : method == DROP_BY_PRUNE ? "prune" : NULL;
}

static const char *rules_path(const Call *call) {
    return call->rules_file ? file_absolute(call->arena, call->rules_file) : NULL;
}

static Strings lines_of(Arena *arena, const Record *record) {
    Strings lines = {0};
    EACH (step, record->steps)
        PUSH(arena, &lines, text_format(arena, "%s: %s", step->what, step->reason));
    strings_append(arena, &lines, record->notes);
    if (record->method != DROP_NOTHING)
        PUSH(arena, &lines,
             text_format(arena, "%s: %s",
                         record->method == DROP_BY_HOIST
                             ? "hoist --as-needed, and verify that the program is the same"
                             : "link as written, and then prune the unused DT_NEEDED entries",
                         record->method_reason));
    /* If a link was not changed, its libraries are not listed. */
    if (lines.len || record->lost_constructor)
        EACH (library, record->libraries)
            PUSH(arena, &lines,
                 text_format(arena, "%s %s: %s", library->fate, library->name, library->reason));
    return lines;
}

static void write_verbose(Buffer *out, const Record *record) {
    const Call *call = record->call;
    const Command *command = call->given;
    bool link = command->mode == MODE_LINK;
    const char *subject =
        link || command->output_named ? text_format(out->arena, "%s: ", command->output) : "";
    Strings lines = lines_of(out->arena, record);
    if (lines.len && call->dry_run)
        PUSH(out->arena, &lines, "this is a dry run, so none of that is done");
    if (link && !call->nested)
        PUSH(out->arena, &lines,
             call->rules_file ? text_format(out->arena, "the rules are in %s", rules_path(call))
                              : "there is no rules file");
    if (link && !call->nested && rules_added(out->arena).len)
        PUSH(out->arena, &lines, "the rules that \"run\" or \"env\" was given apply");
    EACH (line, lines)
        write_message(out, LEVEL_PLAIN, text_format(out->arena, "%s%s", subject, *line));
}

void write_explanation(Buffer *out, const Record *record) {
    Arena *arena = out->arena;
    Buffer command = {.arena = arena};
    EACH (word, record->argv) {
        buffer_add(&command, word == record->argv.at ? "" : " ");
        write_shell(&command, *word);
    }
    write_visible(out, buffer_text(&command));
    Strings lines = lines_of(arena, record);
    strings_append(arena, &lines, record->warnings);
    if (record->call->probe && record->call->given->mode == MODE_LINK)
        PUSH(arena, &lines,
             "this is a build system's probe, so no library is dropped and no rule applies");
    if (!lines.len)
        PUSH(arena, &lines, "nothing to repair: the command runs unchanged");
    EACH (line, lines) {
        buffer_add(out, "\n# ");
        write_visible(out, *line);
    }
    buffer_char(out, '\n');
}

/* The same from every directory of a build. A preset has no path, and counts as one rule. */
static const char *rule_place(Arena *arena, const Rule *rule) {
    const char *line = strrchr(rule->origin, ':');
    const char *file = text_slice(arena, rule->origin, (size_t)(line - rule->origin));
    return file_exists(file)
               ? text_concat(arena, path_clean(arena, file_absolute(arena, file)), line)
               : file;
}

static bool names_a_library(const Record *record, const RuleSet *set, const Rule *rule) {
    bool applies = false;
    EACH (other, set->rules)
        applies = applies || *other == rule;
    EACH (library, record->libraries)
        if (applies && patterns_match(set->matcher, rule->patterns,
                                      matcher_names(set->matcher, library->name)))
            return true;
    return false;
}

/* Every `defer`, of any section: only all the links of a build show that one matches nothing. */
static void write_defer_rules_json(Buffer *out, const Record *record) {
    const Call *call = record->call;
    if (!(call->rules->kinds & RULE_BIT(RULE_DEFER)) || !call->output)
        return;
    RuleSet set = call_rules(call, command_value(out->arena, call->command, ROLE_SONAME));
    json_open_array(out, "defer_rules");
    EACH (section, call->rules->sections) {
        EACH (rule, (*section)->rules) {
            if ((*rule)->kind != RULE_DEFER)
                continue;
            json_open_object(out, NULL);
            json_put_text(out, "rule", rule_place(out->arena, *rule));
            json_put_flag(out, "matched", names_a_library(record, &set, *rule));
            json_close_object(out);
        }
    }
    json_close_array(out);
}

static void write_link_json(Buffer *out, const Record *record) {
    json_put_text(out, "way", method_name(record->method));
    json_put_text(out, "way_reason", record->method_reason);
    json_put_count(out, "links", record->links);
    json_put_number(out, "status", record->status);
    json_put_number(out, "repeat_cpu_us", record->repeat_time);
    json_open_array(out, "libraries");
    EACH (library, record->libraries) {
        json_open_object(out, NULL);
        json_put_text(out, "name", library->name);
        json_put_text(out, "fate", library->fate);
        json_put_text(out, "by", library->by);
        json_put_text(out, "code", library->code);
        json_put_text(out, "reason", library->reason);
        json_close_object(out);
    }
    json_close_array(out);
    Strings warnings = {0};
    strings_append(out->arena, &warnings, record->warnings);
    if (record->problem)
        PUSH(out->arena, &warnings,
             text_format(out->arena, "it cannot be judged: %s", record->problem));
    json_put_texts(out, "warnings", warnings);
    write_findings_json(out, record->findings);
    write_defer_rules_json(out, record);
}

static void write_json(Buffer *out, const Record *record) {
    const Call *call = record->call;
    const Command *command = call->given;
    bool link = command->mode == MODE_LINK;
    json_open_result(out);
    json_put_text(out, "kind", link ? "link" : "compile");
    json_put_text(out, "directory", call->directory);
    json_put_text(out, "output", link || command->output_named ? command->output : NULL);
    json_put_text(out, "rules", rules_path(call));
    json_put_flag(out, "probe", call->probe);
    json_put_flag(out, "dry_run", call->dry_run);
    json_put_texts(out, "given", call->invocation.words);
    json_put_texts(out, "command", record->argv);
    json_open_array(out, "edits");
    EACH (step, record->steps) {
        json_open_object(out, NULL);
        json_put_text(out, "edit", step->what);
        json_put_text(out, "reason", step->reason);
        json_close_object(out);
    }
    json_close_array(out);
    json_put_texts(out, "notes", record->notes);
    json_put_number(out, "cpu_us", process_cpu_time(false));
    if (link)
        write_link_json(out, record);
    json_close_object(out);
}

void record_publish(const Record *record) {
    const Call *call = record->call;
    /* configure takes any message from a test program for a failure. */
    if (environment_flag("ASNEEDED_VERBOSE") && !call->probe) {
        Buffer text = {.arena = call->arena};
        write_verbose(&text, record);
        file_write_all(STDERR_FILENO, text.data, text.len);
    }
    const char *log = environment_value("ASNEEDED_LOG");
    if (!log || (call->given->mode == MODE_LINK ? call->nested : !record->steps.len))
        return;
    Buffer text = {.arena = call->arena};
    write_json(&text, record);
    Error error = {.arena = call->arena};
    if (!journal_append(call->arena, log, buffer_text(&text), &error) && !call->probe)
        say(call->arena, LEVEL_WARNING, "%s", error.message);
}
