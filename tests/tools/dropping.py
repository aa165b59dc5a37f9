"""The differential test's default mode: what asneeded drops must not change the program.

Each line is linked as written, with a plain hoist, and through asneeded. These are compared: what the file
exports, what the program prints, the bindings that LD_DEBUG reports, and the order of constructors of
which one can call the other's library, or both a third file.

A library is idle if it is still in NEEDED, the program is the same once this script has taken its entry
out, and the guarantee gives no reason for it to stay.

`trim`, `cost` and `forbid unused` then judge the file as written, and must name just the entries that the
wrapper dropped. They cannot see the line, so what only the line holds is given to them as `keep`.
"""

import dataclasses
import itertools

import dynamic
from rig import closure, first_difference, short

COUNTS = ["lines", "broken-by-plain-hoist", "hoisted", "linked-twice", "by-name", "unknown-words", "entries"]
FAULTS = ["changed", "idle-left", "disputed", "linked-thrice"]
LOUD = False
HELD_BY_LINE = ["demanded", "driver", "region", "not-asked"]


def keeps_order(world, written, other):
    """Whether constructors run in the same order where one can reach the other's library, or both a third file."""
    for first, second in itertools.combinations([name for name in other.started if world.units[name].constructor], 2):
        related = ({first} | other.reach(first, other.started)) & ({second} | other.reach(second, other.started))
        if related and written.started.index(first) > written.started.index(second):
            return False
    return True


def difference(world, written, other):
    """Libraries may leave, with their references. Those that stay must bind and start as they did."""
    if other.status:
        return f"status {other.status}: {other.messages}"
    staying = {"out", *other.started}
    bindings = {b for b in written.bindings ^ other.bindings if b[0] in staying}
    return (
        first_difference(written.printed.splitlines(), other.printed.splitlines())
        or (bindings and f"bindings {bindings}")
        or (not keeps_order(world, written, other) and f"started {written.started}, then {other.started}")
    )


def change(rig, world, line, written):
    """The process of the file "out", and how it differs from "plain"."""
    process = rig.start(world, line)
    exports = dynamic.read(world.dir / "plain").exports ^ dynamic.read(world.dir / "out").exports
    return process, f"exports {exports}" if exports else difference(world, written, process)


def with_lookups(world, process):
    """The process with every binding that dlsym could make, and not only those of this run."""
    units = [world.units[name] for name in process.started]
    possible = {(a.name, s, b.name) for a in units for s in a.sought for b in units if s in b.defined}
    exports = dynamic.read(world.dir / "out").exports
    possible |= {(a.name, s, "out") for a in units for s in a.sought if s in a.looks_up or s in exports}
    return dataclasses.replace(process, bindings=process.bindings | possible)


def may_matter(world, line, library, wrapped, without):
    """Whether something has left or moved that could have had an effect, though it had none in this run."""
    leaving = set(wrapped.started) - set(without.started)
    possible = with_lookups(world, wrapped)
    if any(world.units[name].constructor and possible.reach(name, leaving) - leaving for name in leaving):
        return True
    if not keeps_order(world, wrapped, with_lookups(world, without)):
        return True
    moved = leaving | {library}
    defined = {symbol for name in moved for symbol in world.units[name].defined}
    # lld imports a name that --wrap has redirected, though no relocation uses it.
    if dynamic.read(world.dir / "out").imports & defined:
        return True
    remaining = [world.units[name] for name in [line.main, *without.started]]
    strings = [name for unit in remaining for name in unit.sought]
    strings += dynamic.read(world.dir / "out").exports if remaining[0].sought else []
    opened = {short(name) for unit in remaining for other in unit.opens for name in closure(world.dir, f"lib{other}.so")}
    if any(string.endswith(symbol) for string in strings for symbol in defined) or moved & opened:
        return True
    forwarded = {symbol for _, symbol, giver in wrapped.bindings if giver in wrapped.started and world.units[giver].forwards}
    return any(sum(symbol in world.units[name].defined for name in wrapped.started) > 1 for symbol in forwarded)


def idle_library(rig, world, line, wrapped, needed):
    output = world.dir / "out"
    original = output.read_bytes()
    # A line whose libraries all stand behind the flag is not the wrapper's to edit.
    if line.displaced or not (line.always or any(w[2:] in world.libraries for w in line.words[: line.words.index("-Wl,--as-needed")])):
        return None
    for name in [name for name in map(short, needed) if name in world.libraries]:
        if set(line.demanded) & set(world.units[name].defined) or any(b[0] == "out" and b[2] == name for b in wrapped.bindings):
            continue
        output.write_bytes(dynamic.without_entry(original, f"lib{name}.so"))
        without = rig.start(world, line)
        output.write_bytes(original)
        if not difference(world, wrapped, without) and not may_matter(world, line, name, wrapped, without):
            return name
    return None


def lost_request(world, line, written, dropped):
    """What the line asks for need not show in a run."""
    if line.displaced and dropped:
        return f"{sorted(dropped)} left a line with a displaced --no-as-needed"
    own = {symbol for unit in world.units.values() if not unit.library for symbol in unit.defined}
    for symbol in set(line.demanded) - own:
        givers = [name for name in written if short(name) in world.libraries and symbol in world.units[short(name)].defined]
        if givers and set(givers) <= dropped:
            return f"no library of {symbol} stays"
    return None


def dispute(rig, world, record, dropped):
    held = [library["name"] for library in record["libraries"] if library["code"] in HELD_BY_LINE]
    rules = f"keep {' '.join(held)}" if held else ""
    edges = rig.ask(world.dir, "cost", rules, "plain")["edges"]
    findings = rig.ask(world.dir, "check", rules + "\nforbid unused", "plain")["findings"]
    answers = {
        "trim": {name for file in rig.ask(world.dir, "trim", rules, "--dry-run", "plain")["files"] for name in file["dropped"]},
        "cost": {edge["name"] for edge in edges if short(edge["needed_by"]) == "plain" and edge["remedy"] == "drop"},
        "forbid unused": {finding["library"] for finding in findings if finding["fault"] == "unused"},
    }
    others = [f"{command} {sorted(answer)}" for command, answer in answers.items() if answer != dropped]
    return others and f"the wrapper drops {sorted(dropped)}, {', '.join(others)}"


def judge(rig, world, linker, line, tally):
    """Returns the fault's column and its description, or None."""
    written = rig.as_written(world, linker, line)
    if written is None:
        return None
    entries = dynamic.read(world.dir / "plain").needed
    tally["lines"] += 1
    tally["entries"] += len(entries)
    tally["by-name"] += any(world.units[name].looks_up or world.units[name].opens for name in [line.main, *written.started])
    tally["unknown-words"] += line.displaced or any("--want" in word for word in line.words)
    hoists = rig.link(world, linker, line, ["-Wl,--as-needed"]) and not change(rig, world, line, written)[1]
    tally["broken-by-plain-hoist"] += not hoists

    record, runs = rig.link_wrapped(world, linker, line)
    if not record:
        return "changed", f"it does not link: {rig.last.stderr}"
    tally["hoisted"] += runs == ["-Wl,--as-needed"]
    tally["linked-twice"] += len(runs) == 2
    if len(runs) > 2:
        return "linked-thrice", f"{len(runs)} links"
    needed = dynamic.read(world.dir / "out").needed
    dropped = set(entries) - set(needed)
    wrapped, changed = change(rig, world, line, written)
    if changed := changed or lost_request(world, line, entries, dropped):
        return "changed", f"{changed}; dropped {sorted(dropped)}"
    if idle := idle_library(rig, world, line, wrapped, needed):
        return "idle-left", str(next(library for library in record["libraries"] if short(library["name"]) == idle))
    disputed = dispute(rig, world, record, dropped)
    return ("disputed", disputed) if disputed else None
