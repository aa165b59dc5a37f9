#!/usr/bin/env bats
# Past each stated limit the answer is quick and clear. `capped` bounds memory and time.
load ../helpers

@test "a rules file past its size, depth or number of includes is refused" {
    truncate -s 10G huge
    run -2 capped 256 asneeded check --rules huge /bin/sh
    has 'limit of 8 MiB'
    run -2 capped 256 asneeded check --rules <(yes 'deny x') /bin/sh
    has 'limit of 8 MiB'
    run -2 capped 256 asneeded check --rules /dev/zero /bin/sh
    echo 'include ./loop' >loop
    run -2 capped 256 asneeded check --rules loop /bin/sh
    has 'includes itself'
    for n in {1..20}; do printf 'include ./%s\n' $((n + 1)) $((n + 1)) $((n + 1)) >"$n"; done
    touch 21
    run -2 capped 256 asneeded check --rules 1 /bin/sh
    has 'limit of 16'
    run -2 capped 256 asneeded check --rules 7 /bin/sh
    has 'limit of 1000'
}

@test "a hundred thousand rules and sections are read whole" {
    { seq -f 'deny libx%.0f' 100000 && seq -f $'[file%.0f]\nonly libc' 100000 && printf '[sh]\ndeny libc\n'; } >big
    run -1 capped 512 asneeded check --rules big /bin/sh
    has big:300002
}

@test "a pattern that is too costly is an error, never a pass" {
    name=lib$(printf 'a%.0s' {1..60}).so
    library "$name" 'int x;'
    rules 'deny re:lib(a|a?)+(?=b)'
    object main.o 'int main(void) { return 0; }'
    clang main.o "$name" -o app
    run -2 capped 256 asneeded check app
    has asneeded.rules:1:6 'limit exceeded'
    run -2 capped 4096 asneeded gcc -Wl,--no-as-needed main.o "$name" -o app
    [[ ! -e app ]]
    run -2 asneeded check --rule "deny $(printf 'x%.0s' {1..5000})" "$name"
    has 'limit of 4096'
}
