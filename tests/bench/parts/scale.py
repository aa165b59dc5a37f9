"""How time and memory grow with the size of the input."""

import os
import subprocess
from pathlib import Path

from measure import ASNEEDED, ENVIRONMENT, race, report, shell


def run():
    shell("echo 'int puts(); int f(void) { return puts(\"\"); }' | clang -shared -fPIC -s -x c - -lz -o one.so")
    library = Path("one.so").read_bytes()
    for n in range(50000):
        path = Path(f"tree/{n // 5000}/lib{n}.so")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(library)
    for count in (10000, 100000):
        Path(f"args{count}").write_text("".join(f"-DM{n} tree/{n}.o -Wl,-u,s{n}\n" for n in range(count // 3)) + "-Wl,--as-needed")
        Path(f"rules{count}").write_text("".join(f"deny libx{n} liby{n}*\n" for n in range(count // 10)))
    check = [ASNEEDED, "check", "--rule", "warn forbid undefined unused"]
    for what, small, large in [
        ("files", [*check, "tree/0"], [*check, "tree"]),
        ("arguments", *([ASNEEDED, "stub/gcc", "-lz", f"@args{count}"] for count in (10000, 100000))),
        ("rules", *([ASNEEDED, "check", "--rules", f"rules{count}", "/usr/bin/clang"] for count in (10000, 100000))),
    ]:
        usual, tenfold = race(7, small, large)
        report(f"ten times the {what} / the usual size", tenfold / usual, 12, f"{tenfold:.0f} ms, {usual:.0f} ms")
    child = subprocess.Popen([*check, "tree"], stdout=subprocess.DEVNULL, env=ENVIRONMENT)
    report("MiB for 50,000 files", os.wait4(child.pid, 0)[2].ru_maxrss / 1024, 256, "")
