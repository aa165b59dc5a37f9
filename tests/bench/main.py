"""Measures asneeded beside its peers. Each file in parts/ is one part, and has a function `run`."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

import measure

PARTS = sorted(path.stem for path in (Path(__file__).parent / "parts").glob("*.py"))
RULES = "include no-cuda\ninclude glibc\nmax-version GLIBC_2.99\n[libmpi]\nrequire libopen-pal\n"

# A compiler that takes no time, so that what is added to it can be seen. It notes each probe.
STUB = r"""
#include <stdio.h>
#include <string.h>
int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "-dM") == 0)
        return puts("#define __clang_major__ 14") < 0 || fputc('\n', fopen("probes", "a")) < 0;
}
"""

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"unknown part {unknown.pop()}: it can be {', '.join(PARTS)}")
with tempfile.TemporaryDirectory() as work:
    os.chdir(work)
    for name in [name for name in os.environ if name.startswith("ASNEEDED_")]:
        del os.environ[name]
    os.environ.update(XDG_CACHE_HOME=work, CCACHE_DIR=work, CCACHE_DISABLE="1")
    measure.ENVIRONMENT.update(os.environb)
    Path("asneeded.rules").write_text(RULES)
    Path("stub.c").write_text(STUB)
    measure.shell("mkdir stub; gcc -O2 stub.c -o stub/gcc")
    for part in sys.argv[1:] or PARTS:
        importlib.import_module(f"parts.{part}").run()
sys.exit(bool(measure.missed))
