#!/usr/bin/env bats
# CMake under asneeded run.
# shellcheck disable=SC2016
# bats file_tags=tools
load ../helpers

# project LANGUAGE SOURCE LINES...: a program, and a script that records its compiler.
project() {
    mkdir -p src
    printf '%s\n' 'cmake_minimum_required(VERSION 3.10)' "project(p $1)" "${@:3}" "add_executable(app $2)" \
        "file(WRITE \${CMAKE_BINARY_DIR}/xcc \"\${CMAKE_$1_COMPILER} \${CMAKE_LINKER}\")" >src/CMakeLists.txt
    calls >src/main.c
}

@test "CMake records the real compiler, however it and the compiler are named" {
    project C main.c
    script tools/mycc 'exec gcc "$@"'
    n=0
    for command in 'cmake' 'CC=$MINE cmake' 'cmake -DCMAKE_C_COMPILER=$(command -v gcc)'; do
        export MINE=$PWD/tools/mycc
        sh -c "$command -S src -B plain$((++n))"
        asneeded run sh -c "$command -S src -B wrapped$n"
        cmp plain$n/xcc wrapped$n/xcc
    done
    CC=$PWD/tools/mycc asneeded run /usr/bin/cmake -S src -B by-path
    cmp plain2/xcc by-path/xcc
}

@test "a tree that was configured under run builds through asneeded without it, and without the cache" {
    project C main.c 'set(CMAKE_C_COMPILER_LAUNCHER ccache)' 'add_compile_options(-flto=thin)' \
        'add_library(static STATIC main.c)' 'add_library(interface INTERFACE)' 'add_custom_target(nothing)'
    echo 'warn deny libc' >src/asneeded.rules
    export CCACHE_DIR=$PWD/ccache
    asneeded run cmake -S src -B build -G Ninja
    rm -r "$XDG_CACHE_HOME"
    touch src/CMakeLists.txt
    run -0 cmake --build build
    equal "$(grep -c asneeded <<<"$output")" 1
    has 'app needs libc.so.6'
    ccache --print-stats | grep -qP '^(cache_miss|direct_cache_hit)\t[12]$'
}

@test "so does a Fortran project, for which CMake has no linker launcher" {
    project Fortran main.f90 'add_library(static STATIC main.f90)'
    echo end >src/main.f90
    echo 'warn deny libgfortran' >src/asneeded.rules
    asneeded run cmake -S src -B build
    run -1 grep -F "$XDG_CACHE_HOME" build/xcc
    run -0 cmake --build build
    equal "$(grep -c asneeded: <<<"$output")" 1
    has 'app needs libgfortran'
}

@test "a project's own CMAKE_PROJECT_INCLUDE_BEFORE stays, and its links are still judged" {
    project C main.c
    echo 'message("mine is read")' >mine.cmake
    rules 'deny libc'
    run -0 asneeded run cmake -DCMAKE_PROJECT_INCLUDE_BEFORE="$PWD/mine.cmake" -S src -B build
    has 'mine is read'
    run ! cmake --build build
    has '[denied'
}

@test "CMake's other modes are as without us" {
    echo 'message("${CMAKE_ARGC}")' >count.cmake
    for mode in --version '-E echo a' '-P count.cmake' '--help-command add_test'; do
        read -ra words <<<"$mode"
        equal "$(asneeded run sh -c "cmake $mode" 2>&1)" "$(cmake "${words[@]}" 2>&1)"
    done
}

@test "in a cross build, CMake makes the build machine's tools unjudged" {
    project C main.c
    rules 'deny libc'
    export CC=aarch64-linux-gnu-gcc CC_FOR_BUILD=gcc
    asneeded run sh -ec 'CC=$CC_FOR_BUILD cmake -S src -B native; cmake --build native; native/app'
    run ! asneeded run sh -c 'cmake -S src -B target && cmake --build target'
    has '[denied'
}

@test "a project that turns on ccache unless a launcher is set still does, and its compiles are repaired" {
    script cache "echo \"\$*\" >>'$PWD/cached'; exec ccache \"\$@\""
    export CCACHE_DIR=$PWD/ccache
    for choice in $'if(NOT CMAKE_C_COMPILER_LAUNCHER)\nset(CMAKE_C_COMPILER_LAUNCHER '"$PWD"$'/cache)\nendif()' \
        "set(CMAKE_C_COMPILER_LAUNCHER $PWD/cache CACHE STRING \"\")" \
        'set(CMAKE_C_COMPILER_LAUNCHER /usr/bin/ccache)' 'set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)'; do
        project C main.c "$choice" 'add_compile_options(-flto=thin)'
        rm -rf build ccache
        asneeded run cmake -S src -B build
        touch src/CMakeLists.txt
        asneeded run cmake --build build
        ccache --print-stats | grep -qP '^cache_miss\t1$'
    done
    run ! grep -E 'asneeded |lto' cached
}

@test "the hooks of CMake mean what they mean without run, and a tree that is configured already is taken over" {
    mkdir -p src/cmake
    calls >src/main.c
    echo 'message("mine is read")' >src/cmake/mine.cmake
    for hook in CMAKE_PROJECT_INCLUDE_BEFORE CMAKE_PROJECT_INCLUDE CMAKE_PROJECT_TOP_LEVEL_INCLUDES CMAKE_TOOLCHAIN_FILE; do
        printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' "set($hook \${CMAKE_SOURCE_DIR}/cmake/mine.cmake CACHE FILEPATH \"\")" \
            'project(p C)' 'add_executable(app main.c)' 'target_compile_options(app PRIVATE -flto=thin)' >src/CMakeLists.txt
        run -0 asneeded run cmake -S src -B $hook
        has 'mine is read'
        has_no asneeded:
        cmake --build $hook
    done
    project C main.c 'add_compile_options(-flto=thin)'
    cmake -S src -B build
    run ! cmake --build build
    run -0 asneeded run cmake -S src -B build -DCMAKE_PROJECT_INCLUDE_BEFORE=cmake/mine.cmake
    has 'mine is read'
    cmake --build build
}
