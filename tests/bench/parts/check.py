"""check of the machine's libraries, beside libtree and ldd."""

import os
import subprocess
from pathlib import Path

from measure import ASNEEDED, race, report


def run():
    directory = Path("/usr/lib") / subprocess.check_output(["gcc", "-print-multiarch"], text=True).strip()
    files = [str(p) for p in sorted(directory.glob("*.so*")) if not p.is_symlink() and p.open("rb").read(4) == b"\x7fELF"]
    check = [ASNEEDED, "check", "--rules", os.devnull, *files]
    ours, peer = race(100, check, ["libtree", "-vv", *files], statuses=None)
    report("check / libtree -vv", ours / peer, 0.5, f"{ours:.0f} ms, {peer:.0f} ms, {len(files)} files")
    ours, peer = race(2, [*check, "--rule", "forbid undefined unused"], ["ldd", "-r", *files], statuses=(0, 1))
    report("check with symbols / ldd -r", ours / peer, 0.05, f"{ours:.0f} ms, {peer:.0f} ms")
    few = files[::4]
    check = [ASNEEDED, "check", "--rules", os.devnull, "--rule", "forbid undefined unused", *few]
    ours, peer = race(5, check, ["ldd", "-r", *few], statuses=(0, 1))
    report("the same on every fourth library", ours / peer, 0.05, f"{ours:.0f} ms, {peer:.0f} ms, {peer / ours:.0f} times faster")
