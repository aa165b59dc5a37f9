#include "base/text.h"
#include "inspect/report.h"
#include "os/file.h"
#include "output/json.h"
#include "output/output.h"

#include <unistd.h>

enum { OUTPUTS_SHOWN = 4, SPILL_AT = 1 << 16 };

/* JSON has the whole paths. */
static const char *describe_outputs(Arena *arena, Strings outputs) {
    Strings names = {0};
    for (size_t i = 0; i < outputs.len && i < OUTPUTS_SHOWN; i++)
        PUSH(arena, &names, path_base(outputs.at[i]));
    const char *shown = strings_join(arena, names, ", ");
    return names.len == outputs.len
               ? shown
               : text_format(arena, "%s and %zu more", shown, outputs.len - names.len);
}

static void write_section(Buffer *out, const char *heading, const Tallies *tallies) {
    if (tallies->all.len)
        buffer_format(out, "\n%s:\n", heading);
    EACH (entry, tallies->all) {
        const Tally *tally = *entry;
        const char *colon = *tally->subject && *tally->reason ? ": " : "";
        const char *title = text_format(out->arena, "%s%s%s", tally->subject, colon, tally->reason);
        write_linef(out, "  %s", *title ? title : "for no reason that the log gives");
        write_linef(out, "    %s", describe_outputs(out->arena, tally->outputs));
    }
}

static void write_report(Buffer *out, const void *result) {
    const Report *report = result;
    buffer_format(out, "%zu link%s (%zu repeated, %zu failed) and %zu probe%s\n", report->links,
                  text_plural(report->links), report->repeated, report->failed, report->probes,
                  text_plural(report->probes));
    bool dry = report->dry_runs && report->dry_runs == report->links;
    if (dry)
        buffer_add(out, "This was a dry run: nothing was changed, and nothing failed on a rule.\n");
    else if (report->dry_runs)
        buffer_format(out, "Dry runs, which changed nothing: %zu of those links.\n",
                      report->dry_runs);
    if (!report->dropped.all.len)
        buffer_add(out, dry ? "No library would be dropped.\n" : "No library was dropped.\n");
    write_section(out, dry ? "Would be dropped" : "Dropped", &report->dropped);
    write_section(out, dry ? "Would be deferred" : "Deferred", &report->deferred);
    write_section(out, "Kept, though the output takes no symbol from it", &report->kept);
    write_section(out, "Dropped by the linker, though it would have registered itself",
                  &report->unregistered);
    if (report->unmatched_defers.len)
        buffer_add(out, "\nNo link had a library that this \"defer\" names:\n");
    EACH (rule, report->unmatched_defers)
        write_linef(out, "  %s", *rule);
    write_section(out, dry ? "LTO would be lost" : "LTO was lost", &report->lto_lost);
    write_section(out, "Linked more than once", &report->repeats);
    write_section(out, "Warnings", &report->cautions);
    write_section(out, "Findings", &report->faults);
    buffer_format(out, "\nProcessor time: %.2f s in asneeded, and %.2f s in repeated links\n",
                  report->own_time / 1e6, report->repeat_time / 1e6);
}

/*
 * The last byte stays, because it decides whether a comma follows. After a failure all stays, and
 * the command's own write reports it.
 */
static void spill(Buffer *out) {
    if (out->len < SPILL_AT || !file_write_all(STDOUT_FILENO, out->data, out->len - 1))
        return;
    char last = out->data[out->len - 1];
    out->len = 0;
    buffer_char(out, last);
}

static void write_outputs_json(Buffer *out, Strings outputs) {
    json_open_array(out, "outputs");
    EACH (output, outputs) {
        json_put_text(out, NULL, *output);
        spill(out);
    }
    json_close_array(out);
}

/* `subject` and `reason` are the names of those members, or NULL to leave one out. */
static void write_tallies_json(Buffer *out, const char *name, const Tallies *tallies,
                               const char *subject, const char *reason) {
    json_open_array(out, name);
    EACH (tally, tallies->all) {
        json_open_object(out, NULL);
        if (subject)
            json_put_text(out, subject, (*tally)->subject);
        if (reason)
            json_put_text(out, reason, (*tally)->reason);
        write_outputs_json(out, (*tally)->outputs);
        json_close_object(out);
    }
    json_close_array(out);
}

static void write_report_json(Buffer *out, const void *result) {
    const Report *report = result;
    json_open_result(out);
    json_put_count(out, "links", report->links);
    json_put_count(out, "probes", report->probes);
    json_put_count(out, "repeated", report->repeated);
    write_tallies_json(out, "dropped", &report->dropped, "library", NULL);
    write_tallies_json(out, "kept", &report->kept, "library", "reason");
    json_open_array(out, "findings");
    EACH (finding, report->findings) {
        json_put_raw(out, NULL, *finding);
        spill(out);
    }
    json_close_array(out);
    write_tallies_json(out, "deferred", &report->deferred, "library", NULL);
    write_tallies_json(out, "unregistered", &report->unregistered, "library", "reason");
    json_put_texts(out, "idle_defers", report->unmatched_defers);
    write_tallies_json(out, "warnings", &report->cautions, NULL, "message");
    write_tallies_json(out, "lto_lost", &report->lto_lost, "flag", "reason");
    write_tallies_json(out, "repeats", &report->repeats, NULL, "reason");
    json_put_count(out, "failed", report->failed);
    json_put_count(out, "dry_runs", report->dry_runs);
    json_put_count(out, "cut_off", report->cut_off);
    json_put_raw(out, "cpu_us", text_format(out->arena, "%.0f", report->own_time));
    json_put_raw(out, "repeat_cpu_us", text_format(out->arena, "%.0f", report->repeat_time));
    json_close_result(out, report->errors);
}

const Format report_formats[] = {{"text", write_report}, {"json", write_report_json}, {0}};
