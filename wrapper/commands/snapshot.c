#include "inspect/snapshot.h"
#include "base/path.h"
#include "commands/commands.h"
#include "commands/usage.h"
#include "os/file.h"

int command_snapshot(Arena *arena, Strings args) {
    static const Usage usage = {"snapshot PATH...", "", NULL, 1, SIZE_MAX, false};
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Store *store = &options.loader.store;
    Walk walk = store_walk(store, options.operands);

    Snapshot snapshot = {0};
    EACH (file, walk.files) {
        const Binary *binary = store_binary(store, file->path);
        if (binary_is_dynamic(binary))
            PUSH(arena, &snapshot,
                 (SnapshotEntry){path_clean(arena, file_absolute(arena, file->path)),
                                 file->relative, binary_needed(arena, binary),
                                 dlopen_notes_deferred(arena, &binary->dlopen)});
    }
    options.format = &snapshot_format;
    return usage_finish(arena, &options, &snapshot, walk.errors, 0);
}
