"""Links against conda-forge's Open MPI and ffmpeg. BENCH_OPENMPI and BENCH_FFMPEG may name environments."""

import os
import resource
import shutil
import statistics
import subprocess
from pathlib import Path

from measure import ASNEEDED, conda_environment, once, report, shell

MPI = """
#include <mpi.h>
int main(int argc, char **argv) { MPI_Init(&argc, &argv); return MPI_Finalize(); }
"""
FFMPEG = """
void avdevice_register_all(void);
unsigned avcodec_version(void);
int main(void) { avdevice_register_all(); return !avcodec_version(); }
"""
ROUNDS = 60


def needed(path: str) -> list[str]:
    lines = subprocess.check_output(["readelf", "-dW", path], text=True).splitlines()
    return [line.split("[")[1].split(".")[0] for line in lines if "(NEEDED)" in line]


def processor_time(argv: list[str]) -> float:
    """In seconds, with that of the compiler and the linker."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    once(argv)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure_link(name: str, prefix: str, source: str, libraries: str, dropped: set[str], limit: float) -> None:
    """Each round links another object, as a build does. The cold link has an empty cache."""
    os.mkdir(f"{name}-links")
    os.chdir(f"{name}-links")
    for n in range(ROUNDS + 1):
        Path(f"{name}{n}.c").write_text(f"{source}int function_{n}(void) {{ return {n}; }}\n")
    shell(f"gcc -c -fPIC -I'{prefix}/include' {name}[0-9]*.c")
    flags = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", *libraries.split(), "-Wl,--allow-shlib-undefined", "-Wl,--as-needed"]
    wrapper = ["env", "ASNEEDED_RULES=", ASNEEDED]
    cold_cache = Path("cold-cache").resolve()
    rows = []
    for n in range(ROUNDS + 1):
        line = ["clang", f"{name}{n}.o", *flags, "-o"]
        shutil.rmtree(cold_cache, ignore_errors=True)
        commands = [
            ["env", *line, "plain"],
            [*wrapper, *line, f"warm{n}"],
            ["env", f"XDG_CACHE_HOME={cold_cache}", *wrapper[1:], *line, "cold"],
            ["env", *line, "plain.so", "-shared"],
            [*wrapper, *line, f"lib{n}.so", "-shared"],
        ]
        rows.append([processor_time(argv) for argv in commands])
        if Path("cold").read_bytes() != Path(f"warm{n}").read_bytes() or dropped & set(needed("cold")):
            raise SystemExit(f"the link against {name} has the wrong result: {needed('cold')}, {needed(f'warm{n}')}")
    os.chdir("..")
    plain, warm, cold, plain_shared, shared = (1000 * statistics.median(column) for column in zip(*rows[1:]))
    report(f"a link against {name} / plain", warm / plain, limit,
           f"{warm:.1f} ms, {plain:.1f} ms; with a cold cache {cold / plain:.2f}, {cold:.1f} ms; "
           f"of a shared library {shared / plain_shared:.2f}, {shared:.1f} ms")


def run() -> None:
    if prefix := os.environ.get("BENCH_OPENMPI") or conda_environment("openmpi", "openmpi"):
        measure_link("openmpi", str(prefix), MPI, "-lmpi -lopen-pal -lhwloc -lz -lm", {"libhwloc", "libz", "libm"}, 1.10)
    if prefix := os.environ.get("BENCH_FFMPEG") or conda_environment("ffmpeg", "ffmpeg"):
        libraries = "-lavdevice -lavfilter -lavformat -lavcodec -lswscale -lavutil -lz -lm"
        measure_link("ffmpeg", str(prefix), FFMPEG, libraries, {"libavfilter", "libswscale", "libz"}, 1.25)
