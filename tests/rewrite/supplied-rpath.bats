#!/usr/bin/env bats
# add-rpath, for the libraries that a compiler adds to the line.
load ../helpers

# A gcc whose runtime lies in a directory of its own, with a symlink where the linker looks.
setup() {
    isolate "$BATS_TEST_TMPDIR"
    library opt/lib64/libgomp.so.1 "$(says runtime private)"
    mkdir opt/gcc
    ln -s ../lib64/libgomp.so.1 opt/gcc/libgomp.so
    script opt/bin/gcc "exec /usr/bin/gcc -B$PWD/opt/gcc/ \"\$@\""
    object main.o "$(calls runtime)"
}

@test "add-rpath reaches a private compiler's runtime, which the system has another copy of" {
    opt/bin/gcc -fopenmp main.o -o control
    run -127 ./control
    rules 'add-rpath *'
    for way in '' run; do
        for linker in "${LINKERS[@]}"; do
            run -0 asneeded ${way:+run} opt/bin/gcc -fuse-ld="$linker" -fopenmp main.o -o out
            equal "$output" ''
            equal "$(run_path out) $(./out)" "$PWD/opt/lib64 private"
        done
    done
}

# bats test_tags=tools
@test "the system's compiler gets no run path, also in the net, and links once" {
    rules 'add-rpath *'
    echo end >main.f90
    for way in '' run; do
        ASNEEDED_LOG=$PWD/log run -0 asneeded ${way:+run} /usr/bin/gfortran main.f90 -o out
        equal "$output$(run_path out)" ''
    done
    equal "$(jq .links log | xargs)" '1 1'
}

@test "a compiler that gives the run path itself is left to it" {
    script mpicc "exec opt/bin/gcc \"\$@\" -fopenmp -Wl,-rpath,$PWD/opt/./lib64"
    rules 'add-rpath libgomp'
    asneeded ./mpicc main.o -o out
    equal "$(run_path out)" "$PWD/opt/./lib64"
}
