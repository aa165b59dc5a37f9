/* References that nothing defines, as far as the libraries that are absent let one tell. */
#include "base/text.h"
#include "judge/checks.h"
#include "loader/closure.h"

enum { SYMBOLS_LOOKED_AT = 256 };

/* For each position, whether that library is absent, or needs one that is, however indirectly. */
static const bool *find_incomplete(const Inspection *in) {
    LoadedList order = in->closure->order;
    bool *incomplete = NEW_ARRAY(in->arena, bool, order.len);
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = order.len; i-- > 0;) {
            bool is = !order.at[i]->found.binary;
            EACH (need, order.at[i]->needs)
                is = is || (*need && incomplete[(*need)->position]);
            grew = grew || is != incomplete[i];
            incomplete[i] = is;
        }
    }
    return incomplete;
}

static const Loaded *first_absent(const Closure *closure) {
    EACH (loaded, closure->order)
        if (!(*loaded)->found.binary && !(*loaded)->auditing)
            return *loaded;
    return NULL;
}

static Finding *report(Inspection *in, const Loaded *user, References references) {
    const Closure *closure = in->closure;
    Strings labels = binding_labels(in->arena, references);
    bool own = user == closure->subject;
    Finding *finding = inspection_report(
        in, in->forbid, own ? NULL : user,
        own ? text_format(in->arena, "refers to %s, which nothing defines",
                          strings_summary(in->arena, labels, 1))
            : text_format(in->arena, "loads %s, which refers to symbols that nothing defines",
                          user->name));
    finding->symbols = labels;
    if (!own)
        finding->advice = "link one of the two with a library that defines them";
    else if (user->parent)
        finding->advice =
            text_format(in->arena, "link it with a library that defines them: its host %s does not",
                        closure->order.at[0]->found.path);
    else
        finding->advice =
            "link it with a library that defines them; for a plugin, name its \"host\"";
    return finding;
}

/* A module that calls dlopen may open the library again with RTLD_GLOBAL, as mpi4py does. */
static void explain_scope(Inspection *in, Finding *finding, const Loaded *provider) {
    const Loaded *module = provider;
    while (module->parent && module->parent->scope != SCOPE_GLOBAL)
        module = module->parent;
    const char *name = path_base(provider->name);
    PUSH(in->arena, &finding->notes,
         text_format(in->arena,
                     "%s has %s, but no plugin sees that once Python has opened "
                     "%s with RTLD_LOCAL",
                     name, strings_summary(in->arena, finding->symbols, 3), module->found.path));
    finding->advice =
        text_format(in->arena, "link %s with %s", finding->library ? finding->library : "it", name);
    finding->advice_is_final = true;
    finding->warning = finding->warning || (module != provider && loaded_calls_dlopen(module));
}

static bool explain_cxx_abi(Inspection *in, Finding *finding, const Loaded *user,
                            References references) {
    Arena *arena = in->arena;
    EACH (library, user->needs) {
        References mismatches =
            *library ? cxx_abi_mismatches(arena, references, *library) : (References){0};
        if (!mismatches.len)
            continue;
        bool user_is_new = cxx_abi_is_new(mismatches.at[0]->name);
        PUSH(arena, &finding->notes,
             text_format(arena,
                         "%s has %s only for the other std::string: it was compiled with "
                         "_GLIBCXX_USE_CXX11_ABI=%d",
                         (*library)->name,
                         strings_summary(arena, binding_labels(arena, mismatches), 1),
                         !user_is_new));
        finding->advice =
            text_format(arena, "compile %s with -D_GLIBCXX_USE_CXX11_ABI=%d too",
                        finding->library ? finding->library : "the file", !user_is_new);
        finding->advice_is_final = true;
        return true;
    }
    return false;
}

static void advise_runtimes(Inspection *in, Finding *finding, References references) {
    Arena *arena = in->arena;
    Strings flags = {0};
    const char *other = NULL;
    for (size_t i = 0; i < references.len && i < SYMBOLS_LOOKED_AT; i++) {
        const Symbol *reference = references.at[i];
        const char *flag =
            reference->version ? NULL : runtime_link_flag(in->closure, reference->name);
        if (flag)
            strings_add_once(arena, &flags, flag);
        else if (!other)
            other = reference->name;
    }
    /* libc++ has the C++ ABI's functions too. */
    Strings advised = {0};
    EACH (flag, flags)
        if (!text_equal(*flag, "-lstdc++") || !strings_have(flags, "-lc++"))
            PUSH(arena, &advised, *flag);
    strings_sort(advised);
    if (advised.len)
        finding->advice =
            text_format(arena, "link %s with %s%s", finding->library ? finding->library : "it",
                        strings_join(arena, advised, " "),
                        other ? text_format(arena, "; for %s, %s", other, finding->advice) : "");
}

static bool is_pythons(const Closure *closure, const Symbol *reference) {
    return closure->target_system.any_python &&
           (text_after(reference->name, "Py") || text_after(reference->name, "_Py"));
}

/*
 * A version says which library a symbol is expected in: an absent libcuda cannot explain
 * memcpy@GLIBC_2.14. Any other symbol is expected in one of the libraries that its user needs.
 */
static void check_user(Inspection *in, const Loaded *user, const bool *incomplete) {
    References unresolved = binding_unresolved(in->arena, in->closure, user);
    const Loaded *absent = unresolved.len ? first_absent(in->closure) : NULL;
    References certain = {0};
    References doubtful = {0};
    References hidden = {0};
    EACH (reference, unresolved) {
        const VersionNeed *need = symbol_version_need(loaded_symbols(user), *reference);
        const Loaded *expected = need ? map_get(&in->closure->by_name, need->library) : NULL;
        if (incomplete[(expected ? expected : user)->position] ||
            is_pythons(in->closure, *reference) ||
            (expected && version_is_targets(in->closure, expected, need->version)))
            continue;
        References *list = binding_hidden_provider(in->closure, *reference) ? &hidden
                           : absent && !expected                            ? &doubtful
                                                                            : &certain;
        PUSH(in->arena, list, *reference);
    }
    if (certain.len) {
        Finding *finding = report(in, user, certain);
        if (!explain_cxx_abi(in, finding, user, certain))
            advise_runtimes(in, finding, certain);
    }
    if (hidden.len)
        explain_scope(in, report(in, user, hidden),
                      binding_hidden_provider(in->closure, hidden.at[0]));
    if (absent && doubtful.len) {
        Finding *finding = report(in, user, doubtful);
        finding->warning = true;
        finding->advice =
            text_format(in->arena, "%s is absent here, and may define them; if so, link %s with it",
                        absent->name, user == in->closure->subject ? "the file" : user->name);
    }
}

void check_undefined(Inspection *in) {
    const bool *incomplete = find_incomplete(in);
    check_user(in, in->closure->subject, incomplete);
    EACH (library, in->reached)
        if (!(*library)->auditing)
            check_user(in, *library, incomplete);
    check_undefined_at_floor(in);
}
