#!/usr/bin/env bats
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
    library libother.so "$(says other)"
}

link() { asneeded clang "${ORDINARY[@]}" "$@" -o out; }

# gone_by FILE LIB: a pruned library's name stays in the string table, and a hoist never writes it.
gone_by() {
    lacks "$1" "$2" || return
    grep -q "$2\.so" "$1" && echo pruning || echo hoisting
}
hoisted() { equal "$(gone_by out "$1")" hoisting; }
pruned() { equal "$(gone_by out "$1")" pruning; }

# The control of a test in which something stops the hoist.
plain_line_is_hoisted() { ASNEEDED_RULES='' link "$@" "$AS_NEEDED" && hoisted libidle; }

@test "--as-needed after the libraries drops an idle library with one link, on every linker" {
    spy_on_linkers
    for linker in "${LINKERS[@]}"; do
        clang -fuse-ld="$linker" "${ORDINARY[@]}" -lm "$AS_NEEDED" -o control
        needs control libidle
        link -Bspy -fuse-ld="$linker" -lm "$AS_NEEDED"
        equal "$(needed out)" 'libused.so libc.so.6'
        hoisted libidle
        equal "$(./out)" used
        equal "$(links)" 1
    done
}

@test "one link is also enough from a source file, for C++ and for a stripped library" {
    spy_on_linkers
    calls used >main.c
    asneeded clang -Bspy main.c "${ORDINARY[@]:1}" "$AS_NEEDED" -o out
    pruned libidle
    printf '#include <iostream>\nint main() { std::cout << 1; }\n' >main.cc
    clang++ -c main.cc -o cxx.o
    asneeded clang++ -Bspy cxx.o "${ORDINARY[@]:1}" "$AS_NEEDED" -o out
    hoisted libidle
    link -Bspy -shared -s "$AS_NEEDED"
    hoisted libidle
    equal "$(links)" 3
}

@test "every spelling of the flag counts" {
    echo --as-needed >linker.rsp
    echo "$AS_NEEDED" >driver.rsp
    for spelling in -Wl,-O1,--as-needed,-z,now '-Xlinker --as-needed' --for-linker=--as-needed -Wl,-as-needed \
        -Wl,@linker.rsp @driver.rsp -Wl,--push-state,--as-needed; do
        read -ra flags <<<"$spelling"
        link "${flags[@]}"
        hoisted libidle
    done
}

@test "nothing moves if the flag is a value, is absent or is not the final state" {
    plain_line_is_hoisted
    for spelling in '-Wl,-rpath -Wl,--as-needed' -O2 -Wl,--push-state,--as-needed,--pop-state \
        '-Wl,--as-needed -lother -Wl,--no-as-needed'; do
        read -ra flags <<<"$spelling"
        link "${flags[@]}"
        needs out libidle
    done
}

@test "a bracket after the trailing --as-needed does not cancel it" {
    link "$AS_NEEDED" -Wl,-lc,--as-needed,-lm,--no-as-needed
    equal "$(needed out)" 'libused.so libc.so.6'
    hoisted libidle
}

# bats test_tags=tools
@test "every way to name a library obeys the hoist, also beside one that is kept" {
    echo 'INPUT(libother.so)' >libscript.so
    echo '-lother -ljemalloc' >libs.rsp
    for kept in -O2 -ljemalloc; do
        for spelling in '-l other' -l:libother.so "$PWD/libother.so" -lscript -Wl,-O1,-lother,-z,now \
            '-Xlinker -l -Xlinker other' -Wl,--library=other -Wl,@libs.rsp; do
            read -ra flags <<<"$spelling"
            link $kept "${flags[@]}" "$AS_NEEDED"
            if [[ $kept == -O2 && $spelling != *.rsp ]]; then hoisted libother; else pruned libother; fi
        done
    done
    needs out libjemalloc
}

@test "a library in a --no-as-needed region stays, even if it is also named before it" {
    for linker in "${LINKERS[@]}"; do
        link -fuse-ld="$linker" -lother -Wl,--no-as-needed -lother "$AS_NEEDED"
        needs out libother
        pruned libidle
        link -fuse-ld="$linker" -Wl,--push-state,--no-as-needed -lother -Wl,--pop-state "$AS_NEEDED"
        needs out libother
        hoisted libidle
    done
}

@test "a --no-as-needed that libtool has moved away from its library stops the hoist, with one warning, until rules speak for each library" {
    plain_line_is_hoisted
    for moved in -Wl,--no-as-needed '-Wl,--push-state,--no-as-needed -Wl,--pop-state'; do
        read -ra flags <<<"$moved"
        run -0 link "${flags[@]}" "$AS_NEEDED"
        equal "${#lines[@]}" 1
        has warning '"drop"' '"keep"'
        needs out libidle
    done
    rules 'drop libidle' 'keep libused libother'
    run -0 link -lother -Wl,--no-as-needed "$AS_NEEDED"
    equal "$output" ''
    pruned libidle
    needs out libother
}

# bats test_tags=tools
@test "allocators and profilers stay, though no symbol of theirs is named" {
    plain_line_is_hoisted
    for name in jemalloc tcmalloc profiler; do
        clang "$AS_NEEDED" "${ORDINARY[@]}" -l$name -o control
        lacks control lib$name
        link -l$name -lresolv "$AS_NEEDED"
        needs out lib$name
        pruned libresolv
    done
    CPUPROFILE=profile ./out
    [[ -s profile ]]
}

@test "keep holds a library whose constructor uses nothing but libc" {
    library libhook.so 'int puts(const char *); __attribute__((constructor)) static void f(void) { puts("hook"); }'
    link -lhook "$AS_NEEDED"
    equal "$(./out)" used
    hoisted libhook
    rules 'keep hook'
    link -lhook "$AS_NEEDED"
    equal "$(./out | xargs)" 'hook used'
    pruned libidle
}

@test "keep knows a system library by its SONAME" {
    plain_line_is_hoisted -lz
    hoisted libz
    rules 'keep libz.so.1'
    link -lz "$AS_NEEDED"
    needs out libz
    pruned libidle
}

@test "keep adds nothing, and pin holds a library under a flag that is ahead of it" {
    plain_line_is_hoisted
    rules 'keep libidle'
    asneeded gcc "$AS_NEEDED" "${ORDINARY[@]}" -lz -o out
    lacks out libidle
    rules 'pin libidle libz.so.1'
    for linker in "${LINKERS[@]}"; do
        asneeded gcc -fuse-ld="$linker" "$AS_NEEDED" "${ORDINARY[@]}" -lother -lz -o out
        equal "$(needed out)" 'libused.so libidle.so libz.so.1 libc.so.6'
    done
}

@test "as-needed always and never, by section" {
    plain_line_is_hoisted
    rules 'as-needed always' '[out]' 'as-needed never'
    link "$AS_NEEDED"
    needs out libidle
    asneeded clang++ "${ORDINARY[@]}" -o other
    equal "$(needed other)" 'libused.so libc.so.6'
}

@test "as-needed always does not take libc away" {
    plain_line_is_hoisted
    rules 'as-needed always'
    object leaf.o 'int leaf(void) { return 1; }'
    clang++ -shared "$AS_NEEDED" leaf.o -o control.so
    lacks control.so libc
    asneeded clang++ -shared leaf.o -L. -lidle -o leaf.so
    needs leaf.so libc
    equal "$(gone_by leaf.so libidle)" pruning
}

@test "drop works without the flag and in a --no-as-needed region, but not on a used library" {
    plain_line_is_hoisted
    rules 'drop libidle libused'
    link -lother
    equal "$(needed out)" 'libused.so libother.so libc.so.6'
    pruned libidle
    asneeded clang -Wl,--no-as-needed "${ORDINARY[@]}" -o out
    equal "$(needed out)" 'libused.so libc.so.6'
}

@test "the user sees one link's messages, and a failed link fails as it would have" {
    object gets.o 'char *gets(char *); void f(char *s) { gets(s); }'
    run -0 asneeded clang gets.o "${ORDINARY[@]}" "$AS_NEEDED" -o out
    equal "$(grep -c dangerous <<<"$output")" 1
    has_no undefined
    hoisted libidle
    object bad.o "$(calls absent)"
    run -1 clang bad.o -L. -lidle "$AS_NEEDED" -o bad
    control=$output
    run -1 asneeded clang bad.o -L. -lidle "$AS_NEEDED" -o bad
    equal "$output" "$control"
    [[ ! -e bad ]]
}

@test "messages keep their colour on a terminal" {
    # shellcheck disable=SC2016
    script spy/ld '[[ ! -t 2 ]] || printf "\033[1mlook\033[0m\n" >&2; exec /usr/bin/ld "$@"'
    echo '#warning look' >w.c
    on_terminal clang w.c "${ORDINARY[@]}" "$AS_NEEDED" -o out >control
    grep -q $'\033' control
    on_terminal asneeded clang w.c "${ORDINARY[@]}" "$AS_NEEDED" -o out >wrapped
    cmp control wrapped
    pruned libidle
    on_terminal asneeded clang -Bspy "${ORDINARY[@]}" "$AS_NEEDED" -o out | grep -q $'\033.1mlook'
    hoisted libidle
}

@test "input that cannot be read twice is linked once, as written" {
    plain_line_is_hoisted
    spy_on_linkers
    calls used | asneeded clang -Bspy -L. -lused "-Wl,-rpath,$PWD" -x c - "$AS_NEEDED" -o out
    equal "$(./out)" used
    asneeded clang -Bspy -L. -lused "-Wl,-rpath,$PWD" -x c <(calls used) "$AS_NEEDED" -o out
    equal "$(./out)" used
    equal "$(links)" 2
}

@test "a linker without --dependency-file still has its idle libraries dropped" {
    spy_on_linkers '[[ $* != *--dependency-file* ]] || { echo "unknown option --dependency-file" >&2; exit 1; }'
    sed -i '1a [[ $* != *--dependency-file*--version* ]] || exit 1' spy/ld
    run -0 link -Bspy -lm "$AS_NEEDED"
    equal "$output" ''
    equal "$(needed out)" 'libused.so libc.so.6'
    pruned libidle
    equal "$(links)" 2
    link -Bspy -lm "$AS_NEEDED"
    equal "$(links)" 1
}

@test "a second link goes through an output's symlink, as the first did" {
    # This linker lists no inputs, so the hoist is in doubt.
    # shellcheck disable=SC2016
    script spy/ld.mold 'echo >>links; exec /usr/bin/ld.mold "${@/#--dependency-file=*/--no-as-needed}"'
    ln -s real app
    asneeded clang -Bspy -fuse-ld=mold "${ORDINARY[@]}" "$AS_NEEDED" -o app
    equal "$(links)" 2
    equal "$(readlink app)" real
    lacks real libidle
    equal "$(./app)" used
}

@test "the build's own dependency file and map are written, and nothing else is left" {
    for linker in "${LINKERS[@]}"; do
        mkdir "$linker"
        asneeded clang -fuse-ld="$linker" -L. -lused main.o -lidle "$AS_NEEDED" -o "$linker/out" \
            "-Wl,--dependency-file=$linker/deps,-Map=$linker/map"
        lacks "$linker/out" libidle
        grep -q main.o "$linker/deps"
        equal "$(cd "$linker" && echo *)" 'deps map out'
        plain_line_is_hoisted -fuse-ld="$linker" "-Wl,-Map=$linker/map"
        grep -q main.o "$linker/map"
    done
    equal "$(ls -A "$TMPDIR")" ''
}

@test "the output still exports a function that only a dropped library's dependency mentions" {
    library libdeep.so 'void hook(void) __attribute__((weak)); void deep(void) { hook(); }'
    library libshallow.so 'void deep(void); void shallow(void) { deep(); }' -ldeep "-Wl,-rpath,$PWD"
    object hook.o 'void hook(void) {} int main(void) {}'
    local line=(hook.o -fuse-ld=bfd -L. -lshallow "-Wl,-rpath,$PWD")
    exports_hook() { readelf -W --dyn-syms "$1" | grep -cw hook; }
    clang "${line[@]}" -o written
    clang "$AS_NEEDED" "${line[@]}" -o control
    equal "$(exports_hook written) $(exports_hook control)" '1 0'
    asneeded clang "${line[@]}" "$AS_NEEDED" -o out
    pruned libshallow
    equal "$(exports_hook out)" 1
    ./out
}
