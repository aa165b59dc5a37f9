#include "packages/package_audit.h"

#include "loader/closure.h"
#include "packages/installed.h"
#include "packages/owners.h"
#include "rules/pattern.h"
#include "rules/rules.h"

typedef struct {
    DependsCheck depends;
    const char *glibc_needed; /* the newest release whose symbol versions a file asks for */
} PackageAudit;

static bool add_lines(Rules *rules, const char *origin, const char *lines, Error *error) {
    return rules_add_text(rules, origin, (Bytes){lines, strlen(lines)}, error);
}

bool package_add_rules(const Installed *installed, Rules *rules, Error *error) {
    static const char lines[] = "include conda\nforbid undefined\n" KNOWN_DRIVER_RULE;
    const char *floor = installed->glibc_floor;
    rules_forbid_by_default(rules, FAULT_UNDECLARED, false);
    return add_lines(rules, "--package", lines, error) &&
           (!installed_is_wrapper(error->arena, installed) ||
            add_lines(rules, "--package", "tolerate unmatched", error)) &&
           (!floor || add_lines(rules, FLOOR_ORIGIN,
                                text_format(error->arena, "max-version GLIBC_%s", floor), error));
}

static void visit(void *visitor, Arena *scratch, AuditedFile *file) {
    PackageAudit *state = visitor;
    const Closure *closure = file->closure;
    if (!closure)
        return;
    depends_judge_file(&state->depends, scratch, file);
    const SymbolTable *symbols = loaded_symbols(closure->subject);
    for (size_t i = 0; symbols && i < symbols->version_needs.len; i++) {
        const char *release =
            text_after(version_as_release(symbols->version_needs.at[i].version), "GLIBC_");
        if (release && text_is_digit(*release) &&
            spec_higher(state->glibc_needed, release) == release)
            state->glibc_needed = text_copy(state->depends.owners->arena, release);
    }
}

/* With the machine's libX11 comes its libxcb. One edit mends both, so one finding will do. */
static Findings without_consequences(Arena *arena, Findings findings) {
    Map outside = {0};
    EACH (finding, findings)
        if (finding->fault == FAULT_OUTSIDE)
            map_add(arena, &outside, strings_join(arena, finding->chain, "\n"), NULL);
    Findings causes = {0};
    EACH (finding, findings) {
        Strings method = {finding->chain.at, finding->chain.len ? finding->chain.len - 1 : 0, 0};
        if (finding->fault != FAULT_OUTSIDE ||
            !map_has(&outside, strings_join(arena, method, "\n")))
            PUSH(arena, &causes, *finding);
    }
    return causes;
}

void package_audit(Audit *audit, Owners *owners, const Installed *installed, Strings *remarks) {
    Arena *arena = owners->arena;
    Strings errors = {0};
    Strings files = installed_files(owners, installed, &errors, remarks);
    PackageAudit state = {.depends = {owners, .installed = installed}};
    audit->listed = true;
    audit->other_hosts = installed_dependency_programs(arena, installed);
    audit->loader->store.with_symbols = true;
    audit_tree(audit, (AuditedTree){files, audit->loader->store.layers, .visit = visit,
                                    .visitor = &state});
    audit_finish(audit, "the package");
    strings_append(arena, &audit->errors, errors);
    audit->unjudged += errors.len;

    audit->findings = without_consequences(arena, audit->findings);
    Recipe recipe = {audit->loader, owners, installed, .glibc_needed = state.glibc_needed};
    /* A dependency that the advice says to link with is not one to take out. */
    depends_note_use(&state.depends, recipe_advise(&recipe, audit->findings));
    /* A file that could not be judged may use any dependency. */
    RuleSet general = rules_select(arena, audit->rules, NULL, NULL);
    if (!audit->errors.len)
        depends_judge_surplus(&state.depends, &general, &audit->findings);
    if (state.glibc_needed && !installed->glibc_floor)
        PUSH(arena, remarks,
             text_format(arena,
                         "%s has no __glibc floor to judge it by, and needs glibc %s; add "
                         "stdlib('c') to the recipe's build requirements",
                         installed->package->name, state.glibc_needed));
}
