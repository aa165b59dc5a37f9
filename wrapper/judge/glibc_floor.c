/*
 * What this glibc defines and the one that `max-version` promises does not. A file that forgot -ldl
 * has a dlopen with no version, which binds to libc here and to nothing before glibc 2.34.
 */
#include "judge/checks.h"
#include "loader/closure.h"
#include "loader/loader.h"
#include "rules/pattern.h"

/* libc has taken these over. Each function that moved got a new default version when it did. */
static const struct {
    const char *library, *flag;
    const char *const *functions;
    bool in_python; /* every Python has loaded it */
} former_homes[] = {
    {"libdl.so.2", "-ldl", (const char *const[]){"dl*", NULL}, true},
    {"libpthread.so.0", "-lpthread",
     (const char *const[]){"pthread_*", "_pthread_*", "__pthread_*", "sem_*", "thrd_*", "mtx_*",
                           "cnd_*", "tss_*", "call_once", NULL},
     true},
    {"librt.so.1", "-lrt",
     (const char *const[]){"aio_*", "lio_*", "mq_*", "__mq_*", "timer_*", "shm_*", "clock_*", NULL},
     false},
    {"libutil.so.1", "-lutil",
     (const char *const[]){"openpty", "forkpty", "login*", "logout", "logwtmp", NULL}, false},
    {"libanl.so.1", "-lanl", (const char *const[]){"getaddrinfo_a", "gai_*", NULL}, false},
    {"libresolv.so.2", "-lresolv",
     (const char *const[]){"res_*", "__res_*", "dn_*", "__dn_*", "ns_*", NULL}, false},
};

static bool is_above(const char *version, const char *floor) {
    return version && version_same_family(version, floor) && version_is_newer(version, floor);
}

static bool exists_at(Arena *arena, const SymbolTable *symbols, const Symbol *name,
                      const char *floor) {
    Strings versions = symbol_versions(arena, symbols, name);
    EACH (version, versions)
        if (!is_above(*version, floor))
            return true;
    return false;
}

/* Whether it is undefined at the floor. If a flag would mend that, `flags` gains it. */
static bool is_lacking(const Inspection *in, const Symbol *reference, const char *floor,
                       Strings *flags) {
    static const char *const moves[] = {"GLIBC_2.17", "GLIBC_2.32", "GLIBC_2.34", NULL};
    const Closure *closure = in->closure;
    const Loaded *glibc = binding_resolve(closure, closure->subject, reference).provider;
    const SymbolTable *symbols = glibc && runtime_is_glibc(glibc) ? loaded_symbols(glibc) : NULL;
    const Symbol *current = symbol_find_default(symbols, reference);
    if (!current || !is_above(current->version, floor))
        return false;
    if (!exists_at(in->arena, symbols, reference, floor))
        return true;
    bool is_module = closure->target_system.any_python &&
                     closure->order.at[0]->found.binary->kind == BINARY_LIBRARY;
    for (size_t i = 0; text_among(current->version, moves) && i < COUNT(former_homes); i++) {
        if (text_matches_any(reference->name, former_homes[i].functions) &&
            !map_has(&closure->by_name, former_homes[i].library) &&
            !(is_module && former_homes[i].in_python)) {
            strings_add_once(in->arena, flags, former_homes[i].flag);
            return true;
        }
    }
    return false;
}

/* A host that was built for a newer glibc does not show what the one at the floor loads. */
static bool host_is_newer(const Closure *closure, const char *floor) {
    const Loaded *host = closure->order.at[0];
    EACH (need, host->found.binary->versions.needs)
        if (host != closure->subject && is_above(need->version, floor))
            return true;
    return false;
}

void check_undefined_at_floor(Inspection *in) {
    const char *floor = NULL;
    const SymbolTable *symbols = loaded_symbols(in->closure->subject);
    if (!symbols || in->closure->search.platform->musl ||
        !version_limit(in->set, "GLIBC_2.0", &floor) || host_is_newer(in->closure, floor))
        return;
    Strings lacking = {0};
    Strings flags = {0};
    EACH (reference, symbols->references)
        if (symbol_is_import(*reference) && !(*reference)->version &&
            !((*reference)->flags & SYMBOL_WEAK) && is_lacking(in, *reference, floor, &flags))
            PUSH(in->arena, &lacking, (*reference)->name);
    if (!lacking.len)
        return;
    strings_sort(lacking);
    Finding *finding =
        inspection_report(in, in->forbid, NULL,
                          text_format(in->arena, "refers to %s, which nothing defines under %s",
                                      strings_summary(in->arena, lacking, 1), floor));
    finding->symbols = lacking;
    finding->advice =
        flags.len ? text_format(in->arena, "link it with %s", strings_join(in->arena, flags, " "))
                  : "do without them, or raise the limit";
    finding->advice_is_final = true;
}
