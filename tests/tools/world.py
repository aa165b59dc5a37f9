"""Directories of libraries, archives and objects with overlapping definitions, and lines that link them.

Every function prints whose it is, and then uses all of its file's references: by the linker, weakly, or by
dlsym and dlopen with a literal name. Each call belongs to an event: main, or one file's constructor,
destructor or exit handler. A callee counts the calls that constructors make, and notes whether its own
constructor had run. So a lost registration and a changed order both show in what main prints later.

In a loud world there are destructors and exit handlers, and the other events print too. Each line starts
with its event's number. Its files also compare the addresses of functions, hold pointers to variables and write
to one, and its programs may be compiled so that they get copy relocations. Only its programs use dlsym.
"""

import dataclasses
import random
import subprocess
import sys
from pathlib import Path

FUNCTIONS = [f"f{n}" for n in range(8)] + ["__wrap_f0"]
VARIABLES = {"v0": "char", "v1": "const char"}
CALLBACK = "f9"  # only the programs define it
MAIN, CONSTRUCTOR, DESTRUCTOR, HANDLER = 0, 100, 200, 300  # an event is one of these plus its file's number
ALIVE = 1  # a file's state is 0 before its constructor, and 2 after its destructor or handler
PROLOGUE = r"""
int dprintf(int, const char *, ...); int atexit(void (*)(void)); void _exit(int); char *getenv(const char *);
void *dlsym(void *, const char *); void *dlopen(const char *, int);
typedef void (*Function)(int, int, void *);
#define SAY(format, ...) (LOUD || !event ? dprintf(1, "%d " format "\n", event, ##__VA_ARGS__) : 0)
"""
CXX = r"""
template <class T> T twice(T t) { return t + t; }
struct Oops { virtual ~Oops() {} };
static int thrown() { try { throw Oops(); } catch (Oops &) { return twice(21); } }
"""


def run(argv, cwd, env=None):
    return subprocess.run(argv, cwd=cwd, env=env, capture_output=True, text=True, errors="replace", check=False, timeout=300)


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
    destructor: bool = False
    handler: str = None  # "early" if the constructor registers it, "late" if the first call does
    forwards: bool = False
    cxx: bool = False
    versioned: bool = False
    looks_up: tuple = ()  # functions, by dlsym
    opens: tuple = ()  # libraries, by dlopen
    number: int = 0
    strong: list = None  # what it refers to, once its source is made
    weak: list = None

    def references(self, rng, known, loud):
        count = rng.choice([1, 2, 3] if self.entry else [0, 0, 1, 2])
        strong = self.strong = rng.sample(known, min(len(known), count))
        if self.library and rng.random() < 0.15:
            strong.append(CALLBACK)
        weak = [s for s in rng.sample(FUNCTIONS + ["absent"], rng.choice([0, 0, 1])) if s not in strong + self.defined]
        text = uses = ""
        for symbol in strong:
            pointed_to = loud and rng.random() < 0.4
            if symbol in VARIABLES:
                text += f"extern {VARIABLES[symbol]} {symbol}[16];\n"
                text += f"static {VARIABLES[symbol]} *const volatile {symbol}_tail = {symbol} + 1;\n" * pointed_to
                uses += f'SAY("%s", {symbol}{"_tail" * pointed_to});'
                uses += f"if (!event && *{symbol}) {symbol}[1]++;" * (loud and VARIABLES[symbol] == "char")
            else:
                text += f"void {symbol}(int, int, void *);\n"
                uses += f"{symbol}(depth - 1, event, (void *){symbol if pointed_to else 0});"
        self.weak = weak
        for symbol in weak:
            text += f"__attribute__((weak)) void {symbol}(int, int, void *);\n"
            uses += f'if ({symbol}) {symbol}(depth - 1, event, 0); else SAY("no {symbol}");'
        for symbol in self.looks_up:
            uses += f"""{{ Function found = (Function)dlsym(0, "{symbol}");
                if (found) found(0, event, 0); else SAY("not found: {symbol}"); }}"""
        for library in self.opens:
            uses += f'if (!event) SAY("opened {library}: %d", !!dlopen("lib{library}.so", 1));'
        return text, uses

    def function(self, symbol, uses):
        onward = f'Function next = (Function)dlsym((void *)-1, "{symbol}"); if (next) next(0, event, 0);'
        return f"""void {symbol}(int depth, int event, void *address) {{
            if (address && !event) SAY("same address: %d", address == (void *){symbol});
            if (event / 100 == {CONSTRUCTOR // 100}) calls++, early += !state;
            if (event) SAY("{self.name}:{symbol} state %d", state);
            else SAY("{self.name}:{symbol} state %d calls %d %d", state, calls, early);
            {"enlist();" * (self.handler == "late")}
            {'SAY("%d", thrown());' * self.cxx}
            {onward * self.forwards}
            if (depth && ({int(self.library)} || !event)) {{ {uses} }}
        }}\n"""

    def event(self, kind, uses):
        return f'int depth = {1 if kind > CONSTRUCTOR else 2}, event = {kind + self.number}; SAY("{self.name}:begins"); {uses}'

    def source(self, rng, known, loud):
        text, uses = self.references(rng, known, loud)
        text += f"static int calls, early, state = {int(not self.constructor)};\n"

        def perhaps_uses():
            return uses if not loud or rng.random() < 0.5 else ""

        if self.handler:
            text += f"""static void handler(void) {{ {self.event(HANDLER, perhaps_uses())} state = 2; }}
                static void enlist(void) {{ static int done; if (!done++) atexit(handler); }}\n"""
        if self.destructor:
            text += f"__attribute__((destructor)) static void end(void) {{ {self.event(DESTRUCTOR, perhaps_uses())} state = 2; }}\n"
        if self.constructor:
            text += f"""__attribute__((constructor)) static void start(void) {{
                state = 1; {"enlist();" * (self.handler == "early")} {self.event(CONSTRUCTOR, perhaps_uses())} }}\n"""
        for symbol in self.defined:
            text += f'extern {VARIABLES[symbol]} {symbol}[16]; {VARIABLES[symbol]} {symbol}[16] = "{self.name}:{symbol}.";\n' if symbol in VARIABLES else self.function(symbol, uses)
        if self.entry:
            text += f"""int entry(void) {{ int depth = 4, event = {MAIN}; SAY("{self.name}:begins");
                {"enlist();" * bool(self.handler)} {uses} {CALLBACK}(0, 0, 0); return 0; }}\n"""
        text = f"#define LOUD {int(loud)}" + PROLOGUE + text
        text = f'{CXX}extern "C" {{\n{text}}}\n' if self.cxx else text
        return text + ("int main(void) { return entry(); }\n" if self.entry else "")

    @property
    def sought(self):
        """What it may ask dlsym for. From outside, any caller of dlsym may be passing its own functions on."""
        return [*self.looks_up, *self.defined] if self.forwards or self.looks_up else []

    @property
    def file(self):
        return self.name + (".cc" if self.cxx else ".c")


@dataclasses.dataclass
class Line:
    driver: str
    main: str
    words: list
    always: bool  # the line has no --as-needed, and the rules say "as-needed always"
    demanded: list  # by -u, or by an option that no real linker has
    displaced: bool  # a --no-as-needed stands after the library that it was meant for

    @property
    def shared(self):
        return "-shared" in self.words


class World:
    def __init__(self, seed, root, loud):
        rng = random.Random(seed)
        self.dir = Path(root) / f"world{seed}"
        self.dir.mkdir()
        self.loud = loud

        # In a tidy world most names have one library, and most libraries need what they use.
        self.tidy = rng.random() < (0.6 if loud else 0.4)
        names = rng.sample([*FUNCTIONS, *VARIABLES], len(FUNCTIONS) + len(VARIABLES))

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
            unit.number = index
            if unit.library or unit.entry:
                self.add_habits(rng, unit)
            earlier = [symbol for other in units[: min(index, 6)] for symbol in other.defined]
            callable_ = [] if unit.name == "idle0" else sorted(set(earlier)) if self.tidy else known
            (self.dir / unit.file).write_text(unit.source(rng, callable_, loud))
        # At -O1 the linker may store one string as the tail of another.
        level = rng.choice(["-O0", "-O1", "-O2"])
        flags = ["-w", "-c", level, *["-fno-plt"] * (loud and rng.random() < 0.3)]
        must(["gcc", *flags, "-fPIC", *(unit.file for unit in units)], self.dir)
        for unit in units if loud else []:
            if unit.entry:
                must(["gcc", *flags, rng.choice(["-fPIE", "-fPIE", "-fno-pic"]), unit.file, "-o", f"{unit.name}-program.o"], self.dir)
        for index, name in enumerate(self.libraries):
            self.make_library(rng, name, self.libraries[: min(index, 6)])
        must(["ar", "rcs", "liba0.a", "m0.o", "m1.o", "m2.o"], self.dir)
        must(["ar", "rcs", "liba1.a", "m3.o", "m4.o"], self.dir)

    def add_habits(self, rng, unit):
        share = 0.25 if unit.entry else 0.08
        if rng.random() < share and (unit.entry or not self.loud):
            unit.looks_up = rng.sample(FUNCTIONS + ["unused0", "unused1"], rng.choice([1, 2]))
        if rng.random() < share:
            unit.opens = [rng.choice(self.libraries)]
        if self.loud:
            unit.constructor = unit.constructor or (unit.entry and rng.random() < 0.25)
            unit.destructor = rng.random() < 0.25
            if rng.random() < 0.3:
                unit.handler = "early" if unit.constructor else "late"

    def make_library(self, rng, name, earlier):
        unit = self.units[name]
        flags = [f"-l{other}" for other in rng.sample(earlier, min(len(earlier), rng.choice([0, 0, 1, 2])))]
        if self.tidy and rng.random() < 0.9:
            flags += [f"-l{other}" for other in earlier if set(self.units[other].defined) & set(unit.strong)]
        if rng.random() < (0.9 if self.tidy else 0.6):
            flags.append("-Wl,-rpath,$ORIGIN")
        unit.versioned = rng.random() < 0.15
        self.link_library(unit, f"{name}.o", f"lib{name}.so", flags)

    def link_library(self, unit, source, output, flags):
        soname = f"-Wl,-soname,lib{unit.name}.so,--no-as-needed" + ",--default-symver" * unit.versioned
        must(["g++" if unit.cxx else "gcc", "-w", "-fPIC", "-shared", soname, source, "-o", output, "-L.", *flags], self.dir)

    def hollow(self, name):
        """A library that acts as this one should where it is absent: a call does nothing, or with $FATAL ends all."""
        path = self.dir / f"hollow-{name}"
        if not path.exists():
            unit = self.units[name]
            text = PROLOGUE + "".join(
                f"char {s}[16];\n" if s in VARIABLES else f'void {s}(void) {{ if (getenv("FATAL")) _exit(127); }}\n' for s in unit.defined
            )
            (self.dir / "hollow.c").write_text(text)
            self.link_library(dataclasses.replace(unit, cxx=False), "hollow.c", path.name, [])
        return path

    def line(self, rng):
        # A short line with its object first is often plain enough to be hoisted.
        plain = rng.random() < (0.85 if self.tidy else 0.2)
        main = self.units[f"main{rng.choice([0, 1, 2, 3, 0, 1, 2, 3, 4])}"]
        inputs = [f"-l{name}" for name in self.libraries if rng.random() < (0.45 if plain else 0.8)]
        if plain:
            used = [name for name in self.libraries if set(self.units[name].defined) & set(main.strong)]
            inputs += [f"-l{name}" for name in [*used, *main.opens] if f"-l{name}" not in inputs]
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
        if self.loud and flags != ["-shared"] and rng.random() < 0.6:
            inputs = [word.replace(f"{main.name}.o", f"{main.name}-program.o") for word in inputs]
        flags += [flag for flag in ["-s", "-Wl,--allow-shlib-undefined", "-Wl,--disable-new-dtags"] if rng.random() < 0.3]
        flags += ["-Wl,-z,relro,-z,now"] * (self.loud and rng.random() < 0.3)
        demanded = []
        if not plain and rng.random() < 0.15:
            flags.append("-Wl,--wrap=f0")
        if rng.random() < (0.1 if plain else 0.3):
            demanded.append(rng.choice(FUNCTIONS + ["unused0", "unused1"]))
            flags.append(rng.choice(["-u", "-u", "-Wl,--want=", "-Wl,--want,"]) + demanded[0])
        always = not plain and rng.random() < 0.3
        displaced = not always and rng.random() < 0.05
        if displaced:
            inputs += ["-Wl,--no-as-needed", *rng.choice([["-Wl,--remark,text"], ["-Wl,--remark,libs0.so"], ["-mremark", "text"]])]
        words = ["-w", "-fPIC", "-L.", "-Wl,-rpath,$ORIGIN", *flags, *inputs, *([] if always else ["-Wl,--as-needed"])]
        return Line("g++" if main.cxx else "gcc", main.name, words, always, demanded, displaced)
