#!/usr/bin/env bats
# A helper program that is linked with a convenience archive with GPU code in it, as MPICH's Hydra is.
load ../helpers
load ../gpu-code

setup() {
    isolate "$BATS_TEST_TMPDIR"
    echo 'libcudart.so.13 { cuda*; };' >cudart.map
    library cuda/lib/libcudart.so.13 'int cudaGetDeviceCount(int *n) { return *n = 0; }' -Wl,--version-script=cudart.map
    ln -s libcudart.so.13 cuda/lib/libcudart.so
    make_hydra "$PWD/cuda/lib"
}

@test "drop removes a library that only discarded code refers to" { dead_code_is_dropped; }

@test "deny names the member and the symbol, and add-rpath makes the program start" { live_code_is_explained; }

@test "drop leaves a shared library whole if the reference is live" {
    rules 'drop libcudart'
    for linker in "${LINKERS[@]}"; do
        asneeded clang -fuse-ld="$linker" -shared live.o "${HYDRA[@]}" -o out.so
        needs out.so libcudart
    done
}

@test "deny says so when nothing uses the library, and that drop would remove it" {
    rules 'deny libcudart'
    run -1 asneeded gcc dead.o "${HYDRA[@]}" -o out
    has 'nothing uses it' '"drop libcudart" would remove it'
}

@test "add-rpath adds nothing for a library that is not needed" {
    rules 'add-rpath libcudart' 'drop libcudart'
    asneeded clang dead.o "${HYDRA[@]}" -o out
    lacks out libcudart
    equal "$(run_path out)" ''
}

@test "add-rpath never adds a default, stubs or .libs directory, and keeps LD_RUN_PATH" {
    rules 'add-rpath libcudart libz'
    for dir in stubs .libs; do
        cp -a cuda/lib $dir
        asneeded clang live.o libmpl.a -L$dir -lcudart -L/usr/lib/"$(gcc -print-multiarch)" -lz -o out
        equal "$(run_path out)" ''
    done
    LD_RUN_PATH=/opt/first asneeded clang live.o "${HYDRA[@]}" -o out
    equal "$(run_path out)" "/opt/first:$PWD/cuda/lib"
}
