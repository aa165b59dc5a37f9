"""Links a world's lines, with or without asneeded, and watches the real loader run the outputs."""

import dataclasses
import json
import os
import re
import shutil
from pathlib import Path

import dynamic
from world import must, run

# Loads a shared output as a plugin, which must stay out of the global scope.
HOST = r"""
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    void *library = dlopen(argv[1], RTLD_LAZY);
    if (!library || ((int (*)(void))dlsym(library, "entry"))())
        return 3;
    dprintf(1, "0 global: %d\n", !!dlsym(RTLD_DEFAULT, "entry"));
    return getenv("UNLOAD") ? dlclose(library) : 0;
}
"""
# A toolchain of the future, with --want for -u, and two idle options that take a value. It notes the
# first word of each link that it runs. Compiling the resolver would be most of a run, so that is remembered.
DRIVER = r"""#!/bin/sh
case " $* " in *" -o out "*) echo "$1" >>runs ;; esac
case " $* " in *"/asneeded-resolver.c -o "*)
    flags=
    for object; do case $object in -*) flags="$flags $object" ;; esac; done
    known=${0%/*}/resolver-$(echo "$flags" | cat - "${object%/*}/asneeded-resolver.c" | cksum | tr ' ' -)
    [ -e "$known" ] || { gcc "$@" && cp "$object" "$known"; exit; }
    exec cp "$known" "$object" ;;
esac
for word; do
    shift
    case $skip$word in
    -Wl,--want?*) set -- "$@" "-Wl,-u,${word#-Wl,--want?}" ;;
    -mremark) skip=skip ;;
    skip* | -Wl,--remark,*) skip= ;;
    *) set -- "$@" "$word" ;;
    esac
done
exec REAL "$@"
"""


def short(path):
    """Files go by short names, such as "s3" and "out"."""
    return re.sub(r"^lib|\.so$", "", Path(path).name)


@dataclasses.dataclass
class Process:
    """What one run of an output shows."""

    status: int
    printed: str
    messages: str
    bindings: set  # of (user, symbol, giver)
    started: list  # the world's libraries, in the order of their constructors

    def reach(self, start, through):
        """The files that a call from `start` can get to, going on only from those of `through`."""
        reached, queue = set(), [start]
        for user in queue:
            for giver in {g for u, _, g in self.bindings if u == user} - reached:
                reached.add(giver)
                queue += [giver] if giver in through else []
        return reached


def first_difference(ours, theirs):
    return next((f"{a!r} became {b!r}" for a, b in zip([*ours, None], [*theirs, None]) if a != b), None)


def closure(directory, root="out"):
    """The files of the directory that the NEEDED lists lead to."""
    found = [root]
    for name in found:
        found += [other for other in dynamic.read(directory / name).needed if other not in found and (directory / other).exists()]
    return found


class Rig:
    def __init__(self, root, asneeded):
        self.root = Path(root)
        self.asneeded = asneeded
        # Debian's gcc starts every link with --as-needed, which would hide all that is tested here.
        specs = run(["gcc", "-dumpspecs"], root).stdout.replace("%{!fsanitize=*:--as-needed}", "")
        (self.root / "specs").write_text(specs)
        (self.root / "host.c").write_text(HOST)
        must(["gcc", "host.c", "-o", "host"], root)
        for driver in ["gcc", "g++"]:
            (self.root / driver).write_text(DRIVER.replace("REAL", shutil.which(driver)))
            (self.root / driver).chmod(0o755)

    def link(self, world, linker, line, first=(), launcher=(), env=None):
        """Writes the world's file "out", and says whether that worked."""
        flags = [*first, f"-specs={self.root}/specs", f"-fuse-ld={linker}", "-o", "out"]
        (world.dir / "out").unlink(missing_ok=True)
        self.last = run([*launcher, str(self.root / line.driver), *flags, *line.words], world.dir, env)
        return self.last.returncode == 0

    def link_wrapped(self, world, linker, line, rules=""):
        """The log's record, or None if the link failed; and the first word of each link that ran."""
        for name, text in [("runs", ""), ("log", ""), ("rules", rules + "as-needed always\n" * line.always)]:
            (world.dir / name).write_text(text)
        env = {**os.environ, "ASNEEDED_RULES": "rules", "ASNEEDED_LOG": str(world.dir / "log")}
        linked = self.link(world, linker, line, launcher=[self.asneeded], env=env)
        return json.loads((world.dir / "log").read_text()) if linked else None, (world.dir / "runs").read_text().split()

    def ask(self, directory, command, rules, *words):
        """The JSON of one of asneeded's commands."""
        self.last = run([self.asneeded, command, "--format=json", "--rules=/dev/null", f"--rule={rules}", *words], directory, {**os.environ, "CC": str(self.root / "gcc")})
        return json.loads(self.last.stdout or "null")

    def start(self, world, line, directory=None, **env):
        """Runs the file "out". Unless `env` says otherwise, all is bound at once, and the bindings are noted."""
        program = [str(self.root / "host"), "./out"] if line.shared else ["./out"]
        result = run(program, directory or world.dir, {"LD_BIND_NOW": "1", "LD_DEBUG": "bindings", **env})
        ours = "\n".join(re.findall(r"binding file.* `(?:(?:__wrap_)?[fv]|unused)\d'", result.stderr))
        found = re.findall(r"binding file (\S+) \S+ to (\S+) \S+ normal symbol `(\w+)'", ours)
        bindings = {(short(user), symbol, short(giver)) for user, giver, symbol in found}
        started = [name for name in map(short, re.findall(r"calling init: (\S+)", result.stderr)) if name in world.units]
        messages = "\n".join(re.findall(r"^(?! +\d+:\t).+", result.stderr, re.M))
        return Process(result.returncode, result.stdout, messages, bindings, started)

    def as_written(self, world, linker, line):
        """The process of the line as written, which is kept as the file "plain". None if the line does not count.

        No file shows what a library needs that only dlopen brings, so a line that loads one does not count.
        """
        process = self.link(world, linker, line) and self.start(world, line)
        if not process or process.status or not set(process.started) <= set(map(short, closure(world.dir))):
            return None
        (world.dir / "out").rename(world.dir / "plain")
        return process
