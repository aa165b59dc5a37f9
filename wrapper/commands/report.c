#include "inspect/report.h"
#include "commands/commands.h"
#include "commands/usage.h"
#include "output/message.h"

int command_report(Arena *arena, Strings args) {
    static const Usage usage = {"report LOG...", "", report_formats, 1, SIZE_MAX, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Report report = report_from_logs(arena, options.operands);
    EACH (warning, report.warnings)
        say(arena, LEVEL_WARNING, "%s", *warning);
    /* "No library was dropped" is not true of a log that could not be read. */
    bool unread = report.errors.len && !report.links && !report.probes;
    return usage_finish(arena, &options, unread ? NULL : &report, report.errors, 0);
}
