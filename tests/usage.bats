#!/usr/bin/env bats
# What asneeded says about itself.

load helpers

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
