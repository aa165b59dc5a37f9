#include "base/text.h"
#include "judge/checks.h"
#include "loader/loader.h"
#include "needed/process.h"

Inspection inspection_start(Arena *arena, const Closure *closure, const RuleSet *set,
                            bool at_link_time) {
    Inspection in = {arena, closure, set, at_link_time,
                     .reached_from = closure_reached_from(arena, closure)};
    EACH (loaded, closure->order)
        if (in.reached_from[(*loaded)->position])
            PUSH(arena, &in.reached, *loaded);
    return in;
}

Finding *inspection_report(Inspection *in, const Rule *rule, const Loaded *library,
                           const char *predicate) {
    Finding finding = {
        .file = in->closure->subject->found.path,
        .fault = in->fault,
        .warning = rule->warn,
        .library = library ? library->name : NULL,
        .library_path = library ? library->found.path : NULL,
        .chain = closure_chain(in->arena, in->closure, in->reached_from, library),
        .rule = rule->origin,
        .predicate = predicate,
    };
    PUSH(in->arena, &in->findings, finding);
    return &in->findings.at[in->findings.len - 1];
}

bool inspection_leads_to(const Inspection *in, const Loaded *file) {
    return file == in->closure->subject || in->reached_from[file->position];
}

const char *inspection_predicate(const Inspection *in, const Loaded *file, const char *what) {
    return file == in->closure->subject
               ? what
               : text_format(in->arena, "loads %s, which %s", file->name, what);
}

static Strings with_names_of(const Inspection *in, Strings names, const char *file) {
    Strings both = {0};
    strings_append(in->arena, &both, names);
    strings_append(in->arena, &both, matcher_names(in->set->matcher, file));
    return both;
}

Strings inspection_needed_names(const Inspection *in, const char *needed) {
    return entry_names(in->arena, in->closure, in->set, needed);
}

Strings inspection_names(const Inspection *in, const Loaded *library) {
    Strings names = inspection_needed_names(in, library->name);
    const char *soname = library->found.binary ? library->found.binary->soname : NULL;
    return !soname || text_equal(soname, library->name) ? names : with_names_of(in, names, soname);
}

/* Every machine has glibc's or musl's loader, but only in the usual directories. */
static bool is_private_libc_loader(const Inspection *in) {
    const char *path = in->closure->search.platform->named_interpreter;
    return runtime_flags(path) &&
           !platform_is_default_dir(path_clean(in->arena, path_dir(in->arena, path)));
}

const bool *inspection_system_libraries(const Inspection *in) {
    const Closure *closure = in->closure;
    bool *system = NEW_ARRAY(in->arena, bool, closure->order.len);
    if (!(in->set->kinds & RULE_BIT(RULE_SYSTEM)))
        return system;
    memset(system, true, closure->order.len);
    system[closure->subject->position] = false;
    LoadedList queue = {0};
    PUSH(in->arena, &queue, closure->subject);
    for (size_t next = 0; next < queue.len; next++) {
        const Loaded *from = queue.at[next];
        EACH (need, from->needs) {
            if (*need && system[(*need)->position] &&
                !rules_naming(in->set, RULE_BIT(RULE_SYSTEM), inspection_names(in, *need))) {
                system[(*need)->position] = false;
                PUSH(in->arena, &queue, *need);
            }
        }
    }
    EACH (loaded, closure->order)
        if ((*loaded)->auditing && system[(*loaded)->position])
            system[(*loaded)->position] =
                system[(*loaded)->parent->position] ||
                rules_naming(in->set, RULE_BIT(RULE_SYSTEM), inspection_names(in, *loaded));
    const Loaded *interpreter = closure->interpreter;
    if (interpreter &&
        (is_private_libc_loader(in) ||
         !rules_naming(in->set, RULE_BIT(RULE_SYSTEM), inspection_names(in, interpreter))))
        system[interpreter->position] = false;
    return system;
}
