#!/usr/bin/env bats
# LTO repair with the oldest and the newest compilers.
load conda

setup_file() {
    local package
    for package in gcc_impl_linux-64={8,10,11.2,11.3} gcc_impl_linux-64 clang=12 flang; do
        conda_environment "$BATS_FILE_TMPDIR/${package/_impl_linux-64/}" "$package"
    done
}

setup() {
    isolate "$BATS_TEST_TMPDIR"
    says part >part.c
    calls part >main.c
    printf 'print *, "part"\nend\n' >main.f90
}

gcc_of() { echo "$BATS_FILE_TMPDIR/gcc${1:+=$1}/bin/x86_64-conda-linux-gnu-gcc"; }

FLAGS=(-flto -flto={auto,jobserver,4,full} -f{,no-}fat-lto-objects -flto-partition=one -fuse-linker-plugin -fsplit-lto-unit)

@test "a flag is removed exactly where the compiler rejects it or warns" {
    for call in "$(gcc_of 8) part.c" "$(gcc_of) part.c" "$BATS_FILE_TMPDIR/"{clang=12/bin/clang,flang/bin/clang}" part.c" \
        "$BATS_FILE_TMPDIR/flang/bin/flang"{,-new}" main.f90"; do
        read -r compiler source <<<"$call"
        for flag in "${FLAGS[@]}"; do
            complaint=$("$compiler" "$flag" -c "$source" 2>&1) || true
            run -0 asneeded explain "$compiler" "$flag" -c "$source"
            if [[ $complaint ]]; then has "remove $flag"; else has 'nothing to repair'; fi
            run -0 asneeded "$compiler" "$flag" -c "$source"
            equal "$output" ''
        done
    done
}

@test "each GCC links its own LTO objects" {
    for version in 8 10 11.2 ''; do
        compiler=$(gcc_of "$version")
        asneeded "$compiler" -flto=auto -fPIC -c main.c part.c
        readelf -SW part.o | grep -q .gnu.lto
        run -0 asneeded "$compiler" -flto -shared part.o -o libpart.so
        equal "$output" ''
        asneeded "$compiler" -flto main.o -L. -lpart "-Wl,-rpath,$PWD" -o out
        equal "$(./out)" part
    done
}

@test "objects of another minor format are linked if they are fat, and named if they are not" {
    "$(gcc_of 11.2)" -flto -ffat-lto-objects -c part.c
    run ! "$(gcc_of 11.3)" main.c part.o -o out
    asneeded "$(gcc_of 11.3)" main.c part.o -o out
    equal "$(./out)" part
    "$(gcc_of 10)" -flto -c part.c
    run -1 asneeded "$(gcc_of 11.3)" main.c part.o -o out
    has 'part.o holds only the LTO bytecode of GCC 10'
}

@test "a clang without LLVMgold.so links fat objects, and says what bitcode needs" {
    clang=$BATS_FILE_TMPDIR/flang/bin/clang
    [[ ! -e $BATS_FILE_TMPDIR/flang/lib/LLVMgold.so ]] || skip 'this clang has the plugin'
    flags=(-flto=auto -ffat-lto-objects)
    asneeded "$clang" "${flags[@]}" -c main.c part.c
    run ! "$clang" "${flags[@]}" main.o part.o -o out
    asneeded "$clang" "${flags[@]}" main.o part.o -o out
    equal "$(./out)" part
    "$clang" -flto -c part.c
    run -1 asneeded "$clang" -flto main.o part.o -o out
    has 'part.o holds only LLVM bitcode' -fuse-ld=lld
}
