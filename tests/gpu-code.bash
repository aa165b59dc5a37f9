# The two Hydra cases, for a stand-in libcudart and for the real one.

# make_hydra DIR: libcudart is in DIR.
make_hydra() {
    object gpu.o 'int cudaGetDeviceCount(int *); void gpu_count(void) { int n; cudaGetDeviceCount(&n); }
void gpu_init(void) {}' -ffunction-sections
    object util.o "$(says util started)"
    ar rcs libmpl.a gpu.o util.o
    object dead.o "$(calls gpu_init util)"
    object live.o "$(calls gpu_count util)"
    HYDRA=(libmpl.a "-L$1" -lcudart "-Wl,--gc-sections")
}

dead_code_is_dropped() {
    local linker
    rules 'drop libcudart'
    for linker in "${LINKERS[@]}"; do
        clang -fuse-ld="$linker" "$AS_NEEDED" dead.o "${HYDRA[@]}" -o control
        [[ $linker == lld ]] || needs control libcudart
        asneeded clang -fuse-ld="$linker" "$AS_NEEDED" dead.o "${HYDRA[@]}" -o out
        lacks out libcudart
        equal "$(env -i ./out)" started
    done
}

live_code_is_explained() {
    local linker
    for linker in "${LINKERS[@]}"; do
        rules 'drop libcudart' 'deny libcudart'
        run -1 asneeded clang -fuse-ld="$linker" live.o "${HYDRA[@]}" -o out
        has 'libmpl.a(gpu.o) uses cudaGetDeviceCount' 'add-rpath libcudart' '[denied, asneeded.rules:2]'
        clang -fuse-ld="$linker" live.o "${HYDRA[@]}" -o control
        run -127 env -i /lib64/ld-linux-x86-64.so.2 --inhibit-cache ./control
        rules 'add-rpath libcudart'
        asneeded clang -fuse-ld="$linker" live.o "${HYDRA[@]}" -o out
        equal "$(env -i /lib64/ld-linux-x86-64.so.2 --inhibit-cache ./out)" started
        equal "$(env -i ./out)" started
    done
}
