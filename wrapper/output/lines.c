#include "output/lines.h"

#include "output/escape.h"

const char *describe_size(Arena *arena, uint64_t bytes) {
    if (bytes < 999500)
        return text_format(arena, "%.0f kB", (double)bytes / 1e3);
    return text_format(arena, "%.*f MB", bytes < 9950000, (double)bytes / 1e6);
}

void write_linef(Buffer *out, const char *format, ...) {
    va_list args;
    va_start(args, format);
    write_visible(out, text_vformat(out->arena, format, args));
    va_end(args);
    buffer_char(out, '\n');
}

void write_foreign(Buffer *out, Strings files) {
    if (files.len)
        write_linef(out, "%zu not judged, being Mach-O or package archives: %s", files.len,
                    strings_summary(out->arena, files, 1));
}
