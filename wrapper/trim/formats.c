#include "trim/formats.h"

#include "output/escape.h"
#include "output/lines.h"
#include "trim/trim.h"

static void write_trim(Buffer *out, const void *result) {
    const Trim *trim = result;
    size_t changed = 0;
    EACH (file, trim->files) {
        changed += file->dropped.len > 0;
        if (file->dropped.len)
            write_linef(out, "%s: %s %s", file->file, trim->dry_run ? "would drop" : "dropped",
                        strings_join(out->arena, file->dropped, ", "));
        EACH (kept, file->kept)
            write_linef(out, "%s: kept %s: %s", file->file, kept->library,
                        verdict_text(out->arena, kept));
    }
    write_linef(out, "%zu file%s checked: %zu %s", trim->checked, text_plural(trim->checked),
                changed, trim->dry_run ? "would be trimmed" : "trimmed");
    write_foreign(out, trim->foreign);
}

static void write_file_json(Buffer *out, const Trimmed *file) {
    buffer_char(out, '{');
    write_json_member(out, "file", file->file);
    write_json_key(out, "dropped");
    write_json_list(out, file->dropped);
    buffer_add(out, ",\"kept\":[");
    EACH (kept, file->kept) {
        write_json_comma(out);
        buffer_char(out, '{');
        write_json_member(out, "library", kept->library);
        write_json_member(out, "code", verdict_code(kept));
        write_json_member(out, "reason", verdict_text(out->arena, kept));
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
        write_file_json(out, file);
    }
    buffer_char(out, ']');
    write_foreign_json(out, trim->foreign);
    write_json_end(out, trim->errors);
}

const Format trim_formats[] = {{"text", write_trim}, {"json", write_trim_json}, {0}};
