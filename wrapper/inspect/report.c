#include "inspect/report.h"

#include "base/text.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    Report report;
    Map outputs;  /* each path is stored once, however many tallies hold it */
    Map findings; /* libtool links a file again when it installs it */
    Strings defer_rules;
    Map defer_matched; /* by rule, to a bool */
} ReportBuilder;

/* One line of the log. */
typedef struct {
    ReportBuilder *reading;
    Arena *scratch;
    const json_object *record;
    const char *output;
} LogLine;

typedef VEC(json_object *) Objects;

/* Empty if there is no such member. */
static const char *text_of(const json_object *object, const char *key) {
    json_object *member = json_member(object, key, json_type_string);
    return member ? json_object_get_string(member) : "";
}

static int64_t number_of(const json_object *object, const char *key) {
    return json_object_get_int64(json_member(object, key, json_type_int));
}

static bool flag_of(const json_object *object, const char *key) {
    return json_object_get_boolean(json_member(object, key, json_type_boolean));
}

static Objects objects_of(const LogLine *line, const char *key) {
    const json_object *array = json_member(line->record, key, json_type_array);
    Objects objects = {0};
    for (size_t i = 0; array && i < json_object_array_length(array); i++) {
        json_object *element = json_object_array_get_idx(array, i);
        if (json_object_is_type(element, json_type_object))
            PUSH(line->scratch, &objects, element);
    }
    return objects;
}

static void count(const LogLine *line, Tallies *tallies, const char *subject, const char *reason) {
    Arena *arena = line->reading->arena;
    const char *key = text_format(line->scratch, "%zu %s%s", strlen(subject), subject, reason);
    Tally *tally = map_get(&tallies->by_key, key);
    if (!tally) {
        tally = NEW(arena, Tally);
        *tally = (Tally){text_copy(arena, subject), text_copy(arena, reason), {0}};
        map_put(arena, &tallies->by_key, text_copy(arena, key), tally);
        PUSH(arena, &tallies->all, tally);
    }
    char *output = map_get(&line->reading->outputs, line->output);
    if (!output) {
        output = text_copy(arena, line->output);
        map_put(arena, &line->reading->outputs, output, output);
    }
    PUSH(arena, &tally->outputs, output);
}

/* In a log of version 0.1.0 a library has neither `by` nor `code`, and its reason has to tell. */
static bool is_dropped_by_linker(const json_object *library) {
    const char *by = text_of(library, "by");
    return *by ? text_equal(by, "linker")
               : text_after(text_of(library, "reason"), "the linker leaves it out") != NULL;
}

static bool is_used(const json_object *library) {
    const char *code = text_of(library, "code");
    return *code ? text_equal(code, "used")
                 : text_after(text_of(library, "reason"), "the output uses ") != NULL;
}

static void count_libraries(const LogLine *line) {
    Report *report = &line->reading->report;
    Objects libraries = objects_of(line, "libraries");
    EACH (library, libraries) {
        const char *name = text_of(*library, "name");
        const char *fate = text_of(*library, "fate");
        if (text_equal(fate, "dropped") && !is_dropped_by_linker(*library))
            count(line, &report->dropped, name, "");
        else if (text_equal(fate, "dropped") &&
                 text_equal(text_of(*library, "code"), "constructor"))
            count(line, &report->unregistered, name, text_of(*library, "reason"));
        else if (text_equal(fate, "deferred"))
            count(line, &report->deferred, name, "");
        else if (text_equal(fate, "kept") && !is_used(*library))
            count(line, &report->kept, name, text_of(*library, "reason"));
    }
}

static bool asks_for_lto(const char *flag) {
    return flag && (text_equal(flag, "-flto") || text_after(flag, "-flto="));
}

/* Of "-flto=4 -flto", clang loses the first and keeps LTO. */
static bool keeps_lto(const LogLine *line, Objects edits) {
    Strings words = {0};
    json_texts(line->scratch, line->record, "command", &words);
    /* The command of a dry run is the one that was given. */
    size_t removed = 0;
    if (flag_of(line->record, "dry_run"))
        EACH (edit, edits)
            removed += asks_for_lto(text_after(text_of(*edit, "edit"), "remove "));
    size_t asking = 0;
    EACH (word, words)
        asking += asks_for_lto(*word);
    return asking > removed;
}

static void count_lost_lto(const LogLine *line) {
    Objects edits = objects_of(line, "edits");
    EACH (edit, edits) {
        const char *removed = text_after(text_of(*edit, "edit"), "remove ");
        if (!asks_for_lto(removed))
            continue;
        if (!keeps_lto(line, edits))
            count(line, &line->reading->report.lto_lost, removed, text_of(*edit, "reason"));
        return;
    }
}

static void count_findings(const LogLine *line) {
    ReportBuilder *reading = line->reading;
    Objects findings = objects_of(line, "findings");
    EACH (finding, findings) {
        const char *message = text_of(*finding, "message");
        const char *predicate = text_after(message, text_of(*finding, "file"));
        const char *rule = text_of(*finding, "rule");
        count(line, &reading->report.faults, text_of(*finding, "severity"),
              text_format(line->scratch, "%s [%s%s%s]",
                          predicate && *predicate == ' ' ? predicate + 1 : message,
                          text_of(*finding, "fault"), *rule ? ", " : "", rule));
        json_object_object_add(*finding, "file", json_object_new_string(line->output));
        const char *json = json_object_to_json_string_ext(
            *finding, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
        if (json && !map_has(&reading->findings, json)) {
            json = text_copy(reading->arena, json);
            map_put(reading->arena, &reading->findings, json, NULL);
            PUSH(reading->arena, &reading->report.findings, json);
        }
    }
}

static void count_repeat(const LogLine *line) {
    Report *report = &line->reading->report;
    Objects libraries = objects_of(line, "libraries");
    Strings causes = {0};
    EACH (library, libraries)
        if (text_equal(text_of(*library, "fate"), "deferred"))
            causes = strings_of(line->scratch, "\"defer\" links once to learn what the output "
                                               "calls, and again with stubs");
    if (number_of(line->record, "links") > 1 + (int64_t)causes.len)
        json_texts(line->scratch, line->record, "notes", &causes);
    report->repeated++;
    count(line, &report->repeats, "", strings_join(line->scratch, causes, "; "));
}

static void count_defer_rules(const LogLine *line) {
    ReportBuilder *reading = line->reading;
    Objects rules = objects_of(line, "defer_rules");
    EACH (rule, rules) {
        const char *place = text_of(*rule, "rule");
        if (!map_has(&reading->defer_matched, place)) {
            place = text_copy(reading->arena, place);
            map_put(reading->arena, &reading->defer_matched, place, NEW(reading->arena, bool));
            PUSH(reading->arena, &reading->defer_rules, place);
        }
        *(bool *)map_get(&reading->defer_matched, place) |= flag_of(*rule, "matched");
    }
}

static void count_link(const LogLine *line) {
    Report *report = &line->reading->report;
    bool failed = number_of(line->record, "status") != 0;
    report->links++;
    report->failed += failed;
    report->dry_runs += flag_of(line->record, "dry_run");
    if (number_of(line->record, "links") > 1)
        count_repeat(line);
    count_defer_rules(line);
    Strings warnings = {0};
    json_texts(line->scratch, line->record, "warnings", &warnings);
    EACH (warning, warnings)
        count(line, &report->cautions, "", *warning);
    /* The log has the libraries of a rejected link too, though its output was deleted. */
    if (!failed)
        count_libraries(line);
    count_findings(line);
}

/* A compile with no -o has no output in the log, and goes by its directory. */
static const char *output_of(Arena *arena, const json_object *record) {
    return path_clean(arena,
                      path_from(arena, text_of(record, "directory"), text_of(record, "output")));
}

static void count_record(void *visitor, Arena *scratch, json_object *record) {
    ReportBuilder *reading = visitor;
    Report *report = &reading->report;
    bool link = text_equal(text_of(record, "kind"), "link");
    report->own_time += (double)number_of(record, "cpu_us");
    report->repeat_time += (double)number_of(record, "repeat_cpu_us");
    if (flag_of(record, "probe")) {
        report->probes += link;
        return;
    }
    LogLine line = {reading, scratch, record, output_of(scratch, record)};
    count_lost_lto(&line);
    if (link)
        count_link(&line);
}

static int compare_tallies(const void *a, const void *b) {
    const Tally *first = *(const Tally *const *)a;
    const Tally *second = *(const Tally *const *)b;
    if (first->outputs.len != second->outputs.len)
        return first->outputs.len > second->outputs.len ? -1 : 1;
    int order = strcmp(first->subject, second->subject);
    return order ? order : strcmp(first->reason, second->reason);
}

/* The order of a log's lines is an accident of make -j. */
static void put_in_order(Tallies *tallies) {
    EACH (tally, tallies->all) {
        Strings *outputs = &(*tally)->outputs;
        strings_sort(*outputs);
        size_t len = 0;
        EACH (output, *outputs)
            if (!len || *output != outputs->at[len - 1])
                outputs->at[len++] = *output;
        outputs->len = len;
    }
    if (tallies->all.len > 1)
        qsort(tallies->all.at, tallies->all.len, sizeof(Tally *), compare_tallies);
}

Report report_from_logs(Arena *arena, Strings paths) {
    ReportBuilder reading = {.arena = arena};
    LogReader reader = {arena, count_record, .visitor = &reading};
    EACH (path, paths)
        log_read(&reader, *path);
    Report *report = &reading.report;
    Tallies *const all[] = {&report->dropped,  &report->deferred,    &report->kept,
                            &report->cautions, &report->lto_lost,    &report->repeats,
                            &report->faults,   &report->unregistered};
    for (size_t i = 0; i < COUNT(all); i++)
        put_in_order(all[i]);
    strings_sort(report->findings);
    EACH (rule, reading.defer_rules)
        if (!*(bool *)map_get(&reading.defer_matched, *rule))
            PUSH(arena, &report->unmatched_defers, *rule);
    strings_sort(report->unmatched_defers);
    report->cut_off = reader.cut_off;
    report->warnings = reader.warnings;
    report->errors = reader.errors;
    return *report;
}
