#!/usr/bin/env bats
# A libtool project with symbol versions and tests of its own, built with clang as asneeded-cc.
load ../helpers
load ../whole-build

# The package libxcrypt-source lacks build-aux, and cannot be configured. So this takes Debian's
# source package, with lists of its own that leave the machine's alone.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir -p lists/partial
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' |
        sort -u >sources.list
    local apt=(apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD")
    "${apt[@]}" update
    "${apt[@]}" source libxcrypt
    mv libxcrypt-*/ source
    cd source && autoreconf -fi
}

# build LDFLAGS: with -lz on every line, which nothing uses.
# The tests of the other hashes would link the same programs, and then compute for most of a minute.
build() {
    export ASNEEDED_CC=clang ASNEEDED_LOG=$PWD/links.json
    "$BATS_FILE_TMPDIR/source/configure" -q CC=asneeded-cc CFLAGS=-O1 LDFLAGS="$1" LIBS=-lz \
        --enable-hashes=descrypt,md5crypt --disable-werror --disable-static >log 2>&1 || fail "$(tail log)"
    make -s -j"$(nproc)" check >>log 2>&1 || fail "$(tail -n 40 log)"
    jq -e -s 'any(.output == ".libs/libcrypt.so.1.1.0" and any(.given[]; . == "-lz"))' links.json
    lacks .libs/libcrypt.so libz
    grep -E '^# PASS: +[1-9][0-9]' log
    mostly_once links.json
    said_nothing log config.log
}

@test "libxcrypt with --as-needed after the libraries loses an idle library, passes its own tests, and gets no warning" {
    rules 'include no-cuda'
    build "$AS_NEEDED"
}

@test "so it does with no flag, under as-needed always" {
    rules 'include no-cuda' 'as-needed always'
    build ''
}
