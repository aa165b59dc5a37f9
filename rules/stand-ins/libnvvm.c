/* Stands in for libNVVM. libcudart.c says how these files work. */

const char *nvvmGetErrorString(int status) {
    return status ? "libNVVM is not installed" : "success";
}
