#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "check/audit.h"
#include "os/file.h"
#include "output/output.h"

enum { LARGEST_BASELINE = 256 << 20 };

typedef VEC(const KnownFinding *) Candidates;

typedef struct {
    Arena *arena;
    Map roots;
    Map endings;    /* of the checked files */
    Map releases;   /* those endings without their versions, to the Strings of endings */
    Map candidates; /* by key_of */
} Matching;

static const char *about_of(const char *library, const char *predicate, Strings symbols) {
    return library ? library : symbols.len ? "" : predicate;
}

static bool parse_finding(Arena *arena, const json_object *object, KnownFinding *known) {
    const char *file = json_text(arena, object, "file");
    const char *fault = json_text(arena, object, "fault");
    const char *message = json_text(arena, object, "message");
    Strings symbols = {0};
    if (!file || !fault || !message || !json_texts(arena, object, "symbols", &symbols))
        return false;
    const char *predicate = text_after(message, text_concat(arena, file, " "));
    predicate = predicate ? predicate : message;
    Strings versions = {0};
    /* Release 0.1.0 wrote no such member: any word of its message may be one. */
    if (!json_texts(arena, object, "versions", &versions))
        versions = text_split(arena, predicate, " ,");
    *known = (KnownFinding){file,
                            fault_named(fault),
                            about_of(json_text(arena, object, "library"), predicate, symbols),
                            symbols,
                            versions,
                            text_equal(json_text(arena, object, "severity"), "warning")};
    return true;
}

bool baseline_parse(Arena *arena, Bytes text, Baseline *baseline, Error *error) {
    json_object *result = json_parse(text, error);
    if (!result)
        return false;
    const json_object *findings = json_member(result, "findings", json_type_array);
    const json_object *version = json_member(result, "version", json_type_int);
    if (!findings || !version)
        error_set(error, "is not the output of \"check --format json\"");
    else if (json_object_get_int(version) != 1)
        error_set(error, "has version %d, and this asneeded reads version 1",
                  json_object_get_int(version));
    for (size_t i = 0; !error->message && i < json_object_array_length(findings); i++) {
        KnownFinding known;
        if (parse_finding(arena, json_object_array_get_idx(findings, i), &known))
            PUSH(arena, baseline, known);
        else
            error_set(error, "lacks the file, fault, symbols or message of finding %zu", i + 1);
    }
    json_object_put(result);
    return !error->message;
}

bool baseline_read(Arena *arena, const char *path, Baseline *baseline, Error *error) {
    Error cause = {.arena = arena};
    Bytes text;
    return (file_read_stream(arena, path, LARGEST_BASELINE, &text, &cause) &&
            baseline_parse(arena, text, baseline, &cause)) ||
           FAIL(error, "the baseline %s %s", path, cause.message);
}

/* JSON holds a byte that is not UTF-8 as the text \xNN, so both sides are compared in that form. */
static const char *visible(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    write_visible(&out, text);
    return buffer_text(&out);
}

static const char *comparable_path(Arena *arena, const char *path) {
    return visible(arena, path_clean(arena, path));
}

/* /a/b/c gives /a/b/c, a/b/c, b/c and c. Under the root /a, the shortest is b/c. */
static Strings endings_of(Arena *arena, const Map *roots, const char *file) {
    const char *path = comparable_path(arena, file);
    Strings endings = strings_of(arena, path);
    size_t kept = map_has(roots, ".") && path[0] != '/' ? 1 : 0;
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        PUSH(arena, &endings, slash + 1);
        if (map_has(roots, slash == path ? "/" : text_slice(arena, path, (size_t)(slash - path))))
            kept = endings.len;
    }
    if (kept && !map_has(roots, path))
        endings.len = kept;
    return endings;
}

/* `unmatched` names the tree itself, whose name is what a move changes. */
static const char *subject_of(Fault fault, const char *file) {
    return fault == FAULT_UNMATCHED ? "." : file;
}

static const char *key_of(Arena *arena, const char *ending, Fault fault, const char *about) {
    return text_format(arena, "%s\n%d\n%s", ending, (int)fault, visible(arena, about));
}

/* A package's version may be any text, such as 1.32~rc1-1+deb12u2, but its place is fixed. */
static const char *without_package_version(Arena *arena, const char *name) {
    Strings fields = text_split(arena, name, text_ends(name, ".deb") ? "_" : "-");
    if (fields.len < 3)
        return name;
    if (text_ends(name, ".deb") || text_ends(name, ".whl")) {
        fields.at[1] = "";
    } else if (text_ends(name, ".conda") || text_ends(name, ".rpm")) {
        /* NAME-VERSION-BUILD.conda and NAME-VERSION-RELEASE.ARCH.rpm */
        Strings last = text_split(arena, fields.at[--fields.len], ".");
        fields.at[fields.len - 1] = last.at[last.len - (text_ends(name, ".rpm") ? 2 : 1)];
    }
    return strings_join(arena, fields, "-");
}

static const char *release_key(Arena *arena, const char *path) {
    Strings names = text_split(arena, path, "/");
    EACH (name, names)
        *name = without_package_version(arena, *name);
    return path_without_versions(arena, strings_join(arena, names, "/"));
}

static void add_checked_file(Matching *matching, const char *file) {
    Arena *arena = matching->arena;
    Strings endings = endings_of(arena, &matching->roots, file);
    EACH (ending, endings) {
        if (!map_add(arena, &matching->endings, *ending, NULL))
            continue;
        const char *key = release_key(arena, *ending);
        map_add(arena, &matching->releases, key, NEW(arena, Strings));
        Strings *releases = map_get(&matching->releases, key);
        PUSH(arena, releases, *ending);
    }
}

/* The ending of the checked file that a path in the baseline stands for, or NULL. */
static const char *checked_ending(const Matching *matching, const char *file) {
    Strings endings = endings_of(matching->arena, &(Map){0}, file);
    EACH (ending, endings)
        if (map_has(&matching->endings, *ending))
            return *ending;
    /* A new release renames its archives and libraries. */
    EACH (ending, endings) {
        const Strings *successors =
            map_get(&matching->releases, release_key(matching->arena, *ending));
        if (successors)
            return successors->len == 1 ? successors->at[0] : NULL;
    }
    return NULL;
}

static void add_candidate(Matching *matching, const KnownFinding *known) {
    Arena *arena = matching->arena;
    const char *ending = checked_ending(matching, subject_of(known->fault, known->file));
    if (!ending)
        return;
    const char *key = key_of(arena, ending, known->fault, known->about);
    map_add(arena, &matching->candidates, key, NEW(arena, Candidates));
    Candidates *candidates = map_get(&matching->candidates, key);
    PUSH(arena, candidates, known);
}

static bool holds_all(Arena *arena, Strings known, Strings names) {
    Map held = {0};
    EACH (name, known)
        map_add(arena, &held, visible(arena, *name), NULL);
    EACH (name, names)
        if (!map_has(&held, visible(arena, *name)))
            return false;
    return true;
}

/* `too-new` gives only the newest version, and the others on their symbols: "name@VERSION". */
static bool excuses(Arena *arena, const KnownFinding *known, const Finding *finding) {
    Strings versions = {0};
    strings_append(arena, &versions, known->versions);
    EACH (symbol, known->symbols)
        if (strchr(*symbol, '@'))
            PUSH(arena, &versions, strrchr(*symbol, '@') + 1);
    return (finding->warning || !known->warning) &&
           holds_all(arena, known->symbols, finding->symbols) &&
           holds_all(arena, versions, finding->versions);
}

static bool take_candidate(Matching *matching, const Finding *finding) {
    Arena *arena = matching->arena;
    const char *about = about_of(finding->library, finding->predicate, finding->symbols);
    Strings endings =
        endings_of(arena, &matching->roots, subject_of(finding->fault, finding->file));
    EACH (ending, endings) {
        Candidates *candidates =
            map_get(&matching->candidates, key_of(arena, *ending, finding->fault, about));
        for (size_t i = 0; candidates && i < candidates->len; i++) {
            const KnownFinding *known = candidates->at[i];
            if (known && excuses(arena, known, finding)) {
                candidates->at[i] = NULL;
                return true;
            }
        }
    }
    return false;
}

size_t baseline_apply(Arena *arena, Baseline baseline, Strings roots, Strings files,
                      Findings *findings) {
    Matching matching = {.arena = arena};
    EACH (root, roots)
        map_add(arena, &matching.roots, comparable_path(arena, *root), NULL);
    EACH (file, files)
        add_checked_file(&matching, *file);
    /* A finding's `file` may also be a package or a tree. */
    EACH (finding, *findings)
        add_checked_file(&matching, subject_of(finding->fault, finding->file));
    EACH (known, baseline)
        add_candidate(&matching, known);
    /* Errors choose first, since a warning could take the one known error that would do. */
    bool *excused = NEW_ARRAY(arena, bool, findings->len);
    for (size_t i = 0; i < findings->len; i++)
        excused[i] = !findings->at[i].warning && take_candidate(&matching, &findings->at[i]);
    Findings fresh = {0};
    for (size_t i = 0; i < findings->len; i++)
        if (findings->at[i].warning ? !take_candidate(&matching, &findings->at[i]) : !excused[i])
            PUSH(arena, &fresh, findings->at[i]);
    size_t held = findings->len - fresh.len;
    *findings = fresh;
    return held;
}
