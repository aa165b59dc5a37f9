/* The usual causes of an undefined symbol: a forgotten runtime library, or the other C++ ABI. */
#include "judge/checks.h"
#include "judge/judge.h"

#include <ctype.h>
#include <stdlib.h>

/* The first row that matches counts. */
static const struct {
    const char *flag;
    const char *const *symbols;
} runtimes[] = {
    {"-fopenmp", (const char *const[]){"GOMP_*", "omp_*", "__kmpc_*", NULL}},
    {"-lc++", (const char *const[]){"_ZNSt3__1*", "_ZNKSt3__1*", "_ZT[ISV]NSt3__1*", NULL}},
    {"-lstdc++",
     (const char *const[]){"_ZSt*", "_ZNS[tsaiod]*", "_ZNKS[tsaiod]*", "_ZT[ISTV]S[tiod]*",
                           "_ZT[ISTV]NSt*", "_ZTVN10__cxxabiv1*", "_Zn[wa][jm]*", "_Zd[la]Pv*",
                           "__cxa_*", "__gxx_personality_*", "__dynamic_cast", NULL}},
    {"-lgfortran", (const char *const[]){"_gfortran_*", NULL}},
    {"-latomic", (const char *const[]){"__atomic_*", NULL}},
    {"-fsanitize=address", (const char *const[]){"__asan_*", NULL}},
    {"-fsanitize=undefined", (const char *const[]){"__ubsan_*", NULL}},
};

const char *judge_glibc_link_flag(const Closure *closure, const char *symbol) {
    static const char *const parts[][2] = {
        {"libm.so.6", "-lm"},          {"libmvec.so.1", "-lmvec"},
        {"libdl.so.2", "-ldl"},        {"libpthread.so.0", "-lpthread"},
        {"librt.so.1", "-lrt"},        {"libutil.so.1", "-lutil"},
        {"libresolv.so.2", "-lresolv"}};
    Symbol reference = symbol_named(symbol, 0);
    for (size_t i = 0; i < COUNT(parts); i++) {
        const Binary *part = search_system(&closure->search, parts[i][0]).binary;
        if (part && symbol_find_default(part->symbols, &reference))
            return parts[i][1];
    }
    return NULL;
}

const char *runtime_link_flag(const Closure *closure, const char *symbol) {
    for (size_t i = 0; i < COUNT(runtimes); i++)
        if (text_matches_any(symbol, runtimes[i].symbols))
            return runtimes[i].flag;
    return judge_glibc_link_flag(closure, symbol);
}

static const char abi_tag[] = "B5cxx11";

bool cxx_abi_is_new(const char *symbol) {
    return strstr(symbol, "St7__cxx11") || strstr(symbol, abi_tag);
}

/*
 * The length of the part of a mangled name that both ABIs share: "_ZN3geo3put" of
 * _ZN3geo3putERKSs and of _ZN3geo3putB5cxx11Ev. It is 0 for a name in std, or one that is not C++.
 */
static size_t shared_length(const char *symbol) {
    const char *at = text_after(symbol, "_Z");
    if (!at)
        return 0;
    bool nested = *at == 'N';
    at += nested ? 1 + strspn(at + 1, "KVRO") : 0;
    const char *first = at;
    do {
        char *name = NULL;
        size_t len = text_is_digit(*at) ? strtoul(at, &name, 10) : 0;
        bool is_special = islower((unsigned char)*at) || *at == 'C' || *at == 'D';
        if (name && strnlen(name, len) == len)
            at = name + len;
        else if (is_special && at[1]) /* an operator, a constructor or a destructor */
            at += 2;
        else
            break;
    } while (nested);
    return at == first ? 0 : (size_t)(at - symbol);
}

/* The arguments are what follows the shared part. Ss is the old std::string, and St4list its list.
 */
static bool are_twins(const char *new, const char *old) {
    if (!cxx_abi_is_new(new) || cxx_abi_is_new(old))
        return false;
    return strstr(old, "Ss") || strstr(old, "SbI") || strstr(old, "St4list") ||
           text_equal(text_after(new, abi_tag), old);
}

References cxx_abi_mismatches(Arena *arena, References unresolved, const Loaded *library) {
    const SymbolTable *symbols = library->runtime ? NULL : loaded_symbols(library);
    References mismatches = {0};
    Map by_shared_part = {0};
    for (size_t i = 0; symbols && i < unresolved.len; i++) {
        size_t len = shared_length(unresolved.at[i]->name);
        if (!len)
            continue;
        const char *key = text_slice(arena, unresolved.at[i]->name, len);
        map_add(arena, &by_shared_part, key, NEW(arena, References));
        References *alike = map_get(&by_shared_part, key);
        PUSH(arena, alike, unresolved.at[i]);
    }
    Buffer key = {.arena = arena};
    for (size_t i = 0; by_shared_part.len && i < symbols->all.len; i++) {
        const Symbol *symbol = &symbols->all.at[i];
        size_t len = symbol->flags & SYMBOL_DEFINED ? shared_length(symbol->name) : 0;
        if (!len)
            continue;
        key.len = 0;
        buffer_bytes(&key, symbol->name, len);
        References *alike = map_get(&by_shared_part, buffer_text(&key));
        for (size_t j = alike ? alike->len : 0; j-- > 0;) {
            const char *wanted = alike->at[j]->name + len;
            if (are_twins(wanted, symbol->name + len) || are_twins(symbol->name + len, wanted)) {
                PUSH(arena, &mismatches, alike->at[j]);
                alike->at[j] = alike->at[--alike->len];
            }
        }
    }
    return mismatches;
}
