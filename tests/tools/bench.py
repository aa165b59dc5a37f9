"""Measures asneeded beside its peers. Commands take turns, and each figure is a ratio of medians."""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ASNEEDED = str(ROOT / "build/bin/asneeded")
BINUTILS = ROOT / "tests/binutils.bash"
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

missed = []


def shell(command):
    subprocess.run(["bash", "-ec", command], check=True)


def once(argv, statuses=(0,)):
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(argv[0], argv, ENVIRONMENT, file_actions=quiet), 0)
    elapsed = time.perf_counter() - start
    if statuses and os.waitstatus_to_exitcode(status) not in statuses:
        sys.exit(f"{' '.join(argv[:6])} ended with status {status}")
    return elapsed


def race(rounds, *commands, statuses=(0,)):
    """The median milliseconds of each command. The first round only warms the caches."""
    times = [[once(argv, statuses) for argv in commands] for _ in range(rounds + 1)][1:]
    return [1000 * statistics.median(column) for column in zip(*times)]


def report(work, figure, limit, detail):
    verdict = "ok" if figure <= limit else "MISSED"
    print(f"{work:44} {figure:8.3f}  limit {limit:<5} {verdict:6}  {detail}", flush=True)
    if figure > limit:
        missed.append(work)


def bench_compile():
    line = [os.path.abspath("stub/gcc"), "-O2", "-g", "-Wall", "-I.", "-DHAVE_CONFIG_H", "-c", "a.c", "-o", "a.o"]
    bare, *others = race(1500, line, ["ccache", *line], [ASNEEDED, *line], [ASNEEDED, *line, "-flto=4"])
    ccache, plain, lto = (other - bare for other in others)
    report("time added to a compile / ccache's", plain / ccache, 0.5, f"{plain:.2f} ms, {ccache:.2f} ms")
    report("the same with an LTO flag", lto / ccache, 0.6, f"{lto:.2f} ms")
    report("compiler probes after the first", len(Path("probes").read_text()) - 1, 0, "")


def bench_link():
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


def bench_check():
    directory = Path("/usr/lib") / subprocess.check_output(["gcc", "-print-multiarch"], text=True).strip()
    files = [str(p) for p in sorted(directory.glob("*.so*")) if not p.is_symlink() and p.open("rb").read(4) == b"\x7fELF"]
    check = [ASNEEDED, "check", "--rules", os.devnull, *files]
    ours, peer = race(30, check, ["libtree", "-vv", *files], statuses=None)
    report("check / libtree -vv", ours / peer, 0.5, f"{ours:.0f} ms, {peer:.0f} ms, {len(files)} files")
    ours, peer = race(2, [*check, "--rule", "forbid undefined unused"], ["ldd", "-r", *files], statuses=(0, 1))
    report("check with symbols / ldd -r", ours / peer, 0.05, f"{ours:.0f} ms, {peer:.0f} ms")


def bench_scale():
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


def bench_binutils():
    """With no wrapper the meters should read zero. What they read is their error, and is taken off."""
    shell(f'. "{BINUTILS}"; unpack_binutils')
    plain, error, _ = metered_binutils("plain-build", None)
    _, reading, calls = metered_binutils("wrapped-build", f"{ASNEEDED}-cc")
    detail = f"{reading:.2f} s less {error:.2f} s, {plain:.0f} s, {calls} calls"
    report("binutils: own time and extra links, in %", 100 * (reading - error) / plain, 1, detail)


PARTS = {"compile": bench_compile, "link": bench_link, "check": bench_check, "scale": bench_scale, "binutils": bench_binutils}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"unknown part {unknown.pop()}: it can be {', '.join(PARTS)}")
with tempfile.TemporaryDirectory() as work:
    os.chdir(work)
    for name in [name for name in os.environ if name.startswith("ASNEEDED_")]:
        del os.environ[name]
    os.environ.update(XDG_CACHE_HOME=work, CCACHE_DIR=work, CCACHE_DISABLE="1")
    ENVIRONMENT = dict(os.environb)
    Path("asneeded.rules").write_text(RULES)
    Path("stub.c").write_text(STUB)
    shell("mkdir stub; gcc -O2 stub.c -o stub/gcc")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
sys.exit(bool(missed))
