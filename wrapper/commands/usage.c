#include "commands/usage.h"

#include "base/spelling.h"
#include "commands/commands.h"
#include "host/file.h"
#include "host/sysroot.h"
#include "report/message.h"

static bool set_format(const Usage *usage, const char *value, Options *options, Error *error) {
    Strings formats = text_split(error->arena, usage->formats, " ");
    for (size_t i = 0; i < formats.len; i++) {
        options->format = (Format)i;
        if (text_equal(formats.at[i], value))
            return true;
    }
    return FAIL(error, "unknown format \"%s\"; it can be %s", value,
                strings_join(error->arena, formats, ", "));
}

static bool set_sysroot(const char *value, Options *options, Error *error) {
    const char *real = file_real_path(error->arena, value);
    if (!real || !file_is_directory(real))
        return FAIL(error, "the sysroot %s is not a directory", value);
    options->loader.store.sysroot = text_equal(real, "/") ? NULL : real;
    return true;
}

static bool set_option(const Usage *usage, const char *name, const char *value, Options *options,
                       Error *error) {
    Arena *arena = error->arena;
    if (text_equal(name, "--format"))
        return set_format(usage, value, options, error);
    if (text_equal(name, "--sysroot"))
        return set_sysroot(value, options, error);
    if (text_equal(name, "--rules"))
        PUSH(arena, &options->rule_files, value);
    else if (text_equal(name, "--rule"))
        PUSH(arena, &options->rule_lines, value);
    else if (text_equal(name, "--dir"))
        options->dir = value;
    else if (*value)
        strings_append(arena, &options->loader.library_path, text_split(arena, value, ":;"));
    return true;
}

/* Advances `*index` past the option's value. */
static bool take_option(const Usage *usage, Strings args, size_t *index, Options *options,
                        Error *error) {
    Arena *arena = error->arena;
    const char *word = args.at[*index];
    const char *name = text_slice(arena, word, strcspn(word, "="));
    const char *value = word[strlen(name)] ? word + strlen(name) + 1 : NULL;
    Strings known = text_split(arena, usage->options, " ");
    if (!strings_have(known, name))
        return FAIL(error, "unknown option \"%s\"%s", name, spelling_hint(arena, name, known));
    if (text_equal(name, "--no-ld-cache")) {
        options->loader.ignore_cache = true;
        return !value || FAIL(error, "%s takes no value", name);
    }
    if (!value && ++*index == args.len)
        return FAIL(error, "%s needs a value", name);
    return set_option(usage, name, value ? value : args.at[*index], options, error);
}

bool usage_parse(Arena *arena, const Usage *usage, Strings args, Options *options) {
    *options = (Options){.loader.store.arena = arena};
    Error error = {.arena = arena};
    bool ended = false;
    for (size_t i = 0; i < args.len && !error.message; i++) {
        /* -lz is a library's name, for `why`. */
        if (ended || args.at[i][0] != '-' || args.at[i][1] == 'l') {
            PUSH(arena, &options->operands, args.at[i]);
            ended = ended || usage->takes_command;
        } else if (text_equal(args.at[i], "--")) {
            ended = true;
        } else {
            take_option(usage, args, &i, options, &error);
        }
    }
    if (options->operands.len < usage->fewest || options->operands.len > usage->most)
        error_set(&error, "usage: asneeded %s", usage->synopsis);
    EACH (dir, options->loader.library_path)
        *dir = **dir ? sysroot_place_either(arena, options->loader.store.sysroot, *dir) : ".";
    if (error.message)
        say(arena, LEVEL_ERROR, "%s", error.message);
    return !error.message;
}

int usage_finish(Buffer *out, Strings errors, int code) {
    EACH (error, errors)
        say(out->arena, LEVEL_ERROR, "%s", *error);
    return emit(out) && !errors.len ? code : EXIT_TROUBLE;
}
