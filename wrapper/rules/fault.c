#include "rules/fault.h"

static const struct {
    const char *name;
    bool switchable;
    const char *summary;
} faults[FAULT_COUNT] = {
    [FAULT_DENIED] = {"denied", false, "The file loads a library that the rules deny."},
    [FAULT_UNLISTED] = {"unlisted", false, "A needed library is not on the file's \"only\" line."},
    [FAULT_UNLISTED_DEFERRED] = {"unlisted-deferred", true,
                                 "A deferred library is not on the file's \"only\" line."},
    [FAULT_UNCOVERED] = {"uncovered", true, "No \"only\" line applies to the file."},
    [FAULT_REQUIRED] = {"required", false,
                        "The file does not need a library that the rules require."},
    [FAULT_TOO_NEW] = {"too-new", false,
                       "The file needs a symbol that its oldest target system lacks."},
    [FAULT_MISSING] = {"missing", true, "A library or the interpreter is not found."},
    [FAULT_ABSENT] = {"absent", true, "A deferred library is not found."},
    [FAULT_VERSION] = {"version", true, "A library lacks a symbol version that the file needs."},
    [FAULT_UNLOADABLE] = {"unloadable", true, "The loader would refuse the file, or crash in it."},
    [FAULT_OUTSIDE] = {"outside", false,
                       "A library comes from a directory that users may not have."},
    [FAULT_RPATH] = {"rpath", false, "The run path has an entry that the rules do not allow."},
    [FAULT_UNSAFE_RPATH] = {"unsafe-rpath", true,
                            "A run path entry is empty, relative, or a directory of stubs."},
    [FAULT_CONFLICT] = {"conflict", true,
                        "Two libraries that must not share a process are both loaded."},
    [FAULT_CLASH] = {"clash", true,
                     "A library's calls of its own function bind to another library."},
    [FAULT_UNUSED] = {"unused", true, "A needed library is not used."},
    [FAULT_UNDEFINED] = {"undefined", true, "No loaded file defines a symbol."},
    [FAULT_UNMATCHED] = {"unmatched", true, "A rule has nothing to apply to."},
    [FAULT_UNDECLARED] = {"undeclared", true,
                          "A library belongs to a package that is not a declared dependency."},
    [FAULT_SURPLUS] = {"surplus", true, "No library of a declared dependency is used."},
    [FAULT_UNDEFERRABLE] = {"undeferrable", false, "A library cannot be deferred."},
    [FAULT_LOST_CODE] = {"lost-code", false, "The link would lose the code of an LTO object."},
};

const char *fault_name(Fault fault) {
    return faults[fault].name;
}

const char *fault_summary(Fault fault) {
    return faults[fault].summary;
}

Fault fault_named(const char *name) {
    Fault fault = 0;
    while (fault < FAULT_COUNT && !text_equal(faults[fault].name, name))
        fault++;
    return fault;
}

Strings fault_switchable_names(Arena *arena) {
    Strings names = {0};
    for (size_t i = 0; i < COUNT(faults); i++)
        if (faults[i].switchable)
            PUSH(arena, &names, faults[i].name);
    return names;
}
