"""The time that the wrapper adds to a compile."""

import os
from pathlib import Path

from measure import ASNEEDED, race, report, shell

# What Debian's pg_config --cflags prints. clang 14 rejects four of them under -Werror.
LEAKED = """-Wall -Wmissing-prototypes -Wpointer-arith -Wdeclaration-after-statement -Werror=vla -Wendif-labels
-Wmissing-format-attribute -Wimplicit-fallthrough=3 -Wcast-function-type -Wformat-security -fno-strict-aliasing -fwrapv
-fexcess-precision=standard -Wno-format-truncation -Wno-stringop-truncation -g -g -O2 -fstack-protector-strong -Wformat
-Werror=format-security -fno-omit-frame-pointer""".split()

# It takes no time for a compile, and leaves asneeded's questions to the real clang.
STUB = r"""
#include <string.h>
#include <unistd.h>
int main(int argc, char **argv) {
    if (strstr(argv[argc - 1], "conftest"))
        return execvp(argv[0] = "clang", argv);
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "-Wno-stringop-truncation") == 0 && strcmp(argv[argc - 1], "stripped.o") == 0)
            return 1;
}
"""


def foreign_flags() -> None:
    Path("foreign.c").write_text(STUB)
    shell("gcc -O2 foreign.c -o stub/clang; mkdir foreign; echo 'strip foreign' >foreign/asneeded.rules")
    line = [os.path.abspath("stub/clang"), *LEAKED, "-c", "a.c", "-o"]
    os.chdir("foreign")
    bare, *others = race(1500, [*line, "a.o"], ["ccache", *line, "a.o"], [ASNEEDED, *line, "stripped.o"])
    os.chdir("..")
    ccache, stripped = (other - bare for other in others)
    report("the same under strip foreign", stripped / ccache, 0.5, f"{stripped:.2f} ms, {ccache:.2f} ms")


def run():
    line = [os.path.abspath("stub/gcc"), "-O2", "-g", "-Wall", "-I.", "-DHAVE_CONFIG_H", "-c", "a.c", "-o", "a.o"]
    bare, *others = race(1500, line, ["ccache", *line], [ASNEEDED, *line], [ASNEEDED, *line, "-flto=4"])
    ccache, plain, lto = (other - bare for other in others)
    report("time added to a compile / ccache's", plain / ccache, 0.5, f"{plain:.2f} ms, {ccache:.2f} ms")
    report("the same with an LTO flag", lto / ccache, 0.6, f"{lto:.2f} ms")
    foreign_flags()
    report("compiler probes after the first", len(Path("probes").read_text()) - 1, 0, "")
