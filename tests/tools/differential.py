#!/usr/bin/env python3
"""Links random, deliberately hard lines with and without asneeded, and compares the running programs.

The judges are the real loader and this script's own reading of the files. A line counts only if it links
and runs as written. dropping.py and deferring.py say what each mode compares.

A fault is printed with its seed and line. "--seed S --only N --linkers L --keep DIR" repeats it, and leaves
the files.
"""

import argparse
import collections
import os
import random
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import deferring
import dropping
from rig import Rig
from world import World

LINES_A_WORLD = 40


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lines", type=int, default=40, help="for each linker")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", type=int, metavar="N", help="just this line of the seed")
    parser.add_argument("--linkers", default="bfd,gold,lld,mold")
    parser.add_argument("--asneeded", default=str(Path(__file__).resolve().parents[2] / "build/bin/asneeded"))
    parser.add_argument("--keep", metavar="DIR", help="work in this new directory, and leave it")
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--defer", action="store_true", help="defer some libraries of each line, at the link")
    modes.add_argument("--trim-defer", action="store_true", help="the same with trim --defer, on the finished tree")
    return parser.parse_args()


def print_table(columns, tallies):
    print("linker  " + "  ".join(columns))
    for linker, tally in tallies.items():
        print(f"{linker:6}  " + "  ".join(f"{tally[column]:{len(column)}}" for column in columns))


def try_line(judge, rig, world, line, number, linkers):
    """Yields the faults. A line that fails as written mostly does so everywhere, so one linker, by turns, decides."""
    turn = number % max(len(linkers), 1)
    for place, (linker, tally) in enumerate(linkers[turn:] + linkers[:turn]):
        counted = tally["lines"]
        if fault := judge(rig, world, linker, line, tally):
            yield linker, fault
        if place == 0 and tally["lines"] == counted:
            return


def main():
    options = parse_options()
    mode = deferring if options.defer or options.trim_defer else dropping
    judge = deferring.judge_trim if options.trim_defer else mode.judge
    tallies = {linker: collections.Counter() for linker in options.linkers.split(",")}

    def wanting():
        return [(linker, tally) for linker, tally in tallies.items() if tally["lines"] < options.lines]

    with tempfile.TemporaryDirectory() as root:
        os.environ["XDG_CACHE_HOME"] = root
        if options.keep:
            root = Path(options.keep).resolve()
            root.mkdir()
        rig = Rig(root, os.path.abspath(options.asneeded))
        seed = options.seed
        while wanting():
            world = World(seed, root, mode.LOUD)
            rng = random.Random(seed)
            count = min(LINES_A_WORLD, options.lines // 2 + 1) if options.only is None else options.only + 1
            for number, line in list(enumerate(world.line(rng) for _ in range(count)))[options.only :]:
                for linker, (column, text) in try_line(judge, rig, world, line, number, wanting()):
                    tallies[linker][column] += 1
                    rules = " under as-needed always" * line.always
                    print(f"--seed {seed} --only {number} --linkers {linker}{rules}: {line.driver} {shlex.join(line.words)}")
                    print(f"  {column}: {text}", flush=True)
            if not options.keep:
                shutil.rmtree(world.dir)
            if options.only is not None:
                break
            seed += 1
    print_table(mode.COUNTS + mode.FAULTS, tallies)
    if causes := sorted({column for tally in tallies.values() for column in tally} - {*mode.COUNTS, *mode.FAULTS}):
        print("\nRefused entries, by cause:")
        print_table(causes, tallies)
    return int(any(tally[fault] for tally in tallies.values() for fault in mode.FAULTS))


if __name__ == "__main__":
    sys.exit(main())
