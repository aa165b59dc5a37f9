#!/usr/bin/env bats
# What `defer` refuses, and the advice that comes with it.

# shellcheck disable=SC2153,SC2034  # heavy.bash sets LINE, and the helpers read COMPILER

load ../helpers
load heavy

# Appends the rule that the last refusal has printed.
paste_rule() { sed -n 's/^ *\(\(warn \)\?defer .*\)/\1/p' <<<"$output" | grep . >>asneeded.rules; }

@test "a shared output whose destructor calls the library is refused, since a plugin can upset the order" {
    optional
    library lib/libheavy.so "$FINALISED"
    object user.o "${DESTRUCTOR/main/user}"
    refused 'a destructor of out calls heavy' clang -shared user.o "${LINE[@]:1}"
    paste_rule
    asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
    rm asneeded.rules
    library plugin.so 'int plugin;' -luser
    program host 'void *dlopen(const char *, int); int main(int argc, char **argv) { dlopen(argv[1], 2); }' \
        -luser "-Wl,-rpath,$PWD"
    equal "$(./host | xargs)" '1 down'
    equal "$(./host ./plugin.so | xargs)" 'down 0'
}

@test "musl: destructors on both sides are refused" {
    local COMPILER=musl-gcc
    optional
    object main.o "$DESTRUCTOR"
    asneeded musl-gcc "${LINE[@]}" -o main
    equal "$(./main | xargs)" 'loaded 2'
    library lib/libheavy.so "$FINALISED"
    refused 'musl' musl-gcc "${LINE[@]}"
    has 'at call'
}

@test "a refusal says which library to put first" {
    optional
    library lib/libmpi.so 'int heavy(int n) { return 7; }'
    refused 'put libmpi.so first on the line' clang "${LINE[@]}" -lmpi
    asneeded clang -lmpi "${LINE[@]}" -o main
    lacks main libheavy
}

ALLOCATOR='void *memmove(void *, const void *, unsigned long);
    static _Alignas(16) char heap[1 << 22]; static unsigned long used; int heavy(int);
    __attribute__((noinline)) static void count(void) { COUNT; }
    void *malloc(unsigned long n) { void *p = heap + used; used += (n + 15) & ~15ul; count(); return p; }
    void free(void *p) {}
    void *calloc(unsigned long a, unsigned long b) { return malloc(a * b); }
    void *realloc(void *p, unsigned long n) { return p ? memmove(malloc(n), p, n) : malloc(n); }'

@test "an allocator that calls the library is refused, and any other takes an \"at\"" {
    local linker flags
    optional
    for flags in -fplt -fno-plt -fcf-protection; do
        object malloc.o "$ALLOCATOR" -fno-builtin -include string.h '-DCOUNT=heavy(0)' $flags
        for linker in "${LINKERS[@]}"; do
            refused 'allocator that calls heavy' clang -s -fuse-ld="$linker" malloc.o "${LINE[@]}"
        done
    done
    object malloc.o "$ALLOCATOR" -fno-builtin -include string.h -DCOUNT=
    refused 'has its own malloc' clang malloc.o "${LINE[@]}"
    paste_rule
    asneeded clang malloc.o "${LINE[@]}" -o main
    equal "$(./main call | xargs)" 'loaded main 42'
}

@test "an allocator that reaches the library unseen ends the process with a message" {
    heavy
    object malloc.o "$ALLOCATOR int (*volatile hook)(int) = heavy;" -fno-builtin -include string.h \
        '-DCOUNT=extern int (*volatile hook)(int); hook(0)'
    clang malloc.o "${LINE[@]}" -o plain
    ./plain
    asneeded clang malloc.o "${LINE[@]}" -o main
    run -127 ./main
    has 'loading the deferred library libheavy.so calls it again'
}

# Opens libuser.so locally. It prints what user() gives, and whether `back` has become visible.
local_host() {
    program host '#include <dlfcn.h>
        #include <stdio.h>
        int main(void) {
            printf("%d ", ((int (*)(void))dlsym(dlopen("./libuser.so", RTLD_NOW), "user"))());
            puts(dlsym(0, "back") ? "global" : "local");
        }'
}

@test "a shared output that its library calls back is refused, unless \"at call\" lets it become global" {
    local own
    local_host
    for own in ';' '{ return 1; }'; do
        optional
        library lib/libheavy.so "int back(void) $own int heavy(void) { return back(); }"
        object user.o 'int heavy(void); int back(void) { return 7; } int user(void) { return heavy(); }'
        refused 'libheavy.so imports back from out' clang -shared user.o "${LINE[@]:1}"
        paste_rule
        asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
        equal "$(./host)" '7 global'
    done
}

@test "a plugin and its library share an inline function's static variable, or the link is refused" {
    local shared='inline int &counter() { static int n; return n; }'
    optional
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

@test "static thread-local storage that is aligned too strictly for dlopen is refused" {
    optional
    library lib/libheavy.so '__thread int t __attribute__((aligned(256), tls_model("initial-exec")));
        int heavy(int n) { return t; }'
    refused align clang "${LINE[@]}"
}

@test "a pattern passes over libc and the language runtimes in silence, and a name does not" {
    optional
    rules 'warn defer *'
    echo 'void thrower() { try { throw 1; } catch (int) {} }' >thrower.cpp
    run -0 asneeded clang++ thrower.cpp "${LINE[@]}" -o main
    equal "$output" ''
    needs main libstdc++
    lacks main libheavy
    rules 'defer libc'
    refused libc.so.6 clang "${LINE[@]}"
}

STATIC='__attribute__((tls_model("initial-exec")))'

# bats test_tags=tools
@test "static thread-local storage is refused where the library's linker sets no flag for it" {
    local machine linker flags
    rules 'defer libheavy'
    for machine in aarch64 powerpc64le; do
        flags=("--target=$machine-linux-gnu")
        object main.o 'int heavy(int); int main(void) { return heavy(1); }' "${flags[@]}"
        for linker in "${LINKERS[@]}"; do
            library libheavy.so "static __thread char b[9000] $STATIC; int heavy(int n) { return ++b[n]; }" \
                "${flags[@]}" -fuse-ld="$linker"
            refused 'libheavy.so has more static thread-local' clang "${flags[@]}" main.o -L. -lheavy
        done
        library libheavy.so '__thread char b[9000]; int heavy(int n) { return ++b[n]; }' "${flags[@]}"
        asneeded clang "${flags[@]}" main.o -L. -lheavy -o main
        lacks main libheavy
    done
}

@test "thread-local storage counts as static if another library reaches it so" {
    heavy
    library lib/libstore.so '__thread char b[9000];'
    library lib/libheavy.so "extern __thread char b[] $STATIC; int heavy(int n) { return ++b[n]; }" \
        -Llib -lstore "-Wl,-rpath,$PWD/lib"
    refused 'libstore.so has more static thread-local' clang "${LINE[@]}"
    asneeded clang "${LINE[@]}" -lstore -o main
    lacks main libheavy
    equal "$(./main call | xargs)" 'main 1'
}

@test "deferred libraries share the room for static thread-local storage" {
    local name
    for name in a b d; do
        library lib$name.so "static __thread char s[900] $STATIC; int $name(int n) { return ++s[n]; }"
    done
    object main.o 'int a(int), b(int), d(int); int main(void) { return a(1) + b(1) + d(1); }'
    rules 'warn defer liba libb libd'
    run -0 asneeded clang main.o -L. -la -lb -ld "-Wl,-rpath,$PWD" -o main
    has 'beside that of liba.so'
    run -3 ./main
    equal "$(needed main)" 'libb.so libd.so libc.so.6'
}

@test "a library that needs an executable stack is deferred only if the process has one" {
    heavy -Wl,-z,execstack
    refused 'libheavy.so needs an executable stack' clang "${LINE[@]}"
    has -Wl,-z,execstack
    has_no '"drop"'
    asneeded clang "${LINE[@]}" -Wl,-z,execstack -o main
    is_deferred main
}

@test "a tracer is refused if, once opened, it would not find what it passes calls on to" {
    heavy -Wl,--default-symver
    library lib/libtracer.so 'void *dlsym(void *, const char *);
        int heavy(int n) { return ((int (*)(int))dlsym((void *)-1, "heavy"))(n); }' -Wl,--default-symver
    rules 'defer libtracer'
    refused 'libtracer.so can pass calls of heavy on to libheavy.so' clang -ltracer "${LINE[@]}"
}

@test "two libraries that would capture each other's calls are not both deferred" {
    local name
    for name in a b; do
        library lib$name.so "int helper(void) { return '$name'; } int $name(void) { return helper(); }"
    done
    object main.o 'int putchar(int); int a(void), b(void); int main(void) { putchar(b()); putchar(a()); }'
    rules 'defer liba libb'
    refused helper clang main.o -L. -la -lb
    rules 'warn defer liba libb'
    asneeded clang main.o -L. -la -lb "-Wl,-rpath,$PWD" -o main
    equal "$(./main)" aa
}

# bats test_tags=tools
@test "other machines, standard input and .symver in a shared library are refused with the reason" {
    heavy
    refused 'cannot be read twice' clang -xc - -xnone "${LINE[@]}" <<<'int unused;'
    COMPILER=arm-linux-gnueabihf-gcc heavy
    refused 'x86-64, aarch64 and ppc64le' arm-linux-gnueabihf-gcc "${LINE[@]}"
    echo 'ONE { }; TWO { } ONE;' >heavy.map
    library lib/libheavy.so 'void a(void) {} void b(void) {} __asm__(".symver a, f@ONE\n.symver b, f@@TWO");' \
        -Wl,--version-script=heavy.map
    local version
    for version in ONE TWO; do
        object user.o "void g(void); __asm__(\".symver g, f@$version\"); void user(void) { g(); }"
        refused "f@$version" clang -fuse-ld=lld -shared user.o "${LINE[@]:1}"
    done
}

@test "\"warn defer\" links as written what it cannot defer, and defers the rest" {
    heavy
    library lib/libdata.so 'int level = 3;'
    object data.o 'extern int level; int get(void) { return level; }'
    rules 'warn defer libdata libheavy at call'
    run -0 asneeded clang data.o "${LINE[@]}" -ldata -o main
    has warning undeferrable level
    needs main libdata
    is_deferred main
}

@test "one library's obstacle is not given as the reason for another" {
    local line
    heavy
    library lib/libheld.so 'int held(void) { return 1; } int inner(void) { return 2; }'
    library lib/libleaning.so 'int held(void); int lean(void) { return held(); }'
    library lib/libneeding.so 'int held(void); int lean(void) { return held(); }' -Llib -lheld
    object lean.o 'int lean(void), held(void); int get(void) { return lean() + held(); }'
    object hook.o 'void *dlsym(void *, const char *); int held(void);
        int inner(void) { return held() + ((int (*)(void))dlsym((void *)-1, "inner"))(); }'
    rules 'warn defer libheavy libheld at call'
    for line in 'lean.o -lleaning' 'lean.o -lneeding' hook.o; do
        # shellcheck disable=SC2086
        run -0 asneeded clang "${LINE[@]}" $line -lheld -o main
        has 'cannot defer libheld.so'
        has_no 'cannot defer libheavy.so'
        needs main libheld
        is_deferred main
    done
}

@test "if the link with stubs fails, \"warn defer\" leaves the output as written after two links" {
    heavy
    rules 'warn defer libheavy'
    clang "${LINE[@]}" -o plain
    spy_on_linkers '[[ $* != *stubs.o* ]] || { echo "no room" >&2; exit 1; }'
    run -0 asneeded clang -Bspy "${LINE[@]}" -o main
    has warning 'no room'
    cmp plain main
    equal "$(links)" 2
    rules 'defer libheavy'
    refused 'no room' clang -Bspy "${LINE[@]}"
}

@test "lld gets no stub for the wrapper of a function that the output defines" {
    library lib/libmock.so 'int __wrap_f(void) { return 7; }'
    object main.o 'int f(void); int main(void) { return f(); }'
    object f.o 'int f(void) { return 1; }'
    rules 'warn defer libmock'
    run -0 asneeded clang -fuse-ld=lld -Wl,--wrap=f main.o f.o -Llib -lmock -Wl,-rpath,"$PWD/lib" -o main
    has 'stub for __wrap_f'
    run -7 ./main
}

@test "a thread-local variable, a text relocation and a library that leans on the entry are refused by name" {
    local n
    optional
    library lib/libheavy.so 'int level = 3; __thread int mine; int heavy(int n) { return n; }'
    for n in {1..6}; do object "local$n.o" "extern __thread int mine; int get$n(void) { return mine; }"; done
    refused 'imports the thread-local variable mine' clang local?.o "${LINE[@]}"
    has 'local1.o uses mine' 'and 2 more objects do'
    object text.o '__asm__(".text; .quad level");'
    refused 'text relocation' clang -shared -Wl,-z,notext text.o "${LINE[@]:1}"
    library lib/libleaning.so 'int heavy(int); int lean(void) { return heavy(1); }'
    object lean.o 'int lean(void); int get(void) { return lean(); }'
    refused 'libleaning.so imports heavy' clang lean.o -lleaning "${LINE[@]}"
}

@test "\"at call\" refuses a variable and a weak reference, and leaving it out cures that" {
    local code
    for code in 'extern int level; int main(void) { return level; }' \
        '__attribute__((weak)) int heavy(int); int main(void) { return heavy ? heavy(3) : 1; }'; do
        heavy
        library lib/libheavy.so 'int level = 3; int heavy(int n) { return n; }'
        object main.o "$code"
        refused 'only functions can be bound at their first call' clang "${LINE[@]}"
        has 'main.o uses' 'leave out "at call"'
        rules 'defer libheavy'
        asneeded clang "${LINE[@]}" -o main
        run -3 ./main
    done
}

@test "a copy of a variable that a constructor uses is refused, and -fPIC cures that" {
    optional
    library lib/libheavy.so 'int level = 5; __attribute__((constructor)) static void up(void) { level *= 2; }'
    COMPILER=gcc object main.o 'extern int level; int main(void) { return level; }' -fPIE
    refused 'holds a copy of the writable variable level' gcc -pie "${LINE[@]}"
    has -fPIC
    COMPILER=gcc object main.o 'extern int level; int main(void) { return level; }'
    asneeded gcc -pie "${LINE[@]}" -o main
    run -10 ./main
}

@test "a variable is refused if another library's constructor can make the output read it too early" {
    optional
    library lib/libheavy.so 'int level = 5; int heavy(int n) { return n; }'
    library lib/libcaller.so 'void back(void); __attribute__((constructor)) static void up(void) { back(); }'
    object main.o 'int printf(const char *, ...);
        extern int level; void back(void) { printf("%d\n", level); } int main(void) {}'
    refused 'a constructor of libcaller.so calls back, which can run code of out before level is bound' \
        clang -lcaller "${LINE[@]}"
}

@test "a shared output whose C++ object calls the library from its destructor is refused too" {
    local level
    optional
    library lib/libheavy.so "$FINALISED"
    echo 'extern "C" int heavy(int); struct Guard { ~Guard() { heavy(1); } }; static Guard guard;' >user.cpp
    for level in -O0 -O2; do
        refused 'a destructor of out calls heavy' g++ $level -shared -fPIC user.cpp "${LINE[@]:1}"
    done
    echo 'extern "C" int heavy(int); struct Guard { Guard() { heavy(1); } ~Guard(); }; Guard::~Guard() {} Guard guard;' >user.cpp
    asneeded g++ -O2 -shared -fPIC user.cpp "${LINE[@]:1}" -o libuser.so
    lacks libuser.so libheavy
}

@test "the rule to paste has the \"if\" and the \"else\", and is not offered where it would be refused too" {
    local fallback
    optional
    library lib/libheavy.so 'int level, back(void); int heavy(void) { return back(); }'
    object user.o 'int heavy(void); int back(void) { return 7; } int user(void) { return heavy(); }'
    echo 'int heavy(void) { return 9; }' >"no one's.c"
    local_host
    for fallback in '9 for other re:hea(vy|d){1,2}' "\"no one's.c\""; do
        rules "defer libheavy if libm.so.6 else $fallback"
        refused RTLD_GLOBAL clang -shared user.o "${LINE[@]:1}"
        paste_rule
        asneeded clang -shared user.o "${LINE[@]:1}" -o libuser.so
        mv lib away
        equal "$(./host | cut -c1)" 9
        mv away lib
    done
    rules 'defer libheavy'
    object level.o 'extern int level; int get(void) { return level; }'
    refused RTLD_GLOBAL clang -shared user.o level.o "${LINE[@]:1}"
    has_no 'add this rule'
}

@test "a shared output is refused if a library that stays calls it back, and the deferred one needs that" {
    optional
    object user.o 'int heavy(void); int back(void) { return 7; } int user(void) { return heavy(); }'
    library lib/libkept.so 'int back(void); int kept(void) { return back(); }'
    library lib/libheavy.so 'int kept(void); int heavy(void) { return kept(); }' -Llib -lkept
    refused 'keep dlclose from unloading' clang -shared user.o "${LINE[@]:1}" -lkept
}
