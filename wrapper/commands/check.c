#include "check/archives.h"
#include "check/audit.h"
#include "commands/commands.h"
#include "output/output.h"
#include "packages/package_audit.h"

static const Usage usage = {
    "check [--rules FILE] [--rule LINE]... [--strict] [--exclude PATTERN]... [--baseline FILE] "
    "{PATH... | --destdir DIR | --package NAME}",
    RULES_OPTIONS " " LOADER_OPTIONS " --package= --baseline= --strict --exclude=", audit_formats,
    .most = SIZE_MAX};

static bool open_package(Owners *owners, const char *name, Installed *installed, Error *error) {
    const char *prefix = archives_conda_prefix();
    if (!prefix)
        return FAIL(error, "--package needs a conda prefix: activate one, or set PREFIX");
    return installed_open(owners, prefix, name, installed, error);
}

static bool prepare(Options *options, Owners *owners, Installed *installed, Audit *audit,
                    Baseline *baseline, Error *error) {
    Strings packages = usage_values(options, "--package");
    if (!packages.len && !options->operands.len)
        options->operands = usage_values(options, "--destdir");
    if (!packages.len && !options->operands.len)
        return FAIL(error, "usage: asneeded %s", usage.synopsis);
    if (packages.len && packages.len + options->operands.len > 1)
        return FAIL(error, "--package takes the place of paths, and judges one package");
    Strings patterns = usage_values(options, "--exclude");
    EACH (pattern, patterns)
        if (!audit_exclude(audit, *pattern, error))
            return false;
    Strings baselines = usage_values(options, "--baseline");
    EACH (path, baselines)
        if (!baseline_read(error->arena, *path, baseline, error))
            return false;
    return !packages.len || (open_package(owners, packages.at[0], installed, error) &&
                             package_add_rules(installed, audit->rules, error));
}

static Strings walked_paths(Arena *arena, const Audit *audit) {
    Strings paths = {0};
    EACH (file, audit->walk.files)
        PUSH(arena, &paths, file->path);
    return paths;
}

int command_check(Arena *arena, Strings args) {
    Options options;
    if (!usage_parse(arena, &usage, args, &options))
        return EXIT_TROUBLE;
    Rules *rules = judge_default_rules(arena);
    Owners owners = {arena, .sysroot = options.loader.store.sysroot};
    Audit audit = {&options.loader, .rules = rules};
    Installed installed = {0};
    Baseline baseline = {0};
    Error error = {.arena = arena};
    if (!prepare(&options, &owners, &installed, &audit, &baseline, &error)) {
        PUSH(arena, &owners.errors, error.message);
        return usage_finish(arena, &options, NULL, owners.errors, EXIT_TROUBLE);
    }
    if (!usage_add_rules(arena, &options, rules))
        return EXIT_TROUBLE;

    Strings remarks = {0};
    if (installed.package)
        package_audit(&audit, &owners, &installed, &remarks);
    else
        options.renames = operands_audit(&audit, &owners, options.operands, &remarks);
    if (baseline.len)
        audit.baselined = baseline_apply(arena, baseline,
                                         installed.package ? strings_of(arena, installed.prefix)
                                                           : options.operands,
                                         walked_paths(arena, &audit), &audit.findings);
    EACH (finding, audit.findings)
        if (!finding->package)
            finding->package = owners_name(&owners, finding->library_path);
    strings_append(arena, &audit.errors, owners.errors);
    if (audit.exclusions && audit.exclusions->matcher.error.message)
        PUSH(arena, &audit.errors, audit.exclusions->matcher.error.message);
    say_each(arena, LEVEL_NOTE, remarks);
    size_t failures =
        usage_value(&options, "--strict") ? audit.findings.len : findings_errors(audit.findings);
    return usage_finish(arena, &options, &audit, audit.errors, failures ? EXIT_RULE_BROKEN : 0);
}
