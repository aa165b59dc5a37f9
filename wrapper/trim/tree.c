#include "trim/tree.h"

#include "base/text.h"
#include "os/file.h"

static TreeFiles files_under(const Map *map, const char *name) {
    const TreeFiles *files = map_get(map, name);
    return files ? *files : (TreeFiles){0};
}

static void file_under(Arena *arena, Map *map, const char *name, TreeFile *file) {
    if (!map_has(map, name))
        map_put(arena, map, name, NEW(arena, TreeFiles));
    PUSH(arena, (TreeFiles *)map_get(map, name), file);
}

static void add_asked_as(TrimTree *tree, TreeFile *file, const char *name) {
    Arena *arena = tree->loader->store.arena;
    if (!name || strings_have(file->asked_as, path_base(name)))
        return;
    PUSH(arena, &file->asked_as, path_base(name));
    file_under(arena, &tree->named, path_base(name), file);
}

static TreeFile *file_of(Arena *scratch, TrimTree *tree, const Binary *binary, const char *path) {
    Arena *arena = tree->loader->store.arena;
    TreeFile *file = map_get(&tree->by_binary, binary_key(scratch, binary));
    if (file && !strings_have(file->places, path))
        PUSH(arena, &file->places, text_copy(arena, path));
    if (file)
        return file;
    file = NEW(arena, TreeFile);
    *file = (TreeFile){binary, binary->stamp, .names = strings_of(arena, text_copy(arena, path))};
    PUSH(arena, &file->places, file->names.at[0]);
    map_put(arena, &tree->by_binary, binary_key(arena, binary), file);
    add_asked_as(tree, file, binary->soname);
    EACH (dependency, binary->dependencies)
        file_under(arena, &tree->users, path_base(dependency->name), file);
    Strings deferred = dlopen_notes_deferred(arena, &binary->dlopen);
    EACH (name, deferred)
        file_under(arena, &tree->users, path_base(*name), file);
    return file;
}

static void add_name(TrimTree *tree, const WalkedFile *walked, const Binary *binary) {
    Store *store = &tree->loader->store;
    Arena *arena = store->arena;
    TreeFile *file = file_of(arena, tree, binary, walked->path);
    if (!file->paths.len) {
        file->relative = walked->relative;
        PUSH(arena, &tree->files, file);
    }
    const char *real = store_real_path(store, walked->path);
    bool is_symlink = file_link_target(arena, walked->path);
    strings_add_once(arena, &file->names, walked->path);
    if (real && is_symlink && walked->named)
        strings_add_once(arena, &file->names, real);
    if (strings_have(file->real_paths, real))
        return;
    PUSH(arena, &file->paths, walked->path);
    /* lib/libz.so -> /usr/lib/libz.so.1 is no reason to edit a file outside the tree. */
    if (real && (walked->named || !is_symlink))
        PUSH(arena, &file->real_paths, real);
}

static void add_place(TrimTree *tree, const char *path) {
    Arena *arena = tree->loader->store.arena;
    map_add(arena, &tree->dirs, path_base(path), NEW(arena, Strings));
    strings_add_once(arena, map_get(&tree->dirs, path_base(path)), path_dir(arena, path));
    const Binary *binary = store_binary(&tree->loader->store, path);
    if (binary && binary_is_dynamic(binary))
        add_asked_as(tree, file_of(arena, tree, binary, path), path);
}

/* Also notes what is wrong with the closure, and adds its files to `loads`. */
static const Closure *load(Arena *scratch, TrimTree *tree, const OtherProcess *process,
                           TreeFiles *loads) {
    Arena *arena = tree->loader->store.arena;
    Search search = search_start(scratch, tree->loader);
    search.library_path = process->library_path;
    const Closure *closure =
        closure_with_deferred(closure_load_by(search, process->path, process->binary));
    const char *problem = closure_problem(scratch, closure);
    if (problem && !strings_have(tree->errors, problem))
        PUSH(arena, &tree->errors, text_copy(arena, problem));
    EACH (loaded, closure->order) {
        Found found = (*loaded)->found;
        if (found.binary)
            PUSH(arena, loads, file_of(scratch, tree, found.binary, found.path));
        if (found.binary && (*loaded)->parent)
            add_asked_as(tree, loads->at[loads->len - 1], (*loaded)->name);
    }
    return closure;
}

static OtherProcess plain_process(const TrimTree *tree, const TreeFile *file, const char *name) {
    return (OtherProcess){NULL, name, file->binary, tree->loader->library_path, NULL};
}

static bool is_asked_for(const TrimTree *tree, const TreeFile *file) {
    EACH (name, file->asked_as)
        if (map_has(&tree->users, *name))
            return true;
    return false;
}

/* Files that nothing asks for come first, so that most of the others need not be loaded at all. */
static void mark_needed(TrimTree *tree, bool asked_for) {
    EACH (entry, tree->files) {
        TreeFile *file = *entry;
        if (file->needed || is_asked_for(tree, file) != asked_for)
            continue;
        Arena scratch = {0};
        OtherProcess process = plain_process(tree, file, file->names.at[0]);
        TreeFiles loads = {0};
        load(&scratch, tree, &process, &loads);
        EACH (member, loads)
            (*member)->needed |= *member != file;
        arena_free(&scratch);
    }
}

static void put_in_order(TrimTree *tree, TreeFile *file, TreeFiles *order) {
    if (file->visit == tree->visits)
        return;
    file->visit = tree->visits;
    EACH (dependency, file->binary->dependencies) {
        TreeFiles libraries = files_under(&tree->named, path_base(dependency->name));
        EACH (library, libraries)
            put_in_order(tree, *library, order);
    }
    if (file->paths.len)
        PUSH(tree->loader->store.arena, order, file);
}

static void add_once(Arena *arena, const TrimTree *tree, TreeFiles *files, TreeFiles more) {
    EACH (file, more) {
        if ((*file)->visit != tree->visits)
            PUSH(arena, files, *file);
        (*file)->visit = tree->visits;
    }
}

static void add_plugins(TrimTree *tree) {
    tree->visits++;
    EACH (file, tree->files) {
        if ((*file)->needed || (*file)->binary->kind != BINARY_LIBRARY)
            continue;
        Arena scratch = {0};
        OtherProcess process = plain_process(tree, *file, (*file)->paths.at[0]);
        TreeFiles loads = {0};
        plugins_add(&tree->plugins, &scratch, load(&scratch, tree, &process, &loads));
        add_once(tree->loader->store.arena, tree, &tree->plugins_load, loads);
        arena_free(&scratch);
    }
}

TrimTree *tree_survey(Loader *loader, Rules *rules, Strings paths) {
    Store *store = &loader->store;
    store->with_symbols = true;
    Walk walk = store_walk(store, paths);
    TrimTree *tree = NEW(store->arena, TrimTree);
    *tree = (TrimTree){loader,
                       rules,
                       .plugins.arena = store->arena,
                       .foreign = walk.foreign,
                       .errors = walk.errors,
                       .stubs_files = walk.stubs_files};
    EACH (walked, walk.files) {
        const Binary *binary = store_binary(store, walked->path);
        tree->static_files += binary->kind == BINARY_STATIC;
        if (binary_is_dynamic(binary))
            add_name(tree, walked, binary);
        add_place(tree, walked->path);
    }
    EACH (alias, walk.aliases)
        add_place(tree, *alias);
    mark_needed(tree, false);
    mark_needed(tree, true);
    add_plugins(tree);

    TreeFiles order = {0};
    tree->visits++;
    EACH (file, tree->files)
        put_in_order(tree, *file, &order);
    tree->files = order;
    return tree;
}

/* Adds the tree's directories that have a library which the closure lacks, or finds elsewhere. */
static bool add_staged_dirs(Arena *scratch, TrimTree *tree, const Closure *closure,
                            Strings *library_path) {
    size_t before = library_path->len;
    EACH (loaded, closure->order) {
        const Strings *dirs = map_get(&tree->dirs, (*loaded)->name);
        Found found = (*loaded)->found;
        if (dirs && !(found.binary && file_of(scratch, tree, found.binary, found.path)->paths.len))
            EACH (dir, *dirs)
                strings_add_once(tree->loader->store.arena, library_path, *dir);
    }
    return library_path->len > before;
}

/*
 * In a DESTDIR, stage/usr/bin/app finds no libfoo, or the last release's in /usr/lib. It will run
 * with stage/usr/lib/libfoo, so that is a process too. Several directories may have a libfoo, and
 * each gets its turn to come first.
 */
static void find_processes(TrimTree *tree, TreeFile *file) {
    Arena *arena = tree->loader->store.arena;
    Arena scratch = {0};
    EACH (name, file->names) {
        RuleSet *set = NEW(arena, RuleSet);
        *set = rules_for_file(arena, tree->rules, *name, file->binary->soname);
        OtherProcess plain = plain_process(tree, file, *name);
        plain.set = set;
        PUSH(arena, &file->processes, plain);

        Strings dirs = {0};
        add_staged_dirs(&scratch, tree, load(&scratch, tree, &plain, &file->loads), &dirs);
        EACH (dir, dirs) {
            OtherProcess staged = {NULL, *name, file->binary, .set = set};
            strings_append(arena, &staged.library_path, plain.library_path);
            PUSH(arena, &staged.library_path, *dir);
            while (add_staged_dirs(&scratch, tree, load(&scratch, tree, &staged, &file->loads),
                                   &staged.library_path))
                continue;
            PUSH(arena, &file->processes, staged);
        }
    }
    arena_free(&scratch);
}

/* Whether each of the user's entries of this name is to go. `verdicts` are by binary_key. */
static bool drops(Arena *arena, const Map *verdicts, const TreeFile *user, const char *name) {
    const Verdicts *own = map_get(verdicts, binary_key(arena, user->binary));
    bool any = false;
    for (size_t i = 0; own && i < own->len; i++) {
        if (!text_equal(path_base(own->at[i].library), name))
            continue;
        if (own->at[i].fate != FATE_DROPPED)
            return false;
        any = true;
    }
    return any;
}

/* Those that need the file by one of its names, and keep that entry. */
static TreeFiles direct_users(Arena *arena, const TrimTree *tree, const TreeFile *file,
                              const Map *verdicts) {
    TreeFiles users = {0};
    EACH (name, file->asked_as) {
        TreeFiles named = files_under(&tree->users, *name);
        EACH (user, named)
            if (!drops(arena, verdicts, *user, *name))
                PUSH(arena, &users, *user);
    }
    return users;
}

void tree_postpone_unused(Arena *scratch, TrimTree *tree, const Map *proposed) {
    TreeFiles unused = {0};
    size_t kept = 0;
    EACH (file, tree->files) {
        if ((*file)->needed && !direct_users(scratch, tree, *file, proposed).len)
            PUSH(scratch, &unused, *file);
        else
            tree->files.at[kept++] = *file;
    }
    while (unused.len)
        tree->files.at[kept++] = unused.at[--unused.len];
}

/* The file, and all that may load it, going by names alone. */
static TreeFiles possible_users(Arena *arena, TrimTree *tree, TreeFile *file, const Map *decided) {
    TreeFiles users = {0};
    tree->visits++;
    add_once(arena, tree, &users, (TreeFiles){&file, 1, 1});
    for (size_t next = 0; next < users.len; next++)
        add_once(arena, tree, &users, direct_users(arena, tree, users.at[next], decided));
    return users;
}

Question tree_question(Arena *arena, TrimTree *tree, TreeFile *file, const Map *decided,
                       TreeFiles *dependents) {
    TreeFiles users = possible_users(arena, tree, file, decided);
    Question question = {.decided = decided, .plugins = &tree->plugins};
    tree->visits++;
    add_once(arena, tree, dependents, tree->plugins_load);
    EACH (user, users) {
        if ((*user)->paths.len && !(*user)->processes.len)
            find_processes(tree, *user);
        add_once(arena, tree, dependents, (*user)->loads);
        EACH (process, (*user)->processes)
            if (process != file->processes.at)
                PUSH(arena, &question.others, *process);
    }
    const Closure *closure = closure_load(arena, tree->loader, file->names.at[0], file->binary);
    question.closure = closure_problem(arena, closure) ? NULL : closure;
    question.set = file->processes.at[0].set;
    return question;
}

static uint64_t digest_add(uint64_t digest, uint64_t value) {
    digest = (digest ^ value) * 0x9e3779b97f4a7c15U;
    return digest ^ digest >> 32;
}

static uint64_t digest_add_text(uint64_t digest, const char *text) {
    return digest_add(digest, text ? hash_text(text) : 0);
}

uint64_t tree_digest(const Binary *binary) {
    uint64_t digest = digest_add(binary->kind, binary->size);
    digest = digest_add_text(digest_add_text(digest, binary->rpath), binary->runpath);
    digest = digest_add_text(digest, binary->soname);
    EACH (dependency, binary->dependencies)
        digest = digest_add_text(digest, dependency->name);
    EACH (name, binary->stubs_files)
        digest = digest_add_text(digest, *name);
    if (binary->symbols)
        EACH (symbol, binary->symbols->all)
            digest = digest_add_text(
                digest_add(digest, (uint64_t)symbol->flags << 32 | symbol->hash), symbol->version);
    return digest;
}

bool tree_is_unchanged(const TrimTree *tree, TreeFile *file, const char *path) {
    Arena scratch = {0};
    const char *stamp = file_stamp(&scratch, path);
    bool unchanged = text_equal(stamp, file->stamp);
    if (stamp && !unchanged) {
        const Binary *now = binary_read(&scratch, path, true);
        unchanged = tree_digest(now) == (file->digest ? file->digest : tree_digest(file->binary));
        if (unchanged)
            file->stamp = text_copy(tree->loader->store.arena, now->stamp);
    }
    arena_free(&scratch);
    return unchanged;
}

const char *tree_find_changed(const TrimTree *tree, TreeFiles dependents, const TreeFile *file) {
    EACH (dependent, dependents)
        EACH (name, (*dependent)->names)
            if (*dependent != file &&
                !tree_is_unchanged(tree, *dependent, store_openable(&tree->loader->store, *name)))
                return *name;
    return NULL;
}
