/*
 * The output's own dlsym and dlvsym. A library that a plugin opens is not in that plugin's lookup
 * scope, and one that a program opens comes last in it. So these calls pass through the resolver,
 * which gives them the library's handle wherever the library would have answered. It then jumps to
 * the real function, which therefore still sees the output as its caller.
 */
#ifndef ASNEEDED_DEFER_RUNTIME_OWN_DLSYM_H
#define ASNEEDED_DEFER_RUNTIME_OWN_DLSYM_H

#include "imports.h"
#include "lookup.h"

enum { MOST_MODULES = 512 };

typedef struct {
    const Elf64_Dyn *modules[MOST_MODULES];
    size_t count;
} Scope;

static void scope_add(Scope *scope, const char *name) {
    const Elf64_Dyn *dynamic = module_named(name).dynamic;
    for (size_t i = 0; dynamic && i < scope->count; i++)
        if (scope->modules[i] == dynamic)
            return;
    if (dynamic && scope->count < MOST_MODULES)
        scope->modules[scope->count++] = dynamic;
}

/* Whether `one` came before `other` among the output's libraries, which are taken breadth first. */
static bool came_before(const Module *one, const Module *other) {
    Scope scope;
    scope.count = 0;
    for (const char *name = text_at(asneeded_table.needed); *name; name = next_text(name))
        scope_add(&scope, name);
    for (size_t next = 0; next < scope.count; next++) {
        if (scope.modules[next] == one->dynamic || scope.modules[next] == other->dynamic)
            return scope.modules[next] == one->dynamic;
        Module module = module_of((uintptr_t)scope.modules[next]);
        for (const Elf64_Dyn *entry = module.dynamic; entry->d_tag; entry++)
            if (entry->d_tag == DT_NEEDED)
                scope_add(&scope, module_text(&module, entry->d_val));
    }
    return false;
}

typedef struct {
    size_t after, before; /* ranks */
    const char *name;
} Gap;

static bool defines_in_gap(const Module *module, const void *wanted) {
    const Gap *gap = wanted;
    return module->rank > gap->after && module->rank < gap->before &&
           module_definition(module, gap->name);
}

/* The module that the call would find as it is. A stubs file's RTLD_NEXT starts later than that. */
static Module found_anyway(const Module *self, void *handle, const char *name,
                           const char *version) {
    if (SEPARATE_FILE && handle == RTLD_NEXT) {
        Gap gap = {self->rank, module_of((uintptr_t)&asneeded_table).rank, name};
        Module skipped = module_where(defines_in_gap, &gap);
        if (skipped.dynamic)
            return skipped;
    }
    return module_of((uintptr_t)find_exactly(handle, name, version));
}

static void *handle_for_lookup(const Module *self, void *handle, const char *name,
                               const char *version) {
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && link_map_of(handle)->l_ld != self->dynamic)
        return handle;
    void *chosen = NULL;
    Module first = {0};
    for (size_t i = 0; i < asneeded_table.library_count; i++) {
        void *library = asneeded_table.libraries[i].at_start ? handle_of(load_result(i)) : NULL;
        const void *address = library ? find_exactly(library, name, version) : NULL;
        if (!address || module_holds(&first, (uintptr_t)address) ||
            module_holds(self, (uintptr_t)address))
            continue;
        Module definer = module_of((uintptr_t)address);
        /* The address of a thread-local variable lies in no module. */
        if (!chosen || (definer.dynamic && came_before(&definer, &first))) {
            chosen = library;
            first = definer;
        }
    }
    if (!chosen)
        return handle;
    Module rival = found_anyway(self, handle, name, version);
    bool by_own_handle = handle != RTLD_DEFAULT && handle != RTLD_NEXT && self->rank > 0;
    bool rival_wins =
        rival.dynamic &&
        (rival.dynamic == first.dynamic || rival.dynamic == self->dynamic ||
         (!by_own_handle && comes_first(self, &rival)) || !came_before(&first, &rival));
    return rival_wins ? handle : chosen;
}

#endif
