"""How a deferred link, `cost` and `trim` grow with the number of libraries."""

import os
import subprocess
from pathlib import Path

from measure import ASNEEDED, report, shell, weigh

FEW, MANY = 100, 1000


def make_libraries():
    """Copies of one library with other names. In the chain, each calls the one before. In the idle chain, each only needs it."""
    # A hash table with one bucket holds for any name.
    shell("""
        echo 'int fAAAA(void) { return 0; }' | clang -c -fPIC -x c - -o one.o
        echo 'int fBBBB(void); int fAAAA(void) { return fBBBB(); }' | clang -c -fPIC -x c - -o calls.o
        ld -shared one.o -soname libnBBBB.so -o before.so
        ld -shared --hash-style=sysv one.o -soname libnAAAA.so -o flat.so
        ld -shared --hash-style=sysv calls.o -soname libnAAAA.so -rpath '$ORIGIN' before.so -o chain.so
        ld -shared --hash-style=sysv one.o -soname libnAAAA.so -rpath '$ORIGIN' before.so -o idle.so
    """)
    for shape in ["flat", "chain", "idle"]:
        for count in (FEW, MANY):
            Path(f"{shape}{count}").mkdir()
            for n in range(count):
                data = Path(f"{shape if n else 'flat'}.so").read_bytes()
                Path(f"{shape}{count}/libn{n:04}.so").write_bytes(data.replace(b"AAAA", b"%04d" % n).replace(b"BBBB", b"%04d" % max(n - 1, 0)))


def make_programs(count):
    """Returns the line of a program that calls every library. The flat one on disk calls every other one."""
    def compile_calls(name, numbers):
        source = "".join(f"int f{n:04}(void);\n" for n in numbers)
        source += f"int main(void) {{ return {' + '.join([*(f'f{n:04}()' for n in numbers), '0'])}; }}"
        subprocess.run(["clang", "-c", "-x", "c", "-", "-o", name], input=source, text=True, check=True)

    compile_calls(f"all{count}.o", range(count))
    compile_calls("half.o", range(0, count, 2))
    compile_calls("last.o", [count - 1])
    libraries = [f"-Lflat{count}", "-Wl,-rpath,$ORIGIN", *(f"-ln{n:04}" for n in range(count))]
    lld = ["clang", "-fuse-ld=lld"]
    subprocess.run([*lld, "half.o", *libraries, "-o", f"flat{count}/app"], check=True)
    subprocess.run([*lld, "last.o", f"chain{count}/libn{count - 1:04}.so", "-lz", "-Wl,-rpath,$ORIGIN", "-o", f"chain{count}/app"], check=True)
    return [*lld, f"all{count}.o", *libraries, "-o", f"flat{count}-deferred"]


def compare(work, few, many):
    (time, memory), (more_time, more_memory) = weigh(5, few, many)
    report(f"{work}, ten times the libraries: time", more_time / time, 15, f"{more_time:.0f} ms, {time:.0f} ms")
    report("  and memory", more_memory / memory, 15, f"{more_memory:.0f} MiB, {memory:.0f} MiB")


def run():
    make_libraries()
    Path("libraries.rules").write_text("defer libn*\n")
    links = [["env", "ASNEEDED_RULES=libraries.rules", ASNEEDED, *make_programs(count)] for count in (FEW, MANY)]
    compare("a deferred link", *links)
    shell(f"[[ $(readelf -d flat{MANY}-deferred) != *libn0* ]]; LD_LIBRARY_PATH=flat{MANY} ./flat{MANY}-deferred")
    for shape in ["flat", "chain"]:
        trees = [f"{shape}{count}" for count in (FEW, MANY)]
        shell(f"{trees[1]}/app")
        compare(f"cost, {shape}", *([ASNEEDED, "cost", "--rules", os.devnull, f"{tree}/app"] for tree in trees))
        compare(f"trim, {shape}", *([ASNEEDED, "trim", "--rules", os.devnull, "--dry-run", tree] for tree in trees))
        shell(f"[[ $('{ASNEEDED}' trim --rules /dev/null --dry-run {trees[1]}) == *'would drop'* ]]")
    # Each of N files is judged in a process of up to N libraries. A cubic run would take a thousand times as long.
    (time, _), (more_time, _) = weigh(3, *([ASNEEDED, "trim", "--rules", os.devnull, "--dry-run", f"idle{count}"] for count in (FEW, MANY)))
    report("trim, ten times as long a chain of unused ones", more_time / time, 150, f"{more_time:.0f} ms, {time:.0f} ms")
    shell(f"[[ $('{ASNEEDED}' trim --rules /dev/null --dry-run idle{MANY}) == *' {MANY - 1} would be trimmed'* ]]")
