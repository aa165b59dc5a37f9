#!/usr/bin/env bats
# Whole builds, plainly and under `asneeded run`, which must configure alike.
load ../helpers

# both COMMAND: runs it in the directories plain and wrapped, with a rule that every probe breaks.
both() {
    mkdir plain wrapped
    (cd plain && bash -ec "$1")
    rules 'warn deny libc'
    (cd wrapped && ASNEEDED_LOG=$PWD/../log asneeded run -- bash -ec "$1")
    jq -e -s 'any(.probe == false and .findings != []) and all(.probe == false or .findings == [])' log
}

ltdl_source() {
    libtoolize -q --ltdl=ltdl --subproject --copy
    chmod +x ltdl/configure
    export ACLOCAL=: AUTOCONF=: AUTOHEADER=: AUTOMAKE=:
    printf '#include "ltdl.h"\nint main(void) { return lt_dlinit() || !lt_dlopen(0); }\n' >user.c
}

same_cache() { diff <(grep -v _cv_env_ plain/config.cache) <(grep -v _cv_env_ wrapped/config.cache); }

@test "libltdl" {
    ltdl_source
    CC=clang LDFLAGS=$AS_NEEDED LIBS=-lz both '../ltdl/configure -q -C --enable-ltdl-install; make -s'
    same_cache
    cmp plain/config.h wrapped/config.h
    needs plain/.libs/libltdl.so libz
    lacks wrapped/.libs/libltdl.so libz
    gcc -Iltdl user.c -Lwrapped/.libs -lltdl "-Wl,-rpath,$PWD/wrapped/.libs" -o user
    ./user
}

@test "libltdl for aarch64, run under qemu" {
    ltdl_source
    export CC=aarch64-linux-gnu-gcc LDFLAGS=$AS_NEEDED LIBS=-lresolv CFLAGS=-fsanitize=undefined
    both '../ltdl/configure -q -C --enable-ltdl-install --host=aarch64-linux-gnu; make -s'
    same_cache
    needs plain/.libs/libltdl.so libresolv
    lacks wrapped/.libs/libltdl.so libresolv
    $CC -Iltdl user.c -Lwrapped/.libs -lltdl "-Wl,-rpath,$PWD/wrapped/.libs" -o user
    qemu-aarch64 -L /usr/aarch64-linux-gnu user
}

@test "googletest" {
    both 'cmake -G Ninja /usr/src/googletest -DBUILD_GMOCK=OFF -DBUILD_SHARED_LIBS=ON; ninja'
    results() { grep -E '^[A-Za-z_].*=' "$1/CMakeCache.txt" | sed -E "s,$PWD/$1,,; /^CMAKE_(.*_LAUNCHER|SYSTEM_CUSTOM_CODE):/d"; }
    diff <(results plain) <(results wrapped)
    printf '#include <gtest/gtest.h>\nTEST(a, b) { EXPECT_EQ(1, 1); }\n' >t.cc
    g++ t.cc -I/usr/src/googletest/googletest/include -Lwrapped/lib -lgtest_main -lgtest "-Wl,-rpath,$PWD/wrapped/lib" -o t
    run -0 ./t
    has 'PASSED  ] 1 test'
}

@test "a meson project" {
    says part >part.c
    calls part >main.c
    cat >meson.build <<'END'
project('p', 'c', default_options: ['b_lto=true'])
cc = meson.get_compiler('c')
found = configuration_data({'ID': cc.get_id(), 'LINKER': cc.get_linker_id(), 'LONG': cc.sizeof('long'),
  'COS': cc.has_function('cos', dependencies: cc.find_library('m')), 'NONE': cc.has_function('no_such_function')})
configure_file(output: 'config.h', configuration: found)
executable('app', 'main.c', link_with: shared_library('part', 'part.c'))
END
    CC=clang both 'meson setup . ..; ninja'
    cmp plain/config.h wrapped/config.h
    equal "$(wrapped/app)" part
}

@test "a Fortran program" {
    printf '%s\n' 'program p' "print '(i0)', 6 * 7" 'end' >p.f90
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(p Fortran)' 'add_executable(p p.f90)' >CMakeLists.txt
    both 'cmake ..; make'
    results() { sed -E "s,$XDG_CACHE_HOME/[^\"]*/,/usr/bin/," "$1"/CMakeFiles/*/CMakeFortranCompiler.cmake; }
    diff <(results plain) <(results wrapped)
    equal "$(wrapped/p)" 42
    asneeded-fc -flto=thin p.f90 -o direct
    equal "$(./direct)" 42
}
