#!/usr/bin/env bats
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
}

link() { asneeded clang "${ORDINARY[@]}" -o out "$@"; }

@test "deny fails the link, says why, and deletes the output each time" {
    rules '# comment' 'deny libused'
    for _ in 1 2; do
        run -1 link
        has 'asneeded: error: out needs libused.so [denied, asneeded.rules:2]' 'main.o uses used'
        [[ ! -e out ]]
    done
}

@test "a rejected output is deleted where the linker wrote it through a symlink" {
    rules 'deny libused'
    for linker in "${LINKERS[@]}"; do
        for target in absent present; do
            rm -f out real
            ln -s real out
            [[ $target == absent ]] || echo old >real
            run -1 link -fuse-ld="$linker"
            [[ ! -e out ]]
            [[ ! -e real ]] || equal "$(head -c 4 real)" old
            [[ $linker == mold || $target == absent || -e real ]]
        done
    done
}

@test "deny covers a library that comes through another" {
    library deep/libcuda.so.1 "$(says cuda)"
    library libused.so 'void cuda(void); void used(void) { cuda(); }' deep/libcuda.so.1
    rules 'include no-cuda'
    run -1 link -shared
    has 'out -> libused.so -> libcuda.so.1' no-cuda.rules
}

@test "only, allow, require and warn" {
    rules 'only libc libused'
    run -1 link
    has 'libidle.so [unlisted'
    link "$AS_NEEDED"
    rules 'only libc libused' 'allow libidle' 'require libused'
    link
    rules 'require libidle'
    link "$AS_NEEDED"
    needs out libidle
    rules 'require libabsent'
    run -1 link "$AS_NEEDED"
    has '[required'
    rules 'warn deny libused'
    run -0 link
    has 'warning: out needs libused.so'
    equal "$(./out)" used
}

@test "max-version names the symbols that are too new" {
    object new.o 'long getrandom(void *, long, int); int f(char *p) { return getrandom(p, 1, 0); }'
    rules 'max-version GLIBC_2.17'
    run -1 asneeded clang -shared new.o -o out.so
    has 'GLIBC_2.25' too-new 'new.o uses getrandom'
    rules 'max-version GLIBC_2.17' '[out]' 'max-version GLIBC_2.25'
    asneeded clang -shared new.o -o out.so
}

@test "sections match libtool's names, the SONAME and the end of a path, and later lines win" {
    rules 'deny libused' '[tool libplug plugins/*.so]' 'allow libused' '[plugins/bad.so]' 'deny libused'
    mkdir -p x/plugins
    for out in lt-tool libplug.so.1.0.0T x/plugins/a.so; do link -shared -o $out; done
    link -shared -Wl,-soname,libplug.so.3 -o renamed
    for out in tools a.so x/plugins/bad.so; do run -1 link -shared -o $out; done
}

@test "rules that are for check alone do not fail a link" {
    rules 'within /nowhere' 'forbid unused' 'rpath deny *'
    link
    run -1 asneeded check out
}

# bats test_tags=tools
@test "outputs of every class, byte order and machine are judged" {
    rules 'deny libbad'
    for target in 'as --32:ld -m elf_i386' {aarch64,powerpc,s390x}-linux-gnu-; do
        [[ $target == *:* ]] || target="${target}as:${target}ld"
        read -ra as <<<"${target%:*}"
        read -ra ld <<<"${target#*:}"
        printf '.data\n.globl bad\n.type bad,@object\nbad: .long 1\n.size bad,4\n' | "${as[@]}" -o bad.o
        printf '.data\n.dc.a bad\n' | "${as[@]}" -o user.o
        "${ld[@]}" -shared bad.o -o libbad.so
        "${ld[@]}" -shared bad.o -o libspare.so
        run -1 asneeded "${ld[@]}" -shared user.o -L. -lbad -o out.so
        has 'needs libbad.so' 'user.o uses bad'
        asneeded "${ld[@]}" -shared user.o -L. -lspare -lbad --as-needed -o out.so
        equal "$(needed out.so)" libspare.so
    done
}

@test "static, relocatable and non-ELF outputs pass" {
    rules 'only libnothing' 'require libnothing'
    object empty.o 'int main(void) { return 0; }'
    for kind in -static -static-pie; do
        asneeded gcc $kind empty.o -o out
        ./out
    done
    asneeded gcc -r empty.o -o out.o
    asneeded gcc -nostdlib -no-pie -Wl,--oformat=binary,-e,main empty.o -o out.bin
    [[ -s out.bin && -s out.o ]]
}

@test "the nearest rules file applies, unless ASNEEDED_RULES says otherwise" {
    rules 'deny libc'
    mkdir -p a/b
    cd a/b
    echo 'int main(void) { return 0; }' >x.c
    run -1 asneeded gcc x.c
    ASNEEDED_RULES='' asneeded gcc x.c
    echo 'allow libc' >../asneeded.rules
    asneeded gcc x.c
    ASNEEDED_RULES=../../asneeded.rules run -1 asneeded gcc x.c
    ASNEEDED_RULES=typo.rules run -2 asneeded gcc x.c
    has typo.rules
}

@test "bad rules stop a compile or a link before anything is run" {
    rules 'dney libcuda'
    echo precious >out
    run -2 link
    has 'asneeded.rules:1:1' 'did you mean "deny"'
    run -2 asneeded gcc -c -x c /dev/null -o out
    equal "$(<out)" precious
}

@test "a line that is not understood is passed on unchanged, and still judged" {
    printf '\xef\xbb\xbf-lidle' >bom.rsp
    link @bom.rsp "$AS_NEEDED"
    needs out libidle
    rules 'deny libidle'
    run -1 link @bom.rsp "$AS_NEEDED"
}
