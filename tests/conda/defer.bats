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
    echo 'V1 { global: *; };' >heavy.map
    "${old[@]}" -shared -fPIC -xc - -o libheavy.so -Wl,--version-script=heavy.map \
        <<<'int level = 3; int heavy(void) { return 3; }'
    object main.o 'void *dlsym(void *, const char *); extern int level; int heavy(void);
        int main(int argc, char **argv) { return argc > 1 ? heavy() + level + (dlsym(0, "heavy") == heavy) : 0; }'
    rules 'defer libheavy' 'max-version GLIBC_2.17'
    for linker in "${LINKERS[@]}"; do
        asneeded "${old[@]}" -fuse-ld="$linker" main.o -L. -lheavy -ldl "-Wl,-rpath,$PWD" -o linked
        "${old[@]}" -fuse-ld="$linker" main.o -L. -lheavy -ldl "-Wl,--enable-new-dtags,-rpath,$PWD" -o trimmed
        asneeded trim --defer trimmed
        for file in linked trimmed; do
            lacks $file libheavy
            run -7 ./$file call
            run -7 "$root/lib64/ld-linux-x86-64.so.2" --library-path "$root/lib64" "$PWD/$file" call
        done
    done
    object plain.o 'int heavy(void); int main(void) { return heavy(); }'
    asneeded "${old[@]}" plain.o -L. -lheavy "-Wl,-rpath,$PWD" -o main
    needs main libdl
    run -3 "$root/lib64/ld-linux-x86-64.so.2" --library-path "$root/lib64" ./main
}

@test "a trimmed wheel passes through auditwheel, with an old and a new patchelf" {
    local version tree
    conda_environment "$PWD/audit" auditwheel
    library kit/libgpu.so.1 'int gpu(void) { return 7; }'
    library kit/libkept.so.1 'int kept(void) { return 0; }'
    program host 'void *dlopen(const char *, int), *dlsym(void *, const char *);
        int main(int n, char **v) { return ((int (*)(void))dlsym(dlopen(v[1], 2), "work"))(); }'
    for version in system 0.17 0.19; do
        [[ $version == system ]] || conda_environment "$PWD/patchelf-$version" "patchelf=$version"
        tree=tree-$version
        library $tree/fast/fast.so 'int getpid(void);
            int gpu(void), kept(void); int work(void) { return gpu() + kept() * getpid(); }' \
            kit/libgpu.so.1 kit/libkept.so.1 -Wl,-z,max-page-size=0x200000
        PATH=$PWD/patchelf-$version/bin:$PATH asneeded trim --defer --library-path kit --rule 'defer libgpu else 9 for gpu' $tree
        mkdir $tree/fast-1.dist-info
        printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n' >$tree/fast-1.dist-info/WHEEL
        printf 'Metadata-Version: 2.1\nName: fast\nVersion: 1\n' >$tree/fast-1.dist-info/METADATA
        (cd $tree && find fast* -type f -printf '%p,,\n' >../RECORD && mv ../RECORD fast-1.dist-info && zip -qr fast-1-py3-none-linux_x86_64.whl fast*)
        LD_LIBRARY_PATH=$PWD/kit PATH=$PWD/audit/bin:$PATH run -0 auditwheel repair -w $tree/repaired $tree/*.whl
        has_no WARNING
        python3 -m zipfile -e $tree/repaired/*.whl $tree/installed
        run -9 ./host $tree/installed/fast/fast.so
        LD_LIBRARY_PATH=kit run -7 ./host $tree/installed/fast/fast.so
    done
}
