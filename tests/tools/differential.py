#!/usr/bin/env python3
"""Links random, deliberately hard lines, and compares the running programs.

Each line is linked as written, with a plain hoist, and through asneeded. The judge is the real
loader: what the program prints, and the bindings that LD_DEBUG reports. A line counts only if it
links and runs as written.

A library is idle if it is still in NEEDED, nothing binds to it or asks for it with -u, and the line
gives the same program with that library deleted: no other library or archive member takes its
place, and no reference that remains gets another definition.
"""

import argparse
import collections
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

FUNCTIONS = [f"f{n}" for n in range(8)] + ["__wrap_f0"]
VARIABLES = ["v0", "v1"]
LINES_A_WORLD = 40
HOST = r"""
#include <dlfcn.h>
int main(int argc, char **argv) {
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    return library ? ((int (*)(void))dlsym(library, "entry"))() : 3;
}
"""


def run(argv, cwd, env=None):
    return subprocess.run(argv, cwd=cwd, env=env, capture_output=True, text=True, check=False)


def must(argv, cwd):
    result = run(argv, cwd)
    if result.returncode:
        sys.exit(f"{' '.join(argv)}\n{result.stderr}")


def source(rng, name, defined, callable_, entry=None):
    """C for one file. Every definition says whose it is, and uses all of the file's references."""
    strong = rng.sample(callable_, min(len(callable_), rng.choice([1, 2, 3] if entry else [0, 0, 1, 2])))
    weak = [s for s in rng.sample(FUNCTIONS + ["absent"], rng.choice([0, 0, 1])) if s not in strong + defined]
    text = "int printf(const char *, ...);\n"
    uses = ""
    for symbol in strong:
        if symbol in VARIABLES:
            text += f"extern char {symbol}[16];\n"
            uses += f'printf("%s ", {symbol});'
        else:
            text += f"void {symbol}(int);\n"
            uses += f"{symbol}(depth - 1);"
    for symbol in weak:
        text += f"__attribute__((weak)) void {symbol}(int);\n"
        uses += f'if ({symbol}) {symbol}(depth - 1); else printf("no-{symbol} ");'
    for symbol in defined:
        if symbol in VARIABLES:
            text += f'char {symbol}[16] = "{name}:{symbol}";\n'
        else:
            text += f'void {symbol}(int depth) {{ printf("{name}:{symbol} "); if (depth) {{ {uses} }} }}\n'
    if entry:
        text += f"int {entry}(void) {{ int depth = 4; {uses} return 0; }}\n"
    return text


class World:
    """A directory of libraries, archives and objects with overlapping definitions."""

    def __init__(self, seed, root):
        rng = random.Random(seed)
        self.dir = Path(root) / f"world{seed}"
        self.dir.mkdir()
        names = [f"s{n}" for n in range(6)] + [f"m{n}" for n in range(5)]
        defined = {name: rng.sample(FUNCTIONS + VARIABLES, rng.choice([1, 1, 2, 3])) for name in names}
        self.defined = defined
        known = sorted({symbol for symbols in defined.values() for symbol in symbols})
        files = {name: source(rng, name, defined[name], known) for name in names}
        for n in range(2):
            files[f"idle{n}"] = source(rng, f"idle{n}", [f"unused{n}"], known if n else [])
        for n in range(4):
            own = rng.sample(FUNCTIONS, rng.choice([0, 0, 1]))
            files[f"main{n}"] = source(rng, f"main{n}", own, known, "entry") + "int main(void) { return entry(); }\n"
        for name, text in files.items():
            (self.dir / f"{name}.c").write_text(text)
        must(["gcc", "-c", "-fPIC", *(f"{name}.c" for name in files)], self.dir)
        self.libraries = names[:6] + ["idle0", "idle1"]
        for index, name in enumerate(self.libraries):
            self.make_library(rng, name, names[: min(index, 6)])
        must(["ar", "rcs", "liba0.a", "m0.o", "m1.o", "m2.o"], self.dir)
        must(["ar", "rcs", "liba1.a", "m3.o", "m4.o"], self.dir)

    def make_library(self, rng, name, earlier):
        flags = [f"-l{other}" for other in rng.sample(earlier, min(len(earlier), rng.choice([0, 0, 1, 2])))]
        if rng.random() < 0.6:
            flags.append("-Wl,-rpath,$ORIGIN")
        if rng.random() < 0.15:
            flags.append("-Wl,--default-symver")
        output = f"lib{name}.so"
        must(["gcc", "-shared", f"{name}.o", "-o", output, f"-Wl,-soname,{output},--no-as-needed", "-L.", *flags], self.dir)

    def line(self, rng):
        inputs = [f"-l{name}" for name in self.libraries + ["a0", "a1"] if rng.random() < 0.8]
        inputs += rng.sample(inputs, min(len(inputs), rng.choice([0, 0, 1])))
        rng.shuffle(inputs)
        main = f"main{rng.randrange(4)}" + rng.choice([".o"] * 9 + [".c"])
        inputs.insert(rng.choice([0, 0, rng.randrange(len(inputs) + 1)]), main)
        if rng.random() < 0.2:
            inputs.insert(rng.randrange(len(inputs) + 1), "-Wl,--as-needed")
        if "-la1" in inputs and rng.random() < 0.1:
            inputs[inputs.index("-la1")] = "-Wl,--start-lib,m3.o,m4.o,--end-lib"
        flags = rng.choice([["-pie"], ["-pie"], ["-no-pie"], ["-shared"], ["-shared"]])
        flags += [flag for flag in ["-s", "-Wl,--allow-shlib-undefined", "-Wl,--disable-new-dtags"] if rng.random() < 0.3]
        flags += [flag for flag in ["-Wl,--wrap=f0", f"-u{rng.choice(FUNCTIONS)}"] if rng.random() < 0.15]
        return ["-fPIC", "-L.", f"-Wl,-rpath,{self.dir}", *flags, *inputs, "-Wl,--as-needed"]


class Bench:
    def __init__(self, root, asneeded):
        self.root = Path(root)
        self.asneeded = asneeded
        # Debian's gcc starts every link with --as-needed, which would hide all that is tested here.
        specs = run(["gcc", "-dumpspecs"], root).stdout.replace("%{!fsanitize=*:--as-needed}", "")
        (self.root / "specs").write_text(specs)
        (self.root / "host.c").write_text(HOST)
        must(["gcc", "host.c", "-o", "host"], root)

    def observe(self, world, linker, line, launcher=()):
        """What the program prints, how it binds and what it needs; None if it fails to link or run."""
        driver = ["gcc", f"-specs={self.root}/specs", f"-fuse-ld={linker}", "-o", "out"]
        if run([*launcher, *driver, *line], world.dir).returncode:
            return None
        program = [str(self.root / "host"), "./out"] if "-shared" in line else ["./out"]
        result = run(program, world.dir, {"LD_BIND_NOW": "1", "LD_DEBUG": "bindings"})
        if result.returncode:
            return None
        found = re.findall(r"binding file (\S+) \S+ to (\S+) \S+ normal symbol `(\w*[fv]\d|printf)'", result.stderr)
        return result.stdout, {(Path(user).name, symbol, Path(giver).name) for user, giver, symbol in found}

    def idle_library(self, world, linker, line, written, bindings):
        needed, definitions = contents(world)
        givers = {giver for user, _, giver in bindings if user != giver}
        # The loader says only that the output gave these. Their text says which object did.
        given = {tag for tag in definitions if any((symbol, giver) == (tag.split(":")[1], "out") for _, symbol, giver in bindings)}
        # Libraries behind a flag that the author placed are the linker's to keep.
        ahead = set(line[: line.index("-Wl,--as-needed")])
        for name in sorted(needed):
            demanded = any(f"-u{symbol}" in line for symbol in world.defined.get(name, []))
            if f"lib{name}.so" in givers or f"-l{name}" not in ahead or demanded:
                continue
            gone = {f"-l{other}" for other in world.libraries if other == name or other not in needed} & ahead
            without = self.observe(world, linker, [word for word in line if word not in gone])
            if not same(written, without):
                continue
            still_needed, still_defined = contents(world)
            lost = {symbol for user, symbol, _ in bindings - without[1] if user == "out"}
            unbound = lost & set(re.findall(r" w (\w+)", run(["nm", "-D", "out"], world.dir).stdout))
            if still_needed <= needed and given <= still_defined <= definitions and not unbound:
                return name
        return None

    def judge(self, world, linker, line, tally):
        written = self.observe(world, linker, line)
        if written is None:
            return None
        tally["lines"] += 1
        tally["plain"] += not same(written, self.observe(world, linker, ["-Wl,--as-needed", *line]))
        wrapped = self.observe(world, linker, line, [self.asneeded])
        if not same(written, wrapped):
            tally["changed"] += 1
            return f"changed: {written} became {wrapped}"
        # No file shows a source's weak references or what --start-lib gave, and a library may stay for those.
        opaque = any(word.endswith(".c") or "--start-lib" in word for word in line)
        idle = None if opaque else self.idle_library(world, linker, line, written, wrapped[1])
        tally["idle"] += idle is not None
        return idle and f"lib{idle}.so is idle"


def contents(world):
    """The world's libraries that the output needs, and the definitions in it, such as "m2:f5"."""
    needed = re.findall(r"NEEDED.*\[lib(\w+)\.so\]", run(["readelf", "-d", "out"], world.dir).stdout)
    return set(needed), set(re.findall(r"(?:m|main)\d:(?:__wrap_)?[fv]\d", (world.dir / "out").read_text("latin-1")))


def same(written, other):
    """Libraries may leave, with their references. Those that stay must bind as they did."""
    if other is None or other[0] != written[0]:
        return False
    if any(user == "out" != giver and (user, symbol, giver) not in written[1] for user, symbol, giver in other[1]):
        return False
    staying = {user for user, _, _ in other[1]} - {"out"}
    return {b for b in written[1] if b[0] in staying} == {b for b in other[1] if b[0] in staying}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lines", type=int, default=40, help="for each linker")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--linkers", default="bfd,gold,lld,mold")
    parser.add_argument("--asneeded", default=str(Path(__file__).resolve().parents[2] / "build/bin/asneeded"))
    parser.add_argument("--keep", metavar="DIR", help="work in this new directory, and leave it")
    options = parser.parse_args()
    os.environ["ASNEEDED_RULES"] = ""
    tallies = {linker: collections.Counter() for linker in options.linkers.split(",")}
    with tempfile.TemporaryDirectory() as root:
        if options.keep:
            root = Path(options.keep).resolve()
            root.mkdir()
        bench = Bench(root, options.asneeded)
        seed = options.seed
        while any(tally["lines"] < options.lines for tally in tallies.values()):
            world = World(seed, root)
            rng = random.Random(seed)
            for line in [world.line(rng) for _ in range(min(LINES_A_WORLD, options.lines // 3 + 1))]:
                for linker, tally in tallies.items():
                    fault = bench.judge(world, linker, line, tally) if tally["lines"] < options.lines else None
                    if fault:
                        print(f"seed {seed}, {linker}: {' '.join(line)}\n  {fault}", flush=True)
            seed += 1
    print("linker  lines  broken-by-plain-hoist  changed-by-asneeded  idle-left")
    for linker, tally in tallies.items():
        print(f"{linker:6}  {tally['lines']:5}  {tally['plain']:21}  {tally['changed']:19}  {tally['idle']:9}")
    return int(any(tally["changed"] or tally["idle"] for tally in tallies.values()))


if __name__ == "__main__":
    sys.exit(main())
