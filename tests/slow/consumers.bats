#!/usr/bin/env bats
# A library has deferred libkit, and its .la, .pc and CMake files still name libkit. These are the remedies
# of docs/presets.md, for a consumer on a machine without it.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    library kit/libkit.so 'int kit(void) { return 0; }'
    echo 'int kit(void); int solve(void) { return kit(); }' >solver.c
    echo 'int solve(void); int main(void) { return solve() != 100; }' >main.c
    rules 'defer libkit else 100 for kit'
    mkdir -p usr/lib
    export LD_LIBRARY_PATH=$PWD/usr/lib
}

@test "libtool: a consumer links once the .la file is deleted" {
    libtool --tag=CC --mode=compile gcc -c solver.c
    asneeded run -- libtool --tag=CC --mode=link gcc solver.lo "-L$PWD/kit" -lkit -rpath "$PWD/usr/lib" -o libsolver.la
    libtool --mode=install install libsolver.la "$PWD/usr/lib"
    lacks usr/lib/libsolver.so libkit
    rm -r kit libsolver.la
    # Debian has patched libtool to leave a shared library's dependencies off the line.
    sed 's/^link_all_deplibs=no/link_all_deplibs=unknown/' "$(type -P libtool)" >upstream-libtool
    local link=(bash upstream-libtool --tag=CC --mode=link gcc main.c "-L$PWD/usr/lib" -lsolver -o app)
    run ! "${link[@]}"
    has 'cannot find -lkit'
    find usr -name '*.la' -delete
    "${link[@]}"
    ./app
}

@test "pkg-config: Libs.private does no harm, but Libs and Requires.private do" {
    asneeded gcc -shared -fPIC solver.c -Lkit -lkit -o usr/lib/libsolver.so
    rm -r kit
    describe() { printf '%s\n' 'Name: solver' 'Description: solver' 'Version: 1' "$@" >solver.pc; }
    export PKG_CONFIG_PATH=$PWD
    # shellcheck disable=SC2016
    script consume 'flags=$(pkg-config --cflags --libs solver) && "$@" main.c $flags -o app && ./app'
    describe 'Libs: -Lusr/lib -lsolver' 'Requires.private: kit'
    run ! ./consume gcc
    has kit
    describe 'Libs: -Lusr/lib -lsolver' 'Libs.private: -lkit'
    ./consume gcc
    describe 'Libs: -Lusr/lib -lsolver -lkit'
    run ! ./consume gcc
    has 'cannot find -lkit'
    rules 'strip -lkit'
    ./consume asneeded gcc
}

@test "CMake: a consumer links if the library is PRIVATE, or only in the BUILD_INTERFACE" {
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(solver C)
add_library(Kit::kit SHARED IMPORTED)
set_target_properties(Kit::kit PROPERTIES IMPORTED_LOCATION ${CMAKE_SOURCE_DIR}/kit/libkit.so)
add_library(solver SHARED solver.c)
target_link_libraries(solver ${HOW})
install(TARGETS solver EXPORT solver LIBRARY DESTINATION lib)
install(EXPORT solver DESTINATION lib/cmake/solver FILE solver-config.cmake)
END
    mkdir consumer
    cat >consumer/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(consumer C)
find_package(solver REQUIRED)
add_executable(app ../main.c)
target_link_libraries(app solver)
END
    install_with() {
        asneeded run -- cmake -B build "-DHOW=$1" "-DCMAKE_INSTALL_PREFIX=$PWD/usr"
        cmake --build build --target install
        lacks usr/lib/libsolver.so libkit
    }
    script consume "mv kit gone; trap 'mv gone kit' EXIT
cmake -S consumer -B consumer/build '-DCMAKE_PREFIX_PATH=$PWD/usr' && cmake --build consumer/build && consumer/build/app"
    install_with 'PUBLIC;Kit::kit'
    run ! ./consume
    has Kit::kit
    install_with 'PRIVATE;Kit::kit'
    ./consume
    install_with 'PUBLIC;$<BUILD_INTERFACE:Kit::kit>'
    ./consume
}
