#!/usr/bin/env bats
# Files that one release of a loader accepts, and another refuses or crashes in.
load ../helpers
load ../findings
load ../archives

TABLE='static int a, *p[] = {&a, &a, &a}; int **q = p; int f(void) { return *q[2]; }'

@test "a segment that does not keep to its p_align fails for a target before glibc 2.35" {
    library w/libx.so 'int v = 1;' -fuse-ld=bfd
    equal "$(findings --rule 'max-version GLIBC_2.17' w)" ''
    "$ROOT/tests/tools/damage.py" overaligned w/libx.so
    /lib64/ld-linux-x86-64.so.2 --list w/libx.so
    equal "$(findings w)$(findings --rule 'max-version GLIBC_2.35' w)" ''
    equal "$(findings --rule 'max-version GLIBC_2.34' w)" unloadable:null
    wheel manylinux_2_28_x86_64
    equal "$(findings "$WHEEL")" unloadable:null
}

@test "DT_RELR fails for a target before glibc 2.36, also in a library that needs no libc" {
    library libx.so "$TABLE" -nostdlib -fuse-ld=bfd -Wl,-z,pack-relative-relocs
    readelf -d libx.so | grep RELR
    equal "$(findings libx.so)$(findings --rule 'max-version GLIBC_2.36' libx.so)" ''
    run -1 asneeded check --rule 'max-version GLIBC_2.28' libx.so
    has 'glibc ignores before 2.36' 'without -z pack-relative-relocs'
    library libx.so "$TABLE" -nostdlib -fuse-ld=bfd
    equal "$(findings --rule 'max-version GLIBC_2.28' libx.so)" ''
}

@test "DT_RELR fails with a musl that crashes on it, and in a wheel whose tag allows such a musl" {
    export COMPILER=musl-gcc
    library w/libx.so "$TABLE"
    program app 'int f(void); int main(void) { return f(); }' w/libx.so "-Wl,-rpath,$PWD/w"
    wheel musllinux_1_2_x86_64
    equal "$(./app && findings app "$WHEEL")" ''
    library w/libx.so "$TABLE" -Wl,-z,pack-relative-relocs
    expected=unloadable:libx.so
    ! ./app || expected=
    equal "$(findings app)" "$expected"
    wheel musllinux_1_2_x86_64
    equal "$(findings "$WHEEL")" unloadable:null
}

@test "a copy of a protected variable, or an address for a protected function, is as bad as glibc finds it" {
    export COMPILER=gcc
    code='int v; void f(void) {}'
    verdict() { of_findings '.severity, .symbols[]' app; }
    for pair in 'v:extern int v; int main(void) { return v; }' \
        'f:void f(void); void (*volatile p)(void); int main(void) { p = f; p(); }'; do
        library libx.so "$code"
        program app "${pair#*:}" -fno-pic -no-pie -lx "-Wl,-rpath,$PWD"
        equal "$(./app 2>&1 && verdict)" ''
        library libx.so "$code" -fvisibility=protected -mno-direct-extern-access
        run -127 ./app
        equal "$(verdict)" "error ${pair%%:*}"
        run -1 asneeded check app
        has 'compile the program with -fPIC'
        program app "${pair#*:}" -fPIC -lx "-Wl,-rpath,$PWD"
        equal "$(./app 2>&1 && verdict)" ''
    done
    library libx.so "$code"
    program app 'extern int v; int main(void) { return v; }' -fno-pic -no-pie -lx "-Wl,-rpath,$PWD"
    library libx.so "$code" -fvisibility=protected
    run -0 ./app
    has 'warning: copy relocation'
    equal "$(verdict)" 'warning v'
}
