#!/usr/bin/env bats
# `check` of a .deb beside dpkg-shlibdeps and the real loader.
load ../helpers

@test "check finds the missing library and the glibc version that dpkg-shlibdeps finds" {
    library libgone.so.1 "$(says gone)"
    program broken/usr/bin/app "$(calls gone)" libgone.so.1
    program whole/usr/bin/app 'int main(void) {}'
    for name in broken whole; do
        mkdir $name/DEBIAN
        printf '%s\n' "Package: $name" 'Version: 1' 'Architecture: all' 'Maintainer: none' 'Description: none' >$name/DEBIAN/control
        dpkg-deb -b $name $name.deb
    done
    run -0 "$ROOT/tests/tools/against_packagers.py" broken.deb whole.deb
    has 'broken.deb: 1 files, 1 errors; dpkg-shlibdeps has 1 complaints' \
        'whole.deb: 1 files, 0 errors; dpkg-shlibdeps has 1 complaints'
}
