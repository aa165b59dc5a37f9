#!/usr/bin/env bats
# Deferred libraries in check, diff and snapshot.
load ../helpers
load ../findings

verdicts() { of_findings '"\(.severity):\(.fault):\(.library)"' "$@"; }

# release DIR VERSION...: DIR/libv.so.1, with a function for each version.
release() {
    local name
    for name in "${@:2}"; do echo "V_$name { $name; };"; done >versions.map
    library "$1/libv.so.1" "$(for name in "${@:2}"; do says "$name"; done)" -Wl,--version-script=versions.map
}

# deferring FILE RULE: a program that calls a and b of new/libv.so.1, and looks for that in lib/.
deferring() {
    mkdir -p "$(dirname "$1")"
    echo "$2" >link.rules
    ASNEEDED_RULES=link.rules asneeded clang main.o new/libv.so.1 "-Wl,-rpath,$PWD/lib" -o "$1"
}

setup() {
    isolate "$BATS_TEST_TMPDIR"
    release new a b
    object main.o "$(calls a b)"
}

@test "an absent library with no fall-back is a warning, and each piece of advice ends it" {
    deferring app 'defer libv'
    run -127 ./app
    run -0 asneeded check app
    has 'warning: app defers libv.so.1, which is not found [missing' 'install it' '"else"' '"system"'
    equal "$(verdicts --rule 'system libv' app)" ''
    equal "$(verdicts --rule 'tolerate missing' app)" ''
    deferring spare 'defer libv else 0'
    equal "$(./spare && verdicts spare)" ''
    release lib a b
    ./app
    equal "$(verdicts --rule 'deny libv' --rule 'only libc' app)" ''
}

@test "a library that is too old is an error, and with a fall-back a warning" {
    release lib a
    deferring app 'defer libv'
    run -127 ./app
    equal "$(verdicts app) $(of_findings '.versions[]' app)" 'error:version:libv.so.1 V_b'
    deferring spare 'defer libv else 0'
    equal "$(verdicts spare)" warning:version:libv.so.1
    equal "$(verdicts --library-path new app spare)" ''
}

@test "max-version holds for the versions of a deferred library" {
    release lib a b
    echo 'V_1 { a; }; V_2 { b; };' >versions.map
    library new/libv.so.1 "$(says a) $(says b)" -Wl,--version-script=versions.map
    deferring app 'defer libv'
    equal "$(verdicts --library-path new --rule 'max-version V_1' app)" error:too-new:libv.so.1
    equal "$(verdicts --library-path new --rule 'max-version V_2' app)" ''
}

@test "what a deferred library brings is judged too" {
    deferring app 'defer libv'
    library gone/libgone.so ''
    library lib/libv.so.1 "$(says a) $(says b)" -Wl,--version-script=versions.map gone/libgone.so
    run -127 ./app
    run -0 asneeded check app
    has 'app defers libv.so.1, which needs libgone.so, which is not found' 'app -> libv.so.1 -> libgone.so'
    release lib a b
    "$ROOT/tests/tools/damage.py" misaligned lib/libv.so.1
    run -127 ./app
    equal "$(verdicts app)" error:unloadable:libv.so.1
}

@test "a library's deferred library is its user's too, unless it is the system's" {
    object mid.o "$(calls a | sed s/main/mid/)"
    echo 'defer libv' >link.rules
    ASNEEDED_RULES=link.rules asneeded clang -shared mid.o new/libv.so.1 -o libmid.so
    program app "$(calls mid)" -lmid "-Wl,-rpath,$PWD"
    run -127 ./app
    equal "$(of_findings '.chain[]' app)" 'app libmid.so libv.so.1'
    equal "$(verdicts --rule 'system libmid' app)" ''
}

# noted FILE JSON: a program with that dlopen note.
noted() {
    program "$1" "__attribute__((used, section(\".note.dlopen\"), aligned(4))) static const struct {
        unsigned owner_size, size, type; char owner[4], json[$((${#2} / 4 * 4 + 4))];
    } note = {4, $((${#2} + 1)), 0x407c0c0a, \"FDO\", \"${2//\"/\\\"}\"}; int main(void) {}"
}

@test "the notes of release 0.1.0 are judged, and those of other producers are not" {
    noted app '[{"soname":["libhard.so"],"priority":"recommended"},{"soname":["libsoft.so"],"priority":"suggested"}]'
    equal "$(verdicts app)" warning:missing:libhard.so
    noted other '[{"soname":["libhard.so"],"feature":"hard","priority":"recommended"}]'
    equal "$(verdicts other)" ''
    run -1 asneeded diff other app
    has '+ libhard.so (deferred)' '+ libsoft.so (deferred)'
}

@test "diff shows a library that becomes deferred, or needed, or goes" {
    program none/app 'int main(void) {}'
    deferring late/app 'defer libv'
    deferring early/app ''
    changes() { asneeded diff --format json "$@" | jq -c '.files[] | [.gained, .gained_deferred, .lost, .lost_deferred]'; }
    equal "$(changes none late)" '[["libv.so.1"],["libv.so.1"],[],null]'
    equal "$(changes late none)" '[[],null,["libv.so.1"],["libv.so.1"]]'
    run -1 asneeded diff late early
    has $'+ libv.so.1\n' '- libv.so.1 (deferred)'
    has_no V_b
}

@test "a snapshot of release 0.1.0 still passes the deferring program that it was taken of" {
    release lib a b
    deferring tree/app 'defer libv'
    printf '%s\n' '# Written by asneeded snapshot.' '' 'forbid uncovered  # a file that has no section below is new' \
        '' '[*/app]' 'only libc.so.6' >stored.rules
    equal "$(verdicts --rules stored.rules tree)" ''
    deferring tree/app ''
    equal "$(verdicts --rules stored.rules tree)" error:unlisted:libv.so.1
}

@test "a snapshot fails on a new deferred library, and on one that is needed again" {
    release lib a b
    program tree/app 'int main(void) {}'
    asneeded snapshot tree >before.rules
    deferring tree/app 'defer libv'
    equal "$(verdicts --rules before.rules tree)" error:unlisted-deferred:libv.so.1
    run -1 asneeded check --rules before.rules tree
    has 'add deferred:libv.so.1 to the "only" line'
    sed -i 's/^only .*/& deferred:libv.so.1/' before.rules
    asneeded snapshot tree | diff - before.rules
    equal "$(verdicts --rules before.rules tree)" ''
    deferring tree/app ''
    equal "$(verdicts --rules before.rules tree)" error:unlisted:libv.so.1
}

@test "tree says when a deferred library loads, what it must have, and whether it may be absent" {
    deferring app 'defer libv at start else 0'
    run -0 asneeded tree --format json app
    equal "$(jq -c '.files[0].deferred[] | [.name, .path, .at, .fallback, (.versions | sort)]' <<<"$output")" \
        '["libv.so.1",null,"start",true,["V_a","V_b"]]'
}
