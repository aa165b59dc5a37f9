#!/usr/bin/env bats
# `drop-rpath`.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
}

@test "drop-rpath takes entries out however they are written, and says when it cannot" {
    rules 'drop-rpath */stubs'
    for linker in "${LINKERS[@]}"; do
        for spelling in -Wl,-rpath,/a:/x/stubs:/b '-Wl,-rpath=/a -Wl,-rpath -Wl,/x/stubs -Wl,-R/b' \
            '-Xlinker -rpath -Xlinker /a:/b:/x/stubs' '-rpath /x/stubs:/a:/b'; do
            read -ra flags <<<"$spelling"
            run -0 asneeded clang -fuse-ld="$linker" main.o -L. -lused "${flags[@]}" -o out
            equal "$output$(run_path out)" /a:/b
        done
    done
    script mpicc 'exec clang "$@" -Wl,-rpath,/x/stubs'
    run -0 asneeded ./mpicc main.o -L. -lused -o out
    has warning 'names /x/stubs, but it is still in the run path'
}

@test "drop-rpath does not wake an LD_RUN_PATH that the line overrides" {
    export LD_RUN_PATH=/asleep
    line=(main.o -L. -lused "-Wl,-rpath,/x/stubs" -o out)
    clang "${line[@]}"
    equal "$(run_path out)" /x/stubs
    rules 'drop-rpath */stubs'
    asneeded clang "${line[@]}"
    equal "$(run_path out)" ''
    asneeded clang main.o -L. -lused -o out
    equal "$(run_path out)" /asleep
}
