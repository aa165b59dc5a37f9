#!/usr/bin/env bats
# asneeded report.

load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
    export ASNEEDED_LOG=$PWD/log
}

# Of the last `run`, with paths from the working directory.
json() { jq -c "$1" <<<"${output//"$PWD/"/}"; }

@test "it names what asneeded dropped, and not what the linker dropped itself" {
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o two
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o one
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o one
    asneeded clang -Wl,--as-needed "${ORDINARY[@]}" -o by-linker
    lacks one libidle
    lacks by-linker libidle
    run -0 asneeded report --format json log
    equal "$(json '[.version, .links, .probes, .repeated, .dropped]')" \
        '[1,4,0,0,[{"library":"libidle.so","outputs":["one","two"]}]]'
    run -0 asneeded report log
    has '4 links' $'Dropped:\n  libidle.so\n    one, two' 'Processor time'
}

@test "a library that stays unused comes with its reason, and one that is used is left out" {
    rules 'keep libidle'
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    needs out libidle
    run -0 asneeded report --format json log
    equal "$(json '[.kept[] | select(.library != "libc.so.6") | .library, .outputs]')" '["libidle.so",["out"]]'
    [[ $(json '.kept[].reason') == *asneeded.rules:1* ]]
    run -0 asneeded report log
    has 'No library was dropped'
}

@test "a deferred library is told apart from a dropped one" {
    rules 'defer libused'
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    lacks out libused
    equal "$(./out)" used
    run -0 asneeded report --format json log
    equal "$(json '[.deferred, .dropped[].library]')" '[[{"library":"libused.so","outputs":["out"]}],"libidle.so"]'
    run -0 asneeded report log
    has $'Deferred:\n  libused.so'
}

@test "probes are counted apart, and what they drop or lose is not" {
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -flto=4 -o conftest
    run -0 asneeded report --format json log
    equal "$(json '[.links, .probes, .dropped, .lto_lost]')" '[0,1,[],[]]'
}

@test "LTO is lost only where no flag for it is left" {
    calls >a.c
    asneeded clang -c a.c -flto=4 -o lost.o
    asneeded clang -c a.c -flto=4 -flto -o kept.o
    readelf -h lost.o >/dev/null
    equal "$(head -c 2 kept.o)" BC
    run -0 asneeded report --format json log
    equal "$(json '[.links, (.lto_lost[] | .flag, .outputs)]')" '[0,"-flto=4",["lost.o"]]'
    run -0 asneeded report log
    has 'LTO was lost' 'does not support it'
}

@test "findings and failed links are told, and do not fail the report" {
    rules 'deny libused' 'warn deny libidle'
    run -1 asneeded clang "${ORDINARY[@]}" -o out
    run -1 asneeded clang "${ORDINARY[@]}" -o out
    run -1 asneeded clang main.o "$AS_NEEDED" -lm -o unresolved
    run -0 asneeded report --format json log
    equal "$(json '[.findings[] | [.file, .fault, .severity, .library]]')" \
        '[["out","denied","error","libused.so"],["out","denied","warning","libidle.so"]]'
    (($(json .failed) >= 1))
    run -0 asneeded report log
    has Findings 'error: ' 'warning: ' '[denied, '
}

@test "a link that a rule rejects leaves no output, so nothing was dropped from it, deferred or kept" {
    library libspare.so "$(says spare)"
    rules 'defer libused' 'keep libspare' '[rejected]' 'deny libspare'
    asneeded clang "${ORDINARY[@]}" -lspare "$AS_NEEDED" -o accepted
    run -1 asneeded clang "${ORDINARY[@]}" -lspare "$AS_NEEDED" -o rejected
    [[ ! -e rejected ]]
    run -0 asneeded report --format json log
    equal "$(json '[.dropped, .deferred, .kept | map(.outputs[]) | unique]')" '[["accepted"],["accepted"],["accepted"]]'
    equal "$(json '[.links, .failed, .findings[].file]')" '[2,1,"rejected"]'
}

@test "of a dry run it says what would have happened" {
    export ASNEEDED_DRY_RUN=1
    rules 'deny libused'
    calls >a.c
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    needs out libidle
    run -1 asneeded clang -c a.c -flto=4 -o lost.o
    asneeded clang -c a.c -flto=4 -flto -o kept.o
    run -0 asneeded report --format json log
    equal "$(json '[.dry_runs, .dropped[].library, .findings[].fault, .lto_lost[].outputs]')" \
        '[1,"libidle.so","denied",["lost.o"]]'
    run -0 asneeded report log
    has 'This was a dry run' 'Would be dropped' 'LTO would be lost'
}

@test "the wrapper's warnings are gathered, and so are the links that it repeated" {
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o once
    rules 'strip -lused'
    spy_on_linkers
    run -0 asneeded clang -Bspy "${ORDINARY[@]}" -o again
    has 'works only as given'
    equal "$(links)" 2
    run -0 asneeded report --format json log
    equal "$(json '[.links, .repeated, .repeats[].outputs, .warnings[].outputs]')" '[2,1,["again"],["again"]]'
    [[ $(json '.warnings[].message') == *'works only as given'* ]]
    run -0 asneeded report log
    has '1 repeated' 'Linked more than once' Warnings
}

@test "a log of version 0.1.0 gives the same answers" {
    run -0 asneeded report --format json "$FIXTURES/logs/0.1.0.jsonl"
    equal "$(json '[.links, .probes, .repeated, .failed]')" '[6,1,1,0]'
    equal "$(json .dropped)" '[{"library":"libidle.so","outputs":["/build/dropped","/build/twice"]}]'
    equal "$(json '[.kept[] | .library, .outputs]')" '["libidle.so",["/build/kept"]]'
    equal "$(json '[.lto_lost[].outputs, .repeats[].outputs, .findings[].file]')" \
        '[["/build/a.o"],["/build/again"],"/build/denied"]'
}

@test "a log that is cut off at any byte is read up to there, with a warning" {
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o 'ünï "code"'
    local size cut
    size=$(wc -c <log)
    for ((cut = 1; cut < size - 1; cut += cut < 16 ? 1 : 7)); do
        cat log <(head -c "$cut" log) >short
        asneeded report --format json short 2>>warnings
    done >reports
    equal "$(jq -c '[.links, .cut_off]' reports | sort -u)" '[1,1]'
    equal "$(sort -u warnings)" 'asneeded: warning: short:2: the line is cut off, and is left out'
}

@test "what the wrapper appends after a line that was cut off is read" {
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o first
    truncate -s -30 log
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o second
    run -0 --separate-stderr asneeded report --format json log
    equal "$(json '[.cut_off, .dropped[].outputs]')" '[1,["second"]]'
}

@test "several logs, a pipe, and a log that an editor has saved are all read" {
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    printf '\xef\xbb\xbf%s\r\n\r\n' "$(<log)" >saved
    : >empty
    run -0 asneeded report --format json log <(cat log) saved empty
    equal "$(json '[.links, .cut_off]')" '[3,0]'
}

@test "a file that is no log is one error that names it, and the rest is reported" {
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    seq 1000 >numbers
    run -2 asneeded report numbers
    has numbers:1: '1000 lines'
    equal "${#lines[@]}" 1
    run -2 asneeded report log absent .
    has 'absent cannot be read' '. cannot be read: Is a directory' libidle.so
    run -2 asneeded report <(sed 's/"version":1/"version":2/' log)
    has 'has version 2'
    run -2 asneeded report <(asneeded check --format json out)
    has 'is not a record'
}

@test "long JSON is whole, and a failure to write it is an error" {
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    jq -c '.output = "out\(range(5000))"' log >long
    asneeded report --format json long >report.json
    equal "$(jq '.dropped[0].outputs | length' report.json)" 5000
    run -2 bash -c 'asneeded report --format json long >/dev/full'
    has 'cannot write the output'
}

@test "a line past the limit is refused at once, and what came before it is reported" {
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    run -2 capped 400 asneeded report <(cat log /dev/zero)
    has ':2: the line is past the limit of 64 MiB' libidle.so
}

@test "a link that defers says why it ran twice" {
    rules 'defer libused'
    asneeded clang "${ORDINARY[@]}" -o out
    run -0 asneeded report log
    has $'Linked more than once:\n  "defer" links once'
}

@test "a defer that no link of the build matched is listed, from whichever directory it was read" {
    rules 'defer libused' 'defer libnowhere' '[absent]' 'defer libidle'
    asneeded clang "${ORDINARY[@]}" -o out
    mkdir sub
    (cd sub && calls | asneeded clang -x c - -o plain)
    run -0 asneeded report --format json log
    equal "$(json .idle_defers)" '["asneeded.rules:2","asneeded.rules:4"]'
    run -0 asneeded report log
    has $'this "defer" names:\n'"  $PWD/asneeded.rules:2"
}
