#!/usr/bin/env bats
# Every command gives one answer.
load ../helpers

# answers ARGS...: what the wrapper, trim, check, cost and why make of libidle on that line.
answers() {
    clang "$@" -o app
    needs app libidle
    asneeded clang "$@" "$AS_NEEDED" -o wrapped
    cp app trimmed
    asneeded trim trimmed >/dev/null
    local file
    for file in wrapped trimmed; do [[ $(needed $file) == *libidle* ]] && echo stays || echo goes; done
    [[ $(asneeded check --rule 'forbid unused' app) == *'needs libidle.so and does not use it'* ]] && echo goes || echo stays
    asneeded cost --format json app | jq -r '.edges[] | select(.needed_by == "app" and .name == "libidle.so") | if .remedy == "drop" then "goes" else "stays" end'
    asneeded why --format json app libidle | jq -r '.libraries[0].idle[0] | if .remedy == "drop" then "goes" else "stays" end'
}

all() { equal "$(answers "${@:2}" | xargs)" "$1 $1 $1 $1 $1"; }

@test "under each rule" {
    ordinary
    all goes "${ORDINARY[@]}"
    local rule
    for rule in 'keep libidle' 'pin libidle' 'require libidle' 'as-needed never'; do
        rules "$rule"
        all stays "${ORDINARY[@]}"
    done
    rules 'as-needed never' 'drop libidle'
    all goes "${ORDINARY[@]}"
}

@test "on a library that only discarded code refers to" {
    library libidle.so "$(says idle)"
    object f.o "void idle(); __attribute__((visibility(\"hidden\"))) void dead(void) { idle(); } $(says f)" -ffunction-sections
    local line=(-shared f.o -L. "-Wl,-rpath,$PWD" -lidle -fuse-ld=gold "-Wl,--gc-sections")
    all stays "${line[@]}"
    rules 'drop libidle'
    all goes "${line[@]}"
}

@test "on a library that only the file's run path finds, and why says so" {
    library private/libidle.so "$(says idle)"
    library private/libused.so "$(says used)" -Lprivate -lidle
    object main.o "$(calls used)"
    local line=(main.o -Lprivate "-Wl,--enable-new-dtags,-rpath,$PWD/private" -lused)
    clang "${line[@]}" -o without
    run -127 ./without
    all stays "${line[@]}" -lidle
    run -0 asneeded why app libidle
    has 'app takes no symbol from it, but has to keep it: libused.so finds libidle.so only because app needs libidle.so'
}

@test "where the line's own flag loses a library that registers itself, the wrapper names it and the cure works" {
    library libcore.so 'int codecs;'
    library libcodec.so 'extern int codecs; __attribute__((constructor)) static void add(void) { codecs++; }' -lcore
    library libidle.so "$(says idle)"
    object main.o 'extern int codecs; int main(void) { return !codecs; }'
    local line=("$AS_NEEDED" main.o -L. "-Wl,-rpath,$PWD" -lcodec -lidle -lcore -o out)
    run -0 env ASNEEDED_VERBOSE=1 asneeded clang "${line[@]}"
    has 'dropped libcodec.so: the linker leaves it out, but libcodec.so has a constructor' '"pin libcodec" keeps it'
    has_no 'pin libidle'
    run -1 ./out
    rules 'pin libcodec'
    asneeded clang "${line[@]}"
    ./out
}

@test "an entry stays that a library leans on which is deferred already" {
    library libidle.so "$(says idle)"
    library liblate.so 'void idle(); void late(void) { idle(); }'
    object main.o "$(calls late)"
    rules 'defer liblate' 'keep libidle'
    asneeded clang main.o -L. "-Wl,-rpath,$PWD" -llate -lidle -o app
    lacks app liblate
    rm asneeded.rules
    run -0 asneeded trim app
    has 'kept libidle.so: liblate.so imports idle from libidle.so'
    equal "$(./app)" idle
}
