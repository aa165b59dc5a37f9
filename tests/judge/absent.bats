#!/usr/bin/env bats
# `forbid absent` fails a file that would use its fall-back on this machine.
load ../helpers
load ../findings

setup() {
    isolate "$BATS_TEST_TMPDIR"
    library driver/libdriver.so.1 ''
    library kit/libgpu.so.1 'int gpu(void) { return 0; }'
    object main.o 'int gpu(void); int main(void) { return gpu(); }'
}

deferring() { echo "$1" >link.rules && ASNEEDED_RULES=link.rules asneeded clang main.o kit/libgpu.so.1 -o app; }
verdicts() { of_findings '"\(.severity):\(.fault):\(.library)"' --rule 'forbid absent' "$@" app; }

@test "a deferred library that is not found is absent, also with a fall-back and under system" {
    deferring 'defer libgpu else 100 for gpu'
    run -100 ./app
    equal "$(findings app)" ''
    equal "$(verdicts)" error:absent:libgpu.so.1
    equal "$(verdicts --rule 'system libgpu')" error:absent:libgpu.so.1
    equal "$(verdicts --rule 'warn forbid absent')" warning:absent:libgpu.so.1
    LD_LIBRARY_PATH=kit ./app
    equal "$(verdicts --library-path kit)" ''
}

@test "the library after if, and one that the deferred library needs, must be there too" {
    deferring 'defer libgpu if libdriver.so.1 else 100 for gpu'
    LD_LIBRARY_PATH=kit run -100 ./app
    equal "$(verdicts --library-path kit)" error:absent:libdriver.so.1
    deferring 'defer libgpu else 100 for gpu'
    library kit/libgpu.so.1 'int gpu(void) { return 0; }' driver/libdriver.so.1
    LD_LIBRARY_PATH=kit run -100 ./app
    equal "$(findings --library-path kit app)" ''
    equal "$(verdicts --library-path kit)" error:missing:libdriver.so.1
    equal "$(verdicts --library-path kit:driver)" ''
}
