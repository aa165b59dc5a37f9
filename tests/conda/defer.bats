#!/usr/bin/env bats
load conda
load ../defer

@test "a launcher in Hydra's shape starts without the real libcudart, and uses it where it is" {
    conda_environment "$PWD/env" cuda-cudart-dev
    export CUDA=$PWD/env/lib
    local flags="LDFLAGS=-Wl,-rpath,$CUDA -Wl,--as-needed,-z,now,--disable-new-dtags,--gc-sections"
    launcher_by_libtool plain CC=clang "$flags"
    rules 'defer libcudart'
    launcher_by_libtool strict CC=asneeded-clang "$flags"
    rules 'defer libcudart else 100'
    launcher_by_libtool lenient CC=asneeded-clang "$flags"

    local version
    version=$(launcher_runs plain version)
    ((version >= 12000))
    for build in strict lenient; do
        equal "$(launcher_runs $build version)" "$version"
        equal "$(launcher_runs $build gpus)" "$(launcher_runs plain gpus)"
    done

    mv env gone
    run -127 launcher_runs plain
    equal "$(launcher_runs strict)" started
    run -127 launcher_runs strict gpus
    has cudaGetDeviceCount libcudart.so
    equal "$(launcher_runs lenient gpus)" 'no GPU'
}

@test "against glibc 2.17 the stubs take dlopen from libdl, and run on that glibc" {
    conda_environment "$PWD/env" sysroot_linux-64=2.17
    local root=$PWD/env/x86_64-conda-linux-gnu/sysroot linker
    local old=(clang --sysroot="$root" -B"$root/usr/lib64" --gcc-toolchain=/usr -static-libgcc -L"$root/usr/lib64" -L"$root/lib64")
    echo 'V1 { global: heavy; };' >heavy.map
    "${old[@]}" -shared -fPIC -xc - -o libheavy.so -Wl,--version-script=heavy.map <<<'int heavy(void) { return 7; }'
    object main.o 'int heavy(void); int main(int argc) { return argc > 1 ? heavy() : 0; }'
    rules 'defer libheavy' 'max-version GLIBC_2.17'
    for linker in "${LINKERS[@]}"; do
        asneeded "${old[@]}" -fuse-ld="$linker" main.o -L. -lheavy "-Wl,-rpath,$PWD" -o main
        lacks main libheavy
        needs main libdl
        run -7 ./main call
        run -7 "$root/lib64/ld-linux-x86-64.so.2" --library-path "$root/lib64" ./main call
    done
}
