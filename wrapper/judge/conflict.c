/* Two libraries that must not share a process. */
#include "base/path.h"
#include "judge/checks.h"

/* Each defines the same functions as the others of its row, and keeps its own state. */
static const struct {
    const char *what;
    const char *const *names;
} rivals[] = {
    /* A Python wheel has its own copy, under a name such as libgomp-a34b3233.so.1. */
    {"OpenMP runtime", (const char *const[]){"libgomp.so*", "libgomp-[0-9a-f]??????[0-9a-f]*.so*",
                                             "libomp.so*", "libomp-[0-9a-f]??????[0-9a-f]*.so*",
                                             "libiomp5.so*", "libnvomp.so*", NULL}},
    {"MPI implementation",
     (const char *const[]){"libmpi.so*", "libmpich.so*", "libmpi_ibm.so*", "libmpi_cray.so*",
                           "libmpi_gnu*.so*", "libmpi_intel.so*", "libmpi_nvidia.so*", NULL}},
};

static const char *own_name(const Loaded *loaded) {
    const Binary *binary = loaded->found.binary;
    return binary && binary->soname ? binary->soname : path_base(loaded->name);
}

static const char *rival_kind(const char *name) {
    for (size_t i = 0; i < COUNT(rivals); i++)
        if (text_matches_any(name, rivals[i].names))
            return rivals[i].what;
    return NULL;
}

/* What a process may have only one of: an "MPI implementation", or a "libz". NULL if nothing. */
static const char *role_of(Arena *arena, const char *name) {
    const char *kind = rival_kind(name);
    const char *suffix = strstr(name, ".so.");
    return kind || !suffix ? kind : text_slice(arena, name, (size_t)(suffix - name));
}

static void report_conflict(Inspection *in, const Loaded *first, const Loaded *second) {
    Arena *arena = in->arena;
    Finding *finding = inspection_report(in, in->forbid, second,
                                         text_format(arena, "brings %s into a process that has %s",
                                                     own_name(second), own_name(first)));
    if (first->parent)
        PUSH(arena, &finding->notes,
             text_format(arena, "%s is needed by %s", first->name, own_name(first->parent)));
    const char *kind = rival_kind(own_name(second));
    finding->advice = kind ? text_format(arena, "build all of them against one %s", kind)
                           : "rebuild or remove whichever was built against the other version";
}

void check_conflict(Inspection *in) {
    Map by_role = {0};
    EACH (entry, in->closure->order) {
        Loaded *loaded = *entry;
        const char *role = role_of(in->arena, own_name(loaded));
        if (!role || loaded->auditing)
            continue;
        map_add(in->arena, &by_role, role, loaded);
        const Loaded *first = map_get(&by_role, role);
        bool is_ours = loaded == in->closure->subject || in->reached_from[loaded->position];
        if (is_ours && !text_equal(own_name(first), own_name(loaded)))
            report_conflict(in, first, loaded);
    }
}
