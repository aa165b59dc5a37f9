/* Stands in for the HSA runtime, and answers as that does without the amdgpu driver. */

#define RETURNS(type, name, value)                                                                 \
    type name(void) {                                                                              \
        return value;                                                                              \
    }

enum { OUT_OF_RESOURCES = 0x1008, NOT_INITIALIZED = 0x100b };

RETURNS(int, hsa_init, OUT_OF_RESOURCES)
RETURNS(int, hsa_iterate_agents, NOT_INITIALIZED)
RETURNS(int, hsa_system_get_info, NOT_INITIALIZED)
RETURNS(int, hsa_shut_down, NOT_INITIALIZED)

int hsa_status_string(int status, const char **text) {
    if (text)
        *text = status ? "the HSA runtime is not installed" : "success";
    return 0;
}
