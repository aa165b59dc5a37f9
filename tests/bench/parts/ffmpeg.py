"""conda-forge's ffmpeg after `trim --defer`, beside an untouched copy. BENCH_FFMPEG may name an environment."""

import os
import subprocess
import sys

from measure import ASNEEDED, conda_environment, once, report, shell, weigh


def encode(prefix):
    return [f"{prefix}/bin/ffmpeg", "-v", "error", "-f", "lavfi", "-i", "sine=duration=0.01", "-f", "flac", "-"]


def run():
    original = os.environ.get("BENCH_FFMPEG") or conda_environment("ffmpeg", "ffmpeg")
    if not original:
        return
    seconds = {}
    shell(f"cp -a '{original}' ffmpeg-plain")
    for name, rule in [("safe", "warn defer *"), ("at-call", "warn defer * at call")]:
        shell(f"cp -a --link ffmpeg-plain ffmpeg-{name}")
        seconds[name] = once([ASNEEDED, "trim", "--defer", "--rules", os.devnull, "--rule", rule, f"ffmpeg-{name}"])
    commands = [encode(f"ffmpeg-{name}") for name in ["plain", "safe", "at-call"]]
    if len({subprocess.check_output(command) for command in commands}) > 1:
        sys.exit("ffmpeg's output has changed")
    (time, memory), (safe_time, safe_memory), (late_time, _) = weigh(40, *commands)
    report("seconds for trim --defer of ffmpeg's environment", seconds["safe"], 60, "")
    report("a short encode after it / before: time", safe_time / time, 0.5, f"{safe_time:.1f} ms, {time:.1f} ms")
    report("  and memory", safe_memory / memory, 0.6, f"{safe_memory:.0f} MiB, {memory:.0f} MiB")
    report("  and time with at call", late_time / time, 0.35, f"{late_time:.1f} ms")
