#include "inspect/diff.h"
#include "output/json.h"
#include "output/output.h"

static const char *status_of(const FileDiff *file) {
    return !file->file.old ? "added" : !file->file.new ? "removed" : "changed";
}

static const char *name_of(const FileDiff *file) {
    return file->file.new ? file->file.new : file->file.old;
}

static const char *side(const char *text) {
    return !text ? "(none)" : *text ? text : "(empty)";
}

static void write_transition(Buffer *out, const char *label, Transition transition) {
    if (transition_is_change(transition))
        write_linef(out, "  %s: %s -> %s", label, side(transition.old), side(transition.new));
}

static void write_file(Buffer *out, const FileDiff *file) {
    if (!file->file.old || !file->file.new)
        write_linef(out, "%s (%s)", name_of(file), status_of(file));
    else if (transition_is_change(file->file))
        write_linef(out, "%s -> %s", file->file.old, file->file.new);
    else
        write_linef(out, "%s", name_of(file));
    EACH (name, file->gained)
        write_linef(out, "  + %s", *name);
    EACH (name, file->gained_deferred)
        write_linef(out, "  + %s (deferred)", *name);
    EACH (name, file->lost)
        write_linef(out, "  - %s", *name);
    EACH (name, file->lost_deferred)
        write_linef(out, "  - %s (deferred)", *name);
    write_transition(out, "RPATH", file->rpath);
    write_transition(out, "RUNPATH", file->runpath);
    EACH (version, file->versions)
        write_transition(out, "newest version", *version);
}

static void write_diff(Buffer *out, const void *result) {
    const Diff *diff = result;
    EACH (file, diff->files)
        write_file(out, file);
    if (diff->compared || !diff->errors.len)
        write_linef(out, "%zu file%s compared: %zu differ%s", diff->compared,
                    text_plural(diff->compared), diff->files.len, diff->files.len == 1 ? "s" : "");
    write_foreign(out, diff->foreign);
}

static void write_transition_json(Buffer *out, const char *key, Transition transition) {
    if (!transition_is_change(transition)) {
        json_put_text(out, key, NULL);
        return;
    }
    json_open_object(out, key);
    json_put_text(out, "old", transition.old);
    json_put_text(out, "new", transition.new);
    json_close_object(out);
}

/* A second member says which of them are deferred, if any are. */
static void write_libraries_json(Buffer *out, const char *key, Strings needed, Strings deferred) {
    Strings all = {0};
    strings_append(out->arena, &all, needed);
    strings_append(out->arena, &all, deferred);
    json_put_texts(out, key, all);
    json_put_texts_if_any(out, text_concat(out->arena, key, "_deferred"), deferred);
}

static void write_file_json(Buffer *out, const FileDiff *file) {
    json_open_object(out, NULL);
    json_put_text(out, "file", name_of(file));
    write_libraries_json(out, "gained", file->gained, file->gained_deferred);
    write_libraries_json(out, "lost", file->lost, file->lost_deferred);
    json_put_text(out, "status", status_of(file));
    json_put_text(out, "old_file", file->file.old);
    write_transition_json(out, "rpath", file->rpath);
    write_transition_json(out, "runpath", file->runpath);
    json_open_array(out, "versions");
    EACH (version, file->versions)
        write_transition_json(out, NULL, *version);
    json_close_array(out);
    json_close_object(out);
}

static void write_diff_json(Buffer *out, const void *result) {
    const Diff *diff = result;
    json_open_result(out);
    json_open_array(out, "files");
    EACH (file, diff->files)
        write_file_json(out, file);
    json_close_array(out);
    json_put_count(out, "compared", diff->compared);
    json_put_texts_if_any(out, "not_judged", diff->foreign);
    json_close_result(out, diff->errors);
}

const Format diff_formats[] = {{"text", write_diff}, {"json", write_diff_json}, {0}};
