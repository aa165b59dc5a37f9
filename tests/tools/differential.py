#!/usr/bin/env python3
"""Links random, deliberately hard lines, and compares the running programs.

Each line is linked as written, with a plain hoist, and through asneeded. The judges are readelf and the
real loader: what the file exports, what the program prints, the bindings that LD_DEBUG reports, and the
order of constructors of which one can call the other's library. A line counts only if it links and runs
as written.

A library is idle if it is still in NEEDED, the program is the same once this script has taken its entry
out, and the guarantee gives no reason for it to stay.
"""

import argparse
import collections
import dataclasses
import itertools
import os
import random
import re
import shutil
import struct
import sys
import tempfile
from pathlib import Path

import deferring
from world import World, must, run

LINES_A_WORLD = 60
HOST = r"""
#include <dlfcn.h>
int main(int argc, char **argv) {
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    return library ? ((int (*)(void))dlsym(library, "entry"))() : 3;
}
"""
# Notes each link that it runs, and whether the flag came first.
DRIVER = """#!/bin/sh
case " $* " in *" -o out "*) echo "$1" >>runs ;; esac
exec {} "$@"
"""
# The last three count faults.
COLUMNS = ["lines", "broken-by-plain-hoist", "hoisted", "linked-twice", "changed", "idle-left", "linked-thrice"]


@dataclasses.dataclass
class Process:
    """What one run of the output shows. Files go by short names, such as "s3" and "out"."""

    printed: str
    bindings: set  # of (user, symbol, giver)
    started: list  # the world's libraries, in the order of their constructors
    exports: set = None
    needed: list = None
    imports: set = None

    def difference(self, other):
        if other is None:
            return "it does not link or run"
        return (
            f"printed {self.printed!r}, then {other.printed!r}; started {self.started}, then {other.started}; "
            f"exports {self.exports ^ other.exports}; bindings {self.bindings ^ other.bindings}"
        )

    def reach(self, start, through):
        """The files that a call from `start` can get to, going on only from those of `through`."""
        reached, queue = set(), [start]
        for user in queue:
            for giver in {g for u, _, g in self.bindings if u == user} - reached:
                reached.add(giver)
                queue += [giver] if giver in through else []
        return reached


def short(path):
    return re.sub(r"^lib|\.so$", "", Path(path).name)


def keeps_order(world, written, other):
    """Whether constructors of which one can reach the other's library run in the same order."""
    for first, second in itertools.combinations([name for name in other.started if world.units[name].constructor], 2):
        related = second in other.reach(first, other.started) or first in other.reach(second, other.started)
        if related and written.started.index(first) > written.started.index(second):
            return False
    return True


def same(world, written, other):
    """Libraries may leave, with their references. Those that stay must bind and start as they did."""
    if other is None or (other.printed, other.exports) != (written.printed, written.exports):
        return False
    staying = {"out", *other.started}
    if {b for b in written.bindings if b[0] in staying} != {b for b in other.bindings if b[0] in staying}:
        return False
    return keeps_order(world, written, other)


def with_forwarding(world, process):
    """The process with every binding that RTLD_NEXT could make, and not only those of this run."""
    units = [world.units[name] for name in process.started]
    possible = {(a.name, s, b.name) for a in units if a.forwards for s in a.defined for b in units if s in b.defined}
    return dataclasses.replace(process, bindings=process.bindings | possible)


def may_matter(world, library, wrapped, without):
    """Whether something has left or moved that could have had an effect, though it had none in this run."""
    leaving = set(wrapped.started) - set(without.started)
    possible = with_forwarding(world, wrapped)
    if any(world.units[name].constructor and possible.reach(name, leaving) - leaving for name in leaving):
        return True
    if not keeps_order(world, wrapped, with_forwarding(world, without)):
        return True
    # lld imports a name that --wrap has redirected, though no relocation uses it.
    if any(wrapped.imports & set(world.units[name].defined) for name in leaving | {library}):
        return True
    forwarded = {symbol for _, symbol, giver in wrapped.bindings if giver in wrapped.started and world.units[giver].forwards}
    return any(sum(symbol in world.units[name].defined for name in wrapped.started) > 1 for symbol in forwarded)


def remove_entry(path, library):
    """Takes a NEEDED entry out of a 64-bit little-endian file."""
    data = bytearray(path.read_bytes())
    table, size, count = struct.unpack_from("<Q14xHH", data, 32)
    segments = [struct.unpack_from("<I4xQQ8xQ", data, table + n * size) for n in range(count)]
    _, start, _, length = next(segment for segment in segments if segment[0] == 2)
    entries = list(struct.iter_unpack("<qQ", data[start : start + length]))
    address = dict(entries)[5]
    names = next(o + address - a for kind, o, a, n in segments if kind == 1 and a <= address < a + n)
    left = [e for e in entries if e[0] != 1 or not data.startswith(f"lib{library}.so\0".encode(), names + e[1])]
    data[start : start + length] = b"".join(struct.pack("<qQ", *entry) for entry in left).ljust(length, b"\0")
    path.write_bytes(data)


class Bench:
    def __init__(self, root, asneeded):
        self.root = Path(root)
        self.asneeded = asneeded
        # Debian's gcc starts every link with --as-needed, which would hide all that is tested here.
        specs = run(["gcc", "-dumpspecs"], root).stdout.replace("%{!fsanitize=*:--as-needed}", "")
        (self.root / "specs").write_text(specs)
        (self.root / "always.rules").write_text("as-needed always\n")
        (self.root / "host.c").write_text(HOST)
        must(["gcc", "host.c", "-o", "host"], root)
        for driver in ["gcc", "g++"]:
            (self.root / driver).write_text(DRIVER.format(shutil.which(driver)))
            (self.root / driver).chmod(0o755)

    def start(self, world, line):
        """Runs the output. None if it fails."""
        program = [str(self.root / "host"), "./out"] if "-shared" in line.words else ["./out"]
        result = run(program, world.dir, {"LD_BIND_NOW": "1", "LD_DEBUG": "bindings"})
        if result.returncode:
            return None
        pattern = r"binding file (\S+) \S+ to (\S+) \S+ normal symbol `((?:__wrap_)?[fv]\d)'"
        bindings = {(short(user), symbol, short(giver)) for user, giver, symbol in re.findall(pattern, result.stderr)}
        started = [short(path) for path in re.findall(r"calling init: (\S+)", result.stderr)]
        return Process(result.stdout, bindings, [name for name in started if name in world.units])

    def observe(self, world, linker, line, command, env=None):
        """Links with `command` in place of the driver, and runs the output. None if either fails."""
        flags = [f"-specs={self.root}/specs", f"-fuse-ld={linker}", "-o", "out"]
        process = None if run([*command, *flags, *line.words], world.dir, env).returncode else self.start(world, line)
        if process:
            text = run(["readelf", "-W", "-d", "--dyn-syms", "out"], world.dir).stdout
            process.exports = set(re.findall(r"DEFAULT +(?:\d+|ABS) (\w+)", text))
            process.imports = set(re.findall(r" UND (\w+)", text))
            process.needed = re.findall(r"NEEDED.*\[lib(\w+)\.so\]", text)
        return process

    def wrapped(self, world, linker, line):
        """The same through asneeded, with the first word of each link that it ran."""
        (world.dir / "runs").write_text("")
        env = {**os.environ, "ASNEEDED_RULES": str(self.root / "always.rules") if line.always else ""}
        process = self.observe(world, linker, line, [self.asneeded, str(self.root / line.driver)], env)
        return process, (world.dir / "runs").read_text().split()

    def idle_library(self, world, line, wrapped):
        output = world.dir / "out"
        original = output.read_bytes()
        words = line.words
        # A line whose libraries all stand behind the flag is not the wrapper's to edit.
        if not line.always and not any(w[2:] in world.libraries for w in words[: words.index("-Wl,--as-needed")]):
            return None
        for name in wrapped.needed:
            demanded = any(f"-u{symbol}" in words for symbol in world.units[name].defined)
            if demanded or any(user == "out" and giver == name for user, _, giver in wrapped.bindings):
                continue
            remove_entry(output, name)
            without = self.start(world, line)
            output.write_bytes(original)
            if without:
                without.exports = wrapped.exports
            if same(world, wrapped, without) and not may_matter(world, name, wrapped, without):
                return name
        return None

    def judge(self, world, linker, line, tally):
        written = self.observe(world, linker, line, [line.driver])
        if written is None:
            return None
        tally["lines"] += 1
        plain = self.observe(world, linker, line, [line.driver, "-Wl,--as-needed"])
        tally["broken-by-plain-hoist"] += not same(world, written, plain)
        wrapped, runs = self.wrapped(world, linker, line)
        tally["hoisted"] += runs == ["-Wl,--as-needed"]
        tally["linked-twice"] += len(runs) == 2
        if len(runs) > 2:
            tally["linked-thrice"] += 1
            return f"linked {len(runs)} times"
        if not same(world, written, wrapped):
            tally["changed"] += 1
            return f"changed: {written.difference(wrapped)}"
        idle = self.idle_library(world, line, wrapped)
        tally["idle-left"] += idle is not None
        return idle and f"lib{idle}.so is idle"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lines", type=int, default=40, help="for each linker")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--linkers", default="bfd,gold,lld,mold")
    parser.add_argument("--asneeded", default=str(Path(__file__).resolve().parents[2] / "build/bin/asneeded"))
    parser.add_argument("--keep", metavar="DIR", help="work in this new directory, and leave it")
    parser.add_argument("--defer", action="store_true", help="defer a random library of each line")
    options = parser.parse_args()
    judge, columns = (deferring.judge, deferring.COLUMNS) if options.defer else (Bench.judge, COLUMNS)
    tallies = {linker: collections.Counter() for linker in options.linkers.split(",")}
    with tempfile.TemporaryDirectory() as root:
        os.environ["XDG_CACHE_HOME"] = root
        if options.keep:
            root = Path(options.keep).resolve()
            root.mkdir()
        bench = Bench(root, options.asneeded)
        seed = options.seed
        while any(tally["lines"] < options.lines for tally in tallies.values()):
            world = World(seed, root)
            rng = random.Random(seed)
            for line in [world.line(rng) for _ in range(min(LINES_A_WORLD, options.lines // 2 + 1))]:
                for linker, tally in tallies.items():
                    fault = judge(bench, world, linker, line, tally) if tally["lines"] < options.lines else None
                    if fault:
                        rules = ", as-needed always" if line.always else ""
                        print(f"seed {seed}, {linker}{rules}: {line.driver} {' '.join(line.words)}\n  {fault}", flush=True)
            if not options.keep:
                shutil.rmtree(world.dir)
            seed += 1
    print("linker  " + "  ".join(columns))
    for linker, tally in tallies.items():
        print(f"{linker:6}  " + "  ".join(f"{tally[column]:{len(column)}}" for column in columns))
    return int(any(tally[fault] for tally in tallies.values() for fault in columns[-3:]))


if __name__ == "__main__":
    sys.exit(main())
