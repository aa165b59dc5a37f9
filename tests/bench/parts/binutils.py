"""The wrapper's share of a whole build."""

import resource
import shutil
import subprocess
from pathlib import Path

from measure import ASNEEDED, ROOT, report, shell


BINUTILS = ROOT / "tests/binutils.bash"

# Runs NEXT in its own place, and notes in the file NOTES the processor time that this took.
METER = r"""
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
int main(int argc, char **argv, char **environment) {
    struct rusage used;
    int child, status;
    argv[0] = NEXT;
    if (posix_spawn(&child, NEXT, NULL, NULL, argv, environment) || wait4(child, &status, 0, &used) < 0)
        return 127;
    fprintf(fopen(NOTES, "a"), "%d %f\n", LEVEL,
            used.ru_utime.tv_sec + used.ru_stime.tv_sec + (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128;
}
"""

# The least that any wrapper does. What it takes is the machine's price for starting a C program.
BARE_WRAPPER = """
#include <unistd.h>
int main(int argc, char **argv) { return execvp("clang", argv); }
"""


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build_meters(meters, wrapper):
    """Makes the chain 0/asneeded-cc, 1/asneeded-cc, the wrapper if there is one, 2/clang, clang."""
    names = [meters / "0/asneeded-cc", meters / "1/asneeded-cc", meters / "2/clang"]
    for level, next_ in enumerate([names[1], wrapper or names[2], shutil.which("clang")]):
        names[level].parent.mkdir(parents=True)
        macros = [f"-DLEVEL={level}", f'-DNEXT="{next_}"', f'-DNOTES="{meters}/notes"']
        subprocess.run(["gcc", "-O2", *macros, "-x", "c", "-", "-o", names[level]], input=METER, text=True, check=True)


def metered_binutils(name, wrapper):
    """Processor seconds without the meters': of the build, and of all between them but a run of clang a call."""
    meters = Path(f"meters-{name}").resolve()
    build_meters(meters, wrapper)
    start = processor_seconds()
    shell(f'. "{BINUTILS}"; PATH="{meters}/2:$PATH" build_binutils {name} "{meters}/0/asneeded-cc"')
    whole, between, runs = processor_seconds() - start, [], []
    for level, seconds in map(str.split, (meters / "notes").read_text().splitlines()):
        runs.append(float(seconds))
        if level == "0":
            *compiler_runs, inner, outer = runs
            meter = outer - inner
            whole -= 3 * meter
            between.append(inner - max(compiler_runs) - meter)
            runs = []
    return whole, sum(between), len(between)


def run():
    """With no wrapper the meters should read zero. What they read is their error, and is taken off."""
    shell(f'. "{BINUTILS}"; unpack_binutils')
    plain, error, _ = metered_binutils("plain-build", None)
    _, reading, calls = metered_binutils("wrapped-build", f"{ASNEEDED}-cc")
    subprocess.run(["gcc", "-O2", "-x", "c", "-", "-o", "bare"], input=BARE_WRAPPER, text=True, check=True)
    _, least, _ = metered_binutils("bare-build", Path("bare").resolve())
    detail = (f"{reading:.2f} s less {error:.2f} s, {plain:.0f} s, {calls} calls; "
              f"{100 * (reading - error) / plain:.2f}%, and a bare exec {100 * (least - error) / plain:.2f}%")
    report("binutils: points of time above a bare exec", 100 * (reading - least) / plain, 0.35, detail)
