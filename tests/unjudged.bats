#!/usr/bin/env bats
# Silence from check means that every rule was applied to everything that it covers.
load helpers
load findings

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

@test "Mach-O files and package archives are counted as not judged, and are errors if named" {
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
    has 'pkg.deb is a package archive' 'mac.o is a Mach-O file'
}

@test "the closing count counts the files that one damaged library stops" {
    library libcut.so 'int x;'
    for n in 1 2 3; do program "tree/app$n" 'int main(void) {}' -lcut "-Wl,-rpath,$PWD"; done
    truncate -s 700 libcut.so
    run -2 asneeded check tree
    has '0 files checked' '3 could not be judged'
}

@test "a run path entry that is empty, relative or a directory of stubs is a warning" {
    # shellcheck disable=SC2016
    for entry in '$ORIGIN/../lib' '${ORIGIN}' /opt/stubs/lib; do
        program app 'int main(void) {}' "-Wl,-rpath,$entry"
        equal "$(findings app)" ''
    done
    # shellcheck disable=SC2016
    for entry in /opt: lib . '$LIB' '$ORIGINAL' /cuda/lib64/stubs/ '$ORIGIN/stubs'; do
        program app 'int main(void) {}' "-Wl,-rpath,$entry"
        equal "$entry $(of_findings '"\(.fault):\(.severity)"' app)" "$entry unsafe-rpath:warning"
    done
    run -1 asneeded check --rule 'forbid unsafe-rpath' app
    equal "$(findings --rule 'tolerate unsafe-rpath' app)" ''
}

@test "a library that is found from one working directory only is missing from all" {
    library lib/libx.so "$(says x)"
    program by-run-path "$(calls x)" -Llib -lx -Wl,-rpath,lib
    library lib/liby.so "$(says x)" -Wl,-soname,lib/liby.so
    program by-name "$(calls x)" lib/liby.so
    for app in "$PWD/by-run-path" "$PWD/by-name"; do
        equal "$("$app")" x
        run -127 env -C lib "$app"
        run -1 asneeded check "$app"
        here=$output
        run -1 env -C lib asneeded check "$app"
        equal "$output" "$here"
    done
}

# libmid needs hid/liblow, which needs hid/libcuda.
hidden_cuda() {
    library hid/libcuda.so "$(says cuda)"
    library hid/liblow.so 'void cuda(void); void low(void) { cuda(); }' -Lhid -lcuda
    library libmid.so 'void low(void); void mid(void) { low(); }' -Lhid -llow
    object main.o "$(calls mid)"
    rules 'deny libcuda*'
}

@test "check warns that deny cannot see behind a missing library, unless that fails the file" {
    hidden_cuda
    equal "$(findings libmid.so)" missing:liblow.so
    for rule in 'tolerate missing' 'system liblow'; do
        run -0 asneeded check --rule "$rule" libmid.so
        has 'warning: libmid.so needs liblow.so, which is not found, so "deny" cannot see'
        equal "$(findings --rule "$rule" --rule 'allow liblow' libmid.so)" ''
        equal "$(findings --rules /dev/null --rule "$rule" libmid.so)" ''
    done
    equal "$(findings --library-path hid libmid.so)" denied:libcuda.so
}

@test "at a link, deny looks in the output's run path, and warns of what it cannot find or read" {
    hidden_cuda
    run -1 asneeded clang main.o -L. -lmid "-Wl,-rpath,$PWD/hid" -o out
    has 'out -> libmid.so -> liblow.so -> libcuda.so'
    run -0 asneeded clang -shared main.o -L. -lmid -o out
    has warning 'liblow.so, which is not found'
    echo text >hid/liblow.so
    patchelf --set-rpath "$PWD/hid" libmid.so
    run -0 asneeded clang -shared main.o -L. -lmid -o out
    has warning 'liblow.so, which cannot be read' 'hid/liblow.so is not an ELF file'
    rules
    run -0 asneeded clang -shared main.o -L. -lmid -o out
    equal "$output" ''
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

@test "two MPI implementations are a conflict, and why says where the calls go" {
    library libmpi.so.40 "$(says MPI_Init openmpi)"
    library libmpich.so.12 "$(says MPI_Init mpich)"
    library libsolver.so 'void MPI_Init(void); void solve(void) { MPI_Init(); }' libmpich.so.12 "-Wl,-rpath,$PWD"
    program app "$(calls solve)" libmpi.so.40 -lsolver "-Wl,-rpath,$PWD"
    rules 'forbid conflict'
    equal "$(./app) $(findings app)" 'openmpi conflict:libmpich.so.12'
    run -0 asneeded why app libmpich
    has 'libsolver.so needs it, but gets MPI_Init from libmpi.so.40'
    has_no 'nothing uses it'
    run -0 asneeded why --format json app libmpich
    equal "$(jq -c '.libraries[0].diverted' <<<"$output")" '[{"name":"libsolver.so","symbols":["MPI_Init"],"provider":"libmpi.so.40"}]'
    program app "$(calls solve)" -lsolver "-Wl,-rpath,$PWD"
    equal "$(./app) $(findings app)" 'mpich '
    run -0 asneeded why app libmpich
    has_no 'but gets'
}

@test "two OpenMP runtimes are a conflict, unless one is a symlink to the other" {
    library libgomp.so.1 'int x;'
    library libomp.so 'int x;'
    library libgomp-plugin-nvptx.so.1 'int x;'
    program app 'int main(void) {}' ./libomp.so ./libgomp.so.1 ./libgomp-plugin-nvptx.so.1 "-Wl,-rpath,$PWD"
    rules 'forbid conflict'
    equal "$(findings app)" conflict:libgomp.so.1
    ln -sf libomp.so libgomp.so.1
    equal "$(findings app)" ''
}
