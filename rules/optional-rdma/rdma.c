/* Stands in for libibverbs, librdmacm and PSM2, and answers as they do with no adapter's driver. */

#define RETURNS(type, name, value)                                                                 \
    type name(void) {                                                                              \
        return value;                                                                              \
    }
#define DOES_NOTHING(name)                                                                         \
    void name(void) {                                                                              \
    }

int *__errno_location(void);

enum { ENODEV = 19, ENOSYS = 38 };

#define FAILS(type, name, value)                                                                   \
    type name(void) {                                                                              \
        *__errno_location() = ENODEV;                                                              \
        return value;                                                                              \
    }

static void *no_devices(int *count, int error) {
    if (count)
        *count = 0;
    *__errno_location() = error;
    return 0;
}

void *ibv_get_device_list(int *count) {
    return no_devices(count, ENOSYS);
}

DOES_NOTHING(ibv_free_device_list)

static int fork_is_initialized;

int ibv_fork_init(void) {
    fork_is_initialized = 1;
    return 0;
}

RETURNS(int, ibv_is_fork_initialized, fork_is_initialized)

void *rdma_get_devices(int *count) {
    return no_devices(count, ENODEV);
}

DOES_NOTHING(rdma_free_devices)
DOES_NOTHING(rdma_freeaddrinfo)
FAILS(void *, rdma_create_event_channel, 0)
FAILS(int, rdma_create_id, -1)
FAILS(int, rdma_create_ep, -1)
FAILS(int, rdma_getaddrinfo, -1)
FAILS(int, rsocket, -1)

enum { PSM2_NOT_INITIALIZED = 5, PSM2_INTERNAL_ERROR = 8 };

RETURNS(int, psm2_error_register_handler, 0)
RETURNS(int, psm2_init, PSM2_INTERNAL_ERROR)
RETURNS(int, psm2_finalize, PSM2_NOT_INITIALIZED)

int psm2_ep_num_devunits(unsigned *count) {
    if (count)
        *count = 0;
    return PSM2_NOT_INITIALIZED;
}

const char *psm2_error_get_string(int status) {
    return status ? "PSM2 is not installed" : "success";
}
