#!/usr/bin/env bats
load ../helpers

@test "the generic names run the tool that their variable names, in several words too" {
    script bin/tool 'echo "tool $*"'
    for pair in cc:CC c++:CXX fc:FC ld:LD; do
        equal "$(env "ASNEEDED_${pair#*:}=$PWD/bin/tool -m64" "asneeded-${pair%:*}" -v)" 'tool -m64 -v'
    done
}

@test "without a variable they run the conda toolchain's, or else the usual one" {
    for pair in cc:cc c++:c++ fc:gfortran ld:ld; do
        script "bin/some-host-${pair#*:}" "echo conda ${pair#*:}"
        equal "$(PATH=$PWD/bin:$PATH CONDA_TOOLCHAIN_HOST=some-host "asneeded-${pair%:*}")" "conda ${pair#*:}"
        equal "$("asneeded-${pair%:*}" --version)" "$("${pair#*:}" --version)"
    done
}

# bats test_tags=tools
@test "every way in repairs a link" {
    ordinary
    mkdir shim
    ln -s "$BUILD/bin/asneeded" shim/clang
    ln -s "$BUILD/bin/asneeded" shim/asneeded-clang-16
    clang "${ORDINARY[@]}" "$AS_NEEDED" -o control
    needs control libidle
    for way in asneeded-cc asneeded-clang asneeded-clang-16 clang 'asneeded clang' 'asneeded asneeded-cc' \
        'asneeded ccache /usr/bin/clang' 'asneeded nice /usr/bin/clang'; do
        rm -f out
        read -ra words <<<"$way"
        PATH=$PWD/shim:$PATH ASNEEDED_CC=clang "${words[@]}" "${ORDINARY[@]}" "$AS_NEEDED" -o out
        lacks out libidle
        equal "$(./out)" used
    done
}

@test "a compiler's path may hold a space" {
    script 'my tools/cc' 'echo real'
    equal "$(ASNEEDED_CC="$PWD/my tools/cc" asneeded-cc)" real
}

@test "shims of two installs both step aside" {
    mkdir one two other
    cp "$BUILD/bin/asneeded" other/
    ln -s "$BUILD/bin/asneeded" one/gcc
    ln -s "$PWD/other/asneeded" two/gcc
    equal "$(PATH=$PWD/one:$PWD/two:$PWD/one:$PATH timeout 20 gcc -dumpversion)" "$(gcc -dumpversion)"
}

@test "a shim gets past masquerades that call back to it" {
    mkdir shim
    ln -s "$BUILD/bin/asneeded" shim/gcc
    script first/gcc 'echo first; exec gcc "$@"'
    script second/gcc 'echo second; exec gcc "$@"'
    run -0 env PATH="$PWD/shim:$PWD/first:$PWD/second:$PATH" timeout 20 gcc -dumpversion
    equal "${lines[*]}" "first second $(gcc -dumpversion)"
}

@test "a loop with no way out ends with an error" {
    script bin/cc 'exec asneeded-cc "$@"'
    run -126 env PATH="$PWD/bin:$PATH" timeout 20 asneeded-cc -v
    has 'leads back to asneeded'
    run -126 env ASNEEDED_CC=asneeded-cc timeout 20 asneeded-cc -v
    has 'leads back to asneeded'
}

@test "a missing compiler is 127, one that cannot run is 126, and the output is untouched" {
    echo precious >out
    touch not-a-program
    run -127 env ASNEEDED_CC=no-such-cc asneeded-cc main.c -o out
    has no-such-cc
    run -126 asneeded ./not-a-program main.c -o out
    mkdir alone
    ln -s "$BUILD/bin/asneeded" alone/gcc
    run -127 env PATH="$PWD/alone" gcc main.c -o out
    has 'not asneeded itself'
    equal "$(<out)" precious
}

@test "ASNEEDED_DISABLE runs the real tool, whatever the rules are" {
    ordinary
    rules nonsense
    ASNEEDED_DISABLE=1 asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    needs out libidle
}

@test "help, version and mistakes in usage" {
    run -0 asneeded --help
    has check snapshot ASNEEDED_RULES
    [[ $(asneeded --version) =~ ^asneeded\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
    run -2 asneeded
    run -2 asneeded --verison
    has '"--version"'
    run -127 asneeded chekc .
    has '"check"'
    run -2 asneeded check
    run -2 asneeded check --rulez x .
    has '"--rules"'
    run -2 asneeded check --format dot .
    run -2 asneeded why /bin/sh
    run -2 asneeded explain
}

@test "explain shows a command that does the job, and runs nothing" {
    ordinary
    run -0 asneeded explain clang "${ORDINARY[@]}" "$AS_NEEDED" -flto=4 -o 'my out'
    has '# remove -flto=4: clang' 'after its libraries'
    [[ ! -e 'my out' ]]
    eval "${lines[0]}"
    lacks 'my out' libidle
    run -0 asneeded explain gcc -c main.c
    equal "${lines[0]}" 'gcc -c main.c'
    has 'nothing to repair'
}

@test "the wrapper is silent unless asked, and then accounts for each library" {
    ordinary
    run -0 asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    equal "$output" ''
    ASNEEDED_VERBOSE=1 run -0 asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    has 'dropped libidle.so: nothing uses it' 'kept libused.so: the output uses used'
}

@test "the log has a line for each link and each edited compile" {
    ordinary
    export ASNEEDED_LOG=$PWD/log
    calls used >main.c
    asneeded clang -c main.c
    asneeded clang -c main.c -flto=4
    asneeded clang "${ORDINARY[@]}" -o plain
    asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    equal "$(jq -r '"\(.kind):\(.edits | length):\(.links)"' log | xargs)" 'compile:1:null link:0:1 link:1:1'
    equal "$(tail -1 log | jq -r '.libraries[] | select(.fate == "dropped").name')" libidle.so
}

@test "a compiler of two words is asked its questions, and builds stubs, with both words" {
    # shellcheck disable=SC2016
    script bin/zig '[[ $1 == cc ]] || { echo "no such command: $1" >&2; exit 1; }; exec clang "${@:2}"'
    PATH=$PWD/bin:$PATH
    ordinary
    rules 'defer libused'
    run ! zig cc -flto=4 "${ORDINARY[@]}" -o out
    # shellcheck disable=SC2016
    for command in 'ASNEEDED_CC="zig cc" asneeded-cc' 'asneeded zig cc' 'CC="zig cc" asneeded run zig cc'; do
        rm -f out
        eval "$command"' -flto=4 "${ORDINARY[@]}" -o out'
        lacks out libused
        equal "$(./out)" used
    done
}
