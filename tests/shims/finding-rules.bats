#!/usr/bin/env bats
# Where the rules file is looked for, and whose is trusted.
load ../helpers

link() { asneeded clang -x c - -o app <<<"$(calls)"; }

# bats test_tags=tools
@test "a build directory of CMake, meson or autoconf leads to the rules of its source" {
    mkdir -p 'top/my source' top/src autoconf
    echo 'deny libc' >top/asneeded.rules
    printf '%s\n' 'cmake_minimum_required(VERSION 3.10)' 'project(p NONE)' >'top/my source/CMakeLists.txt'
    echo "project('p')" >'top/my source/meson.build'
    printf '%s\n' 'AC_INIT([p],[1])' AC_OUTPUT >top/src/configure.ac
    cmake -S 'top/my source' -B cmake
    meson setup meson 'top/my source'
    (cd top/src && autoconf && cd ../../autoconf && ../top/src/configure)
    link
    # This one is further up, and so comes later.
    rules 'deny libm'
    for build in cmake meson autoconf; do
        mkdir $build/deep
        pushd $build/deep
        run -1 link
        has 'top/asneeded.rules:1'
        run -1 asneeded check ../../app
        touch ../asneeded.rules
        link
        popd
    done
}

@test "a source with no rules, a record that is damaged, and a source that is gone all lead on upwards" {
    rules 'deny libc'
    mkdir src build
    cd build
    for record in "$PWD/../src" /nowhere . ''; do
        printf '\nCMAKE_HOME_DIRECTORY:INTERNAL=%s' "$record" >CMakeCache.txt
        printf "\nsrcdir='%s" "$record" >config.status
        mkdir -p meson-info
        echo "{\"directories\": \"$record" >meson-info/meson-info.json
        run -1 link
        has '[denied'
    done
}

@test "a symlink on the way to the source leads to the rules above its target" {
    local source
    mkdir -p far/project/{src,doc} near/build
    echo 'deny libc' >far/project/asneeded.rules
    ln -s ../far/project/src near/link
    cd near/build
    for source in ../link ../link/../doc "${PWD%/*}/link"; do
        printf "#!/bin/sh\nsrcdir='%s'\n" "$source" >config.status
        run -1 link
        has far/project/asneeded.rules
    done
}

@test "the source is found wherever its line lies in a large record" {
    mkdir src build
    echo 'deny libc' >src/asneeded.rules
    cd build
    for size in 8150 8170 8191 8192 30000; do
        printf "%${size}s\nCMAKE_HOME_DIRECTORY:INTERNAL=%s\n%9000s" '' "${PWD%/*}/src" '' >CMakeCache.txt
        run -1 asneeded check /bin/sh
    done
}

# Moves to a directory under one that everyone may write.
in_shared() {
    ((EUID == 0)) || skip 'only root can give a file away'
    mkdir -m 1777 shared
    mkdir shared/mine
    cd shared/mine || return
}

@test "another user's rules in a directory that everyone may write are refused, also under fakeroot" {
    in_shared
    echo 'deny libc' >../asneeded.rules
    run -1 link
    chown 65534 ../asneeded.rules
    run -2 link
    has "shared/asneeded.rules is another user's" ASNEEDED_RULES
    ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0 run -2 fakeroot asneeded check /bin/sh
    ASNEEDED_RULES=../asneeded.rules run -1 link
    chmod o-w ..
    run -1 link
}

@test "nor may another user's record lead to rules" {
    mkdir theirs
    printf '\nCMAKE_HOME_DIRECTORY:INTERNAL=%s\n' "$PWD/theirs" >record
    in_shared
    install -o 65534 ../../record ../CMakeCache.txt
    link
    echo 'deny libc' >../../theirs/asneeded.rules
    run -2 link
    has "CMakeCache.txt is another user's"
}
