#!/usr/bin/env bats
# asneeded snapshot.
load ../helpers
load ../findings

@test "a snapshot holds a library across versions, and fails on a new file" {
    release() {
        rm -rf tree
        library "tree/lib/libbfd-$1.so" 'int x;'
        library "tree/lib/libmpi.so.$2" 'int x;' -Wl,-soname,libmpi.so.40 "tree/lib/libbfd-$1.so" "${@:3}"
    }
    release 2.40 40.1.5
    asneeded snapshot tree >asneeded.rules
    release 2.41 40.1.6
    equal "$(findings --library-path tree/lib tree)" ''
    release 2.41 40.1.6 -lz
    equal "$(findings --library-path tree/lib tree)" unlisted:libz.so.1
    release 2.40 40.1.5
    library tree/lib/mca_new.so 'int x;'
    equal "$(of_findings .file --library-path tree/lib tree)" tree/lib/mca_new.so
}

@test "a snapshot fails no link of a file that is not installed, and still holds those that are" {
    ordinary
    asneeded clang "${ORDINARY[@]}" -o app
    install -D app tree/app
    asneeded snapshot tree >asneeded.rules
    run -0 asneeded clang "${ORDINARY[@]}" -o selftest
    equal "$output$(./selftest)" used
    equal "$(of_findings '"\(.file):\(.fault)"' app selftest)" selftest:uncovered
    run -1 asneeded clang "${ORDINARY[@]}" -lz -o app
    has 'needs libz.so.1 [unlisted'
}

@test "a tree passes its own snapshot, though one file's path ends as another's does" {
    program system/bin/tool 'int main(void) {}' -lz
    program env/bin/tool 'int main(void) {}'
    library lib/liba.so.1 'int x;' -lz
    library lib/lib/liba.so.2 'int x;'
    asneeded snapshot system/bin env lib >asneeded.rules
    equal "$(findings system/bin env lib)" ''
    patchelf --add-needed libm.so.6 system/bin/tool
    equal "$(findings system/bin env lib)" unlisted:libm.so.6
}

@test "a snapshot keeps two versions side by side apart, and an old snapshot still holds" {
    library tree/libssl.so.1.1 'int x;' -lz
    library tree/libssl.so.3 'int x;'
    library tree/libui-2.0.so 'int x;'
    library tree/libui-2.0-gtk.so 'int x;' -lm
    asneeded snapshot tree >asneeded.rules
    printf '%s\n' '[*/libssl.so.3]' 'only libc.so.6' >old.rules
    equal "$(findings tree)$(findings --rules old.rules tree)" ''
    patchelf --add-needed libz.so.1 tree/libssl.so.3
    equal "$(findings tree) $(findings --rules old.rules tree)" 'unlisted:libz.so.1 unlisted:libz.so.1'
}
