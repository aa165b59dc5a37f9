#!/usr/bin/env bats
load ../helpers
load ../manual

setup() {
    isolate "$BATS_TEST_TMPDIR"
    PATH=${PATH#*:}
}

@test "make install from a clone gives a tree that can be moved" {
    git -C "$ROOT" rev-parse HEAD || skip 'this is not a git checkout'
    git clone -q "file://$ROOT" clone
    make -s -C clone install CFLAGS=-O0 PREFIX="$PWD/usr"
    rm -rf clone
    readme_works "$PWD/usr/bin"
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
        LDLIBS="-lz -lm $AS_NEEDED"
    equal "$(needed self/bin/asneeded)" 'libelf.so.1 libpcre2-8.so.0 libjson-c.so.5 libc.so.6'
    run -0 self/bin/asneeded check --rules "$ROOT/asneeded.rules" self/bin "$BUILD/bin"
    has '2 files checked'
}

@test "a build's own libelf on LD_LIBRARY_PATH does not stop the wrapper, where make found the archives" {
    ordinary
    library foreign/libelf.so.1 'int unfinished;'
    build() { make -s -C "$ROOT" BUILD="$PWD/own" CFLAGS=-O0 "$@"; }
    link() { LD_LIBRARY_PATH=foreign own/bin/asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out; }
    # This pkg-config names a library that has no archive, so make falls back to shared ones.
    # shellcheck disable=SC2016
    script pkg-config '[[ $1 != --static ]] || echo -lnowhere; exec /usr/bin/pkg-config "$@"'
    run -0 build PKG_CONFIG="$PWD/pkg-config"
    has 'linked with the shared libelf' 'cannot find -lnowhere'
    run -127 link
    has 'undefined symbol: elf'
    rm own/bin/asneeded
    run -2 build PKG_CONFIG="$PWD/pkg-config" STATIC=yes
    has -lnowhere
    run -0 build
    has_no shared
    link
    lacks out libidle
    equal "$(./out)" used
}

@test "make install expands a tilde that the shell has left, as dash does" {
    HOME=$PWD/home make -s -C "$ROOT" install BUILD="$BUILD" 'PREFIX=~/my tools'
    'home/my tools/bin/asneeded' --version
    [[ ! -e $ROOT/\~ ]]
}

@test "make names the dependency that is missing, also one that libelf requires" {
    local check=(env "PKG_CONFIG_LIBDIR=$PWD/found" PKG_CONFIG_PATH= make -s -C "$ROOT" libraries)
    mkdir found
    local package
    for package in libelf libpcre2-8 json-c; do
        printf 'Name: x\nDescription: x\nVersion: 1\n' >"found/$package.pc"
    done
    "${check[@]}"
    echo 'Requires.private: libneedle' >>found/libelf.pc
    run -2 "${check[@]}"
    has libneedle
    run -2 "${check[@]}" PKG_CONFIG=no-pkg-config
    has 'needs no-pkg-config, which is not installed'
    run -2 "${check[@]}" CC=no-cc
    has 'there is no no-cc'
}

@test "compile_commands.json has a command that compiles each source file" {
    mkdir 'a "tree"'
    cp -r "$ROOT"/{Makefile,wrapper,rules,scripts} 'a "tree"'
    make -s -C 'a "tree"' compile_commands.json
    local commands='a "tree"/compile_commands.json'
    equal "$(jq -r '.[].file' "$commands" | sort)" "$(cd "$ROOT" && printf '%s\n' wrapper/main.c wrapper/*/*.c | sort)"
    (cd "$(jq -r '.[0].directory' "$commands")" && eval "$(jq -r '.[] | select(.file == "wrapper/commands/help.c").command' compile_commands.json)")
    ls 'a "tree"/help.o'
}
