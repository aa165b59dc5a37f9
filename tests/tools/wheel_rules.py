"""Wheels that break, or just keep, each rule of auditwheel. against_packagers.py --wheels runs this."""

import functools
import json
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

TRIPLES = {
    "x86_64": "x86_64-linux-gnu",
    "i686": "i686-linux-gnu",
    "aarch64": "aarch64-linux-gnu",
    "armv7l": "armv7-linux-gnueabihf",
    "ppc64le": "powerpc64le-linux-gnu",
    "riscv64": "riscv64-linux-gnu",
}
LIBRARIES = {
    "GLIBC": "libc.so.6",
    "GLIBCXX": "libstdc++.so.6",
    "CXXABI": "libstdc++.so.6",
    "GCC": "libgcc_s.so.1",
    "ZLIB": "libz.so.1",
    "LIBATOMIC": "libatomic.so.1",
}
QUICK_POLICIES = {"manylinux_2_5", "manylinux_2_17", "manylinux_2_28"}
MUSL = "libc.musl-x86_64.so.1"

# One process runs auditwheel's own command line for every wheel, since starting it takes most of its time.
SHOW = """
import contextlib, io, json, sys
from auditwheel.main import main
for wheel in sys.stdin.read().splitlines():
    said, sys.argv = io.StringIO(), ["auditwheel", "show", wheel]
    with contextlib.redirect_stdout(said), contextlib.suppress(RuntimeError):
        main()
    print(json.dumps(" ".join(said.getvalue().split())))
"""


@dataclass(frozen=True)
class Module:
    """An extension module that takes one symbol from one library. Both are made up, with no sysroot."""

    arch: str = "x86_64"
    library: str = "libc.so.6"
    version: str = ""
    symbol: str = "probe"
    libc: str = "libc.so.6"
    init: str = "PyInit_ext"
    flags: tuple[str, ...] = ()


@dataclass
class Case:
    rule: str
    tag: str
    module: Module
    member: str = "demo/ext.so"
    bundled: bool = False
    wheel: Path = field(init=False)


@functools.cache
def compiled(top: Path, arch: str, code: str) -> Path:
    path = Path(tempfile.mkdtemp(dir=top)) / "code.o"
    command = ["clang", f"--target={TRIPLES[arch]}", "-mno-relax", "-w", "-fPIC", "-c", "-xc", "-", "-o", str(path)]
    subprocess.run(command, input=code, text=True, check=True)
    return path


def link(top: Path, arch: str, code: str, *flags: str | Path) -> Path:
    path = Path(tempfile.mkdtemp(dir=top)) / "out.so"
    linker = "ld.bfd" if arch == "x86_64" else "ld.lld"
    subprocess.run([linker, "-shared", "-z", "noexecstack", compiled(top, arch, code), *flags, "-o", path], check=True)
    return path


@functools.cache
def library(top: Path, arch: str, soname: str, symbol: str, version: str) -> Path:
    script = top / "versions.map"
    script.write_text(f"{version} {{ global: *; }};")
    return link(top, arch, f"void {symbol}(void) {{}}", "-soname", soname, "--version-script", script)


@functools.cache
def build(top: Path, module: Module) -> Path:
    inputs = [library(top, module.arch, module.library, module.symbol, module.version)] if module.library else []
    if module.library != module.libc:
        inputs.append(library(top, module.arch, module.libc, "unused", ""))
    code = f"void {module.symbol}(void); void {module.init}(void) {{ {module.symbol}(); }}"
    if module.symbol.startswith("PyUnicode"):
        code += f' __asm__(".type {module.symbol}, @function");'
    return link(top, module.arch, code, *inputs, *module.flags)


def pack(top: Path, number: int, case: Case) -> None:
    case.wheel = top / f"demo-{number}-cp312-abi3-{case.tag}.whl"
    module = case.module
    files = {case.member: build(top, module)}
    if case.bundled:
        files[f"demo.libs/{module.library}"] = library(top, module.arch, module.library, module.symbol, "")
    with zipfile.ZipFile(case.wheel, "w") as archive:
        for name, path in files.items():
            archive.write(path, name)
        archive.writestr(f"demo-{number}.dist-info/RECORD", "".join(f"{name},,\n" for name in files))


def by_number(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def version_cases(policy: dict, policies: list[dict], arch: str) -> Iterator[Case]:
    """For each family, the newest version that the policy allows, and the oldest that only a later one does."""
    tag = f"{policy['name']}_{arch}"
    for prefix, allowed in policy["symbol_versions"][arch].items():
        known = {v for other in policies for v in other["symbol_versions"].get(arch, {}).get(prefix, [])}
        for family in sorted({re.sub(r"[\d.]+$", "", version) for version in known}):
            members = sorted((v for v in known if re.sub(r"[\d.]+$", "", v) == family), key=by_number)
            edge = [v for v in members if v in allowed][-1:] + [v for v in members if v not in allowed][:1]
            for version in edge:
                yield Case("symbol versions", tag, Module(arch, LIBRARIES[prefix], f"{prefix}_{version}"))


def library_cases(policy: dict, policies: list[dict], libc: str) -> Iterator[Case]:
    tag = f"{policy['name']}_x86_64"
    names = {name for other in policies for name in other["lib_whitelist"]} - {"libc.so"}
    for name in sorted(names | {"libelf.so.1", "libnowhere.so.1", "libpython3.12.so.1.0"}):
        yield Case("allowed libraries", tag, Module(library=name, libc=libc))
    pairs = {(name, symbol) for other in policies for name, its in other["blacklist"].items() for symbol in its}
    for name, symbol in sorted(pairs):
        yield Case("excluded symbols", tag, Module(library=name, symbol=symbol, libc=libc))


def other_cases() -> Iterator[Case]:
    tag = "manylinux_2_28_x86_64"
    own = Module(library="libown-1a2b3c4d.so.1", flags=("-rpath", "$ORIGIN/../demo.libs"))
    yield Case("bundled libraries", tag, own, bundled=True)
    yield Case("bundled libraries", tag, Module(library=own.library), bundled=True)
    yield Case("symbol versions", tag, Module(version="GLIBC_PRIVATE"))
    for level in "baseline", "v2", "v3", "v4":
        yield Case("x86-64 level", tag, Module(flags=("-z", f"x86-64-{level}")))
    for arch in "x86_64", "aarch64", "i686":
        yield Case("processor", tag, Module(arch))
    for each in tag, "musllinux_1_2_x86_64":
        for libc in "libc.so.6", MUSL:
            yield Case("libc", each, Module(library=libc, libc=libc))
    for symbol in "PyFPE_jbuf", "PyFPE_dummy", "PyFPE_counter", "PyErr_Clear":
        yield Case("fpectl", tag, Module(library="", symbol=symbol))
    for width in "24":
        yield Case("narrow Unicode", tag, Module(library="", symbol=f"PyUnicodeUCS{width}_Decode", init="initext"))
    for scheme in "purelib", "platlib":
        yield Case("purelib", tag, Module(), member=f"demo-1.data/{scheme}/demo/ext.so")


def all_cases(policy_dir: Path, quick: bool) -> list[Case]:
    def read(name: str) -> list[dict]:
        return [each for each in json.loads((policy_dir / name).read_text()) if each["name"] != "linux"]

    manylinux, musllinux = read("manylinux-policy.json"), read("musllinux-policy.json")
    cases = list(other_cases())
    for policy in manylinux:
        if quick and policy["name"] not in QUICK_POLICIES:
            continue
        for arch in ["x86_64"] if quick else TRIPLES:
            if arch in policy["symbol_versions"]:
                cases += version_cases(policy, manylinux, arch)
        cases += library_cases(policy, manylinux, "libc.so.6")
    return cases + list(library_cases(musllinux[-1], musllinux, MUSL))


def fits(said: str, tag: str) -> bool:
    """Whether the tag that auditwheel gives covers all the systems that the wheel's own tag does."""
    given = re.search(r'platform tag: "(m\w+?linux)_\d_(\d+)_', said)
    kind, _, minor = tag.split("_")[:3]
    return bool(given and given[1] == kind and int(given[2]) <= int(minor))


def compare_all(quick: bool) -> int:
    """Returns the number of disagreements."""
    python = Path(shutil.which("auditwheel") or "auditwheel").with_name("python3")
    where = "import auditwheel.policy as policy; print(policy.__path__[0])"
    cases = all_cases(Path(subprocess.check_output([python, "-c", where], text=True).strip()), quick)
    with tempfile.TemporaryDirectory() as top:
        for number, case in enumerate(cases):
            pack(Path(top), number, case)
        names = "".join(f"{case.wheel}\n" for case in cases)
        shown = subprocess.run([python, "-c", SHOW], input=names, capture_output=True, text=True, check=True)
        tally: dict[str, list[int]] = {}
        for case, line in zip(cases, shown.stdout.splitlines(), strict=True):
            theirs = fits(json.loads(line), case.tag)
            ours = subprocess.run(["asneeded", "check", case.wheel], capture_output=True, text=True)
            counts = tally.setdefault(case.rule, [0, 0, 0])
            counts[theirs] += 1
            if ours.returncode != (0 if theirs else 1):
                counts[2] += 1
                print(f"{case.tag} {case.module}:\n  auditwheel: {line}\n  check: {ours.stdout}{ours.stderr}")
    for rule, (broken, kept, wrong) in tally.items():
        print(f"{rule}: {broken} wheels break it, {kept} keep it, {wrong} disagreements")
    disagreements = sum(counts[2] for counts in tally.values())
    print(f"{len(cases)} wheels, {disagreements} disagreements")
    return disagreements
