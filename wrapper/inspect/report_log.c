#include "inspect/report.h"

#include <errno.h>
#include <stdio.h>

/* A link of 100,000 objects makes a line of a few MiB. */
enum { LONGEST_LINE = 64 << 20 };

/* Lines with one kind of fault. A file that is no log at all gets one message. */
typedef struct {
    size_t count, first;
    const char *cause; /* of the first */
} BadLines;

typedef struct {
    LogReader *reader;
    size_t number;
    BadLines cut_off, foreign;
} Progress;

static void add_bad_line(Progress *progress, BadLines *lines, const char *cause) {
    if (lines->count++)
        return;
    lines->first = progress->number;
    lines->cause = text_copy(progress->reader->arena, cause);
}

static void describe_bad_lines(Arena *arena, const char *path, BadLines lines, Strings *messages) {
    if (!lines.count)
        return;
    const char *others =
        lines.count > 1 ? text_format(arena, "; %zu lines are left out in all", lines.count) : "";
    PUSH(arena, messages,
         text_format(arena, "%s:%zu: the line %s%s", path, lines.first, lines.cause, others));
}

static bool starts_like_record(Bytes line) {
    static const char start[] = "{\"version\":";
    return memcmp(line.data, start, line.len < strlen(start) ? line.len : strlen(start)) == 0;
}

static void check_record(const json_object *record, Error *error) {
    const json_object *version = json_member(record, "version", json_type_int);
    if (!version || !json_member(record, "kind", json_type_string))
        error_set(error, "is not a record of ASNEEDED_LOG");
    else if (json_object_get_int(version) != 1)
        error_set(error, "has version %d, and only version 1 is known",
                  json_object_get_int(version));
}

static void read_line(Progress *progress, Bytes line) {
    Arena scratch = {0};
    Error error = {.arena = &scratch};
    json_object *record = json_parse(line, &error);
    if (record)
        check_record(record, &error);
    if (!error.message)
        progress->reader->visit(progress->reader->visitor, &scratch, record);
    else if (!record && starts_like_record(line))
        add_bad_line(progress, &progress->cut_off, "is cut off, and is left out");
    else
        add_bad_line(progress, &progress->foreign, error.message);
    json_object_put(record);
    arena_free(&scratch);
}

/* Without what an editor or a download adds: a byte order mark, and a carriage return. */
static Bytes trim_line(char *text, size_t len) {
    while (len && (text[len - 1] == '\n' || text[len - 1] == '\r'))
        text[--len] = '\0';
    size_t mark = text_after(text, "\xef\xbb\xbf") ? 3 : 0;
    return (Bytes){text + mark, len - mark};
}

static void end_line(Progress *progress, Buffer *text) {
    Bytes line = trim_line(text->data, text->len);
    progress->number++;
    if (line.len)
        read_line(progress, line);
    text->len = 0;
}

/* False if a line is too long. Nothing more is read then, since the file may have no end. */
static bool read_lines(Progress *progress, FILE *file) {
    Arena scratch = {0};
    Buffer text = {.arena = &scratch};
    char block[1 << 14];
    bool fits = true;
    for (size_t len = 0; fits && (len = fread(block, 1, sizeof block, file));) {
        for (const char *at = block; fits && at < block + len;) {
            const char *newline = memchr(at, '\n', (size_t)(block + len - at));
            size_t part = (size_t)((newline ? newline + 1 : block + len) - at);
            fits = text.len + part <= LONGEST_LINE;
            if (fits)
                buffer_bytes(&text, at, part);
            if (fits && newline)
                end_line(progress, &text);
            at += part;
        }
    }
    if (fits && text.len)
        end_line(progress, &text);
    arena_free(&scratch);
    return fits;
}

void log_read(LogReader *reader, const char *path) {
    Arena *arena = reader->arena;
    Progress progress = {.reader = reader};
    FILE *file = fopen(path, "re");
    if (file && !read_lines(&progress, file))
        PUSH(arena, &reader->errors,
             text_format(arena,
                         "%s:%zu: the line is past the limit of %d MiB, and the rest is not read",
                         path, progress.number + 1, LONGEST_LINE >> 20));
    else if (!file || ferror(file))
        PUSH(arena, &reader->errors,
             text_format(arena, "%s cannot be read: %s", path, strerror(errno)));
    if (file)
        fclose(file);
    reader->cut_off += progress.cut_off.count;
    describe_bad_lines(arena, path, progress.cut_off, &reader->warnings);
    describe_bad_lines(arena, path, progress.foreign, &reader->errors);
}
