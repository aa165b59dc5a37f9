/* All that `trim` prints. */
#include "output/findings.h"
#include "output/json.h"
#include "output/output.h"
#include "trim/trim.h"

static void write_deferred(Buffer *out, const Trim *trim, const Trimmed *file) {
    const char *verb = trim->dry_run ? "would defer" : "deferred";
    for (Fate fate = FATE_AT_CALL; fate <= FATE_AT_START; fate++) {
        Strings libraries = {0};
        EACH (verdict, file->deferred)
            if (verdict->fate == fate)
                PUSH(out->arena, &libraries, verdict->library);
        if (libraries.len)
            write_linef(out, "%s: %s %s%s", file->file, verb,
                        strings_join(out->arena, libraries, ", "),
                        fate == FATE_AT_CALL ? ", at call" : "");
    }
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
    json_put_texts(out, "deferred", all);
    json_put_texts(out, "at_start", at_start);
    json_put_texts(out, "created", file->created);
}

static void write_gains_json(Buffer *out, Gains gains) {
    json_open_array(out, "gains");
    EACH (gain, gains) {
        json_open_object(out, NULL);
        json_put_text(out, "file", gain->file);
        json_put_count(out, "libraries", gain->libraries);
        json_put_count(out, "bytes", gain->bytes);
        json_close_object(out);
    }
    json_close_array(out);
}

static void write_file_json(Buffer *out, const Trim *trim, const Trimmed *file) {
    json_open_object(out, NULL);
    json_put_text(out, "file", file->file);
    json_put_texts(out, "dropped", file->dropped);
    if (trim->deferring)
        write_deferred_json(out, file);
    json_open_array(out, "kept");
    EACH (kept, file->kept) {
        json_open_object(out, NULL);
        json_put_text(out, "library", kept->library);
        write_reason_json(out, kept);
        json_close_object(out);
    }
    json_close_array(out);
    json_close_object(out);
}

static void write_trim_json(Buffer *out, const void *result) {
    const Trim *trim = result;
    json_open_result(out);
    json_put_flag(out, "dry_run", trim->dry_run);
    json_put_count(out, "checked", trim->checked);
    json_open_array(out, "files");
    EACH (file, trim->files)
        write_file_json(out, trim, file);
    json_close_array(out);
    if (trim->deferring)
        write_gains_json(out, trim->gains);
    json_put_texts_if_any(out, "unused_stubs", trim->unused_stubs);
    json_put_texts_if_any(out, "not_judged", trim->foreign);
    json_close_result(out, trim->errors);
}

const Format trim_formats[] = {{"text", write_trim}, {"json", write_trim_json}, {0}};
