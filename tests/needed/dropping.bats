#!/usr/bin/env bats
# Lines that a plain hoist breaks.
load ../helpers
load ../dropping

setup() { setup_dropping; }

# bats test_tags=long
@test "a library listed before its user stays needed" {
    library libfoo.so "$(says foo)"
    object main.o "$(calls foo)"
    ar rcs libmain.a main.o
    survives foo -lfoo main.o
    survives foo -shared -lfoo main.o
    survives foo -lfoo libmain.a
}

# bats test_tags=long
@test "a library keeps the symbol that a later archive also defines" {
    library libfoo.so "$(says foo shared) $(says bar)"
    object alt.o "$(says foo archive)"
    ar rcs libalt.a alt.o
    calls foo >main.c
    clang -c main.c
    survives shared -lfoo main.o libalt.a
    survives shared -lfoo main.c libalt.a
    object both.o "$(calls foo bar)"
    survives 'shared bar' -lfoo both.o libalt.a -lfoo
}

@test "what an underlinked library uses stays, in either order" {
    library libB.so "$(says b)"
    library libA.so 'void b(void); void a(void) { b(); }'
    object main.o "$(calls a)"
    survives b main.o -lA -lB
    survives b main.o -lB -lA -Wl,--allow-shlib-undefined
}

@test "a library stays if only the program's RUNPATH finds it, and goes if its user finds it too" {
    library libB.so "$(says b)"
    library libA.so 'void b(void); void a(void) { b(); }' -lB
    object main.o "$(calls a)"
    survives b main.o -lA -lB
    library libA.so 'void b(void); void a(void) { b(); }' -lB "-Wl,-rpath,$PWD"
    HARMLESS=1 survives b main.o -lA -lB
    lacks out libB
}

@test "a run path that leads nowhere yet is not mistaken for one that is not needed" {
    library libB.so "$(says b)"
    library libA.so 'void b(void); void a(void) { b(); }' -lB
    object main.o "$(calls a)"
    asneeded clang main.o -L. -lA -lB -lidle "-Wl,-rpath,$PWD/installed" "$AS_NEEDED" -o out
    lacks out libidle
    mkdir installed
    mv libA.so libB.so installed
    equal "$(./out)" b
}

@test "libraries are read where the linker found them, not from an older installed copy" {
    library installed/libA.so 'void a(void) {}'
    library libB.so "$(says b)"
    library libA.so 'void b(void); void a(void) { b(); }'
    object main.o "$(calls a)"
    asneeded clang -fuse-ld=lld main.o -L. -lA -lB -lidle "-Wl,-rpath,$PWD/installed" "$AS_NEEDED" -o out
    cp libA.so libB.so installed
    equal "$(./out)" b
    lacks out libidle
}

@test "an umbrella library stays under a shared output" {
    library libpart.so "$(says part)"
    library libumbrella.so '' -lpart "-Wl,-rpath,$PWD"
    object main.o "$(calls part)"
    survives part -shared main.o -lumbrella
}

# bats test_tags=long
@test "a weak reference keeps its library, also where the output would show no trace of it" {
    library libopt.so "$(says opt)"
    echo 'int puts(const char *); __attribute__((weak)) void opt(void);
int main(void) { if (opt) opt(); else puts("none"); return 0; }' >main.c
    clang -c -fPIC main.c
    survives opt main.o -lopt
    survives opt -fno-pie -no-pie main.c -lopt
}

# bats test_tags=long
@test "an allocator that only libc or libstdc++ calls stays" {
    library libmine.so '#include <unistd.h>
void *__libc_malloc(size_t); void *malloc(size_t n) { if (n == 6) write(1, "mine ", 5); return __libc_malloc(n); }'
    object main.o 'char *strdup(const char *); int main(void) { return !strdup("hello"); }' -fno-builtin
    survives mine main.o -lmine
    object main.o 'void *_Znwm(unsigned long); int main(void) { return !_Znwm(6); }'
    DRIVER=clang++ survives mine main.o -lmine
}

@test "sanitizer runtimes that are named by hand stay, and work" {
    object leak.o 'char *strdup(const char *); int main(void) { for (int i = 0; i < 9; i++) strdup("x"); }' -fno-builtin
    for linker in "${LINKERS[@]}"; do
        for runtime in asan lsan; do
            clang -fuse-ld="$linker" "$AS_NEEDED" leak.o -l$runtime -o control
            asneeded clang -fuse-ld="$linker" leak.o -l$runtime -L. -lidle "$AS_NEEDED" -o out
            lacks out libidle
            run ! env -i ./out
            has 'detected memory leaks'
        done
        lacks control liblsan
    done
}

@test "libtool's C++ line keeps libc" {
    object leaf.o 'int leaf(void) { return 1; }'
    line=(-shared -nostdlib leaf.o -L. -lidle -lstdc++ -lm -lc -lgcc_s "$AS_NEEDED")
    for linker in "${LINKERS[@]}"; do
        clang++ -fuse-ld="$linker" "$AS_NEEDED" "${line[@]}" -o control.so
        lacks control.so libc
        asneeded clang++ -fuse-ld="$linker" "${line[@]}" -o out.so
        equal "$(needed out.so)" libc.so.6
    done
}

@test "a versioned symbol keeps its library and its version" {
    echo 'ONE { foo; };' >one.map
    echo 'TWO { foo; };' >two.map
    library libone.so "$(says foo one)" -Wl,--version-script=one.map
    library libtwo.so "$(says foo two)" -Wl,--version-script=two.map
    object main.o "$(calls foo)"
    survives one -lone main.o -ltwo
    lacks out libtwo
    readelf -W --dyn-syms out | grep -q foo@ONE
}

@test "data with a copy relocation keeps its library" {
    library libone.so 'char text[8] = "one";'
    library libtwo.so 'char text[8] = "two";'
    object main.o 'int puts(const char *); extern char text[8]; int main(void) { return puts(text) < 0; }' -fno-pic
    survives one -no-pie -lone main.o -ltwo
    readelf -rW out | grep -q COPY
}

# bats test_tags=long
@test "a common symbol gets the value that it gets as written" {
    library libdata.so 'int block = 7;'
    echo 'int printf(const char *, ...); int block; int main(void) { printf("%d", block); }' >main.c
    clang -c -fPIC -fcommon main.c
    for linker in "${LINKERS[@]}"; do
        for input in main.o 'main.c -fcommon' 'main.c -fcommon -rdynamic' 'main.c -fcommon -fPIC -shared'; do
            read -ra words <<<"$input"
            line=(-fuse-ld="$linker" -L. "-Wl,-rpath,$PWD" -lidle -ldata "${words[@]}" "$AS_NEEDED")
            equal "$input: $(behaviour asneeded clang "${line[@]}")" "$input: $(behaviour clang "${line[@]}")"
        done
    done
    equal "$(behaviour clang -L. "-Wl,-rpath,$PWD" -ldata main.o)" 7
}

@test "a C++ template's copy is no reason to stay, and exceptions still cross libraries" {
    echo 'template <class T> T twice(T t) { return t + t; } struct Oops { virtual ~Oops() {} int n = 0; };' >t.h
    echo 'int spare() { Oops o; return twice(o.n); }' >spare.cc
    echo 'void raise_it() { Oops o; o.n = twice(21); throw o; }' >thrower.cc
    echo 'extern "C" int printf(const char *, ...); void raise_it();
int main() { try { raise_it(); } catch (Oops &o) { printf("%d", o.n); } }' >main.cc
    for name in spare thrower; do clang++ -include t.h -shared -fPIC $name.cc -o lib$name.so; done
    clang++ -include t.h -c main.cc
    DRIVER=clang++ survives 42 -lspare -lthrower main.o
    lacks out libspare
}

@test "a linker script's libraries are judged one by one" {
    library libfoo.so.1 "$(says foo)"
    library libextra.so "$(says extra)"
    object main.o "$(calls foo)"
    echo '/* both */ GROUP ( libfoo.so.1 -lextra )' >libboth.so
    HARMLESS=1 survives foo main.o -lboth
    lacks out libextra
    survives foo -lboth main.o
}

@test "a callback from a library that is now only loaded indirectly still reaches the program" {
    library libB.so 'void callback(void); void b(void) { callback(); }'
    library libA.so 'void b(void); void a(void) { b(); }' -lB "-Wl,-rpath,$PWD"
    object main.o "$(says callback) $(calls a)"
    HARMLESS=1 survives callback main.o -lA -lB
}

@test "an archive member that only an unused library asks for keeps answering a weak reference" {
    library libasker.so 'void helper(void); void asks(void) { helper(); }'
    object member.o "$(says helper) $(says opt)"
    ar rcs libstatic.a member.o
    object main.o 'int puts(const char *); __attribute__((weak)) void opt(void);
int main(void) { if (opt) opt(); else puts("none"); return 0; }'
    survives opt main.o -lasker libstatic.a
}

@test "nothing goes on the word of a library that cannot be read" {
    library gone/libgone.so 'void b(void); void gone(void) { b(); }'
    library libB.so "$(says b)"
    library libA.so 'void gone(void); void a(void) { gone(); }' -Lgone -lgone
    object main.o "$(calls a)"
    ASNEEDED_VERBOSE=1 run -0 asneeded clang -shared main.o -L. -lA -lB "$AS_NEEDED" -o out
    has 'libgone.so cannot be read'
    LD_LIBRARY_PATH=.:gone run -0 ./host
    equal "$output" b
}

@test "an idle library does not stay just because it is a shared library's only way to libc" {
    object main.o 'int main(void) { return 0; }'
    clang++ -shared main.o -L. -lidle "$AS_NEEDED" -o control
    lacks control libc
    asneeded clang++ -shared main.o -L. -lidle "$AS_NEEDED" -o out
    lacks out libidle
    ./host
}

@test "a weak reference in an archive that the compiler adds keeps its library" {
    library libopt.so "$(says opt)"
    object runtime.o 'int puts(const char *); __attribute__((weak)) void opt(void);
void runtime(void) { if (opt) opt(); else puts("none"); }'
    ar rcs libruntime.a runtime.o
    object main.o "$(calls runtime)"
    script driver 'exec clang "$@" libruntime.a'
    DRIVER=./driver survives opt main.o -lopt
}

@test "a library behind the flag is not taken in to stand for one that was dropped" {
    library libfirst.so "$(says f first)"
    library libsecond.so "$(says f second)"
    library libumbrella.so '' -lfirst -lsecond "-Wl,-rpath,$PWD"
    library libuser.so 'void f(void); void user(void) { f(); }'
    object main.o "$(calls user)"
    line=(-L. "-Wl,-rpath,$PWD" main.o -lumbrella -luser "$AS_NEEDED" -lsecond)
    equal "$(behaviour clang "${line[@]}") $(behaviour asneeded clang "${line[@]}")" 'first first'
}

@test "of two libraries that can each find a third, one stays" {
    library libdeep.so 'void user(void); void deep(void) { user(); }'
    library libuser.so "$(says user)" -ldeep
    library libheld.so "$(says __wrap_user)" -ldeep "-Wl,-rpath,$PWD"
    object member.o "$(says __wrap_user)"
    ar rcs libstatic.a member.o
    library libmore.so "$(says more)"
    object main.o "$(calls more)"
    # libuser cannot find libdeep by itself. The program's own entry can, and so can libheld.
    rules 'keep libuser'
    equal "$(behaviour asneeded clang -fuse-ld=lld -L. "-Wl,-rpath,$PWD,--wrap=user" main.o \
        -ldeep -lheld -luser -lmore libstatic.a "$AS_NEEDED")" more
    [[ $(needed out) =~ ^lib(deep|held).so\ libuser.so\ libmore.so\ libc ]] || fail "$(needed out)"
}

@test "a library is read from the directory that the linker tries first, which may be the compiler's" {
    library old/libz.so "$(says other)" -Wl,-soname,libz.so.1
    library opt/libz.so "$(says newer)" -Wl,-soname,libz.so.1
    ln -s libz.so opt/libz.so.1
    object system.o "$(calls zlibVersion)"
    object newer.o "$(calls newer)"
    script mpicc "exec clang -L'$PWD/opt' -Wl,-rpath,'$PWD/opt' \"\$@\""
    for linker in "${LINKERS[@]}"; do
        for line in 'clang system.o -Wl,-L,old' './mpicc newer.o -Lold'; do
            for way in -O0 -Wl,--wrap=other; do
                read -ra words <<<"$line -fuse-ld=$linker $way -lz -L. -lidle $AS_NEEDED -o out"
                asneeded "${words[@]}"
                equal "$line: $(needed out)" "$line: libz.so.1 libc.so.6"
                ./out
            done
        done
    done
}

@test "nothing goes if the linker has found a symbol in a copy that was not read" {
    library libfoo.so "$(says other)"
    library opt/libfoo.so "$(says foo) int data = 7;"
    object function.o "$(calls foo)"
    object data.o 'extern int data; int main(void) { return data - 7; }'
    # shellcheck disable=SC2016
    script redirecting 'exec clang "${@/#-lfoo/opt/libfoo.so}"'
    for linker in "${LINKERS[@]}"; do
        for code in function.o data.o 'function.o -shared'; do
            read -ra words <<<"-fuse-ld=$linker -L. -lfoo $code -Wl,-rpath,$PWD/opt $AS_NEEDED -o out"
            ASNEEDED_VERBOSE=1 run -0 asneeded ./redirecting "${words[@]}"
            has 'kept libfoo.so: the linker found'
            needs out libfoo
        done
        # A name that the linker has not found either is no such sign.
        asneeded clang -fuse-ld="$linker" -shared -L. -lfoo function.o "$AS_NEEDED" -o out
        lacks out libfoo
    done
}

@test "a symbol is asked for by a script without -T too, and by --force-link" {
    object main.o "$(calls)"
    echo 'EXTERN(idle)' >extern.ld
    asneeded clang main.o -L. -lidle "$AS_NEEDED" -o out
    lacks out libidle
    for demand in extern.ld '--force-link idle' --force-link=idle; do
        read -ra words <<<"$demand"
        asneeded clang main.o "${words[@]}" -L. -lidle "$AS_NEEDED" -o out
        needs out libidle
    done
}

@test "the compiler alone is not blamed for a library that a script may have added" {
    object main.o "$(calls)"
    echo 'SEARCH_DIR(.) INPUT(-lidle)' >libscript.so
    ASNEEDED_VERBOSE=1 run -0 asneeded clang main.o -L. -lscript "$AS_NEEDED" -o out
    has 'libscript.so is not understood' 'kept libidle.so: the compiler or -lscript adds it'
}
