#!/usr/bin/env bats
# Run paths that depend on the working directory.
load ../helpers
load ../findings

@test "a run path entry that is empty, relative or a directory of stubs is a warning" {
    # shellcheck disable=SC2016
    for entry in '$ORIGIN/../lib' '${ORIGIN}' /opt/stubs/lib; do
        program app 'int main(void) {}' "-Wl,-rpath,$entry"
        equal "$(findings app)" ''
    done
    # shellcheck disable=SC2016
    for entry in /opt: lib . '$LIB' '$ORIGINAL' /cuda/lib64/stubs/ '$ORIGIN/stubs'; do
        program app 'int main(void) {}' "-Wl,-rpath,$entry"
        equal "$entry $(of_findings '"\(.fault):\(.severity)"' app)" "$entry unsafe-rpath:warning"
    done
    run -1 asneeded check --rule 'forbid unsafe-rpath' app
    equal "$(findings --rule 'tolerate unsafe-rpath' app)" ''
}

@test "a library that is found from one working directory only is missing from all" {
    library lib/libx.so "$(says x)"
    program by-run-path "$(calls x)" -Llib -lx -Wl,-rpath,lib
    library lib/liby.so "$(says x)" -Wl,-soname,lib/liby.so
    program by-name "$(calls x)" lib/liby.so
    for app in "$PWD/by-run-path" "$PWD/by-name"; do
        equal "$("$app")" x
        run -127 env -C lib "$app"
        run -1 asneeded check "$app"
        here=$output
        run -1 env -C lib asneeded check "$app"
        equal "$output" "$here"
    done
}

# bats test_tags=tools
@test "CMake's padding is not unsafe in its build tree, and is once the file has left it" {
    mkdir src
    says k >src/k.c
    calls k >src/app.c
    printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(p C)' 'add_library(k SHARED k.c)' \
        'add_executable(app app.c)' 'add_executable(careless app.c)' 'target_link_libraries(app k)' \
        'target_link_libraries(careless k)' 'set_target_properties(careless PROPERTIES INSTALL_RPATH /opt:)' \
        'install(TARGETS app careless k)' >src/CMakeLists.txt
    cmake -S src -B build -DCMAKE_C_COMPILER_WORKS=1
    cmake --build build
    DESTDIR=$PWD/build/stage cmake --install build
    equal "$(run_path build/app)" "$PWD/build:"
    equal "$(findings build/app build/careless)" ''
    cp build/app copied
    run -0 asneeded check copied
    has '[unsafe-rpath' 'cmake --install'
    has_no drop-rpath
    equal "$(of_findings .file --destdir build/stage)" build/stage/usr/local/bin/careless
}

@test "a RUNPATH that is not inherited is given as the cause, and each remedy works" {
    library lib/liblow.so "$(says low)"
    mid() { library lib/libmid.so 'void low(void); void mid(void) { low(); }' -Llib -llow "$@"; }
    app() { program app "$(calls mid)" -Llib -lmid "-Wl,-rpath,$PWD/lib" -Wl,--enable-new-dtags "$@"; }
    works() { equal "$(./app)$(findings app)" low; }
    mid
    app
    run -127 ./app
    run -1 asneeded check app
    has "it is in $PWD/lib, but the RUNPATH of app is not inherited by libmid.so" \
        'add that directory to the run path of libmid.so, or link app with -Wl,--disable-new-dtags'
    app -Wl,--disable-new-dtags
    works
    mid -Wl,--enable-new-dtags,-rpath,/elsewhere
    run -127 ./app
    run -1 asneeded check app
    has 'the RPATH of app is not inherited by libmid.so, which has a RUNPATH'
    has_no --disable-new-dtags
    mid "-Wl,--enable-new-dtags,-rpath,$PWD/lib"
    works
}

@test "missing, outside and rpath: each remedy that is advised makes the finding go" {
    library elsewhere/libx.so "$(says x)"
    app() { program pkg/app "$(calls x)" -Lelsewhere -lx "$@"; }
    app
    run -1 asneeded check pkg
    has 'add its directory to the run path' 'mark it "system"'
    equal "$(findings --rule 'system libx' pkg)" ''
    app "-Wl,-rpath,$PWD/elsewhere"
    equal "$(pkg/app)$(findings pkg)" x

    rules 'include glibc' 'within pkg' "rpath deny $PWD/elsewhere"
    run -1 asneeded check pkg
    has 'put it there and let the run path lead to it first' 'link it without that -rpath'
    echo text >pkg/libx.so
    app "-Wl,-rpath,$PWD/pkg"
    run -1 asneeded check pkg
    has 'remove or replace that file'
    cp elsewhere/libx.so pkg
    equal "$(pkg/app)$(findings pkg)" x
}

@test "unsafe-rpath and undefined: each remedy that is advised makes the finding go" {
    library lib/libx.so "$(says x)"
    object y.o 'void x(void); void y(void) { x(); }'
    rules 'forbid undefined'
    clang -shared y.o -Wl,-rpath,relative -o lib/liby.so
    run -1 asneeded check lib/liby.so
    has '"drop-rpath" can take out' 'link it with a library that defines them' 'name its "host"'
    equal "$(findings --rule 'host libx.so' lib/liby.so)" unsafe-rpath:null
    rules 'forbid undefined' 'drop-rpath relative'
    asneeded clang -shared y.o -Wl,-rpath,relative -Llib -lx "-Wl,-rpath,$PWD/lib" -o lib/liby.so
    equal "$(findings lib/liby.so)" ''
}
