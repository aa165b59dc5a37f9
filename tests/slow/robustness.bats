#!/usr/bin/env bats
load ../helpers

@test "random hard lines give the same program on every linker, with no idle library left" {
    run -0 "$ROOT/tests/tools/differential.py" --asneeded "$BUILD/bin/asneeded" --lines 40
    equal "$(awk '$2 == 40 && $3 > 0 && $6 > 0 && $7 > 0 { print $1 }' <<<"$output" | xargs)" "${LINKERS[*]}"
}

@test "random hard lines give the same program after trim --defer" {
    run -0 python3 -B "$ROOT/tests/tools/differential.py" --asneeded "$BUILD/bin/asneeded" --trim-defer --lines 15
    equal "$(awk 'NR < 6 && $2 == 15 && $5 + $6 > 0 { print $1 }' <<<"$output" | xargs)" "${LINKERS[*]}"
}

@test "the fuzzers find nothing in a short run" {
    for target in cmdline rules ldcache elf records; do
        run -0 "$ROOT/scripts/fuzz" $target -seed=1 -runs=20000
        has 'Done 20000 runs'
    done
}

@test "a link of 100,000 objects through a response file" {
    ordinary
    printf '.section .note.GNU-stack,""\n.data\n.byte 1\n' | as -o empty.o
    python3 -c 'import os
data = open("empty.o", "rb").read()
os.mkdir("objects")
for n in range(100000):
    open(f"objects/{n}.o", "wb").write(data)
    print(f"objects/{n}.o")' >objects.rsp
    library libidle.so "$(says a_rarer_word)" # jemalloc calls dlsym, and has the string "idle"
    rules 'deny libcuda*'
    spy_on_linkers
    asneeded clang -Bspy -fuse-ld=lld @objects.rsp "${ORDINARY[@]}" -ljemalloc "$AS_NEEDED" -o out
    equal "$(needed out) $(./out) $(links)" 'libused.so libjemalloc.so.2 libc.so.6 used 1'
    (($(size out | awk 'NR == 2 { print $2 }') > 100000))
}
