#!/usr/bin/env bats
# With an optional library, each symbol binds as it did, and the output's own dlsym finds the same.
# Each test makes an output both ways: by a link, and by `trim --defer` of the plain one.

load ../helpers
load heavy

# shellcheck disable=SC2016
HERE='-Wl,-rpath,$ORIGIN'

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ON=(env) TRIM=()
    rules 'defer libheavy'
}

# three_ways OUTPUT DRIVER ARGUMENTS...: plain/, linked/ and trimmed/ get it, and the files of kit/.
three_ways() {
    rm -rf plain linked trimmed
    cp -r kit plain
    "${@:2}" -Lkit -lheavy "$HERE" -o "plain/$1"
    cp -r plain linked
    cp -r plain trimmed
    asneeded "${@:2}" -Lkit -lheavy "$HERE" -o "linked/$1"
    lacks "linked/$1" libheavy
    [[ ${ONLY_LINK:-} ]] || asneeded trim --defer "${TRIM[@]}" "trimmed/$1" >/dev/null
    [[ ${ONLY_LINK:-} ]] || lacks "trimmed/$1" libheavy
}

# prints PRESENT ABSENT PROGRAM: what it prints as written, in both ways, and without the library.
prints() {
    local way
    for way in plain linked trimmed; do
        equal "$way: $("${ON[@]}" "$way/$3" 2>&1 | xargs)" "$way: $1"
        [[ $way == plain || ($way == trimmed && ${ONLY_LINK:-}) ]] && continue
        rm "$way/libheavy.so"
        equal "$way: $("${ON[@]}" "$way/$3" absent 2>&1 | xargs)" "$way: $2"
    done
}

# kit/host opens kit/user.so with RTLD_LOCAL, and calls its main.
host() {
    program kit/host 'int puts(const char *);
        void *dlopen(const char *, int), *dlsym(void *, const char *); char *dlerror(void);
        int main(int n, char **v) {
            void *user = dlopen("user.so", 1);
            return user ? ((int (*)(int))dlsym(user, "main"))(n) : puts(dlerror());
        }' "$HERE"
}

LIBRARY='int level = 5; const char *const names[] = {"a", "b"}; int raise_level(void) { return ++level; }
    int maybe(void) { return 1; } int is_own(int (*f)(void)) { return f == raise_level; }'
USER='#include <stdio.h>
    #include <unistd.h>
    extern int level; extern const char *const names[]; int raise_level(void), is_own(int (*)(void));
    __attribute__((weak)) int maybe(void);
    int *const volatile where = &level, (*const volatile table[])(void) = {raise_level};
    static int is_writable(const volatile void *address) {
        int ends[2];
        return pipe(ends), write(ends[1], (void *)address, 1), read(ends[0], (void *)address, 1) == 1;
    }
    static const struct { int *level; } fixed = {&level};
    int main(int absent, char **argv) {
        printf("%d %d %d %d ", level, *where, maybe != 0, is_writable(&fixed));
        if (absent > 1) return !puts(names[1] ? "named" : "zeros");
        level = 8, raise_level();
        return !printf("%d %s %d %d", level, names[1], is_own(raise_level), is_own(table[0]));
    }'
PRESENT='5 5 1 0 9 b 1 1' ABSENT='0 0 0 0 zeros'

# In a finished file of mold 1.10's, a weak reference cannot be told from a strong one.
mind_weakness() { [[ $1 == mold ]] && ONLY_LINK=1 || ONLY_LINK=; }

@test "variables, weak references and addresses bind as before, and RELRO is closed again, on each linker" {
    local linker flags
    library kit/libheavy.so "$LIBRARY"
    host
    echo "$USER" >user.c
    for linker in "${LINKERS[@]}"; do
        mind_weakness "$linker"
        for flags in '-fPIE -pie' '-fPIC -pie -fno-plt -Wl,-z,now'; do
            # shellcheck disable=SC2086
            gcc -w -O2 $flags -c user.c
            # shellcheck disable=SC2086
            three_ways main gcc $flags -fuse-ld="$linker" -Wl,-z,relro user.o
            prints "$PRESENT" "$ABSENT" main
        done
        three_ways user.so gcc -shared -fuse-ld="$linker" -Wl,-z,relro user.o
        prints "$PRESENT" "$ABSENT" host
    done
}

# bats test_tags=tools
@test "so they do on aarch64 and ppc64le, on each linker" {
    local machine linker COMPILER
    echo "$USER" >user.c
    for machine in aarch64 powerpc64le; do
        for_machine $machine
        TRIM=(--library-path "/usr/$machine-linux-gnu/lib")
        library kit/libheavy.so "$LIBRARY"
        host
        "$COMPILER" -w -O2 -fPIE -c user.c
        for linker in "${LINKERS[@]}"; do
            mind_weakness "$linker"
            three_ways main clang "--target=$machine-linux-gnu" -pie -fuse-ld="$linker" -Wl,-z,relro user.o
            prints "$PRESENT" "$ABSENT" main
        done
        ONLY_LINK=
        three_ways user.so "$COMPILER" -w -O2 -fPIC -shared -Wl,-z,relro,-z,now user.c
        prints "$PRESENT" "$ABSENT" host
    done
}

@test "so they do with musl" {
    local COMPILER=musl-gcc
    library kit/libheavy.so "$LIBRARY"
    host
    echo "$USER" >user.c
    three_ways main musl-gcc -w -O2 -fPIE -pie -Wl,-z,relro user.c
    prints "$PRESENT" "$ABSENT" main
    three_ways user.so musl-gcc -w -O2 -fPIC -shared -Wl,-z,relro user.c
    prints "$PRESENT" "$ABSENT" host
}

@test "a program at a fixed address and its library agree on a function's address" {
    local linker ONLY_LINK=1
    library kit/libheavy.so "$LIBRARY"
    echo 'int printf(const char *, ...);
        int raise_level(void), is_own(int (*)(void)); int (*volatile f)(void) = raise_level;
        int main(int absent, char **argv) { printf("%d", absent > 1 ? 0 : is_own(raise_level) + is_own(f) + f()); }' >user.c
    for linker in "${LINKERS[@]}"; do
        three_ways main gcc -w -O2 -fno-pic -no-pie -fuse-ld="$linker" user.c
        prints 8 0 main
    done
}

@test "versioned variables keep their version and their aliases, and a stand-in can define one" {
    local model
    echo 'ONE { global: *; }; TWO { } ONE;' >map
    library kit/libheavy.so 'int level = 1; extern int alias __attribute__((weak, alias("level")));' -Wl,--version-script=map
    library new/libheavy.so 'int old = 1, new = 2; __asm__(".symver old, level@ONE; .symver new, level@@TWO");' -Wl,--version-script=map
    echo 'int printf(const char *, ...); extern int level; int main(void) { printf("%d", level); }' >user.c
    echo 'int level = 7;' >absent.c
    rules 'defer libheavy else absent.c'
    for model in -fPIE -fPIC; do
        three_ways main gcc -w $model -pie user.c
        for way in plain linked trimmed; do cp new/libheavy.so $way; done
        prints 1 7 main
    done
}

@test "a library that lacks a variable counts as absent" {
    library kit/libheavy.so 'int level = 1; int heavy(void) { return 1; }'
    echo 'int printf(const char *, ...);
        extern int level; int heavy(void); int main(void) { printf("%d %d", level, heavy()); }' >user.c
    rules 'defer libheavy else 9 for heavy'
    three_ways main clang -w -fPIC user.c
    library linked/libheavy.so 'int heavy(void) { return 1; }'
    ASNEEDED_TRACE=1 run -0 linked/main
    has 'it lacks the variable level' '0 9'
}

# bats test_tags=long
@test "C++ classes, casts and exceptions work across the boundary, and a catch clause survives the absence" {
    cat >shape.h <<'END'
#include <cstdio>
#include <string>
struct Shape { virtual ~Shape(); virtual int sides() const; };
struct Flat { virtual ~Flat(); };
int measure(const Shape &);
END
    mkdir kit
    g++ -O2 -shared -fPIC -include shape.h -xc++ - -o kit/libheavy.so <<<'static std::string name(40, 120);
        Shape::~Shape() {} Flat::~Flat() {} int Shape::sides() const { return 0; }
        int measure(const Shape &shape) { if (!shape.sides()) throw Flat(); return shape.sides() + name.size(); }'
    cat >user.cpp <<'END'
#include "shape.h"
struct Square : Shape { int sides() const override { return 4; } };
int main(int count, char **) {
    try {
        if (count > 1) throw 1;
        Square square;
        Shape *volatile any = &square;
        printf("%d %d ", measure(square), dynamic_cast<Square *>(any) != nullptr);
        measure(Shape());
    } catch (const Flat &) { puts("flat"); } catch (int) { puts("int"); }
}
END
    host
    three_ways main g++ -O2 -fPIE -pie user.cpp
    prints '44 1 flat' int main
    three_ways user.so g++ -O2 -fPIC -shared user.cpp
    prints '44 1 flat' int host
}

@test "a program's copy of a shared output's table gets the library's addresses too" {
    library kit/libheavy.so "$LIBRARY"
    echo 'extern int level; int *const table[] = {0, &level};' >user.c
    library kit/libuser.so 'int *const table[2];'
    COMPILER=gcc program kit/main 'int printf(const char *, ...);
        extern int *const table[]; int main(void) { printf("%d", *table[1]); }' -Lkit -luser "$HERE"
    readelf -r kit/main | grep COPY
    three_ways libuser.so gcc -shared -fPIC user.c
    prints 5 0 main
}

@test "another library's constructor can call the output before start, also with -fno-plt" {
    library kit/libheavy.so 'int heavy(void) { return 7; }'
    library kit/libcaller.so 'void back(void); __attribute__((constructor)) static void up(void) { back(); }'
    echo 'int printf(const char *, ...);
        int heavy(void); void back(void) { printf("%d", heavy()); } int main(void) {}' >user.c
    rules 'defer libheavy else 9 for heavy'
    three_ways main gcc -w -fPIC -fno-plt -Wl,--no-as-needed user.c -Lkit -lcaller -Wl,-z,now
    prints 7 9 main
}

LOOKUPS='#define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    int before(void), after(void);
    static void show(void *found) { printf("%d ", found ? ((int (*)(void))found)() : 0); }
    int wrapped(void) { return 9; }
    int main(void) {
        char name[] = "only_herE";
        name[8] += 32 + before() + after();
        show(dlsym(RTLD_DEFAULT, name));
        show(dlsym(RTLD_DEFAULT, "also_before"));
        show(dlsym(RTLD_DEFAULT, "also_after"));
        show(dlsym(RTLD_NEXT, "wrapped"));
        show(dlsym(RTLD_NEXT, "also_before"));
        printf("%d ", !dlsym(RTLD_DEFAULT, "nowhere") && dlerror());
        printf("%d", dlsym(RTLD_DEFAULT, "puts") && !dlerror());
    }'

# The output links libbefore, libheavy and libafter, which give 1, 2 and 3.
rivals() {
    library kit/libbefore.so 'int before(void) { return 0; } int also_before(void) { return 1; }'
    library kit/libheavy.so "$(printf 'int %s(void) { return 2; }' only_here also_before also_after wrapped)"
    library kit/libafter.so 'int after(void) { return 0; } int also_after(void) { return 3; }'
    host
    echo "$LOOKUPS" >user.c
    LINE=(-w -fPIC '-Wl,--no-as-needed' user.c -Lkit -lbefore -lheavy -lafter)
}

@test "the output's own dlsym finds what it found before, in a program and in a local plugin, on each linker" {
    local linker
    rivals
    for linker in "${LINKERS[@]}"; do
        three_ways main gcc -fuse-ld="$linker" -rdynamic "${LINE[@]}"
        prints '2 1 2 2 1 1 1' '0 1 3 0 1 1 1' main
        three_ways user.so gcc -fuse-ld="$linker" -shared "${LINE[@]}"
        prints '2 1 2 2 1 1 1' '0 1 3 0 1 1 1' host
    done
}

# bats test_tags=tools
@test "so it does on aarch64 and ppc64le, and with musl" {
    local machine COMPILER
    for machine in aarch64 powerpc64le; do
        for_machine $machine
        TRIM=(--library-path "/usr/$machine-linux-gnu/lib")
        rivals
        three_ways user.so "$COMPILER" -shared "${LINE[@]}"
        prints '2 1 2 2 1 1 1' '0 1 3 0 1 1 1' host
    done
    COMPILER=musl-gcc ON=(env) TRIM=()
    rivals
    three_ways main musl-gcc -rdynamic "${LINE[@]}"
    prints '2 1 2 2 1 1 1' '0 1 3 0 1 1 1' main
}

@test "so does dlvsym, a lookup by the plugin's own handle, and one that comes before start" {
    echo 'ONE { global: *; };' >map
    library kit/libheavy.so 'int only_here(void) { return 2; }' -Wl,--version-script=map
    library kit/libcaller.so 'void back(void); __attribute__((constructor)) static void up(void) { back(); }'
    host
    echo '#define _GNU_SOURCE
        #include <dlfcn.h>
        #include <stdio.h>
        void back(void) { printf("%d ", !!dlsym(RTLD_DEFAULT, "only_here")); }
        int main(void) {
            printf("%d %d ", !!dlvsym(RTLD_DEFAULT, "only_here", "ONE"), !!dlvsym(RTLD_DEFAULT, "only_here", "TWO"));
            printf("%d", !!dlsym(dlopen("user.so", RTLD_LAZY), "only_here"));
        }' >user.c
    three_ways user.so clang -w -shared -fPIC user.c -Lkit -lcaller
    prints '1 1 0 1' '0 0 0 0' host
}

# bats test_tags=tools
@test "a sanitizer's lookups before start pass untouched" {
    local compiler
    library kit/libheavy.so "$LIBRARY"
    echo 'int printf(const char *, ...); void *dlsym(void *, const char *); extern int level;
        int main(void) { printf("%d %d", level, !!dlsym(0, "maybe")); }' >user.c
    for compiler in clang gcc; do
        ONLY_LINK=$([[ $compiler == gcc ]] || echo 1)
        three_ways main $compiler -w -fPIC -fsanitize=address user.c
        prints '5 1' '0 0' main
    done
}

@test "two lazy libraries that define one function are refused, since the first to be called would win" {
    local here=-Wl,-rpath,$PWD
    library libfirst.so 'int puts(const char *); void shared(void) { puts("first"); } void first(void) { shared(); }'
    library libsecond.so 'int puts(const char *); void shared(void) { puts("second"); } void second(void) {}'
    program control '#include <dlfcn.h>
        int main(void) { dlopen("libsecond.so", RTLD_LAZY | RTLD_GLOBAL);
            ((void (*)(void))dlsym(dlopen("libfirst.so", RTLD_LAZY | RTLD_GLOBAL), "first"))(); }' "$here"
    equal "$(./control)" second
    object main.o "$(calls second first)"
    rules 'warn defer libfirst libsecond at call'
    run -0 asneeded clang main.o -L. -lfirst -lsecond "$here" -o out
    has 'libfirst.so imports shared from libfirst.so, and would get it from libsecond.so'
    equal "$(./out)" first
}
