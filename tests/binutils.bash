# Builds two libraries of Debian's binutils-source. Shared by a test and the benchmark.

unpack_binutils() {
    mkdir source
    tar -xf /usr/src/binutils/binutils-*.tar.xz -C source --strip-components=1
}

# build_binutils DIR CC
build_binutils() (
    mkdir "$1" && cd "$1" || exit
    export ASNEEDED_CC=clang
    ../source/configure CC="$2" CFLAGS=-O0 LDFLAGS=-Wl,--as-needed --enable-shared --disable-static \
        --disable-nls --disable-werror --disable-gprofng --disable-gold --without-zstd >log 2>&1 &&
        make MAKEINFO=true all-opcodes all-libctf >>log 2>&1 && exit
    tail -n 30 log >&2
    exit 1
)
