#!/usr/bin/env bats
# Holds the stand-ins against the headers and libraries of CUDA 13 and HIP 6. The versions are pinned, so that
# a new release cannot fail these tests. gromacs.bats does the same for CUDA 12.
load conda
load ../defer
load ../presets

setup_file() {
    conda_environment "$BATS_FILE_TMPDIR/cuda" cuda-version=13.2 cuda-{cudart,driver,nvml}-dev cuda-crt \
        libcublas-dev=13.3 nccl=2.29
    # The libraries of these would take gigabytes.
    conda_environment "$BATS_FILE_TMPDIR/headers" --no-deps cuda-{cupti-dev,nvrtc-dev,nvvm-impl}=13.2 \
        lib{nvfatbin,nvjitlink}-dev=13.2 libcufft-dev=12.2 libcufile-dev=1.17 libcurand-dev=10.4 libcusolver-dev=12.1 \
        libcusparse-dev=12.7 libnpp-dev=13.1 libnvjpeg-dev=13.0 libcudnn-dev=9.20 cutensor=2.5
    conda_environment "$BATS_FILE_TMPDIR/rocm" hip-runtime-amd=6.3.3 rocm-smi=7.0.2
}

setup() {
    isolate "$BATS_TEST_TMPDIR"
    PREFIX=$BATS_FILE_TMPDIR/cuda
    TOOLKIT=$PREFIX/targets/x86_64-linux
    rules 'include optional-cuda'
}

# call_all LIBRARY STATUS_TYPE HEADER...: calls all that the library exports and the headers declare. The results
# are in `ours`, and those of the real library with no driver, for functions that return no status, in `real`.
call_all() {
    local flags=(-w -std=c++17 -I. "-I$TOOLKIT/include" "-I$PREFIX/include") calls
    printf '#include <%s>\n' "${@:3}" >calls.inc
    nm -D --defined-only --without-symbol-versions "$1" | awk '$2 ~ /[TW]/ { print $3 }' >exported
    calls=$(clang++ "${flags[@]}" -fsyntax-only -fno-color-diagnostics -Xclang -ast-dump -xc++ calls.inc |
        sed -nE "/ inline/d; s/.*-FunctionDecl [^']* (\w+) '([^']*)'.*/\1 \2/p" |
        awk 'NR == FNR { exported[$1]; next } $1 in exported && !seen[$1]++ { $1 = $1 ","; printf "CALL(%s) ", $0 }' exported -)
    printf 'using Status = %s;\n#define CALLS %s\n' "$2" "$calls" >>calls.inc
    clang++ "${flags[@]}" -c "$FIXTURES/stand-ins/call-all.cpp"
    asneeded clang++ call-all.o "$1" "$PREFIX/lib/libstdc++.so.6" -o deferring
    without_cuda ./deferring >ours 2>said
    sort -o ours ours
    clang++ call-all.o "$1" "$PREFIX/lib/libstdc++.so.6" -o plain
    ln -sf "$1" "$(readelf -d "$1" | sed -n 's/.*(SONAME).*\[\(.*\)\]/\1/p')"
    LD_LIBRARY_PATH=.:$PREFIX/lib without_cuda ./plain results >real

    # A floating-point result that was missed could look right by chance.
    clang -c -DASNEEDED_{STATUS,MAJOR,MINOR,PATCH}=1 "$ROOT/rules/stand-ins/$(basename "$1" .so).c" -o stand-in.o
    equal "$(awk '$2 != "status" { print $1 }' ours | grep -Fxvf <(nm -j --defined-only stand-in.o))" ''
}

# returns STATUS AT_LEAST [FUNCTION...]: that many functions return the status, and only those that are named succeed.
returns() {
    (($(grep -c " status $1$" ours) >= $2))
    equal "$(awk -v status="$1" '$2 == "status" && $3 != status { print $1 "=" $3 }' ours | xargs)" \
        "$(for name in "${@:3}"; do echo "$name=0"; done | xargs)"
}

# The other functions give what the real ones do, but for these lines.
differs_from_real() { equal "$(grep -v ' status ' ours | grep -Fxvf real | xargs)" "$*"; }

@test "libcudart's stand-in covers its headers" {
    call_all "$TOOLKIT/lib/libcudart.so" cudaError_t cuda_runtime_api.h
    returns 100 300 cudaDriverGetVersion cudaRuntimeGetVersion
    grep -x 'cudaGetErrorString text readable' ours
    differs_from_real
}

@test "libcuda's stand-in covers its headers" {
    call_all "$TOOLKIT/lib/stubs/libcuda.so" CUresult cuda.h
    returns 100 400 cuDriverGetVersion cuGetErrorName cuGetErrorString
    run -1 grep -v ' status ' ours
}

@test "libnvidia-ml's stand-in covers its headers" {
    call_all "$TOOLKIT/lib/stubs/libnvidia-ml.so" nvmlReturn_t nvml.h
    returns 9 300
    equal "$(grep -v ' status ' ours)" 'nvmlErrorString text readable'
}

@test "libcublas's stand-in covers its headers, also the old one" {
    call_all "$TOOLKIT/lib/libcublas.so" cublasStatus_t cublasXt.h
    returns 1 400 cublasGetProperty cublasGetVersion_v2
    differs_from_real

    # Here the real library's results are uninitialised memory, and cublasGetError has the failure.
    call_all "$TOOLKIT/lib/libcublas.so" cublasStatus_t cublas.h
    returns 1 400 cublasGetProperty cublasGetVersion{,_v2}
    grep -x 'cublasSdot value 00000000' ours
    run -1 grep -vE '^cublasGetCudartVersion | (status .|text readable|value 0+)$' ours
}

@test "libcublasLt's stand-in covers its headers" {
    call_all "$TOOLKIT/lib/libcublasLt.so" cublasStatus_t cublasLt.h
    returns 1 40 cublasLtGetProperty
    differs_from_real
}

@test "libnccl's stand-in covers its headers, and ends the process where it has no answer" {
    call_all "$PREFIX/lib/libnccl.so" ncclResult_t nccl.h nccl_device.h
    returns 1 80 ncclGetVersion pncclGetVersion
    local name fatal=()
    for name in nccl{LLA2ACalcSlots,Team{Lsa,Rail,RankToLsa,RankToWorld,World}}; do
        fatal+=("$name ends 127")
        grep "^cannot call $name: " said
    done
    differs_from_real "${fatal[@]}"
}

@test "the toolkit's stand-ins agree with the headers of CUDA 13, and have every function that returns no status" {
    local more=$BATS_FILE_TMPDIR/headers
    export CPATH=$TOOLKIT/include:$PREFIX/include:$more/targets/x86_64-linux/include:$more/include:$more/nvvm/include
    toolkit_agrees
    agrees stand-ins/libcudnn.c cudnn.h --functions cudnn --status cudnnStatus_t
    agrees optional-cuda/cutensor.c cutensor.h
}

@test "the stand-ins for ROCm agree with the headers of HIP 6, and answer as its libraries do" {
    local rocm=$BATS_FILE_TMPDIR/rocm
    hip_agrees "-I$rocm/include"
    no_device /dev/kfd
    rules 'include optional-rocm'
    local line=(gcc -w "-I$rocm/include" "$FIXTURES/presets/rocm.c" "-L$rocm/lib" "-Wl,-rpath,$PWD/lib"
        -lamdhip64 -lhsa-runtime64 -lrocm_smi64)
    ln -s "$rocm/lib" lib
    "${line[@]}" -o plain
    asneeded "${line[@]}" -o probe
    ./plain >real
    grep -x 'version = 603.*' real
    ./probe | diff real -
    rm lib
    without 'libamdhip64 libhsa-runtime64 librocm_smi64' ./probe | diff real -
}
