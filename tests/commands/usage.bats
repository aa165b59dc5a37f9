#!/usr/bin/env bats
# What asneeded says about itself.

load ../helpers

@test "a bare word that is no compiler's name is a usage error, and is not run" {
    script bin/setup 'touch ran'
    PATH=$PWD/bin:$PATH
    run -2 asneeded setup
    has '"setup" is neither a command nor a compiler; see asneeded --help'
    run -2 asneeded chekc
    has 'did you mean "check"'
    [[ ! -e ran ]]
    asneeded setup --version
    rm ran
    asneeded bin/setup
    rm ran
}

@test "a compiler or a linker with no arguments is run" {
    local name
    for name in gcc g++-12 aarch64-linux-gnu-gcc-12 clang-16 mpicxx mpif90 mpicc.mpich flang-new ifx ld.gold; do
        script "bin/$name" "echo I am $name"
        equal "$(PATH=$PWD/bin:$PATH asneeded "$name")" "I am $name"
    done
}

# The tests below read the program's tables from its source, so that a new row fails them.

# words FILE: what a reader of the help or of a man page sees, a word to a line.
words() { sed 's/\\f[BIR]//g; s/\\-/-/g' "$1" | tr -cs 'A-Za-z0-9_-' '\n' | sort -u; }

# covers FILE WORD...
covers() {
    local absent
    absent=$(printf '%s\n' "${@:2}" | sort -u | comm -23 - <(words "$1") | xargs)
    [[ -z $absent ]] || fail "$1 does not name: $absent"
}

# first_column TABLE FILE: the first string of each row.
first_column() {
    sed -n "/ $1\[\] = {/,/^};/p" "$ROOT/wrapper/$2" | grep -oP '\{"\K[^"]+' | sort -u
}

commands() { first_column commands main.c | grep -v '^-'; }
directives() { first_column directives rules/directive.c; }

# Those that `forbid` takes.
switchable() {
    local fault
    for fault in $(first_column checks judge/checks.h); do
        asneeded check --rule "tolerate $fault" /bin/sh >/dev/null 2>&1 && echo "$fault"
    done
    return 0
}

# Every option that any command's source names.
options() {
    grep -hv '^ *\(/\?\*\|#include\)' "$ROOT"/wrapper/commands/*.[ch] | grep -oP '[" ]\K--[a-z][a-z-]+(?=[=" ])' |
        grep -vx -e --as-needed -e --help -e --version | sort -u
}

# options_of COMMAND: those that the program does not refuse.
options_of() {
    local option
    for option in $(options); do
        [[ $(asneeded "$1" "$option" --no-such-option --no-such-option 2>&1) == *"unknown option \"$option\""* ]] ||
            echo "$option"
    done
}

# bash_offers WORD...: for the last of the words that follow "asneeded".
bash_offers() {
    # shellcheck disable=SC2016
    bash -c '. "$0"; COMP_WORDS=(asneeded "$@"); COMP_CWORD=$#; _asneeded; printf "%s\n" "${COMPREPLY[@]}"' \
        "$ROOT/scripts/completions/asneeded.bash" "$@" | sed '/^$/d' | sort
}

# zsh_offers WORD...: the specifications that the function hands to zsh, one to a line.
zsh_offers() {
    # shellcheck disable=SC2016
    zsh -fc '_arguments() { print -rl -- "$@" }; _describe() { print -rl -- ${(P)2} }; _files() { }
        words=(asneeded "$@"); CURRENT=$#words; offer() { source $1 }; offer $ZSH_ARGZERO' \
        "$ROOT/scripts/completions/_asneeded" "$@"
}

@test "the help and the man page name every command, option and variable" {
    mapfile -t names < <(commands && options && grep -rhoP '"\KASNEEDED_[A-Z_]+(?=")' "$ROOT/wrapper")
    run echo "${names[@]}"
    has snapshot --sysroot --dir ASNEEDED_LOG
    asneeded --help >help
    covers help "${names[@]}"
    covers "$ROOT/docs/man/asneeded.1" "${names[@]}"
    run ! covers help --no-such-option
}

@test "the help and the rules' man page name every directive and fault" {
    run directives
    has deny max-version
    asneeded --help >help
    covers help "${lines[@]}"
    covers "$ROOT/docs/man/asneeded.rules.5" "${lines[@]}"
    run switchable
    has missing unused
    covers help "${lines[@]}"
    run first_column checks judge/checks.h
    has denied too-new
    covers "$ROOT/docs/man/asneeded.rules.5" "${lines[@]}"
}

@test "both completions offer every command, and just the options that each takes" {
    local command taken
    equal "$(bash_offers '' | grep -v '^-')" "$(commands)"
    equal "$(zsh_offers '' | cut -d: -f1 | grep -v '^-' | sort)" "$(commands)"
    [[ $(options_of tree) == *--sysroot* && $(options_of tree) != *--rules* ]]
    for command in $(commands | grep -vx -e help -e explain); do
        taken=$(options_of "$command")
        equal "$command: $(bash_offers "$command" --)" "$command: $taken"
        equal "$command: $(zsh_offers "$command" -- | grep -oP '^\*?\K--[a-z-]+' | sort)" "$command: $taken"
    done
}

@test "both completions offer every directive after --rule" {
    local expected
    expected=$( (directives && echo warn) | sort)
    equal "$(bash_offers check --rule '')" "$expected"
    equal "$(zsh_offers check -- | tr '\n' ' ' | grep -oP ':directive:\(\K[^)]+' | xargs -n 1 | sort)" "$expected"
}
