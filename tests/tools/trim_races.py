#!/usr/bin/env python3
"""Runs `trim --defer` twice at once, and kills it at random moments. Every program of the tree must still work.

Half of the races name the directory, and half name its files, which the lock does not keep apart. After each
try, one more run must finish the job.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAMS = ["one", "two"]
SETUP = r"""
mkdir -p model/bin model/lib && cd model
echo 'int level = 3; int gpu(void) { return 4; }' | gcc -shared -fPIC -xc - -o lib/libgpu.so
echo 'int gpu(void); int middle(void) { return gpu(); }' |
    gcc -shared -fPIC -xc - -o lib/libmiddle.so -Llib -lgpu '-Wl,-rpath,$ORIGIN'
for name in one two; do
    echo 'extern int level; int middle(void); int main(void) { return middle() + level; }' |
        gcc -fPIC -xc - -o bin/$name -Llib -lmiddle -lgpu '-Wl,-rpath,$ORIGIN/../lib'
done
"""


def start(asneeded: str, by_files: bool) -> subprocess.Popen:
    paths = sorted(str(path).replace("model", "tree") for path in Path("model").glob("*/*")) if by_files else ["tree"]
    argv = [asneeded, "trim", "--defer", "--rules", os.devnull, "--rule", "defer libgpu libmiddle", *paths]
    return subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)


def works() -> bool:
    return all(subprocess.run([f"tree/bin/{name}"], check=False).returncode == 7 for name in PROGRAMS)


def is_trimmed() -> bool:
    return not any(b"[libgpu.so]" in subprocess.check_output(["readelf", "-d", f"tree/bin/{name}"]) for name in PROGRAMS)


def fresh_tree() -> None:
    shutil.rmtree("tree", ignore_errors=True)
    shutil.copytree("model", "tree")


def race(asneeded: str, duration: float, number: int) -> None:
    first = start(asneeded, number % 2 == 1)
    time.sleep(random.uniform(0, duration / 4))
    start(asneeded, number % 2 == 1).wait()
    first.wait()


def kill(asneeded: str, duration: float, number: int) -> None:
    """Files are replaced only in the last part of a run, so every second kill waits for the first stubs to appear."""
    run = start(asneeded, False)
    deadline = time.monotonic() + (duration * 10 if number % 2 else random.uniform(0, duration))
    while time.monotonic() < deadline and not list(Path("tree").glob("*/asneeded-*")):
        time.sleep(0.002)
    time.sleep(random.uniform(0, duration / 8))
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tries", type=int, default=200, help="of each kind")
    parser.add_argument("--asneeded", default=str(Path(__file__).resolve().parents[2] / "build/bin/asneeded"))
    options = parser.parse_args()
    asneeded, broken = os.path.abspath(options.asneeded), 0
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        os.environ["TMPDIR"] = work
        subprocess.run(["bash", "-ec", SETUP], check=True)
        fresh_tree()
        began = time.monotonic()
        start(asneeded, False).wait()
        duration = time.monotonic() - began
        for disturb in (race, kill):
            unfinished = faults = 0
            for number in range(options.tries):
                fresh_tree()
                disturb(asneeded, duration, number)
                worked = works()
                unfinished += not is_trimmed()
                faults += not (worked and start(asneeded, False).wait() == 0 and works() and is_trimmed())
            print(f"{disturb.__name__}: {options.tries} tries, {unfinished} left unfinished, {faults} broken")
            broken += faults
    return int(broken > 0)


if __name__ == "__main__":
    sys.exit(main())
