#include "check/operands.h"

#include "check/archives.h"
#include "check/roots.h"

static void name_each(Arena *arena, const Archives *archives, Strings texts) {
    EACH (text, texts)
        *text = archives_name_members(arena, archives, *text);
}

/* The scratch directory means nothing to the user, and differs from run to run. */
static void name_members(Arena *arena, const Archives *archives, Audit *audit) {
    EACH (finding, audit->findings) {
        const char **texts[] = {&finding->file, &finding->library_path, &finding->predicate,
                                &finding->advice};
        for (size_t i = 0; i < COUNT(texts); i++)
            *texts[i] = archives_name_members(arena, archives, *texts[i]);
        name_each(arena, archives, finding->chain);
        name_each(arena, archives, finding->notes);
    }
    EACH (file, audit->walk.files)
        file->path = archives_name_members(arena, archives, file->path);
    name_each(arena, archives, audit->walk.foreign);
    name_each(arena, archives, audit->other_machine);
    name_each(arena, archives, audit->errors);
}

static void audit_files(Audit *audit, Strings paths, Strings *remarks) {
    Store *store = &audit->loader->store;
    Walk walk = audit_tree(audit, (AuditedTree){paths, .layers = store->layers});
    const char *root =
        store->sysroot || store->layers.len ? NULL : roots_with_loader(store->arena, &walk, paths);
    if (root)
        PUSH(store->arena, remarks,
             text_format(store->arena,
                         "%s has a loader of its own, but is judged with this machine's libraries; "
                         "if it is a root directory, add --sysroot %s",
                         root, root));
}

static void audit_archive(Audit *audit, const Archives *archives, const Unpacked *archive,
                          Strings *remarks) {
    Store *store = &audit->loader->store;
    Strings paths = strings_of(store->arena, archive->dir);
    Walk walk = audit_tree(audit, (AuditedTree){paths, archives_layers(archives, archive, store),
                                                archive->rules, archive->kind == PACKAGE_WHEEL});
    if (archive->kind == PACKAGE_TAR && !store->sysroot &&
        roots_with_loader(store->arena, &walk, paths))
        PUSH(store->arena, remarks,
             text_format(store->arena,
                         "%s has a loader of its own, but may take libraries from this machine; if "
                         "it is a root directory, give an empty directory as --sysroot",
                         archive->path));
}

void operands_audit(Audit *audit, Strings operands, const char *conda_prefix, Strings *remarks) {
    Arena *arena = audit->loader->store.arena;
    audit_files(audit, operands, remarks);
    Archives archives = archives_unpack(&audit->loader->store, audit->archives, conda_prefix);
    strings_append(arena, remarks, archives.remarks);
    strings_append(arena, &audit->errors, archives.errors);
    audit->unjudged += archives.errors.len;
    EACH (archive, archives.all)
        audit_archive(audit, &archives, archive, remarks);
    audit_finish(audit, strings_summary(arena, operands, 1));
    if (archives.all.len)
        name_members(arena, &archives, audit);
}
