#include "base/text.h"
#include "commands/commands.h"
#include "output/output.h"
#include "rules/fault.h"

/* clang-format off */
static const struct {
    const char *name, *value, *meaning;
} options[] = {
    {"--rules", "FILE", "read these rules instead of the nearest asneeded.rules"},
    {"--rule", "LINE", "add a line to the rules"},
    {"--strict", "", "exit with status 1 on a warning too"},
    {"--exclude", "PATTERN", "do not judge the files that match; they can still be loaded"},
    {"--baseline", "FILE", "do not fail on the findings in this earlier JSON output"},
    {"--package", "NAME", "judge this conda package, installed in $PREFIX or $CONDA_PREFIX"},
    {"--destdir", "DIR", "overlay DIR on /, as if its files were installed"},
    {"--sysroot", "DIR", "use DIR as the root directory"},
    {"--library-path", "DIRS", "search as if LD_LIBRARY_PATH were DIRS"},
    {"--no-ld-cache", "", "ignore /etc/ld.so.cache"},
    {"--defer", "", "also apply the defer rules"},
    {"--dry-run", "", "list the changes, and make none"},
    {"--dir", "DIR", "keep the shims in DIR instead of the cache"},
};

#define RULES "--rules --rule "
#define MACHINE "--sysroot --library-path --no-ld-cache "

static const struct Page {
    const char *command, *operands;
    const char *summary;
    const char *details; /* whole lines, or "" */
    const char *options; /* with spaces between */
    const char *formats; /* NULL if it has no --format */
    const char *example;
} pages[] = {
    {"run", "-- COMMAND...", "run a build with its compilers wrapped",
     "Shims with the compilers' own names come first on PATH, so the build needs no change.\n",
     RULES "--dir", NULL, "asneeded run -- make -j8"},
    {"env", "", "print shell commands that wrap the compilers", "",
     RULES "--dir", NULL, "eval \"$(asneeded env)\""},
    {"explain", "COMPILER ARGS...", "show the repaired command, and run nothing", "",
     "", NULL, "asneeded explain cc main.o -lz -Wl,--as-needed -o app"},
    {"report", "LOG...", "sum up the logs that ASNEEDED_LOG has collected", "",
     "", "text or json", "ASNEEDED_LOG=$PWD/build.log asneeded run -- make\n"
     "  asneeded report build.log"},
    {"check", "PATH...", "judge files, directories, wheels and packages",
     "Without rules, it reports what the loader would not find or would refuse. PATH may be a\n"
     "wheel, .deb, .rpm, conda package or tar file, or a directory of them. With --destdir or\n"
     "--package, PATH may be left out. The exit status is 1 if there is an error, and 2 if a file\n"
     "cannot be judged.\n",
     RULES "--strict --exclude --baseline --package --destdir " MACHINE,
     "text, json, sarif or github", "asneeded check --strict dist/\n"
     "  asneeded check --rule 'deny libcuda*' --destdir stage"},
    {"tree", "FILE...", "show which libraries would be loaded, and from where",
     "FILE may be an archive, or ARCHIVE/MEMBER. A plugin is shown inside its host.\n",
     RULES "--destdir " MACHINE, "text, json, dot or list", "asneeded tree /usr/bin/curl"},
    {"why", "FILE LIB", "show why FILE loads LIB, and which symbols it uses",
     "FILE may be an archive, or ARCHIVE/MEMBER.\n",
     RULES "--destdir " MACHINE, "text or json", "asneeded why /usr/bin/curl libssl"},
    {"cost", "FILE", "show what each library costs, and which could go", "",
     RULES "--destdir " MACHINE, "text or json", "asneeded cost /usr/bin/curl"},
    {"diff", "OLD NEW", "compare what two files, directories or archives need",
     "The exit status is 1 if they differ.\n",
     "", "text or json", "asneeded diff app_1.0_amd64.deb app_1.1_amd64.deb"},
    {"trim", "PATH...", "drop or defer libraries in finished files",
     "The files are edited in place, with no rebuild.\n",
     RULES "--defer --dry-run " MACHINE, "text or json", "asneeded trim --dry-run install/"},
    {"snapshot", "PATH...", "print rules that allow only the current libraries", "",
     "", NULL, "asneeded snapshot install/ >needed.rules\n"
     "  asneeded check --rules needed.rules install/"},
};

static const char introduction[] =
    "usage: asneeded COMMAND ARGS...\n"
    "       asneeded COMPILER ARGS...         as a compiler launcher\n"
    "       CC=asneeded-cc ./configure        also asneeded-c++, -fc, -ld, -gcc, -clang, ...\n"
    "\n"
    "asneeded wraps cc and ld. It drops unused libraries, makes others optional, removes flags\n"
    "that are meant for another compiler, and checks what each output would load.\n"
    "\n"
    "commands:\n";

static const char reference[] =
    "  help [COMMAND]            show this page, or a command's options and an example\n"
    "  --version                 show the version\n"
    "\n"
    "variables:\n"
    "  ASNEEDED_CC, ASNEEDED_CXX, ASNEEDED_FC, ASNEEDED_LD\n"
    "                            the real tools\n"
    "  ASNEEDED_RULES            the rules file (default: the nearest asneeded.rules)\n"
    "  ASNEEDED_VERBOSE=1        explain each edit on standard error\n"
    "  ASNEEDED_LOG              append a line of JSON for each link to this file\n"
    "  ASNEEDED_DRY_RUN=1        change and fail nothing; log what would happen\n"
    "  ASNEEDED_DISABLE=1        run the real tool, and do nothing else\n"
    "  ASNEEDED_TRACE=1          make a program print whether it loads each deferred library\n"
    "\n"
    "directives of a rules file:\n"
    "  always                    deny only allow require max-version warn include vendor\n"
    "  in check                  within system rpath host forbid tolerate\n"
    "  in a build                as-needed keep pin drop defer add-rpath drop-rpath\n"
    "                            lto strip probe\n"
    "  defer LIB... [at start | at call] [if SONAME] [else N [for FUNCTION...] | else FILE.c]\n"
    "\n"
    "faults for forbid and tolerate:";

static const char conclusion[] =
    "\n\n"
    "exit status: the real tool's; 1 if a rule is broken or diff finds a difference; 2 for\n"
    "bad usage, bad rules or a file that cannot be judged; 126 or 127 if the real tool\n"
    "cannot be run or found.\n"
    "\n"
    "See asneeded(1) and asneeded.rules(5).\n";
/* clang-format on */

static void write_row(Buffer *out, const char *name, const char *value, const char *meaning) {
    buffer_format(out, "  %-25s %s\n", text_format(out->arena, "%s %s", name, value), meaning);
}

static void write_overview(Buffer *out) {
    enum { FAULTS_PER_LINE = 8 };
    buffer_add(out, introduction);
    for (size_t i = 0; i < COUNT(pages); i++)
        write_row(out, pages[i].command, pages[i].operands, pages[i].summary);
    buffer_add(out, reference);
    Strings faults = fault_switchable_names(out->arena);
    for (size_t i = 0; i < faults.len; i++)
        buffer_format(out, "%s%s", i % FAULTS_PER_LINE ? " " : "\n  ", faults.at[i]);
    buffer_add(out, conclusion);
}

static void write_page(Buffer *out, const struct Page *page) {
    bool has_options = *page->options || page->formats;
    buffer_format(out, "usage: asneeded %s%s%s%s\n\n%c%s.\n%s", page->command,
                  has_options ? " [OPTION]..." : "", *page->operands ? " " : "", page->operands,
                  page->summary[0] - 'a' + 'A', page->summary + 1, page->details);
    buffer_add(out, has_options ? "\noptions:\n" : "");
    Strings names = text_split(out->arena, page->options, " ");
    for (size_t i = 0; i < COUNT(options); i++)
        if (strings_have(names, options[i].name))
            write_row(out, options[i].name, options[i].value, options[i].meaning);
    if (page->formats)
        write_row(out, "--format", "FORMAT", page->formats);
    buffer_format(out, "\nexample:\n  %s\n", page->example);
}

int command_help(Arena *arena, Strings args) {
    static const char *const general[] = {"help", "--help", "-h", "--version", NULL};
    Buffer out = {.arena = arena};
    Strings commands = {0};
    for (size_t i = 0; args.len && i < COUNT(pages); i++) {
        if (text_equal(pages[i].command, args.at[0]))
            write_page(&out, &pages[i]);
        PUSH(arena, &commands, pages[i].command);
    }
    if (!args.len || text_among(args.at[0], general))
        write_overview(&out);
    if (!out.len) {
        say(arena, LEVEL_ERROR, "there is no command \"%s\"%s", args.at[0],
            spelling_hint(arena, args.at[0], commands));
        return EXIT_TROUBLE;
    }
    return emit(&out) ? 0 : EXIT_TROUBLE;
}

int command_version(Arena *arena, Strings args) {
    (void)args;
    Buffer out = {.arena = arena};
    buffer_add(&out, "asneeded " ASNEEDED_VERSION "\n");
    return emit(&out) ? 0 : EXIT_TROUBLE;
}
