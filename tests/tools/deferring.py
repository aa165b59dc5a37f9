"""The differential test's --defer and --trim-defer: up to three libraries of each line are deferred.

The program must export what it does as written, and each event must print the same, with lazy binding and
without. The events of the output keep their place among those of every library, but for the constructors of
one that loads at its first call. Two libraries' events may change places only as far as no callee notices.
A library that is never loaded has no events, and they must not have called any file that is loaded.

Then the deferred libraries are taken away. The program must act as the one as written does with hollow ones.

A refusal must have a cause that loading at start does not cure, and that the files and the loader's own
bindings bear out. A line counts only if, as written, no call reaches a library that is not alive.
"""

import collections
import dataclasses
import os
import random
import re
import shutil

import dynamic
from rig import closure, first_difference, short
from world import ALIVE, CONSTRUCTOR, DESTRUCTOR, MAIN, VARIABLES

COUNTS = ["lines", "lines-refused", "entries", "at-call", "at-start", "dropped", "refused", "run-absent"]
FAULTS = ["changed", "wrong-when-absent", "false-reason", "served-at-start", "linked-thrice"]
LOUD = True
# No timing cures the first two. An explicit "at start" lifts the others without curing them.
NOT_FOR_TIMING = ["variable", "weak", "by-name", "destructor-calls"]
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


def difference(world, line, written, other, late):
    """`late` has the libraries that may load at a first call."""
    if other.status != written.status:
        return f"status {other.status}: {other.messages}"
    before, after = events(written), events(other)
    owner = {event: list(world.units)[event % 100] if event != MAIN else line.main for event in {*before, *after}}
    unloaded = set(written.started) - set(other.started)
    for event in owner:
        callees = set(re.findall(r"^(\w+):\w+ state", "\n".join(before.get(event, [])), re.M))
        if event not in after and {owner[event], *callees} <= unloaded:
            del before[event]
        elif text := first_difference(before.get(event, []), after.get(event, [])):
            return f"in event {event} of {owner[event]}, {text}"
    for library in other.started:
        def order(found):
            return [e for e in found if owner[e] in (line.main, library) and not (owner[e] in late and CONSTRUCTOR <= e < DESTRUCTOR)]

        if order(before) != order(after):
            return f"the events of {line.main} and {library} ran as {order(before)}, then as {order(after)}"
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
        return Trial(rig, world, linker, line, written, chosen[:3], rng.random() < 0.5, env) if chosen else None

    def rules(self, timing=""):
        return f"warn defer {' '.join(f'lib{name}' for name in self.chosen)}{timing}{' else 0 for *' * self.fallback}\n"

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

    def change(self, directory, late):
        if exports := dynamic.read(directory / "out").exports ^ dynamic.read(self.world.dir / "plain").exports:
            return f"exports {exports}"
        if text := difference(self.world, self.line, self.written, self.start(directory), late):
            return text
        # Under lazy binding the loader learns of fewer uses, and may finalise in another order as written too.
        written = self.start(self.stage("written", self.world.dir / "plain", self.libraries()), LD_BIND_NOW="")
        text = works(written) and difference(self.world, self.line, written, self.start(directory, LD_BIND_NOW=""), late)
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
        # A search by name would find a hollow library.
        units = [self.world.units[name] for name in [self.line.main, *process.started]]
        if any(unit.looks_up or unit.opens or unit.forwards for unit in units):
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
        return difference(self.world, self.line, expected, process, [])

    def cause(self, library, reason):
        """The kind of a refusal's reason, or None unless the files as written are as it says."""
        world, bindings = self.world, self.written.bindings

        def facts(name):
            return dynamic.read(world.dir / ("plain" if name == "out" else f"lib{name}.so"))

        def needs(user, name):
            return f"lib{name}.so" in facts(user).needed

        def uses(user, symbol, giver):
            return (user, symbol, giver) in bindings or (user in world.units and any(s.endswith(symbol) for s in world.units[user].sought))

        if match := re.match(rf"{FILE} takes the variable (\w+) from {FILE}", reason):
            return match[2] in VARIABLES and match.groups() in bindings and "variable"
        if match := re.match(rf"{FILE} has a weak reference to (\w+) in {FILE}", reason):
            return match[2] in facts(match[1]).weak and match.groups() in bindings and "weak"
        if match := re.match(rf"{FILE} takes (\w+) from {FILE} without needing it", reason):
            return match.groups() in bindings and not needs(match[1], match[3]) and "underlinked"
        if match := re.match(rf"{FILE} takes (\w+) from {FILE}, and would get it from {FILE}", reason):
            user, symbol, giver, other = match.groups()
            return (user, symbol, giver) in bindings and other != giver and symbol in facts(other).exports and "binds-elsewhere"
        if match := re.match(rf"{FILE} can pass calls of (\w+) on to {FILE}", reason):
            user, symbol, giver = match.groups()
            late = set(map(short, closure(world.dir, f"lib{library}.so")))
            both_define = symbol in facts(user).exports & facts(giver).exports
            return "dlsym" in facts(user).imports and {user, giver} & late and both_define and "forwarded"
        if match := re.match(rf"{FILE} finds {FILE} only ", reason):
            return needs(match[1], match[2]) and not facts(match[1]).has_run_path and "run-path"
        if match := re.match(rf"{FILE} (?:takes|can use dlsym to take) (\w+) from {FILE}, which (?:dlopen can show it only by making|it would not see in a plugin)", reason):
            user, symbol, giver = match.groups()
            return self.line.shared and symbol in facts(giver).exports and uses(user, symbol, giver) and "plugin-made-global"
        if match := re.match(rf"{FILE} takes (\w+) from {FILE}, so {FILE} would be finalised first", reason):
            user, symbol, giver = match.groups()[:3]
            both_define = symbol in facts(user).exports & facts(giver).exports
            return self.line.shared and (uses(user, symbol, giver) or both_define) and "plugin-called-back"
        if match := re.match(rf"{FILE} and {FILE} both take the address of (\w+)", reason):
            return all(any(b[:2] == (user, match[3]) for b in bindings) for user in match.groups()[:2]) and "address"
        if match := re.match(rf"without it, the constructors of {FILE} and {FILE} would change places, .* use (\w+)", reason):
            first, second, symbol = match.groups()
            return symbol in facts(second).exports and not needs(first, second) and "constructor-order"
        if match := re.match(rf"without it, the constructors of {FILE} and {FILE} would change places, and both can call into {FILE}", reason):
            return all(match[3] in self.written.reach(user, self.written.started) or world.units[user].sought for user in match.groups()[:2]) and "constructor-order"
        if match := re.match(rf"{FILE} can use (\w+) of {FILE} without needing it, and the two could be finalised", reason):
            user, symbol, giver = match.groups()
            has_exit_code = world.units[user].destructor or world.units[user].handler
            return has_exit_code and symbol in facts(giver).exports and not needs(user, giver) and "destructor-order"
        if match := re.match(rf"a destructor of out calls (\w+), and {FILE} would be finalised first", reason):
            return self.line.shared and match[1] in facts("out").imports and "destructor-calls"
        if match := re.match(rf"another library's constructor can call out, .* those of {FILE}", reason):
            return self.line.shared and world.units[match[1]].constructor and "__cxa_atexit" in facts(match[1]).imports & facts("out").imports and "destructor-calls"
        if match := re.match(rf"{FILE} has a constructor, which can use (\w+) of", reason):
            unit = world.units[match[1]]
            reached = self.written.reach(match[1], self.written.started)
            is_used = any(uses(user, match[2], giver) for user in {match[1], *reached} for giver in ["out", *self.written.started])
            return (unit.constructor or unit.destructor) and is_used and "self-registration"
        if re.match(r"lld may not link a stub for __wrap_f0 ", reason):
            return self.linker == "lld" and "-Wl,--wrap=f0" in self.line.words and "lld-wrap"
        # However early the output loads a library, that is outside a plugin's scope, and after other libraries' constructors.
        too_late = self.line.shared or any(world.units[name].constructor for name in self.written.started)
        if match := re.match(rf"{FILE} can look (\w+) up in {FILE} with dlsym", reason):
            user, symbol, giver = match.groups()
            defined_twice = sum(symbol in facts(name).exports for name in self.written.started) > 1
            return (too_late or defined_twice) and "dlsym" in facts(user).imports and symbol in facts(giver).exports and "by-name"
        if match := re.match(rf"{FILE} can open {FILE} by name", reason):
            return too_late and match[2] in world.units[self.line.main if match[1] == "out" else match[1]].opens and "by-name"
        return None

    def count_refusals(self, refusals, tally):
        """Returns the first reason that is not true."""
        tally["lines-refused"] += bool(refusals)
        tally["refused"] += len(refusals)
        causes = [(self.cause(library, reason), library, reason) for library, reason in refusals]
        tally.update(cause for cause, _, _ in causes if cause)
        return next((f"lib{library}: {reason}" for cause, library, reason in causes if not cause), None)

    def verdict(self, directory, late, false_reason, tally):
        # A library may also be dropped if dlopen finds it again.
        opened = [name for user in [self.line.main, *self.written.started] for name in self.world.units[user].opens]
        late = late | {short(name) for library in opened for name in closure(self.world.dir, f"lib{library}.so")}
        if text := self.change(directory, late - set(map(short, closure(directory)))):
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
    late = set()
    for library in [library for library in record["libraries"] if short(library["name"]) in set(trial.chosen) - refused]:
        timing = "dropped" if library["fate"] == "dropped" else "at-start" if library["code"] == "at-start" else "at-call"
        tally[timing] += 1
        late |= set(map(short, closure(world.dir, library["name"]))) if timing == "at-call" else set()
    directory = trial.stage("tree", world.dir / "out", trial.libraries())
    fault = trial.verdict(directory, late, trial.count_refusals(refusals, tally), tally)
    refused = {library for library, reason in refusals if trial.cause(library, reason) not in NOT_FOR_TIMING}
    if fault or not refused:
        return fault
    record, _ = rig.link_wrapped(world, linker, line, trial.rules(" at start"))
    served = record and refused - {library for library, _ in refusals_of(record)}
    return ("served-at-start", f"{trial.rules().strip()}: {[r for r in refusals if r[0] in served]}") if served else None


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
    late, refused = set(), 0
    for file in answer["files"]:
        codes = [entry["code"] for entry in file["kept"] if entry["library"] in chosen]
        at_call, dropped = set(file["deferred"]) - set(file["at_start"]), chosen & set(file["dropped"])
        tally.update(codes + [kind for kind, names in [("at-call", at_call), ("at-start", file["at_start"]), ("dropped", dropped)] for _ in names])
        tally["entries"] += len(codes) + len(file["deferred"]) + len(dropped)
        refused += len(codes)
        late |= {short(name) for library in at_call for name in closure(world.dir, library)}
    tally["refused"] += refused
    tally["lines-refused"] += bool(refused)
    return trial.verdict(directory, late, None, tally)
