/* Symbol versions: those that the libraries here lack, and those that a target machine would. */
#include "judge/checks.h"
#include "loader/closure.h"
#include "rules/pattern.h"

const Rule *version_limit(const RuleSet *set, const char *version, const char **limit) {
    const Rule *found = NULL;
    EACH (rule, set->rules) {
        if ((*rule)->kind != RULE_MAX_VERSION)
            continue;
        EACH (pattern, (*rule)->patterns) {
            if (version_same_family(version, pattern->text)) {
                found = *rule;
                *limit = pattern->text;
            }
        }
    }
    return found;
}

bool version_is_targets(const Closure *closure, const Loaded *library, const char *version) {
    EACH (limit, closure->target_system.versions)
        if (version_same_family(version, *limit))
            return !search_is_staged(&closure->search, library->found.path);
    return false;
}

/* One finding stands for all the versions of a family that are too new in one library. */
static bool is_outdone(const SymbolTable *symbols, const VersionNeed *need) {
    EACH (other, symbols->version_needs)
        if (text_equal(other->library, need->library) &&
            version_same_family(other->version, need->version) &&
            (version_is_newer(other->version, need->version) ||
             (other < need && !version_is_newer(need->version, other->version))))
            return true;
    return false;
}

/* The note has the versions, but not the symbols. */
static void check_deferred_too_new(Inspection *in, const DlopenEntry *entry) {
    EACH (version, entry->versions) {
        const char *limit = NULL;
        const Rule *rule = version_limit(in->set, *version, &limit);
        if (!rule || !version_is_newer(*version, limit))
            continue;
        Finding *finding =
            inspection_report(in, rule, NULL,
                              text_format(in->arena, "needs %s from the deferred %s, newer than %s",
                                          *version, entry->sonames.at[0], limit));
        finding->library = entry->sonames.at[0];
        finding->versions = strings_of(in->arena, *version);
        finding->warning = finding->warning || entry->has_fallback;
        finding->advice = "build against an older one, or raise the limit";
    }
}

void check_too_new(Inspection *in) {
    EACH (entry, in->closure->subject->found.binary->dlopen.entries)
        check_deferred_too_new(in, entry);
    const SymbolTable *symbols = loaded_symbols(in->closure->subject);
    if (!symbols)
        return;
    EACH (need, symbols->version_needs) {
        const char *limit = NULL;
        const Rule *rule = version_limit(in->set, need->version, &limit);
        if (!rule || !version_is_newer(need->version, limit) || is_outdone(symbols, need))
            continue;
        const Loaded *library = map_get(&in->closure->by_name, need->library);
        Finding *finding = inspection_report(
            in, rule, library && in->reached_from[library->position] ? library : NULL,
            text_format(in->arena, "needs %s from %s, newer than %s", need->version, need->library,
                        limit));
        finding->library = need->library;
        finding->versions = strings_of(in->arena, need->version);
        EACH (symbol, symbols->all) {
            const VersionNeed *its = symbol_version_need(symbols, symbol);
            if (its && text_equal(its->library, need->library) &&
                version_same_family(its->version, limit) && version_is_newer(its->version, limit))
                PUSH(in->arena, &finding->symbols, symbol_label(in->arena, symbol));
        }
        strings_sort(finding->symbols);
        finding->advice = "build against an older sysroot, or raise the limit";
    }
}

static bool defines(const Versions *versions, const VersionNeed *need) {
    EACH (definition, versions->definitions)
        if (definition->hash == need->hash && text_equal(definition->version, need->version))
            return true;
    return false;
}

/*
 * Of a library that defines no version, glibc only says "no version information available". But if
 * it has no DT_VERSYM either, glibc 2.36 fails an assertion at the first symbol that it finds
 * there. 2.41 does not, but the file may have to run on either.
 */
static bool is_refused(const Versions *versions, const VersionNeed *need) {
    if (need->weak)
        return false;
    return versions->definitions.len ? !defines(versions, need) : !versions->on_symbols;
}

const char *version_newest(const Versions *versions, const char *family) {
    const char *newest = NULL;
    EACH (definition, versions->definitions)
        if (version_same_family(definition->version, family) &&
            (!newest || version_is_newer(definition->version, newest)))
            newest = definition->version;
    return newest;
}

void version_explain(Arena *arena, Finding *finding, Found library, Strings lacking) {
    finding->library_path = library.path;
    finding->versions = lacking;
    const char *newest = version_newest(&library.binary->versions, lacking.at[0]);
    PUSH(arena, &finding->notes,
         text_format(arena, "it would load %s (%s), %s%s", library.path, found_by_name(library.by),
                     newest ? "whose newest is " : "which has no such version",
                     newest ? newest : ""));
    finding->advice = "let the run path lead to a newer one first, or build against this one";
}

static void report_old_library(Inspection *in, const Loaded *user, const Loaded *library,
                               Strings lacking) {
    Arena *arena = in->arena;
    strings_sort(lacking);
    const char *what = text_format(arena, "needs a %s that has %s", library->name,
                                   strings_join(arena, lacking, ", "));
    Finding *finding =
        inspection_report(in, in->forbid, in->reached_from[library->position] ? library : NULL,
                          inspection_predicate(in, user, what));
    finding->library = library->name;
    version_explain(arena, finding, library->found, lacking);
}

/* Only the process as a whole shows this: a library's user may load the other one itself. */
static bool is_whole_process(const Closure *closure) {
    EACH (loaded, closure->order)
        if (!(*loaded)->found.binary)
            return false;
    return closure->order.at[0]->found.binary->kind == BINARY_PROGRAM;
}

/* `needs` all name one library. */
static void check_needs_on_library(Inspection *in, const Loaded *user, VersionNeeds needs) {
    const char *name = needs.at[0].library;
    const Loaded *library = map_get(&in->closure->by_name, name);
    if (!library && is_whole_process(in->closure)) {
        const char *what = text_format(in->arena, "needs %s from %s, and nothing loads that",
                                       needs.at[0].version, name);
        Finding *finding =
            inspection_report(in, in->forbid, NULL, inspection_predicate(in, user, what));
        finding->library = name;
        finding->versions = strings_of(in->arena, needs.at[0].version);
        finding->advice = "link it again: an entry was taken out of NEEDED without its versions";
    }
    if (!library || !library->found.binary)
        return;
    Strings lacking = {0};
    EACH (need, needs)
        if (is_refused(&library->found.binary->versions, need) &&
            !version_is_targets(in->closure, library, need->version))
            PUSH(in->arena, &lacking, need->version);
    if (lacking.len)
        report_old_library(in, user, library, lacking);
}

bool has_unmarked_relr(const Binary *binary) {
    if (!binary->packed_relocations)
        return false;
    EACH (need, binary->versions.needs)
        if (text_equal(need->version, "GLIBC_ABI_DT_RELR"))
            return false;
    return true;
}

/* A glibc before 2.36 ignores DT_RELR and crashes, so later ones insist on the version. */
static bool lacks_relr_marker(const Inspection *in, const Binary *binary) {
    if (!binary->versions.needs.len || !has_unmarked_relr(binary))
        return false;
    Strings needed = binary_needed(in->arena, binary);
    EACH (name, needed)
        if (text_after(*name, "libc.so."))
            return true;
    return false;
}

/* Stands for the files that the object's own entries have led to. Never 0. */
static uint64_t fingerprint(const Loaded *user) {
    uint64_t sum = 0;
    EACH (need, user->needs)
        sum = (sum ^ (uintptr_t)(*need ? (*need)->found.binary : NULL)) * 0x9e3779b97f4a7c15U + 1;
    return sum | 1;
}

static bool needs_directly(const Binary *binary, const char *library) {
    EACH (dependency, binary->dependencies)
        if (text_equal(dependency->name, library))
            return true;
    return false;
}

/* A library such as libstdc++ is in most closures, with the same files under it each time. */
static void check_needs_of(Inspection *in, const Loaded *user) {
    const Binary *binary = user->found.binary;
    if (!binary || user->auditing || !binary->versions.needs.len ||
        *binary->versions.met_by == fingerprint(user))
        return;
    VersionNeeds needs = binary->versions.needs;
    size_t known = in->findings.len;
    bool direct = true;
    for (size_t first = 0, end = 0; first < needs.len; first = end) {
        while (end < needs.len && text_equal(needs.at[end].library, needs.at[first].library))
            end++;
        check_needs_on_library(in, user, (VersionNeeds){&needs.at[first], end - first, 0});
        direct = direct && needs_directly(binary, needs.at[first].library);
    }
    if (lacks_relr_marker(in, binary)) {
        Finding *finding = inspection_report(
            in, in->forbid, user == in->closure->subject ? NULL : user,
            inspection_predicate(in, user, "has DT_RELR without GLIBC_ABI_DT_RELR"));
        finding->versions = strings_of(in->arena, "GLIBC_ABI_DT_RELR");
        finding->advice = "link it with -z pack-relative-relocs in place of --pack-dyn-relocs=relr";
    }
    if (direct && in->findings.len == known)
        *binary->versions.met_by = fingerprint(user);
}

/* glibc checks every need when it starts, whether or not a symbol uses it. musl checks none. */
void check_version(Inspection *in) {
    if (in->closure->search.platform->musl)
        return;
    check_needs_of(in, in->closure->subject);
    EACH (library, in->reached)
        check_needs_of(in, *library);
}
