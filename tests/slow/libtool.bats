#!/usr/bin/env bats
load ../helpers

CONDA_LDFLAGS='-Wl,-O2 -Wl,--sort-common -Wl,--as-needed -Wl,-z,relro -Wl,-z,now -Wl,--disable-new-dtags
-Wl,--gc-sections -Wl,--allow-shlib-undefined'

setup() {
    isolate "$BATS_TEST_TMPDIR"
    library deps/libcudart.so.0 'int cudaFree(void *p) { return 0; }'
    ln -s libcudart.so.0 deps/libcudart.so
    library deps/libucc.so 'int ucc_size(void) { return 4; }'
    cp -r "$FIXTURES/mpilib" source
    autoreconf -i source &>/dev/null
    export DEPS=$PWD/deps LDFLAGS=${CONDA_LDFLAGS//$'\n'/ } CFLAGS=-O0 CXXFLAGS=-O0 ASNEEDED_CC=clang ASNEEDED_CXX=clang++
}

configure() {
    mkdir "$1"
    (cd "$1" && ../source/configure -q --prefix="$PWD/usr" "${@:2}")
}

@test "Open MPI's link line loses its unused CUDA library, in C and in C++" {
    configure plain CC=clang CXX=clang++
    configure wrapped CC=asneeded-cc CXX=asneeded-c++
    cmp plain/config.h wrapped/config.h
    run -0 make -C plain
    has --whole-archive "-Wl,-rpath -Wl,$DEPS" ./.libs/libpal.so
    for build in plain wrapped; do make -s -C $build install >/dev/null; done
    for name in libmpi libmpicxx; do
        needs plain/usr/lib/$name.so libcudart
        lacks wrapped/usr/lib/$name.so libcudart
        needs wrapped/usr/lib/$name.so libucc
        needs wrapped/usr/lib/$name.so libpal
    done
    rm deps/libcudart.so.0
    run -127 env LD_LIBRARY_PATH=plain/usr/lib plain/usr/bin/mpirun
    equal "$(LD_LIBRARY_PATH=wrapped/usr/lib wrapped/usr/bin/mpirun)" '4 4'
}

@test "with deny, configure still finds CUDA, and a library that uses it fails twice in a row" {
    rules 'deny libcuda*'
    configure wrapped CC=asneeded-cc CXX=asneeded-c++
    grep -q 'define HAVE_CUDA 1' wrapped/config.h
    make -s -C wrapped libmpi.la libmpicxx.la
    for _ in 1 2; do
        run -2 make -s -C wrapped libgpu.la
        has 'needs libcudart.so.0' 'gpu.o uses cudaFree'
    done
}

@test "distcheck passes in parallel with dependency tracking, and a second make rebuilds nothing" {
    export CC=asneeded-cc CXX=asneeded-c++
    configure wrapped --enable-dependency-tracking
    make -s -j4 -C wrapped
    grep -q mpilib.h wrapped/src/.deps/coll.Plo
    ASNEEDED_LOG=$PWD/log run -0 make -C wrapped
    has_no asneeded-c
    [[ ! -e log ]]
    ASNEEDED_LOG=$PWD/log make -s -j4 -C wrapped distcheck
    jq -e -s 'any(.[].libraries[]?; .name == "libcudart.so.0" and .fate == "dropped")' log
}
