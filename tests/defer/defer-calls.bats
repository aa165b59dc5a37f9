#!/usr/bin/env bats
# The first call of a deferred function, on each machine that has stubs.

load ../helpers

# Sets CC, CXX, CLANG, and ON_TARGET, which runs a program. on_machine passes it variables.
use_machine() {
    CC=$1-linux-gnu-gcc CXX=$1-linux-gnu-g++ CLANG=(clang "--target=$1-linux-gnu")
    ON_TARGET=("qemu-${1/powerpc/ppc}" -L "/usr/$1-linux-gnu")
    [[ $1 != "$(uname -m)" ]] || ON_TARGET=()
    rules 'defer libcalls libthrow libversioned at call'
}

# on_machine NAME=VALUE PROGRAM. Prints the program's lines as one.
on_machine() (
    set -o pipefail
    if ((${#ON_TARGET[@]})); then "${ON_TARGET[@]}" -E "$1" "$2"; else env "$1" "$2"; fi | xargs
)

build_calls() {
    local from=$FIXTURES/defer-calls
    "$CC" -O2 -shared -fPIC "$from/library.c" -o libcalls.so -Wl,--version-script="$from/library.map"
    "$CC" -O2 -c "$from/program.c" "$@"
    LINE=(program.o -pthread -L. -lcalls "-Wl,-rpath,$PWD")
    "$CC" "$@" "${LINE[@]}" -o plain
}

# Each case gives in $1 what it gives as written, with the library loaded only by its first call.
calls_arrive() {
    local case answer
    lacks "$1" libcalls
    equal "$(on_machine CASE=none "./$1")" main
    for case in integers doubles variadic vectors wide structs errno callback pointer threads versions; do
        answer=$(on_machine CASE=$case ./plain)
        [[ $answer == 'loaded main '?* ]] || fail "as written, $case gives: $answer"
        equal "$case: $(on_machine CASE=$case "./$1")" "$case: main loaded ${answer#loaded main }"
    done
    equal "$(on_machine CASE=constructor "./$1")" 'loaded main 1 1'
}

on_each_linker() {
    local linker flags
    use_machine "$1"
    build_calls
    equal "$(on_machine CASE=errno ./plain)" 'loaded main 77 88 77 88'
    equal "$(on_machine CASE=threads ./plain)" 'loaded main 32 32'
    equal "$(on_machine CASE=versions ./plain)" 'loaded main 1 2 1 2'
    asneeded "$CC" "${LINE[@]}" -o by-gcc
    calls_arrive by-gcc
    for linker in gold lld mold; do
        # On ppc64le, gold gives one name to its own stubs for two versions of a function, and fails.
        [[ $1/$linker == powerpc64le/gold ]] && flags=('-Wl,--no-emit-stub-syms') || flags=()
        asneeded "${CLANG[@]}" -fuse-ld=$linker "${flags[@]}" "${LINE[@]}" -o "by-$linker"
        calls_arrive "by-$linker"
    done
}

@test "x86-64: arguments, errno, callbacks, threads, constructors and versions survive the first call" {
    on_each_linker x86_64
}

# bats test_tags=tools
@test "aarch64: arguments, errno, callbacks, threads, constructors and versions survive the first call" {
    on_each_linker aarch64
}

# bats test_tags=tools
@test "ppc64le: arguments, errno, callbacks, threads, constructors and versions survive the first call" {
    on_each_linker powerpc64le
}

# bats test_tags=tools
@test "the first call works on processors without XSAVE, with AVX alone, and without SVE" {
    local cpu
    use_machine x86_64
    build_calls
    asneeded "$CC" "${LINE[@]}" -o deferred
    for cpu in core2duo max; do
        ON_TARGET=(qemu-x86_64 -cpu "$cpu")
        calls_arrive deferred
    done
    use_machine aarch64
    build_calls
    asneeded "$CC" "${LINE[@]}" -o deferred
    ON_TARGET+=(-cpu cortex-a72)
    calls_arrive deferred
}

# bats test_tags=tools
@test "on each machine the first call works at a fixed address, with -z now and with LTO" {
    local machine flags=(-fno-pie -no-pie -flto '-Wl,-z,now,--gc-sections')
    for machine in x86_64 aarch64 powerpc64le; do
        use_machine $machine
        build_calls "${flags[@]}" -flto-partition=one
        asneeded "$CC" "${flags[@]}" -flto-partition=one "${LINE[@]}" -o deferred
        calls_arrive deferred
    done
}

# bats test_tags=tools
@test "on each machine an exception passes through the first call, both ways" {
    local machine
    echo 'void fail(int n) { throw n; } void relay(void (*f)()) { f(); }' >throw.cpp
    cat >catch.cpp <<'END'
#include <cstdio>
void fail(int), relay(void (*)());
int main() {
    try { fail(7); } catch (int n) { std::printf("caught %d\n", n); }
    try { relay([] { throw 8; }); } catch (int n) { std::printf("caught %d\n", n); }
}
END
    for machine in x86_64 aarch64 powerpc64le; do
        use_machine $machine
        "$CXX" -shared -fPIC throw.cpp -o libthrow.so
        asneeded "$CXX" catch.cpp -L. -lthrow "-Wl,-rpath,$PWD" -o catch
        lacks catch libthrow
        equal "$(on_machine A=1 ./catch)" 'caught 7 caught 8'
    done
}

# versioned CODE SCRIPT
versioned() {
    echo "$2" >script.map
    COMPILER=$CC library libversioned.so "$1" ${2:+"-Wl,--version-script=script.map"}
}

# bats test_tags=tools
@test "on each machine a newer library gives the version that was linked, and LD_PRELOAD wins" {
    local machine name answer
    for machine in x86_64 aarch64 powerpc64le; do
        use_machine $machine
        COMPILER=$CC object main.o 'int printf(const char *, ...); int f(void); int main(void) { printf("%d", f()); }'
        versioned 'int f(void) { return 1; }' ''
        "$CC" main.o -L. -lversioned "-Wl,-rpath,$PWD" -o bare-plain
        asneeded "$CC" main.o -L. -lversioned "-Wl,-rpath,$PWD" -o bare
        versioned 'int f(void) { return 1; }' 'ONE { global: f; };'
        "$CC" main.o -L. -lversioned "-Wl,-rpath,$PWD" -o old-plain
        asneeded "$CC" main.o -L. -lversioned "-Wl,-rpath,$PWD" -o old
        lacks bare libversioned
        lacks old libversioned
        versioned 'int one(void) { return 1; } int two(void) { return 2; }
            __asm__(".symver one, f@ONE\n.symver two, f@@TWO");' 'ONE { }; TWO { } ONE;'

        COMPILER=$CC library libbare.so 'int getpid(void); int f(void) { return getpid() ? 3 : 0; }'
        echo 'OTHER { global: f; };' >other.map
        COMPILER=$CC library libother.so 'int f(void) { return 4; }' -Wl,--version-script=other.map
        COMPILER=$CC library libnext.so '#include <dlfcn.h>
            int f(void) { return 10 * ((int (*)(void))dlsym(RTLD_NEXT, "f"))(); }' -D_GNU_SOURCE
        for name in old-plain old bare-plain bare; do
            [[ $name == old* ]] && answer=1 || answer=4
            equal "$(on_machine A=1 ./$name)" 1
            equal "$(on_machine LD_PRELOAD=./libbare.so ./$name)" 3
            equal "$(on_machine LD_PRELOAD=./libother.so ./$name)" "$answer"
            equal "$(on_machine LD_PRELOAD=./libnext.so ./$name)" 20
        done
    done
}

# bats test_tags=tools
@test "on each machine an absent library gives each \"else\" its number, or else status 127" {
    local machine name
    for machine in x86_64 aarch64 powerpc64le; do
        use_machine $machine
        rules 'defer liba else -2' 'defer libb else 0x123456789abcdef0' 'defer libc3'
        for name in a b c3; do COMPILER=$CC library lib$name.so "long $name(void) { return 1; }"; done
        COMPILER=$CC object main.o 'int dprintf(int, const char *, ...); long a(void), b(void), c3(void);
            int main(void) { dprintf(1, "%ld %lx %ld\n", a(), b(), a()); return c3() - 1; }'
        asneeded "$CC" main.o -L. -la -lb -lc3 "-Wl,-rpath,$PWD" -o main
        run -0 on_machine A=1 ./main
        equal "$output" '1 1 1'
        rm liba.so libb.so libc3.so
        run -127 on_machine A=1 ./main
        has '-2 123456789abcdef0 -2' 'cannot call c3: the deferred library libc3.so cannot be loaded'
    done
}

# bats test_tags=tools
@test "on each machine a floating-point mode that the library's constructor sets outlasts the first call" {
    local machine
    for machine in x86_64 aarch64 powerpc64le; do
        use_machine $machine
        COMPILER=$CC library libcalls.so '#include <fenv.h>
            __attribute__((constructor)) static void up(void) { fesetround(FE_UPWARD); }
            double third(double x) { return x / 3; }' -lm
        COMPILER=$CC object main.o 'int printf(const char *, ...);
            double third(double); int main(void) { printf("%a", third(1)); }'
        asneeded "$CC" main.o -L. -lcalls "-Wl,-rpath,$PWD" -o main
        lacks main libcalls
        equal "$(on_machine A=1 ./main)" 0x1.5555555555556p-2
        [[ $machine != x86_64 ]] || equal "$(qemu-x86_64 -cpu core2duo ./main)" 0x1.5555555555556p-2
    done
}

# bats test_tags=tools
@test "aarch64: an output keeps its BTI mark, and runs where BTI is enforced" {
    use_machine aarch64
    local flags=(-shared -fPIC -nostartfiles -mbranch-protection=standard)
    COMPILER=$CC library libcalls.so 'int f(void) { return 5; }'
    echo 'int f(void); int (*volatile p)(void) = f; int g(void) { return p() + f(); }' >g.c
    asneeded "$CC" "${flags[@]}" g.c -L. -lcalls "-Wl,-rpath,$PWD" -o libg.so
    lacks libg.so libcalls
    run readelf -n libg.so
    has 'BTI, PAC'
    COMPILER=$CC program main 'int printf(const char *, ...);
        int g(void); int main(void) { printf("%d", g()); }' -lg "-Wl,-rpath,$PWD"
    equal "$(on_machine A=1 ./main)" 10
}
