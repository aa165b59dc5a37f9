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
}

@test "a file that is named as for ldd is not run, and the message points to tree and check" {
    program app 'int creat(const char *, int); int main(void) { return creat("ran", 0600) < 0; }'
    library libx.so.1 ''
    for words in ./app app ./libx.so.1 "./app $PWD/app" './libx.so.1 ./libx.so.1'; do
        read -ra words <<<"$words"
        run -2 asneeded "${words[@]}"
        has "asneeded tree ${words[0]}" "asneeded check ${words[0]}"
    done
    [[ ! -e ran ]]
    asneeded ./app libx.so.1 -o out
    rm ran
    asneeded ./app "$(command -v gcc)" main.c
    rm ran
}

@test "a compiler or a linker with no arguments is run" {
    local name
    for name in gcc g++-12 aarch64-linux-gnu-gcc-12 clang-16 mpicxx mpif90 mpicc.mpich flang-new ifx ld.gold; do
        script "bin/$name" "echo I am $name"
        equal "$(PATH=$PWD/bin:$PATH asneeded "$name")" "I am $name"
    done
}

# The tests below ask the built program what it knows, so that a new row in its tables fails them.

# words FILE: what a reader of the help or of a man page sees, a word to a line.
words() { sed 's/\\f[BIR]//g; s/\\-/-/g' "$1" | tr -cs 'A-Za-z0-9_-' '\n' | sort -u; }

# covers FILE WORD...
covers() {
    local absent
    absent=$(printf '%s\n' "${@:2}" | sort -u | comm -23 - <(words "$1") | xargs)
    [[ -z $absent ]] || fail "$1 does not name: $absent"
}

# Each has a function that is named after it.
commands() {
    local name
    for name in $(nm "$BUILD/bin/asneeded" | grep -oP ' T command_\K[a-z]+$' | sort); do
        [[ $(PATH=$BUILD/bin asneeded "$name" --help 2>&1) != usage:* ]] || echo "$name"
    done
}

# choices WORDS: what may follow those in a rule.
choices() { asneeded check --rule "$1 0123456789" /bin/sh 2>&1 | grep -oP 'it can be \K.*' | tr -s ', ' '\n' | sort; }
directives() { choices '' | grep -vx warn; }

# options_of COMMAND: those that it does not refuse. A command holds all of its own in one string.
options_of() {
    local option
    [[ -e candidates ]] || { strings "$BUILD/bin/asneeded" | grep -xP '(?=.*=)(--[a-z-]+=? ?)+' && echo --format; } |
        tr -s '= ' '\n' | grep -vx -e --help -e --version | sort -u >candidates
    while read -r option; do
        [[ $(asneeded "$1" "$option" --no-such-option --no-such-option 2>&1) == *"unknown option \"$option\""* ]] ||
            echo "$option"
    done <candidates
}

with_options() { commands | grep -vx -e help -e explain; }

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
    mapfile -t names < <(
        commands
        for command in $(with_options); do options_of "$command"; done
        strings "$BUILD/bin/asneeded" | grep -xE 'ASNEEDED_[A-Z_]+'
    )
    run echo "${names[@]}"
    has snapshot --sysroot --dir ASNEEDED_LOG
    for command in $(commands); do asneeded "$command" --help; done >help
    # The wrapper's word to its own children is nothing that a user sets.
    covers <(cat help && echo ASNEEDED_{NESTING,RUN,ADDED_RULES}) "${names[@]}"
    covers "$ROOT/docs/man/asneeded.1" "${names[@]}"
    run ! covers help --no-such-option
}

@test "each command has its own help, with just its options and an example" {
    for command in $(with_options); do
        run -0 asneeded "$command" --help
        has "usage: asneeded $command" 'example:'
        has_no ASNEEDED_CXX
        equal "$command: $(grep -oP '^  \K--[a-z-]+' <<<"$output" | sort)" "$command: $(options_of "$command")"
        equal "$(asneeded help "$command")" "$output"
    done
    equal "$(asneeded check --strict . --help)" "$(asneeded help check)"
    run -2 asneeded help chekc
    has 'did you mean "check"'
}

@test "the help and the rules' man page name every directive and fault" {
    run directives
    has deny max-version
    asneeded --help >help
    covers help "${lines[@]}"
    covers "$ROOT/docs/man/asneeded.rules.5" "${lines[@]}"
    run choices forbid
    has missing unused
    covers help "${lines[@]}"
    covers "$ROOT/docs/man/asneeded.rules.5" "${lines[@]}" denied unlisted required too-new outside undeferrable
}

# bats test_tags=tools
@test "both completions offer every command, and just the options that each takes" {
    local command taken
    equal "$(bash_offers '' | grep -v '^-')" "$(commands)"
    equal "$(zsh_offers '' | cut -d: -f1 | grep -v '^-' | sort)" "$(commands)"
    [[ $(options_of tree) == *--sysroot* && $(options_of tree) != *--strict* ]]
    for command in $(with_options); do
        taken=$(options_of "$command")
        equal "$command: $(bash_offers "$command" --)" "$command: $taken"
        equal "$command: $(zsh_offers "$command" -- | grep -oP '^\*?\K--[a-z-]+' | sort)" "$command: $taken"
    done
}

# bats test_tags=tools
@test "both completions offer every directive after --rule" {
    local expected
    expected=$( (directives && echo warn) | sort)
    equal "$(bash_offers check --rule '')" "$expected"
    equal "$(zsh_offers check -- | tr '\n' ' ' | grep -oP ':directive:\(\K[^)]+' | xargs -n 1 | sort)" "$expected"
}
