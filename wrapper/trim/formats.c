#include "trim/formats.h"

#include "output/escape.h"
#include "output/findings.h"
#include "output/lines.h"
#include "trim/trim.h"

#include <inttypes.h>

static void write_deferred(Buffer *out, const Trim *trim, const Trimmed *file) {
    const char *verb = trim->dry_run ? "would defer" : "deferred";
    Strings at_call = {0};
    EACH (verdict, file->deferred)
        if (verdict->fate == FATE_AT_CALL)
            PUSH(out->arena, &at_call, verdict->library);
    if (at_call.len)
        write_linef(out, "%s: %s %s", file->file, verb, strings_join(out->arena, at_call, ", "));
    EACH (verdict, file->deferred)
        if (verdict->fate == FATE_AT_START)
            write_linef(out, "%s: %s %s, to load at start: %s", file->file, verb, verdict->library,
                        verdict_sentence(out->arena, verdict));
}

static void write_trim(Buffer *out, const void *result) {
    const Trim *trim = result;
    size_t changed = 0;
    EACH (file, trim->files) {
        changed += file->dropped.len || file->deferred.len;
        if (file->dropped.len)
            write_linef(out, "%s: %s %s", file->file, trim->dry_run ? "would drop" : "dropped",
                        strings_join(out->arena, file->dropped, ", "));
        write_deferred(out, trim, file);
        EACH (kept, file->kept)
            write_linef(out, "%s: kept %s: %s", file->file, kept->library,
                        verdict_text(out->arena, kept));
    }
    write_linef(out, "%zu file%s checked: %zu %s", trim->checked, text_plural(trim->checked),
                changed, trim->dry_run ? "would be trimmed" : "trimmed");
    write_foreign(out, trim->foreign);
    EACH (gain, trim->gains)
        write_linef(out, "%s %s without %zu of its %zu libraries, and %s of their %s", gain->file,
                    trim->dry_run ? "would start" : "starts", gain->libraries, gain->of_libraries,
                    describe_size(out->arena, gain->bytes),
                    describe_size(out->arena, gain->of_bytes));
}

static void write_deferred_json(Buffer *out, const Trimmed *file) {
    Strings all = {0}, at_start = {0};
    EACH (verdict, file->deferred) {
        PUSH(out->arena, &all, verdict->library);
        if (verdict->fate == FATE_AT_START)
            PUSH(out->arena, &at_start, verdict->library);
    }
    write_json_key(out, "deferred");
    write_json_list(out, all);
    write_json_key(out, "at_start");
    write_json_list(out, at_start);
    write_json_key(out, "created");
    write_json_list(out, file->created);
}

static void write_gains_json(Buffer *out, Gains gains) {
    buffer_add(out, ",\"gains\":[");
    EACH (gain, gains) {
        write_json_comma(out);
        buffer_char(out, '{');
        write_json_member(out, "file", gain->file);
        buffer_format(out, ",\"libraries\":%zu,\"bytes\":%" PRIu64 "}", gain->libraries,
                      gain->bytes);
    }
    buffer_char(out, ']');
}

static void write_file_json(Buffer *out, const Trim *trim, const Trimmed *file) {
    buffer_char(out, '{');
    write_json_member(out, "file", file->file);
    write_json_key(out, "dropped");
    write_json_list(out, file->dropped);
    if (trim->deferring)
        write_deferred_json(out, file);
    buffer_add(out, ",\"kept\":[");
    EACH (kept, file->kept) {
        write_json_comma(out);
        buffer_char(out, '{');
        write_json_member(out, "library", kept->library);
        write_reason_json(out, kept);
        buffer_char(out, '}');
    }
    buffer_add(out, "]}");
}

static void write_trim_json(Buffer *out, const void *result) {
    const Trim *trim = result;
    buffer_format(out, "{\"version\":1,\"dry_run\":%s,\"checked\":%zu,\"files\":[",
                  trim->dry_run ? "true" : "false", trim->checked);
    EACH (file, trim->files) {
        write_json_comma(out);
        write_file_json(out, trim, file);
    }
    buffer_char(out, ']');
    if (trim->deferring)
        write_gains_json(out, trim->gains);
    write_foreign_json(out, trim->foreign);
    write_json_end(out, trim->errors);
}

const Format trim_formats[] = {{"text", write_trim}, {"json", write_trim_json}, {0}};
