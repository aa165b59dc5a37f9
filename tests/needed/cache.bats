#!/usr/bin/env bats
# What links remember of their libraries must never change an output.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    HERE=(-L. "-Wl,-rpath,$PWD")
}

# A library is remembered only once its file is older than the file system's clock can confuse.
settle() { sleep 0.05; }

# link ARGS...: links `out` with the cache as it is, and shows that an empty one gives the same file and reasons.
link() {
    rm -rf warm.log cold.log empty
    XDG_CACHE_HOME=$PWD/empty ASNEEDED_LOG=cold.log asneeded clang "$@" "$AS_NEEDED" -o out
    mv out cold
    ASNEEDED_LOG=warm.log asneeded clang "$@" "$AS_NEEDED" -o out
    cmp cold out
    equal "$(jq -c .libraries warm.log)" "$(jq -c .libraries cold.log)"
}

@test "a second link, of another program, opens an indirect library only for its headers" {
    library libdeep.so "$(says deep)"
    library libused.so "$(says used)" "${HERE[@]}" -ldeep
    library libidle.so "$(says idle)"
    object first.o "$(calls used)"
    object second.o "$(says mine; calls used mine)"
    settle
    for name in first second; do
        traced -o "$name.trace" -e trace=openat asneeded clang "$name.o" "${HERE[@]}" -lused -lidle \
            -Wl,--allow-shlib-undefined "$AS_NEEDED" -o "$name"
        equal "$(needed "$name")" 'libused.so libc.so.6'
    done
    equal "$(grep -c libdeep.so first.trace) $(grep -c libdeep.so second.trace)" '2 1'
}

@test "a library that is rebuilt is read again" {
    ordinary
    settle
    link "${ORDINARY[@]}"
    lacks out libidle
    library libused.so 'void idle(void); void used(void) { idle(); }'
    settle
    link "${ORDINARY[@]}"
    equal "$(./out)" idle
}

@test "a library that has just been written is not remembered" {
    ordinary
    script bin/clang "/usr/bin/clang \"\$@\" && touch '$PWD/libused.so'"
    for _ in 1 2 3; do
        PATH=$PWD/bin:$PATH asneeded clang "${ORDINARY[@]}" -Wl,-u,used "$AS_NEEDED" -o out
        lacks out libidle
        [[ -d $XDG_CACHE_HOME/asneeded/links ]] || return 0
        # Only a machine that stalls between the two steps gets here.
        rm -r "$XDG_CACHE_HOME/asneeded/links"
    done
    fail 'it was remembered each time'
}

@test "an import counts if it comes from a library that would leave, or has two definitions" {
    library libdeep.so "$(says deep; says twice first)"
    library libother.so "$(says twice second)"
    library libbridge.so '' "${HERE[@]}" -ldeep
    library libused.so "$(says used)" "${HERE[@]}" -lother
    settle
    for import in used deep twice; do
        object plugin.o "void used(void), $import(void); void run(void) { used(); $import(); }"
        link -shared plugin.o "${HERE[@]}" -lbridge -lused
        if [[ $import == used ]]; then lacks out libbridge; else needs out libbridge; fi
    done
}

@test "an export counts if a library's constructor refers to it, or looks it up" {
    library libused.so "$(says used)"
    library libweak.so '__attribute__((weak)) void by_name(void);
        __attribute__((constructor)) static void start(void) { if (by_name) by_name(); }'
    library libfinder.so 'void *dlsym(void *, const char *);
        __attribute__((constructor)) static void start(void) { void (*f)(void) = dlsym(0, "by_string"); if (f) f(); }'
    settle
    for name in unrelated by_name other by_string unrelated; do
        object main.o "$(says "$name"; calls used)"
        link -rdynamic main.o "${HERE[@]}" -lused -lweak -lfinder
        clang -rdynamic main.o "${HERE[@]}" -lused -lweak -lfinder -o plain
        equal "$(./out)" "$(./plain)"
        [[ $name == by_name ]] || lacks out libweak
        [[ $name == by_string ]] || lacks out libfinder
    done
}

@test "a remembered reason names the output that is being linked" {
    library libdeep.so "$(says deep)"
    library libbridge.so '' "${HERE[@]}" -ldeep
    object plugin.o 'void deep(void); void run(void) { deep(); }'
    settle
    for name in one two; do
        ASNEEDED_VERBOSE=1 run -0 asneeded clang -shared plugin.o "${HERE[@]}" -lbridge "$AS_NEEDED" -o $name.so
        has 'kept libbridge.so'
    done
    has_no one.so
}
