"""Programs with a deferred library, beside the same programs linked as written."""

import re
import subprocess
from pathlib import Path

from measure import ASNEEDED, ROOT, race, report, shell

CALLS = 20_000_000
LOOP = f"int next(int); int main(void) {{ int n = 0; while (n < {CALLS}) n = next(n); return 0; }}"


def link_both(library, line, name, timing=""):
    """Links NAME-plain and NAME-deferred, and returns how often the linker ran for the second."""
    Path("defer.rules").write_text(f"defer {library} {timing}\n")
    shell(f"""
        mkdir -p spy; printf '#!/bin/sh\\necho >>links; exec ld "$@"\\n' >spy/ld; chmod +x spy/ld; : >links
        gcc -O2 {line} -o {name}-plain
        ASNEEDED_RULES=defer.rules {ASNEEDED} gcc -Bspy -O2 {line} -o {name}-deferred
        [[ $(readelf -d {name}-plain) == *{library}* && $(readelf -d {name}-deferred) != *{library}* ]]
    """)
    return len(Path("links").read_text())


def instructions(*argv):
    valgrind = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]
    messages = subprocess.run([*valgrind, *argv], check=True, capture_output=True, text=True).stderr
    return int(re.search(r"Collected : (\d+)", messages)[1])


def run():
    source = ROOT / "tests/fixtures/defer-xml/text.c"
    Path("utf8.xml").write_text('<?xml version="1.0" encoding="UTF-8"?><a>text</a>')
    link_both("libicuuc", f"'{source}' -l:libxml2.a -licuuc -lz -llzma -lm", "optional")
    plain, optional = race(300, *([f"./optional-{way}", "utf8.xml"] for way in ("plain", "deferred")))
    report("libxml2 with ICU optional / as written", optional / plain, 1.05, f"{optional:.2f} ms, {plain:.2f} ms")
    links = link_both("libicuuc", f"'{source}' -l:libxml2.a -licuuc -lz -llzma -lm", "xml", "at call")
    plain, lazy = (instructions(f"./xml-{way}", "utf8.xml") for way in ("plain", "deferred"))
    report("  and with ICU at call", lazy / plain, 0.2, f"{lazy:,} and {plain:,} instructions")
    report("runs of the linker for a link with defer", links, 2, "")

    Path("loop.c").write_text(LOOP)
    shell("gcc -O2 -shared -fPIC -xc - -o libnext.so <<<'int next(int n) { return n + 1; }'")
    # Where in its page the loop lies changes its time by a tenth, so both programs have it in one place.
    link_both("libnext", "-falign-functions=4096 -falign-loops=512 loop.c -L. -lnext -Wl,-rpath,$PWD", "loop", "at call")
    plain, deferred = race(150, ["./loop-plain"], ["./loop-deferred"])
    detail = f"{1e6 * deferred / CALLS:.2f} ns, {1e6 * plain / CALLS:.2f} ns"
    report("a call through a stub / through the PLT", deferred / plain, 1.05, detail)
