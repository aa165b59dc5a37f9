/* Stands in for OpenCL's ICD loader, and answers as that does where no platform is installed. */

#define RETURNS(type, name, value)                                                                 \
    type name(void) {                                                                              \
        return value;                                                                              \
    }

enum {
    INVALID_PLATFORM = -32,
    INVALID_DEVICE = -33,
    INVALID_CONTEXT = -34,
    INVALID_COMMAND_QUEUE = -36,
    INVALID_MEM_OBJECT = -38,
    INVALID_SAMPLER = -41,
    INVALID_PROGRAM = -44,
    INVALID_KERNEL = -48,
    INVALID_EVENT = -58,
    PLATFORM_NOT_FOUND = -1001,
};

int clGetPlatformIDs(unsigned room, void *platforms, unsigned *count) {
    (void)room, (void)platforms;
    if (count)
        *count = 0;
    return PLATFORM_NOT_FOUND;
}

int clGetDeviceIDs(void *platform, unsigned long long type, unsigned room, void *devices,
                   unsigned *count) {
    (void)platform, (void)type, (void)room, (void)devices;
    if (count)
        *count = 0;
    return INVALID_PLATFORM;
}

void *clCreateContextFromType(void *properties, unsigned long long type, void *notify, void *data,
                              int *status) {
    (void)properties, (void)type, (void)notify, (void)data;
    if (status)
        *status = INVALID_PLATFORM;
    return 0;
}

void *clCreateContext(void *properties, unsigned count, void *devices, void *notify, void *data,
                      int *status) {
    (void)properties, (void)count, (void)devices, (void)notify, (void)data;
    if (status)
        *status = INVALID_DEVICE;
    return 0;
}

RETURNS(int, clGetPlatformInfo, INVALID_PLATFORM)
RETURNS(int, clGetDeviceInfo, INVALID_DEVICE)
RETURNS(int, clGetContextInfo, INVALID_CONTEXT)
RETURNS(void *, clGetExtensionFunctionAddress, 0)
RETURNS(void *, clGetExtensionFunctionAddressForPlatform, 0)

/* A program that cleans up passes null handles to these. */
RETURNS(int, clFinish, INVALID_COMMAND_QUEUE)
RETURNS(int, clReleaseCommandQueue, INVALID_COMMAND_QUEUE)
RETURNS(int, clReleaseContext, INVALID_CONTEXT)
RETURNS(int, clReleaseDevice, INVALID_DEVICE)
RETURNS(int, clReleaseEvent, INVALID_EVENT)
RETURNS(int, clReleaseKernel, INVALID_KERNEL)
RETURNS(int, clReleaseMemObject, INVALID_MEM_OBJECT)
RETURNS(int, clReleaseProgram, INVALID_PROGRAM)
RETURNS(int, clReleaseSampler, INVALID_SAMPLER)
RETURNS(int, clUnloadCompiler, 0)
