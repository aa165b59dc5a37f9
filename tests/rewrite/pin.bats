#!/usr/bin/env bats
# `pin` and `drop` on libraries that do not stand on the line.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
}

# bats test_tags=tools
@test "pin and drop reach a library that the compiler adds" {
    printf 'print *, 1\nend\n' >main.f90
    gfortran "$AS_NEEDED" main.f90 -o control
    lacks control libquadmath
    rules 'pin libquadmath libidle'
    run -0 asneeded gfortran "$AS_NEEDED" main.f90 -o out
    equal "$output" ''
    needs out libquadmath
    ./out
    rules 'drop libstdc++'
    asneeded clang++ "${ORDINARY[@]}" -o out
    equal "$(needed out)" 'libused.so libidle.so libm.so.6 libgcc_s.so.1 libc.so.6'
}

@test "pin reaches a library that a linker script has under AS_NEEDED, or says that it does not" {
    echo 'GROUP ( libused.so AS_NEEDED ( libidle.so ) )' >libboth.so
    for linker in "${LINKERS[@]}"; do
        rules ''
        asneeded clang -fuse-ld="$linker" main.o -L. -lboth -o out
        lacks out libidle
        rules 'pin libidle'
        run -0 asneeded clang -fuse-ld="$linker" main.o -L. -lboth -o out
        if [[ $linker == mold ]]; then has 'names libidle.so, but the linker leaves it out'; else needs out libidle; fi
    done
}
