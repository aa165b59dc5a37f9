#!/usr/bin/env bats
# A staged tree is judged as it will be once installed. The judge is a real installation into a
# small root, run under qemu-user, which takes every absolute path for one inside that root.
# shellcheck disable=SC2016
# bats file_tags=tools
load ../helpers
load ../findings

setup() {
    isolate "$BATS_TEST_TMPDIR"
    LIB=lib/x86_64-linux-gnu
    mkdir -p root/{etc/ld.so.conf.d,lib64,usr/$LIB}
    ln -s usr/lib root/lib
    cp /$LIB/libc.so.6 root/$LIB
    cp /lib64/ld-linux-x86-64.so.2 root/lib64
    echo 'include /etc/ld.so.conf.d/*.conf' >root/etc/ld.so.conf
    echo '/usr/local/lib # a comment' >root/etc/ld.so.conf.d/libc.conf
    library built/libx.so.1 "$(says x built)"
}

app() { program stage/usr/bin/app "$(calls x)" built/libx.so.1 "$@"; }

installed_app() {
    rm -rf installed
    cp -a root installed
    tar -C stage -c . | tar -C installed -x --keep-directory-symlink
    /sbin/ldconfig -r installed
    qemu-x86_64 -L "$PWD/installed" installed/usr/bin/app 2>/dev/null || echo nothing
}

# loads FILE|nothing: a copy of libx prints the name of its file.
loads() {
    equal "$(installed_app)" "$1"
    if [[ $1 == nothing ]]; then
        equal "$(findings --sysroot root --destdir stage)" missing:libx.so.1
    else
        equal "$(findings --sysroot root --destdir stage)" ''
        run -0 asneeded tree --sysroot root --destdir stage --format json stage/usr/bin/app
        [[ $(jq -r '.files[0].libraries[0].path' <<<"$output") -ef $1 ]] || fail "not $1" "$output"
    fi
}

copy() { library "$1" "$(says x "$1")"; }

@test "a staged library hides the machine's, under either name of a merged /usr" {
    app
    loads nothing
    copy "root/usr/$LIB/libx.so.1"
    /sbin/ldconfig -r root
    loads "root/usr/$LIB/libx.so.1"
    for dir in $LIB usr/$LIB; do
        copy "stage/$dir/libx.so.1"
        loads "stage/$dir/libx.so.1"
        rm "stage/$dir/libx.so.1"
    done
}

@test "a staged library is in the cache if ld.so.conf, staged or not, names its directory" {
    app
    copy stage/opt/x/libx.so.1
    loads nothing
    mkdir -p stage/etc/ld.so.conf.d
    printf '  /opt/x \n' >stage/etc/ld.so.conf.d/x.conf
    loads stage/opt/x/libx.so.1
    copy stage/usr/local/lib/libx.so.1
    loads stage/usr/local/lib/libx.so.1
    equal "$(findings --sysroot root --destdir stage --no-ld-cache)" missing:libx.so.1
}

@test "run paths and symlinks lead from the stage to the machine, and back" {
    app '-Wl,-rpath,$ORIGIN/../private'
    copy root/usr/private/libx.so.1
    run -0 asneeded tree --sysroot root --destdir stage stage/usr/bin/app
    has "$PWD/root/usr/private/libx.so.1"
    app -Wl,-rpath,/opt/current
    mkdir -p root/opt
    ln -s x-1 root/opt/current
    loads nothing
    copy stage/opt/x-1/libx.so.1
    loads stage/opt/x-1/libx.so.1
}

@test "on this machine, check, why and cost see the stage, and rules see the installed path" {
    copy stage/opt/x/real/libx.so.1
    mkdir stage/opt/x/lib
    ln -s /opt/x/real/libx.so.1 stage/opt/x/lib
    app -Wl,-rpath,/opt/x/lib
    equal "$(findings stage)" missing:libx.so.1
    equal "$(findings --destdir stage --rule 'include glibc' --rule 'within /opt/x')" ''
    equal "$(findings --destdir stage --rule 'include glibc' --rule 'within /opt/y')" outside:libx.so.1
    equal "$(findings --destdir stage --rule '[/usr/bin/app]' --rule 'deny libx')" denied:libx.so.1
    run -0 asneeded why --destdir stage stage/usr/bin/app libx
    has stage/opt/x/lib/libx.so.1 'uses x'
    run -0 asneeded cost --destdir stage stage/usr/bin/app
    has libx.so.1
    has_no 'not found'
}

@test "a staged symlink to the machine's library does not make that one of the package's files" {
    mkdir -p stage/usr/lib
    ln -s "/$LIB/libz.so.1" stage/usr/lib/libz.so
    copy stage/usr/lib/libx.so.1
    run -0 asneeded check --destdir stage
    has '1 file checked'
}

@test "a destdir must be a directory that does not hold the root" {
    run -2 asneeded check --destdir absent
    has 'absent is not a directory'
    run -2 asneeded check --destdir / /bin/true
    has 'cannot be overlaid on /'
    run -2 asneeded trim --destdir root root
    has 'unknown option "--destdir"'
}
