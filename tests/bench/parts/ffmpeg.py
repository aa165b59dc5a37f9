"""conda-forge's ffmpeg after `trim --defer`, beside an untouched copy, and what trimming it costs.

BENCH_FFMPEG may name an environment of ffmpeg, and BENCH_GDAL one of gdal, ffmpeg and scipy. BENCH_OLD may name
the program of release 0.2.0.
"""

import json
import os
import subprocess
import sys

from measure import ASNEEDED, conda_environment, report, shell, usage, weigh


def encode(prefix):
    return [f"{prefix}/bin/ffmpeg", "-v", "error", "-f", "lavfi", "-i", "sine=duration=0.01", "-f", "flac", "-"]


def trim(original, copy, rule="warn defer *", program=ASNEEDED):
    """Trims a copy, and returns the processor seconds."""
    shell(f"cp -a --link '{original}' {copy} 2>/dev/null || {{ rm -rf {copy}; cp -a '{original}' {copy}; }}")
    return usage([program, "trim", "--defer", "--rules", os.devnull, "--rule", rule, copy])[0] / 1000


def count_files(prefix):
    return json.loads(subprocess.check_output([ASNEEDED, "trim", "--dry-run", "--format=json", "--rules", os.devnull, prefix]))["checked"]


def run():
    original = os.environ.get("BENCH_FFMPEG") or conda_environment("ffmpeg", "ffmpeg")
    if not original:
        return
    seconds = trim(original, "ffmpeg-optional")
    trim(original, "ffmpeg-lazy", "warn defer * at call")
    commands = [encode(prefix) for prefix in [original, "ffmpeg-optional", "ffmpeg-lazy"]]
    if len({subprocess.check_output(command) for command in commands}) > 1:
        sys.exit("ffmpeg's output has changed")
    (time, _), (optional_time, _), (lazy_time, _) = weigh(60, *commands)
    report("a short encode under plain defer / before", optional_time / time, 1.05, f"{optional_time:.1f} ms, {time:.1f} ms")
    report("  and under at call", lazy_time / time, 0.35, f"{lazy_time:.1f} ms")
    if old := os.environ.get("BENCH_OLD"):
        old_seconds = trim(original, "ffmpeg-old", program=old)
        report("trim --defer of that environment / 0.2.0", seconds / old_seconds, 0.4, f"{seconds:.1f} s, {old_seconds:.1f} s")
    large = os.environ.get("BENCH_GDAL") or conda_environment("gdal", "gdal ffmpeg scipy")
    each, large_each = seconds / count_files(original), trim(large, "gdal-optional") / count_files(large)
    report("trim --defer for each file, with gdal / without", large_each / each, 2, f"{1000 * large_each:.0f} ms, {1000 * each:.0f} ms")
