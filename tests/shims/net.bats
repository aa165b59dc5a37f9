#!/usr/bin/env bats
# Compilers that a build names by their paths, under asneeded run.
# shellcheck disable=SC2016
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
}

@test "a compiler that is named by its path has its link repaired, judged and logged once" {
    rules 'warn deny libused'
    for compiler in /usr/bin/clang '/usr/bin/gcc -fsanitize=undefined'; do
        read -ra words <<<"$compiler"
        "${words[@]}" "${ORDINARY[@]}" "$AS_NEEDED" -o control
        needs control libidle
        for linker in -O0 "${LINKERS[@]/#/-fuse-ld=}"; do
            rm -f log
            ASNEEDED_LOG=$PWD/log run -0 asneeded run "${words[@]}" "$linker" "${ORDINARY[@]}" "$AS_NEEDED" -o out
            equal "$(grep -c warning <<<"$output") $(wc -l <log)" '1 1'
            lacks out libidle
            equal "$(./out)" used
        done
    done
}

@test "with nothing to repair the net gives the same bytes, under LTO too" {
    calls used >main.c
    for compiler in /usr/bin/gcc /usr/bin/clang; do
        for flags in '-O0' '-flto -g -frandom-seed=1' '-fuse-ld=gold' '-fuse-ld=lld'; do
            read -ra words <<<"$flags"
            $compiler "${words[@]}" -c main.c
            $compiler "${words[@]}" "${ORDINARY[@]}" -o out
            mv out control
            rm -f log
            ASNEEDED_LOG=$PWD/log asneeded run $compiler "${words[@]}" "${ORDINARY[@]}" -o out
            cmp control out
            equal "$(wc -l <log)" 1
        done
    done
}

@test "the net runs the linker that the compiler would have, also the user's own" {
    spy_on_linkers
    rules 'warn deny libused'
    for compiler in /usr/bin/gcc /usr/bin/clang; do
        COMPILER_PATH=$PWD/spy run -0 asneeded run $compiler "${ORDINARY[@]}" -o out
        has 'needs libused'
        equal "$(links)" 1
    done
    run -0 asneeded run /usr/bin/gcc -Bspy "${ORDINARY[@]}" -o out
    has 'needs libused'
    equal "$(links)" 1
}

# A copy of that gcc, which finds its files from its new place as conda's does.
moved() {
    mkdir -p moved/bin
    cp "/usr/bin/$1" moved/bin
    ln -sf /usr/{lib,libexec,aarch64-linux-gnu} moved
    equal "$(asneeded run "moved/bin/$1" -print-prog-name=collect2 | grep -c /moved/)" 1
}

# bats test_tags=tools
@test "a gcc that has been moved prefers its own programs, and is caught all the same" {
    moved gcc
    spy_on_linkers
    rules 'warn deny libused'
    echo "${ORDINARY[@]}" >args
    for linker in -O0 "${LINKERS[@]/#/-fuse-ld=}" -Bspy; do
        moved/bin/gcc "$linker" @args -o out
        mv out control
        run -0 asneeded run moved/bin/gcc "$linker" @args -o out
        equal "$(grep -c warning <<<"$output")" 1
        cmp control out
    done
    equal "$(links)" 2
    rules 'deny libc'
    calls | tee conftest.c >main.c
    asneeded run moved/bin/gcc conftest.c
    CC=aarch64-linux-gnu-gcc asneeded run moved/bin/gcc main.c
    moved aarch64-linux-gnu-gcc
    run -1 asneeded run moved/bin/aarch64-linux-gnu-gcc main.c
    has 'a.out needs libc.so.6'
}

@test "clang's remembered linker is forgotten when another is installed ahead of it" {
    mkdir spy
    export COMPILER_PATH=$PWD/spy
    asneeded run /usr/bin/clang "${ORDINARY[@]}" -o out
    spy_on_linkers
    asneeded run /usr/bin/clang "${ORDINARY[@]}" -o out
    equal "$(links)" 1
}

@test "libtool's question for the linker gets the plain answer" {
    for compiler in gcc /usr/bin/gcc clang; do
        equal "$(asneeded run $compiler -print-prog-name=ld)" "$($compiler -print-prog-name=ld)"
    done
    script bin/mycc 'echo "${COMPILER_PATH-unset}"'
    equal "$(CC=$PWD/bin/mycc asneeded run sh -c '$CC')" unset
    equal "$(COMPILER_PATH=:/opt CC=$PWD/bin/mycc asneeded run sh -c '$CC')" :/opt
}

# bats test_tags=tools
@test "the linker that clang names under the net works when it is called directly" {
    run -0 asneeded run sh -c '$(/usr/bin/clang -print-prog-name=ld) -v'
    equal "$output" "$(ld -v)"
    CC=aarch64-linux-gnu-gcc run -0 asneeded run sh -c '$(/usr/bin/clang -print-prog-name=ld) -V'
    has aarch64linux
}

@test "a probe with no -o is known in the net too" {
    rules 'deny libc'
    calls | tee conftest.c >main.c
    for compiler in /usr/bin/gcc /usr/bin/clang; do
        run -0 asneeded run $compiler conftest.c
        run -1 asneeded run $compiler main.c
    done
}

# bats test_tags=tools
@test "in a cross build the net judges the target's links with their own linker, and no others" {
    calls >main.c
    rules 'warn deny libc'
    export CC=aarch64-linux-gnu-gcc
    for compiler in /usr/bin/aarch64-linux-gnu-gcc '/usr/bin/clang --target=aarch64-linux-gnu'; do
        run -0 asneeded run sh -c "$compiler main.c -o out"
        has 'needs libc.so.6'
        qemu-aarch64 -L /usr/aarch64-linux-gnu out
    done
    for compiler in /usr/bin/gcc /usr/bin/clang 'asneeded /usr/bin/gcc'; do
        run -0 asneeded run sh -c "$compiler main.c -o out && ./out"
        equal "$output" ''
    done
}

@test "a strip that the net comes too late for is a warning" {
    rules 'strip -pthread'
    run -0 asneeded run /usr/bin/gcc -pthread "${ORDINARY[@]}" -o out
    has 'warning: out: -pthread is not removed' 'asneeded.rules:1'
    run -0 asneeded run gcc -pthread "${ORDINARY[@]}" -o out
    equal "$output" ''
}

# A toolkit whose nvcc is gcc.
toolkit() {
    script kit/bin/nvcc 'exec gcc "${@/#-Xlinker=/-Wl,}"'
    script kit/bin/ptxas 'echo ptxas'
    script kit/bin/printenv 'echo not ours to move'
    library kit/lib64/libcudart.so "$(says cuda)"
    calls cuda >main.c
    export PATH=$BUILD/bin:/usr/bin:$PWD/kit/bin
}

@test "a build finds the toolkit from the place of nvcc, and the mirror reaches no output" {
    toolkit
    for where in 'command -v nvcc' 'readlink -f "$(command -v nvcc)"'; do
        run -0 asneeded run sh -ec "kit=\$(dirname \"\$(dirname \"\$($where)\")\")
            \$kit/bin/ptxas; cc main.c -L\$kit/lib64 -lcudart -Wl,-rpath,\$kit/lib64 -o out"
        equal "$output $(run_path out) $(./out)" "ptxas $PWD/kit/lib64 cuda"
    done
    equal "$(asneeded run printenv TERM)" xterm
    equal "$(asneeded run asneeded run printenv PATH)" "$(asneeded run printenv PATH)"
}

@test "nvcc in its mirror is still wrapped" {
    toolkit
    rules 'deny libcudart'
    run -1 asneeded run nvcc main.c -Lkit/lib64 -lcudart -o out
    has '[denied'
    [[ ! -e out ]]
}
