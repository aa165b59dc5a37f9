#!/usr/bin/env bats
# tests/tools/rebuild.py, on a Debian package of our own.
load ../helpers

# A program that calls libz, a copy with an unused libm before --as-needed, and a test that runs $CHECK.
setup() {
    isolate "$BATS_TEST_TMPDIR"
    mkdir -p tiny/debian
    printf '%s\n' 'tiny (1.0) unstable; urgency=low' '' '  * A test.' '' \
        ' -- asneeded <tests@example.org>  Mon, 01 Jan 2024 00:00:00 +0000' >tiny/debian/changelog
    printf '%s\n' 'Source: tiny' 'Section: misc' 'Priority: optional' 'Maintainer: asneeded <tests@example.org>' \
        'Rules-Requires-Root: no' '' 'Package: tiny' 'Architecture: any' 'Description: a test' >tiny/debian/control
    echo 'char *zlibVersion(void); int main(void) { return !zlibVersion(); }' >tiny/main.c
    script tiny/debian/rules "$(
        cat <<'END'
[[ $1 == binary* ]] || exit 0
mkdir -p debian/tmp/DEBIAN && cd debian/tmp || exit
$CC ../../main.c -lz -o app
$CC ../../main.c -lz -lm -Wl,--as-needed -o late
date +%N >date
eval "${ALSO:-}"
if [[ $DEB_BUILD_OPTIONS != *nocheck* ]]; then
    ./app && echo 'PASS: runs'
    [[ $(ip -brief link | cut -d' ' -f1) == lo ]] && echo 'PASS: loopback'
    eval "${CHECK:-true}" && echo 'PASS: check' || echo 'FAIL: check'
fi
cd ../.. && dpkg-gencontrol && dpkg-deb --build debian/tmp ..
END
    )"
    rules 'defer libz'
}

rebuild() { python3 -B "$ROOT/tests/tools/rebuild.py" --work work "$@" ./tiny:clang; }

@test "with no rules, files are the same but for a date and a dropped library, and plain builds are kept" {
    run -0 rebuild
    equal "${lines[-1]}" '| tiny 1.0 | clang | 3 | 2 | 1 | 1 | 2 | 2 |'
    rm work/tiny-clang/plain*.txt
    run -0 rebuild
    [[ ! -e work/tiny-clang/plain.txt ]]
}

@test "a file that shows the wrapper, and a link that passes it by, are reported" {
    # shellcheck disable=SC2016
    ALSO='echo "${ASNEEDED_LOG:-}" >trace; ASNEEDED_DISABLE=1 clang ../../main.c -lz -O1 -Wl,-z,now -o hidden' run -1 rebuild
    has 'tiny: trace differs' 'tiny: the log has no link of hidden'
    has_no 'hidden differs' 'link of app'
}

@test "under rules, the package's tests must end as they do plainly" {
    run -0 rebuild --tests --rules asneeded.rules
    equal "${lines[-1]}" '| tiny 1.0 | clang | 3 | 3 | 2 | 2 | 0 | 2 | 2 |'
    rm -r work
    CHECK='readelf -d app | grep -q libz' run -1 rebuild --tests --rules asneeded.rules
    has "test check: ['PASS'] plainly, ['FAIL'] in ours"
}

@test "the results of CTest, meson and curl's harness are read" {
    printf '%s\n' '1/2 Test #1: one ....   Passed    0.01 sec' '2/2 Test #2: two ....***Failed    0.01 sec' \
        ' 1/2 suite / three     OK      0.01s' ' 2/2 suite / four      FAIL    0.01s   exit status 1' \
        'test 0005...[fails]' ' 5: stdout FAILED:' 'test 0006...[passes]' Killed '--p--- OK (6 out of 7)' \
        'test 0007...Killed' '[passes]' '--p--- OK (7 out of 7)' >results
    ALSO="cat $PWD/results" run -0 rebuild --tests --plain-only
    equal "$(jq -r '.tests | to_entries[] | .key + "=" + .value[]' work/tiny-clang/plain-tests.json | tail -7 | xargs)" \
        'one=Passed two=Failed suite / three=OK suite / four=FAIL 0005=FAIL 0006=OK 0007=OK'
}

@test "a package that does not build plainly is an error, and is not kept" {
    ALSO='exit 1' run -1 rebuild
    has 'the plain build fails' plain.txt
    run -0 rebuild
}
