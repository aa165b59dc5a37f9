#!/usr/bin/env bats
# asneeded trim.

load ../helpers

HERE="-Wl,-rpath,\$ORIGIN"

# bin/app needs libused.so and libidle.so beside it, and uses the first.
setup() {
    isolate "$BATS_TEST_TMPDIR"
    library bin/libused.so "$(says used)"
    library bin/libidle.so "$(says idle)"
    object main.o "$(calls used)"
    LINE=(main.o -Lbin -lused -lidle "$HERE")
    clang "${LINE[@]}" -o bin/app
    needs bin/app libidle
}

listing() { find bin -mindepth 1 -printf '%f\n' | sort | xargs; }

@test "an unused entry goes, as it does in the wrapper, on every linker" {
    rules 'as-needed always'
    for linker in "${LINKERS[@]}"; do
        clang "${LINE[@]}" -lm -fuse-ld="$linker" -o "bin/$linker"
        asneeded clang "${LINE[@]}" -lm -fuse-ld="$linker" -o "wrapped-$linker"
        run -0 asneeded trim "bin/$linker"
        equal "$output" "bin/$linker: dropped libidle.so, libm.so.6"$'\n1 file checked: 1 trimmed'
        equal "$(needed "bin/$linker")" 'libused.so libc.so.6'
        equal "$(needed "bin/$linker")" "$(needed "wrapped-$linker")"
    done
    rm bin/libidle.so
    run -127 bin/app
    for linker in "${LINKERS[@]}"; do equal "$("bin/$linker")" used; done
}

@test "a dry run lists the same and writes nothing, and a second trim has nothing to do" {
    local before
    before=$(stat -c '%i %z' bin/*)
    run -0 asneeded trim --dry-run bin
    has 'bin/app: would drop libidle.so' '3 files checked: 1 would be trimmed'
    run -0 env ASNEEDED_DRY_RUN=1 asneeded trim --format json bin
    equal "$output" '{"version":1,"dry_run":true,"checked":3,"files":[{"file":"bin/app","dropped":["libidle.so"],"kept":[]}]}'
    equal "$(stat -c '%i %z' bin/*)" "$before"
    asneeded trim bin
    lacks bin/app libidle
    before=$(stat -c '%i %z' bin/*)
    run -0 asneeded trim bin
    equal "$output" '3 files checked: 0 trimmed'
    equal "$(stat -c '%i %z' bin/*)" "$before"
}

@test "keep, pin, require and as-needed never hold an entry" {
    local rule
    for rule in 'keep libidle' 'pin libidle' 'require libidle' 'as-needed never'; do
        rules '[app]' "$rule"
        asneeded trim bin
        needs bin/app libidle
    done
    asneeded trim --rule 'drop libidle' bin
    lacks bin/app libidle
}

@test "a library that registers itself stays, with the reason, until drop names it" {
    library bin/libidle.so 'void used(); __attribute__((constructor)) static void f(void) { used(); }'
    run -0 asneeded trim bin/app
    has 'bin/app: kept libidle.so: ' constructor
    equal "$(bin/app | xargs)" 'used used'
    asneeded trim --rule 'drop libidle' bin/app
    equal "$(bin/app)" used
}

@test "nothing goes that a missing library might need" {
    mv bin/libused.so .
    run -0 asneeded trim bin
    has 'kept libidle.so: ' 'cannot be read'
    needs bin/app libidle
    asneeded trim --library-path . bin
    lacks bin/app libidle
}

@test "a library's unused entry stays if another of the files leans on it" {
    library bin/libused.so "$(says used)" -Lbin -lidle "$HERE"
    program bin/app "$(calls used idle)" -Lbin -lused "$HERE" -fuse-ld=lld -Wl,--unresolved-symbols=ignore-all
    run -0 asneeded trim bin
    has 'bin/libused.so: kept libidle.so: when bin/app is loaded, app imports idle from libidle.so'
    equal "$(bin/app | xargs)" 'used idle'
    asneeded trim bin/libused.so
    run -127 bin/app
}

@test "of two entries that each look needless beside the other, one stays" {
    library bin/libleans.so 'void idle(); void leans(void) { idle(); }'
    library bin/libused.so "$(says used)" -Lbin -lidle "$HERE"
    program bin/app "$(calls used leans)" -Lbin -lused -lleans -lidle "$HERE"
    run -0 asneeded trim --dry-run bin/app
    has 'would drop libidle.so'
    run -0 asneeded trim --dry-run bin
    local foretold=${output//would drop/dropped}
    run -0 asneeded trim bin
    equal "$output" "${foretold/would be /}"
    lacks bin/libused.so libidle
    equal "$(bin/app | xargs)" 'used idle'
}

@test "a library that has just been replaced is still the same library to the files after it" {
    library bin/libbase.so "$(says base)" -Lbin -lidle "$HERE"
    library bin/libused.so 'void base(); void used(void) { base(); }' -Lbin -lbase "$HERE/."
    program bin/sub/app "$(calls used)" -Lbin -lused -lbase "$HERE/.."
    rm bin/app
    asneeded trim bin
    lacks bin/libbase.so libidle
    lacks bin/sub/app libbase
    equal "$(bin/sub/app)" base
}

@test "an entry stays if a plugin among the files leaves that library to its host" {
    library bin/plugin.so 'void idle(); __attribute__((constructor)) static void f(void) { idle(); }'
    program bin/app 'void *dlopen(const char *, int); int main(void) { return !dlopen("plugin.so", 2); }' \
        -Lbin -lidle "$HERE"
    run -0 asneeded trim bin
    has 'bin/plugin.so may be a plugin that imports idle from libidle.so'
    equal "$(bin/app)" idle
    asneeded trim bin/app
    run -1 bin/app
}

# opener FLAGS...: bin/app loads its argument, and calls that one's `run`.
opener() {
    program bin/app '#include <dlfcn.h>
int main(int n, char **args) {
    void *plugin = dlopen(args[1], RTLD_NOW);
    return plugin ? ((int (*)(void))dlsym(plugin, "run"))() : 1;
}' -Lbin "$HERE" "$@"
}

@test "an entry stays if a plugin refers to that library weakly, unless it is a language's runtime" {
    library bin/plugin.so '__attribute__((weak)) void idle(), _Unwind_Resume();
int run(void) { if (idle) idle(); return _Unwind_Resume == run; }'
    opener -lidle -lgcc_s
    needs bin/app libgcc_s
    asneeded trim bin
    lacks bin/app libgcc_s
    equal "$(bin/app bin/plugin.so)" idle
    asneeded trim bin/app
    run -0 bin/app bin/plugin.so
    equal "$output" ''
}

@test "an entry stays if a plugin would get another library's definition without it" {
    library bin/libused.so "$(says used) $(says idle other)"
    library bin/plugin.so 'void idle(); int run(void) { idle(); return 0; }'
    rules 'keep libused'
    opener -lidle -lused
    asneeded trim bin
    equal "$(bin/app bin/plugin.so)" idle
    asneeded trim bin/app
    equal "$(bin/app bin/plugin.so)" other
}

@test "an entry stays if a plugin needs that library, and would find none or another by itself" {
    library bin/plugins/lost.so 'int run(void) { return 0; }' -Lbin -lidle
    opener -lidle
    asneeded trim bin
    bin/app bin/plugins/lost.so
    asneeded trim bin/app
    run -1 bin/app bin/plugins/lost.so

    rm bin/plugins/lost.so
    library elsewhere/libidle.so "$(says idle other)"
    library bin/plugins/astray.so 'void idle(); int run(void) { idle(); return 0; }' -Lbin -lidle \
        "-Wl,-rpath,$PWD/elsewhere"
    opener -lidle
    asneeded trim bin
    equal "$(bin/app bin/plugins/astray.so)" idle
    asneeded trim bin/app
    equal "$(bin/app bin/plugins/astray.so)" other
}

@test "a staged library keeps what its program leans on, whether or not an older one is installed" {
    program stage/bin/app 'double cos(double); void used(); int main(int n, char **argv) { used(); return cos(n) > 1; }' \
        -Lbin -lused "-Wl,-rpath,$PWD/installed" -fuse-ld=lld -Wl,--unresolved-symbols=ignore-all
    for _ in 'not installed' installed; do
        library stage/lib/libused.so.1.0 "$(says used)" -lz -lm -Wl,-soname,libused.so
        ln -sf libused.so.1.0 stage/lib/libused.so
        run -0 asneeded trim stage
        equal "$(LD_LIBRARY_PATH=stage/lib stage/bin/app)" used
        equal "$(needed stage/lib/libused.so)" 'libm.so.6 libc.so.6'
        library installed/libused.so "$(says used old)" -lm
    done
    asneeded trim stage/lib
    run -127 env LD_LIBRARY_PATH=stage/lib stage/bin/app
}

@test "of two staged libraries of one name, each keeps what a program leans on" {
    local stage
    for stage in debug release; do
        library $stage/lib/libused.so "$(says used)" -lm
        program $stage/bin/app 'double cos(double); void used(); int main(int n, char **argv) { used(); return cos(n) > 1; }' \
            -L$stage/lib -lused -fuse-ld=lld -Wl,--unresolved-symbols=ignore-all
    done
    asneeded trim debug release
    for stage in debug release; do equal "$(LD_LIBRARY_PATH=$stage/lib $stage/bin/app)" used; done
}

@test "a staged program keeps what its staged library leans on, though the installed one does not" {
    library installed/libused.so "$(says used old)"
    library stage/libused.so 'void idle(); void used(void) { idle(); }'
    program stage/tool "$(calls used idle)" -Lbin -lused -lidle "$HERE:$PWD/bin"
    clang main.o -Lbin -lused -lidle "-Wl,-rpath,$PWD/installed:$PWD/bin" -o stage/app
    asneeded trim stage
    equal "$(LD_LIBRARY_PATH=stage stage/app)" idle
    asneeded trim stage/app
    run -127 env LD_LIBRARY_PATH=stage stage/app
}

@test "an entry that is there twice goes or stays as one" {
    patchelf --add-needed libidle.so bin/app
    equal "$(needed bin/app)" 'libidle.so libused.so libidle.so libc.so.6'
    library bin/libused.so 'void idle(); void used(void) { idle(); }'
    run -0 asneeded trim bin/app
    equal "$(bin/app)" idle
    has_no dropped
    library bin/libused.so "$(says used)"
    run -0 asneeded trim bin/app
    equal "${lines[0]}" 'bin/app: dropped libidle.so'
    lacks bin/app libidle
}

@test "a file's own rules hold when it is named through a symlink" {
    ln -s app bin/alias
    rules '[app]' 'keep libidle'
    asneeded trim bin/*
    asneeded trim bin/alias
    needs bin/app libidle
    rules '[alias]' 'keep libidle'
    asneeded trim bin/app bin/alias
    needs bin/app libidle
}

@test "a hard link outside the paths keeps the old file, and those inside stay links" {
    ln bin/app cached
    ln bin/app bin/twin
    cp bin/app original
    asneeded trim bin bin/app
    cmp cached original
    lacks bin/app libidle
    [[ bin/app -ef bin/twin ]]
    equal "$(listing)" 'app libidle.so libused.so twin'
}

@test "a named symlink stays one, and a symlink in a tree leads to no edit outside it" {
    mkdir tree
    ln -s ../bin/app tree/link
    run -0 asneeded trim tree
    has 'tree/link leads out of the paths, and is not trimmed'
    needs bin/app libidle
    asneeded trim tree/link
    [[ -L tree/link ]]
    lacks bin/app libidle
}

@test "mode, owner and attributes are kept" {
    ((EUID)) || chown 1234:5678 bin/app
    python3 -c 'import os; os.setxattr("bin/app", "user.origin", b"here")'
    chmod 4551 bin/app
    local before
    before=$(stat -c '%a %u %g' bin/app)
    asneeded trim bin
    lacks bin/app libidle
    equal "$(stat -c '%a %u %g' bin/app)" "$before"
    equal "$(python3 -c 'import os; print(os.getxattr("bin/app", "user.origin").decode())')" here
}

@test "a signal at any step leaves the file old or new, and only SIGKILL leaves a copy" {
    cp bin/app old
    asneeded trim bin
    cp bin/app new
    run ! cmp -s old new
    local call signal
    for signal in TERM KILL; do
        for call in write pwrite64 fchmod fsync rename; do
            cp old bin/app
            run ! traced -o trace -e "inject=/^$call:signal=$signal:when=1" asneeded trim bin
            grep -q "killed by SIG$signal" trace
            cmp -s bin/app old || cmp bin/app new
            [[ $signal == KILL ]] || equal "$(listing)" 'app libidle.so libused.so'
        done
    done
}

@test "a file that cannot be written is an error, stays as it was, and leaves no copy" {
    cp bin/app old
    run -2 bash -c 'ulimit -f 4; asneeded trim bin'
    has 'bin/app is not trimmed: it cannot be copied: File too large' '0 trimmed'
    run -2 traced -o trace -e 'inject=/^rename:error=EACCES' asneeded trim bin
    has 'bin/app is not trimmed: it cannot be replaced: Permission denied'
    cmp bin/app old
    equal "$(listing)" 'app libidle.so libused.so'
}

@test "a damaged file is an error, and the rest is trimmed" {
    head -c 200 bin/libused.so >bin/libcut.so
    run -2 asneeded trim bin absent
    has bin/libcut.so 'absent cannot be read'
    lacks bin/app libidle
}

@test "a package archive is not passed over in silence" {
    tar -cjf bin/pkg-1.tar.bz2 bin/app
    run -0 asneeded trim bin
    has '1 not judged' bin/pkg-1.tar.bz2
    run -0 asneeded trim --format json bin
    has '"not_judged":["bin/pkg-1.tar.bz2"]'
}
