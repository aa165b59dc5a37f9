"""How `report` grows with its log. Each line is a real one, for another output."""

import json
import os
import subprocess
from pathlib import Path

from measure import ASNEEDED, ENVIRONMENT, race, report, shell


def run():
    Path("report.rules").write_text("keep libresolv\nwarn deny libresolv\n")
    shell(
        f"echo 'int main(void) {{ return 0; }}' | clang -c -x c - -o report.o;"
        f"ASNEEDED_RULES=report.rules ASNEEDED_LOG=$PWD/one.log {ASNEEDED} clang report.o"
        f" -lz -lm -lresolv -Wl,--as-needed -flto=4 -o report.out 2>/dev/null"
    )
    record = json.loads(Path("one.log").read_text())
    findings = record["findings"]
    for count in (10000, 100000):
        with open(f"{count}.log", "w") as log:
            for n in range(count):
                record.update(output=f"src/module{n // 100}/.libs/libplugin{n}.so.1.0.0")
                record.update(findings=[] if n % 10 else findings)
                print(json.dumps(record, separators=(",", ":")), file=log)
    command = [ASNEEDED, "report", "--format", "json"]
    usual, tenfold = race(5, [*command, "10000.log"], [*command, "100000.log"])
    report("report on 100,000 lines / on 10,000", tenfold / usual, 12, f"{tenfold:.0f} ms, {usual:.0f} ms")
    with open("report.json", "w") as result:
        child = subprocess.Popen([*command, "100000.log"], stdout=result, env=ENVIRONMENT)
    memory = os.wait4(child.pid, 0)[2].ru_maxrss / 1024
    shell("jq -e '[.dropped[].outputs | length] == [100000, 100000]' report.json >/dev/null")
    report("MiB for report on 100,000 lines", memory, 64, f"a log of {os.path.getsize('100000.log') >> 20} MiB")
