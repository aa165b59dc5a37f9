#include "link/result.h"

#include "base/text.h"
#include "os/environment.h"

/* A build machine has stubs/libcuda.so, whose SONAME is libcuda.so.1, and no file of that name. */
static const char *find_stub(Store *store, const LinkerView *view, const char *soname) {
    Arena *arena = store->arena;
    const char *suffix = strstr(soname, ".so.");
    if (!suffix)
        return NULL;
    const char *file = text_slice(arena, soname, (size_t)(suffix - soname) + strlen(".so"));
    Strings dirs = {0};
    strings_append(arena, &dirs, view->first_dirs);
    strings_append(arena, &dirs, view->last_dirs);
    EACH (dir, dirs) {
        bool is_stubs = text_equal(path_base(path_clean(arena, *dir)), "stubs");
        const char *path =
            path_join(arena, is_stubs ? *dir : path_join(arena, *dir, "stubs"), file);
        const Binary *binary = store_binary(store, path);
        if (binary && text_equal(binary->soname, soname))
            return path;
    }
    return NULL;
}

static bool add_stubs(Store *store, LinkerView *view, const Closure *closure) {
    bool any = false;
    EACH (loaded, closure->order) {
        const char *name = (*loaded)->name;
        const char *stub = (*loaded)->found.binary ? NULL : find_stub(store, view, name);
        if (stub && map_add(store->arena, &view->by_name, name, text_copy(store->arena, stub)))
            any = true;
    }
    return any;
}

LinkResult result_load(LinkFiles *files, const Command *command, Inputs *inputs,
                       const Binary *binary) {
    Store *store = &files->loader.store;
    Search search = search_start(store->arena, &files->loader);
    search.linker = &inputs->view;
    const Closure *closure = NULL;
    do
        closure = closure_load_by(search, command->output, binary);
    while (add_stubs(store, &inputs->view, closure));
    return (LinkResult){store->arena, files, command, inputs, closure};
}

LinkResult result_before_link(LinkFiles *files, const Command *command, Inputs *inputs,
                              InputList libraries) {
    Arena *arena = files->arena;
    SymbolTable *symbols = NEW(arena, SymbolTable);
    /* It stands for the code that the output will have. */
    PUSH(arena, &symbols->all, symbol_named("", 0));
    symbol_table_index(arena, symbols);
    Binary *binary = NEW(arena, Binary);
    *binary = (Binary){.kind = BINARY_LIBRARY, .symbols = symbols};
    Strings lists = command_values(arena, command, ROLE_RPATH);
    binary->runpath =
        lists.len ? strings_join(arena, lists, ":") : environment_value("LD_RUN_PATH");
    EACH (input, inputs->all)
        if (input->binary)
            binary->target = input->binary->target;
    EACH (library, libraries)
        PUSH(arena, &binary->dependencies, (Dependency){(*library)->name, DEPENDENCY_NEEDED});
    return result_load(files, command, inputs, binary);
}

Verdicts result_verdicts_with(const LinkResult *result, Dependencies dependencies,
                              const RuleSet *set) {
    Arena *arena = result->arena;
    Strings needed = binary_needed(arena, result->closure->subject->found.binary);
    Map present = {0};
    EACH (name, needed)
        map_add(arena, &present, *name, NULL);
    bool *fixed = NEW_ARRAY(arena, bool, dependencies.len);
    for (size_t i = 0; i < dependencies.len; i++)
        fixed[i] = map_has(&present, dependencies.at[i].name);
    return needed_decide(
        arena,
        &(Question){closure_with_dependencies(result->closure, dependencies), set, .fixed = fixed});
}

Code *result_code(const LinkResult *result, Depth depth) {
    return code_gather(result->arena, &result->files->objects, result->command, result->inputs,
                       depth);
}

size_t result_position(const LinkResult *result, const Input *input) {
    Dependencies dependencies = result->closure->subject->found.binary->dependencies;
    for (size_t i = 0; i < dependencies.len; i++) {
        InputList named = inputs_named(result->inputs, dependencies.at[i].name);
        EACH (other, named)
            if (*other == input)
                return i;
    }
    return SIZE_MAX;
}

const char *result_demand(const LinkResult *result, Strings demands, const char *library) {
    const Closure *closure = result->closure;
    const Loaded *loaded = map_get(&closure->by_name, library);
    EACH (name, demands) {
        Symbol reference = symbol_named(*name, 0);
        if (loaded && binding_resolve(closure, closure->subject, &reference).provider == loaded &&
            !code_definition(result_code(result, READ_MANDATORY), *name).part)
            return *name;
    }
    return NULL;
}

Strings result_unresolved(const LinkResult *result) {
    const Closure *closure = result->closure;
    Strings names = {0};
    EACH (reference, loaded_symbols(closure->subject)->references)
        if (!((*reference)->flags & (SYMBOL_DEFINED | SYMBOL_WEAK)) &&
            !binding_resolve(closure, closure->subject, *reference).provider)
            PUSH(result->arena, &names, (*reference)->name);
    return names;
}

/*
 * A linker gives an import the type of its definition, and leaves one that it did not find without.
 * Only a thread-local variable has a type either way, and a library may leave that to its host.
 */
const char *result_unseen_definition(const LinkResult *result) {
    const Closure *closure = result->closure;
    bool is_library = closure->subject->found.binary->kind == BINARY_LIBRARY;
    uint32_t typed = is_library ? SYMBOL_FUNCTION : SYMBOL_FUNCTION | SYMBOL_DATA;
    EACH (entry, loaded_symbols(closure->subject)->references) {
        const Symbol *reference = *entry;
        if (symbol_is_import(reference) && reference->flags & typed &&
            !(reference->flags & SYMBOL_WEAK) &&
            !binding_resolve(closure, closure->subject, reference).provider)
            return reference->name;
    }
    return NULL;
}

/* Not every member that could be reached was taken, but one that was has left a definition. */
static bool was_taken(const Part *part, const Map *linked) {
    if (part->mandatory || !linked->len || part->object->code != CODE_NATIVE)
        return true;
    EACH (symbol, part->object->symbols)
        if (symbol->flags & SYMBOL_DEFINED && map_has(linked, symbol->name))
            return true;
    return false;
}

static const char *usage(Arena *arena, const char *user, Strings symbols) {
    strings_sort(symbols);
    return text_format(arena, "%s uses %s", user, strings_summary(arena, symbols, 3));
}

Strings result_users(const LinkResult *result, Strings symbols) {
    Arena *arena = result->arena;
    Map wanted = {0};
    Map explained = {0};
    Map linked = {0};
    EACH (name, symbols)
        map_add(arena, &wanted, *name, NULL);
    ObjectFile symtab = object_file_read(arena, result->command->output);
    EACH (symbol, symtab.symbols)
        if (symbol->flags & SYMBOL_DEFINED)
            map_add(arena, &linked, symbol->name, NULL);
    Strings lines = {0};
    const Code *code = result_code(result, READ_REACHED);
    EACH (part, code->reached) {
        Strings used = {0};
        EACH (symbol, (*part)->object->symbols)
            if (!(symbol->flags & SYMBOL_DEFINED) && map_has(&wanted, symbol->name))
                PUSH(arena, &used, symbol->name);
        if (!used.len || !was_taken(*part, &linked))
            continue;
        const char *line = usage(arena, part_label(arena, *part), used);
        if ((*part)->asker)
            line = text_format(arena, "%s, and %s brings it in for %s", line,
                               part_label(arena, (*part)->asker), (*part)->asked_for);
        PUSH(arena, &lines, line);
        EACH (name, used)
            map_add(arena, &explained, *name, NULL);
    }
    Strings rest = {0};
    Strings sources = {0};
    EACH (name, symbols)
        if (!map_has(&explained, *name))
            PUSH(arena, &rest, *name);
    EACH (input, result->inputs->all)
        if (input->kind == INPUT_SOURCE)
            PUSH(arena, &sources, input->path);
    if (rest.len)
        PUSH(arena, &lines,
             usage(arena, sources.len ? strings_join(arena, sources, " or ") : "it", rest));
    return lines;
}
