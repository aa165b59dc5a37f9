#!/usr/bin/env bats
# Plain `defer`, which makes a library optional: when it is loaded and finalised, and who sees it.

# shellcheck disable=SC2153  # heavy.bash sets LINE

load ../helpers
load heavy

# lib/libheavy.so works only between its constructor and the exit handler that that registers.
mortal() {
    optional
    library lib/libheavy.so '#include <stdlib.h>
        #include <stdio.h>
        static int alive;
        static void down(void) { alive = 0; puts("down"); }
        __attribute__((constructor)) static void up(void) { alive = 1; puts("up"); atexit(down); }
        int heavy(int n) { return alive; }'
}

# acts_the_same DRIVER ARGUMENTS...: it links in silence, without the entry, and prints the same.
acts_the_same() {
    "$@" -o plain
    run -0 asneeded "$@" -o main
    equal "$output" ''
    lacks main libheavy
    equal "$(./main call)" "$(./plain call)"
}

@test "with no \"at\" the library is loaded before main, however harmless it looks" {
    optional
    acts_the_same clang "${LINE[@]}"
    equal "$(./main | xargs)" 'loaded main'
    rm -r lib
    equal "$(./main)" main
}

# bats test_tags=tools
@test "the library is initialised before the constructors and finalised after the destructors, everywhere" {
    local COMPILER linker machine
    local main='#include <stdio.h>
        #include <stdlib.h>
        int heavy(int);
        static void bye(void) { printf("bye %d\n", heavy(0)); }
        __attribute__((constructor(101))) static void first(void) { puts("first"); }
        __attribute__((destructor)) static void last(void) { printf("last %d\n", heavy(0)); }
        int main(void) { atexit(bye); return !getenv("PATH"); }'
    for machine in x86_64 aarch64 powerpc64le; do
        for_machine $machine
        mortal
        object main.o "$main" -include stdlib.h
        for linker in "${LINKERS[@]}"; do
            run -0 asneeded clang "--target=${COMPILER%-gcc}" -fuse-ld="$linker" "${LINE[@]}" -Wl,--gc-sections -o main
            equal "$output" ''
            lacks main libheavy
            run -0 "${ON[@]}" ./main
            equal "$(xargs <<<"$output")" 'up first bye 1 last 1 down'
        done
    done
}

@test "a library that loads at start gets the program's arguments, and may open another globally" {
    optional
    library lib/libextra.so 'int extra;'
    library lib/libheavy.so '#include <dlfcn.h>
        #include <stdio.h>
        __attribute__((constructor)) static void up(int argc, char **argv) {
            printf("%s %d\n", argv[1], !!dlopen("lib/libextra.so", RTLD_NOW | RTLD_GLOBAL));
        }
        int heavy(int n) { return n + 1; }'
    rules 'defer libheavy at start'
    asneeded gcc -fsanitize=address "${LINE[@]}" -o main
    equal "$(./main word | xargs)" 'word 1 main 42'
    rm -r lib
    equal "$(./main)" main
    run -127 ./main call
}

@test "after loading at start no call needs the loader, so a message of dlerror's lives on" {
    optional
    object main.o '#include <dlfcn.h>
        int heavy(int); int main(void) { dlopen("libnone.so", RTLD_NOW); heavy(1); return !dlerror(); }'
    rules 'defer libheavy at start'
    asneeded clang "${LINE[@]}" -o main
    ./main
}

@test "the library's exit handlers follow the program's, unless the rule says \"at call\"" {
    mortal
    object main.o 'int printf(const char *, ...); int atexit(void (*)(void));
        int heavy(int); static void bye(void) { printf("%d\n", heavy(0)); }
        int main(void) { atexit(bye); heavy(0); }'
    acts_the_same clang "${LINE[@]}"
    rules 'defer libheavy at call'
    run -0 asneeded clang "${LINE[@]}" -o main
    equal "$output$(./main | xargs)" 'up down 0'
}

@test "a shared output's library outlives the exit handlers of that output's users" {
    local COMPILER
    for COMPILER in clang musl-gcc; do
        mortal
        object user.o 'int heavy(int); int user(void) { return heavy(0); }'
        run -0 asneeded $COMPILER -shared user.o "${LINE[@]:1}" -o libuser.so
        lacks libuser.so libheavy
        program host 'int printf(const char *, ...); int atexit(void (*)(void));
            int user(void); static void bye(void) { printf("%d\n", user()); }
            int main(void) { atexit(bye); user(); }' -luser "-Wl,-rpath,$PWD"
        equal "$(./host | xargs)" 'up 1 down'
    done
}

@test "a destructor can make the first call" {
    optional
    library lib/libheavy.so "$FINALISED"
    object main.o "$DESTRUCTOR"
    acts_the_same clang "${LINE[@]}"
    equal "$(./main | xargs)" '1 down'
}

@test "the library's constructor can register it with the program" {
    optional
    library lib/libheavy.so 'void enrol(void); int heavy(int n) { return n; }
        __attribute__((constructor)) static void up(void) { enrol(); }'
    object main.o 'int printf(const char *, ...); int heavy(int); static int count; void enrol(void) { count++; }
        int main(void) { printf("%d\n", count); return heavy(0); }'
    acts_the_same clang "${LINE[@]}"
}

@test "a library that opens NVIDIA's driver by name may look names up in it, also in a shared output" {
    optional
    library lib/libcuda.so 'int drive(void) { return 5; }'
    library lib/libheavy.so '#include <dlfcn.h>
        int heavy(void) { return ((int (*)(void))dlsym(dlopen("libcuda.so", RTLD_NOW), "drive"))(); }'
    object user.o 'int heavy(void), drive(void); int user(void) { return heavy() + drive(); }'
    rules 'defer libheavy libcuda'
    asneeded clang -shared user.o "${LINE[@]:1}" -lcuda -o libuser.so
    equal "$(needed libuser.so)" libc.so.6
    plugin_host
    equal "$(./host ./libuser.so)" '10 local'
}

@test "an idle entry stays if what it brings registers itself, though a deferred library brings that too" {
    optional
    library lib/libcodec.so 'void enlist(void); __attribute__((constructor)) static void up(void) { enlist(); }'
    library lib/libidle.so '' -Llib -lcodec "-Wl,-rpath,$PWD/lib"
    library lib/libheavy.so 'int heavy(int n) { return n; }' -Llib -lcodec "-Wl,-rpath,$PWD/lib"
    object main.o 'int puts(const char *);
        int heavy(int); void enlist(void) { puts("enlisted"); } int main(void) { return heavy(0); }'
    rules 'defer libheavy else 0 for heavy'
    asneeded clang "${LINE[@]}" -lidle "$AS_NEEDED" -o main
    rm lib/libheavy.so
    equal "$(./main)" enlisted
}

@test "another library's destructor can reach the library through the program" {
    optional
    library lib/libheavy.so "$FINALISED"
    library lib/libcaller.so 'void back(void); __attribute__((destructor)) static void down(void) { back(); }'
    object main.o 'int printf(const char *, ...);
        int heavy(int); void back(void) { printf("%d\n", heavy(1)); } int main(void) {}'
    acts_the_same clang -lcaller "${LINE[@]}"
}

@test "a library's own stubs are no reason against deferring the same library in its user" {
    optional
    object user.o 'int heavy(int); int user(void) { return heavy(1); }'
    asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
    run -0 asneeded clang "${LINE[@]}" libuser.so "-Wl,-rpath,$PWD" -o main
    equal "$output" ''
    lacks main libheavy
    equal "$(./main call | xargs)" 'loaded main 42'
}

@test "what a plugin loads stays out of the global scope" {
    optional
    object user.o 'int heavy(int); int user(void) { return heavy(1); }'
    rules 'defer libheavy at start'
    asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
    plugin_host
    equal "$(./host ./libuser.so | xargs)" 'loaded 2 local'
}

@test "a program still replaces a function of a library that its own library defers" {
    local flags
    library liblapack.so 'int xerbla_(void) { return 1; } int dgesv_(void) { return xerbla_(); }'
    object solve.o 'int dgesv_(void); int solve(void) { return dgesv_(); }'
    rules '[libsolve]' 'defer liblapack'
    asneeded clang -shared solve.o -L. -llapack "-Wl,-rpath,$PWD" -o libsolve.so
    lacks libsolve.so liblapack
    echo 'int solve(void); int xerbla_(void) { return 2; } int main(void) { return solve(); }' >main.c
    gcc -c main.c
    gcc -c -O2 -flto main.c -o lto.o
    gcc main.o -L. -lsolve "-Wl,-rpath,$PWD" -o unaware
    run -1 ./unaware
    for flags in main.o 'main.o -s' 'main.c -s' 'lto.o -flto'; do
        # shellcheck disable=SC2086
        asneeded gcc $flags -L. -lsolve "-Wl,-rpath,$PWD" -o main
        run -2 ./main
    done
}

# bats test_tags=long
@test "no call enters the loader after start: chroot, seccomp and a lack of descriptors change nothing" {
    local confine
    optional
    for confine in 'syscall(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_STRICT, 0, 0, 0)' \
        'setrlimit(RLIMIT_NOFILE, &(struct rlimit){0})' 'chdir("/")'; do
        object main.o "#include <linux/seccomp.h>
            #include <sys/prctl.h>
            #include <sys/resource.h>
            #include <sys/syscall.h>
            #include <unistd.h>
            int heavy(int); int main(void) { if ($confine) return 1; syscall(SYS_exit, heavy(41)); }"
        rules 'defer libheavy at call'
        asneeded clang main.o -Llib -lheavy -Wl,-rpath,lib -o lazy
        run ! bash -c './lazy; (($? == 42))'
        rules 'defer libheavy'
        asneeded clang main.o -Llib -lheavy -Wl,-rpath,lib -o main
        lacks main libheavy
        run -42 ./main
    done
}

@test "a child that is forked during another thread's first call gets an initialised library" {
    optional
    library lib/libheavy.so 'int usleep(unsigned); static int ready; int heavy(void) { return ready; }
        __attribute__((constructor)) static void up(void) { usleep(300000); ready = 1; }'
    object main.o '#include <pthread.h>
        #include <stdio.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int heavy(void); int main(void) {
            pthread_t thread; int status;
            pthread_create(&thread, 0, (void *(*)(void *))heavy, 0);
            usleep(100000);
            if (!fork()) _exit(heavy());
            wait(&status);
            printf("%d\n", status >> 8);
        }'
    acts_the_same clang "${LINE[@]}" -pthread
    equal "$(./main)" 1
}

@test "a library that another deferred one needs is loaded first, and so keeps its own symbols" {
    library lib/libcommon.so 'int which(void) { return 2; }'
    library lib/libheavy.so 'int which(void) { return 1; } int heavy(void) { return which(); }' -Llib -lcommon "-Wl,-rpath,$PWD/lib"
    library lib/libsimple.so 'int simple(void) { return 0; }' -Llib -lcommon -lheavy "-Wl,-rpath,$PWD/lib"
    object main.o 'int printf(const char *, ...);
        int heavy(void), simple(void); int main(void) { printf("%d\n", heavy() + simple()); }'
    rules 'defer libheavy libsimple'
    acts_the_same clang main.o -Llib -lheavy -lsimple "-Wl,-rpath,$PWD/lib"
    lacks main libsimple
}

@test "a string is not a call: a table of names in a caller of dlsym forbids nothing" {
    local life='__attribute__((constructor)) static void up(void) {} __attribute__((destructor)) static void down(void) {}'
    optional
    library lib/libdispatch.so "$life"' void *dlsym(void *, const char *); const char *names[] = {"heavy", "other"};
        int dispatch(void) { return !dlsym(0, "puts"); }'
    library lib/libother.so "$life int other(void) { return 0; }"
    library lib/libheavy.so "$life int dispatch(void); int heavy(int n) { return n + dispatch(); }" -Llib -ldispatch "-Wl,-rpath,$PWD/lib"
    object other.o 'int other(void); int get(void) { return other(); }'
    acts_the_same clang other.o "${LINE[@]}" -lother
    asneeded clang -shared other.o "${LINE[@]}" -lother -o libuser.so
    lacks libuser.so libheavy
}

@test "what an optional library defers in its turn is as global as it was" {
    optional
    library lib/libinner.so 'int inner(void) { return 4; }'
    library plugin.so 'int inner(void); int work(void) { return inner(); }'
    echo 'int inner(void); int heavy(void) { return inner(); }' >heavy.c
    object main.o '#include <dlfcn.h>
        int heavy(void); int main(void) { return heavy() + !dlopen("./plugin.so", RTLD_NOW); }'
    rules 'defer libheavy libinner'
    asneeded clang -shared -fPIC heavy.c -Llib -linner "-Wl,-rpath,$PWD/lib" -o lib/libheavy.so
    lacks lib/libheavy.so libinner
    asneeded clang "${LINE[@]}" -o main
    run -4 ./main
}
