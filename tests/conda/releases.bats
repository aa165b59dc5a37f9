#!/usr/bin/env bats
# `check` of releases beside the real tools: auditwheel, an old glibc, conda's installer and CI linters.
load conda
load ../findings

@test "check agrees with auditwheel on wheels that break each of its rules" {
    conda_environment "$PWD/env" auditwheel=6.6
    PATH=$PATH:$PWD/env/bin run -0 "$ROOT/tests/tools/against_packagers.py" --wheels --quick
    has 'wheels, 0 disagreements'
    has_no ': 0 wheels break it' ', 0 keep it'
}

@test "check finds what glibc 2.17 refuses or crashes in, where this machine's glibc accepts it" {
    conda_environment "$PWD/env" sysroot_linux-64=2.17
    sysroot=$(echo "$PWD"/env/*-linux-gnu/sysroot)
    # build FLAGS...: libx.so, and a program that suits both versions of glibc.
    build() {
        library libx.so 'static int a, *p[] = {&a, &a, &a}; int **q = p; int f(void) { return *q[2]; }' -nostdlib -fuse-ld=bfd "$@"
        program app 'int f(void); void _exit(int); void _start(void) { _exit(f()); }' -nostdlib -lx "$sysroot/lib64/libc.so.6"
    }
    old() { "$sysroot/lib64/ld-linux-x86-64.so.2" --library-path ".:$sysroot/lib64" ./app; }
    refused() {
        LD_LIBRARY_PATH=. ./app
        run ! old
        equal "$(findings libx.so) $(findings --sysroot "$sysroot" libx.so)" ' unloadable:null'
    }
    build
    equal "$(old && findings --sysroot "$sysroot" libx.so)" ''
    "$ROOT/tests/tools/damage.py" overaligned libx.so
    refused
    build -Wl,-z,pack-relative-relocs
    refused
}

@test "a package with a placeholder in its run path passes, and runs once it is installed" {
    conda_environment "$PWD/base" libzlib
    hold=/build/_h_env$(printf '_placehold%.0s' {1..24})
    library p/lib/libown.so.1 "$(says own)"
    program p/bin/app "$(calls own)" p/lib/libown.so.1 "-Wl,-rpath,$hold/lib"
    mkdir p/info
    echo '{"name":"demo","version":"1","build":"0","build_number":0,"depends":[],"subdir":"linux-64"}' >p/info/index.json
    jq -n --arg hold "$hold" --argjson app "$(stat -c %s p/bin/app)" --argjson own "$(stat -c %s p/lib/libown.so.1)" \
        '{paths_version: 1, paths: [{_path: "lib/libown.so.1", path_type: "hardlink", size_in_bytes: $own},
          {_path: "bin/app", path_type: "hardlink", size_in_bytes: $app, file_mode: "binary", prefix_placeholder: $hold}]}' >p/info/paths.json
    tar -C p -cjf demo-1-0.tar.bz2 info bin lib
    MAMBA_ROOT_PREFIX=$PWD/root micromamba create -y -q --offline --no-rc -p "$PWD/env" "$PWD/demo-1-0.tar.bz2"
    equal "$(env/bin/app) $(PREFIX=$PWD/base findings demo-1-0.tar.bz2)" 'own '
}

# block N: the Nth YAML block of the manual's page on CI.
block() { awk -v wanted="$1" '/^```/ { inside = 0 } inside { print } /^```yaml/ { inside = ++count == wanted }' "$ROOT/docs/ci.md"; }

@test "the manual's CI jobs are valid" {
    conda_environment "$PWD/env" actionlint check-jsonschema
    build=('on: push' 'jobs:' '  build:' '    runs-on: ubuntu-24.04' '    steps:' '      - run: make')
    { printf '%s\n' "${build[@]}" && block 1 && block 2; } >github.yml
    grep upload-sarif github.yml
    env/bin/actionlint github.yml
    { printf '%s\n' 'build:' '  script: [make]' && block 3; } >gitlab.yml
    grep 'asneeded check' gitlab.yml
    env/bin/check-jsonschema --builtin-schema vendor.gitlab-ci gitlab.yml
}
