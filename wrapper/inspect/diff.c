#include "inspect/diff.h"

#include "os/file.h"
#include "rules/pattern.h"

#include <stdlib.h>

bool transition_is_change(Transition transition) {
    return !text_equal(transition.old, transition.new);
}

/* A damaged file is listed too, so that its counterpart does not pass for added or removed. */
static DiffFiles list_members(Store *store, const char *path, Diff *diff) {
    Arena *arena = store->arena;
    Walk walk = store_walk(store, strings_of(arena, path));
    EACH (error, walk.errors)
        strings_add_once(arena, &diff->errors, *error);
    strings_append(arena, &diff->foreign, walk.foreign);
    DiffFiles members = {0};
    EACH (file, walk.files) {
        const Binary *binary = store_binary(store, file->path);
        bool unjudgeable = binary_is_unjudgeable(binary, file->named);
        if (unjudgeable || file->named || binary_is_dynamic(binary) ||
            binary->kind == BINARY_STATIC)
            PUSH(arena, &members,
                 (DiffFile){file->named ? file->path : file->relative, unjudgeable ? NULL : binary,
                            NULL});
    }
    return members;
}

static Strings only_in(Arena *arena, Strings ours, Strings theirs) {
    Map seen = {0};
    EACH (name, theirs)
        map_add(arena, &seen, *name, NULL);
    Strings only = {0};
    EACH (name, ours)
        if (map_add(arena, &seen, *name, NULL))
            PUSH(arena, &only, *name);
    return only;
}

/* A version with no number, such as GLIBC_PRIVATE, is a family of its own. */
static const char **find_family(Strings versions, const char *version) {
    EACH (other, versions)
        if (text_equal(*other, version) || version_same_family(*other, version))
            return other;
    return NULL;
}

static Strings newest_versions(Arena *arena, const Binary *binary) {
    Strings all = {0};
    EACH (need, binary->versions.needs)
        PUSH(arena, &all, need->version);
    EACH (entry, binary->dlopen.entries)
        strings_append(arena, &all, entry->versions);
    Strings newest = {0};
    EACH (name, all) {
        const char *version = version_as_release(*name);
        const char **known = find_family(newest, version);
        if (!known)
            PUSH(arena, &newest, version);
        else if (version_is_newer(version, *known))
            *known = version;
    }
    strings_sort(newest);
    return newest;
}

static void compare_versions(Arena *arena, const Binary *old, const Binary *new, FileDiff *file) {
    Strings before = newest_versions(arena, old);
    Strings after = newest_versions(arena, new);
    EACH (version, after) {
        const char **was = find_family(before, *version);
        if (!was || !text_equal(*was, *version))
            PUSH(arena, &file->versions, (Transition){was ? *was : NULL, *version});
    }
    EACH (version, before)
        if (!find_family(after, *version))
            PUSH(arena, &file->versions, (Transition){*version, NULL});
}

static void compare(Arena *arena, const DiffFile *old, const DiffFile *new, Diff *diff) {
    if (!old->binary || !new->binary)
        return;
    Strings old_needed = binary_needed(arena, old->binary);
    Strings new_needed = binary_needed(arena, new->binary);
    Strings old_deferred = dlopen_notes_deferred(arena, &old->binary->dlopen);
    Strings new_deferred = dlopen_notes_deferred(arena, &new->binary->dlopen);
    FileDiff file = {
        .file = {old->name, new->name},
        .gained = only_in(arena, new_needed, old_needed),
        .lost = only_in(arena, old_needed, new_needed),
        .gained_deferred = only_in(arena, new_deferred, old_deferred),
        .lost_deferred = only_in(arena, old_deferred, new_deferred),
        .rpath = {old->binary->rpath, new->binary->rpath},
        .runpath = {old->binary->runpath, new->binary->runpath},
    };
    compare_versions(arena, old->binary, new->binary, &file);
    diff->compared += binary_is_dynamic(old->binary) || binary_is_dynamic(new->binary);
    if (file.gained.len || file.lost.len || file.gained_deferred.len || file.lost_deferred.len ||
        file.versions.len || transition_is_change(file.rpath) || transition_is_change(file.runpath))
        PUSH(arena, &diff->files, file);
}

static int compare_names(const void *a, const void *b) {
    Transition first = ((const FileDiff *)a)->file;
    Transition second = ((const FileDiff *)b)->file;
    return strcmp(first.new ? first.new : first.old, second.new ? second.new : second.old);
}

Diff diff_paths(Store *store, const char *old, const char *new) {
    static const Binary nothing = {.kind = BINARY_STATIC};
    static const DiffFile absent = {NULL, &nothing, NULL};
    Arena *arena = store->arena;
    Diff diff = {0};
    DiffFiles before = list_members(store, old, &diff);
    DiffFiles after = list_members(store, new, &diff);
    if (!file_exists(old) || !file_exists(new))
        return diff;
    if (file_is_directory(old) != file_is_directory(new)) {
        PUSH(arena, &diff.errors,
             text_format(arena, "of %s and %s, only one is a directory or an archive", old, new));
        return diff;
    }
    if (file_is_directory(old))
        diff_files_pair(arena, before, after);
    else if (before.len && after.len)
        diff_files_join(before.at, after.at);
    EACH (member, after)
        compare(arena, member->partner ? member->partner : &absent, member, &diff);
    EACH (member, before)
        if (!member->partner)
            compare(arena, member, &absent, &diff);
    if (diff.files.len > 1)
        qsort(diff.files.at, diff.files.len, sizeof *diff.files.at, compare_names);
    return diff;
}
