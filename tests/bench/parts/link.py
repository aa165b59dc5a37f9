"""Links through the wrapper, beside the same links without it."""

from pathlib import Path

from measure import ASNEEDED, race, report, shell


def run():
    for n in range(14):
        Path(f"l{n}.c").write_text("".join(f"int l{n}_{k}(void) {{ return {k}; }}\n" for k in range(200)))
    for n in range(100):
        body = "".join(f"int l{n % 7}_{k}(void); int o{n}_{k}(void) {{ return l{n % 7}_{k}(); }}\n" for k in range(20))
        Path(f"o{n}.c").write_text(body + ("int main(void) { return 0; }\n" if n == 0 else ""))
    shell("gcc -c -g -fPIC o*.c; for n in {0..13}; do gcc -shared -fPIC l$n.c -o libl$n.so; done")
    line = ["clang", *(f"o{n}.o" for n in range(100)), "-L.", *(f"-ll{n}" for n in range(14)), "-Wl,--as-needed"]
    plain, wrapped = race(150, [*line, "-o", "plain"], [ASNEEDED, *line, "-o", "wrapped"])
    shell("[[ $(readelf -d plain | grep -c libl) == 14 && $(readelf -d wrapped | grep -c libl) == 7 ]]")
    report("a link with rules / the plain link", wrapped / plain, 1.10, f"{wrapped:.1f} ms, {plain:.1f} ms")
