// Adds up squares on a GPU if there is one, and on the processor if not.
#include <cstdio>

__managed__ int gpu_total;

__global__ void add_square() {
    atomicAdd(&gpu_total, threadIdx.x * threadIdx.x);
}

int main() {
    int gpus = 0, total = 0;
    cudaError_t status = cudaGetDeviceCount(&gpus);
    if (status == cudaSuccess) {
        add_square<<<1, 100>>>();
        status = cudaDeviceSynchronize();
    }
    if (status == cudaSuccess) {
        total = gpu_total;
    } else {
        printf("using the processor: %s\n", cudaGetErrorString(status));
        for (int i = 0; i < 100; i++)
            total += i * i;
    }
    printf("%d\n", total);
}
