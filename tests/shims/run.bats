#!/usr/bin/env bats
# The rules that run is given, and builds that get past its shims.
# shellcheck disable=SC2016
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
    mkdir sub
    export LINK="clang $PWD/main.o -L$PWD -lused -o app"
}

@test "--rule and --rules hold in every directory, for run and for env" {
    echo 'deny libused' >mine.rules
    echo 'allow libused' >more.rules
    asneeded run sh -c 'cd sub && $LINK'
    run -1 asneeded run --rule 'deny libused' sh -c 'cd sub && $LINK'
    has '[denied, --rule:1]'
    run -1 asneeded run --rules mine.rules sh -c 'cd sub && $LINK'
    run -1 asneeded run --rule 'include mine.rules' sh -c 'cd sub && $LINK'
    run -1 asneeded run --rules <(cat mine.rules) sh -c 'cd sub && $LINK'
    run -1 sh -c 'eval "$(asneeded env --rules mine.rules)" && cd sub && $LINK'
    asneeded run --rules mine.rules --rules more.rules sh -c 'cd sub && $LINK'
    asneeded run --rules mine.rules --rule 'allow libused' sh -c 'cd sub && $LINK'
}

@test "--rule adds to the usual file and to an outer run, and --rules replaces both" {
    rules 'warn deny libused'
    run -0 asneeded run --rule 'warn max-version GLIBC_2.1' asneeded run --rule 'warn require libz' sh -c '$LINK'
    has '[denied' '[too-new' '[required'
    run -0 asneeded run --rule 'deny libused' asneeded run --rules /dev/null sh -c '$LINK'
    equal "$output" ''
    run -1 asneeded run --rule 'deny libc' asneeded check --library-path . app
    has '[denied, --rule:1]'
}

@test "a mistake in those rules is an error before the command starts" {
    run -2 asneeded run --rule 'denny libused' touch ran
    has '--rule:1:1' denny
    run -2 asneeded run --rules absent.rules touch ran
    has absent.rules
    run -2 asneeded env --rule 'strip foriegn'
    has_no export
    [[ ! -e ran ]]
}

@test "shims that are removed during the build fail it if a rule could have, and are a warning otherwise" {
    for remove in 'rm -r "$XDG_CACHE_HOME"' 'find "$XDG_CACHE_HOME" -type l -delete'; do
        run -0 asneeded run sh -c "$remove"' && $LINK'
        has 'warning: the shims in'
        run -2 asneeded run --rule 'deny libused' sh -c "$remove"' && $LINK && asneeded run true'
        has 'error: the shims in' --dir
    done
}

# bats test_tags=tools
@test "a build that links with no link reaching the wrapper gets a warning, as scons does" {
    calls >sub/main.c
    echo 'Environment().Program("prog", "main.c")' >sub/SConstruct
    run -0 asneeded run scons -QC sub
    has 'warning: sub/prog is new, but no link went through asneeded'
    run -0 asneeded run scons -QC sub
    has_no asneeded
    rm sub/prog
    echo 'import os; Environment(ENV=os.environ).Program("prog", "main.c")' >sub/SConstruct
    run -2 asneeded run --rule 'deny libc' scons -QC sub
    has '[denied'
    has_no 'is new'
}

@test "a command that links through the wrapper, installs or links nothing gets no warning" {
    for command in '$LINK' 'install -D app stage/bin/app' 'echo >script && chmod +x script'; do
        run -0 asneeded run sh -c "$command"
        equal "$output" ''
    done
    equal "$(ls -A "$TMPDIR")" ''
}

@test "run passes on signals, dies as its command did, and leaves a daemon alone" {
    asneeded run sh -c 'trap "echo >stopped; exit 9" TERM; echo >started; while :; do sleep 0.05; done' 3>&- &
    wait_for started
    kill $!
    wait $! || equal $? 9
    [[ -s stopped ]]
    run python3 -c 'import subprocess; print(subprocess.call(["asneeded", "run", "sh", "-c", "(sleep 1; echo >late) >/dev/null 2>&1 & kill -USR1 $$"]))'
    equal "$output" -10
    wait_for late
}

@test "a compiler that is given by path builds where the home and temporary directories have a space" {
    script tools/gcc 'exec /usr/bin/clang "$@"'
    calls >app.c
    mkdir 'my home' 'my tmp'
    export CC=$PWD/tools/gcc HOME="$PWD/my home"
    run -2 env -u XDG_CACHE_HOME asneeded run --rule 'deny libc' make app
    has '[denied'
    env -u XDG_CACHE_HOME TMPDIR="$PWD/my tmp" asneeded run make app
    ./app
    run -2 asneeded run --dir 'my home' true
    has 'a shell would misread'
}

# bats test_tags=tools
@test "ccache hands its prefix command the real compiler, and the compile is still repaired" {
    script remote "echo \"\$1\" >'$PWD/sent'; exec \"\$@\""
    mkdir masquerade
    ln -s /usr/bin/ccache masquerade/gcc
    calls >main.c
    export CCACHE_PREFIX=$PWD/remote CCACHE_DIR=$PWD/ccache CCACHE_RECACHE=1
    ccache gcc -c main.c
    mv sent plain
    for way in 'asneeded run sh -c "ccache gcc $line"' 'asneeded run asneeded ccache gcc $line' \
        'asneeded run asneeded ccache /usr/bin/gcc $line' \
        'CC="/usr/bin/ccache /usr/bin/gcc" asneeded run sh -c "\$CC $line"' \
        'PATH=$PWD/masquerade:$PATH asneeded run gcc $line'; do
        line='-flto=thin -c main.c' sh -c "$way"
        cmp plain sent
        rm sent
    done
}

# bats test_tags=tools
@test "ccache notices a new compiler under run, and its own options and other programs are left alone" {
    export CCACHE_DIR=$PWD/ccache CC=$PWD/tools/gcc
    echo 'int main(void) { return VERSION; }' >main.c
    for version in 1 22; do
        script tools/gcc "exec /usr/bin/gcc -DVERSION=$version \"\$@\""
        asneeded run sh -c 'ccache $CC -c main.c'
        gcc main.o
        run -$version ./a.out
    done
    rules 'deny libc'
    run -0 asneeded run ccache -o max_size=1G
    equal "$output" ''
    script tools/rustc 'exec /usr/bin/gcc main.o'
    run -1 asneeded run ccache tools/rustc
    has '[denied'
}
