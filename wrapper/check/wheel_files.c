/* Holds each file of a wheel to what its tags promise beyond libraries and their versions. */
#include "base/text.h"
#include "check/wheel.h"
#include "loader/closure.h"
#include "loader/loader.h"
#include "os/file.h"

#include <elf.h>

typedef struct {
    const Wheel *wheel;
    Arena *arena;
    AuditedFile *file;
} WheelFile;

/* Under `tolerate unloadable`, a broken promise of the tag is still worth a warning. */
static Finding *report(const WheelFile *member, const WheelTag *tag, Fault fault,
                       const char *library, const char *predicate) {
    Finding *finding = audited_file_report(member->arena, member->file, fault, library, predicate);
    finding->rule = tag->name;
    if (fault == FAULT_UNLOADABLE) {
        const Rule *rule = rules_forbidding(member->file->set, fault);
        finding->warning = !rule || rule->warn;
    }
    return finding;
}

/* Whether the file lies in NAME.data/`scheme`. */
static bool is_in_scheme(const WheelFile *member, const char *scheme) {
    Strings parts = text_split(member->arena,
                               member->file->path + strlen(member->wheel->archive->dir) + 1, "/");
    return parts.len > 2 && text_ends(parts.at[0], ".data") && text_equal(parts.at[1], scheme);
}

/* Firmware, object files and a GPU's code are ELF too, but are only data to the loader. */
static bool is_for_processor(const WheelFile *member) {
    struct stat status;
    return target_architecture(member->file->binary->target) &&
           (member->file->closure || is_in_scheme(member, "scripts") ||
            (stat(member->file->path, &status) == 0 && status.st_mode & S_IXUSR));
}

static bool is_for_glibc(const WheelFile *member) {
    const Closure *closure = member->file->closure;
    const Binary *binary = member->file->binary;
    EACH (dependency, binary->dependencies)
        if (runtime_flags(dependency->name) & RUNTIME_GLIBC)
            return true;
    return binary->interpreter && !closure->search.platform->musl;
}

/* What the file is for, if the tag's systems cannot run it; or NULL. */
static const char *other_platform(const WheelFile *member, const WheelTag *tag) {
    const Binary *binary = member->file->binary;
    const Closure *closure = member->file->closure;
    if (tag->machine.machine && !target_equal(tag->machine, binary->target))
        return target_architecture(binary->target)->multiarch;
    if (tag->kind == TAG_LINUX)
        return NULL;
    if (target_float_abi(binary->target, binary->abi) == EF_ARM_ABI_FLOAT_SOFT)
        return "ARM's soft-float ABI";
    if (closure && tag->kind == TAG_MANYLINUX && closure->search.platform->musl)
        return "musl";
    if (closure && tag->kind == TAG_MUSLLINUX && is_for_glibc(member))
        return "glibc";
    return NULL;
}

/* All else that is wrong with such a file follows from this, so this is its only finding. */
static bool check_platform(const WheelFile *member) {
    EACH (tag, member->wheel->tags) {
        const char *other = other_platform(member, tag);
        if (!other)
            continue;
        member->file->findings = (Findings){0};
        report(member, tag, FAULT_UNLOADABLE, NULL,
               text_format(member->arena, "is built for %s, and the wheel's tag is %s", other,
                           tag->name))
            ->advice = "build it for the tag's platform, or correct the tag; --exclude passes over "
                       "a file that is never loaded there";
        return false;
    }
    return true;
}

static void check_x86_level(const WheelFile *member, const WheelTag *tag) {
    uint32_t levels = member->file->binary->x86_levels;
    if (levels >> 1 && tag->machine.machine && !strstr(member->file->path, "/glibc-hwcaps/"))
        report(member, tag, FAULT_UNLOADABLE, NULL,
               text_format(
                   member->arena,
                   "is marked for x86-64-v%d, and pip installs the wheel on any x86-64 processor",
                   32 - __builtin_clz(levels)))
            ->advice = "build it with -march=x86-64, and without -z x86-64-vN";
}

/* A library has the same name on all of the tag's systems, but not the same path. */
static void check_absolute_names(const WheelFile *member, const WheelTag *tag) {
    Arena *arena = member->arena;
    AuditedFile *file = member->file;
    EACH (dependency, file->binary->dependencies)
        if (dependency->name[0] == '/' &&
            !audited_file_has(file, FAULT_OUTSIDE, dependency->name) &&
            !audited_file_has(file, FAULT_MISSING, dependency->name))
            report(member, tag, FAULT_OUTSIDE, dependency->name,
                   text_format(arena, "needs %s by its absolute path", dependency->name))
                ->advice =
                "give the library a SONAME and link again, or run patchelf --replace-needed";
    const Architecture *architecture = target_architecture(file->binary->target);
    const char *usual = tag->kind == TAG_MUSLLINUX
                            ? text_format(arena, "/lib/ld-musl-%s.so.1", architecture->musl_name)
                            : architecture->glibc_loader;
    const char *own = file->binary->interpreter;
    if (own && !text_equal(own, usual) && !audited_file_has(file, FAULT_MISSING, own))
        report(member, tag, FAULT_OUTSIDE, own,
               text_format(arena, "has the interpreter %s, which the tag's systems need not have",
                           own))
            ->advice = text_format(arena, "link it with -Wl,--dynamic-linker=%s", usual);
}

static void check_library_symbols(const WheelFile *member, const WheelTag *tag,
                                  const char *library) {
    Arena *arena = member->arena;
    const SymbolTable *symbols = member->file->binary->symbols;
    Strings excluded = {0};
    EACH (symbol, symbols->all) {
        const VersionNeed *need =
            symbol_is_import(symbol) ? symbol_version_need(symbols, symbol) : NULL;
        bool by_version = need && text_equal(need->library, library) &&
                          wheel_policy_excludes(tag, library, need->version);
        bool by_name = symbol_is_import(symbol) && !(symbol->flags & SYMBOL_WEAK) &&
                       wheel_policy_excludes(tag, library, symbol->name);
        if (by_version || by_name)
            PUSH(arena, &excluded, symbol_label(arena, symbol));
    }
    /* A version such as GLIBC_ABI_DT_RELR has no symbol. */
    EACH (need, symbols->version_needs)
        if (!excluded.len && text_equal(need->library, library) &&
            wheel_policy_excludes(tag, library, need->version))
            PUSH(arena, &excluded, need->version);
    if (!excluded.len)
        return;
    strings_sort(excluded);
    Finding *finding =
        report(member, tag, FAULT_TOO_NEW, library,
               text_format(arena, "needs %s from %s, which not all of the tag's systems export",
                           strings_summary(arena, excluded, 1), library));
    finding->symbols = excluded;
    finding->advice = "do without those symbols, or link a static copy of the code that has them";
}

/* PEP 513 rules out a Python that was built with --with-fpectl, or with two-byte Unicode. */
static void check_python_symbols(const WheelFile *member, const WheelTag *tag) {
    static const char *const unportable[] = {"PyFPE_jbuf", "PyFPE_dummy", "PyFPE_counter",
                                             "PyUnicodeUCS2_*", NULL};
    Strings names = {0};
    EACH (symbol, member->file->binary->symbols->all)
        if (symbol_is_import(symbol) && text_after(symbol->name, "Py") &&
            text_matches_any(symbol->name, unportable))
            PUSH(member->arena, &names, symbol->name);
    if (!names.len)
        return;
    Finding *finding =
        report(member, tag, FAULT_UNDEFINED, NULL,
               text_format(member->arena, "refers to %s, which only some builds of Python define",
                           names.at[0]));
    finding->symbols = names;
    finding->advice = "build it with a Python that has neither --with-fpectl nor two-byte Unicode";
}

static const char *advice_for_library(const WheelFile *member, const Finding *finding) {
    Arena *arena = member->arena;
    const char *name = path_base(finding->library);
    if (text_after(name, "libpython") && member->file->binary->kind == BINARY_LIBRARY)
        return text_format(arena,
                           "the interpreter supplies Python's symbols, so link the module without "
                           "-l%s, or run patchelf --remove-needed %s on it",
                           library_stem(arena, name) + strlen("lib"), finding->library);
    if (finding->advice_is_final || strchr(finding->library, '/') ||
        (finding->fault == FAULT_MISSING && finding->library_path))
        return finding->advice;
    return "copy it into the wheel with a run path that starts at $ORIGIN, as auditwheel repair "
           "does; or mark it \"system\" if users must supply it";
}

static void adapt_advice(const WheelFile *member, const WheelTag *tag) {
    EACH (finding, member->file->findings) {
        if ((finding->fault == FAULT_MISSING || finding->fault == FAULT_OUTSIDE) &&
            !finding->warning)
            finding->advice = advice_for_library(member, finding);
        else if (finding->fault == FAULT_TOO_NEW && tag && text_equal(finding->rule, tag->name))
            finding->advice =
                "build it in the manylinux image of that tag, or give the wheel a later tag";
    }
}

void wheel_judge_file(const Wheel *wheel, Arena *scratch, AuditedFile *file) {
    WheelFile member = {wheel, scratch, file};
    const WheelTag *tag = wheel->policy;
    if (!is_for_processor(&member) || !check_platform(&member))
        return;
    adapt_advice(&member, tag);
    if (!tag)
        return;
    if (is_in_scheme(&member, "purelib"))
        report(&member, tag, FAULT_OUTSIDE, NULL,
               "lies in purelib, which is for files that suit any platform")
            ->advice = "install it in platlib";
    check_x86_level(&member, tag);
    if (!file->closure || !file->binary->symbols)
        return;
    check_absolute_names(&member, tag);
    EACH (dependency, file->binary->dependencies)
        check_library_symbols(&member, tag, dependency->name);
    check_python_symbols(&member, tag);
}

void wheel_judge_symlinks(const Wheel *wheel, Audit *audit) {
    Arena *arena = audit->loader->store.arena;
    EACH (path, wheel->archive->symlinks) {
        RuleSet set = rules_select(arena, audit->rules, *path, NULL);
        const Rule *rule = rules_forbidding(&set, FAULT_UNLOADABLE);
        if (!rule || audit_is_excluded(audit, arena, *path, NULL))
            continue;
        Finding finding = {
            .file = *path,
            .fault = FAULT_UNLOADABLE,
            .warning = rule->warn,
            .chain = strings_of(arena, *path),
            .rule = rule->origin,
            .predicate = "is a symlink, which pip installs as a text file",
            .advice =
                "put the file itself under the name that is loaded, and leave the other names out",
        };
        PUSH(arena, &audit->findings, finding);
    }
}
