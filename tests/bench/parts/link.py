"""Links through the wrapper, beside the same links without it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from measure import ASNEEDED, ENVIRONMENT, race, report, shell


def small_link_under_run():
    """By its name the compiler is a shim. By its path, only the net under the shims sees the link."""
    shell("echo 'int main(void) { return 0; }' | gcc -c -x c - -o small.o")
    inside = subprocess.check_output([ASNEEDED, "run", "--", "env", "-0"], env=ENVIRONMENT)
    added = [os.fsdecode(pair) for pair in inside.split(b"\0") if pair and pair not in map(b"=".join, ENVIRONMENT.items())]
    line = ["small.o", "-lm", "-o", "small"]
    ways = {"gcc": ["env", *added, "gcc", *line], "its path": ["env", *added, shutil.which("gcc"), *line]}
    plain, *wrapped = race(200, ["env", "gcc", *line], *ways.values())
    for (way, argv), time in zip(ways.items(), wrapped):
        Path("small.log").write_text("")
        subprocess.run(argv, env={**ENVIRONMENT, b"ASNEEDED_LOG": os.fsencode(Path("small.log").resolve())}, check=True)
        if json.loads(Path("small.log").read_text())["output"] != "small":
            raise SystemExit(f"the link by {way} was not judged")
        report(f"a small link under run, by {way} / plain", time / plain, 1.10, f"{time:.1f} ms, {plain:.1f} ms")


def run():
    for n in range(14):
        Path(f"l{n}.c").write_text("".join(f"int l{n}_{k}(void) {{ return {k}; }}\n" for k in range(200)))
    for n in range(100):
        body = "".join(f"int l{n % 7}_{k}(void); int o{n}_{k}(void) {{ return l{n % 7}_{k}(); }}\n" for k in range(20))
        Path(f"o{n}.c").write_text(body + ("int main(void) { return 0; }\n" if n == 0 else ""))
    shell("gcc -c -g -fPIC o*.c; for n in {0..13}; do gcc -shared -fPIC l$n.c -o libl$n.so; done")
    line = ["clang", *(f"o{n}.o" for n in range(100)), "-L.", *(f"-ll{n}" for n in range(14)), "-Wl,--as-needed"]
    plain, wrapped = race(150, [*line, "-o", "plain"], [ASNEEDED, *line, "-o", "wrapped"])
    shell("[[ $(readelf -d plain | grep -c libl) == 14 && $(readelf -d wrapped | grep -c libl) == 7 ]]")
    report("a link with rules / the plain link", wrapped / plain, 1.10, f"{wrapped:.1f} ms, {plain:.1f} ms")
    small_link_under_run()
