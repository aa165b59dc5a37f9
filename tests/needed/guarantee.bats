#!/usr/bin/env bats
# What a library does for a program without being called by it. Each line is linked on every linker.
load ../helpers
load ../dropping

setup() { setup_dropping; }

CONSTRUCTOR='__attribute__((constructor)) static void start(void)'

# libvision registers with libcore. libgpu has a constructor too, which calls only libc.
registering() {
    library libcore.so 'int operators;'
    library libvision.so "extern int operators; ${1:-$CONSTRUCTOR} { operators++; }" -lcore "-Wl,-rpath,$PWD" "${@:2}"
    library libgpu.so "int getpid(void); static int id; $CONSTRUCTOR { id = getpid(); }"
    object main.o 'int printf(const char *, ...); extern int operators; int main(void) { printf("%d", operators); }'
}

# why LIBRARY ARGS...: the code and the reason that the log gives for it.
why() {
    rm -f log
    ASNEEDED_LOG=$PWD/log asneeded "${DRIVER:-clang}" -L. "-Wl,-rpath,$PWD" "${@:2}" "$AS_NEEDED" -o out
    jq -er --arg name "$1" '.libraries[] | select(.name | startswith($name)) | "\(.code): \(.reason)"' log
}

# bats test_tags=long
@test "a library that registers itself stays, and one whose constructor calls only libc goes" {
    registering
    survives 1 main.o -lvision -lgpu -lcore
    lacks out libgpu
    survives 1 -shared main.o -lvision -lgpu -lcore
    run -0 why libvision main.o -lvision -lcore
    has 'constructor: libvision.so has a constructor, which can use operators of libcore.so' '"drop"'
    rules 'drop libvision'
    equal "$(behaviour asneeded clang main.o -L. "-Wl,-rpath,$PWD" -lvision -lcore "$AS_NEEDED")" 0
}

# bats test_tags=long
@test "so does one that registers through -init, or with the program, or through a library that would leave" {
    registering 'void setup(void)' -Wl,-init,setup
    survives 1 main.o -lvision -lcore
    library libplugin.so "void hook(void); $CONSTRUCTOR { hook(); }"
    library libumbrella.so 'int umbrella;' -lplugin "-Wl,-rpath,$PWD"
    object host.o "$(says hook) int main(void) { return 0; }"
    survives hook host.o -lplugin
    survives hook host.o -rdynamic -lumbrella
    library libhelper.so 'extern int operators; void help(void) { operators++; }' -lcore "-Wl,-rpath,$PWD"
    library libvision.so "void help(void); $CONSTRUCTOR { help(); }" -lhelper "-Wl,-rpath,$PWD"
    survives 1 main.o -lvision -lcore
}

@test "so does one that registers with the program that will load a shared output" {
    library libplugin.so "void hook(void); $CONSTRUCTOR { hook(); }"
    program host "#include <dlfcn.h>
$(says hook) int main(void) { return !dlopen(\"./out\", RTLD_NOW); }" -rdynamic
    object main.o "$(says unrelated)"
    survives hook -shared main.o -lplugin
    run -0 why libplugin -shared main.o -lplugin
    has 'can use hook of the program that loads it'
}

@test "a destructor holds its library as a constructor does" {
    library libcore.so "$(says core) $(says flush)"
    library libtrace.so 'void flush(void); __attribute__((destructor)) static void stop(void) { flush(); }'
    object main.o "$(calls core)"
    survives 'core flush' main.o -ltrace -lcore
}

@test "a library without a constructor goes, although it uses one that stays" {
    library libcore.so "$(says core)"
    library libextra.so 'void core(void); void extra(void) { core(); }' -lcore "-Wl,-rpath,$PWD"
    object main.o "$(calls core)"
    HARMLESS=1 survives core main.o -lextra -lcore
    lacks out libextra
}

# bats test_tags=long
@test "a registry in an inline function counts, and a replaced allocator does not" {
    echo 'inline int &count() { static int n; return n; }' >registry.h
    echo 'static int mine = ++count();' >plugin.cc
    printf '#include <string>\nstatic std::string *kept = new std::string(99, 1);\n' >private.cc
    echo 'extern "C" int printf(const char *, ...); extern "C" void *malloc(unsigned long);
void *operator new(unsigned long n) { return malloc(n); } int main() { printf("%d", count()); }' >main.cc
    for name in plugin private; do clang++ -include registry.h -shared -fPIC $name.cc -o lib$name.so; done
    clang++ -include registry.h -c main.cc
    DRIVER=clang++ survives 1 main.o -lplugin -lprivate
    lacks out libprivate
    # Here the plugin's own copy comes first, and the library that reads the registry binds to that.
    echo 'extern "C" int printf(const char *, ...); extern "C" void list() { printf("%d", count()); }' >core.cc
    clang++ -include registry.h -shared -fPIC core.cc -o libcore.so
    object lister.o "$(calls list)"
    DRIVER=clang++ survives 1 lister.o -lplugin -lcore
}

# bats test_tags=tools
@test "glog keeps the flags that it registers with gflags" {
    echo '#include <gflags/gflags.h>
int main(int count, char **words) { gflags::ParseCommandLineFlags(&count, &words, true); }' >main.cc
    clang++ -c main.cc
    for linker in "${LINKERS[@]}"; do
        clang++ -fuse-ld="$linker" "$AS_NEEDED" main.o -lglog -lgflags -o control
        run ! ./control --logtostderr
        asneeded clang++ -fuse-ld="$linker" main.o -lglog -lgflags -L. -lidle "$AS_NEEDED" -o out
        ./out --logtostderr
        lacks out libidle
    done
}

# bats test_tags=tools
@test "a sanitizer's interceptor keeps the library behind it" {
    echo 'char *crypt(const char *, const char *); int main(void) { return !crypt("a", "ab"); }' >main.c
    for compiler in gcc clang; do
        $compiler -fsanitize=address -c main.c
        $compiler "$AS_NEEDED" -fsanitize=address main.o -lcrypt -o control
        # The crash is meant, so it is not for the log of the sanitized suite.
        ASAN_OPTIONS='' UBSAN_OPTIONS='' run ! ./control
        for linker in "${LINKERS[@]}"; do
            line=(-fuse-ld="$linker" -fsanitize=address main.o -lcrypt -L. -lidle "-Wl,-rpath,$PWD")
            asneeded $compiler "${line[@]}" "$AS_NEEDED" -o out
            ./out
            lacks out libidle
        done
    done
    run -0 why libcrypt -fsanitize=address main.o -lcrypt
    has 'forwarded: out can pass calls of crypt' 'on to libcrypt.so.1'
    clang -c main.c
    run -0 why libm.so -fsanitize=undefined main.o -lcrypt
    has 'driver: the compiler adds it'
}

# bats test_tags=long
@test "a call is followed through every tracer, and no further" {
    local tracer='void *dlsym(void *, const char *); int puts(const char *);
void work(void) { puts(NAME); ((void (*)(void))dlsym((void *)-1, "work"))(); }'
    library libouter.so "$tracer" -DNAME='"outer"'
    library libinner.so "$tracer" -DNAME='"inner"'
    library libreal.so "$(says work real)"
    library libspare.so "$(says work spare)"
    object main.o "$(calls work)"
    survives 'outer inner real' main.o -louter -linner -lreal -lspare
    lacks out libspare
    # The program asks for the tracer's version of the name, but dlsym takes any.
    library libouter.so "$tracer" -DNAME='"outer"' -Wl,--default-symver
    library libreal.so "$(says work real)" -Wl,--default-symver
    survives 'outer real' main.o -louter -lreal
}

# bats test_tags=long
@test "constructors that depend on each other keep their order" {
    library libregistry.so "static int *table; $CONSTRUCTOR { static int n; table = &n; }
void add(void) { ++*table; } int count(void) { return *table; }"
    library libcodec.so "void add(void); $CONSTRUCTOR { add(); } void codec(void) {}"
    library libextra.so 'int count(void); int extra(void) { return count(); }' -lregistry "-Wl,-rpath,$PWD"
    object main.o 'int printf(const char *, ...), count(void); void codec(void);
int main(void) { codec(); printf("%d", count()); }'
    survives 1 main.o -lregistry -lcodec -lextra
    run -0 why libextra main.o -lregistry -lcodec -lextra
    has order: libcodec.so libregistry.so
    # Once the codec needs the registry, the loader keeps the order by itself.
    library libcodec.so "void add(void); $CONSTRUCTOR { add(); } void codec(void) {}" -lregistry "-Wl,-rpath,$PWD"
    HARMLESS=1 survives 1 main.o -lregistry -lcodec -lextra
    lacks out libextra
}

# bats test_tags=long
@test "so do those that a tracer stands between" {
    library libregistry.so "static int *table; $CONSTRUCTOR { static int n; table = &n; }
void add(void) { ++*table; } int count(void) { return *table; }"
    library libtracer.so 'void *dlsym(void *, const char *); void add(void) { ((void (*)(void))dlsym((void *)-1, "add"))(); }'
    library libcodec.so "void add(void); $CONSTRUCTOR { add(); } void codec(void) {}" -ltracer "-Wl,-rpath,$PWD"
    library libextra.so 'int count(void); int extra(void) { return count(); }' -lregistry "-Wl,-rpath,$PWD"
    object main.o 'int printf(const char *, ...), count(void); void codec(void);
int main(void) { codec(); printf("%d", count()); }'
    survives 1 main.o -ltracer -lregistry -lcodec -lextra
    # This tracer's own constructor makes the call, and no relocation shows it.
    library libtracer.so "void *dlsym(void *, const char *); void add(void) {}
$CONSTRUCTOR { ((void (*)(void))dlsym((void *)-1, \"add\"))(); }"
    object counter.o 'int printf(const char *, ...), count(void); int main(void) { printf("%d", count()); }'
    survives 1 counter.o -ltracer -lregistry
}

@test "a program exports what it exports as written" {
    library libcore.so 'void hook(void); void core(void) { hook(); }'
    library libtop.so 'void core(void); void top(void) { core(); }' -lcore "-Wl,-rpath,$PWD"
    object direct.o "$(says hook) $(calls top)" -ffunction-sections
    HARMLESS=1 survives hook direct.o -Wl,--gc-sections -ltop -lcore
    object loader.o "#include <dlfcn.h>
$(says hook) int main(void) { void *top = dlopen(\"./libtop.so\", RTLD_NOW); ((void (*)(void))dlsym(top, \"top\"))(); }"
    survives hook loader.o -lcore
    lacks out libcore
}

@test "what glibc defines in both libc and libm keeps neither" {
    printf '#include <string>\nint main() { return std::string(99, 1).empty(); }\n' >main.cc
    clang++ -fPIC -c main.cc
    nm -D "$(gcc -print-file-name=libstdc++.so)" | grep -q ' U frexpl'
    for linker in "${LINKERS[@]}"; do
        asneeded clang++ -fuse-ld="$linker" -shared -nostdlib main.o -lstdc++ -lm -lc -lgcc_s "$AS_NEEDED" -o out
        lacks out libm
        ./host
    done
}

@test "an absent driver holds nothing if its stub can be read, or if the rules call it system" {
    library cuda/stubs/libcuda.so.1 'int cuInit(void) { return 0; }'
    mv cuda/stubs/libcuda.so{.1,}
    library libucx.so 'int cuInit(void); int ucx(void) { return cuInit(); }' -Lcuda/stubs -lcuda
    object mpi.o 'int ucx(void); int mpi(void) { return ucx(); }'
    for linker in "${LINKERS[@]}"; do
        line=(-fuse-ld="$linker" -shared mpi.o -L. -lidle -lucx "$AS_NEEDED" -o out)
        rules ''
        asneeded clang "${line[@]}"
        needs out libidle
        for dir in cuda cuda/stubs; do
            asneeded clang -L$dir "${line[@]}"
            lacks out libidle
        done
        rules 'system libcuda'
        asneeded clang "${line[@]}"
        lacks out libidle
    done
}

@test "a library without code keeps what it forwards to, and check agrees" {
    library libreal.so "$(says real)"
    object empty.o ''
    object main.o "$(calls real)"
    for linker in "${LINKERS[@]}"; do
        asneeded clang -fuse-ld="$linker" -shared empty.o -L. -lreal "$AS_NEEDED" -o libforward.so
        needs libforward.so libreal
        asneeded check --library-path . --rule 'forbid unused' libforward.so
    done
    library libcode.so 'int code;' -lreal
    run -1 asneeded check --library-path . --rule 'forbid unused' libcode.so
}

@test "check calls unused just what the wrapper drops" {
    registering
    clang main.o -L. "-Wl,-rpath,$PWD" -lidle -lvision -lgpu -lcore -o written
    run -1 asneeded check --rule 'forbid unused' --format json written
    equal "$(jq -r '.findings[].library' <<<"$output" | xargs)" 'libidle.so libgpu.so'
    asneeded clang main.o -L. "-Wl,-rpath,$PWD" -lidle -lvision -lgpu -lcore "$AS_NEEDED" -o out
    equal "$(needed out)" 'libvision.so libcore.so libc.so.6'
    asneeded check --rule 'forbid unused' out
}

@test "a program's entry for its loader stays, as check has it" {
    object main.o 'int main(void) { return 0; }'
    clang main.o -o control
    loader=$(readelf -lW control | sed -n 's/.*interpreter: \(.*\)]/\1/p')
    run -0 why "${loader##*/}" main.o -u main "$loader"
    has 'loader:'
    needs out ld
    asneeded check --rule 'forbid unused' out
}
