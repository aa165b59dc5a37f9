#include "base/text.h"
#include "commands/commands.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/overlay.h"
#include "output/output.h"
#include "rules/rules.h"

#include <unistd.h>

Strings usage_values(const Options *options, const char *name) {
    const Strings *values = map_get(&options->values, name);
    return values ? *values : (Strings){0};
}

const char *usage_value(const Options *options, const char *name) {
    Strings values = usage_values(options, name);
    return values.len ? values.at[values.len - 1] : NULL;
}

static void choose_format(const Format *formats, Options *options, Error *error) {
    const char *wanted = usage_value(options, "--format");
    Strings names = {0};
    for (const Format *format = formats; format->name; format++) {
        if (text_equal(format->name, wanted ? wanted : "text"))
            options->format = format;
        PUSH(error->arena, &names, format->name);
    }
    if (!options->format)
        error_set(error, "unknown format \"%s\"; it can be %s", wanted,
                  strings_join(error->arena, names, ", "));
}

static void stage(Store *store, const char *destdir, Error *error) {
    const char *real = file_real_path(error->arena, destdir);
    const char *root = store->sysroot ? store->sysroot : "/";
    if (!real || !file_is_directory(real))
        error_set(error, "--destdir %s is not a directory", destdir);
    else if (path_is_under(root, real))
        error_set(error, "--destdir %s cannot be overlaid on %s, which is inside it", destdir,
                  root);
    else
        overlay_stage(error->arena, store->sysroot, &store->layers, (Layer){real, root});
}

static void set_up_loader(Options *options, Error *error) {
    Arena *arena = error->arena;
    Loader *loader = &options->loader;
    const char *sysroot = usage_value(options, "--sysroot");
    const char *real = sysroot ? file_real_path(arena, sysroot) : "/";
    if (!real || !file_is_directory(real))
        error_set(error, "the sysroot %s is not a directory", sysroot);
    loader->store.sysroot = text_equal(real, "/") ? NULL : real;
    Strings destdirs = usage_values(options, "--destdir");
    EACH (destdir, destdirs)
        stage(&loader->store, *destdir, error);
    loader->ignore_cache = usage_value(options, "--no-ld-cache");
    Strings lists = usage_values(options, "--library-path");
    EACH (list, lists)
        if (**list)
            strings_append(arena, &loader->library_path, text_split(arena, *list, ":;"));
    EACH (dir, loader->library_path)
        *dir = **dir ? sysroot_place_either(arena, loader->store.sysroot, *dir) : ".";
}

static bool refuse_option(Strings known, const char *name, Error *error) {
    EACH (option, known)
        *option = text_split(error->arena, *option, "=").at[0];
    return FAIL(error, "unknown option \"%s\"%s", name, spelling_hint(error->arena, name, known));
}

/* Advances `*index` past the option's value. */
static bool take_option(const Usage *usage, Strings args, size_t *index, Options *options,
                        Error *error) {
    Arena *arena = error->arena;
    const char *word = args.at[*index];
    const char *name = text_slice(arena, word, strcspn(word, "="));
    const char *value = word[strlen(name)] ? word + strlen(name) + 1 : NULL;
    Strings known = text_split(arena, usage->options, " ");
    if (usage->formats)
        PUSH(arena, &known, "--format=");
    bool is_flag = strings_have(known, name);
    if (!is_flag && !strings_have(known, text_format(arena, "%s=", name)))
        return refuse_option(known, name, error);
    if (is_flag && value)
        return FAIL(error, "%s takes no value", name);
    if (!is_flag && !value && ++*index == args.len)
        return FAIL(error, "%s needs a value", name);
    map_add(arena, &options->values, name, NEW(arena, Strings));
    Strings *values = map_get(&options->values, name);
    PUSH(arena, values, is_flag ? "" : value ? value : args.at[*index]);
    return true;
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
    if (usage->formats)
        choose_format(usage->formats, options, &error);
    set_up_loader(options, &error);
    if (options->operands.len < usage->fewest || options->operands.len > usage->most)
        error_set(&error, "usage: asneeded %s", usage->synopsis);
    if (error.message)
        say(arena, LEVEL_ERROR, "%s", error.message);
    return !error.message;
}

bool usage_read_rules(const Options *options, Rules *rules, Error *error) {
    Arena *arena = error->arena;
    Strings files = usage_values(options, "--rules");
    const char *usual = NULL;
    if (!files.len)
        rules_add_usual(rules, &usual, error);
    EACH (file, files)
        if (**file && !error->message)
            rules_add_file(rules, *file, true, error);
    const char *lines = strings_join(arena, usage_values(options, "--rule"), "\n");
    if (*lines && !error->message)
        rules_add_text(rules, "--rule", (Bytes){lines, strlen(lines)}, error);
    return !error->message;
}

bool usage_add_rules(Arena *arena, const Options *options, Rules *rules) {
    Error error = {.arena = arena};
    if (!usage_read_rules(options, rules, &error))
        say(arena, LEVEL_ERROR, "%s", error.message);
    return !error.message;
}

int usage_finish(Arena *arena, const Options *options, const void *result, Strings errors,
                 int code) {
    Buffer out = {.arena = arena,
                  .renames = options->renames,
                  .colour = environment_wants_colour(STDOUT_FILENO)};
    if (result)
        options->format->write(&out, result);
    EACH (error, errors)
        say(arena, LEVEL_ERROR, "%s", rename_paths(arena, options->renames, *error));
    return emit(&out) && !errors.len ? code : EXIT_TROUBLE;
}
