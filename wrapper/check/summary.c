/* All that `check` prints. */
#include "check/audit.h"
#include "output/findings.h"
#include "output/json.h"
#include "output/output.h"

static void write_counts(Buffer *out, const Audit *audit) {
    size_t errors = findings_errors(audit->findings);
    size_t warnings = audit->findings.len - errors;
    buffer_format(out, "%zu file%s checked: %zu error%s, %zu warning%s", audit->checked,
                  text_plural(audit->checked), errors, text_plural(errors), warnings,
                  text_plural(warnings));
    if (audit->baselined)
        buffer_format(out, "; %zu more in the baseline", audit->baselined);
    if (audit->excluded)
        buffer_format(out, "; %zu excluded", audit->excluded);
    if (audit->unjudged)
        buffer_format(out, "; %zu could not be judged", audit->unjudged);
    Strings foreign = audit->walk.foreign;
    if (foreign.len) {
        buffer_format(out, "; %zu not judged, being Mach-O or package archives: ", foreign.len);
        write_visible(out, strings_summary(out->arena, foreign, 1));
    }
    if (audit->other_machine.len) {
        buffer_format(out, "; %zu not judged, being for another machine (see --sysroot): ",
                      audit->other_machine.len);
        write_visible(out, strings_summary(out->arena, audit->other_machine, 1));
    }
    buffer_char(out, '\n');
}

static void write_audit(Buffer *out, const void *result) {
    const Audit *audit = result;
    write_findings(out, audit->findings);
    demangle_buffer(out);
    write_counts(out, audit);
}

static void write_audit_github(Buffer *out, const void *result) {
    const Audit *audit = result;
    write_findings_github(out, audit->findings, audit->errors);
    write_counts(out, audit);
}

static void write_audit_sarif(Buffer *out, const void *result) {
    const Audit *audit = result;
    write_findings_sarif(out, audit->findings, audit->errors);
}

static void write_audit_json(Buffer *out, const void *result) {
    const Audit *audit = result;
    json_open_result(out);
    json_put_count(out, "checked", audit->checked);
    write_findings_json(out, audit->findings);
    if (audit->baselined)
        json_put_count(out, "baselined", audit->baselined);
    if (audit->excluded)
        json_put_count(out, "excluded", audit->excluded);
    Strings not_judged = {0};
    strings_append(out->arena, &not_judged, audit->walk.foreign);
    strings_append(out->arena, &not_judged, audit->other_machine);
    json_put_texts_if_any(out, "not_judged", not_judged);
    json_close_result(out, audit->errors);
}

const Format audit_formats[] = {{"text", write_audit},
                                {"json", write_audit_json},
                                {"sarif", write_audit_sarif},
                                {"github", write_audit_github},
                                {0}};
