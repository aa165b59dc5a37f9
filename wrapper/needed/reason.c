#include "needed/verdict.h"

#define DROP_IT "\"drop\" removes it"
#define DYNAMIC_TLS "build {library} without the initial-exec model"
#define WITH_PIC "compile {file} with -fPIC"
#define DROP_IF_UNUSED DROP_IT " if it is unused"

/*
 * A field of the Cause is named in braces, as {user} is. {file} has the entry {entry},
 * imports {symbols} from it, and the rule at {rule} names it.
 */
static const ReasonRow rows[] = {
    [REASON_NONE] = {"not-asked", .sentence = "it is not in question"},
    [REASON_UNUSED] = {"unused", .sentence = "nothing uses it"},
    [REASON_DROP] = {"drop", .sentence = "nothing uses it, and \"drop\" at {rule} names it"},
    [REASON_HOST] = {"drop",
                     .sentence =
                         "the host {other} supplies its symbols, and \"drop\" at {rule} names it"},
    [REASON_UNCALLED] = {"drop", .sentence = "nothing calls it, and \"defer\" at {rule} names it"},
    [REASON_DEFER] = {"defer",
                      .sentence = "\"defer\" at {rule} names it, and the output uses {symbols}"},
    [REASON_DEFER_LOADED] =
        {"loaded-anyway",
         .sentence =
             "\"defer\" at {rule} names it; that gains nothing: {user} loads it at start-up"},
    [REASON_DEFER_CALLED_EARLY] = {"loaded-anyway",
                                   .sentence = "\"defer\" at {rule} names it; that gains nothing "
                                               "if a constructor makes its call of {symbol}"},

    [REASON_USED] = {"used", .sentence = "the output uses {symbols}"},
    [REASON_VERSION] =
        {"used",
         .sentence = "{file} asks it for a version of {symbol}, as it must on an older system"},
    [REASON_STUBS] = {"used", .sentence = "the stubs use it"},
    [REASON_LOADER] = {"loader", .sentence = "the loader gives it a role of its own"},
    [REASON_FORWARDER] = {"forwarder",
                          "the output has no code, so it exists only to load its dependencies",
                          DROP_IT, .yields_to_drop = true},
    [REASON_REPEATED] = {"keep", .sentence = "another entry of that name stays"},
    [REASON_KEEP] = {"keep", .sentence = "\"keep\" at {rule} names it"},
    [REASON_PIN] = {"pin", .sentence = "\"pin\" at {rule} names it"},
    [REASON_REQUIRE] = {"keep", .sentence = "\"require\" at {origin} names it"},
    [REASON_NEVER] = {"not-asked", "the rules say \"as-needed never\"", DROP_IF_UNUSED,
                      .yields_to_drop = true},
    [REASON_NOT_ASKED] = {"not-asked", "it is linked as written", DROP_IF_UNUSED,
                          .yields_to_drop = true},
    [REASON_REGION] = {"region", "it is in a --no-as-needed region", DROP_IT,
                       .yields_to_drop = true},
    [REASON_DRIVER] = {"driver", "{detail} adds it", DROP_IF_UNUSED, .yields_to_drop = true},
    [REASON_DEMANDED] = {"demanded", .sentence = "the command line asks for {symbol}",
                         .blocks = BLOCKS_DROPPING},
    [REASON_UNCLEAR] = {"not-asked", .sentence = "the line is not understood"},
    [REASON_MISREAD] = {"unreadable",
                        "the linker found {symbol}, but no library that is read here defines it",
                        .remedy = "name the right copy by its path"},
    [REASON_UNWRITABLE] = {"unwritable", .sentence = "{detail}"},

    [REASON_TOO_LARGE] = {"unreadable", .sentence = "too many libraries are loaded to tell"},
    [REASON_NOT_FOUND] = {"unreadable", "{library} is not found, so its symbols are unknown",
                          .remedy = "make it findable"},
    [REASON_USER_NOT_FOUND] = {"unreadable", "{user} cannot be read here, and might need it",
                               .remedy = "make it findable, or name it with \"system\""},
    [REASON_PLACE] = {"place", "{user} finds {library} only because {file} needs {entry}",
                      .remedy = "give {user} a run path that leads to it"},
    [REASON_UNDERLINKED] =
        {"binding", "{user} imports {symbol} from {library} without listing it in DT_NEEDED",
         .remedy = "link {user} with {library}"},
    [REASON_REBOUND] = {"binding",
                        "{user} imports {symbol} from {library}, and would get it from {other}",
                        .remedy = "if that is the one to use, put {other} first on the line"},
    [REASON_DISCARDED_CODE] = {"discarded-code", "only discarded code refers to {symbol}",
                               .remedy = DROP_IT},
    [REASON_DISCARDED_VERSION] = {"discarded-code",
                                  "only discarded code asks for its version {version}", DROP_IT,
                                  .yields_to_drop = true},
    [REASON_CONSTRUCTOR] = {"constructor",
                            "{library} has a constructor, which can use {symbol} of {other}",
                            .remedy = DROP_IT},
    [REASON_FORWARDED] = {"forwarded", "{user} can pass calls of {symbol} on to {library}",
                          .only_lazy = true},
    [REASON_ORDER] = {"order",
                      "without it, the constructors of {user} and {library} would run in another "
                      "order, and {user} can call {symbol} without listing {library} in DT_NEEDED",
                      .remedy = "link {user} with {library}"},
    [REASON_ORDER_OF_CALLS] = {"order",
                               .sentence =
                                   "without it, the constructors of {user} and {library} "
                                   "would run in another order, and both can call into {other}"},
    [REASON_DLSYM] = {"named", "{user} can look {symbol} up in {library} with dlsym",
                      .remedy = DROP_IT},
    [REASON_DLOPEN] =
        {"named",
         "{user} can open {library} by name, which works only because of what is loaded already",
         .remedy = DROP_IT},
    [REASON_DLOPEN_LATE] = {"named",
                            "{user} can open {library} by name, and code would then run in "
                            "another order at exit",
                            .remedy = DROP_IT},
    [REASON_STACK] =
        {"stack", "{library} needs an executable stack, which the process would not get without it",
         .remedy = "link with -z execstack; or, if no code runs on the stack, " DROP_IT},
    [REASON_PLUGIN_IMPORT] =
        {"binding",
         .sentence = "{user} may be a plugin that imports {symbol} from {library} without listing "
                     "it in DT_NEEDED",
         .only_lazy = true},
    [REASON_PLUGIN_NEED] =
        {"place",
         .sentence = "{user} may be a plugin that needs {library}, and finds {detail} by itself",
         .only_lazy = true},

    [REASON_ESSENTIAL] = {"undeferrable",
                          .sentence = "loading another library requires {entry} itself"},
    [REASON_MACHINE] = {"undeferrable",
                        .sentence =
                            "a library can be deferred only on x86-64, aarch64 and ppc64le"},
    [REASON_SYMVER] = {"undeferrable", .sentence = "{file} asks for {symbol}@{version} by .symver, "
                                                   "and no stub can stand for that version"},
    [REASON_TWO_NAMES] = {"undeferrable",
                          .sentence = "it is also needed as {other}, and the files do not say "
                                      "which symbol is meant to come from which name"},
    [REASON_RELOCATION] =
        {"undeferrable",
         "{file} has a text relocation, or one of an unusual type, against {symbol}",
         .remedy = WITH_PIC},
    [REASON_THREAD_LOCAL] =
        {"undeferrable",
         .sentence = "{user} imports the thread-local variable {symbol} from {library}"},
    [REASON_FIXED_ADDRESS] = {"undeferrable",
                              "{user} gives {symbol} the address of its own PLT entry, {detail}",
                              .remedy = WITH_PIC ", and link it again with the rule"},
    [REASON_NOT_LAZY] = {"undeferrable",
                         "{user} has {detail} {symbol} in {library}, and only functions can be "
                         "bound at their first call",
                         .only_lazy = true},
    [REASON_COPIED] = {"undeferrable",
                       "{user} holds a copy of the writable variable {symbol}, which would be "
                       "filled in only after the constructors of {library} have run",
                       .remedy = WITH_PIC},
    [REASON_EARLY_CALL] = {"undeferrable",
                           .sentence = "a constructor of {user} calls {callee}, which can run code "
                                       "of {file} before {symbol} is bound"},
    [REASON_NODLOPEN] =
        {"undeferrable",
         "{library} was linked with -z nodlopen, so it can be loaded only at start-up",
         .remedy = "link it without that flag"},
    [REASON_DLOPEN_STACK] =
        {"undeferrable",
         "{library} needs an executable stack, which dlopen cannot give it "
         "since glibc 2.41",
         .remedy = "link the program with -Wl,-z,execstack or run patchelf --set-execstack on it"},
    [REASON_TLS] = {"undeferrable",
                    "{library} has more static thread-local storage than dlopen is sure to have "
                    "room for, so it can be loaded only at start-up",
                    .remedy = DYNAMIC_TLS},
    [REASON_TLS_TOGETHER] = {"undeferrable",
                             "dlopen is not sure to have room for its static thread-local storage "
                             "beside that of {other}",
                             .remedy = DYNAMIC_TLS},
    [REASON_TLS_ALIGNED] = {"undeferrable",
                            "{library} has static thread-local storage that is aligned more "
                            "strictly than dlopen allows",
                            .remedy = DYNAMIC_TLS},
    [REASON_ALLOCATOR_CALLS] = {"undeferrable",
                                .sentence = "{user} has an allocator that calls {symbol}, and "
                                            "loading a library allocates"},
    [REASON_OUT_OF_SCOPE] = {"undeferrable",
                             .sentence = "{user} imports {symbol} from {library}, which it would "
                                         "not see in a plugin that is opened with RTLD_LOCAL"},
    [REASON_NEEDS_RELINK] = {"undeferrable", "{user} {detail}", "link {file} again with the rule",
                             .blocks = BLOCKS_DEFERRING},

    [REASON_CALLS_BACK] = {"undeferrable",
                           "{user} imports {symbol} from {library}, so {file} would have to be "
                           "opened with RTLD_GLOBAL",
                           .accepted_by = TIMING_AT_CALL},
    [REASON_HELD_OPEN] = {"undeferrable",
                          "{user} imports {symbol} from {library}, so the destructors of {entry} "
                          "would run first, and it would keep dlclose from unloading {library}",
                          .accepted_by = TIMING_AT_CALL},
    [REASON_MUSL_DESTRUCTORS] =
        {"undeferrable", "musl would run the destructors of {library} before those of {file}",
         .accepted_by = TIMING_AT_CALL},
    [REASON_ALLOCATOR] =
        {"undeferrable", "{file} has its own malloc, which would be called while {entry} is loaded",
         .accepted_by = TIMING_AT_START},
    [REASON_DESTRUCTOR_CALLS] = {"undeferrable",
                                 "a destructor of {file} calls {symbol}, and the destructors of "
                                 "{library} may have run by then",
                                 .accepted_by = TIMING_AT_START},
};

const ReasonRow *reason_row(Reason reason) {
    return &rows[reason];
}

static const struct {
    char name[16];
    size_t offset;
} fields[CAUSE_FIELDS] = {
#define FIELD(name)                                                                                \
    { "{" #name "}", offsetof(Cause, name) }
    FIELD(user),    FIELD(symbol), FIELD(library), FIELD(other),   FIELD(callee),
    FIELD(version), FIELD(origin), FIELD(detail),  FIELD(process),
};

const char *cause_field_name(size_t field) {
    return fields[field].name;
}

const char **cause_field(Cause *cause, size_t field) {
    return (void *)((char *)cause + fields[field].offset);
}
