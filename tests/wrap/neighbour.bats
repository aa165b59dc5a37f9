#!/usr/bin/env bats
# The wrapper among other users, other programs and signals.
# shellcheck disable=SC2016
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
}

teardown() { [[ ! ${SHARED:-} ]] || rm -r "$SHARED"; }

# Other users cannot enter the test's own directory.
share() {
    ((EUID == 0)) || skip 'only root can act as two users'
    SHARED=$(mktemp -d -p /tmp)
    chmod 1777 "$SHARED"
    cp "$BUILD/bin/asneeded" "$SHARED"
    cd "$SHARED" || return
}
as() {
    setpriv --reuid "$1" --regid "$1" --clear-groups \
        env -i PATH=/usr/bin TMPDIR="$SHARED" ASAN_OPTIONS=verify_asan_link_order=0 "${@:2}"
}

@test "under fakeroot, two users without a home have shims of their own" {
    share
    for user in 65533 65534; do
        shim=$(as $user fakeroot ./asneeded run sh -c 'command -v gcc')
        equal "$(stat -c %u "$shim")" $user
    done
}

@test "a directory that another user has prepared is not used for shims, also under fakeroot" {
    share
    as 65533 sh -c 'umask 0; mkdir -p cache/asneeded/shims; mkdir -m 755 asneeded-65534'
    run -2 as 65534 XDG_CACHE_HOME="$PWD/cache" fakeroot ./asneeded run true
    has 'asneeded-65534 is yours alone' --dir
    equal "$(ls cache/asneeded/shims)" ''
    dir=$(dirname "$(as 65534 ./asneeded run --dir . sh -c 'command -v gcc')")
    chown 65533 "$dir"
    run -2 as 65534 ./asneeded run --dir . true
    has "another user could have prepared $dir"
}

@test "an answer in the cache that is another user's is asked for again" {
    ((EUID == 0)) || skip 'only root can give a file away'
    calls >main.c
    script bin/cc "echo >>'$PWD/links'; exec gcc \"\$@\""
    asneeded bin/cc -flto -c main.c
    asneeded bin/cc -flto -c main.c
    equal "$(links)" 3
    chown -h 65534 "$XDG_CACHE_HOME"/asneeded/answers/*
    asneeded bin/cc -flto -c main.c
    equal "$(links)" 2
}

@test "a question ends with the compiler, not with a server that it leaves" {
    calls >main.c
    script bin/cc '[[ -e server ]] || { sleep 60 3>&- & echo $! >server; }; exec clang "$@"'
    timeout 30 asneeded bin/cc -flto=4 -c main.c >/dev/null 2>&1
    kill "$(<server)"
}

@test "a link that fails under -v changes no later link" {
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    mv out first
    object bad.o "$(calls absent)"
    run -1 asneeded clang -v bad.o "${ORDINARY[@]:1}" "$AS_NEEDED" -o out
    ASNEEDED_LOG=log asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    equal "$(jq -r .way log)" hoist
    cmp first out
}

@test "a compiler that fails one question is not taken for unknown ever after" {
    calls >main.c
    script bin/cc '[[ $* != *-dM* || -e failed ]] || { touch failed; exit 1; }; exec clang "$@"'
    run -1 asneeded bin/cc -flto=4 -c main.c
    asneeded bin/cc -flto=4 -c main.c
}

@test "under a finite ulimit -x, loops still end and a link is still judged once" {
    ulimit -x 1024
    script bin/cc 'exec asneeded-cc "$@"'
    run -126 env PATH="$PWD/bin:$PATH" timeout 20 asneeded-cc -v
    has 'leads back to asneeded'
    rules 'warn deny libused'
    run -0 asneeded clang "-B$BUILD/libexec/asneeded" "${ORDINARY[@]}" -o out
    equal "$(grep -c warning <<<"$output")" 1
}

# stop FILE COMMAND...: sends SIGTERM once FILE is there, and expects death by it.
stop() {
    env --default-signal "${@:2}" 2>/dev/null 3>&- &
    wait_for "$1"
    local sent=$SECONDS status=0
    kill -TERM $!
    wait $! || status=$?
    equal "$(kill -l $status)" TERM
    ((SECONDS - sent < 20))
}

@test "an interrupted gcc gets the time to remove its temporary files, and a deaf linker is killed" {
    rules 'deny libcuda'
    for deaf in '' 'trap "" TERM;'; do
        rm -f pid
        spy_on_linkers "$deaf echo \$\$ >pid; exec sleep 60"
        stop pid asneeded gcc -Bspy "${ORDINARY[@]}" -o out
        run ! kill -0 "$(<pid)"
        equal "$(ls -A "$TMPDIR")" ''
    done
}

@test "SIGTERM is heard while a question or the stubs keep the compiler busy after a link" {
    script bin/cc '[[ $* != *$SLOW* ]] || { echo $$ >pid; exec sleep 60; }; exec clang "$@"'
    rules 'defer libused' 'deny libcuda'
    for SLOW in '-###' resolver.c; do
        export SLOW
        rm -f pid
        stop pid asneeded bin/cc "${ORDINARY[@]}" -o out
        equal "$(find . -name out -o -name '.asneeded*')" ''
    done
}
