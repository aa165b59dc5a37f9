#!/usr/bin/env bats
# The commands of docs/builds.md for other languages, as they are printed there.
# shellcheck disable=SC2016
load ../helpers
load ../manual

setup() {
    isolate "$BATS_TEST_TMPDIR"
    library libown.so 'int own(void) { return 0; }'
    export LIBRARY_PATH=$PWD LD_LIBRARY_PATH=$PWD
}

@test "cargo: a section has the program's name" {
    mkdir src
    printf '%s\n' '[package]' 'name = "my-app"' 'version = "0.1.0"' 'edition = "2021"' >Cargo.toml
    echo '#[link(name = "own")] extern "C" { fn own() -> i32; } fn main() { unsafe { own(); } }' >src/main.rs
    export CARGO_NET_OFFLINE=true
    rules '[my-app]' 'deny libown'
    run ! manual cargo
    has 'needs libown.so [denied'
    rules 'deny libown' '[my-app]' 'allow libown'
    manual cargo
    target/release/my-app
}

@test "Go: rules apply to the link, and sections only to the check" {
    printf '%s\n' 'module app' 'go 1.19' >go.mod
    printf '%s\n' 'package main' '// #cgo LDFLAGS: -lown' '// int own(void);' 'import "C"' 'func main() { C.own() }' >main.go
    export GOCACHE=$PWD/.go GOTOOLCHAIN=local CGO_ENABLED=1 GOFLAGS=-buildvcs=false
    rules 'deny libown'
    run ! manual Go
    has 'needs libown.so [denied'
    [[ ! -e app ]]
    rules '[app]' 'deny libown'
    run -1 manual Go
    has 'sections such as the one at' 'app needs libown.so [denied'
    ./app
}

@test "setuptools: a section has the module's name" {
    printf '%s\n' '#include <Python.h>' 'int own(void);' \
        'static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast", "built", -1};' \
        'PyMODINIT_FUNC PyInit_fast(void) { own(); return PyModule_Create(&module); }' >fast.c
    echo 'from setuptools import setup, Extension
setup(name="fast", ext_modules=[Extension("fast", ["fast.c"], libraries=["own"])])' >setup.py
    PATH=$BUILD/bin:/usr/bin
    rules '[fast]' 'deny libown'
    run ! manual setuptools
    has 'needs libown.so [denied'
    rules 'deny libown' '[fast]' 'allow libown'
    manual setuptools
    asneeded check dist/fast-*.whl 2>&1 | grep -q '1 file checked'
}
