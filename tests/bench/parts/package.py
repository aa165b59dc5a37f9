"""check --package in a conda-forge environment for science, beside ldd -r on the same files."""

import json
import os

from measure import ASNEEDED, ENVIRONMENT, conda_environment, race, report

PACKAGES = "python numpy scipy h5py openmpi mpi4py"


def is_elf(path):
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def run():
    prefix = conda_environment("science", PACKAGES)
    if not prefix:
        return
    records = [json.loads(path.read_text()) for path in (prefix / "conda-meta").glob("*.json")]
    binaries = {r["name"]: [str(prefix / name) for name in r["files"] if is_elf(prefix / name)] for r in records}
    name = max(binaries, key=lambda each: len(binaries[each]))
    ENVIRONMENT[b"PREFIX"] = os.fsencode(prefix)
    check = [ASNEEDED, "check", "--rules", os.devnull, "--package", name]
    ours, peer = race(5, check, ["ldd", "-r", *binaries[name]], statuses=(0, 1))
    del ENVIRONMENT[b"PREFIX"]
    report("check --package / ldd -r", ours / peer, 0.1, f"{ours:.0f} ms, {peer:.0f} ms, {name}, {len(binaries[name])} files")
