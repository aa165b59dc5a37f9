#!/usr/bin/env python3
"""Plain `asneeded check` must exit 0 exactly when the real loader starts the program.

    against_loader.py [--seed N] [--count N] [DIRECTORY...]

Made programs are built once, then copied, damaged at random, and really run. The programs in a
DIRECTORY may do anything when run, so the loader only loads and relocates them, as for `ldd -d`.
"""

import argparse
import collections
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LOADER = "/lib64/ld-linux-x86-64.so.2"

# app needs libmid and perhaps liblow. libmid needs liblow, whose second release added LOW_2.
RECIPE = r"""
so() { echo "$2" | clang -w -shared -fPIC -x c - -x none -o "$1" -Wl,-soname,"lib${1%-*}.so" "${@:3}"; }
app() { echo "int main(void) { return $2; }" | clang -w -std=c89 -x c - -x none -o "$1" -Wl,-rpath-link,. "${@:3}"; }
low='int getpid(void); int one(void) { return !getpid(); } int two(void) { return 0; }'
echo 'LOW_1 { one; };' >1.map
echo 'LOW_1 { one; }; LOW_2 { two; } LOW_1;' >2.map
so low-new "$low" -Wl,--version-script=2.map
so low-old "$low" -Wl,--version-script=1.map
so low-unversioned "$low"
so low-32bit 'int one(void) { return 0; }' -m32 -nostdlib
cp low-new liblow.so
so mid-old 'int one(void); int mid(void) { return one(); }' ./low-new
so mid-new 'int two(void); int mid(void) { return two(); }' ./low-new
so mid-32bit 'int mid(void) { return 0; }' -m32 -nostdlib
app app-indirect 'mid()' ./mid-new
app app-old 'mid() + one()' ./mid-new ./low-new
app app-new 'two() + mid()' ./low-new ./mid-new
"""

DIRECTORIES = ["a", "b", "c"]
CONTENTS = {
    "low": ["new"] * 6 + ["old"] * 3 + ["unversioned", "32bit", "text", "dangling", "other-os"] + ["absent"] * 5,
    "mid": ["new"] * 5 + ["old"] * 5 + ["32bit", "32bit", "text", "dangling", "other-os"] + ["absent"] * 4,
}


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
    entries = dice.sample([*DIRECTORIES, "gone"], dice.choice([0, 1, 2, 3, 3, 4]))
    spelt = [dice.choice([f"{top}/{entry}", f"$ORIGIN/{origin}{entry}", f"${{ORIGIN}}/{origin}{entry}/"]) for entry in entries]
    if spelt:
        subprocess.run(["patchelf", *dice.choice([[], ["--force-rpath"]]), "--set-rpath", ":".join(spelt), path], check=True)


def make_program(dice, parts, top):
    for directory in DIRECTORIES:
        (top / directory).mkdir(parents=True)
        for name, contents in CONTENTS.items():
            content, path = dice.choice(contents), top / directory / f"lib{name}.so"
            place(parts, name, content, path)
            if name == "mid" and content in ("old", "new"):
                set_run_path(dice, top, path, "../")
    program = shutil.copy(parts / dice.choice(["app-indirect", "app-old", "app-new"]), top / "app")
    set_run_path(dice, top, program, "")
    return program


def run_made(program):
    done = subprocess.run([program], env={}, capture_output=True, text=True)
    return done.returncode == 0, done.stderr


def load_installed(program):
    headers = subprocess.run(["readelf", "-lW", program], capture_output=True, text=True).stdout
    if LOADER not in headers:
        return None
    done = subprocess.run([LOADER, program], env={"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "1"}, capture_output=True, text=True)
    said = done.stdout + done.stderr
    return done.returncode == 0 and not re.search("not found|undefined symbol", said), said


def cause(said):
    known = ["not found (required", "wrong ELF class", "OS ABI", "invalid ELF header", "No such file"]
    return "refused: " + next((text for text in known if text in said), "otherwise")


def compare(program, starts, said, tally):
    check = subprocess.run(["asneeded", "check", "--rules", "/dev/null", program], capture_output=True, text=True)
    tally["started" if starts else cause(said)] += 1
    tally["warnings"] += check.stdout.count("asneeded: warning")
    if check.returncode == (0 if starts else 1):
        return True
    tally["DISAGREE"] += 1
    print(f"{program}: the loader {'starts' if starts else 'refuses'} it, and check exits {check.returncode}")
    print(said, check.stdout, check.stderr, sep="")
    return False


def compare_made(seed, count, tally):
    work = Path(tempfile.mkdtemp(prefix="against-loader-"))
    subprocess.run(["bash", "-ec", RECIPE], cwd=work, check=True)
    for number in range(seed, seed + count):
        program = make_program(random.Random(number), work, work / str(number))
        if compare(program, *run_made(program), tally):
            shutil.rmtree(program.parent)
    if not tally["DISAGREE"]:
        shutil.rmtree(work)


def compare_installed(directory, tally):
    for program in sorted({path.resolve() for path in Path(directory).iterdir() if path.is_file()}):
        verdict = load_installed(program)
        if verdict:
            compare(program, *verdict, tally)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1, help="that of the first made program")
    parser.add_argument("--count", type=int, default=500, help="how many programs to make")
    parser.add_argument("directories", nargs="*", metavar="DIRECTORY")
    options = parser.parse_args()
    tallies = collections.defaultdict(collections.Counter)
    if options.count:
        compare_made(options.seed, options.count, tallies["made"])
    for directory in options.directories:
        compare_installed(directory, tallies[directory])
    for name, tally in tallies.items():
        print(f"{name}: " + ", ".join(f"{count} {what}" for what, count in sorted(tally.items())))
    return any(tally["DISAGREE"] for tally in tallies.values())


if __name__ == "__main__":
    sys.exit(main())
