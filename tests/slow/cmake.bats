#!/usr/bin/env bats
load ../helpers

# MPICH as Ubuntu builds it: its wrapper prints the flags that it was itself built with.
ubuntu_mpi() {
    # shellcheck disable=SC2016
    script mpi/mpicc 'set -o pipefail
mpicc.mpich "$@" | sed "s/^[^ ]* /&-Wl,-Bsymbolic-functions -flto=auto -ffat-lto-objects -flto=auto /"'
    mpi/mpicc -show | grep -q fat-lto
    MPI=(-S "$FIXTURES/findmpi" -DMPI_C_COMPILER="$PWD/mpi/mpicc" -DCMAKE_C_FLAGS=-Werror)
}

mpi_program_runs() {
    cmake --build "$1"
    equal "$(UCX_TLS=self,sm UCX_LOG_LEVEL=error "$1/hello")" 'size 1'
}

install_asneeded() { make -s -C "$ROOT" install BUILD="$BUILD" PREFIX="$PWD/usr"; }

@test "FindMPI takes Ubuntu's flags under -Werror with clang 14, 16 and 19" {
    ubuntu_mpi
    for version in 14 16 19; do
        if ((version < 19)); then
            CC=clang-$version run -1 cmake "${MPI[@]}" -B control$version
            has 'Could NOT find MPI_C'
        fi
        export ASNEEDED_CC=clang-$version
        CC=asneeded-cc cmake "${MPI[@]}" -B build$version
        mpi_program_runs build$version
    done
}

@test "the toolchain file reaches try_compile, and so does asneeded run" {
    ubuntu_mpi
    install_asneeded
    export CC=clang-14
    run -1 cmake "${MPI[@]}" -B control -DCMAKE_C_{COMPILER,LINKER}_LAUNCHER=asneeded
    cmake "${MPI[@]}" -B launcher --toolchain "$PWD/usr/share/asneeded/cmake/toolchain.cmake"
    mpi_program_runs launcher
    asneeded run -- cmake "${MPI[@]}" -B shims
    mpi_program_runs shims
}

@test "the manual's debian/rules builds a package with CMake, and its rules are applied" {
    mkdir -p hello/debian
    cd hello
    echo 'double cos(double); int main(int n, char **argv) { return cos(n) > 2; }' >main.c
    # shellcheck disable=SC2016
    printf '%s\n' 'cmake_minimum_required(VERSION 3.10)' 'project(hello C)' 'add_executable(app main.c)' \
        'target_link_libraries(app m)' 'file(WRITE ${CMAKE_BINARY_DIR}/xcc ${CMAKE_C_COMPILER})' \
        'install(TARGETS app)' 'install(FILES ${CMAKE_BINARY_DIR}/xcc TYPE DATA)' >CMakeLists.txt
    printf '%s\n' 'Source: hello' 'Maintainer: None <none@example.org>' 'Build-Depends: debhelper-compat (= 13)' '' \
        'Package: hello' 'Architecture: any' 'Description: hello' >debian/control
    printf '%s\n' 'hello (1) unstable; urgency=low' '' '  * First.' '' \
        ' -- None <none@example.org>  Mon, 01 Jan 2024 00:00:00 +0000' >debian/changelog
    sed -n '/^#!.usr.bin.make/,/^```/p' "$ROOT/docs/builds.md" | sed '$d' >debian/rules
    chmod +x debian/rules
    echo 'warn deny libm' >debian/asneeded.rules
    run -0 dpkg-buildpackage -b -d -us -uc
    has 'warning: app needs libm.so.6' '1 file checked: 0 errors, 1 warning'
    equal "$(<debian/hello/usr/share/xcc)" /usr/bin/cc
}

@test "asneeded_add_check is a CTest test that can fail" {
    install_asneeded
    calls >main.c
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(p C)' 'enable_testing()' \
        'find_package(asneeded REQUIRED)' 'add_executable(app main.c)' 'asneeded_add_check(app)' >CMakeLists.txt
    cmake -B build -DCMAKE_PREFIX_PATH="$PWD/usr"
    cmake --build build
    run -0 ctest --test-dir build
    has asneeded-app
    rules 'deny libc'
    run ! ctest --test-dir build --output-on-failure
    has '[denied'
}

@test "asneeded_add_check works in a project that asks for CMake 3.1, and leaves its policies alone" {
    install_asneeded
    calls >main.c
    # shellcheck disable=SC2016
    printf '%s\n' 'cmake_minimum_required(VERSION 3.1)' 'project(p C)' 'enable_testing()' \
        'find_package(asneeded REQUIRED)' 'add_executable(app main.c)' \
        'asneeded_add_check(app OPTIONS --rule "deny libc")' \
        'cmake_policy(GET CMP0057 in_list)' 'message("IN_LIST policy: <${in_list}>")' >CMakeLists.txt
    run -0 cmake -B build -DCMAKE_PREFIX_PATH="$PWD/usr" -DCMAKE_SYSROOT=/
    has 'IN_LIST policy: <>'
    cmake --build build
    run ! ctest --test-dir build --verbose
    has '[denied' '"--sysroot" "/"'
}

@test "with CC=asneeded-cc, CMake gets the same archiver and the same IPO answer" {
    says part >part.c
    calls part >main.c
    # shellcheck disable=SC2016
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(p C)' 'include(CheckIPOSupported)' \
        'check_ipo_supported(RESULT ipo)' 'set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ${ipo})' \
        'add_library(part STATIC part.c)' 'add_executable(app main.c)' 'target_link_libraries(app part)' \
        'file(WRITE ${CMAKE_BINARY_DIR}/answers "${ipo}\n${CMAKE_AR}\n${CMAKE_C_COMPILER_AR}\n")' >CMakeLists.txt
    for compiler in gcc gcc-11 clang-14 clang-16; do
        export ASNEEDED_CC=$compiler
        CC=$compiler cmake -B "plain-$compiler"
        CC=asneeded-cc cmake -B "wrapped-$compiler"
        mapfile -t plain <"plain-$compiler/answers"
        mapfile -t wrapped <"wrapped-$compiler/answers"
        equal "${plain[0]} ${wrapped[0]}" 'YES YES'
        for n in 1 2; do equal "$("${wrapped[n]}" --version)" "$("${plain[n]}" --version)"; done
        cmake --build "wrapped-$compiler"
        equal "$("wrapped-$compiler/app")" part
    done
}
