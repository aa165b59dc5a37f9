"""The differential test's --defer and --trim-defer: up to three libraries of each line are deferred.

It compares what `defer` promises, with lazy binding and without. The output exports the same, but for its copy of a
constant. Each event calls the same definitions, sees the same variables and addresses, and gets the same from dlsym.
A library is alive whenever a file that needed it calls it. A library that is never loaded has no events, and they
must not have called any file that is loaded. Under "at call", only the definitions that main calls are compared.

Then the deferred libraries are taken away. The program must act as the one as written does with hollow ones.

A refusal must have a cause that the files and the loader's own bindings bear out. A line counts only if, as
written, no call reaches a library that is not alive.
"""

import collections
import dataclasses
import os
import random
import re
import shutil

import dynamic
from rig import closure, first_difference, short
from world import ALIVE, MAIN, VARIABLES, run

COUNTS = ["lines", "lines-refused", "entries", "at-call", "at-start", "dropped", "refused", "run-absent"]
FAULTS = ["changed", "wrong-when-absent", "false-reason", "linked-thrice"]
LOUD = True
FILE = r"(?:\S*/)?(?:lib)?(\w+)(?:\.so)?"


def events(process):
    """What each event printed, in the order in which they began."""
    found = collections.defaultdict(list)
    for line in process.printed.splitlines():
        event, _, text = line.partition(" ")
        found[int(event)].append(text)
    return found


def works(process):
    return not process.status and not re.search(rf" (s|idle)\d:\w+ state [^{ALIVE}]", process.printed)


def promised(lines, alive, lazy):
    """The lines of one event, with the state of only those callees that have to be alive."""
    if lazy:
        return [text.partition(" state")[0] for text in lines if re.match(r"\w+:\w", text)]
    return [
        re.sub(r"( calls \d+) \d+$", r"\1", text) if text.partition(":")[0] in alive else text.partition(" state")[0] for text in lines
    ]


def difference(world, line, written, other, lazy):
    if other.status != written.status:
        return f"status {other.status}: {other.messages}"
    before, after = events(written), events(other)
    unloaded = set(written.started) - set(other.started)
    for event in [MAIN] if lazy else sorted({*before, *after}):
        owner = list(world.units)[event % 100] if event != MAIN else line.main
        callees = set(re.findall(r"^(\w+):\w+ state", "\n".join(before.get(event, [])), re.M))
        if event not in after and {owner, *callees} <= unloaded:
            continue
        file = "plain" if owner == line.main else f"lib{owner}.so"
        alive = world.units if event == MAIN else {owner, *map(short, dynamic.read(world.dir / file).needed)}
        if text := first_difference(*(promised(found.get(event, []), alive, lazy) for found in (before, after))):
            return f"in event {event} of {owner}, {text}"
    return None


@dataclasses.dataclass
class Trial:
    """One line, with the libraries that it is to defer."""

    rig: object
    world: object
    linker: str
    line: object
    written: object
    chosen: list
    fallback: bool
    lazy: bool
    env: dict

    @staticmethod
    def begin(rig, world, linker, line):
        rng = random.Random(" ".join(line.words))
        written, env = rig.as_written(world, linker, line), {}
        # While dlclose runs destructors, dlsym passes over the files that it has finalised, and may find an idle one.
        if rng.random() < 0.5 and written and line.shared and not any(world.units[name].sought for name in written.started):
            env = {"UNLOAD": "1"}
            os.link(world.dir / "plain", world.dir / "out")
            written = rig.start(world, line, **env)
        if written is None or not works(written):
            return None
        needed = [name for name in map(short, dynamic.read(world.dir / "plain").needed) if name in world.libraries]
        called = [name for name in needed if any(user == "out" and giver == name for user, _, giver in written.bindings)]
        chosen = rng.sample(called, min(len(called), rng.choice([1, 2, 3])))
        chosen += [name for name in needed if name not in chosen and rng.random() < 0.15]
        lazy = rng.random() < 0.2 and not world.units[line.main].looks_up
        return Trial(rig, world, linker, line, written, chosen[:3], rng.random() < 0.5, lazy, env) if chosen else None

    def rules(self):
        """The output's dlsym is promised only the libraries that the output itself defers."""
        section = "[out]\n" * bool(self.world.units[self.line.main].looks_up)
        libraries = " ".join(f"lib{name}" for name in self.chosen)
        return f"{section}warn defer {libraries}{' at call' * self.lazy}{' else 0 for *' * self.fallback}\n"

    def stage(self, name, output, libraries):
        """A directory with this output and, by their short names, these files for its libraries."""
        directory = self.world.dir / name
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()
        os.link(output, directory / "out")
        for library, path in libraries.items():
            os.link(path, directory / f"lib{library}.so")
        return directory

    def libraries(self):
        return {name: self.world.dir / f"lib{name}.so" for name in self.written.started}

    def start(self, directory, **env):
        return self.rig.start(self.world, self.line, directory, LD_DEBUG="files", **self.env, **env)

    def change(self, directory):
        if exports := (dynamic.read(directory / "out").exports ^ dynamic.read(self.world.dir / "plain").exports) - {"v1"}:
            return f"exports {exports}"
        if text := difference(self.world, self.line, self.written, self.start(directory), self.lazy):
            return text
        # Under lazy binding the loader learns of fewer uses, and may finalise in another order as written too.
        written = self.start(self.stage("written", self.world.dir / "plain", self.libraries()), LD_BIND_NOW="")
        text = works(written) and difference(self.world, self.line, written, self.start(directory, LD_BIND_NOW=""), self.lazy)
        return text and f"{text} with lazy binding"

    def change_when_absent(self, directory, tally):
        loaded = set(map(short, closure(directory)))
        absent = [name for name in self.chosen if name not in loaded]
        if not absent:
            return None
        tally["run-absent"] += 1
        for name in absent:
            (directory / f"lib{name}.so").rename(directory / f"absent-{name}")
        process = self.start(directory)
        if process.status not in (0, 127) or (process.status and not re.search(r"\b(__wrap_)?f\d\b", process.messages)):
            return f"status {process.status}: {process.messages}"
        # A search by name, or a weak reference, would find a hollow library.
        defined = {symbol for name in absent for symbol in self.world.units[name].defined}
        units = [self.world.units[name] for name in [self.line.main, *process.started]]
        units += [unit for unit in self.world.units.values() if not unit.library and not unit.entry]
        if any(unit.looks_up or unit.opens or unit.forwards or defined & set(unit.weak) for unit in units):
            return None
        hollow = self.stage("hollow", self.world.dir / "plain", self.libraries() | {name: self.world.hollow(name) for name in absent})
        expected = self.start(hollow, **({} if self.fallback else {"FATAL": "1"}))
        # The loader complains if the output leans on what an absent library would have brought.
        if expected.messages:
            return None
        # The call that ended it may come from the constructor of a library that was dropped.
        last = max([MAIN, *list(events(expected))[-1:]])
        if expected.status and last != MAIN and list(self.world.units)[last % 100] not in [self.line.main, *process.started]:
            return None
        return difference(self.world, self.line, expected, process, self.lazy)

    def cause(self, library, reason):
        """The kind of a refusal's reason, or None unless the files as written are as it says."""
        world, bindings = self.world, self.written.bindings

        def facts(name):
            return dynamic.read(world.dir / ("plain" if name == "out" else f"lib{name}.so"))

        def needs(user, name):
            return f"lib{name}.so" in facts(user).needed

        if match := re.match(rf"{FILE} has a reference to the variable (\w+) in {FILE}, and only", reason):
            return self.lazy and match[2] in VARIABLES and "not-lazy"
        if match := re.match(rf"{FILE} has a weak reference to (\w+) in {FILE}", reason):
            return self.lazy and (match[2] in facts(match[1]).weak or self.linker == "mold") and "not-lazy"
        if match := re.match(rf"out holds a copy of the writable variable v0, .* constructors of {FILE}", reason):
            return not self.line.shared and "v0" in facts("out").exports and world.units[match[1]].constructor and "copied"
        if match := re.match(r"out gives (\w+) the address of its own PLT entry, so the weak", reason):
            return "-no-pie" in self.line.words and "weak-address"
        if match := re.match(rf"a constructor of {FILE} calls (\w+), which can run code of out", reason):
            return world.units[match[1]].constructor and any(b[:2] == match.groups() for b in bindings) and "early-call"
        if re.match(r"out has a text relocation", reason):
            return "TEXTREL" in run(["readelf", "-d", "plain"], world.dir).stdout and "text-relocation"
        if match := re.match(rf"{FILE} imports (\w+) from {FILE} without listing it", reason):
            return match.groups() in bindings and not needs(match[1], match[3]) and "underlinked"
        if match := re.match(rf"{FILE} imports (\w+) from {FILE}, and would get it from {FILE}", reason):
            user, symbol, giver, other = match.groups()
            return (user, symbol, giver) in bindings and other != giver and symbol in facts(other).exports and "binds-elsewhere"
        if match := re.match(rf"{FILE} can pass calls of (\w+) on to {FILE}", reason):
            user, symbol, giver = match.groups()
            late = set(map(short, closure(world.dir, f"lib{library}.so")))
            both_define = symbol in facts(user).exports & facts(giver).exports
            return "dlsym" in facts(user).imports and {user, giver} & late and both_define and "forwarded"
        if match := re.match(rf"{FILE} finds {FILE} only ", reason):
            return needs(match[1], match[2]) and not facts(match[1]).has_run_path and "run-path"
        if match := re.match(rf"{FILE} imports (\w+) from {FILE}, (?:so out would have to be opened|which it would not see|so the destructors of \S+ would run first)", reason):
            return self.line.shared and match.groups() in bindings and "plugin-made-global"
        if match := re.match(rf"a destructor of out calls (\w+), and the destructors of {FILE}", reason):
            main = world.units[self.line.main]
            return self.line.shared and (main.destructor or main.handler) and match[1] in facts("out").imports and "destructor-calls"
        if re.match(r"lld may not link a stub for __wrap_f0 ", reason):
            return self.linker == "lld" and "-Wl,--wrap=f0" in self.line.words and "lld-wrap"
        return None

    def count_refusals(self, refusals, tally):
        """Returns the first reason that is not true."""
        tally["lines-refused"] += bool(refusals)
        tally["refused"] += len(refusals)
        causes = [(self.cause(library, reason), library, reason) for library, reason in refusals]
        tally.update(cause for cause, _, _ in causes if cause)
        return next((f"lib{library}: {reason}" for cause, library, reason in causes if not cause), None)

    def verdict(self, directory, false_reason, tally):
        if text := self.change(directory):
            return "changed", f"{self.rules().strip()}: {text}{', under UNLOAD=1' * bool(self.env)}"
        if text := self.change_when_absent(directory, tally):
            return "wrong-when-absent", f"{self.rules().strip()}: {text}"
        return false_reason and ("false-reason", f"{self.rules().strip()}: {false_reason}")


def refusals_of(record):
    return [(short(f["library"]), f["message"].partition(": ")[2]) for f in record["findings"] if f["fault"] == "undeferrable"]


def judge(rig, world, linker, line, tally):
    """Returns the fault's column and its description, or None."""
    trial = Trial.begin(rig, world, linker, line)
    if not trial:
        return None
    tally["lines"] += 1
    tally["entries"] += len(trial.chosen)
    record, runs = rig.link_wrapped(world, linker, line, trial.rules())
    if not record:
        return "changed", f"{trial.rules().strip()}: it does not link: {rig.last.stderr}"
    if len(runs) > 2:
        return "linked-thrice", f"{trial.rules().strip()}: {len(runs)} links"
    refusals = refusals_of(record)
    refused = {library for library, _ in refusals}
    if silent := set(trial.chosen) & set(map(short, dynamic.read(world.dir / "out").needed)) - refused:
        return "false-reason", f"{trial.rules().strip()}: {silent} stays without a word"
    for library in [library for library in record["libraries"] if short(library["name"]) in set(trial.chosen) - refused]:
        tally["dropped" if library["fate"] == "dropped" else "at-call" if trial.lazy else "at-start"] += 1
    directory = trial.stage("tree", world.dir / "out", trial.libraries())
    return trial.verdict(directory, trial.count_refusals(refusals, tally), tally)


def judge_trim(rig, world, linker, line, tally):
    """The rule holds for the entries of every file of the tree. A refusal is only counted, by its code."""
    trial = Trial.begin(rig, world, linker, line)
    if not trial:
        return None
    tally["lines"] += 1
    directory = trial.stage("tree", world.dir / "plain", trial.libraries())
    answer = rig.ask(directory, "trim", trial.rules(), "--defer", ".")
    if rig.last.returncode:
        return "changed", f"{trial.rules().strip()}: trim fails: {rig.last.stderr}"
    chosen = {f"lib{name}.so" for name in trial.chosen}
    refused = 0
    for file in answer["files"]:
        codes = [entry["code"] for entry in file["kept"] if entry["library"] in chosen]
        at_call, dropped = set(file["deferred"]) - set(file["at_start"]), chosen & set(file["dropped"])
        tally.update(codes + [kind for kind, names in [("at-call", at_call), ("at-start", file["at_start"]), ("dropped", dropped)] for _ in names])
        tally["entries"] += len(codes) + len(file["deferred"]) + len(dropped)
        refused += len(codes)
    tally["refused"] += refused
    tally["lines-refused"] += bool(refused)
    return trial.verdict(directory, None, tally)
