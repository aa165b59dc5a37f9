#!/usr/bin/env bats
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    PATH=${PATH#*:}
}

@test "make install from a clone gives a tree that can be moved" {
    git -C "$ROOT" rev-parse HEAD || skip 'this is not a git checkout'
    git clone -q "file://$ROOT" clone
    make -s -C clone install CFLAGS=-O0 PREFIX="$PWD/usr"
    rm -rf clone
    works_here_and_moved usr
}

@test "so does the tarball of make dist" {
    make -s -C "$ROOT" dist BUILD="$PWD/dist"
    tar -xf dist/asneeded-*.tar.gz
    cmp "$ROOT/CHANGELOG.md" asneeded-*/CHANGELOG.md
    make -s -C asneeded-* install CFLAGS=-O0 DESTDIR="$PWD/stage dir" PREFIX=/usr
    rm -rf asneeded-*
    mv 'stage dir/usr' usr
    works_here_and_moved usr
}

@test "man pages and completions are installed and work, and uninstall leaves no file" {
    make -s -C "$ROOT" install BUILD="$BUILD" PREFIX="$PWD/usr"
    for page in asneeded asneeded-cc asneeded.rules; do
        run -0 --separate-stderr man --warnings -M usr/share/man $page
        has ASNEEDED_RULES
        # shellcheck disable=SC2154
        equal "$stderr" ''
    done
    # shellcheck disable=SC2016
    run -0 bash -c '. usr/share/bash-completion/completions/asneeded
        try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _asneeded; echo "${COMPREPLY[*]}"; }
        try asneeded sn; try asneeded check --sy; try asneeded tree --format d'
    equal "${lines[*]}" 'snapshot --sysroot dot'
    # shellcheck disable=SC2016
    run -0 timeout 60 zsh -fc 'zmodload zsh/zpty; zpty z zsh -fi
        zpty -w z "fpath+=usr/share/zsh/site-functions; autoload compinit; compinit -uD; asneeded() { echo got:\$*: }"
        zpty -w z $'"'asneeded ch\\t--sy\\tx'"'; zpty -r z seen "*got:c*:*"; echo $seen'
    has 'got:check --sysroot=x:'
    make -s -C "$ROOT" uninstall PREFIX="$PWD/usr"
    equal "$(find usr ! -type d)" ''
}

@test "asneeded builds with itself, and passes its own rules" {
    ASNEEDED_CC=clang make -s -C "$ROOT" BUILD="$PWD/self" CC="$BUILD/bin/asneeded-cc" CFLAGS=-O0 STATIC=no \
        LDLIBS="-lz -lm $LATE"
    equal "$(needed self/bin/asneeded)" 'libelf.so.1 libpcre2-8.so.0 libjson-c.so.5 libc.so.6'
    run -0 self/bin/asneeded check --rules "$ROOT/asneeded.rules" self/bin "$BUILD/bin"
    has '2 files checked'
}

@test "a build's own libelf on LD_LIBRARY_PATH does not stop the wrapper, where make found the archives" {
    ordinary
    library foreign/libelf.so.1 'int unfinished;'
    build() { make -s -C "$ROOT" BUILD="$PWD/own" CFLAGS=-O0 "$@"; }
    link() { LD_LIBRARY_PATH=foreign own/bin/asneeded clang "${ORDINARY[@]}" "$LATE" -o out; }
    # This pkg-config names a library that has no archive, so make falls back to shared ones.
    # shellcheck disable=SC2016
    script pkg-config '[[ $1 != --static ]] || echo -lnowhere; exec /usr/bin/pkg-config "$@"'
    build PKG_CONFIG="$PWD/pkg-config"
    run -127 link
    has 'undefined symbol: elf'
    rm own/bin/asneeded
    run -2 build PKG_CONFIG="$PWD/pkg-config" STATIC=yes
    has -lnowhere
    build
    link
    lacks out libidle
    equal "$(./out)" used
}
