#include "link/inputs.h"

#include "base/text.h"
#include "loader/loader.h"
#include "os/environment.h"
#include "os/file.h"
#include "rules/pattern.h"

enum { MOST_SCRIPTS_AN_ITEM = 64 };

typedef struct {
    Arena *arena;
    Store *store;
    const Hints *hints;
    const char *sysroot; /* "" if there is none */
    Strings line_dirs, environment_dirs;
    size_t driver_dirs; /* the first so many of line_dirs are from -L, and the rest from -Wl,-L */
    Map reported;       /* a file's name to the first path that has it */
    Map seen;           /* paths that are inputs already */
    size_t scripts;
    Inputs *inputs;
} Resolver;

bool input_may_be_shared(const Input *input) {
    return input->kind == INPUT_SHARED ||
           (input->kind == INPUT_UNKNOWN && input->item && !input->item->state.only_static);
}

static Strings file_names(Arena *arena, const Input *input) {
    Strings files = strings_of(arena, input->name);
    if (input->path)
        strings_add_once(arena, &files, path_base(input->path));
    /* The name of a linker script speaks for the libraries in it. */
    if (input->item && input->item->role == ROLE_LIBRARY && !input->optional &&
        input->item->value[0] != ':')
        strings_add_once(arena, &files, text_format(arena, "lib%s.so", input->item->value));
    return files;
}

Strings input_names(Arena *arena, const Input *input) {
    Strings files = file_names(arena, input);
    Strings names = {0};
    EACH (file, files)
        strings_append(arena, &names, library_names(arena, *file));
    return names;
}

/* Linkers pass over a library for another machine. */
static bool is_usable(const Resolver *resolver, const char *path) {
    const char *output = resolver->hints->output;
    if (output && text_equal(path_base(path), path_base(output)) && file_is_same(path, output))
        return false;
    const Binary *binary = store_binary(resolver->store, path);
    return binary && binary->kind != BINARY_UNREADABLE &&
           (!binary->target.machine || !resolver->hints->target.machine ||
            target_equal(binary->target, resolver->hints->target));
}

static const char *search(const Resolver *resolver, Strings dirs, Strings files) {
    EACH (dir, dirs) {
        EACH (file, files) {
            const char *path = path_join(resolver->arena, *dir, *file);
            if (is_usable(resolver, path))
                return path;
        }
    }
    return NULL;
}

static Strings first_of(Strings dirs, size_t count) {
    return (Strings){dirs.at, count, count};
}

/* NULL too if the toolchain has another copy, in a directory that the linker tries earlier. */
static const char *search_line_dirs(const Resolver *resolver, Strings files) {
    SystemDirs system = resolver->hints->system_dirs;
    size_t earlier = system.before_line;
    const char *path =
        search(resolver, first_of(resolver->line_dirs, resolver->driver_dirs), files);
    if (!path && resolver->driver_dirs < resolver->line_dirs.len) {
        earlier = system.from_compiler;
        path = search(resolver, strings_after(resolver->line_dirs, resolver->driver_dirs), files);
    }
    const char *other = path ? search(resolver, first_of(system.all, earlier), files) : NULL;
    return other && !file_is_same(other, path) ? NULL : path;
}

/* `files` are the names that would do, best first. */
static void find(const Resolver *resolver, Strings files, Input *input) {
    input->name = files.at[0];
    input->path = search_line_dirs(resolver, files);
    if (input->path)
        return;
    for (size_t i = 0; i < files.len && !input->path; i++)
        input->path = map_get(&resolver->reported, files.at[i]);
    if (!input->path)
        input->path = search(resolver, resolver->hints->system_dirs.all, files);
    const char *by_environment = search(resolver, resolver->environment_dirs, files);
    input->on_system =
        input->path && !(by_environment && file_is_same(by_environment, input->path));
    if (!input->path)
        input->path = by_environment;
}

static void find_library(const Resolver *resolver, const char *name, Input *input) {
    Arena *arena = resolver->arena;
    Strings files = {0};
    if (name[0] == ':')
        PUSH(arena, &files, name + 1);
    if (name[0] != ':' && !input->item->state.only_static)
        PUSH(arena, &files, text_format(arena, "lib%s.so", name));
    if (name[0] != ':')
        PUSH(arena, &files, text_format(arena, "lib%s.a", name));
    find(resolver, files, input);
}

static void find_script_input(const Resolver *resolver, const Input *script, const char *name,
                              Input *input) {
    Arena *arena = resolver->arena;
    if (text_after(name, "-l")) {
        find_library(resolver, name + 2, input);
        return;
    }
    input->name = name;
    input->on_system = script->on_system;
    const char *dir = path_dir(arena, script->path);
    const char *rooted = text_format(arena, "%s%s", resolver->sysroot, name + (name[0] == '='));
    const char *places[] = {name[0] == '/' || name[0] == '=' ? rooted : path_join(arena, dir, name),
                            name};
    for (size_t i = 0; i < COUNT(places) && !input->path; i++)
        if (is_usable(resolver, places[i]))
            input->path = places[i];
    if (!input->path)
        find(resolver, (Strings){&(const char *){path_base(name)}, 1, 1}, input);
}

static void add(Resolver *resolver, Input input);

static bool add_script(Resolver *resolver, const Input *script) {
    Arena *arena = resolver->arena;
    const char *text = script_read(arena, script->path);
    ScriptInputs listed = {0};
    if (++resolver->scripts > MOST_SCRIPTS_AN_ITEM || !text || !script_parse(arena, text, &listed))
        return false;
    EACH (entry, listed) {
        Input input = {.item = script->item, .optional = script->optional || entry->as_needed};
        find_script_input(resolver, script, entry->name, &input);
        add(resolver, input);
    }
    return true;
}

static InputKind kind_of(const Binary *binary, const char *path) {
    if (binary->kind == BINARY_LIBRARY)
        return INPUT_SHARED;
    if (binary->kind == BINARY_ARCHIVE)
        return INPUT_ARCHIVE;
    bool bitcode =
        binary->kind == BINARY_NOT_ELF && (text_ends(path, ".lo") || text_ends(path, ".obj"));
    return binary->kind == BINARY_STATIC || bitcode ? INPUT_OBJECT : INPUT_UNKNOWN;
}

static void add(Resolver *resolver, Input input) {
    if (input.path)
        map_add(resolver->arena, &resolver->seen, input.path, NULL);
    /* A line may have a hundred thousand objects, so those are taken at their word. */
    if (input.path && input.kind == INPUT_UNKNOWN && text_ends(input.path, ".o"))
        input.kind = INPUT_OBJECT;
    const Binary *binary = input.path && input.kind == INPUT_UNKNOWN
                               ? store_binary(resolver->store, input.path)
                               : NULL;
    if (binary)
        input.kind = kind_of(binary, input.path);
    if (binary && input.kind == INPUT_SHARED) {
        input.binary = binary;
        input.name = binary->soname ? binary->soname : input.name;
    }
    if (input.kind == INPUT_UNKNOWN &&
        (!input.item || (binary && binary->kind == BINARY_NOT_ELF && add_script(resolver, &input))))
        return;
    PUSH(resolver->arena, &resolver->inputs->all, input);
}

static void add_item(Resolver *resolver, const LinkItem *item) {
    Input input = {item->is_source ? INPUT_SOURCE : INPUT_UNKNOWN, item, .name = item->value};
    if (item->role == ROLE_LIBRARY)
        find_library(resolver, item->value, &input);
    else
        input.path = item->value;
    resolver->scripts = 0;
    add(resolver, input);
}

static void add_name(Resolver *resolver, const char *name, const Input *input) {
    Arena *arena = resolver->arena;
    Inputs *inputs = resolver->inputs;
    InputList *list = map_get(&inputs->by_name, name);
    if (!list) {
        list = NEW(arena, InputList);
        map_put(arena, &inputs->by_name, name, list);
        map_put(arena, &inputs->view.by_name, name, text_copy(arena, input->path));
        if (input->on_system)
            map_put(arena, &inputs->view.on_system, name, NULL);
        map_put(arena, &inputs->view.link_names, name, NEW(arena, Strings));
    }
    strings_append(arena, map_get(&inputs->view.link_names, name), file_names(arena, input));
    PUSH(arena, list, input);
}

static void build_view(Resolver *resolver, const Command *command) {
    Arena *arena = resolver->arena;
    LinkerView *view = &resolver->inputs->view;
    Strings links = command_values(arena, command, ROLE_RPATH_LINK);
    EACH (list, links)
        strings_append(arena, &view->first_dirs, text_split(arena, *list, ":"));
    strings_append(arena, &view->last_dirs, environment_dirs(arena, "LD_LIBRARY_PATH"));
    strings_append(arena, &view->last_dirs, resolver->line_dirs);
    Map dirs = {0};
    EACH (input, resolver->inputs->all) {
        if (input->kind != INPUT_SHARED)
            continue;
        add_name(resolver, input->name, input);
        /* Without a SONAME, some linkers record the path and others its last part. */
        if (!input->binary->soname && !text_equal(path_base(input->path), input->name))
            add_name(resolver, path_base(input->path), input);
        const char *dir = path_dir(arena, input->path);
        if (map_add(arena, &dirs, dir, NULL))
            PUSH(arena, &view->last_dirs, dir);
    }
    strings_append(arena, &view->last_dirs, resolver->environment_dirs);
    strings_append(arena, &view->last_dirs, resolver->hints->system_dirs.all);
}

/* The linker may spell a path otherwise than the line does. */
static void add_drivers_inputs(Resolver *resolver) {
    Map on_line = {0};
    EACH (input, resolver->inputs->all)
        if (input->path)
            map_put(resolver->arena, &on_line, path_base(input->path), input);
    EACH (path, resolver->hints->reported) {
        const Input *same_name = map_get(&on_line, path_base(*path));
        if (map_has(&resolver->seen, *path) || !is_usable(resolver, *path) ||
            (same_name && file_is_same(same_name->path, *path)))
            continue;
        add(resolver, (Input){.path = *path, .name = path_base(*path), .on_system = true});
    }
}

/* For -lgomp the linker opens libgomp.so, which may be a symlink out of all its directories. */
static const char *behind_link_name(const Resolver *resolver, const char *soname) {
    Arena *arena = resolver->arena;
    const char *version = strstr(soname, ".so.");
    if (!version)
        return NULL;
    const char *name = text_slice(arena, soname, (size_t)(version - soname) + strlen(".so"));
    Input link = {0};
    find(resolver, (Strings){&name, 1, 1}, &link);
    if (!link.on_system || !text_equal(store_binary(resolver->store, link.path)->soname, soname))
        return NULL;
    const char *file = file_real_path(arena, link.path);
    const char *path = file ? path_join(arena, path_dir(arena, file), soname) : NULL;
    return path && file_is_same(path, file) ? path : NULL;
}

/* conda's libc, or the libmpi of an mpicc in /opt, is not the one that the loader finds here. */
static void add_drivers_libraries(Resolver *resolver) {
    Map listed = {0};
    EACH (input, resolver->inputs->all)
        if (input->kind == INPUT_SHARED)
            map_put(resolver->arena, &listed, input->name, NULL);
    EACH (name, resolver->hints->needed) {
        if (map_has(&listed, *name))
            continue;
        Input input = {0};
        find(resolver, (Strings){name, 1, 1}, &input);
        const char *linked =
            input.on_system || !input.path ? behind_link_name(resolver, *name) : NULL;
        if (linked && !(input.path && file_is_same(input.path, linked)))
            input = (Input){.path = linked, .name = *name, .on_system = true};
        /* A compiler that does not show its -L flags may have passed over the system's copy. */
        if (input.path && (runtime_flags(*name) ||
                           !platform_is_default_dir(path_dir(resolver->arena, input.path))))
            add(resolver, input);
    }
}

Inputs *inputs_resolve(Store *store, const Command *command, const Hints *hints) {
    Arena *arena = store->arena;
    const char *sysroot = command_value(arena, command, ROLE_SYSROOT);
    Resolver resolver = {arena, store, hints, sysroot ? sysroot : "", .inputs = NEW(arena, Inputs)};
    resolver.line_dirs = command_values(arena, command, ROLE_LIBRARY_DIR);
    EACH (argument, command->arguments)
        resolver.driver_dirs += argument->option.role == ROLE_LIBRARY_DIR && argument->option.value;
    EACH (dir, resolver.line_dirs)
        if (**dir == '=')
            *dir = text_format(arena, "%s%s", resolver.sysroot, *dir + 1);
    resolver.environment_dirs = environment_dirs(arena, "LIBRARY_PATH");
    EACH (path, hints->reported)
        if (!text_ends(*path, ".o") && is_usable(&resolver, *path))
            map_add(arena, &resolver.reported, path_base(*path), text_copy(arena, *path));
    EACH (item, command->line.items)
        if (item_is_input(item))
            add_item(&resolver, item);
    add_drivers_inputs(&resolver);
    if (hints->system_dirs.all.len)
        add_drivers_libraries(&resolver);
    build_view(&resolver, command);
    return resolver.inputs;
}

InputList inputs_named(const Inputs *inputs, const char *needed) {
    const InputList *list = map_get(&inputs->by_name, needed);
    return list ? *list : (InputList){0};
}
