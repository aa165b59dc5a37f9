"""The time that the wrapper adds to a compile."""

import os
from pathlib import Path

from measure import ASNEEDED, race, report


def run():
    line = [os.path.abspath("stub/gcc"), "-O2", "-g", "-Wall", "-I.", "-DHAVE_CONFIG_H", "-c", "a.c", "-o", "a.o"]
    bare, *others = race(1500, line, ["ccache", *line], [ASNEEDED, *line], [ASNEEDED, *line, "-flto=4"])
    ccache, plain, lto = (other - bare for other in others)
    report("time added to a compile / ccache's", plain / ccache, 0.5, f"{plain:.2f} ms, {ccache:.2f} ms")
    report("the same with an LTO flag", lto / ccache, 0.6, f"{lto:.2f} ms")
    report("compiler probes after the first", len(Path("probes").read_text()) - 1, 0, "")
