#include "needed/reason.h"

#define DROP_IT "\"drop\" removes it"
#define DYNAMIC_TLS "build {library} without the initial-exec model"
#define DROP_IF_UNUSED DROP_IT " if it is unused"

/*
 * {user}, {symbol}, {library} and {other} come from the Cause. {file} has the entry {entry}, takes
 * {symbols} from it, and the rule at {rule} names it.
 */
static const ReasonRow rows[] = {
    [REASON_UNUSED] = {"unused", .sentence = "nothing uses it"},
    [REASON_DROP] = {"drop", .sentence = "nothing uses it, and \"drop\" at {rule} names it"},
    [REASON_UNCALLED] = {"drop", .sentence = "nothing calls it, and \"defer\" at {rule} names it"},
    [REASON_DEFER] = {"defer",
                      .sentence = "\"defer\" at {rule} names it, and the output calls {symbols}"},
    [REASON_DEFER_LOADED] =
        {"loaded-anyway",
         .sentence =
             "\"defer\" at {rule} names it; that gains nothing: {user} loads it at start-up"},
    [REASON_DEFER_CALLED_EARLY] = {"loaded-anyway",
                                   .sentence = "\"defer\" at {rule} names it; that gains nothing "
                                               "if a constructor makes its call of {symbol}"},

    [REASON_EXIT_HANDLERS] =
        {"at-start",
         .sentence = "{library} has exit handlers, which would run before those that call it"},
    [REASON_DESTRUCTOR] = {"at-start", .sentence = "a destructor could make the first call"},
    [REASON_OWN_EXIT_ORDER] = {"at-start",
                               .sentence = "{library} has exit handlers, which would run before "
                                           "destructors that they now follow"},
    [REASON_CONFINED] = {"at-start",
                         .sentence = "{user} calls {symbol}, which may put it out of reach"},
    [REASON_DLERROR] = {"at-start",
                        .sentence = "{user} calls dlerror, whose text a first call would free"},
    [REASON_RELATIVE] = {"at-start",
                         .sentence =
                             "the run path has {other}, which starts at the working directory"},
    [REASON_ALLOCATOR] = {"at-start",
                          .sentence = "{file} has its own allocator, which loading calls"},
    [REASON_OWN_FORWARDER] = {"forwarded",
                              .sentence = "{user} can pass calls of {symbol} on to {library}",
                              .cured_at_start = true},

    [REASON_USED] = {"used", .sentence = "the output uses {symbols}"},
    [REASON_VERSION] =
        {"used",
         .sentence = "{file} asks it for a version of {symbol}, as it must on an older system"},
    [REASON_STUBS] = {"used", .sentence = "the stubs use it"},
    [REASON_LOADER] = {"loader", .sentence = "the loader gives it a role of its own"},
    [REASON_FORWARDER] = {"forwarder",
                          "the output has no code, so it is there to bring in what it needs",
                          DROP_IT, .yields_to_drop = true},
    [REASON_REPEATED] = {"keep", .sentence = "another entry of that name stays"},
    [REASON_KEEP] = {"keep", .sentence = "\"keep\" at {rule} names it"},
    [REASON_PIN] = {"pin", .sentence = "\"pin\" at {rule} names it"},
    [REASON_REQUIRE] = {"keep", .sentence = "\"require\" at {other} names it"},
    [REASON_NEVER] = {"not-asked", "the rules say \"as-needed never\"", DROP_IF_UNUSED,
                      .yields_to_drop = true},
    [REASON_NOT_ASKED] = {"not-asked", "it is linked as written", DROP_IF_UNUSED,
                          .yields_to_drop = true},
    [REASON_REGION] = {"region", "it is in a --no-as-needed region", DROP_IT,
                       .yields_to_drop = true},
    [REASON_DRIVER] = {"driver", "{other} adds it", DROP_IF_UNUSED, .yields_to_drop = true},
    [REASON_DEMANDED] = {"demanded", .sentence = "the command line asks for {symbol}",
                         .cured_at_start = true},
    [REASON_UNCLEAR] = {"not-asked", .sentence = "the line is not understood"},
    [REASON_MISREAD] = {"unreadable",
                        "the linker found {symbol}, but no library that is read here defines it",
                        .remedy = "name the right copy by its path"},
    [REASON_UNWRITABLE] = {"unwritable", .sentence = "{other}"},

    [REASON_TOO_LARGE] = {"unreadable", .sentence = "too many libraries are loaded to tell"},
    [REASON_NOT_FOUND] = {"unreadable", "{library} is not found, so its symbols are unknown",
                          .remedy = "make it findable"},
    [REASON_USER_NOT_FOUND] = {"unreadable", "{user} cannot be read here, and might need it",
                               .remedy = "make it findable, or name it with \"system\""},
    [REASON_PLACE] = {"place", "{user} finds {library} only because {file} needs {entry}",
                      .remedy = "give {user} a run path that leads to it"},
    [REASON_UNDERLINKED] = {"binding", "{user} takes {symbol} from {library} without needing it",
                            .remedy = "link {user} with {library}"},
    [REASON_REBOUND] = {"binding",
                        "{user} takes {symbol} from {library}, and would get it from {other}",
                        .remedy = "if that is the one to use, put {other} first on the line"},
    [REASON_DISCARDED_CODE] = {"discarded-code", "only discarded code refers to {symbol}", DROP_IT,
                               .yields_to_drop = true},
    [REASON_DISCARDED_VERSION] = {"discarded-code",
                                  "only discarded code asks for its version {symbol}", DROP_IT,
                                  .yields_to_drop = true},
    [REASON_CONSTRUCTOR] = {"constructor",
                            "{library} has a constructor, which can use {symbol} of {other}",
                            DROP_IT, .yields_to_drop = true, .cured_at_start = true},
    [REASON_FORWARDED] = {"forwarded",
                          .sentence = "{user} can pass calls of {symbol} on to {library}"},
    [REASON_ORDER] = {"order",
                      "without it, the constructors of {user} and {library} would change places, "
                      "and the first can use {symbol} without needing the second",
                      .remedy = "link {user} with {library}"},
    [REASON_ORDER_OF_CALLS] = {"order", .sentence =
                                            "without it, the constructors of {user} and {library} "
                                            "would change places, and both can call into {other}"},
    [REASON_DLSYM] = {"named", "{user} can look {symbol} up in {library} with dlsym", DROP_IT,
                      .yields_to_drop = true, .cured_at_start = true},
    [REASON_DLOPEN] =
        {"named",
         "{user} can open {library} by name, which works only because of what is loaded already",
         DROP_IT, .yields_to_drop = true, .cured_at_start = true},
    [REASON_DLOPEN_LATE] = {"named",
                            "{user} can open {library} by name, and code would then run in "
                            "another order at exit",
                            DROP_IT, .yields_to_drop = true, .cured_at_start = true},
    [REASON_STACK] =
        {"stack", "{library} needs an executable stack, which the process would not get without it",
         .remedy = "link with -z execstack; or, if no code runs on the stack, " DROP_IT},
    [REASON_PLUGIN_IMPORT] =
        {"binding",
         .sentence = "{user} may be a plugin that takes {symbol} from {library} without needing it",
         .cured_at_start = true},
    [REASON_PLUGIN_NEED] =
        {"place",
         .sentence = "{user} may be a plugin that needs {library}, and finds {other} by itself",
         .cured_at_start = true},

    [REASON_ESSENTIAL] = {"undeferrable",
                          .sentence = "loading a library later takes {entry} itself"},
    [REASON_MACHINE] = {"undeferrable",
                        .sentence =
                            "a library can be deferred only on x86-64, aarch64 and ppc64le"},
    [REASON_VARIABLE] = {"undeferrable",
                         .sentence = "{user} takes the variable {symbol} from {library}"},
    [REASON_UNTYPED] =
        {"undeferrable",
         .sentence = "{user} takes {symbol} from {library}, which does not mark it as a function"},
    [REASON_WEAK] =
        {"undeferrable", .sentence = "{user} has a weak reference to {symbol} in {library}",
         .remedy = "make it an ordinary one, and let a stand-in say that the library is absent"},
    [REASON_SYMVER] = {"undeferrable", .sentence = "it asks for {symbol}@{other} by .symver, and a "
                                                   "shared library can have no stub of that name"},
    [REASON_TWO_NAMES] = {"undeferrable",
                          .sentence = "it is also needed as {other}, and no file shows which "
                                      "function is meant to come from which"},
    [REASON_NODLOPEN] =
        {"undeferrable",
         .sentence = "{library} was linked with -z nodlopen, so it can be loaded only at start-up",
         .remedy = "link it without that flag"},
    [REASON_TLS] =
        {"undeferrable",
         .sentence =
             "{library} has static thread-local storage, so it can be loaded only at start-up",
         .remedy = DYNAMIC_TLS},
    [REASON_TLS_LARGE] = {"undeferrable",
                          .sentence =
                              "{library} has more static thread-local storage than dlopen is sure "
                              "to have room for, so it can be loaded only at start-up",
                          .remedy = DYNAMIC_TLS},
    [REASON_TLS_TOGETHER] = {"undeferrable",
                             .sentence = "dlopen is not sure to have room for its static "
                                         "thread-local storage beside that of {other}",
                             .remedy = DYNAMIC_TLS},
    [REASON_TLS_ALIGNED] = {"undeferrable",
                            .sentence = "{library} has static thread-local storage that is aligned "
                                        "more strictly than dlopen allows",
                            .remedy = DYNAMIC_TLS},
    [REASON_ALLOCATOR_CALLS] =
        {"undeferrable",
         .sentence =
             "{user} has an allocator that {other} {symbol}, and loading a library allocates"},
    [REASON_ADDRESS] =
        {"undeferrable",
         "{user} and {library} both take the address of {symbol}, and would get different ones",
         .remedy = "if neither compares it, add \"at call\""},
    [REASON_CALLS_BACK] =
        {"undeferrable",
         "{user} {other} {symbol} from {library}, which dlopen can show it only by making {file} "
         "global",
         .remedy =
             "if {file} is never opened with RTLD_LOCAL, or may become global, add \"at call\""},
    [REASON_OUT_OF_SIGHT] = {"undeferrable",
                             .sentence =
                                 "{user} {other} {symbol} from {library}, which it would not "
                                 "see in a plugin that is opened with RTLD_LOCAL"},
    [REASON_PLUGIN_DLERROR] =
        {"undeferrable",
         "{user} calls dlerror, whose text a first call would free if dlopen loads {user}",
         .remedy = "if that text is never in use across a call of {entry}, add \"at start\" or "
                   "\"at call\""},
    [REASON_HELD_OPEN] = {"undeferrable",
                          "{user} takes {symbol} from {library}, so {entry} would be finalised "
                          "first, and would keep dlclose from unloading {file}",
                          .remedy = "if dlopen never loads {file}, add \"at call\""},
    [REASON_FINALISED_LATE] =
        {"undeferrable",
         "{user} can use {symbol} of {library} without needing it, and the two could be finalised "
         "in the other order",
         .remedy =
             "link {user} with {library}; or, if it makes no such call at exit, add \"at call\""},
    [REASON_OVERTAKEN] = {"undeferrable",
                          "a destructor of {file} calls {symbol}, and {library} would be finalised "
                          "first if dlopen loads a user of {file}",
                          .remedy = "if it never does, add \"at start\""},
    [REASON_REGISTERED_LATE] =
        {"undeferrable",
         "another library's constructor can call {file}, and an exit handler that it "
         "then registers would run after those of {library}",
         .remedy = "if it registers none there, add \"at start\""},
    [REASON_FINALISED_EARLY] =
        {"undeferrable", "musl would run the destructors of {library} before those of {file}",
         .remedy = "if those make no call of it, add \"at call\""},

    [REASON_PRIVILEGED] =
        {"undeferrable", "{user} is set-user-ID or the like, so its loader would not trust $ORIGIN",
         "link {file} again with the rule", .bars_stubs = true},
    [REASON_ADDRESSED] = {"undeferrable",
                          "{user} has a fixed address for {symbol}, which only a link can change",
                          "link {file} again with the rule", .bars_stubs = true},
    [REASON_SHADOWED] = {"undeferrable",
                         "musl would need $ORIGIN in its run path, and then find another {library}",
                         "link {file} again with the rule", .bars_stubs = true},
    [REASON_STARTED_EARLY] = {"undeferrable",
                              "{user} can use {symbol} of {library} without needing it, and might "
                              "be initialised before it",
                              .remedy = "link {user} with {library}"},
    [REASON_PRESUMED] = {"at-start",
                         .sentence =
                             "{library} is not found here, so what loading it does is not known",
                         .cured_at_start = true},
};

const ReasonRow *reason_row(Reason reason) {
    return &rows[reason];
}
