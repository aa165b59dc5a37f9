#include "base/text.h"
#include "loader/loader.h"
#include "os/file.h"
#include "os/overlay.h"
#include "packages/installed.h"
#include "packages/owners.h"
#include "packages/package_audit.h"
#include "rules/pattern.h"

#include <elf.h>
#include <strings.h>

enum { LARGEST_CONTROL = 256 << 20 };

/* One entry of a field such as "libc6 (>= 2.34), libblas3 | libblas.so.3". */
typedef struct {
    const char *name;
    const char *comparison, *version; /* both "" if it has none */
    bool has_alternatives;
} Relation;

typedef VEC(Relation) Relations;

static const char spaces[] = " \t\r\n";

static const char *take_span(Arena *arena, const char **text, size_t len) {
    const char *span = text_slice(arena, *text, len);
    *text += len;
    *text += strspn(*text, " \t\r\n(");
    return span;
}

static Relations parse_relations(Arena *arena, const char *field) {
    Relations relations = {0};
    Strings clauses = text_split(arena, field, ",");
    EACH (clause, clauses) {
        Strings alternatives = text_split(arena, *clause, "|");
        EACH (alternative, alternatives) {
            const char *text = *alternative + strspn(*alternative, spaces);
            Relation relation = {text_slice(arena, text, strcspn(text, ":( \t\r\n")),
                                 .has_alternatives = alternatives.len > 1};
            take_span(arena, &text, strcspn(text, "("));
            relation.comparison = take_span(arena, &text, strspn(text, "<=>"));
            relation.version = take_span(arena, &text, strcspn(text, ") \t\r\n"));
            PUSH(arena, &relations, relation);
        }
    }
    return relations;
}

static void take_field(Arena *arena, const char *line, size_t len, Control *control) {
    const struct {
        const char *label;
        const char **value;
    } fields[] = {{"Package:", &control->name},        {"Architecture:", &control->architecture},
                  {"Depends:", &control->depends},     {"Pre-Depends:", &control->depends},
                  {"Recommends:", &control->optional}, {"Suggests:", &control->optional},
                  {"Provides:", &control->provides},   {"Status:", &control->status}};
    for (size_t i = 0; i < COUNT(fields); i++) {
        size_t start = strlen(fields[i].label);
        if (strncasecmp(line, fields[i].label, start) != 0)
            continue;
        start += strspn(line + start, " \t");
        while (len > start && strchr(spaces, line[len - 1]))
            len--;
        const char *value = text_slice(arena, line + start, len - start);
        *fields[i].value =
            **fields[i].value ? text_format(arena, "%s,%s", *fields[i].value, value) : value;
    }
}

/* Moves `*text` past one paragraph. A line that starts with a space continues a field. */
static Control *take_paragraph(Arena *arena, const char **text) {
    Control *control = NEW(arena, Control);
    *control = (Control){"", "", "", "", "", ""};
    const char *line = *text + strspn(*text, spaces);
    while (*line && *line != '\n') {
        size_t len = strcspn(line, "\n");
        while (line[len] && (line[len + 1] == ' ' || line[len + 1] == '\t'))
            len += 1 + strcspn(line + len + 1, "\n");
        take_field(arena, line, len, control);
        line += len + (line[len] != '\0');
    }
    *text = line;
    return control;
}

/* Returns the first paragraph, or NULL. A package that is known already keeps its entry. */
static const Control *read_controls(DebianSystem *system, const char *path) {
    Arena *arena = system->owners->arena;
    Bytes file = {0};
    const Control *first = NULL;
    if (!path || !file_read(arena, path, LARGEST_CONTROL, &file, &(Error){.arena = arena}))
        return NULL;
    for (const char *text = file.data; *text;) {
        Control *control = take_paragraph(arena, &text);
        map_add(arena, &system->by_name, control->name, control);
        first = first ? first : control;
        if (*control->status && !text_ends(control->status, " installed"))
            continue;
        map_add(arena, &system->available, control->name, NULL);
        Relations provided = parse_relations(arena, control->provides);
        EACH (virtual, provided)
            map_add(arena, &system->available, virtual->name, NULL);
    }
    return first;
}

DebianSystem debian_system(Owners *owners, const Archives *archives) {
    Arena *arena = owners->arena;
    DebianSystem system = {owners, archives,
                           .controls = NEW_ARRAY(arena, const Control *, archives->all.len)};
    EACH (archive, archives->all)
        if (archive->kind == PACKAGE_DEB && archive->metadata)
            system.controls[archive - archives->all.at] =
                read_controls(&system, path_join(arena, archive->metadata, "control"));
    return system;
}

static const Control *control_of(DebianSystem *system, const char *name) {
    if (!map_has(&system->by_name, name) && !system->has_read_status) {
        Owners *owners = system->owners;
        system->has_read_status = true;
        read_controls(system, sysroot_real_path(owners->arena, owners->sysroot,
                                                sysroot_place(owners->arena, owners->sysroot,
                                                              "/var/lib/dpkg/status")));
    }
    return map_get(&system->by_name, name);
}

DebianPackage debian_package(DebianSystem *system, const Unpacked *archive) {
    static const struct {
        const char *name;
        Target machine;
    } architectures[] = {{"amd64", {EM_X86_64, true, false}},  {"i386", {EM_386, false, false}},
                         {"arm64", {EM_AARCH64, true, false}}, {"armhf", {EM_ARM, false, false}},
                         {"ppc64el", {EM_PPC64, true, false}}, {"s390x", {EM_S390, true, true}}};
    Arena *arena = system->owners->arena;
    DebianPackage package = {system,
                             .control = system->controls[archive - system->archives->all.at]};
    if (!package.control)
        return package;
    for (size_t i = 0; i < COUNT(architectures); i++)
        if (text_equal(architectures[i].name, package.control->architecture))
            package.machine = architectures[i].machine;
    Relations relations = parse_relations(arena, package.control->depends);
    EACH (relation, relations) {
        size_t len = strspn(relation->version, "0123456789.");
        if ((text_equal(relation->name, "libc6") || text_equal(relation->name, "libc6.1")) &&
            !relation->has_alternatives && relation->comparison[0] != '<' &&
            text_after(relation->version, "2.") && len > 2)
            package.glibc_floor =
                spec_higher(package.glibc_floor, text_slice(arena, relation->version, len));
    }
    return package;
}

/* Whether a relation names the package, or a virtual package that it provides. */
static bool is_named(DebianSystem *system, Arena *scratch, Relations relations,
                     const char *package) {
    EACH (relation, relations)
        if (text_equal(relation->name, package))
            return true;
    const Control *control = control_of(system, package);
    Relations provided = parse_relations(scratch, control ? control->provides : "");
    EACH (virtual, provided)
        EACH (relation, relations)
            if (*virtual->name && text_equal(relation->name, virtual->name))
                return true;
    return false;
}

/* A dependency that is pinned to one version, as packages of one source are, vouches for its own.
 */
static bool is_declared(const DebianPackage *package, Arena *scratch, const char *owner) {
    Relations depends = parse_relations(scratch, package->control->depends);
    if (is_named(package->system, scratch, depends, owner))
        return true;
    EACH (relation, depends) {
        const Control *pinned = text_equal(relation->comparison, "=")
                                    ? control_of(package->system, relation->name)
                                    : NULL;
        if (pinned &&
            is_named(package->system, scratch, parse_relations(scratch, pinned->depends), owner))
            return true;
    }
    return false;
}

/* The .deb among those being checked that has this file, or NULL. */
static const Control *staging_package(const DebianSystem *system, const char *path) {
    EACH (archive, system->archives->all)
        if (path_is_under(path, archive->dir))
            return system->controls[archive - system->archives->all.at];
    return NULL;
}

static void judge_library(const DebianPackage *package, Arena *scratch, AuditedFile *file,
                          const char *name, const char *path) {
    DebianSystem *system = package->system;
    const Control *staging = staging_package(system, path);
    if (staging == package->control || (!staging && !owners_has_dpkg(system->owners)))
        return;
    const char *owner = staging ? staging->name : owners_name(system->owners, path);
    if (owner ? text_equal(owner, package->control->name) || is_declared(package, scratch, owner)
              : audited_file_has(file, FAULT_OUTSIDE, name))
        return;
    const Rule *rule = rules_forbidding(file->set, FAULT_UNDECLARED);
    bool is_optional =
        owner &&
        is_named(system, scratch, parse_relations(scratch, package->control->optional), owner);
    Finding *finding = audited_file_report(
        scratch, file, FAULT_UNDECLARED, name,
        owner ? text_format(scratch, "needs %s from %s, which %s %s", name, owner,
                            package->control->name,
                            is_optional ? "only recommends or suggests" : "does not depend on")
              : text_format(scratch, "needs %s, which no package has installed", name));
    finding->warning = rule->warn || is_optional;
    finding->rule = rule->origin;
    finding->package = owner;
    finding->advice = owner
                          ? text_format(scratch, "%sadd %s to Depends, as dpkg-shlibdeps would",
                                        is_optional ? "if this file must always load, " : "", owner)
                          : "put it in this package, or in one that this package depends on";
    depends_advise_if_unused(scratch, file, finding);
}

/* apt would install these first, and any of them may have the library. */
static void advise_install_first(const DebianPackage *package, Arena *scratch, Finding *finding) {
    Strings absent = {0};
    Strings clauses = text_split(scratch, package->control->depends, ",");
    EACH (clause, clauses) {
        Relations alternatives = parse_relations(scratch, *clause);
        bool is_met = !alternatives.len || !*alternatives.at[0].name;
        EACH (relation, alternatives) {
            control_of(package->system, relation->name);
            is_met = is_met || map_has(&package->system->available, relation->name);
        }
        if (!is_met)
            strings_add_once(scratch, &absent, alternatives.at[0].name);
    }
    if (absent.len)
        finding->advice =
            text_format(scratch,
                        "%s depends on %s, which this machine lacks; install %s first, or pass %s "
                        ".deb to check too",
                        package->control->name, strings_summary(scratch, absent, 3),
                        absent.len > 1 ? "them" : "it", absent.len > 1 ? "each" : "its");
}

void debian_judge_file(const DebianPackage *package, Arena *scratch, AuditedFile *file) {
    if (!package->control || !file->closure)
        return;
    EACH (finding, file->findings)
        if (finding->fault == FAULT_TOO_NEW && text_equal(finding->rule, DEBIAN_FLOOR_ORIGIN))
            finding->advice =
                text_format(scratch, "depend on \"libc6 (>= %s)\", or build against glibc %s",
                            version_as_release(finding->versions.at[0]) + strlen("GLIBC_"),
                            package->glibc_floor);
        else if (finding->fault == FAULT_MISSING && !finding->library_path &&
                 !finding->advice_is_final)
            advise_install_first(package, scratch, finding);
    LoadedList needs = file->closure->subject->needs;
    for (size_t i = 0; i < needs.len && rules_forbidding(file->set, FAULT_UNDECLARED); i++) {
        const Dependency *dependency = &file->binary->dependencies.at[i];
        /* dpkg itself needs glibc, so no system lacks it. */
        if (dependency->kind != DEPENDENCY_AUXILIARY && needs.at[i] && needs.at[i]->found.path &&
            !runtime_is_glibc(needs.at[i]) &&
            !rules_naming(file->set, RULE_BIT(RULE_SYSTEM),
                          matcher_names(file->set->matcher, dependency->name)))
            judge_library(package, scratch, file, dependency->name, needs.at[i]->found.path);
    }
}
