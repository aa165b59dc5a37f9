/* Reading JSON. What json-c has parsed is the caller's to release, with json_object_put. */
#ifndef ASNEEDED_BASE_JSON_H
#define ASNEEDED_BASE_JSON_H

#include "base/text.h"

#include <json.h>

/* The one object that `text` holds. Otherwise NULL, with the cause in `error`: "is not JSON...". */
json_object *json_parse(Bytes text, Error *error);

/* NULL unless `object`, which may be anything, has this member with this type. */
json_object *json_member(const json_object *object, const char *key, json_type type);

/* A copy of that member if it is a string, or NULL. */
const char *json_text(Arena *arena, const json_object *object, const char *key);

/* Adds copies of the member's elements. False unless it is an array of strings. */
bool json_texts(Arena *arena, const json_object *object, const char *key, Strings *texts);

#endif
