#include "commands/commands.h"
#include "report/message.h"

static const char help[] =
    "usage: CC=asneeded-cc ./configure        also asneeded-c++, -fc, -ld, -gcc, -clang, ...\n"
    "       asneeded COMPILER ARGS...         as a launcher\n"
    "       asneeded COMMAND ARGS...\n"
    "\n"
    "Makes a late --as-needed work, repairs foreign LTO flags, and checks what each\n"
    "output needs against a rules file.\n"
    "\n"
    "commands:\n"
    "  check [--rules FILE] [--rule LINE]... PATH...\n"
    "                                 judge files and whole trees\n"
    "  tree FILE...                   show what would be loaded, and from where\n"
    "  why FILE LIB                   show how FILE comes to LIB, and what uses it\n"
    "  snapshot PATH...               print rules that hold today's NEEDED lists\n"
    "  cost FILE                      show what each dependency brings, and what could go\n"
    "  diff OLD NEW                   compare what two files or trees need\n"
    "  report LOG...                  sum up what ASNEEDED_LOG holds\n"
    "  explain COMPILER ARGS...       show the repaired command, and run nothing\n"
    "  env [--dir DIR]                print shell text that puts shims on PATH\n"
    "  run [--dir DIR] -- COMMAND...  run a command with those shims\n"
    "  --help, --version\n"
    "\n"
    "options of check, tree and why:\n"
    "  --library-path DIRS            search as if LD_LIBRARY_PATH were DIRS\n"
    "  --sysroot DIR                  take DIR for the root directory\n"
    "  --no-ld-cache                  ignore /etc/ld.so.cache\n"
    "  --format text|json             for tree, also dot\n"
    "\n"
    "variables:\n"
    "  ASNEEDED_CC, _CXX, _FC, _LD    the real tools\n"
    "  ASNEEDED_RULES                 the rules file (default: the nearest asneeded.rules)\n"
    "  ASNEEDED_VERBOSE=1             explain each edit on standard error\n"
    "  ASNEEDED_LOG                   append a line of JSON for each link to this file\n"
    "  ASNEEDED_DISABLE=1             run the real tool, and do nothing else\n"
    "\n"
    "exit status: the real tool's; 1 if a rule is broken; 2 for bad usage, bad rules or a\n"
    "file that cannot be judged; 126 or 127 if the real tool cannot be run or found.\n"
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
