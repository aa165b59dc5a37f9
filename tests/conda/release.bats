#!/usr/bin/env bats
# The files that scripts/release builds, with conda-forge's compiler.
load conda
load ../alone
load ../manual

setup_file() {
    type -P micromamba >/dev/null || skip 'micromamba is not on PATH'
    export RELEASE=$BATS_FILE_TMPDIR/release
    XDG_CACHE_HOME='' flock "$BATS_SUITE_TMPDIR/micromamba.lock" "$ROOT/scripts/release" "$RELEASE"
}

setup() {
    isolate "$BATS_TEST_TMPDIR"
    PATH=${PATH#*:}
}

@test "a release has four files, and their checksums" {
    cd "$RELEASE"
    run -0 sha256sum --check SHA256SUMS
    equal "${#lines[@]}" 4
    has .tar.gz: -linux- .deb: .conda:
}

@test "the program of a release works alone, and with glibc 2.17's loader and libraries" {
    local program
    program=$(echo "$RELEASE"/asneeded-*-linux-*)
    equal "$(run_path "$program")" ''
    works_alone "$program"
    install -D "$program" bin/asneeded
    readme_works "$PWD/bin"

    conda_environment "$PWD/old" sysroot_linux-64=2.17
    local lib=$PWD/old/x86_64-conda-linux-gnu/sysroot/lib64
    with_old_glibc() { "$lib/ld-2.17.so" --library-path "$lib" "$@"; }
    run ! with_old_glibc "$BUILD/bin/asneeded" --version
    run -1 with_old_glibc "$program" check --rule 'deny libc' out
    has 'out needs libc.so.6'
}

@test "dpkg installs the .deb, and it wraps a build" {
    mkdir -p root/var/lib/dpkg/{info,updates}
    dpkg-query --status libc6 | grep -E '^(Package|Status|Version|Architecture|Maintainer):' >root/var/lib/dpkg/status
    fakeroot dpkg --root="$PWD/root" --log=/dev/null --install "$RELEASE"/*.deb
    dpkg-query --admindir=root/var/lib/dpkg --status asneeded | grep -x 'Status: install ok installed'
    works_alone "$PWD/root/usr/bin/asneeded"
    readme_works "$PWD/root/usr/bin"
}

@test "micromamba installs the conda package, and it wraps a build" {
    micromamba create -y -q -p "$PWD/env" --offline "$RELEASE"/*.conda
    works_alone "$PWD/env/bin/asneeded"
    readme_works "$PWD/env/bin"
}
