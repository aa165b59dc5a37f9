#!/usr/bin/env bats
# `include optional-cuda` on programs from the real nvcc, with NVIDIA's real libraries. No GPU is needed.
load conda
load ../defer

setup_file() {
    conda_environment "$BATS_FILE_TMPDIR/cuda" cuda-version=13.2 cuda-nvcc-{tools,impl} cuda-{cudart,driver}-dev libcublas-dev
}

setup() {
    isolate "$BATS_TEST_TMPDIR"
    NVCC=$BATS_FILE_TMPDIR/cuda/bin/nvcc
    TOOLKIT=$BATS_FILE_TMPDIR/cuda/targets/x86_64-linux/lib
    cp "$FIXTURES"/cuda/* .
    rules 'include optional-cuda'
    # Too old for the real libcudart, which therefore fails with a status and a text of its own.
    library driver/libcuda.so.1 'int cuDriverGetVersion(int *version) { *version = 1000; return 0; }'
}

with_toolkit() { LD_LIBRARY_PATH=$TOOLKIT without_cuda "$@"; }
with_driver() { LD_LIBRARY_PATH=$TOOLKIT:$PWD/driver without_cuda "$@"; }

# runs_anywhere NVCC_ARGUMENT...: leaves what the program prints without CUDA in $output.
runs_anywhere() {
    "$NVCC" -cudart shared "$@" -o plain
    asneeded "$NVCC" -cudart shared "$@" -o app 2>said
    equal "$(cat said)" ''
    run -127 without_cuda ./plain

    run -0 with_driver ./plain
    has cudaErrorInsufficientDriver
    local real=$output
    run -0 with_driver ./app
    equal "$output" "$real"

    run -0 with_toolkit ./app
    local no_driver=$output
    run -0 without_cuda ./app
    equal "$output" "$no_driver"
    has fall-back: cudaErrorNoDevice 'CUDA or its driver is not installed'
}

@test "a launch without CUDA evaluates its arguments, and leaves an error" {
    "$NVCC" -c kernel.cu
    runs_anywhere kernel.o
}

@test "a program with __device__, __constant__ and __managed__ variables falls back" {
    "$NVCC" -c variables.cu
    runs_anywhere variables.o
}

@test "a program with relocatable device code falls back" {
    "$NVCC" -rdc=true -c rdc.cu rdc-twice.cu
    runs_anywhere -rdc=true rdc.o rdc-twice.o
}

@test "thrust throws an exception that can be printed" {
    "$NVCC" -c thrust.cu
    runs_anywhere thrust.o
}

@test "a cuBLAS program falls back, and cleans up after main" {
    "$NVCC" -c cublas.cu
    runs_anywhere cublas.o -lcublas
    has CUBLAS_STATUS_NOT_INITIALIZED
    LD_DEBUG=files run -0 with_toolkit ./app
    has_no 'calling init: '"$TOOLKIT"
}

@test "an MPI library that forgives only 'no device' starts with and without the toolkit" {
    "$NVCC" -Xcompiler -fPIC -c mpi.cu
    local line=(g++ -shared mpi.o "-L$TOOLKIT" "-L$TOOLKIT/stubs" -lcudart -lcuda -o libmpi.so)
    asneeded "${line[@]}"
    program app "$(calls mpi_init)" -lmpi "-Wl,-rpath,$PWD"
    equal "$(without_cuda ./app)" 'initialised with no GPU'
    equal "$(with_toolkit ./app)" 'initialised with no GPU'
    run -1 with_driver ./app
    equal "$output" 'fatal error 35'

    # With no "if", installing the toolkit stops it.
    rules 'defer libcudart libcuda else 100'
    asneeded "${line[@]}"
    equal "$(without_cuda ./app)" 'initialised with no GPU'
    run -1 with_toolkit ./app
    equal "$output" 'fatal error 35'
}

@test "a plain defer accepts a shared library whose exit handler only unregisters its kernels" {
    "$NVCC" -Xcompiler -fPIC -Dmain=start -c variables.cu
    rules 'defer libcudart else 100'
    asneeded g++ -shared variables.o "-L$TOOLKIT" -lcudart -o libvariables.so
    program app 'int _Z5startv(void); int main(void) { return _Z5startv(); }' -lvariables "-Wl,-rpath,$PWD"
    run -0 without_cuda ./app
    has cudaErrorNoDevice
    run -0 with_driver ./app
    has cudaErrorInsufficientDriver
}

@test "the README's example runs without CUDA" {
    cp -r "$ROOT/examples/optional-cuda" example
    rm asneeded.rules
    PATH=${NVCC%/*}:$PATH asneeded run -- make -C example
    run -0 without_cuda example/squares
    equal "$output" $'using the processor: CUDA or its driver is not installed\n328350'
    run -0 with_driver example/squares
    has 'driver version is insufficient' 328350
}
