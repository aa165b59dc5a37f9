"""Directories of libraries, archives and objects with overlapping definitions, and lines that link them.

Every function prints whose it is, and then uses all of its file's references. Before main, a library's
constructor may call those too. Such calls print nothing: the callee counts them, and notes whether its
own constructor had run. So a lost registration and a changed order both show in what main prints later.
"""

import dataclasses
import random
import subprocess
import sys
from pathlib import Path

FUNCTIONS = [f"f{n}" for n in range(8)] + ["__wrap_f0"]
VARIABLES = ["v0", "v1"]
CALLBACK = "f9"  # only the programs define it
CXX = r"""
template <class T> T twice(T t) { return t + t; }
struct Oops { virtual ~Oops() {} };
static int thrown() { try { throw Oops(); } catch (Oops &) { return twice(21); } }
"""


def run(argv, cwd, env=None):
    return subprocess.run(argv, cwd=cwd, env=env, capture_output=True, text=True, check=False)


def must(argv, cwd):
    result = run(argv, cwd)
    if result.returncode:
        sys.exit(f"{' '.join(argv)}\n{result.stderr}")


@dataclasses.dataclass
class Unit:
    """One source file."""

    name: str
    defined: list
    entry: bool = False
    library: bool = False
    constructor: bool = False
    forwards: bool = False
    cxx: bool = False
    strong: list = None  # what it refers to, once its source is made

    def references(self, rng, known):
        count = rng.choice([1, 2, 3] if self.entry else [0, 0, 1, 2])
        strong = self.strong = rng.sample(known, min(len(known), count))
        if self.library and rng.random() < 0.15:
            strong.append(CALLBACK)
        weak = [s for s in rng.sample(FUNCTIONS + ["absent"], rng.choice([0, 0, 1])) if s not in strong + self.defined]
        text = uses = ""
        for symbol in strong:
            if symbol in VARIABLES:
                text += f"extern char {symbol}[16];\n"
                uses += f'if (!starting) printf("%s ", {symbol});'
            else:
                text += f"void {symbol}(int, int);\n"
                uses += f"{symbol}(depth - 1, starting);"
        for symbol in weak:
            text += f"__attribute__((weak)) void {symbol}(int, int);\n"
            uses += f'if ({symbol}) {symbol}(depth - 1, starting); else if (!starting) printf("no-{symbol} ");'
        return text, uses

    def function(self, symbol, uses):
        onward = ""
        if self.forwards:
            onward = f"""void (*next)(int, int) = (void (*)(int, int))dlsym((void *)-1, "{symbol}");
                if (next) next(0, starting);"""
        more = 'if (!starting) printf("%d ", thrown());' if self.cxx else ""
        return f"""void {symbol}(int depth, int starting) {{
            if (starting) calls++, early += !ready;
            else printf("{self.name}:{symbol} %d %d ", calls, early);
            {more} {onward}
            if (depth && ({int(self.library)} || !starting)) {{ {uses} }}
        }}\n"""

    def source(self, rng, known):
        text, uses = self.references(rng, known)
        text += f"static int calls, early, ready = {int(not self.constructor)};\n"
        for symbol in self.defined:
            text += f'char {symbol}[16] = "{self.name}:{symbol}";\n' if symbol in VARIABLES else self.function(symbol, uses)
        if self.constructor:
            text += f"""__attribute__((constructor)) static void start(void) {{
                int depth = 2, starting = 1; ready = 1; {uses} }}\n"""
        if self.entry:
            text += f"int entry(void) {{ int depth = 4, starting = 0; {uses} {CALLBACK}(0, 0); return 0; }}\n"
        text = "int printf(const char *, ...); void *dlsym(void *, const char *);\n" + text
        text = f'{CXX}extern "C" {{\n{text}}}\n' if self.cxx else text
        return text + ("int main(void) { return entry(); }\n" if self.entry else "")

    @property
    def file(self):
        return self.name + (".cc" if self.cxx else ".c")


@dataclasses.dataclass
class Line:
    driver: str
    words: list
    always: bool  # there is no late flag, and the rules say "as-needed always"


class World:
    def __init__(self, seed, root):
        rng = random.Random(seed)
        self.dir = Path(root) / f"world{seed}"
        self.dir.mkdir()

        # In a tidy world most names have one library, and most libraries need what they use.
        self.tidy = rng.random() < 0.4
        names = rng.sample(FUNCTIONS + VARIABLES, len(FUNCTIONS + VARIABLES))

        def some():
            return rng.sample(names, rng.choice([1, 1, 2, 3]))

        units = [Unit(f"s{n}", names[n::6] if self.tidy and rng.random() < 0.9 else some(), library=True) for n in range(6)]
        units += [Unit(f"idle{n}", [f"unused{n}"], library=True) for n in range(2)]
        for unit in units:
            unit.constructor, unit.forwards, unit.cxx = (rng.random() < share for share in (0.4, 0.12, 0.04))
        self.libraries = [unit.name for unit in units]
        units += [Unit(f"m{n}", some()) for n in range(5)]
        known = sorted({symbol for unit in units for symbol in unit.defined if not symbol.startswith("unused")})
        for n in range(5):
            own = rng.sample(FUNCTIONS, rng.choice([0, 0, 1])) + [CALLBACK]
            units.append(Unit(f"main{n}", own, entry=True, cxx=n == 4))
        self.units = {unit.name: unit for unit in units}
        for index, unit in enumerate(units):
            earlier = [symbol for other in units[: min(index, 6)] for symbol in other.defined]
            callable_ = [] if unit.name == "idle0" else sorted(set(earlier)) if self.tidy else known
            (self.dir / unit.file).write_text(unit.source(rng, callable_))
        must(["gcc", "-w", "-c", "-fPIC", *(unit.file for unit in units)], self.dir)
        for index, name in enumerate(self.libraries):
            self.make_library(rng, name, self.libraries[: min(index, 6)])
        must(["ar", "rcs", "liba0.a", "m0.o", "m1.o", "m2.o"], self.dir)
        must(["ar", "rcs", "liba1.a", "m3.o", "m4.o"], self.dir)

    def make_library(self, rng, name, earlier):
        flags = [f"-l{other}" for other in rng.sample(earlier, min(len(earlier), rng.choice([0, 0, 1, 2])))]
        if self.tidy and rng.random() < 0.9:
            flags += [f"-l{other}" for other in earlier if set(self.units[other].defined) & set(self.units[name].strong)]
        if rng.random() < (0.9 if self.tidy else 0.6):
            flags.append("-Wl,-rpath,$ORIGIN")
        if rng.random() < 0.15:
            flags.append("-Wl,--default-symver")
        output = f"lib{name}.so"
        driver = "g++" if self.units[name].cxx else "gcc"
        must([driver, "-shared", f"{name}.o", "-o", output, f"-Wl,-soname,{output},--no-as-needed", "-L.", *flags], self.dir)

    def line(self, rng):
        # A short line with its object first is often plain enough to be hoisted.
        plain = rng.random() < (0.85 if self.tidy else 0.2)
        main = self.units[f"main{rng.choice([0, 1, 2, 3, 0, 1, 2, 3, 4])}"]
        inputs = [f"-l{name}" for name in self.libraries if rng.random() < (0.45 if plain else 0.8)]
        if plain:
            used = [name for name in self.libraries if set(self.units[name].defined) & set(main.strong)]
            inputs += [f"-l{name}" for name in used if f"-l{name}" not in inputs]
        inputs += [f"-l{name}" for name in ["a0", "a1"] if rng.random() < (0.15 if plain else 0.8)]
        inputs += rng.sample(inputs, min(len(inputs), rng.choice([0, 0, 1])))
        rng.shuffle(inputs)
        place = 0 if plain else rng.choice([0, rng.randrange(len(inputs) + 1)])
        inputs.insert(place, main.file if not plain and rng.random() < 0.1 else f"{main.name}.o")
        if rng.random() < 0.2:
            inputs.insert(rng.randrange(len(inputs) + 1), "-Wl,--as-needed")
        if "-la1" in inputs and rng.random() < 0.1:
            inputs[inputs.index("-la1")] = "-Wl,--start-lib,m3.o,m4.o,--end-lib"
        flags = rng.choice([["-pie"], ["-pie"], ["-no-pie"], ["-shared"], ["-shared"]])
        flags += [flag for flag in ["-s", "-Wl,--allow-shlib-undefined", "-Wl,--disable-new-dtags"] if rng.random() < 0.3]
        if not plain:
            flags += [flag for flag in ["-Wl,--wrap=f0", f"-u{rng.choice(FUNCTIONS)}"] if rng.random() < 0.15]
        always = not plain and rng.random() < 0.3
        words = ["-w", "-fPIC", "-L.", f"-Wl,-rpath,{self.dir}", *flags, *inputs, *([] if always else ["-Wl,--as-needed"])]
        return Line("g++" if main.cxx else "gcc", words, always)
