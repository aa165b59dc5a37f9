#!/usr/bin/env bats
# Files that the loader finds and then refuses. In each test the real loader says so first.
load ../helpers
load ../findings

damage() { "$ROOT/tests/tools/damage.py" "$@"; }
verdicts() { of_findings '"\(.severity):\(.fault):\(.library)"' "$@"; }

# app needs libf.so, which has every table that `damage` edits. FLAGS are for the library.
pair() {
    library libf.so 'int getpid(void); static int n; int *p = &n; int f(void) { return !getpid() + *p; }' \
        -fuse-ld=bfd -Wl,-z,lazy,-z,relro "$@"
    program app 'int f(void); int main(void) { return f(); }' -lf "-Wl,-rpath,$PWD"
}

# `opens FILE` is a host that prints what dlopen says.
opener() {
    program opens 'void *dlopen(const char *, int); char *dlerror(void); int puts(const char *);
        int main(int c, char **v) { return dlopen(v[1], 2) ? 0 : (puts(dlerror()), 1); }' "$@"
}

@test "each damage that stops glibc is an error, for the library and for its user" {
    pair
    cp libf.so whole.so
    for kind in $(damage --list fatal); do
        damage "$kind" libf.so
        run ! ./app
        equal "$kind $(verdicts app libf.so)" "$kind error:unloadable:libf.so error:unloadable:null"
        cp whole.so libf.so
    done
    ./app
    equal "$(verdicts app libf.so)" ''
}

@test "a bad relocation is found wherever it is in a long table" {
    library libf.so "int n; int *p[] = {$(printf '&n,%.0s' {1..5000})}; int f(void) { return n; }"
    program app 'int f(void); int main(void) { return f(); }' -lf "-Wl,-rpath,$PWD"
    equal "$(./app && verdicts app)" ''
    damage relocation-type libf.so
    (($(readelf -rW libf.so | grep -n -m 1 -E 'unrecognized|GOT|PLT32' | cut -d: -f1) > 1024))
    run ! ./app
    equal "$(verdicts app) $(verdicts --rule 'forbid undefined' app)" 'error:unloadable:libf.so error:unloadable:libf.so'
}

@test "an oddity that glibc passes over is no finding" {
    pair
    cp libf.so whole.so
    for kind in $(damage --list harmless); do
        damage "$kind" libf.so
        ./app
        equal "$kind $(verdicts app)" "$kind "
        cp whole.so libf.so
    done
}

@test "the kernel minds less of a program's header than glibc does of a library's" {
    pair
    damage padding app
    ./app
    equal "$(verdicts app)" ''
    damage misaligned app
    run ! ./app
    equal "$(verdicts app)" error:unloadable:null
    equal "$(verdicts --rule 'tolerate unloadable' app)" ''
}

@test "a dynamic section that an editor has moved to read-only memory is an error" {
    pair
    patchelf --set-rpath /somewhere libf.so
    equal "$(./app && verdicts app)" ''
    damage read-only-data libf.so
    run ! ./app
    run -1 asneeded check app
    has 'its dynamic section in memory that the loader cannot write'
}

@test "text relocations load, until their mark is lost" {
    library libf.so 'int n; int f(void) { return n; }' -fno-PIC -mcmodel=large -Wl,-z,notext
    program app 'int f(void); int main(void) { return f(); }' -lf "-Wl,-rpath,$PWD"
    ./app
    equal "$(verdicts app)" ''
    damage no-textrel libf.so
    run ! ./app
    equal "$(verdicts app)" error:unloadable:libf.so
}

@test "musl refuses an ifunc that glibc takes, and passes over what only glibc reads" {
    code='static int zero(void) { return 0; } static void *pick(void) { return zero; }
        static int g(void) __attribute__((ifunc("pick"))); int f(void) { return g(); }'
    for COMPILER in gcc musl-gcc; do
        library libf.so "$code"
        program "app-$COMPILER" 'int f(void); int main(void) { return f(); }' -lf "-Wl,-rpath,$PWD"
        [[ $COMPILER == musl-gcc ]] || equal "$(./app-gcc && verdicts app-gcc)" ''
    done
    run ! ./app-musl-gcc
    has 'unsupported relocation type 37'
    run -1 asneeded check app-musl-gcc
    has 'relocation of type 37' 'without ifunc'
    library libf.so 'int f(void) { return 0; }'
    damage padding libf.so
    ./app-musl-gcc
    equal "$(verdicts app-musl-gcc)" ''
}

# bats test_tags=tools
@test "the relocations of aarch64 are judged by its own types" {
    COMPILER=aarch64-linux-gnu-gcc
    library libf.so 'int getpid(void); __thread int n; int f(void) { return !getpid() + n; }'
    program app 'int f(void); int main(void) { return f(); }' -lf "-Wl,-rpath,\$ORIGIN"
    qemu-aarch64 -L /usr/aarch64-linux-gnu ./app
    equal "$(verdicts --rule 'tolerate missing' --library-path /usr/aarch64-linux-gnu/lib app)" ''
    damage relocation-type libf.so
    run ! qemu-aarch64 -L /usr/aarch64-linux-gnu ./app
    has 'unexpected reloc type'
    equal "$(verdicts --rule 'tolerate missing' --library-path /usr/aarch64-linux-gnu/lib app)" error:unloadable:libf.so
}

# bats test_tags=tools
@test "a library for a newer processor is an error, unless the loader chooses it by the processor" {
    [[ ! ${ASNEEDED_SANITIZED:-} ]] || skip "qemu cannot run a sanitized program"
    old=(qemu-x86_64 -cpu Nehalem)
    pair -Wl,-z,x86-64-v3
    run ! "${old[@]}" ./app
    has 'ISA level'
    run -1 "${old[@]}" "$BUILD/bin/asneeded" check app
    has 'libf.so, which is marked for x86-64-v3, and this processor is x86-64-v2' 'build it without'
    install -D libf.so glibc-hwcaps/x86-64-v3/libf.so
    pair -Wl,-z,x86-64-v2
    "${old[@]}" ./app
    "${old[@]}" "$BUILD/bin/asneeded" check .
}

@test "a copied variable that has grown is named, under each kind of hash table and version" {
    echo 'V1 { *; };' >all.map
    build() { program app 'extern int table[]; int main(void) { return table[0]; }' -fno-PIC -no-pie -lz -lt "-Wl,-rpath,$PWD"; }
    for flag in --hash-style=gnu --hash-style=sysv --version-script=all.map; do
        library libt.so 'int other[9], table[4];' "-Wl,$flag"
        build
        library libt.so 'int other[99], table[2];' "-Wl,$flag"
        equal "$(./app 2>&1 && verdicts app)" ''
        library libt.so 'int other[9], table[8];' "-Wl,$flag"
        run -0 ./app
        has 'different size'
        run -1 asneeded check app
        has 'room for 16 bytes of table, which has 32 in libt.so' 'build it again against this libt.so'
        build
        equal "$(./app 2>&1 && verdicts app)" ''
    done
}

@test "an executable stack is a warning where dlopen would have to make one" {
    # shellcheck disable=SC2016
    stack='int system(const char *); int f(void) { return !!system("grep -q rwx.*stack /proc/$PPID/maps"); }'
    library libf.so "$stack" -Wl,-z,execstack
    library module.so 'int f(void); int g(void) { return f(); }' -lf "-Wl,-rpath,$PWD"
    program app 'int f(void); int main(void) { return f(); }' -lf "-Wl,-rpath,$PWD"
    ./app
    opener
    equal "$(verdicts app)" ''
    equal "$(verdicts libf.so)" warning:unloadable:null
    equal "$(verdicts --rule 'host ./opens' module.so)" warning:unloadable:libf.so
    equal "$(verdicts --rule 'host ./app' module.so)" ''
    run -0 asneeded check libf.so
    has 'link it with -Wl,-z,noexecstack'
    library libf.so "$stack" -Wl,-z,noexecstack
    run ! ./app
    equal "$(verdicts libf.so)" ''
}

@test "static TLS is a warning exactly where dlopen has no room for it" {
    opener
    tls() { library "$1" "__thread char ${1%.so}[$2] ${3:-}; char *get_${1%.so}(void) { return ${1%.so}; }" "${@:4}"; }
    refused() {
        run -1 ./opens "./$1"
        has 'static TLS'
        equal "$(verdicts --rule 'host ./opens' "$1")" "warning:unloadable:$2"
    }
    taken() { equal "$(./opens "./$1" && verdicts --rule 'host ./opens' "$1")" ''; }
    IE=-ftls-model=initial-exec
    tls small.so 1200 '' $IE && taken small.so
    tls big.so 1800 '' $IE && refused big.so null
    tls big.so 1800 && taken big.so
    tls aligned.so 8 '__attribute__((aligned(256)))' $IE && refused aligned.so null
    tls both.so 1000 '' $IE ./small.so "-Wl,-rpath,$PWD" && refused both.so small.so
    library user.so 'extern __thread char big[]; char *f(void) { return big; }' $IE ./big.so "-Wl,-rpath,$PWD"
    refused user.so big.so
    opener ./big.so "-Wl,-rpath,$PWD"
    taken user.so
}

@test "a library that is made to be linked may have static TLS, and a module may not" {
    code='__thread char cache[9000]; char *get(void) { return cache; }'
    library liballoc.so.1 "$code" -ftls-model=initial-exec
    clang -shared -fPIC -ftls-model=initial-exec -x c - -o module.so <<<"$code"
    equal "$(of_findings .file liballoc.so.1 module.so)" module.so
}

@test "musl's dlopen has no static TLS at all" {
    COMPILER=musl-gcc
    opener
    library small.so '__thread int n; int f(void) { return n; }' -ftls-model=initial-exec
    run -1 ./opens ./small.so
    has initial-exec
    equal "$(verdicts --rule 'host ./opens' small.so)" warning:unloadable:null
}

@test "a plugin that is marked against dlopen is a warning" {
    opener
    library plugin.so 'int n;' -Wl,-z,nodlopen
    run -1 ./opens ./plugin.so
    run -0 asneeded check --rule 'host ./opens' plugin.so
    has 'link it without -z nodlopen'
    library plugin.so 'int n;'
    equal "$(./opens ./plugin.so && verdicts --rule 'host ./opens' plugin.so)" ''
}
