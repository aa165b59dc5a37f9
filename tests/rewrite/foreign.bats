#!/usr/bin/env bats
# Flags that have leaked from another compiler.
# shellcheck disable=SC2016
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    calls | tee main.c >main.cc
    echo end >main.f90
    echo >empty.s
}

# The compiler NAME in bin/ adds a line to the file `calls` each time that it runs.
spy_on() { script "bin/$1" "echo \"\$*\" >>'$PWD/calls'; exec /usr/bin/$1 \"\$@\""; }

# bats test_tags=tools
@test "strip foreign removes harmless flags, and gives the output of the line without them" {
    rules 'strip foreign'
    while IFS='|' read -r compiler foreign rest; do
        read -ra foreign <<<"$foreign"
        read -ra rest <<<"$rest"
        run ! "$compiler" -Werror "${foreign[@]}" "${rest[@]}" -o out
        "$compiler" -Werror "${rest[@]}" -o control
        run -0 asneeded "$compiler" -Werror "${foreign[@]}" "${rest[@]}" -o out
        equal "$output" ''
        cmp control out
    done <<'END'
gcc|-Wcovered-switch-default -Werror=unguarded-availability-new -Qunused-arguments -fcolor-diagnostics|-O2 -g -c main.c
gcc|-gline-tables-only -fslp-vectorize -mtune=unheard-of|main.c
gcc|-fallow-argument-mismatch -fdefault-real-8 -fno-rtti -std=c++17|-c main.c
clang|-Wimplicit-fallthrough=3 -Wno-stringop-truncation -fipa-pta -fno-var-tracking-assignments|-pedantic -Weverything -c main.c
clang|--param max-inline-insns-auto=9 -fgraphite-identity -ftree-loop-im|-c main.c
clang++|-std=gnu11 -Wclass-memaccess|-std=c++17 -c main.cc
clang|-fipa-pta -Wlogical-op|-E main.c
clang|-fipa-pta -ffree-form|-c empty.s
gfortran|-Werror=format-security -Wstrict-prototypes -std=c99|-c main.f90
END
    gcc -c main.c
    run ! clang -fipa-pta -fallow-argument-mismatch main.o
    asneeded clang -Werror -fipa-pta -fallow-argument-mismatch main.o
    ./a.out
}

# bats test_tags=tools
@test "a compiler that takes a flag keeps it, also where it needs another flag beside it" {
    rules 'strip foreign'
    run -0 asneeded explain gcc -Werror=format-security -Wstring-conversion -Wformat -fipa-pta -Wlogical-op -c main.c
    equal "${lines[0]}" 'gcc -Werror=format-security -Wformat -fipa-pta -Wlogical-op -c main.c'
    run -0 asneeded explain gfortran -fallow-argument-mismatch -fdefault-real-8 -c main.f90 main.c
    has 'nothing to repair'
}

# bats test_tags=long
@test "a flag that changes the program or protects it stays, and the note's rule removes it" {
    while IFS='|' read -r compiler flag why; do
        read -ra words <<<"$flag"
        rules 'strip foreign'
        run -1 asneeded "$compiler" -Werror -Wstring-conversion -Wlogical-op "${words[@]}" -c main.c
        has "rejects $flag, and" "$why"
        has_no -Wlogical-op -Wstring-conversion
        rules 'strip foreign' "${lines[-1]##*add the rule: }"
        asneeded "$compiler" -Werror -Wstring-conversion -Wlogical-op "${words[@]}" -c main.c
    done <<'END'
clang|-fharden-compares|hardening
clang|-mindirect-branch=thunk|hardening
gcc|-fsanitize=memory,undefined|sanitizer
gcc|-ffp-model=strict|floating-point
gcc|-specs=/absent/hardened-cc1|specs file
gcc|-march=unheard-of|ABI
gcc|-std=c99999|what the program does
clang|-fno-tree-loop-distribute-patterns|what the program does
clang|-fno-lifetime-dse|what the program does
clang|-funheard-of=[*]|does not know
clang|-Xclang -unheard-of|does not know
END
}

@test "a C++ flag stays where a .c file is compiled as C++, whatever the compiler is called" {
    rules 'strip foreign'
    script bin/compile 'exec g++ "$@"'
    for compiler in g++ bin/compile; do
        run -1 asneeded "$compiler" -std=c++99 -Wstring-conversion -c main.c
        has 'rejects -std=c++99, and'
        echo 'static_assert(__cplusplus == 201103L, "");' >standard.c
        asneeded "$compiler" -std=c++11 -Wstring-conversion -c standard.c
    done
}

# bats test_tags=tools
@test "-fexcess-precision=standard is removed only where there is no excess precision" {
    rules 'strip foreign'
    run -1 clang-14 -Werror -fexcess-precision=standard -c main.c
    asneeded clang-14 -Werror -fexcess-precision=standard -c main.c
    run -1 asneeded clang-14 --target=i386-linux-gnu -mno-sse -Werror -fexcess-precision=standard -c main.c
    has 'floating-point'
}

@test "each removal shows in explain, the verbose lines and the log" {
    rules '' 'strip foreign'
    expected='remove --param max-unroll-times=2: clang rejects it, and it only tunes the optimiser ("strip foreign" at asneeded.rules:2)'
    run -0 asneeded explain clang --param max-unroll-times=2 -c main.c
    equal "$output" "clang -c main.c"$'\n'"# $expected"
    ASNEEDED_VERBOSE=1 ASNEEDED_LOG=$PWD/log run -0 asneeded clang --param max-unroll-times=2 -c main.c
    equal "$output" "asneeded: $expected"
    equal "$(jq -r '.edits[] | "\(.edit): \(.reason)"' log)" "$expected"
}

@test "the compiler is asked once, leaves no file, and is asked again when it has changed" {
    rules 'strip foreign'
    spy_on gcc
    asneeded bin/gcc -Wall -Wstring-conversion -c main.c
    equal "$(ls -A "$TMPDIR")" ''
    rm calls
    asneeded bin/gcc -Wall -Wstring-conversion -DOTHER -c main.c -o other.o
    equal "$(<calls)" '-Wall -DOTHER -c main.c -o other.o'
    script bin/gcc "echo \"\$*\" >'$PWD/calls'; exec clang \"\$@\""
    asneeded bin/gcc -Wall -Wstring-conversion -c main.c
    equal "$(<calls)" '-Wall -Wstring-conversion -c main.c'
}

@test "a compiler that fails on everything loses no flag, and that is not remembered" {
    rules 'strip foreign'
    script bin/cc "[[ ! -e '$PWD/broken' ]] && exec gcc \"\$@\""
    touch broken
    run -0 asneeded explain bin/cc -Wall -Wstring-conversion -c main.c
    has 'nothing to repair'
    rm broken
    run -0 asneeded explain bin/cc -Wall -Wstring-conversion -c main.c
    equal "${lines[0]}" 'bin/cc -Wall -c main.c'
}

@test "with no rule the call fails as before, and a note names the flag and the rule" {
    gcc -c main.c
    for line in 'gcc -Wcovered-switch-default -c main.c' 'clang -Werror -Wimplicit-fallthrough=3 -c main.c' \
        'cc -Werror -fallow-argument-mismatch -c main.c' 'clang -O2 -fipa-pta main.o -lm' 'gcc -O2 -Weverything main.o'; do
        read -ra words <<<"$line"
        run -1 "${words[@]}"
        plain=$output
        run -1 asneeded "${words[@]}"
        equal "$(sed '$d' <<<"$output")" "$plain"
        [[ ${lines[-1]} == "asneeded: note: "*" rejects -"*"--rule 'strip foreign'"* ]]
    done
}

@test "there is no note in a probe, or if the flag is not the cause, and then no question either" {
    cp main.c conftest.c
    run -1 asneeded gcc -Wcovered-switch-default -c conftest.c
    has_no asneeded
    echo 'wrong' >wrong.c
    run -1 asneeded clang -Wlogical-op -c wrong.c
    has_no asneeded
    spy_on clang
    asneeded bin/clang -Wlogical-op -Wall -c main.c
    equal "$(wc -l <calls)" 1
}

@test "the rule applies to probes" {
    cp main.c conftest.c
    rules 'strip foreign'
    asneeded gcc -Wcovered-switch-default conftest.c -o conftest
}

@test "strip matches one flag by its value, only if the pattern has a space" {
    rules 'strip "-Xclang -no-*" "-B */compat" "--sysroot /old" -*lto*'
    run -0 asneeded explain clang -Xclang -no-x -Xclang -yes -B a/compat -Bb/compat -B tools --sysroot=/old \
        -include lto.h -c main.c
    equal "${lines[0]}" 'clang -Xclang -yes -B tools -include lto.h -c main.c'
    has '# remove -Xclang -no-x:'
}
