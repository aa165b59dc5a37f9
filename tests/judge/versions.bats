#!/usr/bin/env bats
# Symbol versions, with the real loader as the judge.
load ../helpers
load ../findings

CODE='void a(void) {} void b(void) {}'

setup() {
    isolate "$BATS_TEST_TMPDIR"
    echo 'CXX_3.4 { a; };' >old.map
    echo 'CXX_3.4 { a; }; CXX_3.4.30 { b; } CXX_3.4;' >new.map
    library old/libcxx.so.6 "$CODE" -Wl,--version-script=old.map
    library new/libcxx.so.6 "$CODE" -Wl,--version-script=new.map
}

@test "with no rules, a version that the library lacks is an error that names the library's file" {
    program app "$(calls b)" new/libcxx.so.6 "-Wl,-rpath,$PWD/old:$PWD/new"
    run -1 ./app
    has 'CXX_3.4.30'
    run -1 asneeded check app
    has 'needs a libcxx.so.6 that has CXX_3.4.30 [version' "$PWD/old/libcxx.so.6 (runpath), whose newest is CXX_3.4"
    asneeded check --rule 'tolerate version' app
    rm old/libcxx.so.6
    ./app
    asneeded check app
}

@test "a library's need counts too, with the copy that the program loaded first" {
    library libmid.so 'void b(void); void mid(void) { b(); }' new/libcxx.so.6 "-Wl,-rpath,$PWD/new"
    program app "$(calls mid a)" -lmid new/libcxx.so.6 "-Wl,-rpath,$PWD:$PWD/old"
    run -1 ./app
    asneeded check libmid.so
    run -1 asneeded check app
    has 'app loads libmid.so, which needs a libcxx.so.6 that has CXX_3.4.30'
}

@test "a library without versions passes if the loader only complains, and fails if it aborts" {
    program app "$(calls b)" new/libcxx.so.6 "-Wl,-rpath,$PWD/old"
    library old/libcxx.so.6 "$CODE $(says c)"
    run -0 ./app
    has 'no version information'
    asneeded check app
    library old/libcxx.so.6 "$CODE" -nostdlib
    # glibc 2.36 fails an assertion here, and glibc 2.41 only complains. check reports it on both.
    run ./app
    has 'no version information'
    [[ $(getconf GNU_LIBC_VERSION) != 'glibc 2.36' ]] || equal "$status" 127
    equal "$(findings app)" version:libcxx.so.6
}

@test "musl ignores versions" {
    export COMPILER=musl-gcc
    library old/libcxx.so.6 "$CODE" -Wl,--version-script=old.map
    library new/libcxx.so.6 "$CODE" -Wl,--version-script=new.map
    program app "$(calls b)" new/libcxx.so.6 "-Wl,-rpath,$PWD/old"
    ./app
    asneeded check app
}

@test "a version of a library that nothing loads is an error" {
    program app "$(calls b)" new/libcxx.so.6 "-Wl,-rpath,$PWD/new"
    asneeded check app
    patchelf --remove-needed libcxx.so.6 app
    run -127 ./app
    equal "$(findings app)" version:libcxx.so.6
}

@test "DT_RELR needs its version, which max-version takes for glibc 2.36" {
    code='void *p = &p; int main(void) {}'
    program marked "$code" -Wl,-z,pack-relative-relocs
    ./marked
    asneeded check --rule 'max-version GLIBC_2.36' marked
    run -1 asneeded check --rule 'max-version GLIBC_2.35' marked
    has GLIBC_ABI_DT_RELR
    program bare "$code" -fuse-ld=lld -Wl,--pack-dyn-relocs=relr
    run -127 ./bare
    run -1 asneeded check bare
    has 'DT_RELR without'
}

@test "max-version knows glibc's markers, and takes an unknown one for too new" {
    for marker in GLIBC_ABI_GNU2_TLS GLIBC_ABI_NOT_YET; do
        echo "$marker { a; };" >marker.map
        library libmarked.so "$CODE" -Wl,--version-script=marker.map
        program app "$(calls a)" -lmarked "-Wl,-rpath,$PWD"
        equal "$(findings --rule 'max-version GLIBC_2.40' app)" too-new:libmarked.so
        equal "$(findings --rule 'max-version GLIBCXX_3.4' app)" ''
    done
}

@test "too-new lists each symbol under its own library" {
    program app 'long getrandom(void *, unsigned long, unsigned);
        double exp(double); int main(int n, char **argv) { return exp(n) + getrandom(0, 0, 0); }' -lm
    equal "$(of_findings '"\(.library)=\(.symbols | map(sub("@.*"; "")) | join(","))"' --rule 'max-version GLIBC_2.17' app | xargs -n1 | sort | xargs)" \
        'libc.so.6=__libc_start_main,getrandom libm.so.6=exp'
}

@test "an absent system library hides only what it could explain" {
    library gone/libcuda.so.1 "$(says cu)"
    program app "$(calls cu b)" gone/libcuda.so.1 new/libcxx.so.6 "-Wl,-rpath,$PWD/new:$PWD"
    rules 'system libcuda' 'forbid undefined'
    equal "$(findings app)" ''
    library new/libcxx.so.6 'void a(void) {}' -Wl,--version-script=new.map
    run -127 env LD_LIBRARY_PATH=gone ./app
    equal "$(of_findings '"\(.severity):\(.symbols[])"' app)" error:b@CXX_3.4.30
    cp old/libcxx.so.6 new
    equal "$(findings --rule 'tolerate undefined' app)" version:libcxx.so.6
    library libloose.so 'void lacking(void); void loose(void) { lacking(); }'
    program app "$(calls cu loose)" gone/libcuda.so.1 -lloose "-Wl,-rpath,$PWD,--allow-shlib-undefined"
    run -0 asneeded check app
    has 'warning: app loads libloose.so' 'libcuda.so.1 is absent here'
}

@test "why names the symbols of a missing library where their versions show them" {
    program app "$(calls b)" new/libcxx.so.6
    run -0 asneeded why app libcxx
    has 'it is not found' 'app uses b@CXX_3.4.30'
    library gone/libplain.so "$CODE"
    program app "$(calls b)" -Lgone -lplain
    run -0 asneeded why app libplain
    has 'what uses it is unknown'
}

@test "symbols and versions are read in each class and byte order" {
    echo 'V_1 { a; };' >1.map
    echo 'V_1 { a; }; V_2 { b; };' >2.map
    for machine in powerpc64 powerpc i386; do
        cross=("--target=$machine-linux-gnu" -nostdlib -fuse-ld=lld)
        library new/libv.so 'void a(void) {} void b(void) {}' "${cross[@]}" -Wl,--version-script=2.map
        library root/lib/libv.so 'void a(void) {}' "${cross[@]}" -Wl,--version-script=1.map
        library root/lib/libuser.so "$(calls a b | sed s/main/f/)" "${cross[@]}" new/libv.so
        readelf -W --dyn-syms root/lib/libuser.so | grep -q 'UND b@V_2'
        run -1 asneeded check --sysroot root --rule 'forbid undefined' root/lib/libuser.so
        has 'needs a libv.so that has V_2' 'whose newest is V_1' 'refers to b@V_2, which'
    done
}
