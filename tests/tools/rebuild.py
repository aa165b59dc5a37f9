#!/usr/bin/env python3
"""Builds Debian source packages plainly and under `asneeded run`, and compares the results.

    rebuild.py [--rules FILE] [--tests] [--profile NAME]... --work DIR PACKAGE[:COMPILER]...

With --tests, every test of the package must end as it does in the plain build. With no rules, a
shipped file that two plain builds agree on must have the same bits, unless it lost a library to a
trailing --as-needed. In any case the log must have the link of every dynamic file that is shipped.

A PACKAGE is a name for `apt-get source`, or the directory of an unpacked one. COMPILER is gcc or
clang. Install the build dependencies first; they are not checked, so optional ones can be left
out. Builds are at -O0, in a network namespace that has only loopback. The plain ones are kept in
DIR for the next run, and each build's output is in DIR/PACKAGE/*.txt.
"""

import argparse
import collections
import getpass
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

COMPILERS = {"gcc": {}, "clang": {"CC": "clang", "CXX": "clang++"}}

LOOPBACK_ONLY = ["unshare", "--net", "--map-current-user", "--keep-caps",
                 "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]

# The line with which a harness ends a test. A package with none of these counts as one test.
TEST_LINES = [re.compile(pattern, re.MULTILINE) for pattern in (
    r"^(?P<end>X?PASS|X?FAIL|SKIP|ERROR): (?P<name>\S+)",  # automake
    r"^ *\d+/\d+ Test +#\d+: (?P<name>\S+) \.*[ *]*(?P<end>\w+)",  # CTest
    r"^ *\d+/\d+ (?P<name>\S.*?) +(?P<end>OK|FAIL|SKIP|ERROR|TIMEOUT|EXPECTEDFAIL) +[\d.]+s",  # meson
    r"^test (?P<name>\d{4})\.\.\.(?:\w+\n)?\[.*\n(?:(?:(?!test ).*\n)*?\S+ (?P<end>OK) \()?",  # curl, with its servers' words between
)]
PASSED = {"PASS", "XFAIL", "Passed", "OK", "EXPECTEDFAIL"}


@dataclass
class Build:
    status: int
    tests: dict[str, list[str]]  # how each test of that name ended
    files: dict[str, str]  # the mode and the digest, or a symlink's target
    needed: dict[str, list[str]]  # for the dynamic files
    build_ids: dict[str, str]


@dataclass
class Comparison:
    cells: dict[str, str | int]
    faults: list[str]


def readelf(option: str, path: Path) -> str:
    return subprocess.run(["readelf", "-W", option, path], capture_output=True, text=True).stdout


def build_id(path: Path) -> str:
    found = re.search(r"Build ID: (\w+)", readelf("-n", path))
    return found[1] if found else ""


def test_results(output: str) -> dict[str, list[str]]:
    results = collections.defaultdict(list)
    for pattern in TEST_LINES:
        for line in pattern.finditer(output):
            results[line["name"]].append(line["end"] or "FAIL")
    return {name: sorted(ends) for name, ends in results.items()}


class Package:
    def __init__(self, word: str, work: Path, profiles: list[str]) -> None:
        self.source, _, compiler = word.partition(":")
        self.compiler = compiler or "gcc"
        self.name = Path(self.source).resolve().name
        self.profiles = profiles
        self.home = work / f"{self.name}-{self.compiler}"
        # Every build is made at this one path, which some packages put in what they ship.
        self.scratch = self.home / "build"

    def unpack(self) -> Path:
        tree = self.home / "source"
        if not tree.exists():
            self.home.mkdir(parents=True, exist_ok=True)
            if "/" in self.source:
                shutil.copytree(self.source, tree, symlinks=True)
            else:
                subprocess.run(["apt-get", "-qq", "source", "--download-only", "--only-source", self.source],
                               cwd=self.home, check=True, stdout=subprocess.DEVNULL)
                subprocess.run(["dpkg-source", "-x", *self.home.glob("*.dsc"), tree],
                               check=True, stdout=subprocess.DEVNULL)
        return tree

    def version(self) -> str:
        return subprocess.check_output(["dpkg-parsechangelog", "-SVersion"], cwd=self.unpack(), text=True).strip()

    def build(self, label: str, tests: bool, wrapper: list[str]) -> Build:
        shutil.rmtree(self.scratch, ignore_errors=True)
        tree = shutil.copytree(self.unpack(), self.scratch / "tree", symlinks=True)
        without = ["nodoc"] if tests else ["nodoc", "nocheck"]
        environment = os.environ | COMPILERS[self.compiler] | {
            "DEB_BUILD_OPTIONS": " ".join(["noopt", "noautodbgsym", "parallel=1", *without]),
            "DEB_BUILD_PROFILES": " ".join(self.profiles + without),
            "DEB_CFLAGS_APPEND": "-g0",
            "DEB_CXXFLAGS_APPEND": "-g0",
            "DPKG_GENSYMBOLS_CHECK_LEVEL": "0",  # at -O0, C++ exports its inline functions
            "LC_ALL": "C.UTF-8",
            "USER": getpass.getuser(),  # curl's tests stop without it
        }
        command = [*LOOPBACK_ONLY, *wrapper, "dpkg-buildpackage", "--build=any", "--no-sign", "--no-check-builddeps"]
        output = self.home / f"{label}.txt"
        with output.open("w") as file:
            status = subprocess.run(command, cwd=tree, env=environment, stdin=subprocess.DEVNULL,
                                    stdout=file, stderr=file).returncode
        build = Build(status, {}, {}, {}, {})
        if tests:
            build.tests = test_results(output.read_text(errors="replace")) or {"all": ["FAIL" if status else "PASS"]}
        self.record_shipped(build)
        return build

    def record_shipped(self, build: Build) -> None:
        root = self.scratch / "shipped"
        for deb in self.scratch.glob("*.deb"):
            subprocess.run(["dpkg-deb", "-x", deb, root], check=True)
        for path in sorted(root.rglob("*")):
            name = str(path.relative_to(root))
            if path.is_symlink():
                build.files[name] = os.readlink(path)
            elif path.is_file():
                data = path.read_bytes()
                build.files[name] = f"{path.stat().st_mode:o} {hashlib.sha256(data).hexdigest()}"
                if data.startswith(b"\x7fELF") and "Dynamic section" in (dynamic := readelf("-d", path)):
                    build.needed[name] = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
                    build.build_ids[name] = build_id(path)

    def kept(self, label: str) -> Path:
        return self.home / f"{'+'.join([label, *self.profiles])}.json"

    def plain(self, label: str) -> Build:
        if self.kept(label).exists():
            return Build(**json.loads(self.kept(label).read_text()))
        build = self.build(label, label == "plain-tests", [])
        if build.status or not build.files:
            raise RuntimeError(f"the plain build fails or ships nothing: see {self.home / label}.txt")
        self.kept(label).write_text(json.dumps(asdict(build)))
        return build

    def plain_builds(self, tests: bool, twice: bool) -> list[Build]:
        """The first has the same options as ours. Any other serves as the second."""
        first, other = ("plain-tests", "plain") if tests else ("plain", "plain-tests")
        second = other if self.kept(other).exists() else "plain-again"
        return [self.plain(label) for label in ([first, second] if twice else [first])]

    def wrapped(self, asneeded: str, rules: str, tests: bool) -> tuple[Build, list[dict]]:
        label = "rules" if rules else "no-rules"
        log = self.home / f"{label}.jsonl"
        log.write_text("")
        build = self.build(label, tests, ["env", f"ASNEEDED_RULES={rules}", f"ASNEEDED_LOG={log}", asneeded, "run", "--"])
        records = map(json.loads, log.read_text().splitlines())
        return build, [record for record in records if record["kind"] == "link" and not record["probe"]]


def with_fate(links: list[dict], fate: str) -> list[str]:
    return [library["name"] for link in links for library in link.get("libraries", [])
            if library["fate"] == fate and library["by"] == "asneeded"]


def links_of_shipped(ours: Build, links: list[dict]) -> dict[str, list[dict]]:
    """A build ID outlives the renaming, stripping and editing that installation does."""
    by_id = collections.defaultdict(list)
    for link in links:
        by_id[build_id(Path(link["directory"], link["output"]))].append(link)
    return {name: by_id[identity] if identity else [] for name, identity in ours.build_ids.items()}


def compare_log(logged: dict[str, list[dict]]) -> Comparison:
    faults = [f"the log has no link of {name}" for name, links in logged.items() if not links]
    return Comparison({"Dynamic files": len(logged), "In the log": len(logged) - len(faults)}, faults)


def compare_bits(plain: Build, again: Build, ours: Build, logged: dict[str, list[dict]]) -> Comparison:
    stable = [name for name in plain.files | ours.files if plain.files.get(name) == again.files.get(name)]
    differing = [name for name in stable if ours.files.get(name) != plain.files.get(name)]

    def lost_a_library(name: str) -> bool:
        dropped = with_fate(logged.get(name, []), "dropped")
        before = plain.needed.get(name, [])
        return ours.needed.get(name) == [library for library in before if library not in dropped] != before

    faults = [f"{name} differs" for name in differing if not lost_a_library(name)]
    return Comparison({"Files": len(plain.files), "Same in two plain builds": len(stable),
                       "Same in ours": len(stable) - len(differing),
                       "Lost a library": len(differing) - len(faults)}, faults)


def compare_tests(plain: Build, ours: Build) -> Comparison:
    def passed(build: Build) -> int:
        return sum(end in PASSED for ends in build.tests.values() for end in ends)

    faults = [f"test {name}: {plain.tests.get(name, 'not run')} plainly, {ours.tests.get(name, 'not run')} in ours"
              for name in plain.tests | ours.tests if plain.tests.get(name) != ours.tests.get(name)]
    return Comparison({"Tests passed plainly": passed(plain), "In ours": passed(ours)}, faults)


def count_deferred(links: list[dict]) -> Comparison:
    refused = sum(finding["fault"] == "undeferrable" for link in links for finding in link.get("findings", []))
    return Comparison({"Links": len(links), "Entries deferred": len(with_fate(links, "deferred")), "Refused": refused}, [])


def compare(package: Package, asneeded: str, rules: str, tests: bool) -> list[Comparison]:
    plain = package.plain_builds(tests, twice=not rules)
    ours, links = package.wrapped(asneeded, rules, tests)
    logged = links_of_shipped(ours, links)
    heading = {"Package": f"{package.name} {package.version()}", "Compiler": package.compiler}
    return [
        Comparison(heading, [f"our build fails: see {package.home}"] if ours.status else []),
        *([compare_tests(plain[0], ours)] if tests else []),
        count_deferred(links) if rules else compare_bits(plain[0], plain[1], ours, logged),
        compare_log(logged),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("packages", nargs="+", metavar="PACKAGE[:COMPILER]")
    parser.add_argument("--work", type=Path, required=True, help="where builds are made and kept")
    parser.add_argument("--rules", type=Path, help="the rules file; by default there is none")
    parser.add_argument("--tests", action="store_true", help="run the packages' own tests")
    parser.add_argument("--profile", action="append", default=[], help="a Debian build profile")
    parser.add_argument("--plain-only", action="store_true", help="only make the plain build, for later runs")
    parser.add_argument("--asneeded", default="asneeded", help="the program to try")
    options = parser.parse_args()
    packages = [Package(word, options.work.resolve(), options.profile) for word in options.packages]
    if unknown := {package.compiler for package in packages} - set(COMPILERS):
        parser.error(f"a compiler can be {' or '.join(COMPILERS)}, not {', '.join(unknown)}")
    if options.rules and not options.rules.is_file():
        parser.error(f"{options.rules} is no file")
    if not (asneeded := shutil.which(options.asneeded)):
        parser.error(f"{options.asneeded} is not found: put it on PATH, or give --asneeded")
    rules = str(options.rules.resolve()) if options.rules else ""

    failed = headed = False
    for package in packages:
        try:
            if options.plain_only:
                package.plain_builds(options.tests, twice=False)
                continue
            comparisons = compare(package, os.path.abspath(asneeded), rules, options.tests)
        except (RuntimeError, OSError, subprocess.CalledProcessError) as error:
            comparisons = [Comparison({}, [str(error)])]
        cells = {column: str(cell) for part in comparisons for column, cell in part.cells.items()}
        if cells and not headed:
            print(f"| {' | '.join(cells)} |\n|{'---|' * len(cells)}")
            headed = True
        if cells:
            print(f"| {' | '.join(cells.values())} |", flush=True)
        for fault in (fault for part in comparisons for fault in part.faults):
            print(f"{package.name}: {fault}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
