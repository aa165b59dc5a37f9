/*
 * The JSON writer. Each function adds one value, after a comma if one is due. `key` names the value
 * inside an object, and is NULL inside an array or at the top.
 */
#ifndef ASNEEDED_OUTPUT_JSON_H
#define ASNEEDED_OUTPUT_JSON_H

#include "base/text.h"

#include <stdint.h>

void json_open_object(Buffer *out, const char *key);
void json_close_object(Buffer *out);
void json_open_array(Buffer *out, const char *key);
void json_close_array(Buffer *out);

/* A NULL text is written as null, and a byte that is not UTF-8 as the text \xNN. */
void json_put_text(Buffer *out, const char *key, const char *text);
void json_put_texts(Buffer *out, const char *key, Strings texts);
void json_put_number(Buffer *out, const char *key, int64_t number);
void json_put_count(Buffer *out, const char *key, uint64_t count);
void json_put_flag(Buffer *out, const char *key, bool flag);

/* Leaves the member out if the list is empty. */
void json_put_texts_if_any(Buffer *out, const char *key, Strings texts);

/* `json` must be a valid JSON value already. */
void json_put_raw(Buffer *out, const char *key, const char *json);

/* A command's result is an object that starts with "version", and ends with "errors" if any. */
void json_open_result(Buffer *out);
void json_close_result(Buffer *out, Strings errors);

#endif
