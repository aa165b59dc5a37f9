#!/usr/bin/env bats
load ../helpers
load ../prefix

# A tree with two known faults, and known.json.
setup() {
    isolate "$BATS_TEST_TMPDIR"
    rules 'forbid undefined'
    lacking tree/lib/libold.so one two
    library gone/libgone.so "$(says gone)"
    program tree/bin/app "$(calls gone)" -Lgone -lgone
    save tree
}

save() { asneeded check --format json "$@" >known.json || (($? == 1)); }

# judged STATUS ARGUMENT...: sets `output` to the count of known findings and the files of the others.
judged() {
    run "-$1" asneeded check --format json --baseline known.json "${@:2}"
    output=$(jq -r '[.baselined // 0, .findings[].file] | join(" ")' <<<"$output")
}

@test "known findings are counted and do not fail, and a new one does" {
    run -1 asneeded check tree
    run -0 asneeded check --baseline known.json tree
    has '0 errors' '2 ' baseline
    has_no libold libgone
    lacking tree/lib/libnew.so one
    judged 1 tree
    equal "$output" '2 tree/lib/libnew.so'
}

@test "a baseline survives moving the tree, and naming it in another way" {
    save "$PWD/tree"
    mkdir far
    mv tree 'far/new name'
    for path in 'far/new name' "$PWD/far/new name/" './far//new name'; do
        judged 0 "$path"
        equal "$output" 2
    done
    judged 0 far/*/bin far/*/lib/libold.so
    equal "$output" 2
    cp known.json far/*/
    cd far/*/
    judged 0 .
    equal "$output" 2
    save .
    mv known.json ../..
    cd ../..
    judged 0 far/*
    equal "$output" 2
}

@test "a file of the same name elsewhere in the tree is not excused" {
    for copy in libold.so other/libold.so other/lib/libold.so; do
        cp -r tree moved
        install -D tree/lib/libold.so moved/$copy
        judged 1 moved
        equal "$output" "2 moved/$copy"
        # Nor when the known one has been mended.
        library moved/lib/libold.so "$(says mended)"
        judged 1 moved
        equal "$output" "1 moved/$copy"
        rm -r moved
    done
}

@test "a known finding with a new symbol is new, and one with fewer is not" {
    lacking tree/lib/libold.so two
    judged 0 tree
    equal "$output" 2
    lacking tree/lib/libold.so one three
    judged 1 tree
    equal "$output" '1 tree/lib/libold.so'
}

@test "another library, fault or run path entry in a known file is new" {
    rules 'rpath deny /bad*'
    program tree/bin/app "$(calls gone)" -Lgone -lgone -Wl,-rpath,/bad1
    save tree
    judged 0 tree
    equal "$output" 2
    judged 1 tree --rule 'deny libgone'
    equal "$output" '2 tree/bin/app'
    library gone/libother.so "$(says gone)"
    program tree/bin/app "$(calls gone)" -Lgone -lother -Wl,-rpath,/bad2
    judged 1 tree
    equal "$output" '0 tree/bin/app tree/bin/app'
}

@test "a finding about the tree as a whole survives its move too" {
    rules 'forbid unmatched' '[libnone]' 'deny libz'
    save tree
    mv tree moved
    judged 0 moved
    equal "$output" 2
}

@test "a baseline survives edits to the rules file" {
    rules '# a comment' '' 'forbid missing undefined'
    judged 0 tree
    equal "$output" 2
}

@test "names that are not UTF-8, or hold a line break, are recognised" {
    cp tree/lib/libold.so $'tree/lib/lib\xff\n"x.so'
    save tree
    judged 0 tree
    equal "$output" 3
}

@test "a baseline may be reformatted, saved on Windows, piped, or given in parts" {
    { printf '\xef\xbb\xbf' && jq . known.json | sed 's/$/\r/' && echo; } >saved.json
    run -0 asneeded check --baseline saved.json tree
    run -0 asneeded check --baseline <(cat known.json) tree
    jq '.findings |= .[:1]' known.json >first.json
    jq '.findings |= .[1:]' known.json >second.json
    run -1 asneeded check --baseline first.json tree
    run -0 asneeded check --baseline first.json --baseline second.json tree
}

@test "what version 0.1.0 printed is a baseline" {
    echo '{"version":1,"checked":1,"findings":[{"file":"/old/bin/app","fault":"missing","severity":"error",
"library":"libgone.so","chain":["/old/bin/app","libgone.so"],"symbols":[],"rule":"default.rules:3",
"message":"/old/bin/app needs libgone.so, which is not found"}]}' >known.json
    judged 1 tree
    equal "$output" '1 tree/lib/libold.so'
}

@test "a bad baseline is an error that names the file and the cause" {
    refused() {
        run -2 asneeded check --baseline bad.json tree
        has "the baseline bad.json " "$1"
    }
    refused 'No such file'
    : >bad.json && refused 'is empty'
    head -c 50 known.json >bad.json && refused 'ends before'
    echo '2 files checked' >bad.json && refused 'is not JSON'
    asneeded tree --format json tree/bin/app >bad.json && refused 'is not the output of'
    jq '.version = 2' known.json >bad.json && refused 'has version 2'
    jq '.findings[1] = 7' known.json >bad.json && refused 'finding 2'
}

@test "a file that cannot be judged fails even if it could not be before" {
    head -c 200 tree/lib/libold.so >tree/lib/libcut.so
    run -2 --separate-stderr asneeded check --format json tree
    echo "$output" >known.json
    run -2 asneeded check --baseline known.json tree
    has libcut.so
}

@test "a package's baseline holds in another prefix" {
    export PREFIX=$PWD/env
    two_packages
    for name in idle spare; do
        in_lib lib$name.so.1 "$(says idle)"
        record $name lib/lib$name.so.1
    done
    record top lib/libtop.so.1 idle "$FLOOR"
    save --package top
    mv env other
    PREFIX=$PWD/other
    judged 0 --package top
    equal "$output" 2
    record top lib/libtop.so.1 spare "$FLOOR"
    judged 0 --package top
    equal "$output" '1 top'
}

# versioned FILE NAME...: a library with each function NAME in a version V_NAME.
versioned() {
    local name
    for name in "${@:2}"; do echo "V_$name { $name; };"; done >versions.map
    library "$1" "$(for name in "${@:2}"; do says "$name"; done)" -Wl,--version-script=versions.map
}

@test "a library that lacks another version is new, and one that lacks fewer is not" {
    rules 'tolerate undefined'
    versioned new/libv.so old a b c
    versioned tree/lib/libv.so old
    needing() { program tree/bin/app "$(calls "$@")" -Lnew -lv "-Wl,-rpath,\$ORIGIN/../lib"; }
    needing a b
    save tree
    judged 0 tree
    equal "$output" 1
    needing b
    judged 0 tree
    equal "$output" 1
    needing a c
    run -1 tree/bin/app
    has "\`V_c' not found"
    judged 1 tree
    equal "$output" '0 tree/bin/app'
}

@test "a version that is too new is new, even if no symbol has it" {
    rules 'max-version GLIBC_2.17'
    local code='long getrandom(void *, long, int); int main(void) { return getrandom(0, 0, 0); }'
    program app "$code"
    save app
    program app 'int main(void) {}'
    judged 0 app
    program app "$code" -Wl,-z,pack-relative-relocs
    readelf -V app | grep -q GLIBC_ABI_DT_RELR
    judged 1 app
    equal "$output" '0 app'
}

@test "a known warning is new once it is an error, and a known error excuses a warning" {
    rules 'warn forbid undefined'
    save tree
    judged 0 tree
    equal "$output" 2
    rules 'forbid undefined'
    judged 1 tree
    equal "$output" '1 tree/lib/libold.so'
    save tree
    rules 'warn forbid undefined'
    judged 0 tree
    equal "$output" 2
}

@test "a warning does not use up the known error that an error needs" {
    rules 'tolerate undefined missing' 'warn require libz' 'require libz'
    save tree/bin/app
    equal "$(jq -r '[.findings[].severity] | join(" ")' known.json)" 'warning error'
    jq '.findings |= reverse' known.json >reversed.json
    run -0 asneeded check --baseline reversed.json tree/bin/app
    has '0 errors, 0 warnings'
    jq '.findings |= .[1:]' known.json >error.json
    run -0 asneeded check --baseline error.json tree/bin/app
    has '0 errors, 1 warning'
}

# every_kind: a tree with a finding of each kind that is not known by its library alone, and rules for it.
every_kind() {
    rules 'forbid undefined unmatched' 'max-version GLIBC_2.17' 'rpath deny /build' '[absent]' 'deny libz'
    versioned new/libv.so old a b c
    versioned tree/lib/libv.so old
    library tree/lib/libuser.so "$(calls "$@" | sed s/main/f/)" new/libv.so "-Wl,-rpath,\$ORIGIN:/build:here"
    library tree/lib/librandom.so 'long getrandom(void *, long, int); long f(void) { return getrandom(0, 0, 0); }'
}

@test "a baseline that the first release with baselines stored opens whole, and excuses nothing new" {
    every_kind a b
    cp "$FIXTURES/baselines/0.1.0.json" known.json
    judged 0 tree
    equal "$output" "$(jq '.findings | length' known.json)"
    every_kind a b c
    run -1 asneeded check --baseline known.json tree
    has 'that has V_a, V_b, V_c'
}

@test "a baseline holds versions as data, whatever its messages say" {
    every_kind a b
    save tree
    jq '(.findings[] | select(.versions) | .message) = "reworded"' known.json >reworded.json
    grep -q reworded reworded.json
    run -0 asneeded check --baseline reworded.json tree
}
