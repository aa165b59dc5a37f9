#!/usr/bin/env bats
# asneeded trim --defer.
load ../helpers

# shellcheck disable=SC2016
HERE='-Wl,-rpath,$ORIGIN' UP='-Wl,-rpath,$ORIGIN/../lib'
GPU='int gpu(void) { return 1; }'
MAIN='int gpu(void); int main(int count, char **argv) { return count > 1 ? gpu() : 0; }'

# t/bin/app calls t/lib/libgpu.so if it has an argument.
setup() {
    isolate "$BATS_TEST_TMPDIR"
    library t/lib/libgpu.so "$GPU"
    program t/bin/app "$MAIN" -Lt/lib -lgpu "$UP"
    rules 'defer libgpu'
}

loads() { LD_DEBUG=files "${@:2}" 2>&1 | grep -q "calling init: .*$1"; }

# t/bin/app opens its argument with RTLD_LOCAL, and returns what work() there does.
host_of_work() {
    program t/bin/app '#include <dlfcn.h>
int main(int count, char **words) { return ((int (*)(void))dlsym(dlopen(words[1], RTLD_LAZY), "work"))(); }'
}

snapshot() { find t -type f -exec md5sum {} + | sort; }

@test "a program starts without the library, on every linker, also once the tree has moved" {
    for linker in "${LINKERS[@]}"; do program "t/bin/$linker" "$MAIN" -Lt/lib -lgpu "$UP" -fuse-ld="$linker"; done
    loads libgpu t/bin/app
    rules 'defer libgpu at call'
    run -0 asneeded trim --defer t
    has 't/bin/app: deferred libgpu.so, at call' 't/bin/app starts without 1 of its 3 libraries'
    mv t moved
    for linker in "${LINKERS[@]}"; do
        run ! loads libgpu "moved/bin/$linker"
        run -1 "moved/bin/$linker" call
    done
    rm moved/lib/libgpu.so
    moved/bin/app
    run -127 moved/bin/app call
    has 'cannot call gpu'
}

@test "without the flag, in a dry run and in a second run nothing changes" {
    local before
    before=$(snapshot)
    rules 'defer libgpu at call'
    asneeded trim t
    run -0 asneeded trim --defer --dry-run t
    has 'would defer libgpu.so' 'would start without'
    equal "$(snapshot)" "$before"
    asneeded trim --defer --format json t >said
    equal "$(jq -c '.files[] | [.file, .deferred]' said)" '["t/bin/app",["libgpu.so"]]'
    equal "$(jq -r '.files[].created[]' said)" "$(echo "$(pwd -P)"/t/bin/asneeded-stubs/*.stubs)"
    before=$(snapshot)
    asneeded trim --defer --rule 'warn defer * at call' t
    equal "$(snapshot)" "$before"
}

@test "the version that was linked is called, LD_PRELOAD wins, and a stand-in answers for an absent library" {
    echo 'V1 { global: *; }; V2 {} V1;' >map
    library t/lib/libgpu.so "$GPU" -Wl,--version-script=map
    program t/bin/app "$MAIN" -Lt/lib -lgpu "$UP"
    library t/lib/libgpu.so 'int old(void) { return 1; } int new(void) { return 2; }
__asm__(".symver old, gpu@V1; .symver new, gpu@@V2");' -Wl,--version-script=map
    library libmock.so 'int gpu(void) { return 5; }'
    echo 'int gpu(void) { return 9; }' >absent.c
    rules 'defer libgpu else absent.c'
    asneeded trim --defer t
    run -1 t/bin/app call
    run -5 env LD_PRELOAD="$PWD/libmock.so" t/bin/app call
    rm t/lib/libgpu.so
    run -9 env ASNEEDED_TRACE=1 t/bin/app call
    has 'the program cannot load libgpu.so at start'
}

@test "neither dlsym nor another file's weak reference finds a stub" {
    library t/lib/libuser.so 'int gpu(void); int use(void) { return gpu(); }' -Lt/lib -lgpu "$HERE"
    library plugin.so 'int gpu(void) __attribute__((weak)); int sees(void) { return gpu != 0; }'
    program t/bin/app '#include <dlfcn.h>
int use(void);
int main(int count, char **args) {
    int (*sees)(void) = dlsym(dlopen(args[1], RTLD_NOW), "sees");
    return count > 3 ? use() : sees() + 2 * (dlsym(0, args[2]) != 0);
}' -Lt/lib -luser "$UP"
    run -3 t/bin/app ./plugin.so gpu
    asneeded trim --defer t
    lacks t/lib/libuser.so libgpu
    rm t/lib/libgpu.so
    t/bin/app ./plugin.so gpu
}

@test "a library's entry is refused if a program of the tree leans on it, with status 1 unless the rule has warn" {
    library t/lib/libuser.so 'int gpu(void); int use(void) { return gpu(); }' -Lt/lib -lgpu "$HERE"
    program t/bin/leans 'int gpu(void), use(void); int main(void) { return gpu() + use(); }' \
        -Lt/lib -luser "$UP" -fuse-ld=lld -Wl,--unresolved-symbols=ignore-all
    cp t/lib/libuser.so before
    run -1 asneeded trim --defer t
    has 'error: t/lib/libuser.so cannot defer libgpu.so: when t/bin/leans is loaded, leans imports gpu' 't/bin/app: deferred'
    rules 'warn defer libgpu'
    run -0 asneeded trim --defer t
    has 'libuser.so: kept libgpu.so'
    cmp before t/lib/libuser.so
    run -2 t/bin/leans
}

@test "a library that is trimmed still loads through a symlink elsewhere, and can still be linked with" {
    library t/lib/real/libuser.so 'int gpu(void); int use(void) { return gpu(); }' -Lt/lib -lgpu "-Wl,-rpath,$PWD/t/lib"
    ln -s real/libuser.so t/lib/libuser.so
    asneeded trim --defer t
    lacks t/lib/libuser.so libgpu
    for linker in "${LINKERS[@]}"; do
        program later 'int use(void); int main(void) { return use(); }' -Lt/lib -luser "-Wl,-rpath,$PWD/t/lib" -fuse-ld="$linker"
        run -1 ./later
    done
}

@test "at start, the library is loaded before the program's constructors and outlives its exit handlers" {
    library t/lib/libgpu.so "#include <stdio.h>
#include <stdlib.h>
static void down(void) { puts(\"down\"); }
__attribute__((constructor)) static void up(void) { puts(getenv(\"UP\")); atexit(down); } $GPU"
    program t/bin/app '#include <stdio.h>
#include <stdlib.h>
int gpu(void); static void bye(void) { printf("bye%d\n", gpu()); }
__attribute__((constructor)) static void own(void) { puts("own"); }
__attribute__((destructor)) static void last(void) { puts("last"); }
int main(void) { return atexit(bye); }' -Lt/lib -lgpu "$UP"
    equal "$(UP=up t/bin/app | xargs)" 'up own bye1 last down'
    run -0 asneeded trim --defer t
    lacks t/bin/app libgpu
    equal "$(UP=up t/bin/app | xargs)" 'up own bye1 last down'
}

# bats test_tags=tools
@test "musl's and aarch64's files are deferred too" {
    local compiler runner
    for compiler in musl-gcc aarch64-linux-gnu-gcc; do
        COMPILER=$compiler library t/lib/libgpu.so "$GPU"
        COMPILER=$compiler program t/bin/app "$MAIN" -Lt/lib -lgpu "$UP"
        runner=() options=()
        [[ $compiler == musl-gcc ]] || runner=(qemu-aarch64 -L /usr/aarch64-linux-gnu) options=(--library-path /usr/aarch64-linux-gnu/lib)
        asneeded trim --defer "${options[@]}" t
        run -1 "${runner[@]}" t/bin/app call
        rm t/lib/libgpu.so
        "${runner[@]}" t/bin/app
    done
}

@test "a library that is absent here is deferred if it is NVIDIA's, or if system vouches for it" {
    library away/libcuda.so.1 'int cuInit(int flags) { return 3; }'
    library away/libnvidia-ml.so.1 'int nvmlInit_v2(void) { return 4; }'
    program t/bin/both 'int cuInit(int), nvmlInit_v2(void); int main(void) { return cuInit(0) + nvmlInit_v2(); }' away/*.1
    run -127 t/bin/both
    asneeded trim --defer --rules /dev/null --rule 'include optional-cuda' t
    run -109 t/bin/both
    run -7 env LD_LIBRARY_PATH=away t/bin/both

    mv t/lib/libgpu.so away
    run -1 asneeded trim --defer t
    has 'libgpu.so is not found'
    run -0 asneeded trim --defer --rule 'system libgpu' t
    has 'deferred libgpu.so'
    t/bin/app
    run -1 env LD_LIBRARY_PATH=away t/bin/app call
}

@test "of two absent libraries, neither is deferred if the imports do not tell which is whose" {
    library away/libother.so "$(says other)"
    program t/bin/app 'int gpu(void); void other(void); int main(void) { other(); return gpu(); }' -Lt/lib -Laway -lgpu -lother
    rm t/lib/libgpu.so
    run -1 asneeded trim --defer --rule 'system libgpu libother' t
    needs t/bin/app libgpu
}

@test "a set-user-ID program, and one that has taken a function's address at link time, keep the library" {
    chmod u+s t/bin/app
    program t/bin/fixed 'int gpu(void); int main(void) { int (*volatile f)(void) = gpu; return f(); }' -Lt/lib -lgpu "$UP" -fno-pic -no-pie
    run -1 asneeded trim --defer t
    has 't/bin/app is set-user-ID' 'fixed gives gpu the address of its own PLT entry'
    needs t/bin/app libgpu
    needs t/bin/fixed libgpu
}

@test "without a compiler or patchelf, or with a bad stand-in, it says which and changes nothing" {
    program t/bin/a-first "$(calls)" -Lt/lib -lgpu "$UP"
    local before tool
    before=$(snapshot)
    mkdir tools
    for tool in asneeded patchelf as ld; do ln -s "$(command -v $tool)" tools; done
    run -2 env PATH="$PWD/tools" asneeded trim --defer t
    has 'C compiler' 'nothing has been changed'
    ln -s "$(command -v cc)" tools
    rm tools/patchelf
    run -2 env PATH="$PWD/tools" asneeded trim --defer t
    has 'patchelf is needed'
    script tools/patchelf 'echo patchelf 0.13'
    run -2 env PATH="$PWD/tools" asneeded trim --defer t
    has 'patchelf 0.13 is too old: 0.14 or later is needed' 'nothing has been changed'
    echo 'not C' >absent.c
    rules 'defer libgpu else absent.c'
    run -2 asneeded trim --defer t
    has 'asneeded.rules:1' 'absent.c:1'
    equal "$(snapshot)" "$before"
    equal "$(ls -A "$TMPDIR")" ''
}

@test "on a full disk, or killed at any step, it leaves a program that works" {
    cp -a t old
    local fault
    for fault in fsync:error=ENOSPC:when={1,2} {rename,renameat2}:signal=KILL; do
        rm -r t
        cp -a old t
        run ! traced -o trace -e "inject=$fault" asneeded trim --defer t
        run -1 t/bin/app call
        [[ $fault == *KILL ]] || diff -r -x asneeded-stubs old t
    done
}

@test "the other commands see a deferred library, and no stubs file unless it is gone" {
    cp -a t old
    asneeded snapshot t >snapshot.rules
    asneeded trim --defer t
    rm asneeded.rules
    run -0 asneeded tree t/bin/app
    has libgpu.so deferred
    has_no stubs
    run -0 asneeded why t/bin/app libgpu
    has 'it is deferred'
    run -0 asneeded cost t/bin/app
    has_no stubs
    run asneeded diff old t
    has libgpu.so
    has_no stubs
    asneeded check --rules snapshot.rules --rule 'forbid undefined unused' --rule 'deny libgpu' t/bin
    rm t/bin/asneeded-stubs/*.stubs
    run -127 t/bin/app
    run -1 asneeded check t
    has .stubs '[missing'
}

@test "the text of dlerror can be passed to a deferred library" {
    library t/lib/libgpu.so 'int puts(const char *); void complain(const char *text) { puts(text); }'
    program t/bin/app '#include <dlfcn.h>
void complain(const char *); int main(void) { dlopen("no-such", RTLD_NOW); complain(dlerror()); }' -Lt/lib -lgpu "$UP"
    local before
    before=$(t/bin/app)
    run -0 asneeded trim --defer t
    lacks t/bin/app libgpu
    equal "$(t/bin/app)" "$before"
}

@test "so it can in a plugin" {
    library t/lib/libgpu.so 'int puts(const char *); void complain(const char *text) { puts(text); }'
    library t/lib/plugin.so '#include <dlfcn.h>
void complain(const char *); void work(void) { dlopen("no-such", RTLD_NOW); complain(dlerror()); }' -Lt/lib -lgpu "$HERE"
    program t/bin/app '#include <dlfcn.h>
int main(int count, char **words) { ((void (*)(void))dlsym(dlopen(words[1], RTLD_LAZY), "work"))(); }'
    asneeded trim --defer t
    lacks t/lib/plugin.so libgpu
    run -0 t/bin/app t/lib/plugin.so
    has 'no-such: cannot open'
}

@test "a library that is needed under two names stays" {
    ln -s libgpu.so t/lib/libtwin.so
    patchelf --add-needed libtwin.so t/bin/app
    rules 'warn defer *'
    run -0 asneeded trim --defer t
    has 'it is also needed as libtwin.so' '0 trimmed'
    run -1 t/bin/app call
}

@test "a library is not deferred out of sight of the plugin that it calls, even at call" {
    library t/lib/libgpu.so 'int hook(void); int gpu(void) { return hook(); }'
    library t/lib/libmiddle.so 'int gpu(void); int middle(void) { return gpu(); }' -Lt/lib -lgpu "$HERE"
    library t/lib/plugin.so 'int middle(void); int hook(void) { return 7; } int work(void) { return middle(); }' \
        -Lt/lib -lmiddle "$HERE"
    host_of_work
    run -7 t/bin/app t/lib/plugin.so
    rules 'defer libgpu at call'
    run -1 asneeded trim --defer t
    has 'imports hook from' RTLD_LOCAL
    run -7 t/bin/app t/lib/plugin.so
}

@test "an unused library that registers itself does not come to depend on a deferred one" {
    library t/lib/libcodec.so 'void enrol(void); __attribute__((constructor)) static void start(void) { enrol(); }
void codec(void) {}'
    library t/lib/libgpu.so 'void codec(void); int gpu(void) { codec(); return 1; }' -Lt/lib -lcodec "$HERE"
    program t/bin/app 'int gpu(void); static int codecs; void enrol(void) { codecs++; }
int main(int count, char **argv) { return count > 1 ? gpu() : codecs; }' -Lt/lib -Wl,--no-as-needed -lcodec -lgpu "$UP"
    run -1 t/bin/app
    run -0 asneeded trim --defer t
    has 'deferred libgpu.so'
    rm t/lib/libgpu.so
    run -1 t/bin/app
}

@test "a library's exit handler still follows its destructor" {
    library t/lib/libgpu.so "int puts(const char *), atexit(void (*)(void)); $GPU
static void handler(void) { puts(\"handler\"); }
__attribute__((constructor)) static void start(void) { atexit(handler); }
__attribute__((destructor)) static void end(void) { puts(\"destructor\"); }"
    equal "$(t/bin/app call | xargs)" 'destructor handler'
    run -0 asneeded trim --defer t
    has 'deferred libgpu.so'
    equal "$(t/bin/app call | xargs)" 'destructor handler'
}

@test "an import with no stub keeps the definition that it gets inside a plugin" {
    library t/lib/libown.so 'int which(void) { return 8; }'
    library t/lib/libgpu.so "$GPU int level; int which(void) { return 7; }"
    library t/lib/libmiddle.so 'int gpu(void), which(void); int middle(void) { return gpu() * which(); }' \
        -Lt/lib -lown -lgpu "$HERE"
    library t/lib/plugin.so 'int middle(void); extern int level; int work(void) { return middle() + level; }' \
        -Lt/lib -Wl,--no-as-needed -lmiddle -lgpu "$HERE"
    host_of_work
    run -7 t/bin/app t/lib/plugin.so
    rules 'warn defer libgpu libmiddle'
    asneeded trim --defer t
    run -7 t/bin/app t/lib/plugin.so
}

@test "a plugin that names a library may still look for its symbols everywhere" {
    library t/lib/libgpu.so "$GPU void the_hook(void) {}"
    library t/lib/plugin.so '#include <dlfcn.h>
int gpu(void); int work(void) { return dlsym(RTLD_DEFAULT, "the_hook") ? 7 * gpu() : !dlopen("libgpu.so", 1); }' \
        -Lt/lib -lgpu "$HERE"
    host_of_work
    rules 'warn defer libgpu'
    asneeded trim --defer t
    run -7 t/bin/app t/lib/plugin.so
}

@test "a library keeps an entry that its exit handler calls, since only that keeps the two in order" {
    local here=(-Ltree "$HERE")
    library tree/libbase.so 'int atexit(void (*)(void)); int alive = 1; static void down(void) { alive = 0; }
        int base(void) { static int done; if (!done++) atexit(down); return alive; }'
    library tree/libuser.so 'int printf(const char *, ...);
        int atexit(void (*)(void)), base(void); static void bye(void) { printf("%d\n", base()); }
        __attribute__((constructor)) static void up(void) { base(); atexit(bye); } int user(void) { return 0; }' "${here[@]}" -lbase
    library tree/libtop.so 'int user(void); int top(void) { return user(); }' "${here[@]}" -luser
    program tree/app 'extern int alive; int top(void), user(void); int main(void) { return top() + user() + !alive; }' \
        "${here[@]}" -ltop -luser -lbase
    equal "$(tree/app)" 1
    asneeded trim --defer --rule 'warn defer libbase libtop' tree
    needs tree/libuser.so libbase
    equal "$(tree/app)" 1
}

@test "a later run keeps an entry without which a plugin's lazy library could not call it back" {
    library t/lib/libgpu.so 'int hook(void); int gpu(void) { return hook(); }'
    library t/lib/libmiddle.so 'int middle(void) { return 0; }' -Lt/lib -lgpu "$HERE"
    library t/lib/plugin.so 'int gpu(void), middle(void); int hook(void) { return 7; } int work(void) { return gpu() + middle(); }' \
        -Lt/lib -lmiddle -lgpu "$HERE"
    host_of_work
    rules 'keep libgpu' '[plugin]' 'defer libgpu at call'
    asneeded trim --defer t
    lacks t/lib/plugin.so libgpu
    rules 'drop libgpu'
    asneeded trim t
    run -7 t/bin/app t/lib/plugin.so
}
