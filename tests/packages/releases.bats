#!/usr/bin/env bats
# A package is judged on its user's machine, and a .deb by its control file.
# shellcheck disable=SC2016
load ../helpers
load ../findings
load ../archives

verdicts() { of_findings '"\(.severity):\(.fault):\(.library)"' "$@"; }

# bats test_tags=tools
@test "a library that is found only in the build directory is a warning, and each piece of advice ends it" {
    library build/libown.so.1 "$(says own)"
    # each EXPECTED [OPTION...]
    each() {
        deb app
        rpm app
        tar -C app -czf app.tar.gz usr
        for operand in app.deb app.rpm app.tar.gz --destdir=app; do
            equal "$operand $(verdicts "${@:2}" $operand)" "$operand $1"
        done
    }
    program app/usr/bin/app "$(calls own)" build/libown.so.1 "-Wl,-rpath,$PWD/build"
    app/usr/bin/app
    equal "$(verdicts app)" ''
    each warning:outside:libown.so.1
    each '' --rule 'system libown'
    program app/usr/bin/app "$(calls own)" build/libown.so.1 '-Wl,-rpath,$ORIGIN/../lib/app'
    mkdir -p app/usr/lib/app
    ln -s "$PWD/build/libown.so.1" app/usr/lib/app
    each warning:outside:libown.so.1
    cp --remove-destination build/libown.so.1 app/usr/lib/app
    each ''
}

@test "an absolute path is fine if it leads into a package, or if the library is found without it too" {
    mkdir build
    cp /lib/x86_64-linux-gnu/libz.so.1 build
    program app/usr/bin/spare 'int main(void) {}' -lz "-Wl,-rpath,$PWD/build"
    program app/usr/bin/gconv 'int main(void) {}' -L/usr/lib/x86_64-linux-gnu/gconv -lJIS -Wl,-rpath,/usr/lib/x86_64-linux-gnu/gconv
    library app/opt/app/libown.so.1 ''
    program app/usr/bin/own 'int main(void) {}' app/opt/app/libown.so.1 -Wl,-rpath,/opt/app
    equal "$(verdicts --destdir app)" ''
    clang -shared -xc /dev/null -o build/libnameless.so
    program app/usr/bin/path 'int main(void) {}' "$PWD/build/libnameless.so"
    equal "$(verdicts --destdir app)" "warning:outside:$PWD/build/libnameless.so"
}

@test "the builder's own copy of the loader is a warning, and no rule excuses one that is missing" {
    loader=$PWD/store/ld-linux-x86-64.so.2
    install -D /lib64/ld-linux-x86-64.so.2 "$loader"
    program app/usr/bin/app 'int main(void) {}' "-Wl,--dynamic-linker=$loader"
    equal "$(verdicts --rule 'include glibc' --destdir app)" "warning:outside:$loader"
    rm -r store
    run -127 app/usr/bin/app
    run -1 asneeded check --rule 'include glibc' app/usr/bin/app
    has "needs $loader, which is not found" 'without its --dynamic-linker flag'
    program app/usr/bin/app 'int main(void) {}'
    equal "$(verdicts --rule 'include glibc' --destdir app)" ''
}

@test "a .deb is held to its bound on libc6, and not to this machine's glibc" {
    library app/usr/lib/librandom.so.1 'long getrandom(void *, long, int); long f(void) { return getrandom(0, 0, 0); }'
    for field in 'Depends: libc6 (>= 2.17)' $'Depends: base-files,\n libc6:any(>>2.24-11+deb9u1)' 'pre-depends: libc6 (>= 2.17), libc6 (<< 3)'; do
        CONTROL=$field deb app
        run -1 asneeded check app.deb
        has '[too-new' 'depend on "libc6 (>= 2.25)"'
    done
    for field in 'Depends: libc6 (>= 2.17), libc6 (>= 2.25)' 'Depends: libc6'; do
        CONTROL=$field deb app
        equal "$(verdicts app.deb)" ''
    done
    echo 'GLIBC_2.99 { *; };' >map
    library sdk/libc.so.6 'void later(void) {}' -nostdlib -Wl,--version-script=map
    library app/usr/lib/librandom.so.1 'void later(void); void x(void) { later(); }' -nostdlib sdk/libc.so.6
    deb app
    equal "$(verdicts app.deb)" error:version:libc.so.6
    CONTROL='Depends: libc6 (>= 2.99)' deb app
    equal "$(verdicts app.deb)" ''
}

@test "a library whose package is not in Depends is a warning, and under forbid an error" {
    program app/usr/bin/app 'char *zlibVersion(void); int main(void) { return !zlibVersion(); }' -lz
    deb app
    run -0 asneeded check app.deb
    has 'needs libz.so.1 from zlib1g, which app does not depend on' 'add zlib1g to Depends'
    equal "$(verdicts --rule 'forbid undeclared' app.deb)" error:undeclared:libz.so.1
    equal "$(verdicts --rule 'tolerate undeclared' app.deb)" ''
    CONTROL='Recommends: zlib1g' deb app
    equal "$(verdicts --rule 'forbid undeclared' app.deb)" warning:undeclared:libz.so.1
    # zlib1g provides libz1.
    for field in 'zlib1g (>= 1:1.1.4)' 'zlib-ng | libz1'; do
        CONTROL="Depends: $field" deb app
        equal "$(verdicts --rule 'forbid undeclared' app.deb)" ''
    done
}

@test "a .deb that is checked along with it must be declared too, perhaps through a pinned dependency" {
    library own/usr/lib/libown.so.1 "$(says own)"
    program app/usr/bin/app "$(calls own)" own/usr/lib/libown.so.1
    deb own
    CONTROL='Depends: libc6, absent | libz1, own' deb app
    run -1 asneeded check app.deb
    has 'app depends on own, which this machine lacks; install it first, or pass its .deb to check too'
    CONTROL='Depends: own' deb middle
    for pair in 'middle:warning:undeclared:libown.so.1' 'middle (= 1):' own:; do
        CONTROL="Depends: ${pair%%:*}" deb app
        equal "$(verdicts app.deb own.deb middle.deb)" "${pair#*:}"
    done
}

@test "the advice for an undeclared library that is not used is to drop it" {
    object main.o "$(calls)"
    mkdir -p app/usr/bin
    clang main.o -lz -o app/usr/bin/app
    deb app
    run -0 asneeded check app.deb
    has 'with "drop libz" in the rules'
    has_no 'add zlib1g'
    rules 'drop libz'
    asneeded clang main.o -lz -o app/usr/bin/app
    deb app
    equal "$(verdicts app.deb)" ''
}
