#!/usr/bin/env bats
# When a deferred library is loaded: what `at start` and `at call` do, and what plain `defer` chooses.

load ../helpers
load heavy

# lib/libheavy.so works only between its constructor and the exit handler that that registers.
mortal() {
    heavy
    library lib/libheavy.so '#include <stdlib.h>
        static int alive;
        static void down(void) { alive = 0; puts("down"); }
        __attribute__((constructor)) static void up(void) { alive = 1; puts("up"); atexit(down); }
        int heavy(int n) { return alive; }'
}

# starts_for CAUSE DRIVER ARGUMENTS...: plain defer loads at start, and the program prints the same.
starts_for() {
    "${@:2}" -o plain
    run -0 asneeded "${@:2}" -o main
    has 'note:' 'libheavy.so is loaded at start' "$1"
    lacks main libheavy
    equal "$(./main call)" "$(./plain call)"
}

@test "\"at start\" loads before the constructors and finalises after the destructors, everywhere" {
    local COMPILER linker on
    local main='int heavy(int);
        static void bye(void) { printf("bye %d\n", heavy(0)); }
        __attribute__((constructor(101))) static void first(void) { puts("first"); }
        __attribute__((destructor)) static void last(void) { printf("last %d\n", heavy(0)); }
        int main(void) { atexit(bye); return !getenv("PATH"); }'
    for COMPILER in x86_64-linux-gnu-gcc aarch64-linux-gnu-gcc powerpc64le-linux-gnu-gcc; do
        on=("qemu-$(sed 's/-.*//; s/powerpc/ppc/' <<<$COMPILER)" -L "/usr/${COMPILER%-gcc}")
        [[ $COMPILER == $(uname -m)* ]] && on=(env)
        mortal
        object main.o "$main" -include stdlib.h
        rules 'defer libheavy at start'
        for linker in "${LINKERS[@]}"; do
            run -0 asneeded clang "--target=${COMPILER%-gcc}" -fuse-ld="$linker" "${LINE[@]}" -Wl,--gc-sections -o main
            equal "$output" ''
            lacks main libheavy
            run -0 "${on[@]}" ./main
            equal "$(xargs <<<"$output")" 'up first bye 1 last 1 down'
        done
    done
}

@test "a library that loads at start gets the program's arguments, and may open another globally" {
    heavy
    library lib/libextra.so 'int extra;'
    library lib/libheavy.so '#include <dlfcn.h>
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
    heavy
    object main.o '#include <dlfcn.h>
        int heavy(int); int main(void) { dlopen("libnone.so", RTLD_NOW); heavy(1); return !dlerror(); }'
    rules 'defer libheavy at start'
    asneeded clang "${LINE[@]}" -o main
    ./main
}

@test "exit handlers on both sides make it load at start, unless the rule says \"at call\"" {
    mortal
    run -0 asneeded clang "${LINE[@]}" -o main
    equal "$output$(./main)" main
    object main.o 'int heavy(int); static void bye(void) { printf("%d\n", heavy(0)); }
        int main(void) { atexit(bye); heavy(0); }'
    starts_for 'exit handlers' clang "${LINE[@]}"
    rules 'defer libheavy at call'
    run -0 asneeded clang "${LINE[@]}" -o main
    equal "$output$(./main | xargs)" 'up down 0'
}

@test "a shared output loads a library with exit handlers at start, for its users' sake" {
    local COMPILER
    for COMPILER in clang musl-gcc; do
        mortal
        object user.o 'int heavy(int); int user(void) { return heavy(0); }'
        run -0 asneeded $COMPILER -shared user.o "${LINE[@]:1}" -o libuser.so
        has 'loaded at start'
        lacks libuser.so libheavy
        program host 'int user(void); static void bye(void) { printf("%d\n", user()); }
            int main(void) { atexit(bye); user(); }' -luser "-Wl,-rpath,$PWD"
        equal "$(./host | xargs)" 'up 1 down'
    done
}

DESTRUCTOR='int heavy(int); __attribute__((destructor)) static void last(void) { printf("%d\n", heavy(1)); }
    int main(void) {}'
FINALISED='static int alive = 1; int heavy(int n) { return alive; }
    __attribute__((destructor)) static void down(void) { alive = 0; puts("down"); }'

@test "a destructor that could make the first call makes it load at start" {
    heavy
    library lib/libheavy.so "$FINALISED"
    object main.o "$DESTRUCTOR"
    starts_for destructor clang "${LINE[@]}"
    equal "$(./main | xargs)" '1 down'
}

@test "a shared output whose destructor calls the library is refused, since a plugin can upset the order" {
    heavy
    library lib/libheavy.so "$FINALISED"
    object user.o "${DESTRUCTOR/main/user}"
    refused 'a destructor of out calls heavy' clang -shared user.o "${LINE[@]:1}"
    has 'add "at start"'
    rules '[libuser]' 'defer libheavy at start'
    asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
    library plugin.so 'int plugin;' -luser
    program host 'void *dlopen(const char *, int); int main(int argc, char **argv) { dlopen(argv[1], 2); }' \
        -luser "-Wl,-rpath,$PWD"
    equal "$(./host | xargs)" '1 down'
    equal "$(./host ./plugin.so | xargs)" 'down 0'
}

@test "musl: a destructor makes it load at start, and one on both sides is refused" {
    local COMPILER=musl-gcc
    heavy
    object main.o "$DESTRUCTOR"
    starts_for destructor musl-gcc "${LINE[@]}"
    library lib/libheavy.so "$FINALISED"
    refused 'musl' musl-gcc "${LINE[@]}"
    has 'at call'
}

@test "what could hide the library later makes it load at start: chroot, or a relative run path" {
    heavy
    object jail.o 'int jail(void) { return chroot("/var/empty"); }'
    starts_for chroot clang jail.o "${LINE[@]}"
    object main.o 'int heavy(int); int main(void) { chdir("/"); printf("%d\n", heavy(1)); }'
    starts_for 'run path' clang main.o -Llib -lheavy -Wl,-rpath,lib
    run -0 asneeded clang main.o -Llib -lheavy "-Wl,-rpath,$PWD/lib::::XXXX" -o padded-for-installing
    equal "$output" ''
}

@test "a library whose constructor registers it with the program loads at start" {
    heavy
    library lib/libheavy.so 'void enrol(void); int heavy(int n) { return n; }
        __attribute__((constructor)) static void up(void) { enrol(); }'
    object main.o 'int heavy(int); static int count; void enrol(void) { count++; }
        int main(void) { printf("%d\n", count); return heavy(0); }'
    starts_for enrol clang "${LINE[@]}"
}

@test "a name that the program looks up by dlsym makes it load at start" {
    heavy
    library lib/libheavy.so 'int heavy(int n) { return n; } int extra_feature(void) { return 1; }'
    object main.o 'void *dlsym(void *, const char *); int heavy(int);
        int main(void) { printf("%d\n", !!dlsym(0, "extra_feature")); return heavy(0); }'
    starts_for extra_feature clang "${LINE[@]}"
    refused 'nor in a local plugin, add "at start"' clang -shared "${LINE[@]}"
}

@test "a name that another library's constructor can look up is refused, since start is too late" {
    heavy
    library lib/libheavy.so 'int heavy(int n) { return n; } int extra_feature(void) { return 1; }'
    library lib/libprobe.so 'void *dlsym(void *, const char *);
        __attribute__((constructor)) static void up(void) { printf("%d\n", !!dlsym(0, "extra_feature")); }'
    refused 'libprobe.so can look extra_feature up' clang "${LINE[@]}" -lprobe
}

@test "a library that opens NVIDIA's driver by name may look names up in it, also in a shared output" {
    heavy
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

@test "a library whose destructor can use one that it does not need is refused" {
    heavy
    library lib/libbase.so "${FINALISED/heavy/base}"
    library lib/libheavy.so 'int base(int); int heavy(int n) { return n; }
        __attribute__((destructor)) static void down(void) { printf("%d\n", base(0)); }'
    refused 'could be finalised in the other order' clang "${LINE[@]}" -lbase
    has 'link libheavy.so with libbase.so'
}

@test "so is one that needs such a library, also if that stays: loading it reorders the others" {
    heavy
    library lib/libbase.so "${FINALISED/heavy/base}"
    library lib/libuser.so 'int base(int); int user(int n) { return n; }
        __attribute__((destructor)) static void down(void) { printf("%d\n", base(0)); }'
    library lib/libheavy.so 'int user(int); int heavy(int n) { return user(n); }' -Llib -luser
    object main.o 'int heavy(int), user(int), base(int); int main(void) { heavy(user(base(0))); }'
    clang "${LINE[@]}" -luser -lbase -o plain
    rules 'defer libheavy at call'
    asneeded clang "${LINE[@]}" -luser -lbase -o forced
    [[ $(./forced) != "$(./plain)" ]]
    rules 'defer libheavy'
    refused 'link libuser.so with libbase.so' clang "${LINE[@]}" -luser -lbase
}

@test "an idle entry stays if what it brings registers itself, though a deferred library brings that too" {
    heavy
    library lib/libcodec.so 'void enlist(void); __attribute__((constructor)) static void up(void) { enlist(); }'
    library lib/libidle.so '' -Llib -lcodec "-Wl,-rpath,$PWD/lib"
    library lib/libheavy.so 'int heavy(int n) { return n; }' -Llib -lcodec "-Wl,-rpath,$PWD/lib"
    object main.o 'int heavy(int); void enlist(void) { puts("enlisted"); } int main(void) { return heavy(0); }'
    rules 'defer libheavy else 0 for heavy'
    asneeded clang "${LINE[@]}" -lidle "$LATE" -o main
    rm lib/libheavy.so
    equal "$(./main)" enlisted
}

@test "a shared output is refused if it can register an exit handler before its library has loaded" {
    mortal
    library lib/libcaller.so 'void back(void); __attribute__((constructor)) static void up(void) { back(); }'
    object user.o 'int heavy(int); static void bye(void) { printf("bye %d\n", heavy(0)); }
        void back(void) { atexit(bye); } int user(void) { return 0; }'
    local link=(clang -shared user.o -Llib -lcaller "${LINE[@]:1}")
    plugin_host
    "${link[@]}" -o plain.so
    rules 'defer libheavy at start'
    asneeded "${link[@]}" -o forced.so
    equal "$(for file in plain forced; do ./host ./$file.so | grep bye; done | xargs)" 'bye 1 bye 0'
    rules 'defer libheavy'
    refused 'would run after those of libheavy.so' "${link[@]}"
}

@test "another library's destructor that calls the program back makes it load at start" {
    heavy
    library lib/libheavy.so "$FINALISED"
    library lib/libcaller.so 'void back(void); __attribute__((destructor)) static void down(void) { back(); }'
    object main.o 'int heavy(int); void back(void) { printf("%d\n", heavy(1)); } int main(void) {}'
    starts_for destructor clang -lcaller "${LINE[@]}"
}

@test "a library's own stubs are no reason against deferring the same library in its user" {
    heavy
    object user.o 'int heavy(int); int user(void) { return heavy(1); }'
    asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
    run -0 asneeded clang "${LINE[@]}" libuser.so "-Wl,-rpath,$PWD" -o main
    equal "$output" ''
    is_deferred main
}

@test "a refusal says which library to put first" {
    heavy
    library lib/libmpi.so 'int heavy(int n) { return 7; }'
    refused 'put libmpi.so first on the line' clang "${LINE[@]}" -lmpi
    asneeded clang -lmpi "${LINE[@]}" -o main
    lacks main libheavy
}

FORWARDER='void *dlsym(void *, const char *);
    int inner(int n) { return 10 * ((int (*)(int))dlsym((void *)-1, "inner"))(n); }'

@test "a function that the output passes on with RTLD_NEXT: a program loads at start, a library is refused" {
    heavy
    library lib/libheavy.so 'int inner(int n) { return n + 1; } int heavy(int n) { return n; }'
    object hook.o "$FORWARDER"
    object main.o 'int inner(int), heavy(int); int main(void) { printf("%d\n", inner(1)); return heavy(0); }'
    starts_for inner clang hook.o "${LINE[@]}"
    object user.o 'int heavy(int); int user(void) { return heavy(0); }'
    refused inner clang -shared hook.o user.o "${LINE[@]:1}"
    refused inner clang -shared hook.o "${LINE[@]:1}"
    rules 'defer libheavy at call'
    refused inner clang hook.o "${LINE[@]}"
    has 'at start'
}

ALLOCATOR='static _Alignas(16) char heap[1 << 22]; static unsigned long used; int heavy(int);
    __attribute__((noinline)) static void count(void) { COUNT; }
    void *malloc(unsigned long n) { void *p = heap + used; used += (n + 15) & ~15ul; count(); return p; }
    void free(void *p) {}
    void *calloc(unsigned long a, unsigned long b) { return malloc(a * b); }
    void *realloc(void *p, unsigned long n) { return p ? memmove(malloc(n), p, n) : malloc(n); }'

@test "an allocator that calls the library is refused, and any other makes it load at start" {
    local linker flags
    heavy
    for flags in -fplt -fno-plt -fcf-protection; do
        object malloc.o "$ALLOCATOR" -fno-builtin -include string.h '-DCOUNT=heavy(0)' $flags
        for linker in "${LINKERS[@]}"; do
            refused 'allocator that calls heavy' clang -s -fuse-ld="$linker" malloc.o "${LINE[@]}"
        done
    done
    object malloc.o "$ALLOCATOR" -fno-builtin -include string.h -DCOUNT=
    starts_for allocator clang malloc.o "${LINE[@]}"
}

@test "a call from a constructor is warned of, unless there is a fall-back" {
    local COMPILER linker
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
    rules 'defer libheavy else 0 for heavy'
    run -0 asneeded $COMPILER early.o "${LINE[@]}" -o main
    equal "$output" ''
}

@test "a function whose address both sides take is refused, but not one that both only call" {
    local flags
    heavy
    library lib/libheavy.so 'int own(void) { return 1; } int heavy(int (*f)(void)) { return f == own; }' -fno-plt
    for flags in '-fPIC -pie' '-fno-pic -no-pie'; do
        object main.o 'int own(void), heavy(void *); int main(void) { return heavy(own); }' "${flags% *}"
        refused 'address of own' clang "${flags#* }" "${LINE[@]}"
    done
    object main.o 'int own(void); int main(void) { return own(); }' -fno-plt
    asneeded clang "${LINE[@]}" -o main
    run -1 ./main
}

# Opens libuser.so locally. It prints what user() gives, and whether `back` has become visible.
local_host() {
    program host '#include <dlfcn.h>
        int main(void) {
            printf("%d ", ((int (*)(void))dlsym(dlopen("./libuser.so", RTLD_NOW), "user"))());
            puts(dlsym(0, "back") ? "global" : "local");
        }'
}

@test "what a plugin loads at start is as visible as the plugin, once it has been called" {
    heavy
    object user.o 'int heavy(int); int user(void) { return heavy(1); }'
    rules 'defer libheavy at start'
    asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
    plugin_host
    equal "$(./host ./libuser.so | xargs)" 'loaded 2 local'
    equal "$(./host ./libuser.so globally | xargs)" 'loaded 2 global'
}

@test "a shared output that its library calls back is refused, unless \"at call\" lets it become global" {
    local own
    local_host
    for own in ';' '{ return 1; }'; do
        heavy
        library lib/libheavy.so "int back(void) $own int heavy(void) { return back(); }"
        object user.o 'int heavy(void); int back(void) { return 7; } int user(void) { return heavy(); }'
        refused 'libheavy.so takes back from out' clang -shared user.o "${LINE[@]:1}"
        has 'add "at call"'
        rules 'defer libheavy at call'
        asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
        equal "$(./host)" '7 global'
    done
}

@test "a shared output is refused too if its library reaches it by dlsym, or through a library that stays" {
    heavy
    object user.o 'int heavy(void); int back(void) { return 7; } int user(void) { return heavy(); }'
    library lib/libheavy.so 'void *dlsym(void *, const char *); int heavy(void) { return !!dlsym(0, "back"); }'
    refused 'libheavy.so can use dlsym to take back from out' clang -shared user.o "${LINE[@]:1}"
    library lib/libkept.so 'int back(void); int kept(void) { return back(); }'
    library lib/libheavy.so 'int kept(void); int heavy(void) { return kept(); }' -Llib -lkept
    refused 'keep dlclose from unloading' clang -shared user.o "${LINE[@]:1}" -lkept
}

@test "an inline function is enough for that, if anything in the plugin runs when it is closed" {
    local shared='inline int twice(int n) { return 2 * n; }' file
    heavy
    echo "$shared"' extern "C" int kept() { return twice(1); }' >kept.cpp
    echo "$shared"' extern "C" int kept(), heavy(), last(); extern "C" int user() { return twice(kept() + heavy() + last()); }' >user.cpp
    clang -shared -fPIC kept.cpp -o lib/libkept.so
    library lib/libheavy.so 'int kept(void); int heavy(void) { return kept(); }' -Llib -lkept
    library lib/liblast.so 'int last(void) { return 0; } __attribute__((destructor)) static void down(void) { puts("down"); }'
    program host 'void *dlopen(const char *, int), *dlsym(void *, const char *);
        int main(int n, char **v) { void *h = dlopen(v[1], 2); ((int (*)(void))dlsym(h, "user"))(); dlclose(h); puts("closed"); }'
    local link=(clang -shared -fPIC user.cpp "${LINE[@]:1}" -lkept -llast)
    "${link[@]}" -o plain.so
    rules 'defer libheavy at call'
    asneeded "${link[@]}" -o forced.so
    equal "$(for file in plain forced; do ./host ./$file.so; done | xargs)" 'down closed closed down'
    rules 'defer libheavy'
    refused 'keep dlclose from unloading' "${link[@]}"
}

@test "a plugin and its library share an inline function's static variable, or the link is refused" {
    local shared='inline int &counter() { static int n; return n; }'
    heavy
    echo "$shared int heavy() { return ++counter(); }" >heavy.cpp
    echo "$shared int heavy(); extern \"C\" int user() { counter() = 6; return heavy(); }" >user.cpp
    clang++ -shared -fPIC heavy.cpp -o lib/libheavy.so
    refused _ZZ7countervE1n clang++ -shared -fPIC user.cpp "${LINE[@]:1}"
    # gcc marks it so that glibc has one of it, whatever the scope.
    g++ -shared -fPIC heavy.cpp -o lib/libheavy.so
    asneeded g++ -shared -fPIC user.cpp "${LINE[@]:1}" -o libuser.so
    lacks libuser.so libheavy
    local_host
    equal "$(./host)" '7 local'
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

@test "static thread-local storage that is aligned too strictly for dlopen is refused" {
    heavy
    library lib/libheavy.so '__thread int t __attribute__((aligned(256), tls_model("initial-exec")));
        int heavy(int n) { return t; }'
    refused align clang "${LINE[@]}"
}

@test "a pattern passes over libc and the language runtimes in silence, and a name does not" {
    heavy
    rules 'warn defer *'
    echo 'void thrower() { try { throw 1; } catch (int) {} }' >thrower.cpp
    run -0 asneeded clang++ thrower.cpp "${LINE[@]}" -o main
    equal "$output" ''
    needs main libstdc++
    is_deferred main
    rules 'defer libc'
    refused libc.so.6 clang "${LINE[@]}"
}
