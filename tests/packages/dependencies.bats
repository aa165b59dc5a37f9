#!/usr/bin/env bats
# The forms that a conda package's dependencies take, and edits that must not undo each other.
load ../helpers
load ../prefix
load ../findings

setup() {
    isolate "$BATS_TEST_TMPDIR"
    export PREFIX=$PWD/env
    unset CONDA_PREFIX
}

verdicts() { of_findings '"\(.severity):\(.fault)"' --package "$@"; }

@test "a dependency in brackets pins, and sets a floor, as one with spaces does" {
    two_packages
    in_bin app 'void base(void); long getrandom(void *, long, int); int main(void) { base(); getrandom(0, 0, 0); }' -l:libbase.so.1
    record app bin/app 'wrapper[version=">=1"]' "$FLOOR"
    record wrapper share/doc 'base[version=">=1"]'
    equal "$(verdicts app)" error:undeclared
    record wrapper share/doc 'base[version="==1.0", build=h0]'
    equal "$(verdicts app)" ''
    record app bin/app base '__glibc[build_number=0,version=2.17]'
    equal "$(verdicts app)" error:too-new
    record app bin/app base '__glibc[version=">=2.17"]' '__glibc[version=">=2.36",when="__cuda"]'
    equal "$(verdicts app)" error:too-new
}

@test "a dependency with a condition is not one to install first" {
    library gone/libgone.so ''
    in_bin app 'int main(void) {}' gone/libgone.so
    record app bin/app "$FLOOR" 'pywin32[when="__win"]'
    run -1 asneeded check --package app
    has_no pywin32
}

@test "a package in extra_depends is optional" {
    two_packages
    record top lib/libtop.so.1 "$FLOOR"
    amend top '.extra_depends = {docs: ["sphinx"], fast: ["base >=1"]}'
    equal "$(verdicts top)" warning:undeclared
    amend top '.extra_depends = ["base"]'
    run -2 asneeded check --package top
    has top-1.0-0.json extra_depends
}

@test "libcrypt and libnsl are not glibc's" {
    in_bin app 'int main(void) {}' -l:libcrypt.so.1
    record app bin/app "$FLOOR"
    run -1 asneeded check --package app
    equal "$(edit_for outside)" "add libxcrypt1 to the recipe's run requirements"
    in_lib libcrypt.so.1 ''
    in_lib libnsl.so.1 ''
    in_bin app 'int main(void) {}' -l:libcrypt.so.1 -l:libnsl.so.1
    record libxcrypt1 lib/libcrypt.so.1
    record libnsl lib/libnsl.so.1
    equal "$(verdicts app)" 'error:undeclared error:undeclared'
    record app bin/app "$FLOOR" libxcrypt1 libnsl
    equal "$(verdicts app)" ''
}

@test "under a floor, a forgotten -ldl is a fault on any machine" {
    library old/libc.so.6 '' -nostdlib
    code='void dlopen(void); void f(void) { dlopen(); }'
    in_lib libuser.so "$code" -nostdlib old/libc.so.6
    record user lib/libuser.so '__glibc >=2.17'
    run -1 asneeded check --package user
    equal "$(edit_for undefined)" 'link it with -ldl'
    in_lib libuser.so "$code" -nostdlib old/libc.so.6 -l:libdl.so.2
    equal "$(verdicts user)" ''
}

@test "a dependency that the advice says to link with is not surplus" {
    two_packages
    code='void base(void); void f(void) { base(); }'
    in_lib libuser.so "$code"
    record user lib/libuser.so base top "$FLOOR"
    run -1 asneeded check --package user
    has 'link it with -lbase' 'take top out'
    has_no 'take base out'
    in_lib libuser.so "$code" -l:libbase.so.1
    record user lib/libuser.so base "$FLOOR"
    equal "$(verdicts user)" ''
}

@test "the advice is never to link with a library that needs this one" {
    in_lib liblow.so 'void high(void); void low(void) { high(); }'
    in_lib libhigh.so "$(says high)" -llow
    record low lib/liblow.so "$FLOOR"
    record high lib/libhigh.so low "$FLOOR"
    run -1 asneeded check --package low
    has_no -lhigh
}

@test "a deferred library with no fall-back must be declared, and in the prefix" {
    two_packages
    object main.o "$(calls base)"
    mkdir env/bin
    link() {
        echo "$1" >link.rules
        ASNEEDED_RULES=link.rules asneeded clang main.o -Lenv/lib -l:libbase.so.1 "-Wl,-rpath,\$ORIGIN/../lib" -o env/bin/app
    }
    link 'defer libbase else 0'
    record app bin/app "$FLOOR"
    equal "$(verdicts app)" ''
    link 'defer libbase'
    run -0 asneeded check --package app
    has 'warning:' 'defers libbase.so.1 from base, which app does not depend on'
    equal "$(edit_for undeclared)" "add base to the recipe's run requirements"
    record app bin/app base "$FLOOR"
    equal "$(verdicts app)" ''
    record app bin/app "$FLOOR"
    mkdir machine
    mv env/lib/libbase.so.1 env/conda-meta/base-* machine
    equal "$(verdicts app) $(verdicts app --library-path machine)" 'warning:missing warning:undeclared'
}

@test "a run path into the build is mended by the printed edit" {
    in_bin app 'int main(void) {}' -Wl,-rpath,/tmp/conda-bld/app_1/work/lib:lib
    record app bin/app "$FLOOR"
    run -1 asneeded check --package app
    equal "$(edit_for rpath)" "link it without that -rpath in the recipe's build script"
    equal "$(edit_for unsafe-rpath)" "$(edit_for rpath)"
    in_bin app 'int main(void) {}'
    equal "$(verdicts app)" ''
}

@test "a dependency that is too old is mended by the one that the package was built with" {
    echo 'V1 { a; };' >old.map
    echo 'V1 { a; }; V2 { b; };' >new.map
    release() { in_lib libv.so.1 "$(says a) $(says b)" "-Wl,--version-script=$1.map"; }
    release new
    in_bin app "$(calls b)" -l:libv.so.1
    record v lib/libv.so.1
    record app bin/app v "$FLOOR"
    release old
    run -1 asneeded check --package app
    equal "$(edit_for version)" "in the recipe's run requirements, ask for at least the v that this was built with"
    release new
    equal "$(verdicts app)" ''
}
