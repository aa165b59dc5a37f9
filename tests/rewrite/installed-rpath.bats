#!/usr/bin/env bats
# add-rpath where CMake or meson edits the run path as it installs.
# shellcheck disable=SC2016
# bats file_tags=tools
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    library dep/lib/libdep.so "$(says dep)"
    mkdir src
    calls dep own >src/main.c
    says own >src/own.c
    echo 'add-rpath libdep' >src/asneeded.rules
}

# cmake_project LINES...
cmake_project() {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(p C)' "$@" 'add_library(own SHARED own.c)' \
        'add_executable(app main.c)' "target_link_libraries(app own $PWD/dep/lib/libdep.so)" \
        'install(TARGETS app own)' >src/CMakeLists.txt
    rm -rf build usr
    asneeded run cmake -G Ninja -S src -B build -DCMAKE_INSTALL_PREFIX="$PWD/usr"
}

@test "the entry outlasts CMake's install, with no empty entry and none of the build tree" {
    echo 'add-rpath *' >src/asneeded.rules
    cmake_project
    ninja -C build install
    equal "$(run_path usr/bin/app)" "$PWD/dep/lib"
    equal "$(build/app | xargs) $(LD_LIBRARY_PATH=usr/lib usr/bin/app | xargs)" 'dep own dep own'
}

@test "it comes after a longer CMAKE_INSTALL_RPATH" {
    long=/$(printf 'x%.0s' {1..200})
    cmake_project "set(CMAKE_INSTALL_RPATH \$ORIGIN/../lib:$long)"
    ninja -C build install
    equal "$(run_path usr/bin/app)" "\$ORIGIN/../lib:$long:$PWD/dep/lib/"
    usr/bin/app
}

@test "a directory with an old copy of the project's library is not put ahead of the build tree" {
    library dep/lib/libown.so "$(says own old)"
    cmake_project
    run -0 ninja -C build
    has 'it has another libown.so' CMAKE_INSTALL_RPATH
    equal "$(build/app | xargs)" 'dep own'
}

@test "the entry outlasts meson's install" {
    printf '%s\n' 'Name: dep' 'Description: none' 'Version: 1' "Libs: -L$PWD/dep/lib -ldep" >dep/dep.pc
    printf '%s\n' "project('p', 'c')" \
        "executable('app', 'main.c', 'own.c', dependencies: dependency('dep'), install: true)" >src/meson.build
    PKG_CONFIG_PATH=$PWD/dep meson setup build src --prefix="$PWD/usr"
    ninja -C build install
    run -127 usr/bin/app
    rm build/app
    asneeded run ninja -C build install
    equal "$(usr/bin/app | xargs)" 'dep own'
}
