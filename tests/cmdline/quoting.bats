#!/usr/bin/env bats
# Names with spaces, quotes and the like, in the files and lines that asneeded reads and writes.
# shellcheck disable=SC2016
load ../helpers

@test "a library whose path the linker escapes in its dependency file is still found, and dropped in one link" {
    local dir='a b#c$d' linker
    library "$dir/libused.so" "$(says used)"
    library "$dir/libidle.so" "$(says idle)"
    object main.o "$(calls used)"
    for linker in bfd lld; do
        local line=(clang "-fuse-ld=$linker" main.o "-L$PWD/$dir" -lused -lidle '-Wl,--as-needed' -o app)
        "${line[@]}"
        needs app libidle
        ASNEEDED_LOG=$PWD/$linker.log asneeded "${line[@]}"
        lacks app libidle
        equal "$(LD_LIBRARY_PATH=$dir ./app) $(jq .links "$linker.log")" 'used 1'
    done
}

@test "backslashes and quotes in a large response file reach the compiler as they were meant" {
    echo 'int puts(const char *); int main(void) { return puts(TEXT) < 0; }' >main.c
    { seq -f '-DPADDING_%g' 4000 && printf '%s\n' "-DTEXT=\\\"it\\'s\\ a\\\\\\\\b\\\"" -Wlogical-op; } >flags
    clang @flags main.c -o plain 2>/dev/null
    equal "$(./plain)" "it's a\\b"
    run ! clang -Werror @flags main.c -o app
    asneeded run --rule 'strip -Wlogical-op' -- clang -Werror @flags main.c -o app
    equal "$(./app)" "$(./plain)"
}

@test "a response file that ends inside a quoted word leaves the line as it is" {
    ordinary
    printf '%s' "${ORDINARY[*]} -Wl,--as-needed -o 'app" >line
    run -0 asneeded explain clang @line
    has 'ends inside a word'
    asneeded clang @line
    needs app libidle
}

@test "a quote in a rule survives the shell that evaluates the output of env" {
    ordinary
    eval "$(asneeded env --rule "deny \"libit's\" libidle")"
    run ! clang "${ORDINARY[@]}" -o app
    has 'libidle.so [denied'
}

@test "an option that lacks its value, or that has one too many, is named" {
    run -2 asneeded check . --rule
    has '--rule needs a value'
    run -2 asneeded check --strict=yes .
    has '--strict takes no value'
    run -2 asneeded check --exclude '' .
    has '--exclude takes a pattern'
}

@test "explain fails as the call would, for a missing compiler and for bad rules" {
    run -127 asneeded explain no-such-cc main.c
    has no-such-cc
    rules 'within'
    run -2 asneeded explain clang main.c
    has 'asneeded.rules:1' 'needs a path'
}
