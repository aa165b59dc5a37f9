#!/usr/bin/env bats
# A library that only a string names, for dlsym or dlopen.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    library private/libcodec.so.1 "$(says open_codec)"
    ln -s libcodec.so.1 private/libcodec.so
    library private/libspare.so "$(says unrelated)"
    LINE=(-Lprivate "-Wl,-rpath,$PWD/private" -lcodec -lspare)
}

# looks_up NAME [MORE CODE]: a main that calls the function of that name, or fails.
looks_up() {
    echo "#include <dlfcn.h>
#include <stdio.h>
${2:-}
int main(void) { void (*f)(void) = dlsym(0, $1); return f ? f(), 0 : 1; }"
}

# stays ARGS...: on the line, a plain hoist breaks the program. The wrapper and trim do not.
stays() {
    clang "$AS_NEEDED" "$@" "${LINE[@]}" -o hoisted
    run ! ./hoisted
    asneeded clang "$@" "${LINE[@]}" "$AS_NEEDED" -o wrapped
    clang "$@" "${LINE[@]}" -o trimmed
    asneeded trim trimmed
    local file
    for file in wrapped trimmed; do
        equal "$("./$file")" open_codec
        lacks $file libspare
    done
}

@test "a library stays if dlsym can take a function of it by a literal name, until drop names it" {
    object main.o "$(looks_up '"open_codec"')"
    for linker in "${LINKERS[@]}"; do stays main.o -fuse-ld="$linker"; done
    run -0 asneeded trim trimmed
    has 'kept libcodec.so.1: trimmed can look open_codec up in libcodec.so.1 with dlsym; "drop" removes it'
    asneeded trim --rule 'drop libcodec' trimmed
    run -1 ./trimmed
}

# bats test_tags=tools
@test "the name may be in another library, in a variable, or in a file with no section headers" {
    library private/libuser.so "$(looks_up '"open_codec"' | sed 's/int main/int run/')"
    object main.o 'int run(void); int main(void) { return run(); }'
    stays main.o -Lprivate -luser
    object main.o "$(looks_up name 'char name[] = "open_codec";')"
    stays main.o
    clang main.o "${LINE[@]}" -o bare
    llvm-objcopy --strip-sections bare
    asneeded trim bare
    equal "$(./bare)" open_codec
    lacks bare libspare
}

@test "the end of a longer string counts only if the linker has stored a name there" {
    local message='void complain(void) { puts("cannot open_codec"); }'
    object main.o "$(looks_up '"open_codec"' "$message")" -O2
    stays main.o
    equal "$(strings trimmed | grep -c open_codec)" 1
    object main.o "$(looks_up '"absent"' "$message")" -O2
    asneeded clang main.o "${LINE[@]}" "$AS_NEEDED" -o out
    lacks out libcodec
}

@test "such an end may be reached through a table of distances, or from the GOT" {
    local message='void complain(void) { puts("cannot open_codec"); }'
    local table='volatile int n = 1; static const char *const names[] = {"none", "open_codec", "nor this"};'
    object main.o "$(looks_up 'names[n]' "$message $table")" -O2
    nm main.o | grep -E 'reltable|names\.rel'
    stays main.o
    looks_up '"open_codec"' "$message" | gcc -c -O2 -fPIC -mcmodel=large -x c - -o main.o
    stays main.o
}

@test "a name of three letters counts in an array whose start alone the code refers to" {
    library private/libcodec.so.1 'int puts(const char *); void two(void) { puts("open_codec"); }'
    object main.o "$(looks_up 'names[n]' 'volatile int n = 1; const char names[][4] = {"one", "two"};')" -O2
    stays main.o
}

@test "a string holds nothing in a program that does not call dlsym" {
    object main.o 'int puts(const char *); int main(void) { return puts("open_codec") < 0; }'
    asneeded clang main.o "${LINE[@]}" "$AS_NEEDED" -o out
    lacks out libcodec
}

@test "a library stays if dlopen finds it only because it is loaded already" {
    local opener='#include <dlfcn.h>
int puts(const char *); int run(void) { return dlopen("libcodec.so.1", RTLD_NOW) ? puts("open_" "codec"), 0 : 1; }'
    library private/libuser.so "$opener"
    object main.o 'int run(void); int main(void) { return run(); }'
    stays main.o -Lprivate -luser -Wl,--enable-new-dtags

    library private/libuser.so "$opener" "-Wl,-rpath,$PWD/private"
    asneeded clang main.o "${LINE[@]}" -luser "$AS_NEEDED" -o out
    lacks out libcodec
    equal "$(./out)" open_codec
}

@test "so does one whose own dependency dlopen would not find" {
    library private/libcodec.so.1 'void unrelated(void); void open_codec(void) { unrelated(); }' -Lprivate -lspare
    object main.o '#include <dlfcn.h>
int main(void) { return !dlopen("libcodec.so.1", RTLD_NOW); }'
    clang "$AS_NEEDED" main.o "${LINE[@]}" -Wl,--enable-new-dtags -o hoisted
    run -1 ./hoisted
    asneeded clang main.o "${LINE[@]}" -Wl,--enable-new-dtags "$AS_NEEDED" -o out
    ./out
}

@test "and one that takes a symbol from a plugin, which its own dlopen would not show it" {
    library private/libcodec.so.1 'void hook(void); void open_codec(void) { hook(); }'
    object plugin.o "#include <dlfcn.h>
$(says hook) int run(void) { return !dlopen(\"libcodec.so.1\", RTLD_NOW); }"
    program host '#include <dlfcn.h>
int main(int count, char **args) { return ((int (*)(void))dlsym(dlopen(args[1], RTLD_NOW), "run"))(); }'
    clang -shared "$AS_NEEDED" plugin.o "${LINE[@]}" -o hoisted
    run -1 ./host ./hoisted
    asneeded clang -shared plugin.o "${LINE[@]}" "$AS_NEEDED" -o out
    ./host ./out
}

@test "what an opened library leans on stays, although another file has dropped that library" {
    local here=-Wl,-rpath,$PWD/tree
    library tree/libhelper.so "$(says helper)"
    library tree/libopened.so 'void helper(void); void opened(void) { helper(); }'
    library tree/libinner.so "$(says inner)" -Ltree "$here" -lopened
    library tree/libouter.so 'void inner(void); void outer(void) { inner(); }' -Ltree "$here" -linner -lhelper
    program tree/app '#include <dlfcn.h>
void outer(void); int main(void) { outer(); return !dlopen("libopened.so", RTLD_NOW); }' -Ltree "$here" -louter
    tree/app
    run -0 asneeded trim tree
    tree/app
    has 'libinner.so: dropped libopened.so' 'kept libhelper.so'
}

@test "a function that dlsym finds may pass the call on" {
    library private/libtracer.so 'void *dlsym(void *, const char *); char name[16] = "pen_codec";
void open_codec(void) { __builtin_memmove(name + 1, name, 10); *name = 111; ((void (*)(void))dlsym((void *)-1, name))(); }
void trace(void) {}'
    object main.o "$(looks_up '"open_codec"' 'void trace(void); void (*hold)(void) = trace;')"
    stays main.o -Lprivate -ltracer
}

@test "a constructor may register its library through dlsym" {
    library private/libcore.so "$(says enrol open_codec) int enrolled;"
    library private/libcodec.so.1 'void *dlsym(void *, const char *);
__attribute__((constructor)) static void start(void) { ((void (*)(void))dlsym(0, "enrol"))(); *(int *)dlsym(0, "enrolled") = 1; }'
    object main.o 'extern int enrolled; int main(void) { return !enrolled; }'
    stays main.o -Lprivate -lcore
}

@test "so may one with a library that is only opened by name" {
    library private/libregistry.so 'int codecs;'
    library private/libcodec.so.1 'extern int codecs; __attribute__((constructor)) static void up(void) { codecs++; }' \
        -Lprivate -lregistry "-Wl,-rpath,$PWD/private"
    object main.o '#include <dlfcn.h>
        #include <stdio.h>
        int main(void) { char name[] = "Codecs"; name[0] += 32; return *(int *)dlsym(dlopen("libregistry.so", RTLD_NOW), name) ? puts("open_codec"), 0 : 1; }'
    stays main.o
}

@test "a library that is opened by name stays if its exit handler would then overtake its destructor" {
    library private/libcodec.so.1 'void _exit(int); long write(int, const void *, unsigned long);
        int atexit(void (*)(void)); static int alive; static void down(void) { alive = 0; }
        __attribute__((constructor)) static void up(void) { alive = !atexit(down); }
        __attribute__((destructor)) static void last(void) { if (!alive) _exit(1); write(1, "open_codec", 10); }'
    object main.o 'void *dlopen(const char *, int); int main(void) { return !dlopen("libcodec.so.1", 2); }'
    stays main.o
}

@test "the name of a symbol version holds nothing" {
    echo 'SPARE_1 { global: *; };' >versions
    library private/libspare.so "$(says unrelated)" -Wl,--version-script=versions
    object main.o "$(looks_up '"open_codec"' 'const char *version = "SPARE_1";')"
    stays main.o
}

@test "a library that is opened by name still finds what it looks up" {
    library libextra.so 'void the_extra(void) {}'
    library libcodec.so '#include <dlfcn.h>
int decode(void) { return dlsym(RTLD_DEFAULT, "the_extra") ? 7 : 8; }'
    object main.o '#include <dlfcn.h>
int main(void) { char name[] = "Decode"; *(volatile char *)name = 100;
    return ((int (*)(void))dlsym(dlopen("libcodec.so", RTLD_LAZY), name))(); }'
    local line=(main.o -L. "-Wl,-rpath,$PWD" -lcodec -lextra)
    clang "$AS_NEEDED" "${line[@]}" -o hoisted
    run -8 ./hoisted
    asneeded clang "${line[@]}" "$AS_NEEDED" -o out
    run -7 ./out
}

# bats test_tags=long
@test "the name may be in the operands of instructions, where an optimiser has put it" {
    local name names=(hook1 start_hook start_hooks start_hook_1234 start_hook_123456 a_long_name_that_has_thirty_eight_chars)
    for name in "${names[@]}"; do
        library private/libcodec.so.1 "$(says "$name" open_codec)"
        printf '%s\n' '#include <dlfcn.h>' '#include <string>' \
            'static void *find(const std::string &name) { return dlsym(RTLD_DEFAULT, name.c_str()); }' \
            "int main() { auto f = (void (*)())find(\"$name\"); return f ? f(), 0 : 1; }" >main.cc
        looks_up name | sed "s/void (\*f)/char name[] = \"$name\"; &/" >main.c
        for compile in 'g++ -O2 main.cc' 'clang++ -O2 main.cc' 'gcc -O0 main.c' 'gcc -O2 -mavx2 main.c' 'clang -O2 main.c'; do
            $compile -c
            asneeded clang++ main.o "${LINE[@]}" "$AS_NEEDED" -o out
            needs out libcodec || fail "$compile, $name"
            lacks out libspare
        done
    done
    library private/libcodec.so.1 "$(says open_codec)"
    COMPILER=gcc object main.o "$(looks_up name | sed 's/void (\*f)/char name[] = "open_codec"; &/')" -O2
    run ! grep -q open_codec main.o
    stays main.o
}
