#include "commands/commands.h"
#include "output/message.h"

static const char help[] =
    "usage: CC=asneeded-cc ./configure        also asneeded-c++, -fc, -ld, -gcc, -clang, ...\n"
    "       asneeded COMPILER ARGS...         as a launcher\n"
    "       asneeded COMMAND ARGS...\n"
    "\n"
    "Makes a late --as-needed work, repairs foreign LTO flags, defers libraries to\n"
    "their first call, and checks what each output needs against a rules file.\n"
    "\n"
    "commands for a build:\n"
    "  run [--dir DIR] -- COMMAND...  run a command with shims for its compilers\n"
    "  env [--dir DIR]                print shell text that puts those shims on PATH\n"
    "  explain COMPILER ARGS...       show the repaired command, and run nothing\n"
    "  report LOG...                  sum up what ASNEEDED_LOG holds\n"
    "\n"
    "commands for finished files:\n"
    "  check PATH...                  judge files and whole trees\n"
    "  check --package NAME           judge an installed conda package\n"
    "  tree FILE...                   show what would be loaded, and from where\n"
    "  why FILE LIB                   show how FILE comes to LIB, and what uses it\n"
    "  cost FILE                      show what each library brings, and what could go\n"
    "  diff OLD NEW                   compare what two files or trees need\n"
    "  trim [--dry-run] PATH...       take unused libraries out of NEEDED lists\n"
    "  snapshot PATH...               print rules that hold today's NEEDED lists\n"
    "  help, --help, -h, --version\n"
    "\n"
    "options of check, cost and trim:\n"
    "  --rules FILE                   read these rules, and not the usual ones\n"
    "  --rule LINE                    add a line to the rules\n"
    "of those, tree and why:\n"
    "  --library-path DIRS            search as if LD_LIBRARY_PATH were DIRS\n"
    "  --sysroot DIR                  take DIR for the root directory\n"
    "  --no-ld-cache                  ignore /etc/ld.so.cache\n"
    "of all those, diff and report:\n"
    "  --format text|json             for tree, also dot\n"
    "of check alone:\n"
    "  --baseline FILE                do not fail on the findings of this earlier JSON\n"
    "\n"
    "variables:\n"
    "  ASNEEDED_CC, ASNEEDED_CXX, ASNEEDED_FC, ASNEEDED_LD\n"
    "                                 the real tools\n"
    "  ASNEEDED_RULES                 the rules file (default: the nearest asneeded.rules)\n"
    "  ASNEEDED_VERBOSE=1             explain each edit on standard error\n"
    "  ASNEEDED_LOG                   append a line of JSON for each link to this file\n"
    "  ASNEEDED_DRY_RUN=1             change and fail nothing; log what would happen\n"
    "  ASNEEDED_DISABLE=1             run the real tool, and do nothing else\n"
    "\n"
    "directives of a rules file:\n"
    "  always                         deny only allow require max-version warn include\n"
    "  in check                       within system rpath host forbid tolerate\n"
    "  in a build                     as-needed keep pin drop defer add-rpath drop-rpath\n"
    "                                 lto strip probe\n"
    "faults for forbid and tolerate:  missing version unused undefined conflict\n"
    "                                 unsafe-rpath unmatched uncovered\n"
    "                                 undeclared surplus\n"
    "\n"
    "exit status: the real tool's; 1 if a rule is broken or diff finds a difference; 2 for\n"
    "bad usage, bad rules or a file that cannot be judged; 126 or 127 if the real tool\n"
    "cannot be run or found.\n"
    "\n"
    "See asneeded(1) and asneeded.rules(5).\n";

static int print(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    buffer_add(&out, text);
    return emit(&out) ? 0 : EXIT_TROUBLE;
}

int command_help(Arena *arena, Strings args) {
    (void)args;
    return print(arena, help);
}

int command_version(Arena *arena, Strings args) {
    (void)args;
    return print(arena, "asneeded " ASNEEDED_VERSION "\n");
}
