"""What the parts of the benchmark share. Commands take turns, and each figure is a ratio of medians."""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ASNEEDED = str(ROOT / "build/bin/asneeded")

# The environment of every timed command, filled in before the first part runs.
ENVIRONMENT = {}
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


def usage(argv):
    """Processor milliseconds and peak MiB. A child of this process would count Python's own memory too."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    once(["/usr/bin/time", "--quiet", "--format=%M", "--output=peak", *argv])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return 1000 * seconds, int(Path("peak").read_text()) / 1024


def weigh(rounds, *commands):
    """As race, with the median of each figure of `usage`."""
    figures = [[usage(argv) for argv in commands] for _ in range(rounds + 1)][1:]
    return [[statistics.median(figure) for figure in zip(*column)] for column in zip(*figures)]


def conda_environment(name, packages):
    """None, with a word, where there is no micromamba."""
    if not shutil.which("micromamba"):
        print(f"{name} is not measured: micromamba is not on PATH")
        return None
    prefix = Path(name).resolve()
    shell(f"XDG_CACHE_HOME= micromamba create -y -q -p '{prefix}' --override-channels -c conda-forge {packages} >/dev/null")
    return prefix


def report(work, figure, limit, detail):
    verdict = "ok" if figure <= limit else "MISSED"
    print(f"{work:44} {figure:8.3f}  limit {limit:<5} {verdict:6}  {detail}", flush=True)
    if figure > limit:
        missed.append(work)
