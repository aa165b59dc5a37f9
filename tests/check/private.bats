#!/usr/bin/env bats
# A private library is judged in the processes that it is part of, and an ordinary one alone.
# shellcheck disable=SC2016
load ../helpers
load ../findings

severities() { of_findings '"\(.file | sub(".*/"; "")):\(.severity)"' "$@"; }

# layers DIR: libtop needs libmid, which needs liblow. None has a run path.
layers() {
    library "$1/liblow.so" "$(says low)"
    library "$1/libmid.so" 'void low(void); void mid(void) { low(); }' "-L$1" -llow
    library "$1/libtop.so" 'void mid(void); void top(void) { mid(); }' "-L$1" -lmid
}

# user FILE DIR TAGS
user() { program "$1" "$(calls top)" "-L$2" -ltop "-Wl,--$3-new-dtags,-rpath,$PWD/$2"; }

@test "private libraries lean on the run path of the program that loads them, and ordinary ones may not" {
    layers tree/lib/app
    user tree/bin/app tree/lib/app disable
    equal "$(tree/bin/app)" low
    equal "$(findings tree)" ''
    equal "$(findings tree/lib/app/libmid.so)" missing:liblow.so
    layers prefix/lib
    user prefix/bin/app prefix/lib disable
    equal "$(severities prefix)" 'libmid.so:error libtop.so:error'
}

@test "a directory that ld.so.conf names holds ordinary libraries, whatever it is called" {
    library stage/opt/app/hidden/liblow.so "$(says low)"
    library stage/opt/app/libmid.so 'void low(void); void mid(void) { low(); }' -Lstage/opt/app/hidden -llow
    equal "$(severities --destdir stage)" libmid.so:warning
    mkdir -p stage/etc/ld.so.conf.d
    echo /opt/app >stage/etc/ld.so.conf.d/app.conf
    equal "$(severities --destdir stage)" libmid.so:error
}

@test "the program in which a private library fails is blamed, and the library only if it fails in all" {
    layers tree/lib/app
    user tree/bin/broken tree/lib/app enable
    user tree/bin/working tree/lib/app disable
    run -127 tree/bin/broken
    equal "$(severities tree)" broken:error
    rm tree/bin/working
    equal "$(severities tree)" 'broken:error libmid.so:warning libtop.so:error'
}

@test "a private library keeps its own rules inside its program" {
    layers tree/lib/app
    library tree/lib/app/libidle.so 'int idle;'
    library tree/lib/app/libmid.so 'void low(void); void mid(void) { low(); }' -Ltree/lib/app -llow -lidle
    user tree/bin/app tree/lib/app disable
    equal "$(of_findings '.chain | join(">")' --rule '[libtop]' --rule 'deny liblow' tree)" \
        'tree/lib/app/libtop.so>libmid.so>liblow.so'
    equal "$(findings --rule '[libmid]' --rule 'forbid unused' tree)" unused:libidle.so
}

@test "what only a dlopen can bring is a warning if the tree has it, and each remedy works" {
    lib=jdk/lib
    library $lib/server/libjvm.so "$(says jvm)"
    library $lib/libjava.so 'void jvm(void); void java(void) { jvm(); }' -L$lib/server -ljvm
    program jdk/bin/java '#include <dlfcn.h>
int main(int n, char **paths) { for (int i = 1; i < n; i++) if (!dlopen(paths[i], RTLD_NOW)) return 1; }'
    jdk/bin/java $lib/server/libjvm.so $lib/libjava.so
    run -1 jdk/bin/java $lib/libjava.so
    equal "$(severities jdk)" libjava.so:error
    touch $lib/jvm.cfg
    run -0 asneeded check jdk
    has warning "has loaded $lib/server/libjvm.so already" 'add that directory to the run path' '"host"'
    equal "$(severities $lib/libjava.so)" libjava.so:error
    equal "$(findings --rule '[libjava]' --rule 'host libjvm.so' jdk)" ''
    patchelf --set-rpath '$ORIGIN/server' $lib/libjava.so
    jdk/bin/java $lib/libjava.so
    equal "$(findings jdk)" ''
}

# bats test_tags=tools
@test "neither a stub nor another machine's copy excuses a missing library, nor does any excuse a Python module" {
    library tree/lib/stubs/libgpu.so.1 "$(says gpu)"
    COMPILER=aarch64-linux-gnu-gcc library tree/arm/libgpu.so.1 'int gpu;' -nostdlib
    library tree/lib/app/plugin.so 'void gpu(void); void run(void) { gpu(); }' tree/lib/stubs/libgpu.so.1
    equal "$(severities tree)" plugin.so:error
    cp tree/lib/stubs/libgpu.so.1 tree/lib
    cp tree/lib/app/plugin.so tree/lib/app/module.abi3.so
    equal "$(severities tree)" 'module.abi3.so:error plugin.so:warning'
}

@test "a library that calls back into its user is not told to link with it, and the advice works" {
    library env/lib/liblow.so.0 'void callback(void); void low(void) { callback(); }'
    library env/lib/libhigh.so.0 "$(says callback) void low(void); void high(void) { low(); }" \
        env/lib/liblow.so.0 '-Wl,-rpath,$ORIGIN'
    program app "$(calls high)" env/lib/libhigh.so.0 "-Wl,-rpath,$PWD/env/lib"
    equal "$(LD_BIND_NOW=1 ./app)" callback
    rules 'forbid undefined'
    run -1 asneeded check env
    has 'env/lib/libhigh.so.0 defines them' 'write "host libhigh.so.0" under "[liblow]"'
    has_no 'link it with'
    rules 'forbid undefined' '[liblow]' 'host libhigh.so.0'
    equal "$(findings env)" ''
}
