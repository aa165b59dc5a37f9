/* Findings for a CI service: a SARIF log, or the workflow commands of GitHub Actions. */
#include "output/findings.h"
#include "output/json.h"
#include "output/output.h"

#include <ctype.h>

static const char *level_of(const Finding *finding) {
    return finding->warning ? "warning" : "error";
}

/* Both services look a file up by its path in the repository. */
static const char *without_leading_dot(const char *path) {
    while (text_after(path, "./") && path[2] && path[2] != '/')
        path += 2;
    return path;
}

static const char *visible(const Buffer *out, const char *text) {
    Buffer result = {.arena = out->arena, .renames = out->renames};
    write_visible(&result, text);
    return buffer_text(&result);
}

static const char *visible_lines(const Buffer *out, const FindingGroup *group) {
    Strings lines = finding_lines(out->arena, group);
    EACH (line, lines)
        *line = visible(out, *line);
    return strings_join(out->arena, lines, "\n");
}

static const char *uri_of(Arena *arena, const char *path) {
    Buffer uri = {.arena = arena};
    buffer_add(&uri, path[0] == '/' ? "file://" : "");
    for (const char *c = without_leading_dot(path); *c; c++)
        if (isalnum((unsigned char)*c) || strchr("-._~/", *c))
            buffer_char(&uri, *c);
        else
            buffer_format(&uri, "%%%02X", (unsigned char)*c);
    return buffer_text(&uri);
}

/* In a SARIF message, "{0}" is a placeholder and "[text](uri)" is a link. */
static void put_message(Buffer *out, const char *key, const char *text) {
    Buffer literal = {.arena = out->arena};
    for (const char *c = text; *c; c++) {
        if (*c == '{' || *c == '}')
            buffer_char(&literal, *c);
        else if (text_after(c, "]("))
            buffer_char(&literal, '\\');
        buffer_char(&literal, *c);
    }
    json_open_object(out, key);
    json_put_text(out, "text", buffer_text(&literal));
    json_close_object(out);
}

static void put_tool(Buffer *out) {
    json_open_object(out, "tool");
    json_open_object(out, "driver");
    json_put_text(out, "name", "asneeded");
    json_put_text(out, "version", ASNEEDED_VERSION);
    json_open_array(out, "rules");
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        json_open_object(out, NULL);
        json_put_text(out, "id", fault_name(fault));
        put_message(out, "shortDescription", fault_summary(fault));
        json_close_object(out);
    }
    json_close_array(out);
    json_close_object(out);
    json_close_object(out);
}

static void put_invocation(Buffer *out, Strings errors) {
    json_open_array(out, "invocations");
    json_open_object(out, NULL);
    json_put_flag(out, "executionSuccessful", !errors.len);
    json_open_array(out, "toolExecutionNotifications");
    EACH (error, errors) {
        json_open_object(out, NULL);
        json_put_text(out, "level", "error");
        put_message(out, "message", visible(out, *error));
        json_close_object(out);
    }
    json_close_array(out);
    json_close_object(out);
    json_close_array(out);
}

static void put_location(Buffer *out, const char *file) {
    json_open_array(out, "locations");
    json_open_object(out, NULL);
    json_open_object(out, "physicalLocation");
    json_open_object(out, "artifactLocation");
    json_put_text(out, "uri", uri_of(out->arena, file));
    json_close_object(out);
    /* A binary has no lines, but GitHub's code scanning asks for one. */
    json_put_raw(out, "region", "{\"startLine\":1}");
    json_close_object(out);
    json_close_object(out);
    json_close_array(out);
}

static void put_result(Buffer *out, const Finding *finding) {
    json_open_object(out, NULL);
    json_put_text(out, "ruleId", fault_name(finding->fault));
    json_put_count(out, "ruleIndex", finding->fault);
    json_put_text(out, "level", level_of(finding));
    put_message(out, "message", visible_lines(out, &(FindingGroup){.first = finding}));
    put_location(out, finding->file);
    json_open_object(out, "properties");
    json_put_text(out, "library", finding->library);
    json_put_text(out, "package", finding->package);
    json_put_texts(out, "symbols", finding->symbols);
    json_close_object(out);
    json_close_object(out);
}

void write_findings_sarif(Buffer *out, Findings findings, Strings errors) {
    json_open_object(out, NULL);
    json_put_text(out, "$schema",
                  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                  "sarif-schema-2.1.0.json");
    json_put_text(out, "version", "2.1.0");
    json_open_array(out, "runs");
    json_open_object(out, NULL);
    put_tool(out);
    put_invocation(out, errors);
    json_open_array(out, "results");
    EACH (finding, findings)
        put_result(out, finding);
    json_close_array(out);
    json_close_object(out);
    json_close_array(out);
    json_close_result(out, (Strings){0});
}

static void write_percent_encoded(Buffer *out, const char *text, const char *special) {
    for (; *text; text++)
        if (strchr(special, *text))
            buffer_format(out, "%%%02X", (unsigned char)*text);
        else
            buffer_char(out, *text);
}

/* A colon or a comma would end a property, and a new line would start another command. */
static void write_command(Buffer *out, const Finding *finding, const char *message) {
    buffer_format(out, "::%s ", finding ? level_of(finding) : "error");
    if (finding) {
        buffer_add(out, "file=");
        write_percent_encoded(out, visible(out, without_leading_dot(finding->file)), "%:,");
        buffer_char(out, ',');
    }
    buffer_format(out, "title=asneeded%s%s::", finding ? " " : "",
                  finding ? fault_name(finding->fault) : "");
    write_percent_encoded(out, message, "%\n");
    buffer_char(out, '\n');
}

void write_findings_github(Buffer *out, Findings findings, Strings errors) {
    Arena *arena = out->arena;
    FindingGroups groups = findings_group(arena, findings);
    Strings messages = {0};
    EACH (group, groups)
        PUSH(arena, &messages, visible_lines(out, *group));
    demangle_texts(arena, messages);
    for (size_t i = 0; i < messages.len; i++)
        write_command(out, groups.at[i]->first, messages.at[i]);
    EACH (error, errors)
        write_command(out, NULL, visible(out, *error));
}
