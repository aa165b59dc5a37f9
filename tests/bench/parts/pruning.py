"""Links that are too large or too hard to hoist, beside the same links without the wrapper."""

import subprocess
from pathlib import Path

from measure import ASNEEDED, race, report, shell

LLVM_PROGRAM = """
#include <llvm-c/Target.h>
int main(void) {
    LLVMInitializeAllTargetInfos(), LLVMInitializeAllTargets(), LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
}
"""


def llvm_config(*words):
    return subprocess.check_output(["llvm-config-14", "--link-static", *words], text=True).split()


def compare(work, limit, rounds, rules, line, drops):
    """`drops` is whether the wrapper has to take libidle out."""
    saved = Path("asneeded.rules").read_text()
    Path("asneeded.rules").write_text(rules)
    plain, wrapped = race(rounds, [*line, "-o", "plain"], [ASNEEDED, *line, "-o", "wrapped"])
    Path("asneeded.rules").write_text(saved)
    shell(f"readelf -d plain | grep -q libidle; [[ $(readelf -d wrapped | grep -c libidle) == {int(not drops)} ]]")
    report(work, wrapped / plain, limit, f"{wrapped:.1f} ms, {plain:.1f} ms")


def run():
    Path("llvm.c").write_text(LLVM_PROGRAM)
    for n in range(20):
        body = "".join(f"int f{n}_{k}(int x) {{ int s = 0; while (x--) s += x * {k} % 7; return s; }}\n" for k in range(20))
        Path(f"p{n}.c").write_text(body + ("int main(void) { return 0; }\n" if n == 0 else ""))
    shell(f"clang -c llvm.c {' '.join(llvm_config('--cflags'))}; clang -O2 -flto -c p*.c")
    shell("echo 'int idle;' | clang -shared -x c - -o libidle.so")
    archives = [*llvm_config("--ldflags", "--libs", "all-targets"), "-lz", "-ltinfo"]
    llvm = ["clang++", "-fuse-ld=lld", "llvm.o", *archives, "-L.", "-lidle"]
    compare("LLVM's archives, trailing flag / the plain link", 1.10, 20, "", [*llvm, "-Wl,--as-needed"], True)
    compare("the same with a deny rule and no flag", 1.05, 20, "deny libcuda*\n", llvm, False)
    always = "as-needed always\n"
    lto = ["clang", "-O2", "-flto", "-rdynamic", *(f"p{n}.o" for n in range(20)), "-L.", "-lidle"]
    compare("a full-LTO link under as-needed always", 1.05, 10, always, lto, True)
    compare("a compile and link under as-needed always", 1.05, 60, always, ["clang", "-O2", "p0.c", "-L.", "-lidle"], True)
