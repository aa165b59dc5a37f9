#!/usr/bin/env bats
# Files that belong on another machine.
load ../helpers
load ../findings

# bats test_tags=tools
@test "a file for another processor is counted as not judged, but for what it shows by itself" {
    library tree/libnative.so 'int x;'
    export COMPILER=aarch64-linux-gnu-gcc
    library built/libgone.so "$(says gone)"
    program tree/cross "$(calls gone)" -Lbuilt -lgone
    run -0 asneeded check tree
    has '1 file checked: 0 errors' '1 not judged, being for another machine (see --sysroot): tree/cross'
    equal "$(asneeded check --format json tree | jq -r '.not_judged[]')" tree/cross
    equal "$(findings --rule 'deny libgone' tree)" denied:libgone.so
    run -1 asneeded check --rule 'forbid unmatched' tree/cross
    has 'only files for another machine' --sysroot
    equal "$(findings --sysroot /usr/aarch64-linux-gnu tree/cross)" missing:libgone.so
    equal "$(findings --rule 'include glibc' tree/cross)" missing:libgone.so
}

@test "a directory with a loader of its own gets a hint about --sysroot, which finds the fault" {
    mkdir -p root/{lib64,bin,lib/x86_64-linux-gnu}
    cp /lib64/ld-linux-x86-64.so.2 root/lib64
    cp /lib/x86_64-linux-gnu/libc.so.6 root/lib/x86_64-linux-gnu
    program root/bin/app 'int main(void) {}' -lz
    run -0 asneeded check root
    has 'note: root has a loader of its own' '--sysroot root'
    run -1 asneeded check --sysroot root root
    has 'needs libz.so.1'
    has_no 'loader of its own'
    run -0 asneeded check root/bin root/lib64 .
    has_no 'loader of its own'

    tar -C root -cf root.tar .
    run -0 asneeded check root.tar
    has 'root.tar has a loader of its own' 'an empty directory as --sysroot'
    mkdir empty
    equal "$(findings --sysroot empty root.tar)" missing:libz.so.1
}
