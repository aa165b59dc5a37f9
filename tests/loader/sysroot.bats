#!/usr/bin/env bats
# Whole root directories with a loader's cache of their own, run under qemu-user.
load ../helpers

# make_root COMPILER LIBDIR LOADER: /opt/pkg/bin/app needs libmpi, which reaches CUDA outside /opt/pkg.
make_root() {
    export COMPILER=$1
    mkdir -p root/{etc,lib} "root/$(dirname "$3")"
    cp "$2/libc.so.6" root/lib
    cp "$2/${3##*/}" "root/$3"
    library root/usr/local/cuda/libcudart.so.13 "$(says cuda)"
    library root/opt/pkg/lib/libmpi.so 'void cuda(void); void mpi(void) { cuda(); }' root/usr/local/cuda/libcudart.so.13
    # shellcheck disable=SC2016
    program root/opt/pkg/bin/app "$(calls mpi)" -Lroot/opt/pkg/lib -lmpi '-Wl,-rpath,$ORIGIN/../lib' \
        -Wl,-rpath-link,root/usr/local/cuda
    rules 'include glibc' 'within /opt/pkg'
}

# ldconfig indexes its own machine's libraries only, so this writes a cache with one entry.
write_cache() {
    python3 - "$@" <<'END'
import struct, sys
flags, name, path = int(sys.argv[1], 16), b"libcudart.so.13\0", b"/usr/local/cuda/libcudart.so.13\0"
header = b"glibc-ld.so.cache1.1" + struct.pack("<IIB3xI12x", 1, len(name + path), 2, 0)
open("root/etc/ld.so.cache", "wb").write(header + struct.pack("<iIIIQ", flags, 72, 72 + len(name), 0, 0) + name + path)
END
}

caught_through_cache() {
    equal "$("$1" -L root root/opt/pkg/bin/app)" cuda
    run -1 asneeded check --sysroot root root/opt/pkg
    has 'loads libcudart.so.13 from outside /opt/pkg' '(cache)' 'app -> libmpi.so -> libcudart.so.13'
    run -1 asneeded check --sysroot root --no-ld-cache root/opt/pkg
    has '[missing'
}

# bats test_tags=tools
@test "within catches a library that comes from outside through the cache, in every cache format" {
    make_root gcc /lib/x86_64-linux-gnu /lib64/ld-linux-x86-64.so.2
    echo /usr/local/cuda >root/etc/ld.so.conf
    for format in new compat; do
        /sbin/ldconfig -r root -c $format
        caught_through_cache qemu-x86_64
    done
}

# bats test_tags=tools
@test "the same holds for an aarch64 tree" {
    make_root aarch64-linux-gnu-gcc /usr/aarch64-linux-gnu/lib /lib/ld-linux-aarch64.so.1
    write_cache 0a03
    caught_through_cache qemu-aarch64
}

@test "symlinks and .. stay inside the sysroot" {
    library root/real/libx.so 'int x;' -nostdlib
    library outside/liby.so 'int y;' -nostdlib
    library root/libapp.so '' -nostdlib -Lroot/real -Loutside -lx -ly -Wl,-rpath,/links:/../outside
    mkdir root/links
    ln -s /real/libx.so root/links/libx.so
    ln -s "$PWD/outside/liby.so" root/links/liby.so
    run -0 asneeded tree --sysroot root --format json root/libapp.so
    equal "$(jq -r '.files[0].libraries[].path' <<<"$output" | xargs)" "$PWD/root/links/libx.so null"
}

@test "a damaged cache leaves the default directories" {
    make_root gcc /lib/x86_64-linux-gnu /lib64/ld-linux-x86-64.so.2
    printf 'glibc-ld.so.cache1.1\xff\xff\xff\x7f%040d' 0 >root/etc/ld.so.cache
    run -1 asneeded check --sysroot root root/opt/pkg/bin/app
    has 'libcudart.so.13, which is not found'
    has_no libc.so.6
}

# bats test_tags=tools
@test "only the first cache entry of a name is tried" {
    make_root gcc /lib/x86_64-linux-gnu /lib64/ld-linux-x86-64.so.2
    cp -r root/usr/local/cuda root/usr/local/second
    printf '%s\n' /usr/local/cuda /usr/local/second >root/etc/ld.so.conf
    /sbin/ldconfig -r root
    equal "$(qemu-x86_64 -L root root/opt/pkg/bin/app)" cuda
    asneeded check --rules /dev/null --sysroot root root/opt/pkg
    rm root/usr/local/cuda/libcudart.so.13
    run -127 qemu-x86_64 -L root root/opt/pkg/bin/app
    run -1 asneeded check --rules /dev/null --sysroot root root/opt/pkg
    has 'libcudart.so.13, which is not found'
}

# bats test_tags=tools
@test "a glibc that was built with a cache of its own reads that one" {
    make_root gcc /lib/x86_64-linux-gnu /lib64/ld-linux-x86-64.so.2
    echo /usr/local/cuda >root/etc/ld.so.conf
    /sbin/ldconfig -r root
    sed -i 's,/etc/ld.so.cache,/opt/ld.so.cache,g' root/lib64/ld-linux-x86-64.so.2
    run -127 qemu-x86_64 -L root root/opt/pkg/bin/app
    run -1 asneeded check --sysroot root root/opt/pkg
    has '[missing' root/opt/ld.so.cache
    mv root/etc/ld.so.cache root/opt
    caught_through_cache qemu-x86_64
}

# bats test_tags=tools
@test "armhf's loader knows its first directory, and passes over a soft-float library" {
    arm() { clang --target="arm-linux-$1" -march=armv7-a -fuse-ld=lld -nostdlib -w -fPIC -x c - -x none "${@:3}" <<<"$2"; }
    own=root/lib/arm-linux-gnueabihf
    mkdir -p $own root/soft
    cp /usr/arm-linux-gnueabihf/lib/ld-linux-armhf.so.3 root/lib
    cp /usr/arm-linux-gnueabihf/lib/libc.so.6 $own
    arm gnueabihf 'int x(void) { return 0; }' -shared -o $own/libx.so
    arm gnueabi 'int x(void) { return 1; }' -shared -o root/soft/libx.so
    arm gnueabihf 'void _exit(int); int x(void);
        void _start(void) { _exit(x()); }' -pie -o root/app -L$own -lx -l:libc.so.6 -Wl,-rpath,/soft
    qemu-arm -L root root/app
    run -0 asneeded tree --sysroot root root/app
    has "libx.so => $PWD/$own/libx.so (default)"
    rm $own/libx.so
    run -127 qemu-arm -L root root/app
    run -1 asneeded check --sysroot root root/app
}

# shellcheck disable=SC2016
@test "a conda prefix can be judged against the glibc of a sysroot beside it" {
    echo 'GLIBC_2.2.5 { puts; __cxa_finalize; };' >old.map
    library root/lib/libc.so.6 'void puts(void) {}' -nostdlib -Wl,--version-script=old.map
    library env/lib/libfoo.so "$(says foo)"
    library env/lib/libbar.so 'void foo(void); void bar(void) { foo(); }' -Lenv/lib -lfoo '-Wl,-rpath,$ORIGIN'
    rules 'include conda' 'forbid undefined'
    export PREFIX=$PWD/env
    asneeded check --sysroot root env
    library env/lib/libfoo.so 'void *dlopen(const char *, int); void foo(void) { dlopen(0, 1); }'
    asneeded check env
    run -1 asneeded check --sysroot root env
    has 'needs a libc.so.6 that has GLIBC_2.34'
}
