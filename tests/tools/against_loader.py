#!/usr/bin/env python3
"""Plain `asneeded check` must exit 0 exactly when the real loader starts the program.

    against_loader.py [--seed N] [--count N] [DIRECTORY...]

Made programs are built once, then copied, damaged at random, and really run: where they lie, after
they are installed from a staged tree, or as the host of a plugin. A loader that complains counts as
one that refuses, and so does a warning about what only dlopen refuses. The programs in a
DIRECTORY may do anything when run, so the loader only loads and relocates them, as for `ldd -d`.
"""

import argparse
import collections
import contextlib
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import damage

LOADER = "/lib64/ld-linux-x86-64.so.2"

# app needs libmid and perhaps liblow. libmid needs liblow, whose second release added LOW_2.
RECIPE = r"""
marked=-Wl,-z,x86-64-v2
so() { echo "$2" | clang -w -shared -fPIC -x c - -x none -o "$1" -Wl,-soname,"lib${1%-*}.so" $marked "${@:3}"; }
app() {
    echo "extern int table[]; void *dlopen(), *dlsym(); char *dlerror(); int main(int c, char **v) { void *p; return $2; }" |
        clang -w -std=c89 -DRTLD_LAZY=1 -x c - -x none -o "$1" -Wl,-rpath-link,. $marked "${@:3}"
}
low='int getpid(void); int table[SIZE]; int one(void) { return !getpid(); } int two(void) { return 0; }'
echo 'LOW_1 { one; table; };' >1.map
echo 'LOW_1 { one; table; }; LOW_2 { two; } LOW_1;' >2.map
so low-new "$low" -DSIZE=4 -Wl,--version-script=2.map
so low-grown "$low" -DSIZE=8 -Wl,--version-script=2.map
so low-old "$low" -DSIZE=2 -Wl,--version-script=1.map
so low-unversioned "$low" -DSIZE=4
so low-32bit 'int one(void) { return 0; }' -m32 -nostdlib
cp low-new liblow.so
so mid-old 'int one(void); int mid(void) { return one(); }' ./low-new
so mid-new 'int two(void); int mid(void) { return two(); }' ./low-new
so mid-32bit 'int mid(void) { return 0; }' -m32 -nostdlib
app app-indirect 'mid()' ./mid-new
app app-old 'mid() + one()' ./mid-new ./low-new
app app-new 'two() + mid()' ./low-new ./mid-new
app app-copying 'mid() + table[0]' -fno-PIC -no-pie ./mid-old ./low-new

# Lazily, because glibc then takes fewer kinds of relocation in a PLT.
opens='c > 1 && ((p = dlopen(v[1], RTLD_LAZY)) ? ((int (*)())dlsym(p, "start"))() : dprintf(2, "%s", dlerror()))'
app host-bare "$opens"
app host-low "$opens" ./low-new
plugin='int mid(void); static __thread volatile char cache[SIZE]; int start(void) { return mid() + cache[0]; }'
so plugin-plain "$plugin" -DSIZE=9000 ./mid-new
so plugin-small "$plugin" -DSIZE=900 -ftls-model=initial-exec ./mid-new
so plugin-large "$plugin" -DSIZE=9000 -ftls-model=initial-exec ./mid-new
so plugin-barred "$plugin" -DSIZE=9 -Wl,-z,nodlopen ./mid-new
"""

DIRECTORIES = ["a", "b", "c"]
CONTENTS = {
    "low": ["new"] * 9 + ["old"] * 3 + ["grown"] * 2 + ["unversioned", "32bit", "text", "dangling", "other-os"] + ["absent"] * 5,
    "mid": ["new"] * 7 + ["old"] * 7 + ["32bit", "32bit", "text", "dangling", "other-os"] + ["absent"] * 4,
}
DAMAGES = [*damage.FATAL, *damage.HARMLESS, "isa-level", "isa-level"]


def place(parts, name, content, path):
    if content == "text":
        path.write_text("INPUT(libother.so)\n" * 8)
    elif content == "dangling":
        path.symlink_to("nowhere")
    elif content == "other-os":
        data = bytearray((parts / f"{name}-new").read_bytes())
        data[7] = 9  # EI_OSABI: FreeBSD
        path.write_bytes(data)
    elif content != "absent":
        shutil.copy(parts / f"{name}-{content}", path)


def set_run_path(dice, top, path, origin):
    entries = dice.sample([*DIRECTORIES, "gone"], dice.choice([0, 1, 2, 3, 3, 4, 4, 4]))
    spelt = [dice.choice([f"{top}/{entry}", f"$ORIGIN/{origin}{entry}", f"${{ORIGIN}}/{origin}{entry}/"]) for entry in entries]
    if spelt:
        subprocess.run(["patchelf", *dice.choice([[], ["--force-rpath"]]), "--set-rpath", ":".join(spelt), path], check=True)


def perhaps_damage(dice, path):
    if dice.random() < 0.2:
        kind = dice.choice(DAMAGES)
        # A program that is not PIE has no relative relocations, and patchelf may merge the notes.
        with contextlib.suppress(LookupError):
            damage.damage(kind, path, dice)
            (path.parent / f"{path.name}.{kind}").touch()


def make_libraries(dice, parts, top, home):
    """In `top`, for a tree that will lie at `home`."""
    for directory in DIRECTORIES:
        (top / directory).mkdir(parents=True)
        for name, contents in CONTENTS.items():
            content, path = dice.choice(contents), top / directory / f"lib{name}.so"
            place(parts, name, content, path)
            if name == "mid" and content in ("old", "new"):
                set_run_path(dice, home, path, "../")
            if content in ("old", "new"):
                perhaps_damage(dice, path)


def make_file(dice, parts, choices, path, home):
    shutil.copy(parts / dice.choice(choices), path)
    set_run_path(dice, home, path, "")
    perhaps_damage(dice, path)
    return path


APPS = ["app-indirect", "app-old", "app-new", "app-copying"]


# Each of these makes a tree, and gives what check says of it and what the loader does.
def in_place(dice, parts, top):
    make_libraries(dice, parts, top, top)
    program = make_file(dice, parts, APPS, top / "app", top)
    return check(program), run_made(program)


def staged(dice, parts, top):
    home, stage = top / "home", top / "stage"
    staged_home = stage / home.relative_to("/")
    make_libraries(dice, parts, home, home)
    make_libraries(dice, parts, staged_home, home)
    program = make_file(dice, parts, APPS, staged_home / "app", home)
    verdict = check("--destdir", stage, program)
    subprocess.run(["cp", "-a", "--remove-destination", "--backup", f"{staged_home}/.", home], check=True)
    return verdict, run_made(home / "app")


def as_plugin(dice, parts, top):
    make_libraries(dice, parts, top, top)
    host = make_file(dice, parts, ["host-bare", "host-low"], top / "host", top)
    alone = run_made(host)
    if not alone[0]:
        return check(host), alone
    plugins = ["plugin-plain"] * 3 + ["plugin-small"] * 2 + ["plugin-large", "plugin-barred"]
    plugin = make_file(dice, parts, plugins, top / "plugin.so", top)
    return check("--rule", f"host {host}", plugin), run_made(host, plugin)


def run_made(*command):
    try:
        done = subprocess.run(command, env={}, capture_output=True, text=True, errors="replace")
    except OSError as error:
        return False, str(error)
    return done.returncode == 0 and "different size" not in done.stderr, done.stderr or ("crashed" if done.returncode < 0 else "")


def load_installed(program):
    headers = subprocess.run(["readelf", "-lW", program], capture_output=True, text=True).stdout
    if LOADER not in headers:
        return None
    done = subprocess.run([LOADER, program], env={"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "1"}, capture_output=True, text=True)
    said = done.stdout + done.stderr
    return done.returncode == 0 and not re.search("not found|undefined symbol", said), said


def cause(said):
    known = ["not found (required", "wrong ELF class", "OS ABI", "invalid ELF header", "No such file", "aligned",
             "reloc type", "ISA level", "different size", "static TLS", "dlopen()ed", "Assertion", "crashed"]
    return "refused: " + next((text for text in known if text in said), "otherwise")


def check(*arguments):
    """Whether it passes, or None if it gives no verdict, and all that it printed."""
    done = subprocess.run(["asneeded", "check", "--rules", "/dev/null", "--format", "json", *arguments], capture_output=True, text=True)
    if done.returncode not in (0, 1) or not done.stdout:
        return None, done.stdout + done.stderr
    # Before glibc 2.41, dlopen makes the stack executable.
    refusals = [each for each in json.loads(done.stdout)["findings"] if each["fault"] == "unloadable" and "stack" not in each["message"]]
    return done.returncode == 0 and not refusals, done.stdout


def compare(name, checked, loaded, tally):
    (passes, printed), (starts, said) = checked, loaded
    tally["started" if starts else cause(said)] += 1
    if passes == starts:
        return True
    tally["DISAGREE"] += 1
    print(f"{name}: the loader {'starts' if starts else 'refuses'} it, and check does not say so", said, printed, sep="\n")
    return False


def compare_made(seed, count, tallies):
    work = Path(tempfile.mkdtemp(prefix="against-loader-")).resolve()
    subprocess.run(["bash", "-ec", RECIPE], cwd=work, check=True)
    for number in range(seed, seed + count):
        make, top = [in_place, staged, as_plugin][number % 3], work / str(number)
        if compare(top, *make(random.Random(number), work, top), tallies[make.__name__]):
            shutil.rmtree(top)
    if not any(tally["DISAGREE"] for tally in tallies.values()):
        shutil.rmtree(work)


def compare_installed(directory, tally):
    for program in sorted({path.resolve() for path in Path(directory).iterdir() if path.is_file()}):
        verdict = load_installed(program)
        if verdict:
            compare(program, check(program), verdict, tally)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1, help="that of the first made program")
    parser.add_argument("--count", type=int, default=500, help="how many programs to make")
    parser.add_argument("directories", nargs="*", metavar="DIRECTORY")
    options = parser.parse_args()
    tallies = collections.defaultdict(collections.Counter)
    if options.count:
        compare_made(options.seed, options.count, tallies)
    for directory in options.directories:
        compare_installed(directory, tallies[directory])
    for name, tally in tallies.items():
        print(f"{name}: " + ", ".join(f"{count} {what}" for what, count in sorted(tally.items())))
    return any(tally["DISAGREE"] for tally in tallies.values())


if __name__ == "__main__":
    sys.exit(main())
