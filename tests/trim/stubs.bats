#!/usr/bin/env bats
# The stubs of `trim --defer`: how a file finds them, and what later tools and runs make of both.
load ../helpers

# shellcheck disable=SC2016
HERE='-Wl,-rpath,$ORIGIN' UP='-Wl,-rpath,$ORIGIN/../lib' PRIVATE='$ORIGIN/asneeded-stubs'
GPU='int gpu(void) { return 1; }'
MAIN='int gpu(void); int main(void) { return gpu(); }'

setup() {
    isolate "$BATS_TEST_TMPDIR"
    library t/lib/libgpu.so "$GPU"
    program t/bin/app "$MAIN" -Lt/lib -lgpu "$UP"
    rules 'defer libgpu'
}

# A patchelf in tools/ that runs this Python on what the real one has written, which is in `data`.
spoiling_patchelf() {
    script tools/patchelf "$(command -v patchelf) \"\$@\" && [[ \$1 != --version ]] || exit 0
python3 - \"\${!#}\" <<'END'
import struct, sys
data = bytearray(open(sys.argv[1], 'rb').read())
start, count = struct.unpack_from('<Q', data, 32)[0], struct.unpack_from('<H', data, 56)[0]
last_load = [at for at in range(start, start + 56 * count, 56) if data[at] == 1 and not data[at + 3]][-1]
$1
open(sys.argv[1], 'wb').write(data)
END"
}

@test "the stubs take the entry's place under a plain name, beside the file if it searches there" {
    library t/lib/libuser.so 'double cos(double);
        int gpu(void); int use(void) { return gpu() + cos(0); }' -Lt/lib -lm -lgpu "$HERE"
    program t/bin/bare "$MAIN" -Lt/lib -lgpu
    rules 'keep libm' 'defer libgpu'
    asneeded trim --defer --library-path t/lib t
    equal "$(needed t/lib/libuser.so)" "libm.so.6 $(cd t/lib && echo *.stubs) libc.so.6"
    equal "$(run_path t/lib/libuser.so)" "${HERE##*,}"
    equal "$(run_path t/bin/app)" "${UP##*,}:$PRIVATE"
    run -1 t/bin/app
    # A DT_RUNPATH would hide the DT_RPATH of the files above.
    run readelf -d t/bin/bare
    has "(RPATH)" "[$PRIVATE]"
    LD_LIBRARY_PATH=t/lib run -1 t/bin/bare
}

@test "gcc's AddressSanitizer stays the first entry" {
    COMPILER=gcc program t/bin/app "$MAIN" -fsanitize=address -Lt/lib -lgpu "$UP"
    asneeded trim --defer t
    lacks t/bin/app libgpu
    run -1 t/bin/app
    equal "$output" ''
}

# bats test_tags=tools
@test "a later link with --fatal-warnings, GNU strip and dpkg-shlibdeps are as quiet as before" {
    local tree
    library t/opt/libfar.so.1 'int far(void) { return 1; }'
    # shellcheck disable=SC2016
    library t/lib/libuser.so.1 'int getpid(void);
        int far(void); int use(void) { return far() + getpid() * 0; }' t/opt/libfar.so.1 '-Wl,-rpath,$ORIGIN/../opt'
    object main.o 'int use(void); int main(void) { return use(); }'
    for tree in before after; do
        mkdir -p $tree/debian/user/DEBIAN
        printf 'Source: user\n\nPackage: user\nArchitecture: any\n' >$tree/debian/control
        cp -a t $tree/debian/user/usr
        rm -r $tree/debian/user/usr/bin
        cd $tree
        [[ $tree == before ]] || asneeded trim --defer --rule 'defer libfar' debian/user
        {
            find debian/user -type f -exec strip {} +
            clang -fuse-ld=bfd -Wl,--fatal-warnings ../main.o debian/user/usr/lib/libuser.so.1 "-Wl,-rpath,$PWD/debian/user/usr/lib" -o app
            find debian/user -type f -exec dpkg-shlibdeps -O {} + >depends
        } 2>said
        run -1 ./app
        cd "$BATS_TEST_TMPDIR/work"
    done
    lacks after/debian/user/usr/lib/libuser.so.1 libfar
    diff before/said after/said
    diff before/depends after/depends
}

@test "a new run path leads to the deferred library, with either tag" {
    local tag
    for tag in '' --force-rpath; do
        rm -rf t/bin t/new
        program t/bin/app "$MAIN" -Lt/lib -lgpu "$UP"
        asneeded trim --defer t
        library t/new/libgpu.so 'int gpu(void) { return 2; }'
        # shellcheck disable=SC2016,SC2086
        patchelf $tag --set-rpath '$ORIGIN/../new':"$PRIVATE" t/bin/app
        run -2 t/bin/app
    done
}

@test "check says so if a new run path no longer leads to the stubs" {
    asneeded trim --defer t
    asneeded check t
    patchelf --set-rpath "${UP##*,}" t/bin/app
    run -127 t/bin/app
    run -1 asneeded check t
    has .stubs '[missing'
    program t/lib/near "$MAIN" -Lt/lib -lgpu "$HERE"
    asneeded trim --defer t/lib
    asneeded check t/lib
    patchelf --set-rpath /nowhere t/lib/near
    run -127 t/lib/near
    run -1 asneeded check t/lib
    has .stubs '[missing' 'to its run path'
}

# bats test_tags=tools
@test "a DT_RUNPATH is searched as the loader does: after LD_LIBRARY_PATH, past a file for another machine" {
    COMPILER=aarch64-linux-gnu-gcc library t/arm/libgpu.so "$GPU"
    library other/libgpu.so 'int gpu(void) { return 3; }'
    program t/bin/app "$MAIN" -Lt/lib -lgpu "-Wl,-rpath,$PWD/t/arm" "$UP"
    asneeded trim --defer t/bin
    run -1 t/bin/app
    LD_LIBRARY_PATH=other run -3 t/bin/app
    echo 'This text is long enough to be taken for the header of an ELF file, but it is none.' >t/arm/libgpu.so
    run -127 t/bin/app
    has 'invalid ELF header'
}

@test "a file with appended data keeps its entry, and its data" {
    printf PAYLOAD >>t/bin/app
    cp t/bin/app before
    run -1 asneeded trim --defer t
    has 'has data appended to it' 'link app again'
    cmp before t/bin/app
}

@test "a segment that patchelf has over-aligned is mended" {
    spoiling_patchelf "struct.pack_into('<Q', data, last_load + 48, 1 << 30)"
    library t/lib/libuser.so 'char room[1 << 16]; int gpu(void); int use(void) { return gpu(); }' -Lt/lib -lgpu "$HERE"
    PATH=$PWD/tools:$PATH asneeded trim --defer t/lib
    lacks t/lib/libuser.so libgpu
    local offset address alignment
    while read -r offset address alignment; do
        (((address - offset) % alignment == 0))
    done < <(readelf -lW t/lib/libuser.so | awk '$1 == "LOAD" { print $2, $3, $NF }')
}

@test "a copy that patchelf has damaged is refused" {
    cp t/bin/app before
    spoiling_patchelf "data = data.replace(b'libc.so.6', b'libx.so.6')"
    PATH=$PWD/tools:$PATH run -2 asneeded trim --defer t
    has 'its edited copy has other DT_NEEDED entries'
    cmp before t/bin/app
}

@test "the stubs get the owner and the permissions of their file" {
    chmod 750 t/bin/app
    chmod 711 t/bin
    ((EUID)) || chown 65534:65534 t/bin t/bin/app
    umask 077
    asneeded trim --defer t
    equal "$(stat -c '%a %u %g' t/bin/asneeded-stubs/*)" "$(stat -c '%a %u %g' t/bin/app)"
    equal "$(stat -c '%a %u %g' t/bin/asneeded-stubs)" "$(stat -c '%a %u %g' t/bin)"
}

@test "stubs that no file needs any more are reported, and left" {
    asneeded trim --defer t
    run -0 asneeded trim t
    has_no 'any more'
    rm t/bin/app
    run -0 asneeded trim t
    has "no file among the paths needs $(echo t/bin/asneeded-stubs/*.stubs) any more"
    test -f t/bin/asneeded-stubs/*.stubs
}

@test "a second run says so if the rule now asks for something else" {
    local rule
    rules 'defer libgpu else 7 for gpu'
    asneeded trim --defer t
    run -0 asneeded trim --defer t
    has_no already
    for rule in '' 'else 8 for gpu' 'at call else 7 for gpu' 'if libm.so.6 else 7 for gpu'; do
        rules "defer libgpu $rule"
        run -1 asneeded trim --defer t
        has 't/bin/app already defers libgpu.so' asneeded.rules:1
    done
    rules 'defer libg*' 'keep libgpu'
    run -0 asneeded trim --defer t
    has 'warning: t/bin/app already defers libgpu.so although the rule keeps it'
}

@test "a second run can defer a further library" {
    library t/lib/libmore.so 'int more = 4;'
    program t/bin/app 'int gpu(void); extern int more; int main(void) { return gpu() + more; }' -fPIC -Lt/lib -lgpu -lmore "$UP"
    asneeded trim --defer t
    asneeded trim --defer --rule 'defer libmore' t
    run -5 t/bin/app
    rm t/lib/libmore.so
    run -1 t/bin/app
}

# 0.2.0 wrote the stubs beside the file, and named them with $ORIGIN unless the file searched there.
@test "a tree in the layout of 0.2.0 is still read, and can be trimmed further" {
    local stubs=asneeded-app-0123456789ab.stubs
    object note.o '__asm__(".section .note.dlopen, \"a\", @note; .balign 4; .long 4, 2f - 1f, 0x407c0c0a; .asciz \"FDO\";"
        "1: .asciz \"[{\\\"soname\\\":[\\\"libold.so\\\"],\\\"asneeded\\\":{\\\"at\\\":\\\"call\\\",\\\"fallback\\\":true}}]\"; 2: .balign 4");'
    clang -shared note.o -o t/bin/$stubs
    patchelf --add-needed "\$ORIGIN/$stubs" t/bin/app
    run -0 asneeded tree t/bin/app
    has libold.so deferred
    has_no stubs
    run -0 asneeded trim --defer --rule 'defer libold at call else 1' t
    has_no already 'any more'
    lacks t/bin/app libgpu
    run -1 t/bin/app
    asneeded check t
}

@test "a library's entry stays if the deferred library would keep a plugin that needs both from being unloaded" {
    local here=-Wl,-rpath,\$ORIGIN
    library p/libback.so 'void hook(void); void back(void) { hook(); }'
    library p/libmid.so 'void back(void); void mid(void) { back(); }' -Lp -lback "$here"
    library p/plugin.so 'int puts(const char *);
        void back(void), mid(void); void hook(void) {} void run(void) { mid(); back(); }
        __attribute__((destructor)) static void down(void) { puts("unloaded"); }' -Lp -lmid -lback "$here"
    program host '#include <dlfcn.h>
        #include <stdio.h>
        int main(void) { dlclose(dlopen("p/plugin.so", RTLD_NOW)); puts("closed"); }'
    equal "$(./host | xargs)" 'unloaded closed'
    run -0 asneeded trim --defer --rules /dev/null --rule 'warn defer libback' p
    equal "$(./host | xargs)" 'unloaded closed'
    has 'libmid.so: kept libback.so' 'keep dlclose from unloading plugin.so'
}
