#!/usr/bin/env bats
# The examples of the manual that need build systems, archivers or real programs.
# shellcheck disable=SC2016
load ../helpers
load ../manual
load ../archives

# libtool_project CODE LIBRARIES
libtool_project() {
    echo "$1" >hello.c
    printf '%s\n' 'AC_INIT([hello], [1])' 'AM_INIT_AUTOMAKE([foreign])' 'LT_INIT([disable-static])' AC_PROG_CC \
        'AC_CONFIG_FILES([Makefile])' AC_OUTPUT >configure.ac
    printf '%s\n' 'lib_LTLIBRARIES = libhello.la' 'libhello_la_SOURCES = hello.c' "libhello_la_LIBADD = $2" >Makefile.am
    autoreconf -i
}

# A program that calls nothing in zlib, and the rule that drops it.
idle_zlib() { calls >main.c && rules 'drop libz'; }

uses_getrandom() { echo "long getrandom(void *, unsigned long, unsigned); int $1(void) { char c; return getrandom(&c, 1, 0); }"; }

given_builds_autotools() { libtool_project 'char *zlibVersion(void); char *hello(void) { return zlibVersion(); }' '-lz -lm'; }

@test "the manual's autotools build drops libm, which stays without asneeded" {
    run_section 'docs/builds.md#autotools'
    make clean all
    needs .libs/libhello.so libm
}

given_builds_cross_builds() { libtool_project "$(says hello)" '' && rules 'warn require libnowhere'; }

@test "the manual's cross build applies the rules, and its result passes the check" {
    run -0 run_section 'docs/builds.md#cross-builds'
    # One warning comes from the link, and one from the check.
    equal "$(grep -c 'warning: .*libnowhere' <<<"$output")" 2
    has '1 file checked: 0 errors, 1 warning'
    readelf -h "$BATS_TEST_TMPDIR"/given_*/stage/usr/lib/libhello.so | grep AArch64
}

given_builds_cmake() {
    mkdir src && (cd src && idle_zlib) && export CC=clang &&
        printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(p C)' 'add_executable(app main.c)' \
            'target_link_libraries(app z)' >src/CMakeLists.txt
}

@test "the manual's CMake build applies the rules of the source directory" {
    run_section 'docs/builds.md#cmake'
    lacks build/app libz
    ASNEEDED_DISABLE=1 cmake --build build --clean-first
    needs build/app libz
}

@test "the manual's lines for CTest check both targets" {
    calls >main.c
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(p C)' 'enable_testing()' 'add_executable(app main.c)' \
        'add_library(plugin MODULE main.c)' "$(block_in 'docs/builds.md#run-check-from-ctest' cmake)" >CMakeLists.txt
    echo 'require libz' >plugin.rules
    cmake -B build -Dasneeded_DIR="$BUILD/share/asneeded/cmake"
    cmake --build build
    run ! ctest --test-dir build --output-on-failure
    has '[required' '1 tests failed out of 2'
}

given_builds_meson() {
    idle_zlib && echo "project('p', 'c', default_options: 'b_asneeded=false')
executable('app', 'main.c', link_args: ['-Wl,--no-as-needed', '-lz'])" >meson.build
}

@test "the manual's meson build applies the rules" {
    run_section 'docs/builds.md#meson'
    lacks build/app libz
    rm build/app
    ASNEEDED_DISABLE=1 ninja -C build
    needs build/app libz
}

@test "the manual's SConstruct lets the links of scons reach asneeded" {
    idle_zlib
    target="env.Program('app', 'main.c', LIBS='z', LINKFLAGS='-Wl,--no-as-needed')"
    printf '%s\n' 'env = Environment()' "$target" >SConstruct
    asneeded run -- scons
    needs app libz
    rm app
    printf '%s\n' "$(block_in 'docs/builds.md#scons' python)" "$target" >SConstruct
    asneeded run -- scons
    lacks app libz
}

given_builds_flags_from_another_compiler() {
    printf '%s\n' '#include "postgres.h"' '#include "fmgr.h"' 'PG_MODULE_MAGIC;' >twice.c
    printf '%s\n' 'MODULES = twice' 'PG_CFLAGS = -Werror -Wno-ignored-attributes' 'PGXS := $(shell pg_config --pgxs)' \
        'include $(PGXS)' >Makefile
}

@test "the manual's PostgreSQL extension builds with clang" {
    run_section 'docs/builds.md#flags-from-another-compiler'
}

@test "the manual's drawing has readelf's libraries" {
    run_section 'docs/auditing.md#draw-the-libraries'
    grep -q libz.so.1 readelf.svg
}

@test "the manual makes the real cmake lazy, and the real aplay independent of ALSA" {
    run_section 'docs/deferring.md#start-faster'
    run_section 'docs/presets.md#apply-a-preset-to-a-finished-program'
}

given_ci_gate_a_release() { uses_zlib app/usr/bin/app && mkdir dist && tar -C app -czf dist/app.tar.gz usr; }

given_ci_accept_known_findings_with_a_baseline() {
    sensor && program app/usr/bin/app "$(<main.c)" -lsensor && mkdir dist && tar -C app -czf dist/app.tar.gz usr
}

@test "the manual's release gate passes a good release, and one with a baseline" {
    run_section 'docs/ci.md#gate-a-release'
    run_section 'docs/ci.md#accept-known-findings-with-a-baseline'
}

given_packages_a_wheel() { library w/demo/ext.abi3.so "$(uses_getrandom noise)" && wheel manylinux_2_17_x86_64 cp312-abi3; }

given_packages_a_deb_rpm_or_tar_file() { uses_zlib app/usr/bin/app && CONTROL='Depends: libc6 (>= 2.17)' deb app; }

given_packages_paths_that_only_the_build_machine_has() {
    library build/libown.so.1 "$(says own)" && program app/usr/bin/app "$(calls own)" build/libown.so.1 "-Wl,-rpath,$PWD/build" &&
        tar -C app -czf app.tar.gz usr
}

given_packages_a_conda_package_file() {
    mkdir -p env output/linux-64 && program app/bin/app "$(calls)" && conda app && mv app.conda output/linux-64
}

@test "the manual's wheel, .deb, tar file and conda package get the findings that it shows" {
    run_section 'docs/packages.md#a-wheel'
    run_section 'docs/packages.md#a-deb-rpm-or-tar-file'
    run_section 'docs/packages.md#paths-that-only-the-build-machine-has'
    run_section 'docs/packages.md#a-conda-package-file'
}

@test "the manual's commands build and install asneeded, with the packages that the scripts use" {
    local section packages
    # shellcheck source=scripts/packages.sh
    packages=$(. "$ROOT/scripts/packages.sh" && echo "${BUILD_PACKAGES[*]}")
    equal "$(block_in 'README.md#install' sh | grep ^sudo)" "sudo apt install $packages"
    cp -r "$ROOT"/{Makefile,docs,rules,scripts,wrapper} .
    for section in 'README.md#install' 'docs/installing.md#from-source'; do
        rm -rf .local
        PATH=${PATH#*:} HOME=$PWD CFLAGS=-O0 dash -ec "$(block_in "$section" sh | grep -v ^sudo)"
        .local/bin/asneeded --version
    done
}
