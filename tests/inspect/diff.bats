#!/usr/bin/env bats
# asneeded diff.

load ../helpers

# Nothing is needed but what FLAGS name.
bare() { library "$1" "${2:-}" -nostdlib "${@:3}"; }

setup() {
    isolate "$BATS_TEST_TMPDIR"
    bare liba.so
    bare libb.so
}

# Of the last `run`.
json() { jq -c "$1" <<<"$output"; }

@test "two files differ in the entries that were gained and lost" {
    bare old.so '' -la
    bare new.so '' -lb
    run -1 asneeded diff old.so new.so
    equal "$output" $'old.so -> new.so\n  + libb.so\n  - liba.so\n1 file compared: 1 differs'
    run -1 asneeded diff --format json old.so new.so
    equal "$(json '[.version, (.files[] | .file, .gained, .lost)]')" '[1,"new.so",["libb.so"],["liba.so"]]'
}

@test "other code, or another order of the same entries, is no difference" {
    bare old.so 'int one;' -la -lb
    bare new.so 'int two;' -lb -la
    run -0 asneeded diff old.so new.so
    equal "$output" '1 file compared: 0 differ'
    run -0 asneeded diff --format json old.so new.so
    equal "$(json .files)" '[]'
}

@test "a run path that changes, or only changes its tag, is a difference" {
    bare old.so '' -Wl,-rpath,/one,--enable-new-dtags
    bare moved.so '' -Wl,-rpath,/two,--enable-new-dtags
    bare tagged.so '' -Wl,-rpath,/one,--disable-new-dtags
    run -1 asneeded diff old.so moved.so
    has 'RUNPATH: /one -> /two'
    run -1 asneeded diff --format json old.so tagged.so
    equal "$(json '.files[] | [.rpath, .runpath]')" '[{"old":null,"new":"/one"},{"old":"/one","new":null}]'
}

@test "only the newest symbol version of each family counts, and 1.10 is newer than 1.9" {
    echo 'V_1.2 { f2; }; V_1.9 { f9; }; V_1.10 { f10; }; W_1 { w; };' >map
    bare libv.so 'void f2() {} void f9() {} void f10() {} void w() {}' -Wl,--version-script=map
    bare old.so "$(calls f9)" -lv
    bare same.so "$(calls f2 f9)" -lv
    bare new.so "$(calls f10 f9 w)" -lv
    run -0 asneeded diff old.so same.so
    run -1 asneeded diff old.so new.so
    has 'newest version: V_1.9 -> V_1.10' 'newest version: (none) -> W_1'
    run -1 asneeded diff --format json new.so old.so
    equal "$(json '.files[].versions')" '[{"old":"V_1.10","new":"V_1.9"},{"old":"W_1","new":null}]'
}

@test "in trees a library is paired with its next version" {
    local pair
    for pair in libz.so.1.2:libz.so.1.3 libup.so.9:libup.so.10 libbfd-2.40.so:libbfd-2.41.so \
        python3.11/m.cpython-311-x86_64.so:python3.12/m.cpython-312-x86_64.so same.so:same.so; do
        bare "old/lib/${pair%:*}" '' -la
        bare "new/lib/${pair#*:}" '' -la
    done
    ln -s libz.so.1.2 old/lib/libz.so.1
    ln -s libz.so.1.3 new/lib/libz.so.1
    echo text >new/README
    object new/lib/start.o ''
    run -0 asneeded diff old new/
    equal "$output" '5 files compared: 0 differ'
    bare new/lib/libup.so.10 '' -la -lb
    run -1 asneeded diff old new
    equal "$output" $'lib/libup.so.9 -> lib/libup.so.10\n  + libb.so\n5 files compared: 1 differs'
}

@test "of two next versions, the one with the same SONAME is the partner" {
    clang -shared -nostdlib -x c /dev/null -L. -la -Wl,-soname,libx.so.1 -o libx
    mkdir old new
    cp libx old/libx.so.1.0
    cp libx new/libx.so.1.1
    bare new/libx.so.2.0 '' -lb
    run -1 asneeded diff --format json old new
    equal "$(json '[.files[] | .file, .status, .gained]')" '["libx.so.2.0","added",["libb.so"]]'
}

@test "a file without a partner is added or removed, and a number in a name is no version" {
    bare old/plugin1.so '' -la
    bare new/plugin2.so '' -la
    run -1 asneeded diff old new
    has $'plugin1.so (removed)\n  - liba.so' $'plugin2.so (added)\n  + liba.so'
}

@test "a program that has become static has lost its libraries" {
    program old/app "$(calls)"
    program new/app "$(calls)" -static
    run -1 asneeded diff --format json old new
    equal "$(json '[.files[] | .status, .lost]')" '["changed",["libc.so.6"]]'
}

@test "a damaged file is an error and not a difference, and the rest is compared" {
    bare old/libx.so '' -la
    bare old/liby.so '' -la
    bare new/liby.so '' -lb
    head -c 200 old/libx.so >new/libx.so
    run -2 --separate-stderr asneeded diff --format json old new
    equal "$(json '[.files[].file, (.errors | length)]')" '["liby.so",1]'
    [[ $(json .errors) == *new/libx.so* ]]
}

@test "a path that is missing, is text, or is not of the other's kind is an error" {
    mkdir tree
    echo text >notes
    run -2 asneeded diff liba.so absent
    equal "$output" 'asneeded: error: absent cannot be read: No such file or directory'
    run -2 asneeded diff liba.so notes
    has notes
    run -2 asneeded diff liba.so tree
    has 'only one is a directory'
    run -2 asneeded diff liba.so
}

@test "package archives are not passed over in silence" {
    mkdir old new
    tar -cjf old/pkg-1.tar.bz2 liba.so
    tar -cjf new/pkg-2.tar.bz2 libb.so
    run -0 asneeded diff old new
    has '2 not judged'
    run -0 asneeded diff --format json old new
    equal "$(json .not_judged)" '["old/pkg-1.tar.bz2","new/pkg-2.tar.bz2"]'
}
