# For the tests of the optional-* presets against real libraries and headers.

# no_device FILE...: a stand-in is compared with the real library on a machine that has none of these.
no_device() {
    local file
    for file; do [[ ! -e $file ]] || skip "this machine has $file"; done
    mkdir -p nothing
    unset DISPLAY WAYLAND_DISPLAY WAYLAND_SOCKET
    export XDG_RUNTIME_DIR=$PWD/nothing OCL_ICD_VENDORS=$PWD/nothing __EGL_VENDOR_LIBRARY_DIRS=$PWD/nothing \
        VK_ICD_FILENAMES=$PWD/nothing/none.json VK_LAYER_PATH=$PWD/nothing PULSE_SERVER=unix:$PWD/nothing/none
}

# without 'libA libB' PROGRAM ARGUMENT...: the loader finds an empty file first for each of these
# installed libraries, and so cannot load it.
without() {
    local dir name soname
    dir=$(mktemp -d)
    for name in $1; do
        for soname in $(/sbin/ldconfig -p | awk -v name="$name.so." 'index($1, name) == 1 { print $1 }'); do
            : >"$dir/$soname"
        done
    done
    LD_LIBRARY_PATH=$dir "${@:2}"
}

# against_headers STAND_IN 'HEADER...' ARGUMENT...: prints the disagreements. See tools/stand_ins.py.
against_headers() {
    # shellcheck disable=SC2086
    printf '#include <%s>\n' $2 | "$ROOT/tests/tools/stand_ins.py" "$ROOT/rules/$1" "${@:3}" || echo 'no result'
}

# agrees STAND_IN 'HEADER...' ARGUMENT...
agrees() { equal "$(against_headers "$@")" ''; }

# hip_agrees ARGUMENT...: the compiler declares the functions that it calls itself, and no header has them.
hip_agrees() {
    agrees stand-ins/libamdhip64.c 'hip/hip_runtime_api.h hip/hiprtc.h' -D__HIP_PLATFORM_AMD__ \
        --functions hip --status 'hipError_t|hiprtcResult' "$@"
    agrees stand-ins/librocm_smi64.c rocm_smi/rocm_smi.h --functions rsmi_ --status rsmi_status_t "$@"
    agrees optional-rocm/hsa.c hsa/hsa.h "$@"
}

# toolkit_agrees: the stand-ins for the CUDA toolkit, against the headers on CPATH.
toolkit_agrees() {
    local library functions status headers
    while read -r library functions status headers; do
        agrees "stand-ins/$library.c" "$headers" --functions "$functions" --status "$status"
    done <<'END'
libcuda cu[A-Z] CUresult cuda.h cudaGL.h
libnvidia-ml nvml(?!DeviceGetCount$) nvmlReturn_t nvml.h
libcudart cuda cudaError_t cuda_runtime_api.h cuda_gl_interop.h
libcublas cublas cublasStatus_t cublas.h
libcublasLt cublasLt cublasStatus_t cublasLt.h
libcufft cufft cufftResult cufftXt.h
libcufile cuFile CUfileError_t cufile.h
libcupti cupti CUptiResult stdbool.h cupti.h cupti_profiler_target.h
libcurand curand curandStatus_t curand.h
libcusolver cusolver cusolverStatus_t cusolverDn.h cusolverSp.h cusolverRf.h cusolverMg.h
libcusparse cusparse cusparseStatus_t cusparse.h
libnvfatbin nvFatbin nvFatbinResult nvFatbin.h
libnvJitLink _*nvJitLink nvJitLinkResult nvJitLink.h
libnvjpeg nvjpeg nvjpegStatus_t nvjpeg.h
libnvrtc nvrtc nvrtcResult nvrtc.h
libnvvm nvvm nvvmResult nvvm.h
END
    agrees optional-cuda/npp.c nppcore.h
}
