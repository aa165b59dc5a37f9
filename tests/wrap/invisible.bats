#!/usr/bin/env bats
# The rules below make the wrapper look at every call, and edit any that it takes for a link.
load ../helpers

# Runs a shell command twice in fresh copies of `start`, with $CC plain and wrapped.
same_as_real() {
    local compiler way
    for compiler in gcc clang; do
        for way in real wrapped; do
            rm -rf run "$way"
            cp -a start run
            [[ $way == real ]] && CC=$compiler || CC=asneeded-$compiler
            (cd run && CC=$CC bash -c "$1" >stdout 2>stderr; echo "$?" >status) || true
            sed -i 's,/tmp/[^ :]*,TMP,g' run/stderr
            mv run "$way"
        done
        diff -r real wrapped || fail "$compiler: $1" || return
    done
}

setup() {
    isolate "$BATS_TEST_TMPDIR"
    rules 'deny libnothing' 'as-needed always'
    mkdir start
    echo 'int puts(const char *); int main(void) { return puts("hi") < 0; }' >start/a.c
    echo 'int f(void);' >start/a.h
    gcc -c start/a.c -o start/x.o
}

# shellcheck disable=SC2016
@test "calls that are not links stay what they are" {
    for command in '$CC' '$CC -v' '$CC --version' '$CC -dumpmachine' '$CC -print-search-dirs' '$CC -c -Werror a.c' \
        '$CC -S a.c' '$CC -E a.c' '$CC -M a.c' '$CC -fsyntax-only -Werror a.c' '$CC -c -MD -MF a.d -MT t a.c' \
        '$CC -Werror a.h && test -s a.h.gch && rm a.h.gch' '$CC -Werror -x c-header a.c -o p && rm p' \
        '$CC -c missing.c' '$CC -c a.c -o' '$CC -Wl,--version 2>&1 | grep GNU\ ld'; do
        same_as_real "$command"
    done
}

# shellcheck disable=SC2016
# bats test_tags=long
@test "every spelling of the output gives the same files" {
    for command in '$CC x.o' '$CC x.o -ofoo' '$CC x.o --output=foo' '$CC x.o -o one -o two' '$CC x.o -o /dev/null' \
        '$CC x.o -Wl,-o,one -o two' '$CC -x c - <a.c' '$CC -MD a.c' '$CC -Xlinker -E x.o' '$CC -r x.o -o r.o' \
        '$CC -static x.o' '$CC x.o missing.o' '$CC x.o -o nowhere/out'; do
        same_as_real "$command"
    done
}

# shellcheck disable=SC2016
@test "response files are read as the compiler reads them" {
    echo 'x.o @sub/inner' >start/outer
    mkdir start/sub
    echo '@name' >start/sub/inner
    echo "-o 'two words'" >start/name
    echo foo >start/word
    printf '\xef\xbb\xbfx.o -o bom' >start/bom.rsp
    echo "x.o '' -o empty" >start/empty.rsp
    echo '@self' >start/self
    for command in '$CC @outer' '$CC x.o -o @word' '$CC x.o @missing' '$CC @bom.rsp' '$CC @empty.rsp' \
        'echo x.o | $CC @/dev/stdin' '$CC @sub' '$CC @self 2>&1 | grep -v ^asneeded'; do
        same_as_real "$command"
    done
}

@test "the file that is judged is the one that the linker wrote" {
    rules 'deny libc'
    echo foo >word
    for case in 'a.out|' 'foo|-ofoo' 'foo|--output=foo' 'foo|-o bar -o foo' 'foo|-Wl,-o,foo -o bar' 'foo|-o @word' \
        'a.out|-v' 'a.out|-MD' 'a.out|-Xlinker -E'; do
        read -ra flags <<<"${case#*|}"
        run -1 asneeded gcc start/x.o "${flags[@]}"
        has "error: ${case%|*} needs libc.so.6"
        [[ ! -e ${case%|*} ]]
    done
    asneeded gcc start/x.o -o /dev/null
    [[ -c /dev/null ]]
}

@test "an old a.out is left alone by a call that does not write it" {
    gcc start/x.o
    rules 'deny libc'
    script quiet 'exit 0'
    asneeded ./quiet start/x.o --some-new-mode
    [[ -x a.out ]]
}

@test "arguments, environment, descriptors, signal state and status pass through" {
    rules 'deny libnothing'
    # shellcheck disable=SC2016
    script show 'printf "[%s]" "$@"; env | grep -v ^_=; ls /proc/$$/fd; grep -E "Sig(Blk|Ign)" /proc/self/status; cat; exit 7'
    for mode in -c -shared; do
        for way in '' asneeded; do
            (trap '' HUP && echo input | $way ./show $mode start/x.o '' 'a b' 5</dev/null || echo "status $?") >"seen$way"
        done
        grep -q 'status 7' seen
        diff seen seenasneeded
    done
}

@test "a call that is not a link becomes the compiler" {
    # shellcheck disable=SC2016
    script show 'echo $$'
    asneeded ./show -c start/a.c >pid &
    wait $!
    equal "$(<pid)" $!
}

@test "a linker under the wrapper can take a token from make's jobserver" {
    # Before version 4.4, make passes two descriptors. Since then it names a FIFO.
    # shellcheck disable=SC2016
    spy_on_linkers 'fds=${MAKEFLAGS##*auth=}; [[ $fds != fifo:* ]] || { exec 9<>"${fds#fifo:}"; fds=9,9; }
        read -rn1 -t9 token <&"${fds%,*}" && printf %s "$token" | tee token >&"${fds#*,}"'
    printf 'out:\n\t+asneeded gcc -Bspy start/x.o -lm -o out\n' >Makefile
    make -s -j2
    equal "$(<token) $(./out)" '+ hi'
}

@test "a response file too large for a command line can still be edited" {
    seq -f '-DMACRO_%050g' 50000 >big
    echo '-flto=4 -c start/a.c -o out.o' >>big
    run -1 clang @big
    asneeded clang @big
    readelf -h out.o | grep -q REL
}

@test "build systems' probes are neither edited nor judged" {
    ordinary
    rules 'deny libused'
    for out in conftest libconftest.so cmTC_1a2b3 b/CMakeFiles/3.25.1/CompilerIdC/x b/CMakeFiles/CMakeScratch/Try/x \
        b/CMakeFiles/CMakeTmp/x b/CMakeFiles/_CMakeLTOTest-C/bin/x b/meson-private/tmp/x .conf_check_1/x .sconf_temp/x; do
        mkdir -p "$(dirname "$out")"
        ASNEEDED_VERBOSE=1 run -0 asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -flto=4 -o "$out"
        equal "$output" ''
        needs "$out" libidle
    done
    cp main.o conftest.o
    asneeded clang conftest.o -L. -lused
    (cd b/meson-private && asneeded clang ../../main.o -L../.. -lused -o x)
    run -1 asneeded clang "${ORDINARY[@]}" -o b/CMakeFiles/real
}

# bats test_tags=tools
@test "tcc, which takes none of our flags, links as it does alone" {
    rules 'pin libused'
    ordinary
    asneeded tcc main.o -L. -lused -lidle "-Wl,-rpath,$PWD" "$AS_NEEDED" -o out
    equal "$(./out)" used
}
