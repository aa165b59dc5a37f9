#!/usr/bin/env bats
# What a broken rule says of its cause and its cure.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
}

@test "deferring is not advised for a library that the compiler's own constructor calls" {
    rules 'deny libcudart'
    for name in cudaFree __cudaRegisterFatBinary; do
        library libcudart.so "$(says $name)"
        object kernel.o "$(calls $name)"
        run -1 asneeded clang kernel.o -L. -lcudart -o out
        if [[ $name == cudaFree ]]; then has 'can be deferred'; else has_no deferred; fi
    done
}

@test "deny names the object that pulled a member in" {
    object gpu.o 'void used(void); void gpu(void) { used(); }'
    ar rcs libmpl.a gpu.o
    object proxy.o "$(calls gpu)"
    rules 'deny libused'
    run -1 asneeded clang proxy.o libmpl.a -L. -lused -o out
    has 'libmpl.a(gpu.o) uses used, and proxy.o brings it in for gpu'
}
