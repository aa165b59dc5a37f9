#include "check/baseline.h"
#include "check/operands.h"
#include "check/summary.h"
#include "commands/commands.h"
#include "commands/usage.h"
#include "os/environment.h"
#include "os/file.h"
#include "output/message.h"
#include "packages/package_audit.h"

static const Usage usage = {
    "check [--rules FILE] [--rule LINE]... [--baseline FILE] "
    "{PATH... | --destdir DIR | --package NAME}",
    RULES_OPTIONS " " LOADER_OPTIONS " --package= --baseline=", audit_formats, .most = SIZE_MAX};

/* In a recipe's build script CONDA_PREFIX is the compilers' prefix, so PREFIX comes first. */
static const char *conda_prefix(void) {
    const char *prefix = environment_value("PREFIX");
    return prefix ? prefix : environment_value("CONDA_PREFIX");
}

static bool open_package(Owners *owners, const char *name, Installed *installed, Error *error) {
    const char *prefix = conda_prefix();
    if (!prefix)
        return FAIL(error, "--package needs a conda prefix: activate one, or set PREFIX");
    return installed_open(owners, prefix, name, installed, error);
}

static bool prepare(Options *options, Owners *owners, Installed *installed, Rules *rules,
                    Baseline *baseline, Error *error) {
    Strings packages = usage_values(options, "--package");
    if (!packages.len && !options->operands.len)
        options->operands = usage_values(options, "--destdir");
    if (!packages.len && !options->operands.len)
        return FAIL(error, "usage: asneeded %s", usage.synopsis);
    if (packages.len && packages.len + options->operands.len > 1)
        return FAIL(error, "--package takes the place of paths, and judges one package");
    Strings baselines = usage_values(options, "--baseline");
    EACH (path, baselines)
        if (!baseline_read(error->arena, *path, baseline, error))
            return false;
    return !packages.len || (open_package(owners, packages.at[0], installed, error) &&
                             package_add_rules(installed, rules, error));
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
    Installed installed = {0};
    Baseline baseline = {0};
    Error error = {.arena = arena};
    if (!prepare(&options, &owners, &installed, rules, &baseline, &error)) {
        PUSH(arena, &owners.errors, error.message);
        return usage_finish(arena, &options, NULL, owners.errors, EXIT_TROUBLE);
    }
    if (!usage_add_rules(arena, &options, rules))
        return EXIT_TROUBLE;

    Audit audit = {&options.loader, .rules = rules};
    Strings remarks = {0};
    if (installed.package)
        package_audit(&audit, &owners, &installed, &remarks);
    else
        operands_audit(&audit, options.operands, conda_prefix(), &remarks);
    if (baseline.len)
        audit.baselined = baseline_apply(arena, baseline,
                                         installed.package ? strings_of(arena, installed.prefix)
                                                           : options.operands,
                                         walked_paths(arena, &audit), &audit.findings);
    EACH (finding, audit.findings)
        if (!finding->package)
            finding->package = owners_name(&owners, finding->library_path);
    strings_append(arena, &audit.errors, owners.errors);
    EACH (remark, remarks)
        say(arena, LEVEL_NOTE, "%s", *remark);
    return usage_finish(arena, &options, &audit, audit.errors,
                        findings_errors(audit.findings) ? EXIT_RULE_BROKEN : 0);
}
