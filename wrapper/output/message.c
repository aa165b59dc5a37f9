#include "os/environment.h"
#include "os/file.h"
#include "output/output.h"

#include <errno.h>
#include <unistd.h>

void write_message(Buffer *out, Level level, const char *text) {
    static const struct {
        const char *label, *colour;
    } levels[] = {[LEVEL_NOTE] = {"note:", "36"},
                  [LEVEL_WARNING] = {"warning:", "35"},
                  [LEVEL_ERROR] = {"error:", "31"}};
    buffer_add(out, "asneeded: ");
    if (level != LEVEL_PLAIN && out->colour)
        buffer_format(out, "\033[1;%sm%s\033[0m ", levels[level].colour, levels[level].label);
    else if (level != LEVEL_PLAIN)
        buffer_format(out, "%s ", levels[level].label);
    write_visible(out, text);
    buffer_char(out, '\n');
}

void say(Arena *arena, Level level, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = text_vformat(arena, format, args);
    va_end(args);
    Buffer line = {.arena = arena, .colour = environment_wants_colour(STDERR_FILENO)};
    write_message(&line, level, text);
    file_write_all(STDERR_FILENO, line.data, line.len);
}

void say_each(Arena *arena, Level level, Strings texts) {
    EACH (text, texts)
        say(arena, level, "%s", *text);
}

bool emit(Buffer *out) {
    bool written = file_write_all(STDOUT_FILENO, out->data, out->len);
    if (!written)
        say(out->arena, LEVEL_ERROR, "cannot write the output: %s", strerror(errno));
    out->len = 0;
    return written;
}

void show_progress(Arena *arena, size_t done, size_t total) {
    const char *line =
        done == total ? "\r\033[K" : text_format(arena, "\rchecking %zu of %zu files", done, total);
    file_write_all(STDERR_FILENO, line, strlen(line));
}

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
