#include "base/json.h"

#include <limits.h>

json_object *json_parse(Bytes text, Error *error) {
    json_tokener *tokener = text.len < INT_MAX ? json_tokener_new() : NULL;
    if (!tokener) {
        error_set(error, "is too large for the memory");
        return NULL;
    }
    /* Editors on Windows save a byte order mark, which RFC 8259 lets a reader ignore. */
    if (text_after(text.data, "\xef\xbb\xbf"))
        text = (Bytes){text.data + 3, text.len - 3};
    /* Not JSON_TOKENER_STRICT, with which json-c 0.18 rejects all text that is not ASCII. */
    json_object *object = json_tokener_parse_ex(tokener, text.data, (int)text.len);
    enum json_tokener_error cause = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (cause == json_tokener_continue)
        error_set(error, text.len ? "ends before its JSON does" : "is empty");
    else if (cause != json_tokener_success)
        error_set(error, "is not JSON: %s at byte %zu", json_tokener_error_desc(cause), end + 1);
    else if (end < text.len)
        error_set(error, "is not JSON: there is more than one value, at byte %zu", end + 1);
    else if (!json_object_is_type(object, json_type_object))
        error_set(error, "is not a JSON object");
    else
        return object;
    json_object_put(object);
    return NULL;
}

json_object *json_member(const json_object *object, const char *key, json_type type) {
    json_object *member = NULL;
    json_object_object_get_ex(object, key, &member);
    return json_object_is_type(member, type) ? member : NULL;
}

const char *json_text(Arena *arena, const json_object *object, const char *key) {
    json_object *member = json_member(object, key, json_type_string);
    return member ? text_copy(arena, json_object_get_string(member)) : NULL;
}

bool json_texts(Arena *arena, const json_object *object, const char *key, Strings *texts) {
    const json_object *array = json_member(object, key, json_type_array);
    for (size_t i = 0; array && i < json_object_array_length(array); i++) {
        json_object *element = json_object_array_get_idx(array, i);
        if (!json_object_is_type(element, json_type_string))
            return false;
        PUSH(arena, texts, text_copy(arena, json_object_get_string(element)));
    }
    return array;
}
