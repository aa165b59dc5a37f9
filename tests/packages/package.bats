#!/usr/bin/env bats
load ../helpers
load ../prefix

setup() {
    isolate "$BATS_TEST_TMPDIR"
    export PREFIX=$PWD/env
    unset CONDA_PREFIX
}

clean() {
    run -0 asneeded check --package "$@"
    has ': 0 errors, 0 warnings'
}

# findings STATUS FILTER ARGUMENT...: sets `output` to FILTER's line for each finding.
findings() {
    run "-$1" --separate-stderr asneeded check --format json "${@:3}"
    output=$(jq -r ".findings[] | $2" <<<"$output")
}

@test "a library that only a dependency's dependency brings is undeclared, until the printed edit is made" {
    two_packages
    in_bin app "$(calls top base)" -l:libtop.so.1 -l:libbase.so.1
    equal "$(env/bin/app | xargs)" 'base base'
    record app bin/app top "$FLOOR"
    run -1 asneeded check --package app
    has 'bin/app needs libbase.so.1 from base, which app does not depend on [undeclared'
    equal "$(edit_for undeclared)" "add base to the recipe's run requirements"
    findings 1 '"\(.fault) \(.severity) \(.library) \(.package)"' --package app
    equal "$output" 'undeclared error libbase.so.1 base'
    record app bin/app top 'base >=1.0,<2.0a0' "$FLOOR"
    clean app
}

@test "what a dependency needs for itself is not the package's to declare" {
    two_packages
    in_bin app "$(calls top)" -l:libtop.so.1
    record app bin/app top "$FLOOR"
    clean app
    has '1 file checked'
}

@test "only the package's own binaries are judged, and each once" {
    two_packages
    in_lib libbroken.so 'void nowhere(void); void f(void) { nowhere(); }'
    record broken lib/libbroken.so "$FLOOR"
    ln -s libtop.so.1 env/lib/libtop.so
    ln -s libbroken.so env/lib/libalias.so
    ln -s gone env/lib/dangling
    ln -s . env/lib/here
    echo text >env/README
    record top 'README lib/libtop.so lib/libtop.so.1 lib/libalias.so lib/dangling lib/here' base broken "$FLOOR"
    run -0 asneeded check --package top
    has '1 file checked: 0 errors'
    run -1 asneeded check --package broken
}

@test "a package that is installed as symlinks into the package cache is still judged" {
    library cache/libbroken.so 'void nowhere(void); void f(void) { nowhere(); }'
    mkdir -p env/lib
    ln -s "$PWD/cache/libbroken.so" env/lib
    record broken lib/libbroken.so "$FLOOR"
    run -1 asneeded check --package broken
    has '[undefined'
}

@test "a symlink that leads nowhere is not passed over in silence" {
    two_packages
    ln -s "$PWD/cleaned-cache/libextra.so.1" env/lib
    record top 'lib/libtop.so.1 lib/libextra.so.1' base "$FLOOR"
    run -0 asneeded check --package top
    has 'lib/libextra.so.1, a symlink of top, leads to no file, and is not judged'
}

@test "a library in the prefix that no package installed is undeclared" {
    two_packages
    rm env/conda-meta/base-*
    record top lib/libtop.so.1 "$FLOOR"
    run -1 asneeded check --package top
    has 'needs libbase.so.1, which no package has installed [undeclared'
}

@test "a library that the machine supplies by chance names conda's package for it" {
    in_lib libpack.so 'const char *zlibVersion(void); const char *f(void) { return zlibVersion(); }' -lz
    record pack lib/libpack.so "$FLOOR"
    run -1 asneeded check --package pack
    has '[outside' 'libz.so.1 belongs to the package zlib1g'
    equal "$(edit_for outside)" "add libzlib to the recipe's run requirements"
    cp "$(clang -print-file-name=libz.so.1)" env/lib
    record libzlib lib/libz.so.1
    record pack lib/libpack.so libzlib "$FLOOR"
    clean pack
}

@test "a missing library is put down to the run path, to a dependency's version, or to a missing dependency" {
    two_packages
    mkdir env/lib/sub
    mv env/lib/libbase.so.1 env/lib/sub
    record base lib/sub/libbase.so.1
    run -1 asneeded check --package top
    # shellcheck disable=SC2016
    equal "$(edit_for missing)" 'link it with -Wl,-rpath,$PREFIX/lib/sub in the recipe'"'s build script"

    mv env/lib/sub/libbase.so.1 env/lib/libbase.so.2
    record base lib/libbase.so.2
    run -1 asneeded check --package top
    has 'base has libbase.so.2 instead' 'pin base'
    has_no surplus

    rm env/lib/libbase.so.2 env/conda-meta/base-*
    record top lib/libtop.so.1 "$FLOOR"
    run -1 asneeded check --package top
    has "add the package that has libbase.so.1 to the recipe's run requirements"
}

@test "a dependency that is declared but not installed is to be installed, not added" {
    in_lib libpack.so 'const char *zlibVersion(void); const char *f(void) { return zlibVersion(); }' -lz
    record pack lib/libpack.so 'libzlib >=1.3' "$FLOOR"
    run -1 asneeded check --package pack
    equal "$(edit_for outside)" 'install libzlib, which is declared but not in the prefix'
    # A constraint does not make it optional.
    amend pack '.constrains = ["libzlib <2"]'
    run -1 asneeded check --package pack
    equal "$(edit_for outside)" 'install libzlib, which is declared but not in the prefix'
    record libzlib lib/libz.so.1
    run -1 asneeded check --package pack
    equal "$(edit_for outside)" 'libzlib is declared, but does not supply libz.so.1; install it again, or choose another build'
    # Nor is a package told to depend on itself.
    record libzlib lib/libpack.so "$FLOOR"
    run -1 asneeded check --package libzlib
    has_no 'add libzlib' 'libzlib is declared'
}

@test "a dependency that is not installed is named first when no record says who has a library or symbol" {
    local first='first install base, which is declared but not in the prefix; if that does not help, '
    two_packages
    in_bin app "$(calls top)" -l:libtop.so.1
    record app bin/app top "$FLOOR"
    rm env/conda-meta/base-*
    run -1 asneeded check --package top
    [[ $(edit_for undeclared) == "$first"* ]]
    rm env/lib/libbase.so.1
    for name in top app; do
        run -1 asneeded check --package $name
        [[ $(edit_for missing) == "$first"* ]]
    done
    in_lib libtop.so.1 'void base(void); void top(void) { base(); }'
    run -1 asneeded check --package top
    [[ $(edit_for undefined) == "$first"* ]]
    record top lib/libtop.so.1 "$FLOOR"
    run -1 asneeded check --package top
    has_no 'first install'
}

@test "a library of an optional dependency is a warning, whether or not that is installed" {
    two_packages
    record top lib/libtop.so.1 "$FLOOR"
    findings 1 '"\(.fault) \(.severity)"' --package top
    equal "$output" 'undeclared error'
    amend top '.constrains = ["base >=1"]'
    findings 0 '"\(.fault) \(.severity)"' --package top
    equal "$output" 'undeclared warning'

    rm env/lib/libbase.so.1 env/conda-meta/base-*
    amend top '.constrains = ["vendor-libBase"]'
    run -0 asneeded check --package top
    has 'warning:' '[missing' 'vendor-libBase is an optional dependency'
    amend top '.constrains = ["base <0.0a0", "other"]'
    run -1 asneeded check --package top
}

@test "so is one of a dependency's optional dependency, and what the machine's copy needs is no further finding" {
    library machine/libxcb.so "$(says xcb)"
    library machine/libX11.so 'void xcb(void); void x(void) { xcb(); }' -Lmachine -lxcb "-Wl,-rpath,$PWD/machine"
    in_lib libtk.so 'void x(void); void tk(void) { x(); }' -Lmachine -lX11
    in_bin app "$(calls tk)" -ltk -Wl,-rpath-link,machine
    record tk lib/libtk.so "$FLOOR"
    record app bin/app tk "$FLOOR"
    findings 1 '"\(.fault) \(.severity) \(.library)"' --package app --library-path machine
    equal "$output" 'outside error libX11.so'
    amend tk '.constrains = ["xorg-libx11"]'
    findings 0 '"\(.fault) \(.severity) \(.library)"' --package app --library-path machine
    equal "$output" 'outside warning libX11.so'
}

@test "a dependency whose libraries nothing uses is a warning, which rules can silence or sharpen" {
    two_packages
    in_lib libidle.so.1 "$(says idle)"
    record idle lib/libidle.so.1
    record top lib/libtop.so.1 base 'idle >=1' idle "$FLOOR"
    run -0 asneeded check --package top
    has 'warning: top depends on idle, and uses none of its libraries [surplus' '0 errors, 1 warning'
    [[ $(edit_for surplus) == "take idle out of the recipe's run requirements"* ]]
    findings 0 '"\(.fault) \(.severity) \(.package)"' --package top
    equal "$output" 'surplus warning idle'
    run -1 asneeded check --package top --rule 'forbid surplus'
    clean top --rule 'tolerate surplus'
    clean top --rule 'keep libidle'
}

@test "a dependency is used by a file that imports its symbols without listing it in DT_NEEDED" {
    two_packages
    in_lib liblean.so 'void top(void), base(void); void f(void) { top(); base(); }' -l:libtop.so.1
    lacks env/lib/liblean.so libbase
    record lean lib/liblean.so top base "$FLOOR"
    clean lean
    in_lib liblean.so 'void top(void); void f(void) { top(); }' -l:libtop.so.1
    run -0 asneeded check --package lean
    has 'depends on base, and uses none'
}

@test "so does one that the wrapper has deferred, but not one that it has dropped" {
    two_packages
    record app bin/app base "$FLOOR"
    object main.o "$(calls base)"
    object idle.o "$(calls)"
    # shellcheck disable=SC2016
    link() { asneeded clang "$1" -Lenv/lib -l:libbase.so.1 '-Wl,-rpath,$ORIGIN/../lib' -o env/bin/app; }
    mkdir env/bin
    rules 'defer libbase'
    link main.o
    lacks env/bin/app libbase
    equal "$(env/bin/app)" base
    clean app
    rules 'drop libbase'
    link idle.o
    lacks env/bin/app libbase
    run -0 asneeded check --package app
    has '[surplus'
}

@test "so does one whose name a caller of dlopen holds, but not one in a recorded link line or a deleted entry" {
    two_packages
    record late bin/late base "$FLOOR"
    opens() { echo "void *dlopen(const char *, int); int main(void) { return !dlopen(\"$1\", 2); }"; }
    in_bin late "$(opens libbase.so.1)"
    env/bin/late
    clean late
    in_bin late "$(opens libm.so.6) const char *line = \"cc x.o /opt/libbase.so.1\";" -l:libbase.so.1
    patchelf --remove-needed libbase.so.1 env/bin/late
    readelf -p .dynstr env/bin/late | grep -q libbase
    run -0 asneeded check --package late
    has '[surplus'
}

@test "the compilers' runtimes, interpreters, and packages with no library are never surplus" {
    two_packages
    for name in libgcc libstdcxx libgfortran5 python ordinary; do
        in_lib "lib$name.so.1" "$(says idle)"
        record $name "lib/lib$name.so.1"
    done
    ln -s libordinary.so.1 env/lib/libordinary.so
    record headers lib/libordinary.so 'ordinary 1.0 0'
    record meta '' ordinary
    record top lib/libtop.so.1 base libgcc libstdcxx libgfortran5 python headers meta "$FLOOR"
    clean top
    clean meta
    clean headers
    amend top '.depends += ["ordinary 1.0 0"]'
    clean top
    amend top '.depends[-1] = "ordinary 1.0.*"'
    run -0 asneeded check --package top
    has 'depends on ordinary, and' '1 warning'
}

@test "a package that wraps another declares that one, and not its other dependencies" {
    two_packages
    touch env/wrapper.txt
    record top lib/libtop.so.1 wrapper "$FLOOR"
    record wrapper wrapper.txt 'base 1.0 0'
    clean top
    record wrapper '' 'base >=1'
    clean top
    record wrapper wrapper.txt 'base >=1'
    run -1 asneeded check --package top
    has '[undeclared'
}

@test "a symlink's package and its target's both own a library" {
    in_lib libopenblas.so.0 "$(says dgemm)" -Wl,-soname,libblas.so.3
    ln -s libopenblas.so.0 env/lib/libblas.so.3
    record libopenblas lib/libopenblas.so.0
    record libblas lib/libblas.so.3 'libopenblas >=0.3'
    in_bin app "$(calls dgemm)" -l:libblas.so.3
    for owner in libblas libopenblas; do
        record app bin/app $owner "$FLOOR"
        clean app
    done
    record app bin/app "$FLOOR"
    findings 1 .package --package app
    equal "$output" libblas
}

@test "a symbol newer than the floor fails, and the edit names the floor that the whole package needs" {
    in_lib librandom.so 'int getrandom(); int f(void) { return getrandom(0, 0, 0); }'
    in_lib libstat.so 'int statx(); int f(void) { return statx(); }'
    readelf -V env/lib/libstat.so | grep -q GLIBC_2.28
    record new 'lib/librandom.so lib/libstat.so' '__glibc >=2.17,<3.0.a0'
    run -1 asneeded check --package new
    has 'needs GLIBC_2.25 from libc.so.6, newer than GLIBC_2.17 [too-new' '2 errors'
    equal "$(edit_for too-new)" "build it against sysroot 2.17, or add \"__glibc >=2.28\" to the recipe's run requirements"
    amend new '.depends += ["__glibc >=2.28"]'
    clean new
    run -1 asneeded check --package new --rule 'max-version GLIBC_2.25'
    has_no __glibc
}

@test "a package with no floor is told so" {
    two_packages
    run -0 asneeded check --package base
    has_no floor
    record base lib/libbase.so.1
    run -0 asneeded check --package base
    has 'note: base has no __glibc floor'
}

@test "an undefined symbol's edit names the libraries that define it" {
    two_packages
    code='double cos(double); void base(void); double f(double x) { base(); return cos(x); }'
    in_lib libunder.so "$code"
    record under lib/libunder.so "$FLOOR"
    run -1 asneeded check --package under
    equal "$(edit_for undefined)" "link it with -lm -lbase in the recipe's build script, and add base to its run requirements"
    ln -s libbase.so.1 env/lib/libbase.so
    in_lib libunder.so "$code" -lm -lbase
    record under lib/libunder.so base "$FLOOR"
    clean under
    in_lib libunder.so 'void nowhere(void); void f(void) { nowhere(); }'
    run -1 asneeded check --package under
    has 'a library that defines nowhere'
}

@test "a library in a dlopen note counts as used" {
    two_packages
    record late lib/liblate.so base "$FLOOR"
    in_lib liblate.so "$(says late)"
    run -0 asneeded check --package late
    has '[surplus'
    cat >note.s <<'END'
.section .note.dlopen, "a", %note
.balign 4
.long 4, 2f - 1f, 0x407c0c0a
.asciz "FDO"
1: .asciz "[{\"soname\":[\"libbase.so.1\"]}]"
2: .balign 4
.section .note.GNU-stack, "", %progbits
END
    in_lib liblate.so "$(says late)" note.s
    clean late
}

@test "a plugin is judged inside a program of a declared dependency" {
    in_bin interpreter "$(says api) void *dlopen(const char *, int);
int main(int argc, char **argv) { return !dlopen(argv[1], 2); }" -rdynamic
    record interpreter bin/interpreter
    in_lib modules/module.so 'void api(void); void boot(void) { api(); }'
    env/bin/interpreter env/lib/modules/module.so
    record module lib/modules/module.so interpreter "$FLOOR"
    clean module
    record module lib/modules/module.so "$FLOOR"
    run -1 asneeded check --package module
    has '[undefined'
}

@test "the prefix is PREFIX, or else CONDA_PREFIX, and may be relative or a symlink" {
    two_packages
    ln -s env link
    CONDA_PREFIX=/nowhere clean top
    PREFIX='' CONDA_PREFIX=$PWD/env clean top
    for prefix in env ./env/ link; do
        PREFIX=$prefix clean TOP
        has '1 file checked'
    done
    PREFIX='' run -2 asneeded check --package top
    has 'needs a conda prefix'
    PREFIX=/usr run -2 asneeded check --package top
    has '/usr is not a conda prefix'
}

@test "a package with no binary is a warning, unless it only wraps another" {
    two_packages
    touch env/README
    record empty '' base "$FLOOR"
    record text README base
    for name in empty text; do
        run -0 asneeded check --package $name
        has "warning: $name holds no program" '0 errors, 1 warning'
    done
    record text README 'base 1.0 0'
    clean text
    ln -s libbase.so.1 env/lib/libalias.so.3
    record alias lib/libalias.so.3 base
    clean alias
}

@test "the user's rules come after the package's" {
    two_packages
    in_lib libtop.so.1 'void base(void), nowhere(void); void top(void) { base(); nowhere(); }' -l:libbase.so.1
    record top lib/libtop.so.1 "$FLOOR"
    run -1 asneeded check --package top
    has '2 errors'
    rules '[libtop]' 'tolerate undefined undeclared'
    clean top
    rules 'tolerate undefined' 'system libbase'
    clean top
    rules 'warn forbid undefined undeclared'
    run -0 asneeded check --package top
    has '0 errors, 2 warnings'
}

@test "a wrong name, a second package and a path are refused" {
    two_packages
    run -2 asneeded check --package baes
    has 'no record of a package "baes"' 'did you mean "base"'
    run -2 asneeded check --package ''
    run -2 asneeded check --package top --package base
    has 'one package'
    run -2 asneeded check --package top env/lib
    has 'place of paths'
    cp env/conda-meta/top-{1,2}.0-0.json
    run -2 asneeded check --package top
    has top-1.0-0.json top-2.0-0.json
}

@test "a damaged record is an error that names the file, and other files in conda-meta are left alone" {
    two_packages
    echo '==> history' | tee env/conda-meta/{history,pinned,state.json,._top-1.0-0.json}
    clean top
    whole=$(<env/conda-meta/base-1.0-0.json)
    for text in '' "${whole:0:40}" '[]' "$whole$whole" '{"files":[]}' '{"name":"base"}' '{"name":"base","files":[1]}' \
        '{"name":"base","files":[],"depends":"x"}'; do
        printf %s "$text" >env/conda-meta/base-1.0-0.json
        for name in top base; do
            run -2 asneeded check --package $name
            has "the package record $PREFIX/conda-meta/base-1.0-0.json "
            has_no undeclared
        done
    done
}

@test "a file that the loader gives up at is to be replaced, not declared" {
    two_packages
    echo 'INPUT(libother.so)' >env/lib/libbase.so.1
    run -1 asneeded check --package top
    has 'belongs to the package base'
    equal "$(edit_for missing)" 'remove or replace that file'
}

@test "a file of the package that is gone or damaged is an error, unless it is bytecode" {
    two_packages
    record top 'lib/libtop.so.1 lib/x.pyc' base "$FLOOR"
    clean top
    truncate -s 200 env/lib/libtop.so.1
    run -2 asneeded check --package top
    has libtop.so.1
    has_no surplus
    rm env/lib/libtop.so.1
    run -2 asneeded check --package top
    has 'lib/libtop.so.1, a file of top, cannot be read'
}

@test "a plain check names the conda or Debian package that owns a finding's library" {
    two_packages
    library libloose.so "$(says loose)"
    in_bin app "$(calls top loose)" -l:libtop.so.1 -lloose -lz "-Wl,-rpath,$PWD"
    debian=$(dpkg -S '*/libz.so.1' | grep -F "$(gcc -print-multiarch)" | cut -d: -f1)
    unset PREFIX
    findings 1 '"\(.library) \(.package)"' --rule 'deny libtop libloose libz' env/bin/app
    equal "$(xargs <<<"$output")" "libtop.so.1 top libloose.so null libz.so.1 $debian"
    run -1 asneeded check --rule 'deny libtop' env/bin/app
    has 'libtop.so.1 belongs to the package top'
}

@test "under a sysroot, its own dpkg records name the package, through a merged /usr" {
    library root/usr/lib/libfar.so.1 "$(says far)" -nostdlib
    library root/usr/lib/libnear.so 'void far(void); void f(void) { far(); }' -nostdlib root/usr/lib/libfar.so.1
    ln -s usr/lib root/lib
    mkdir -p root/var/lib/dpkg/info
    printf '%s\n' /. /lib /lib/libfar.so.1 >root/var/lib/dpkg/info/libfar1:amd64.list
    check=(--sysroot root --library-path /usr/lib --rule 'deny libfar' root/usr/lib/libnear.so)
    findings 1 .package "${check[@]}"
    equal "$output" libfar1
    printf /lib/libfa >root/var/lib/dpkg/info/libfar1:amd64.list
    run -2 asneeded check "${check[@]}"
    has 'libfar1:amd64.list ends in the middle of a line'
}

@test "the advice for a library of an undeclared package that is not used is to drop it" {
    two_packages
    record app bin/app top "$FLOOR"
    in_bin app "$(calls top)" -l:libtop.so.1 -l:libbase.so.1
    run -1 asneeded check --package app
    equal "$(edit_for undeclared)" 'link it with --as-needed, or with "drop libbase" in the rules'
    in_bin app "$(calls top)" -Wl,--as-needed -l:libtop.so.1 -l:libbase.so.1
    run -0 asneeded check --package app
}
