#include "needed/nvidia.h"

#include "base/path.h"

/* For a function, the first row that matches counts. */
static const NvidiaLibrary libraries[] = {
    {"libcufile", .functions = {"cuFile*"}},
    {"libcuda", {"cu[A-Z]*"}, .driver = true},
    {"libnvidia-ml", {"nvml*"}, .driver = true},
    {"libcudart", .functions = {"cuda[A-Z]*", "__cuda*"}},
    {"libcublasLt", .functions = {"cublasLt*"}},
    {"libcublas", .functions = {"cublas*"}},
    {"libnccl", .functions = {"nccl*", "pnccl*"}},
};

const NvidiaLibrary *nvidia_library(const char *name) {
    for (size_t i = 0; i < COUNT(libraries); i++) {
        const char *rest = text_after(path_base(name), libraries[i].stem);
        if (rest && text_after(rest, ".so"))
            return &libraries[i];
    }
    return NULL;
}

const NvidiaLibrary *nvidia_definer(const char *function) {
    for (size_t i = 0; i < COUNT(libraries); i++)
        if (text_matches_any(function, libraries[i].functions))
            return &libraries[i];
    return NULL;
}
