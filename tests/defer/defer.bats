#!/usr/bin/env bats
# `defer` at the link, mostly with "at call": the lines that it takes, and what the output then does.

# shellcheck disable=SC2153  # heavy.bash sets LINE

load ../helpers
load heavy

exports() { readelf -W --dyn-syms "$1" | awk '$1 ~ /^[0-9]+:/ && !/ UND / { print $8 }' | sort | xargs; }

# bats test_tags=long
@test "a deferred library is loaded by the first call, in two links, on each linker and driver" {
    local linker compiler
    heavy
    clang "${LINE[@]}" -o plain
    equal "$(./plain | xargs)" 'loaded main'
    spy_on_linkers
    for linker in "${LINKERS[@]}"; do
        for compiler in gcc clang; do
            run -0 asneeded $compiler -Bspy -fuse-ld="$linker" -Werror -Wl,--fatal-warnings "${LINE[@]}" -o main
            equal "$output" ''
            is_deferred main
            equal "$(links)" 2
        done
    done
    equal "$(find . "$TMPDIR" -name '*asneeded*')" ./asneeded.rules
}

@test "an absent library stops only the call, with status 127 and both names" {
    heavy
    clang "${LINE[@]}" -o plain
    asneeded clang "${LINE[@]}" -o main
    library lib/libheavy.so 'int other;'
    run -127 ./main call
    has 'cannot call heavy: the deferred library libheavy.so does not define it'
    rm -r lib
    run -127 ./plain
    run -0 ./main
    run -127 ./main call
    has 'cannot call heavy' 'libheavy.so' 'No such file'
}

@test "a program with a dprintf of its own still says which library is absent" {
    heavy
    object debug.o 'int puts(const char *); void dprintf(const char *text) { puts(text); }'
    asneeded clang debug.o "${LINE[@]}" -o main
    rm -r lib
    run -127 ./main call
    has 'cannot call heavy: the deferred library libheavy.so cannot be loaded'
}

@test "with \"else\" an absent library's functions return the number, and a preloaded one still wins" {
    heavy
    rules 'defer libheavy at call else 100'
    asneeded clang "${LINE[@]}" -o main
    is_deferred main
    rm -r lib
    equal "$(./main call | xargs)" 'main 100'
    library libmock.so 'int heavy(int n) { return -n; }'
    equal "$(LD_PRELOAD=./libmock.so ./main call | xargs)" 'main -41'
}

# bats test_tags=long
@test "common flags and --as-needed after the libraries do not get in the way" {
    local linker flags
    heavy
    echo '{ global: main; local: *; };' >only-main.map
    for linker in "${LINKERS[@]}"; do
        for flags in -Wl,--gc-sections,-z,now,-z,defs,-z,relro -no-pie '-rdynamic -s' $AS_NEEDED \
            -Wl,--version-script=only-main.map; do
            # shellcheck disable=SC2086
            asneeded gcc -fuse-ld="$linker" "${LINE[@]}" $flags -o main
            is_deferred main
        done
    done
}

@test "sources, response files and LTO code on the line can be deferred from" {
    local compiler
    heavy
    cat >main.c <<<'#include <stdio.h>
        int heavy(int);
        int main(int c, char **v) { puts("main"); if (c > 1) printf("%d\n", heavy(41)); }'
    echo "main.c ${LINE[*]:1}" >line
    for compiler in 'gcc -fuse-ld=bfd' 'gcc -fuse-ld=gold' 'clang -fuse-ld=lld' 'clang -fuse-ld=mold'; do
        # shellcheck disable=SC2086
        asneeded $compiler -O2 -flto @line -o main
        is_deferred main
    done
}

# bats test_tags=tools
@test "a Fortran driver and the linker itself can defer" {
    heavy
    asneeded gfortran "${LINE[@]}" -o by-fortran
    is_deferred by-fortran
    clang -B"$BUILD/libexec/asneeded" "${LINE[@]}" -o by-linker
    is_deferred by-linker
    aarch64-linux-gnu-gcc -shared -fPIC -xc - -o libheavy.so <<<'int heavy(void) { return 0; }'
    COMPILER=aarch64-linux-gnu-gcc object user.o 'int heavy(void); int user(void) { return heavy(); }'
    ASNEEDED_LD=aarch64-linux-gnu-ld asneeded-ld -shared user.o -L. -lheavy -o libuser.so
    lacks libuser.so libheavy
}

# bats test_tags=tools
@test "a C++ or Fortran driver builds the stubs with no other compiler at hand" {
    local driver
    heavy
    for driver in g++ clang++ gfortran; do
        mkdir "$driver"
        ln -s "$(command -v $driver)" "$(command -v as)" "$(command -v ld)" "$driver"
        env PATH="$PWD/$driver" "$BUILD/bin/asneeded" $driver "${LINE[@]}" -o main
        is_deferred main
    done
}

@test "a linker with no compiler at hand says so" {
    heavy
    object user.o 'int heavy(int); int user(void) { return heavy(1); }'
    mkdir bare
    ln -s "$(command -v ld)" bare/ld
    run -1 env PATH="$PWD/bare" "$BUILD/bin/asneeded-ld" -shared user.o -Llib -lheavy -o libuser.so
    has undeferrable 'need a C compiler'
}

@test "a library that the driver adds can be deferred" {
    echo 'int omp_get_max_threads(void); int main(int c, char **argv) { return c > 1 ? omp_get_max_threads() : 0; }' >omp.c
    rules 'defer libgomp'
    asneeded gcc -w -fopenmp omp.c -o omp
    lacks omp libgomp
    OMP_NUM_THREADS=5 run -5 ./omp call
}

# libuser.so calls lib/libheavy.so, which only its own run path leads to. main.o then calls user.
# user_library COMPILER FLAGS...
user_library() {
    COMPILER=$1 library lib/libheavy.so 'int puts(const char *);
        __attribute__((constructor)) static void up(void) { puts("loaded"); }
        int heavy(int n) { return n + 1; }'
    echo 'int heavy(int); int user(int n) { return heavy(n); }' >user.c
    rules 'defer libheavy at call'
    # shellcheck disable=SC2016
    asneeded "$@" -shared -fPIC user.c -Llib -lheavy '-Wl,-rpath,/nowhere:$ORIGIN/lib' -o libuser.so
    lacks libuser.so libheavy
    COMPILER=$1 program main 'int puts(const char *); int printf(const char *, ...); int user(int);
        int main(int argc, char **argv) { puts("main"); if (argc > 1) printf("%d\n", user(41)); return 0; }' \
        -luser "-Wl,-rpath,$PWD" "${@:2}"
    is_deferred main
}

# bats test_tags=long
@test "a shared library finds what it defers by its own run path, on each linker" {
    local linker
    echo 'V1 { global: user; local: *; };' >user.map
    for linker in "${LINKERS[@]}"; do
        user_library clang -fuse-ld="$linker" -Wl,-z,defs
        user_library clang -fuse-ld="$linker" -Wl,--disable-new-dtags,--version-script=user.map,--undefined-version
    done
}

# bats test_tags=tools
@test "a sanitizer's dlopen does not hide the run path" {
    user_library gcc -fsanitize=address,undefined
    user_library clang -fsanitize=address
    heavy
    asneeded gcc -fsanitize=address "${LINE[@]}" -o main
    is_deferred main
}

@test "musl: programs and libraries defer, and LD_LIBRARY_PATH comes before the run path" {
    user_library musl-gcc
    COMPILER=musl-gcc library other/libheavy.so 'int heavy(int n) { return 7; }'
    equal "$(LD_LIBRARY_PATH=other ./main call | xargs)" 'main 7'
    COMPILER=musl-gcc heavy
    rules 'defer libheavy at call else 100'
    asneeded musl-gcc "${LINE[@]}" -o main
    is_deferred main
    rm -r lib
    equal "$(./main call | xargs)" 'main 100'
}

@test "musl: a library that is already loaded from elsewhere is not loaded again" {
    local COMPILER=musl-gcc
    user_library musl-gcc
    library other/libheavy.so 'int heavy(int n) { return 7; }'
    library libfirst.so 'int first;' -Lother -lheavy "-Wl,-rpath,$PWD/other"
    program main 'int printf(const char *, ...);
        int user(int); int main(void) { printf("%d", user(1)); }' -lfirst -luser "-Wl,-rpath,$PWD"
    equal "$(./main)" 7
}

@test "a deferred library is as visible as it would have been" {
    heavy
    library lib/libheavy.so 'int heavy(int n) { return n + 1; }'
    object user.o 'int heavy(int); int user(void) { return heavy(1); }'
    asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
    lacks libuser.so libheavy
    plugin_host
    equal "$(./host ./libuser.so)" '2 local'
    plugin_host -luser "-Wl,-rpath,$PWD"
    equal "$(./host libuser.so)" '2 global'
}

@test "what a library with only C++ names defers becomes global with it" {
    heavy
    object user.o 'int heavy(int); int _Z4userv(void) { return heavy(1); }'
    asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
    lacks libuser.so libheavy
    program host 'void *dlsym(void *, const char *); int _Z4userv(void);
        int main(void) { _Z4userv(); return !dlsym(0, "heavy"); }' -luser "-Wl,-rpath,$PWD"
    ./host
}

@test "a plugin that dlmopen has loaded can defer, and be called back" {
    heavy
    library lib/libheavy.so 'int back(void); int heavy(void) { return back(); }'
    object user.o 'int heavy(void); int back(void) { return 7; } int user(void) { return heavy(); }'
    rules 'defer libheavy at call'
    asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
    lacks libuser.so libheavy
    program host '#include <dlfcn.h>
        int main(void) { return ((int (*)(void))dlsym(dlmopen(LM_ID_NEWLM, "./libuser.so", RTLD_NOW), "user"))(); }' \
        -D_GNU_SOURCE
    run -7 ./host
}

@test "a deferred library takes a name from the dependency that comes first for its plugin" {
    library lib/libone.so 'int which(void) { return 1; }'
    library lib/libtwo.so 'int which(void) { return 2; }'
    heavy
    library lib/libheavy.so 'int which(void); int heavy(void) { return which(); }' -Llib -lone -ltwo
    object user.o 'int heavy(void); int user(void) { return heavy(); }'
    clang -shared user.o -ltwo -lone "${LINE[@]:1}" -o libplain.so
    rules 'defer libheavy at call'
    asneeded clang -shared user.o -ltwo -lone "${LINE[@]:1}" -o libuser.so
    lacks libuser.so libheavy
    plugin_host
    equal "$(./host ./libplain.so | cut -c1)" 2
    equal "$(./host ./libuser.so | cut -c1)" 2
}

@test "a library that was opened since start-up does not capture a deferred function" {
    heavy
    library librival.so 'int heavy(int n) { return -1; }'
    object main.o '#include <dlfcn.h>
        int heavy(int); int main(void) { dlopen("./librival.so", RTLD_NOW | RTLD_GLOBAL); return heavy(4); }'
    clang "${LINE[@]}" -o plain
    asneeded clang "${LINE[@]}" -o main
    lacks main libheavy
    run -5 ./plain
    run -5 ./main
}

@test "a library that would have been loaded first still gives a shared output its function" {
    local COMPILER wrapper here=-Wl,-rpath,$PWD
    for COMPILER in clang musl-gcc; do
        heavy
        object user.o 'int heavy(int); int user(void) { return heavy(4); }'
        library librival.so 'int heavy(int n) { return 9; }'
        library libdeep.so 'int deep;' -lrival "$here"
        for wrapper in env asneeded; do
            $wrapper $COMPILER -shared user.o "${LINE[@]:1}" -o libuser.so
            library libtop.so 'int user(void); int top(void) { return user(); }' -luser -lrival "$here"
            program main 'int top(void); int main(void) { return top(); }' -ltop "$here"
            run -9 ./main
            library libtop.so 'int user(void); int top(void) { return user(); }' -luser -ldeep "$here"
            run -5 ./main
        done
        lacks libuser.so libheavy
    done
}

@test "the exports are those of the line as written, with members that only the library needs" {
    local linker
    heavy
    library lib/libheavy.so 'int puts(const char *);
        int member(void); int heavy(int n) { puts("loaded"); return n + member(); }'
    object member.o 'int member(void) { return 1; }'
    ar rc libmember.a member.o
    for linker in bfd lld mold; do
        gcc -fuse-ld=$linker "${LINE[@]}" libmember.a -o plain
        asneeded gcc -fuse-ld=$linker "${LINE[@]}" libmember.a -o main
        is_deferred main
        equal "$(exports main)" "$(exports plain)"
        [[ $(exports main) == *member* ]]
    done
}

@test "an output is the same from any directory, and has its dlopen note and its marks" {
    local linker dir
    heavy
    object user.o 'int heavy(int); int user(void) { return heavy(1); }' -fcf-protection
    for linker in "${LINKERS[@]}"; do
        for dir in one 'and two'; do
            mkdir -p "$dir"
            TMPDIR=$PWD/$dir asneeded gcc -g -fuse-ld="$linker" -shared -nostartfiles \
                -Wl,--build-id,--gc-sections,-soname,libuser.so user.o "${LINE[@]:1}" -o "$dir/libuser.so"
        done
        cmp one/libuser.so 'and two/libuser.so'
        run readelf -nlW -p .note.dlopen one/libuser.so
        has 'IBT, SHSTK' '[{"soname":["libheavy.so"],"feature":"libheavy","priority":"recommended",'
        [[ $(grep GNU_STACK <<<"$output") == *' RW '* ]]
    done
}

@test "the build's dependency file lists no stub" {
    heavy
    clang "${LINE[@]}" -o main -Wl,--dependency-file=plain.d
    asneeded clang "${LINE[@]}" -o main -Wl,--dependency-file=main.d
    is_deferred main
    cmp plain.d main.d
}

@test "odd names of functions, libraries and outputs are only data" {
    local name=$'a"b\\c;\n.byte 1 #' file='lib"o dd\%s.so'
    library plain.so 'int odd(void) { return 9; }' -c
    object main.o 'int odd(void); int main(void) { return odd(); }'
    objcopy --redefine-sym "odd=$name" plain.so odd.o
    objcopy --redefine-sym "odd=$name" main.o
    clang -shared odd.o -o "$file" -Xlinker -soname -Xlinker "$file"
    rules 'defer lib*dd*'
    mkdir -- '-a, b'
    asneeded clang main.o "./$file" "-Wl,-rpath,$PWD" -o './-a, b/main'
    equal "$(needed './-a, b/main')" libc.so.6
    run -9 './-a, b/main'
}

# bats test_tags=long
@test "--wrap does not catch the calls that load a deferred library" {
    local linker name wraps=()
    heavy
    for name in dlopen dlsym dlvsym strcmp; do
        object "wrap-$name.o" "int puts(const char *); void *__wrap_$name(void) { puts(\"caught\"); return 0; }"
        wraps+=("wrap-$name.o" "-Wl,--wrap=$name")
    done
    for linker in "${LINKERS[@]}"; do
        asneeded clang -fuse-ld="$linker" "${wraps[@]}" "${LINE[@]}" -o main
        is_deferred main
    done
}

@test "an output that is a symlink is deferred where the linker wrote it" {
    local linker
    heavy
    for linker in bfd gold mold; do
        rm -f main real
        ln -s real main
        asneeded clang -fuse-ld="$linker" "${LINE[@]}" -o main
        equal "$(readlink main)" real
        is_deferred real
    done
}

@test "a program that wraps a function is deferred if it opens the library by name, as MPICH does" {
    heavy
    library lib/libheavy.so 'int puts(const char *);
        __attribute__((constructor)) static void up(void) { puts("loaded"); }
        int inner(int n) { return n + 1; } int heavy(int n) { return inner(n); }'
    local hook='#include <dlfcn.h>
        int inner(int n) { return ((int (*)(int))dlsym(WHERE, "inner"))(n); }'
    object hook.o "$hook" -D_GNU_SOURCE -DWHERE=RTLD_NEXT
    refused 'can pass calls of inner on' clang hook.o "${LINE[@]}"
    has 'leave out "at call"'
    object hook.o "$hook" '-DWHERE=dlopen("libheavy.so", RTLD_LAZY)'
    rules 'defer libheavy at call'
    asneeded clang hook.o "${LINE[@]}" -o main
    is_deferred main
}

@test "an interrupt during the second link leaves nothing" {
    heavy
    spy_on_linkers '[[ $* != *stubs.o* ]] || { echo yes >second; exec sleep 60; }'
    asneeded clang -Bspy "${LINE[@]}" -o main 3>&- &
    wait_for second
    kill -TERM $!
    wait $! && fail 'it succeeded'
    equal "$(find . -name main -o -name '.asneeded*')" ''
}

@test "a library that nothing calls, or only discarded code, is dropped in one link" {
    local linker
    echo 'V { global: *; };' >heavy.map
    heavy -Wl,--version-script=heavy.map
    object main.o 'int puts(const char *);
        int heavy(int); int dead(void) { return heavy(1); } int main(void) { puts("main"); }' \
        -ffunction-sections
    spy_on_linkers
    for linker in "${LINKERS[@]}"; do
        asneeded clang -Bspy -fuse-ld="$linker" -Wl,--gc-sections "${LINE[@]}" -o main
        lacks main libheavy
        equal "$(./main)" main
        equal "$(links)" 1
    done
}

@test "\"defer\" satisfies \"deny\", gives way to a later \"keep\", and leaves probes alone" {
    heavy
    rules 'deny libheavy'
    run -1 asneeded clang "${LINE[@]}" -o main
    rules 'deny libheavy' 'defer libheavy'
    asneeded clang "${LINE[@]}" -o main
    asneeded check main
    clang "${LINE[@]}" -o plain
    asneeded clang "${LINE[@]}" -o conftest
    cmp plain conftest
    rules 'defer libh*' 'keep libheavy'
    asneeded clang "${LINE[@]}" -o main
    cmp plain main
}

# Links verbosely, and prints the library's fate and code from the log.
fate_of_heavy() {
    rm -f log
    ASNEEDED_VERBOSE=1 ASNEEDED_LOG=$PWD/log asneeded "$@" -o main &&
        jq -r '.libraries[] | select(.name == "libheavy.so") | "\(.fate) \(.code)"' log
}

# bats test_tags=long
@test "the verbose lines and the log say where deferring gains nothing" {
    local linker
    heavy
    run -0 fate_of_heavy clang "${LINE[@]}"
    has 'deferred defer' 'loaded at the first call'
    has_no 'gains nothing'

    library lib/libother.so 'int heavy(int); int other(void) { return heavy(1); }' "${LINE[@]:1}"
    object other.o 'int other(void); int get(void) { return other(); }'
    for linker in "${LINKERS[@]}"; do
        run -0 fate_of_heavy clang -fuse-ld="$linker" other.o -lother "${LINE[@]}"
        has 'deferred loaded-anyway' 'gains nothing: libother.so loads it at start-up'
        equal "$(./main call | xargs)" 'loaded main 42'
    done

    object early.o 'int heavy(int); int helper(void) { return heavy(1); }
        __attribute__((constructor)) static void early(void) { helper(); }'
    for linker in "${LINKERS[@]}"; do
        run -0 fate_of_heavy clang -fuse-ld="$linker" early.o "${LINE[@]}"
        has 'deferred loaded-anyway' 'gains nothing if a constructor makes its call of heavy'
        equal "$(./main | xargs)" 'loaded main'
    done
}

@test "a dry run defers nothing" {
    heavy
    clang "${LINE[@]}" -o plain
    ASNEEDED_DRY_RUN=1 run -0 fate_of_heavy clang "${LINE[@]}"
    has 'deferred defer'
    cmp plain main
}

# bats test_tags=long
@test "under -z now no slot is ever writable, though threads race to fill them" {
    local linker flags n code='' calls=''
    for n in {1..600}; do code+="int f$n(void) { return $n; }" calls+="f$n() +"; done
    library libmany.so "$code"
    object main.o '#include <pthread.h>
        #include <stdio.h>
        '"$(printf 'int f%d(void);' {1..600})"'
        static void *sum(void *unused) { return (void *)(long)('"$calls"' 0); }
        static void show(void) {
            char *low, *high, mode[5], *stub;
            __asm__("lea f1@PLT(%%rip), %0" : "=r"(stub));
            char *slot = stub + 6 + *(int *)(stub + 2);
            for (void *maps = fopen("/proc/self/maps", "r"); fscanf(maps, "%p-%p %4s%*[^\n]", &low, &high, mode) == 3;)
                if (low <= slot && slot < high) puts(mode);
        }
        int main(void) {
            pthread_t threads[8];
            void *result;
            show();
            for (int i = 0; i < 8; i++) pthread_create(&threads[i], 0, sum, 0);
            for (int i = 0; i < 8; i++) if (pthread_join(threads[i], &result), result != (void *)180300) return 1;
            show();
        }'
    for linker in "${LINKERS[@]}"; do
        for flags in 'call -z,now,-z,relro r--p' 'start -z,now,-z,relro r--p' 'call -z,now,-z,norelro rw-p'; do
            read -ra flags <<<"$flags"
            rules "defer libmany at ${flags[0]}"
            asneeded clang -fuse-ld="$linker" main.o -pthread -L. -lmany "-Wl,-rpath,$PWD,${flags[1]}" -o main
            run -0 ./main
            equal "$(sort -u <<<"$output")" "${flags[2]}"
        done
    done
}

# bats test_tags=tools
@test "an output without section headers keeps its CET marks" {
    heavy
    object user.o 'int heavy(int); int user(void) { return heavy(1); }' -fcf-protection
    script bare-ld 'ld "$@" && llvm-objcopy --strip-sections libuser.so'
    asneeded clang "--ld-path=$PWD/bare-ld" -shared -nostartfiles user.o "${LINE[@]:1}" -o libuser.so
    lacks libuser.so libheavy
    run readelf -Sn libuser.so
    has 'no sections' 'IBT, SHSTK'
}

@test "musl: a setenv since start-up does not change which copy is loaded" {
    local COMPILER=musl-gcc
    user_library musl-gcc
    library other/libheavy.so 'int heavy(int n) { return 7; }'
    program host '#include <dlfcn.h>
        #include <stdlib.h>
        int main(void) {
            setenv("LD_LIBRARY_PATH", "other", 1);
            return ((int (*)(int))dlsym(dlopen("./libuser.so", RTLD_NOW), "user"))(41);
        }'
    run -42 ./host
}

@test "closing a plugin unloads what it has deferred" {
    heavy
    library lib/libheavy.so 'static int calls; int heavy(void) { return ++calls; }'
    object user.o 'int heavy(void); int user(void) { return heavy(); }'
    asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
    lacks libuser.so libheavy
    program host '#include <dlfcn.h>
        #include <stdio.h>
        int main(void) {
            for (int i = 0; i < 2; i++) {
                void *plugin = dlopen("./libuser.so", RTLD_NOW);
                printf("%d", ((int (*)(void))dlsym(plugin, "user"))());
                dlclose(plugin);
            }
        }'
    equal "$(./host)" 11
}

@test "the first call binds the whole library, with one swap of the read-only slots" {
    local n code='' calls=''
    for n in {1..100}; do code+="int f$n(void) { return 0; }" calls+="f$n() +"; done
    library libmany.so "$code"
    object main.o "$(printf 'int f%d(void);' {1..100}) int main(void) { return $calls 0; }"
    rules 'defer libmany at call'
    asneeded clang main.o -L. -lmany "-Wl,-rpath,$PWD,-z,now,-z,relro" -o main
    strace -e trace=mremap -o trace ./main
    equal "$(grep -c ^mremap trace)" 1
}
