"""How time and memory grow with the size of the input."""

import os
import subprocess
import sys
from pathlib import Path

from measure import ASNEEDED, ENVIRONMENT, race, report, shell


def peak_mib(argv):
    """A child of this process would count Python's own memory, which it has until its exec."""
    timed = ["/usr/bin/time", "--quiet", "--format=%M", "--output=peak", *argv]
    done = subprocess.run(timed, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=ENVIRONMENT)
    if b" checked: " not in done.stdout:
        sys.exit(f"{' '.join(argv)} ended with status {done.returncode}")
    return int(Path("peak").read_text()) / 1024


def make_text_files(top, count):
    """Hard links, a thousand to a directory, so that they take no inodes."""
    for n in range(count):
        directory = f"{top}/{n // 1000}"
        if n % 1000 == 0:
            os.makedirs(directory)
            Path(directory, "first.txt").write_text("text\n")
        else:
            os.link(f"{directory}/first.txt", f"{directory}/file-{n}.txt")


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
    report("MiB for 50,000 files", peak_mib([*check, "tree"]), 256, "")
    report("MiB for /usr, with symbols", peak_mib([*check, "/usr"]), 128, "")
    make_text_files("text", 1000000)
    Path("text/0/one.so").write_bytes(library)
    few, many = peak_mib([*check, "text/0"]), peak_mib([*check, "text"])
    report("memory for 1,000,000 text files / 1,000", many / few, 1.5, f"{many:.1f} MiB, {few:.1f} MiB")
