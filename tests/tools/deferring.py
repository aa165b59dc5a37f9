"""The differential test's --defer: one of the libraries that a line's output needs is deferred.

The program must print and export what it does as written, with lazy binding and without. Where a library
that may now be loaded late has a constructor, the counts of calls that constructors make are left out.
Or else the link must be refused, for a reason that readelf and the loader's own bindings bear out.
"""

import json
import os
import random
import re

from world import VARIABLES, run

# The last three count faults.
COLUMNS = ["lines", "deferred", "dropped", "refused", "changed", "false-reason", "linked-thrice"]
FILE = r"(?:lib)?(\w+)(?:\.so)?"


def dynamic(world, name):
    return run(["readelf", "-W", "-d", "--dyn-syms", "plain" if name == "out" else f"lib{name}.so"], world.dir).stdout


def needs(world, name):
    return re.findall(r"NEEDED.*\[lib(\w+)\.so\]", dynamic(world, name))


def defines(world, name, symbol):
    return bool(re.search(rf"DEFAULT +\d+ {symbol}\b", dynamic(world, name)))


def tree(world, roots):
    found = list(roots)
    for name in found:
        found += [other for other in needs(world, name) if other not in found]
    return found


def is_true(world, written, library, reason):
    """Whether the output as written, which is kept as "plain", is as the reason says."""
    late = tree(world, [library])
    if match := re.fullmatch(rf"out takes the variable (\w+) from {FILE}", reason):
        return match[1] in VARIABLES and match[2] == library and ("out", match[1], library) in written.bindings
    if match := re.fullmatch(rf"out has a weak reference to (\w+) in {FILE}", reason):
        weak = re.search(rf"WEAK +DEFAULT +UND {match[1]}\b", dynamic(world, "out"))
        return bool(weak) and ("out", match[1], library) in written.bindings
    if match := re.fullmatch(rf"{FILE} takes (\w+) from {FILE} without needing it", reason):
        user, symbol, giver = match.groups()
        return (user, symbol, giver) in written.bindings and giver not in needs(world, user)
    if match := re.fullmatch(rf"{FILE} takes (\w+) from {FILE}, and would get it from {FILE}", reason):
        user, symbol, giver, rival = match.groups()
        return (user, symbol, giver) in written.bindings and rival != giver and defines(world, rival, symbol)
    if match := re.fullmatch(rf"{FILE} can pass calls of (\w+) on to {FILE}", reason):
        user, symbol, giver = match.groups()
        forwards = " UND dlsym" in dynamic(world, user)
        return forwards and (giver in late or user in late) and defines(world, user, symbol) and defines(world, giver, symbol)
    if match := re.match(rf"{FILE} finds {FILE} only ", reason):
        return match[2] in needs(world, match[1]) and "PATH)" not in dynamic(world, match[1])
    return False


def printed_lazily(bench, world, line):
    result = run([str(bench.root / "host"), "./out"] if "-shared" in line.words else ["./out"], world.dir, {})
    return result.returncode, result.stdout


def judge(bench, world, linker, line, tally):
    written = bench.observe(world, linker, line, [line.driver])
    if written is None or not written.needed:
        return None
    tally["lines"] += 1
    (world.dir / "out").rename(world.dir / "plain")
    rng = random.Random(" ".join(word for word in line.words if "rpath" not in word))
    called = sorted({giver for user, _, giver in written.bindings if user == "out" and giver in written.needed})
    library = rng.choice(called if called and rng.random() < 0.8 else written.needed)

    rules, log = world.dir / "defer.rules", world.dir / "log"
    rules.write_text(f"defer lib{library}\n" + "as-needed always\n" * line.always)
    log.unlink(missing_ok=True)
    (world.dir / "runs").write_text("")
    env = {**os.environ, "ASNEEDED_RULES": str(rules), "ASNEEDED_LOG": str(log)}
    wrapped = bench.observe(world, linker, line, [bench.asneeded, str(bench.root / line.driver)], env)
    links = len((world.dir / "runs").read_text().split())
    if links > 2:
        tally["linked-thrice"] += 1
        return f"defer lib{library}: linked {links} times"

    findings = json.loads(log.read_text())["findings"] if log.exists() else []
    if findings and not (world.dir / "out").exists():
        tally["refused"] += 1
        reason = findings[0]["message"].partition(": ")[2]
        true = findings[0]["fault"] == "undeferrable" and is_true(world, written, library, reason)
        tally["false-reason"] += not true
        return None if true else f"defer lib{library}: refused, as {reason}"

    tally["deferred" if links == 2 else "dropped"] += 1
    timed = any(world.units[name].constructor for name in tree(world, [library]))

    def essence(printed):
        return re.sub(r"(:\w+) \d+ \d+ ", r"\1 ", printed) if timed else printed

    if wrapped and library not in wrapped.needed and wrapped.exports == written.exports:
        status, lazily = printed_lazily(bench, world, line)
        if status == 0 and essence(written.printed) == essence(wrapped.printed) == essence(lazily):
            return None
    tally["changed"] += 1
    return f"defer lib{library}: changed: {written.difference(wrapped)}"
