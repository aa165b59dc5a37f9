#!/usr/bin/env bats
# A rule that cannot act says so.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
}

@test "add-rpath on a stubs directory, and a strip that is undone, say so" {
    library stubs/libcuda.so "$(says used)"
    rules 'add-rpath libcuda'
    run -0 asneeded clang main.o -Lstubs -lcuda -o out
    has 'warning: out: "add-rpath" at asneeded.rules:1 adds nothing' stubs
    equal "$(run_path out)" ''
    rules 'strip -lused'
    run -0 asneeded clang "${ORDINARY[@]}" -o out
    has warning 'undone: remove -lused' '"strip" at asneeded.rules:1'
    rules 'strip -lidle'
    run -0 asneeded clang "${ORDINARY[@]}" -o out
    equal "$output" ''
}

@test "a drop that an unreadable library blocks, and a rule on a line that is not understood, say so" {
    library gone/libgone.so "$(says gone)"
    library libused.so "$(says used)" -Lgone -lgone
    rules 'drop libidle'
    run -0 asneeded clang -shared "${ORDINARY[@]}" -o out
    has 'warning: out: "drop" names libidle.so, but it stays' libgone.so
    run -0 asneeded clang -shared -L. -lidle -o out -- main.o
    has 'the rule at asneeded.rules:1 is not applied'
    needs out libidle
    ASNEEDED_LOG=$PWD/log asneeded clang -shared -L. -lidle -o out -- main.o
    needs out libidle
}

# bats test_tags=tools
@test "add-rpath says so if it cannot lead the loader to a library that the compiler supplies" {
    library opt/libmpi.so "$(says used)"
    library other/libmpi.so "$(says used other)"
    script mpicc "exec clang \"\$@\" -L$PWD/opt -lmpi -lz"
    rules 'add-rpath libmpi libz'
    run -0 asneeded ./mpicc main.o "-Wl,-rpath,$PWD/other" -o out
    has '"add-rpath" at asneeded.rules:1 does not lead the loader to the libmpi.so' "$PWD/opt"
    has_no libz
    equal "$(run_path out)" "$PWD/other"
    # Its directories mean nothing on the target.
    rules 'add-rpath libgomp'
    run -0 asneeded aarch64-linux-gnu-gcc -x c - -Wl,--no-as-needed -fopenmp -o out <<<"$(calls)"
    equal "$(run_path out)" ''
}
