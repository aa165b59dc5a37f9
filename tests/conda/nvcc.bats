#!/usr/bin/env bats
# The real nvcc, which needs no GPU to link.
load conda

setup_file() { conda_environment "$BATS_FILE_TMPDIR/cuda" cuda-nvcc-tools cuda-nvcc-impl; }

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
    NVCC=$BATS_FILE_TMPDIR/cuda/bin/nvcc
    LINE=(-cudart none -cudadevrt none main.o -L. -lused -lidle)
}

@test "nvcc gets a shim on PATH and through CUDACXX" {
    run ! "$NVCC" -flto "${LINE[@]}" -o out
    mkdir bin
    script bin/nvcc "exec $NVCC \"\$@\""
    PATH=$PWD/bin:$PATH asneeded run -- nvcc -flto "${LINE[@]}" -o out
    # shellcheck disable=SC2016
    CUDACXX=$NVCC asneeded run -- sh -c '$CUDACXX "$@"' sh -flto "${LINE[@]}" -o other
    equal "$(LD_LIBRARY_PATH=. ./out) $(LD_LIBRARY_PATH=. ./other)" 'used used'
}

@test "a -Wl, that leaks to nvcc is respelt, and the rules' run path reaches it" {
    run ! "$NVCC" "${LINE[@]}" -Wl,-rpath,/opt/mpi/lib -o out
    rules 'add-rpath libused'
    asneeded "$NVCC" "${LINE[@]}" -Wl,-rpath,/opt/mpi/lib -o out
    equal "$(run_path out) $(./out)" "/opt/mpi/lib:$PWD used"
}

@test "nvcc's own options hide neither the link nor its output" {
    rules 'deny libused'
    for flags in '-g -G' -objtemp '-opt-info inline' -lineinfo; do
        read -ra words <<<"$flags"
        run -1 asneeded "$NVCC" -o app "${words[@]}" "${LINE[@]}"
        has 'app needs libused.so'
        [[ ! -e app ]]
    done
}

@test "a flag of the host compiler is passed on with -Xcompiler, and nvcc's own are not" {
    echo 'int main(void) { return _REENTRANT + __SANITIZE_ADDRESS__; }' >flags.c
    flags=(-pthread -Wall -Werror -fexceptions '-fsanitize=undefined,address' -Wno-deprecated-gpu-targets -fmad=true)
    run ! "$NVCC" "${flags[@]}" -c flags.c
    asneeded "$NVCC" "${flags[@]}" -c flags.c
    run -0 asneeded explain "$NVCC" "${flags[@]}" -c flags.c
    has ' -Wno-deprecated-gpu-targets -fmad=true '
    asneeded "$NVCC" -pthread "${LINE[@]}" -o out
    equal "$(LD_LIBRARY_PATH=. ./out)" used
}
