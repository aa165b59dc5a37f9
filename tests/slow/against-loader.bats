#!/usr/bin/env bats
load ../helpers

@test "check exits 0 exactly when the loader starts a program that was damaged at random" {
    run -0 "$ROOT/tests/tools/against_loader.py" --count 300
    has started 'not found (required' 'wrong ELF class' 'OS ABI' 'No such file' staged: as_plugin: aligned 'static TLS'
    script bin/asneeded 'exit 0'
    PATH=$PWD/bin:$PATH run -1 "$ROOT/tests/tools/against_loader.py" --count 10
    has DISAGREE
}

@test "the same holds for the programs in /usr/bin" {
    run -0 "$ROOT/tests/tools/against_loader.py" --count 0 /usr/bin
    has started
}
