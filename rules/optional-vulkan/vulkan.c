/* Stands in for the Vulkan loader, and answers as that does where no driver or layer is installed.
 */

#define DOES_NOTHING(name)                                                                         \
    void name(void) {                                                                              \
    }

int strcmp(const char *a, const char *b);

enum { INCOMPLETE = 5, LAYER_NOT_PRESENT = -6, INCOMPATIBLE_DRIVER = -9 };

typedef struct {
    char name[256];
    unsigned version;
} Extension;

typedef void (*Function)(void);

int vkCreateInstance(void) {
    return INCOMPATIBLE_DRIVER;
}

int vkEnumerateInstanceVersion(unsigned *version) {
    *version = ASNEEDED_MAJOR << 22 | ASNEEDED_MINOR << 12 | ASNEEDED_PATCH;
    return 0;
}

int vkEnumerateInstanceLayerProperties(unsigned *count) {
    *count = 0;
    return 0;
}

/* The loader provides these extensions itself, so a program may take them for granted. */
int vkEnumerateInstanceExtensionProperties(const char *layer, unsigned *count, Extension *list) {
    static const Extension own[] = {{"VK_EXT_debug_report", 10}, {"VK_EXT_debug_utils", 2}};
    const unsigned total = sizeof own / sizeof *own;
    if (layer && *layer)
        return LAYER_NOT_PRESENT;
    if (!list || *count > total)
        *count = total;
    for (unsigned i = 0; list && i < *count; i++)
        list[i] = own[i];
    return *count < total ? INCOMPLETE : 0;
}

/* Without an instance, only the global commands can be asked for. */
Function vkGetInstanceProcAddr(void *instance, const char *name) {
    (void)instance;
#define OFFER(command)                                                                             \
    if (strcmp(name, #command) == 0)                                                               \
    return (Function)(command)
    OFFER(vkCreateInstance);
    OFFER(vkEnumerateInstanceVersion);
    OFFER(vkEnumerateInstanceLayerProperties);
    OFFER(vkEnumerateInstanceExtensionProperties);
    OFFER(vkGetInstanceProcAddr);
    return 0;
}

DOES_NOTHING(vkDestroyDevice)
DOES_NOTHING(vkDestroyInstance)
