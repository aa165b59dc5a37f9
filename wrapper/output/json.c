#include "output/json.h"

#include "output/output.h"

#include <inttypes.h>

static void start_value(Buffer *out, const char *key) {
    if (out->len && !strchr("[{\n", out->data[out->len - 1]))
        buffer_char(out, ',');
    if (key) {
        write_json_string(out, key);
        buffer_char(out, ':');
    }
}

void json_put_raw(Buffer *out, const char *key, const char *json) {
    start_value(out, key);
    buffer_add(out, json);
}

void json_open_object(Buffer *out, const char *key) {
    json_put_raw(out, key, "{");
}

void json_close_object(Buffer *out) {
    buffer_char(out, '}');
}

void json_open_array(Buffer *out, const char *key) {
    json_put_raw(out, key, "[");
}

void json_close_array(Buffer *out) {
    buffer_char(out, ']');
}

void json_put_text(Buffer *out, const char *key, const char *text) {
    start_value(out, key);
    write_json_string(out, text);
}

void json_put_texts(Buffer *out, const char *key, Strings texts) {
    json_open_array(out, key);
    EACH (text, texts)
        json_put_text(out, NULL, *text);
    json_close_array(out);
}

void json_put_texts_if_any(Buffer *out, const char *key, Strings texts) {
    if (texts.len)
        json_put_texts(out, key, texts);
}

void json_put_number(Buffer *out, const char *key, int64_t number) {
    start_value(out, key);
    buffer_format(out, "%" PRId64, number);
}

void json_put_count(Buffer *out, const char *key, uint64_t count) {
    start_value(out, key);
    buffer_format(out, "%" PRIu64, count);
}

void json_put_flag(Buffer *out, const char *key, bool flag) {
    json_put_raw(out, key, flag ? "true" : "false");
}

void json_open_result(Buffer *out) {
    json_open_object(out, NULL);
    json_put_number(out, "version", 1);
}

void json_close_result(Buffer *out, Strings errors) {
    json_put_texts_if_any(out, "errors", errors);
    json_close_object(out);
    buffer_char(out, '\n');
}
