#!/usr/bin/env bats
# What a deferring program does where its library is absent: `else`, `if`, and ASNEEDED_TRACE.

load ../helpers
load heavy

# main.o prints what each function that its arguments name returns.
gpu() {
    library lib/libgpu.so.1 'int gpu_count(int *n) { *n = 2; return 0; } int gpu_work(void) { return 0; }
        const char *gpu_text(int status) { return "fine"; }' "$@"
    ln -sf libgpu.so.1 lib/libgpu.so
    object main.o 'int printf(const char *, ...); int fflush(void *); int rename(const char *, const char *);
        int gpu_count(int *), gpu_work(void); const char *gpu_text(int);
        int main(int argc, char **argv) {
            for (int n = -1, status; *++argv; fflush(0))
                if (**argv == *"c") status = gpu_count(&n), printf("%d/%d ", status, n);
                else if (**argv == *"w") printf("%d ", gpu_work());
                else if (**argv == *"t") printf("%s ", gpu_text(9));
                else rename("away", "lib");
        }'
    LINE=(main.o -Llib -lgpu "-Wl,-rpath,$PWD/lib")
}

STAND_IN='#include <string.h>
int asked;
int gpu_count(int *n) { *n = asked++; return 9; }
const char *gpu_text(int status) { return status == 9 ? strchr("-absent", *"a") : "?"; }'

@test "a bare number warns of whom it covers, and with \"for\" it covers only those" {
    gpu
    rules 'defer libgpu else 100'
    run -0 asneeded clang "${LINE[@]}" -o bare
    has warning 'gpu_count, gpu_text, gpu_work' asneeded.rules:1
    rules 'defer libgpu else 100 for gpu_c*, re:.*ork'
    run -0 asneeded clang "${LINE[@]}" -o main
    equal "$output" ''
    equal "$(./main count work text)" '0/2 0 fine '
    rm -r lib
    run -139 ./bare text
    run -127 ./main count work text
    has '100/-1 100 cannot call gpu_text'
}

# bats test_tags=long
@test "a stand-in is found from the rules, stays hidden, and ends the process for what it lacks" {
    local linker
    gpu
    mkdir sub 'my rules'
    echo "$STAND_IN" >'my rules/no gpu.c'
    echo 'defer libgpu else "no gpu.c"' >'my rules/gpu.rules'
    rules 'include "my rules/gpu.rules"'
    object own.o 'int asked = 77;'
    for linker in "${LINKERS[@]}"; do
        (cd sub && asneeded clang++ -fuse-ld="$linker" ../{main,own}.o -L../lib "${LINE[@]:2}" -rdynamic -o "../$linker")
        equal "$("./$linker" count text)" '0/2 fine '
        run -0 readelf -W --dyn-syms "$linker"
        has_no gpu_ asneeded_
    done
    rm -r lib
    for linker in "${LINKERS[@]}"; do
        run -127 "./$linker" count count text work
        has '9/0 9/1 absent cannot call gpu_work' 'No such file'
    done
}

# bats test_tags=tools
@test "a stand-in serves both timings on each machine and with musl, with read-only slots too" {
    local COMPILER timing on
    echo "$STAND_IN" >none.c
    for COMPILER in musl-gcc aarch64-linux-gnu-gcc powerpc64le-linux-gnu-gcc; do
        on=("qemu-$(sed "s/-.*//; s/powerpc/ppc/" <<<$COMPILER)" -L "/usr/${COMPILER%-gcc}")
        [[ $COMPILER == musl-gcc ]] && on=(env)
        gpu
        for timing in start call; do
            rules "defer libgpu at $timing else none.c"
            asneeded $COMPILER "${LINE[@]}" -Wl,-z,now,-z,relro -o $timing
            equal "$("${on[@]}" ./$timing count text count)" '0/2 fine 0/2 '
        done
        rm -r lib
        for timing in start call; do
            equal "$("${on[@]}" ./$timing count text count)" '9/0 absent 9/1 '
        done
    done
}

@test "libraries that have one stand-in share its variables" {
    library liba.so 'int a(void) { return 0; }'
    library libb.so 'int b(void) { return 0; }'
    echo 'static int n; int a(void) { return ++n; } int b(void) { return ++n; }' >none.c
    rules 'defer liba libb else none.c'
    object main.o 'int a(void), b(void); int main(void) { a(); return b(); }'
    asneeded clang main.o -L. -la -lb -o main
    run -2 ./main
}

@test "a stand-in that does not compile fails the link with the compiler's words, also under \"warn\"" {
    gpu
    printf '\nint gpu_count(int *n) { oops }\n' >none.c
    rules '' 'warn defer libgpu else none.c'
    refused 'none.c:2' clang "${LINE[@]}"
    has error: oops asneeded.rules:2
}

@test "when the stubs do not compile, the message has the compiler's words" {
    local name
    gpu
    for name in clang cc "$(uname -m)-linux-gnu-gcc"; do
        script "full/$name" "[[ \" \$* \" == *' -c '* ]] || exec $(command -v clang) \"\$@\"
            echo 'error: Disk quota exceeded' >&2; exit 1"
    done
    rules 'defer libgpu'
    PATH=$PWD/full:$PATH refused 'Disk quota exceeded' clang "${LINE[@]}"
    has_no 'need a C compiler'
}

@test "a library that appears later stays absent for all its functions" {
    gpu
    rules 'defer libgpu at call else 100 for *'
    asneeded clang "${LINE[@]}" -o main
    mv lib away
    equal "$(./main count rename work count)" '100/-1 100 100/-1 '
    equal "$(./main work)" '0 '
}

@test "a library that lacks a version counts as absent, also for the functions that it has" {
    echo 'ONE { gpu_count; gpu_text; }; TWO { gpu_work; } ONE;' >new.map
    echo 'ONE { gpu_*; };' >old.map
    gpu -Wl,--version-script=new.map
    rules 'defer libgpu else 100 for gpu_count'
    asneeded clang "${LINE[@]}" -o main
    equal "$(./main count)" '0/2 '
    run -0 readelf -p .note.dlopen main
    has '"fallback":true' '"ONE"' '"TWO"'
    gpu -Wl,--version-script=old.map
    run -127 ./main count text
    has '100/-1 cannot call gpu_text' 'lacks the version TWO'
}

@test "with \"if\", a library counts as absent without the other, even where the program has loaded it" {
    gpu
    library driver/libdriver.so.1 'int driver;'
    rules '[main libuser]' 'defer libgpu if libdriver.so.1 else 100 for *'
    asneeded clang "${LINE[@]}" -o main
    equal "$(./main work)" '100 '
    equal "$(LD_LIBRARY_PATH=driver ./main work)" '0 '
    object user.o 'int gpu_work(void); int user(void) { return gpu_work(); }'
    asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
    program host 'int user(void); int main(void) { return user(); }' "${LINE[@]:1}" -luser "-Wl,-rpath,$PWD"
    run -100 ./host
    LD_LIBRARY_PATH=driver ./host
}

@test "ASNEEDED_TRACE says once what was loaded and for whom, or why not" {
    library lib/libbase.so 'int base;'
    gpu -Llib -lbase "-Wl,-rpath,$PWD/lib"
    rules 'defer libgpu at call else 100 for *'
    asneeded clang "${LINE[@]}" -o main
    rules 'defer libgpu at start else 100 for *'
    asneeded clang "${LINE[@]}" -o early
    equal "$(ASNEEDED_TRACE=1 ./main work count 2>&1 >/dev/null)" \
        "asneeded: the program loads $PWD/lib/libgpu.so.1 for gpu_work"
    rm lib/libbase.so
    equal "$(./main work 2>&1; ASNEEDED_TRACE=0 ./early 2>&1)" '100 '
    ASNEEDED_TRACE=1 run -0 ./early
    has 'the program cannot load libgpu.so.1 at start: libbase.so: cannot open'
}

@test "a set-group-ID program ignores ASNEEDED_TRACE" {
    local group
    group=$(id -G | tr ' ' '\n' | grep -vxm1 "$(id -g)") || { ((EUID == 0)) && group=65534; } || skip 'needs a second group'
    gpu
    rules 'defer libgpu'
    asneeded clang "${LINE[@]}" -o main
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip 'the file system ignores the bit'
    chgrp "$group" main
    chmod g+s main
    equal "$(ASNEEDED_TRACE=1 ./main work 2>&1)" '0 '
}

# bats test_tags=tools
@test "a call from a constructor is warned of, unless a fall-back covers it" {
    local COMPILER linker fallback
    for COMPILER in x86_64-linux-gnu-gcc aarch64-linux-gnu-gcc; do
        heavy
        object early.o 'int heavy(int); int helper(void) { return heavy(1); }
            __attribute__((constructor)) static void early(void) { helper(); }'
        for linker in "${LINKERS[@]}"; do
            run -0 asneeded clang "--target=${COMPILER%-gcc}" -s -fuse-ld="$linker" early.o "${LINE[@]}" -o main
            has warning 'a constructor calls heavy' libheavy.so
            run -0 asneeded clang "--target=${COMPILER%-gcc}" -fuse-ld="$linker" "${LINE[@]}" -o main
            equal "$output" ''
        done
    done
    echo 'int other(void) { return 0; }' >other.c
    for fallback in '0 for other' other.c; do
        rules "defer libheavy else $fallback"
        run -0 asneeded "$COMPILER" early.o "${LINE[@]}" -o main
        has 'a constructor calls heavy'
    done
    rules 'defer libheavy else 0 for heavy'
    run -0 asneeded "$COMPILER" early.o "${LINE[@]}" -o main
    equal "$output" ''
}

@test "several \"else ... for\" lines add up, back to a line of another kind" {
    gpu
    rules 'defer libgpu else 1 for gpu_*' 'defer libgpu else -9 for gpu_work'
    asneeded clang "${LINE[@]}" -o both
    rules 'defer libgpu else 1 for gpu_*' 'defer libgpu' 'defer libgpu else -9 for gpu_work'
    asneeded clang "${LINE[@]}" -o last
    rm -r lib
    equal "$(./both count work)" '1/-1 -9 '
    run -127 ./last work count
    has '-9 cannot call gpu_count'
}
