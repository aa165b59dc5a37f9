/* Two libraries that must not share a process. */
#include "base/text.h"
#include "elf/binary.h"
#include "judge/checks.h"

/* Each defines the same functions as the others of its row, and keeps its own state. */
static const struct {
    const char *what;
    const char *const *names; /* see library_names */
} competing_runtimes[] = {
    {"OpenMP runtime", (const char *const[]){"libgomp", "libomp", "libiomp5", "libnvomp", NULL}},
    {"MPI implementation",
     (const char *const[]){"libmpi", "libmpich", "libmpi_ibm", "libmpi_cray", "libmpi_gnu*",
                           "libmpi_intel", "libmpi_nvidia", NULL}},
};

static const char *own_name(const Loaded *loaded) {
    const Binary *binary = loaded->found.binary;
    return binary && binary->soname ? binary->soname : path_base(loaded->name);
}

static const char *runtime_kind(const Inspection *in, const char *name) {
    Strings names = matcher_names(in->set->matcher, name);
    for (size_t i = 0; i < COUNT(competing_runtimes); i++)
        EACH (usual, names)
            if (text_matches_any(*usual, competing_runtimes[i].names))
                return competing_runtimes[i].what;
    return NULL;
}

/* What a process may have only one of: an "MPI implementation", or a "libz". NULL if nothing. */
static const char *role_of(const Inspection *in, const char *name) {
    const char *kind = runtime_kind(in, name);
    const char *suffix = strstr(name, ".so.");
    return kind || !suffix ? kind : text_slice(in->arena, name, (size_t)(suffix - name));
}

static Finding *report_conflict(Inspection *in, const Loaded *first, const Loaded *second) {
    Arena *arena = in->arena;
    Finding *finding = inspection_report(in, in->forbid, second,
                                         text_format(arena, "brings %s into a process that has %s",
                                                     own_name(second), own_name(first)));
    if (first->parent)
        PUSH(arena, &finding->notes,
             text_format(arena, "%s is needed by %s", first->name, own_name(first->parent)));
    const char *kind = runtime_kind(in, own_name(second));
    finding->advice = kind ? text_format(arena, "build all of them against one %s", kind)
                           : "rebuild or remove whichever was built against the other version";
    return finding;
}

static bool is_named(const Inspection *in, const Loaded *loaded, const char *name) {
    return !loaded->auditing &&
           strings_have(matcher_names(in->set->matcher, own_name(loaded)), name);
}

/* A libunwind may be built without these functions, and then only makes backtraces. */
static bool unwinds_exceptions(const Inspection *in, const Loaded *library) {
    ImportedVariable function = {.name = "_Unwind_RaiseException"};
    return library->found.binary &&
           lookup_symbols(in->arena,
                          store_openable(&in->closure->search.loader->store, library->found.path),
                          library->found.binary, (ImportedVariables){&function, 1, 1})
               ->defined;
}

/*
 * glibc cancels a thread through libgcc_s itself, whose frames then reach libunwind's functions. So
 * the order matters: behind libgcc_s, libunwind gets none of the calls.
 */
static void check_unwinders(Inspection *in) {
    const Loaded *unwinder = NULL;
    EACH (entry, in->closure->order) {
        const Loaded *loaded = *entry;
        if (!unwinder && is_named(in, loaded, "libunwind"))
            unwinder = loaded;
        if (!is_named(in, loaded, "libgcc_s"))
            continue;
        if (unwinder && inspection_leads_to(in, unwinder) && unwinds_exceptions(in, unwinder))
            report_conflict(in, loaded, unwinder)->advice =
                "it comes first, and takes over some of the unwinding; link the program with "
                "-Wl,--no-as-needed,-lgcc_s before its other libraries";
        return;
    }
}

void check_conflict(Inspection *in) {
    Map by_role = {0};
    EACH (entry, in->closure->order) {
        Loaded *loaded = *entry;
        const char *role = role_of(in, own_name(loaded));
        if (!role || loaded->auditing)
            continue;
        map_add(in->arena, &by_role, role, loaded);
        const Loaded *first = map_get(&by_role, role);
        if (inspection_leads_to(in, loaded) && !text_equal(own_name(first), own_name(loaded)))
            report_conflict(in, first, loaded);
    }
    check_unwinders(in);
}
