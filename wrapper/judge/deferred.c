/*
 * A deferred library with no fall-back is still required: the first call ends the process if it
 * cannot be loaded. With one, its absence is foreseen, but a copy that is there and of no use is
 * worth a warning. Under `forbid absent` the library must load, so all of these are errors.
 */
#include "judge/checks.h"
#include "judge/judge.h"

typedef struct {
    Inspection *in;
    Closure later; /* the process with the deferred libraries so far; empty before the first */
    Loaded *user;
    const DlopenEntry *entry;
} DeferredCheck;

/* dlopen takes what is loaded already, or else searches as for a NEEDED entry of its caller. */
Found deferred_find(const Closure *closure, Loaded *user, const char *name) {
    const Loaded *loaded = map_get(&closure->by_name, name);
    return loaded && loaded->found.binary ? loaded->found
                                          : search_library(&closure->search, user, name);
}

static bool turn_to(Inspection *in, Fault fault) {
    in->fault = fault;
    in->forbid = rules_forbidding(in->set, fault);
    return in->forbid;
}

static Finding *report(const DeferredCheck *deferring, const char *name, Found found,
                       const char *what) {
    Inspection *in = deferring->in;
    Finding *finding = inspection_report(in, in->forbid, deferring->user,
                                         inspection_predicate(in, deferring->user, what));
    finding->library = name;
    finding->library_path = found.path ? found.path : found.unusable;
    if (!rules_forbidding(in->set, FAULT_ABSENT))
        finding->warning =
            finding->warning || deferring->entry->has_fallback || in->fault == FAULT_MISSING;
    PUSH(in->arena, &finding->chain, name);
    return finding;
}

static void report_absent(const DeferredCheck *deferring, const char *name, Found found) {
    Inspection *in = deferring->in;
    /* `forbid absent` asks about this very machine, so `system` is no excuse. */
    if (!turn_to(in, FAULT_ABSENT) &&
        (deferring->entry->has_fallback || !turn_to(in, FAULT_MISSING) ||
         rules_naming(in->set, RULE_BIT(RULE_SYSTEM), inspection_needed_names(in, name))))
        return;
    const char *library = deferring->entry->sonames.at[0];
    Finding *finding =
        report(deferring, name, found,
               text_equal(name, library)
                   ? text_format(in->arena, "defers %s, which is not found", name)
                   : text_format(in->arena, "defers %s if %s, which is not found", library, name));
    PUSH(in->arena, &finding->notes,
         deferring->entry->has_fallback
             ? "the file would silently use its fall-back"
             : "there is no fall-back, so the first call ends the process");
    finding->advice =
        in->fault == FAULT_ABSENT
            ? "install it, or name its directory with --library-path if LD_LIBRARY_PATH will"
            : "install it, give its \"defer\" line an \"else\", or mark it \"system\" if the "
              "target machine has it";
}

static void check_versions(const DeferredCheck *deferring, Found found) {
    Inspection *in = deferring->in;
    const Versions *versions = &found.binary->versions;
    Strings lacking = {0};
    EACH (version, deferring->entry->versions) {
        /* dlvsym takes any symbol of a library that has no versions. */
        bool defined = !versions->definitions.len;
        EACH (definition, versions->definitions)
            defined = defined || text_equal(definition->version, *version);
        if (!defined)
            PUSH(in->arena, &lacking, *version);
    }
    if (!lacking.len || in->closure->search.platform->musl || !turn_to(in, FAULT_VERSION))
        return;
    const char *name = deferring->entry->sonames.at[0];
    strings_sort(lacking);
    Finding *finding = report(deferring, name, found,
                              text_format(in->arena, "defers a %s that must have %s", name,
                                          strings_join(in->arena, lacking, ", ")));
    version_explain(in->arena, finding, found, lacking);
}

/* A finding about the deferred library, as one about the subject. */
static void adopt(const DeferredCheck *deferring, Found found, const Finding *inner) {
    Arena *arena = deferring->in->arena;
    const char *name = deferring->entry->sonames.at[0];
    const Finding *outer = report(
        deferring, name, found, text_format(arena, "defers %s, which %s", name, inner->predicate));
    Finding finding = *inner;
    finding.file = outer->file;
    finding.warning = finding.warning || outer->warning;
    finding.predicate = outer->predicate;
    finding.chain = outer->chain;
    strings_append(arena, &finding.chain, strings_after(inner->chain, 1));
    if (!finding.library) {
        finding.library = name;
        finding.library_path = found.path;
    }
    deferring->in->findings.at[deferring->in->findings.len - 1] = finding;
}

/* Judges the library, and what it brings that the process does not have yet. */
static void check_loading(DeferredCheck *deferring, Found found) {
    Inspection *in = deferring->in;
    Closure *later = &deferring->later;
    if (!later->order.len) {
        *later = *in->closure;
        later->by_name = map_copy(in->arena, &later->by_name);
        /* With no room to spare, it moves when it grows. */
        later->order.cap = later->order.len;
    }
    size_t before = later->order.len;
    later->subject = deferring->user;
    closure_add_plugin(in->arena, later, found.path, found.binary);
    if (later->order.len == before)
        return;
    Inspection inner = inspection_start(in->arena, later, in->set, false);
    while (inner.reached.len && inner.reached.at[0]->position < before) {
        inner.reached.at++;
        inner.reached.len--;
    }
    for (const Check *check = checks; check < checks + COUNT(checks); check++) {
        bool foreseen = deferring->entry->has_fallback && check->fault == FAULT_MISSING &&
                        !rules_forbidding(in->set, FAULT_ABSENT);
        if (!check->for_deferred || foreseen || !turn_to(&inner, check->fault))
            continue;
        inner.findings.len = 0;
        check->function(&inner);
        turn_to(in, check->fault);
        EACH (finding, inner.findings)
            adopt(deferring, found, finding);
    }
}

static void check_entry(DeferredCheck *deferring) {
    const Closure *closure = deferring->in->closure;
    const char *names[] = {deferring->entry->condition, deferring->entry->sonames.at[0]};
    Found found = {0};
    for (size_t i = !names[0]; i < COUNT(names); i++) {
        found = deferred_find(closure, deferring->user, names[i]);
        if (!found.binary) {
            report_absent(deferring, names[i], found);
            return;
        }
    }
    check_versions(deferring, found);
    check_loading(deferring, found);
}

/* A new run path may have lost the directory in which `trim --defer` left a file's stubs. */
static void check_stubs_files(Inspection *in, Loaded *user) {
    const Binary *binary = user->found.binary;
    EACH (name, binary->stubs_files) {
        if (binary->searches_stubs_file_dir ||
            search_library(&in->closure->search, user, *name).binary || !turn_to(in, FAULT_MISSING))
            continue;
        const char *what = text_format(in->arena, "needs %s, which is not found", *name);
        Finding *finding =
            inspection_report(in, in->forbid, user, inspection_predicate(in, user, what));
        finding->library = *name;
        PUSH(in->arena, &finding->chain, *name);
        finding->advice = "these stubs lie beside the file: add $ORIGIN to its run path";
    }
}

void check_deferred(Inspection *in) {
    DeferredCheck deferring = {.in = in};
    const bool *system = NULL;
    EACH (user, in->closure->order) {
        const Binary *binary = (*user)->found.binary;
        if (!binary || !binary->dlopen.entries.len || (*user)->auditing ||
            !inspection_leads_to(in, *user))
            continue;
        system = system ? system : inspection_system_libraries(in);
        deferring.user = *user;
        check_stubs_files(in, *user);
        EACH (entry, binary->dlopen.entries) {
            deferring.entry = entry;
            if (entry->deferred && !system[(*user)->position])
                check_entry(&deferring);
        }
    }
}
