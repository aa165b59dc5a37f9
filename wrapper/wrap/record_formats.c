#include "wrap/record_formats.h"

#include "base/path.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/journal.h"
#include "output/escape.h"
#include "output/findings.h"
#include "output/message.h"

#include <unistd.h>

static const char *way_name(Way way) {
    return way == WAY_HOIST ? "hoist" : way == WAY_PRUNE ? "prune" : NULL;
}

static const char *rules_path(const Call *call) {
    return call->rules_file ? file_absolute(call->arena, call->rules_file) : NULL;
}

static Strings lines_of(Arena *arena, const Record *record) {
    Strings lines = {0};
    EACH (step, record->steps)
        PUSH(arena, &lines, text_format(arena, "%s: %s", step->what, step->reason));
    strings_append(arena, &lines, record->notes);
    if (record->way != WAY_NONE)
        PUSH(arena, &lines,
             text_format(arena, "%s: %s",
                         record->way == WAY_HOIST ? "hoist, and prove the result the same"
                                                  : "link as written, and prune what is unused",
                         record->way_reason));
    /* A link that was left alone has nothing to account for. */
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
    buffer_add(out, ",\"defer_rules\":[");
    EACH (section, call->rules->sections) {
        EACH (rule, (*section)->rules) {
            if ((*rule)->kind != RULE_DEFER)
                continue;
            write_json_comma(out);
            buffer_char(out, '{');
            write_json_member(out, "rule", rule_place(out->arena, *rule));
            buffer_format(out, ",\"matched\":%s}",
                          names_a_library(record, &set, *rule) ? "true" : "false");
        }
    }
    buffer_char(out, ']');
}

static void write_link_json(Buffer *out, const Record *record) {
    write_json_member(out, "way", way_name(record->way));
    write_json_member(out, "way_reason", record->way_reason);
    buffer_format(out, ",\"links\":%u,\"status\":%d,\"repeat_cpu_us\":%ld,\"libraries\":[",
                  record->links, record->status, record->repeat_time);
    EACH (library, record->libraries) {
        write_json_comma(out);
        buffer_char(out, '{');
        write_json_member(out, "name", library->name);
        write_json_member(out, "fate", library->fate);
        write_json_member(out, "by", library->by);
        write_json_member(out, "code", library->code);
        write_json_member(out, "reason", library->reason);
        buffer_char(out, '}');
    }
    Strings warnings = {0};
    strings_append(out->arena, &warnings, record->warnings);
    if (record->problem)
        PUSH(out->arena, &warnings,
             text_format(out->arena, "it cannot be judged: %s", record->problem));
    buffer_add(out, "],\"warnings\":");
    write_json_list(out, warnings);
    write_findings_json(out, record->findings);
    write_defer_rules_json(out, record);
}

static void write_json(Buffer *out, const Record *record) {
    const Call *call = record->call;
    const Command *command = call->given;
    bool link = command->mode == MODE_LINK;
    buffer_add(out, "{\"version\":1");
    write_json_member(out, "kind", link ? "link" : "compile");
    write_json_member(out, "directory", call->directory);
    write_json_member(out, "output", link || command->output_named ? command->output : NULL);
    write_json_member(out, "rules", rules_path(call));
    buffer_format(out, ",\"probe\":%s,\"dry_run\":%s,\"given\":", call->probe ? "true" : "false",
                  call->dry_run ? "true" : "false");
    write_json_list(out, call->invocation.words);
    write_json_key(out, "command");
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
    buffer_format(out, ",\"cpu_us\":%ld", process_cpu_time(false));
    if (link)
        write_link_json(out, record);
    buffer_char(out, '}');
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
