#include "judge/case.h"

Finding *case_report(Case *c, const Rule *rule, Fault fault, const Loaded *library,
                     const char *predicate) {
    Finding finding = {
        .file = c->closure->subject->found.path,
        .fault = fault_name(fault),
        .warning = rule->warn,
        .library = library ? library->name : NULL,
        .chain = closure_chain(c->arena, c->closure, c->ways, library),
        .rule = rule->origin,
        .predicate = predicate,
    };
    PUSH(c->arena, &c->findings, finding);
    return &c->findings.at[c->findings.len - 1];
}

Strings case_names(const Case *c, const Loaded *library) {
    Strings names = matcher_names(c->set->matcher, library->name);
    const char *soname = library->found.binary ? library->found.binary->soname : NULL;
    if (!soname || text_equal(soname, library->name))
        return names;
    Strings both = {0};
    strings_append(c->arena, &both, names);
    strings_append(c->arena, &both, matcher_names(c->set->matcher, soname));
    return both;
}
