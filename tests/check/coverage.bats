#!/usr/bin/env bats
# `check` says what it has not judged, and which rules had nothing to judge.
load ../helpers
load ../findings

@test "a check that judged no file says so, and fails under forbid unmatched" {
    mkdir tree
    echo text >tree/readme
    run -0 asneeded check tree
    has 'warning: tree holds no program or shared library'
    run -1 asneeded check --rule 'forbid unmatched' tree
    equal "$(findings --rule 'tolerate unmatched' tree)" ''
    library tree/libx.so 'int x;'
    equal "$(findings --rule 'forbid unmatched' tree)" ''
}

@test "under forbid unmatched, a section that matches no file is an error at its heading" {
    library tree/mca_new.so 'int x;'
    program tree/static 'int main(void) {}' -static
    rules '[mca_new]' 'deny libz' '[static]' 'deny libz' '[mca_nwe]' 'deny libz' '[optional]' 'tolerate unmatched'
    equal "$(findings tree)" ''
    run -1 asneeded check --rules asneeded.rules --rule 'forbid unmatched' tree
    has 'no file that [mca_nwe] matches [unmatched, asneeded.rules:5]' '1 error'
}

# bats test_tags=tools
@test "Mach-O files and package archives in a directory are counted as not judged" {
    library tree/libx.so 'int x;'
    clang --target=arm64-apple-macos11 -c -x c - -o tree/mac.o <<<'int x;'
    llvm-lipo-14 -create tree/mac.o -output tree/universal
    printf '\xca\xfe\xba\xbe\0\0\0\x41' >tree/Main.class
    tar -cjf tree/pkg-1.0.tar.bz2 tree/libx.so
    echo 2.0 >debian-binary
    ar rcS tree/pkg.deb debian-binary
    run -0 asneeded check tree
    has '1 file checked' '4 not judged'
    run -0 asneeded check --format json tree
    equal "$(jq -r '.not_judged[]' <<<"$output" | xargs)" 'tree/mac.o tree/pkg-1.0.tar.bz2 tree/pkg.deb tree/universal'
    run -2 asneeded check tree/pkg.deb tree/mac.o
    has 'pkg.deb is damaged' 'mac.o is a Mach-O file'
}

@test "the closing count counts the files that one damaged library stops" {
    library libcut.so 'int x;'
    for n in 1 2 3; do program "tree/app$n" 'int main(void) {}' -lcut "-Wl,-rpath,$PWD"; done
    truncate -s 700 libcut.so
    run -2 asneeded check tree
    has '0 files checked' '3 could not be judged'
}

@test "an error is not shown as one more file under a warning in the same words" {
    library libloose.so 'void helper(void); void loose(void) { helper(); }'
    library libgone.so 'int x;'
    library tree/lib/liba.so 'int a;' -lloose -lgone "-Wl,-rpath,$PWD"
    library tree/lib/libb.so 'int b;' -lloose "-Wl,-rpath,$PWD"
    rm libgone.so
    run -1 asneeded check --rule 'forbid undefined' --rule 'system libgone' tree
    has 'warning: tree/lib/liba.so loads libloose.so' 'error: tree/lib/libb.so loads libloose.so'
}
