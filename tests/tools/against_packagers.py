#!/usr/bin/env python3
"""Compares `asneeded check` of real packages with the real loader and the packagers' own tools.

    against_packagers.py ARCHIVE...
    against_packagers.py --wheels [--quick]

Each library that check calls missing must be missing for the loader too, although that is shown
every directory of the package. A .deb is also given to dpkg-shlibdeps, and a wheel to `auditwheel
show`: check must report each library that they miss, and each glibc version that they find above
the wheel's tag or above 2.17. For conda packages, set PREFIX.
OLD_LOADER may name the loader of a glibc before 2.35, to confirm what only that one refuses.
Times are processor times on the unpacked files.

With --wheels it makes wheels that break, or just keep, each of auditwheel's rules: check must fail
just those for which `auditwheel show` gives no tag as old as the wheel's. The rules are read from
auditwheel's own policy files. --quick takes x86-64 alone, and three of its tags.
"""

import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import wheel_rules

LOADER = "/lib64/ld-linux-x86-64.so.2"
ALWAYS_THERE = {"libc.so.6", "libm.so.6", "libresolv.so.2", "libgcc_s.so.1", "libstdc++.so.6", "libz.so.1"}
Command = list[str | Path]


def run(command: Command, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return done.stdout


def timed(command: Command, cwd: Path | None = None) -> tuple[str, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    said = run(command, cwd)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return said, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def unpack(archive: Path, stage: Path) -> None:
    stage.mkdir(parents=True)
    inner = {".deb": "data.tar*", ".conda": "pkg-*"}.get(archive.suffix)
    if inner:
        subprocess.run(["bsdtar", "-xf", archive, "-C", stage.parent, inner], check=True)
        archive = next(stage.parent.glob(inner))
    subprocess.run(["bsdtar", "-xf", archive, "-C", stage], check=True)


def elf_files(stage: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return [path for path in stage.rglob("*") if not path.is_symlink() and path.is_file() and is_elf(path)]


def is_confirmed(finding: dict, file: Path, dirs: list[str]) -> bool:
    library = finding["library"]
    if finding["fault"] == "too-new":
        return all(version in run(["readelf", "-V", file]) for version in finding["versions"])
    if finding["fault"] == "unloadable" and (old := os.environ.get("OLD_LOADER")):
        return "aligned" in run([old, "--list", file])
    said = run(["env", "LD_TRACE_LOADED_OBJECTS=1", LOADER, "--library-path", ":".join(dirs), file])
    if finding["fault"] == "outside":
        return bool(re.search(rf"{re.escape(library)} => /(usr/)?lib", said))
    if finding["fault"] == "version":
        return all(f"`{version}' not found" in said for version in finding["versions"])
    return finding["fault"] == "missing" and f"{library} => not found" in said


def shlibdeps(top: Path, files: list[Path]) -> tuple[set[str], float]:
    (top / "debian/control").write_text("Source: p\n\nPackage: p\nArchitecture: any\n")
    (top / "debian/p/DEBIAN").mkdir()
    command = ["dpkg-shlibdeps", "-O", "--ignore-missing-info", *(file.relative_to(top) for file in files)]
    said, seconds = timed(command, top)
    missing = set(re.findall(r"(?:cannot|couldn't) find library (\S+)", said))
    floors = {f"GLIBC_2.{minor}" for minor in re.findall(r"libc6 \(>= 2\.(\d+)", said) if int(minor) > 17}
    # Debian asks for a later libc6 than the version of some symbols shows: 2.34 for sysconf@GLIBC_2.2.5.
    versions = run(["readelf", "-V", *files])
    return missing | {floor for floor in floors if floor in versions}, seconds


def auditwheel(wheel: Path) -> tuple[set[str], float]:
    """What stands against the wheel's manylinux tag: glibc's later versions, and outside libraries."""
    said, seconds = timed(["auditwheel", "show", wheel])
    said = " ".join(said.split())
    floor = re.search(r"manylinux_2_(\d+)", wheel.name)
    if not floor:
        return set(), seconds
    complaints = {f"GLIBC_2.{minor}" for minor in re.findall(r"'GLIBC_2\.(\d+)'", said) if int(minor) > int(floor[1])}
    if 'following platform tag: "linux_' in said:
        complaints |= set(re.findall(r"(lib\S+) with versions", said)) - ALWAYS_THERE
    return complaints, seconds


def compare(archive: Path, top: Path, ratios: dict[str, list[float]]) -> int:
    """Returns the number of disagreements."""
    floor = ["--rule", "warn max-version GLIBC_2.17"] if archive.suffix == ".deb" else []
    check = subprocess.run(["asneeded", "check", "--format", "json", *floor, archive], stdout=subprocess.PIPE)
    verdict = json.loads(check.stdout)
    findings = verdict["findings"]
    stage = top / "debian/p"
    unpack(archive, stage)
    files = elf_files(stage)
    dirs = sorted({str(file.parent) for file in files})
    if archive.suffix == ".conda":
        dirs.append(os.environ["PREFIX"] + "/lib")
    errors = [finding for finding in findings if finding["severity"] == "error"]
    wrong = verdict.get("errors", []) + [
        f"not confirmed: {error['message']}"
        for error in errors
        if not is_confirmed(error, stage / Path(error["file"]).relative_to(archive), dirs)
    ]
    line = f"{archive.name}: {verdict['checked']} files, {len(errors)} errors"
    if files and archive.suffix in (".deb", ".whl"):
        is_deb = archive.suffix == ".deb"
        peer = "dpkg-shlibdeps" if is_deb else "auditwheel"
        complaints, seconds = shlibdeps(top, files) if is_deb else auditwheel(archive)
        reported = {finding["library"] for finding in findings}
        reported |= {symbol.partition("@")[2] for finding in findings for symbol in finding["symbols"]}
        wrong += [f"missed: {complaint}" for complaint in complaints - reported]
        ours = ["--rule", "max-version GLIBC_2.17", *(["--destdir"] if is_deb else []), stage]
        ratio = seconds / timed(["asneeded", "check", *ours])[1]
        ratios.setdefault(peer, []).append(ratio)
        line += f"; {peer} has {len(complaints)} complaints, and takes {ratio:.0f} times as long"
    print(line, *wrong, sep="\n  ", flush=True)
    return len(wrong)


def main() -> int:
    if "--wheels" in sys.argv:
        return wheel_rules.compare_all("--quick" in sys.argv) > 0
    ratios: dict[str, list[float]] = {}
    disagreements = 0
    for archive in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as top:
            disagreements += compare(Path(archive).resolve(), Path(top), ratios)
    for peer, its in ratios.items():
        print(f"{peer} takes {statistics.median(its):.0f} times as long (median), and at least {min(its):.0f}")
    print(f"{disagreements} disagreements")
    return disagreements > 0


if __name__ == "__main__":
    sys.exit(main())
