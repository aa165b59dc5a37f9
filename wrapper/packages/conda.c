#include "base/json.h"
#include "base/text.h"
#include "os/file.h"
#include "os/process.h"
#include "packages/owners.h"

#include <errno.h>
#include <fnmatch.h>

enum { LARGEST_RECORD = 256 << 20 };

typedef struct {
    Package package;
    const char *problem;
} CondaRecord;

static void take_specs(Arena *arena, const json_object *record, const char *key, Strings *specs,
                       Error *error) {
    if (json_object_object_get(record, key) && !json_texts(arena, record, key, specs))
        error_set(error, "has \"%s\" that are not a list of packages", key);
}

/* As in "extra_depends": {"gpu": ["cuda-cudart"]}. */
static void take_extras(Arena *arena, const json_object *record, Strings *specs, Error *error) {
    json_object *extras = json_member(record, "extra_depends", json_type_object);
    if (!extras) {
        if (json_object_object_get(record, "extra_depends"))
            error_set(error, "has \"extra_depends\" that are not lists of packages");
        return;
    }
    json_object_iter extra;
    json_object_object_foreachC(extras, extra) {
        take_specs(arena, extras, extra.key, specs, error);
    }
}

const char *conda_glibc_floor(const char *index, Error *error) {
    Arena *arena = error->arena;
    Bytes text = {0};
    Strings depends = {0};
    json_object *record =
        file_read(arena, index, LARGEST_RECORD, &text, error) ? json_parse(text, error) : NULL;
    if (record)
        take_specs(arena, record, "depends", &depends, error);
    json_object_put(record);
    return spec_glibc_floor(arena, depends);
}

bool conda_parse_record(Arena *arena, Bytes text, Package *package, Error *error) {
    json_object *record = json_parse(text, error);
    if (!record)
        return false;
    package->name = json_text(arena, record, "name");
    if (!package->name)
        error_set(error, "has no \"name\"");
    if (!json_texts(arena, record, "files", &package->files))
        error_set(error, "has no list of \"files\"");
    package->version = json_text(arena, record, "version");
    take_specs(arena, record, "depends", &package->depends, error);
    take_specs(arena, record, "constrains", &package->optional, error);
    take_extras(arena, record, &package->optional, error);
    json_object_put(record);
    return !error->message;
}

static void read_record(Arena *arena, void *readings, size_t index) {
    CondaRecord *reading = (CondaRecord *)readings + index;
    Arena scratch = {0};
    Error error = {.arena = arena};
    Bytes text;
    if (file_read(&scratch, reading->package.record, LARGEST_RECORD, &text, &error))
        conda_parse_record(arena, text, &reading->package, &error);
    reading->problem = error.message;
    arena_free(&scratch);
}

Packages conda_read(Arena *arena, const char *dir, Strings *errors) {
    Strings names = {0};
    if (!file_list(arena, dir, &names))
        PUSH(arena, errors, text_format(arena, "%s cannot be read: %s", dir, strerror(errno)));
    VEC(CondaRecord) readings = {0};
    EACH (name, names)
        if (fnmatch("*-*-*.json", *name, FNM_PERIOD) == 0)
            PUSH(arena, &readings, (CondaRecord){.package.record = path_join(arena, dir, *name)});
    parallel_for(arena, readings.len, read_record, readings.at);
    Packages packages = {0};
    EACH (reading, readings)
        if (reading->problem)
            PUSH(arena, errors,
                 text_format(arena, "the package record %s %s", reading->package.record,
                             reading->problem));
        else
            PUSH(arena, &packages, &reading->package);
    return packages;
}
