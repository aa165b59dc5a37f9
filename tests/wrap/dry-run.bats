#!/usr/bin/env bats
# ASNEEDED_DRY_RUN: every call runs as given, and the log says what would have happened.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
    export ASNEEDED_DRY_RUN=1 ASNEEDED_LOG=$PWD/log
}

@test "the output is that of the line as written, and the log names what would have gone" {
    for linker in "${LINKERS[@]}"; do
        for line in "${ORDINARY[*]}" "-lidle ${ORDINARY[*]} -u used"; do
            read -ra words <<<"-fuse-ld=$linker $line $AS_NEEDED -o out"
            clang "${words[@]}"
            mv out plain
            rm -f log
            run -0 asneeded clang "${words[@]}"
            equal "$output" ''
            cmp plain out
            equal "$(jq -r '.dry_run, .links, .command == .given, (.libraries[] | select(.fate == "dropped") | .name, .by)' log | xargs)" \
                'true 1 true libidle.so asneeded'
        done
    done
}

@test "a broken rule fails nothing and deletes nothing, and a library that would go breaks none" {
    rules 'deny libused libidle' 'strip -g'
    run -0 asneeded clang "${ORDINARY[@]}" -g "$AS_NEEDED" -o out
    equal "$output $(./out)" ' used'
    equal "$(jq -r '.status, .findings[].library, .edits[].edit' log | xargs)" '0 libused.so remove -g'
    ASNEEDED_DRY_RUN=0 run -1 asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
}

@test "a flag is not repaired, and bad rules are only a warning" {
    calls used >main.c
    run -1 asneeded clang -flto=4 -c main.c
    equal "$(jq -r '.edits[].edit' log)" 'remove -flto=4'
    rules 'denny libcuda'
    run -0 asneeded clang -c main.c -o other.o
    has warning denny
    [[ -s other.o ]]
}

@test "the log tells what asneeded dropped from what the linker did" {
    unset ASNEEDED_DRY_RUN
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -lz -o out
    asneeded gcc "${ORDINARY[@]}" "$AS_NEEDED" -lz -o out
    equal "$(jq -r '.libraries[] | select(.fate == "dropped") | "\(.name):\(.by):\(.code)"' log | xargs)" \
        'libidle.so:asneeded:unused libz.so.1:linker:as-written libidle.so:linker:as-written libz.so.1:linker:as-written'
}

@test "an output that cannot be judged is logged as such" {
    rules 'deny libcuda'
    script cutting 'clang "$@" || exit; [[ $* != *" -o out" ]] || truncate -s 2000 out'
    run -0 asneeded ./cutting "${ORDINARY[@]}" -o out
    equal "$output" ''
    run -0 asneeded report log
    has 'cannot be judged: out is damaged'
    ASNEEDED_DRY_RUN=0 run -2 asneeded ./cutting "${ORDINARY[@]}" -o out
    equal "${#lines[@]} $(grep -c 'cannot be judged' log)" '1 2'
}
