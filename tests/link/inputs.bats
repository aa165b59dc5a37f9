#!/usr/bin/env bats
# Which files a line stands for, and which names they go by.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
}

@test "a rule knows a library by its name on the line" {
    library libreal.so.16 "$(says used)"
    ln -s libreal.so.16 libpng.so
    rules 'deny -lpng'
    asneeded clang main.o libreal.so.16 -o out
    run -1 asneeded clang main.o -L. -lpng -o out
    rules 'require -lpng'
    asneeded clang main.o -L. -lpng -o out
}

@test "the linker is known by asking it" {
    mkdir lld
    ln -s "$(command -v ld.lld)" lld/ld
    object bitcode.o "$(says used)" -flto
    run -1 asneeded gcc -shared main.o bitcode.o -o out
    asneeded gcc -Blld main.o bitcode.o -o out
    equal "$(./out)" used
    script rhel/ld '[[ $* != *--version* ]] || { echo "GNU ld version 2.30-123.el8"; exit; }; exec ld.bfd "$@"'
    run -1 gcc -Brhel "${ORDINARY[@]}" -Wl,--thinlto-jobs=2 -o out
    asneeded gcc -Brhel "${ORDINARY[@]}" -Wl,--thinlto-jobs=2 -o out
}

@test "libraries are found in the directories that a compiler's script or specs add" {
    ordinary
    mkdir 'mpi lib'
    mv lib*.so 'mpi lib'
    script mpicc "exec clang \"\$@\" '-L$PWD/mpi lib' -lused"
    rules 'as-needed always' 'deny libcuda*'
    run -0 asneeded ./mpicc main.o -lidle -o out
    equal "$output" ''
    lacks out libidle
    library 'mpi lib/libcudart.so' "$(says gpu)"
    library 'mpi lib/libused.so' "$(says used)" '-Lmpi lib' -lcudart
    run -1 asneeded ./mpicc main.o -o out
    has 'out -> libused.so -> libcudart.so'
    ASNEEDED_LOG=$PWD/log asneeded musl-gcc -shared main.o -lm -o out
    equal "$(jq -r '.libraries[].name' log)" libc.so
}

@test "deny judges the copy that a compiler's script links, although the system has a library of the same name" {
    library opt/libcudart.so "$(says gpu)"
    library opt/libz.so.1 "$(says used)" -Lopt -lcudart
    ln -s libz.so.1 opt/libz.so
    script mpicc "exec clang \"\$@\" -L$PWD/opt -lz -Wl,-rpath-link,$PWD/opt"
    rules 'deny libcuda*'
    run -1 asneeded ./mpicc main.o -o out
    has 'out -> libz.so.1 -> libcudart.so'
}
