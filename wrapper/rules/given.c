/*
 * What `run` is given with --rules and --rule has to reach every wrapper of the build, in any
 * directory. ASNEEDED_RULES names the first file. The rest is in the variables
 * ASNEEDED_ADDED_RULES_1, _2 and so on, each of which holds either the path of a file, or a name
 * for messages, a directory for relative paths and the text of some rules, parted by newlines.
 */
#include "base/text.h"
#include "os/file.h"
#include "rules/rules.h"

/* Linux allows a variable 128 KiB. */
enum { LONGEST_TEXT = 100 << 10 };

static const char *variable_name(Arena *arena, size_t number) {
    char *name = text_place(arena, "ASNEEDED_ADDED_RULES", number);
    *strchr(name, ':') = '_';
    return name;
}

Strings rules_added(Arena *arena) {
    Strings values = {0};
    for (const char *value = NULL;
         (value = environment_value(variable_name(arena, values.len + 1)));)
        PUSH(arena, &values, value);
    return values;
}

static bool add_value(Rules *rules, const char *value, Error *error) {
    const char *dir = strchr(value, '\n');
    const char *text = dir ? strchr(dir + 1, '\n') : NULL;
    if (!text)
        return rules_add_file(rules, value, false, error);
    return rules_add_text_in(rules, text_slice(error->arena, value, (size_t)(dir - value)),
                             text_slice(error->arena, dir + 1, (size_t)(text - dir - 1)),
                             (Bytes){text + 1, strlen(text + 1)}, error);
}

bool rules_add_usual(Rules *rules, const char **file, Error *error) {
    *file = rules_locate(error->arena, error);
    bool added = !error->message && (!*file || rules_add_file(rules, *file, false, error));
    Strings values = rules_added(error->arena);
    EACH (value, values)
        added = added && add_value(rules, *value, error);
    return added;
}

static const char *value_for_text(const char *name, Bytes text, Error *error) {
    const char *dir = file_absolute(error->arena, ".");
    if (text.len > LONGEST_TEXT || strlen(text.data) != text.len || strchr(dir, '\n'))
        error_set(error, "the rules of %s cannot be passed on to a build; put them in a file",
                  name);
    return text_format(error->arena, "%s\n%s\n%s", name, path_clean(error->arena, dir), text.data);
}

/* A pipe can be read only once, and a descriptor is not every wrapper's to read. */
static const char *value_for_file(const char *path, Error *error) {
    if (!file_exists(path) || (file_is_regular(path) && !file_is_stream_name(path)))
        return file_absolute(error->arena, path);
    Error cause = {.arena = error->arena};
    Bytes text = {"", 0};
    if (!file_read_stream(error->arena, path, LONGEST_TEXT, &text, &cause))
        error_set(error, "the rules file %s %s", path, cause.message);
    return value_for_text(path, error->message ? (Bytes){"", 0} : text, error);
}

bool rules_pass_on(Strings files, Strings lines, Variables *variables, Error *error) {
    Arena *arena = error->arena;
    Strings inherited = rules_added(arena);
    Strings values = {0};
    if (!files.len)
        strings_append(arena, &values, inherited);
    EACH (file, files)
        if (**file && !text_equal(*file, "/dev/null"))
            PUSH(arena, &values, value_for_file(*file, error));
    if (files.len) {
        bool named = values.len && !strchr(values.at[0], '\n');
        PUSH(arena, variables, (Variable){"ASNEEDED_RULES", named ? values.at[0] : ""});
        values = strings_after(values, named);
    }
    const char *text = strings_join(arena, lines, "\n");
    const char *last = *text ? value_for_text("--rule", (Bytes){text, strlen(text)}, error) : NULL;
    size_t count = 0;
    EACH (value, values)
        PUSH(arena, variables, (Variable){variable_name(arena, ++count), *value});
    if (last && !(values.len && text_equal(values.at[values.len - 1], last)))
        PUSH(arena, variables, (Variable){variable_name(arena, ++count), last});
    while (count < inherited.len)
        PUSH(arena, variables, (Variable){variable_name(arena, ++count), ""});
    return !error->message;
}
