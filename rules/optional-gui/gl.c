/* Stands in for GL, GLX and EGL, and answers as libglvnd does where no vendor's driver is
 * installed. */

#define RETURNS(type, name, value)                                                                 \
    type name(void) {                                                                              \
        return value;                                                                              \
    }
#define DOES_NOTHING(name)                                                                         \
    void name(void) {                                                                              \
    }

int strcmp(const char *a, const char *b);

typedef void (*Function)(void);

RETURNS(const char *, glGetString, 0)
RETURNS(unsigned, glGetError, 0)

/* Without a context, libglvnd's entry points do nothing. It hands one out for any name. */
static long no_context(void) {
    return 0;
}

RETURNS(Function, glXGetProcAddress, (Function)no_context)
RETURNS(Function, glXGetProcAddressARB, (Function)no_context)

/* A program that has a display but no libGL hears that the server has no GLX. */
enum { NO_EXTENSION = 3 };

RETURNS(int, glXQueryExtension, 0)
RETURNS(int, glXQueryVersion, 0)
RETURNS(const char *, glXQueryExtensionsString, 0)
RETURNS(const char *, glXQueryServerString, 0)
RETURNS(const char *, glXGetClientString, 0)
RETURNS(int, glXGetConfig, NO_EXTENSION)
RETURNS(int, glXGetFBConfigAttrib, NO_EXTENSION)
RETURNS(void *, glXChooseVisual, 0)
RETURNS(void *, glXCreateContext, 0)
RETURNS(void *, glXGetCurrentContext, 0)
RETURNS(void *, glXGetCurrentDisplay, 0)
RETURNS(unsigned long, glXGetCurrentDrawable, 0)
RETURNS(int, glXMakeCurrent, 0)
DOES_NOTHING(glXDestroyContext)

void *glXGetFBConfigs(void *display, int screen, int *count) {
    (void)display, (void)screen;
    if (count)
        *count = 0;
    return 0;
}

void *glXChooseFBConfig(void *display, int screen, const int *attributes, int *count) {
    (void)attributes;
    return glXGetFBConfigs(display, screen, count);
}

enum { SUCCESS = 0x3000, BAD_DISPLAY = 0x3008, BAD_PARAMETER = 0x300c };

/* EGL keeps an error for each thread. Here the threads share one. */
static int last_error = SUCCESS;

static int set_error(int error) {
    return __atomic_exchange_n(&last_error, error, __ATOMIC_RELAXED);
}

#define FAILS(type, name, error)                                                                   \
    type name(void) {                                                                              \
        set_error(error);                                                                          \
        return 0;                                                                                  \
    }

RETURNS(int, eglGetError, set_error(SUCCESS))
FAILS(void *, eglGetDisplay, BAD_PARAMETER)
FAILS(void *, eglGetPlatformDisplay, BAD_PARAMETER)
FAILS(unsigned, eglBindAPI, BAD_PARAMETER)
FAILS(unsigned, eglInitialize, BAD_DISPLAY)
FAILS(unsigned, eglMakeCurrent, BAD_DISPLAY)
FAILS(unsigned, eglDestroyContext, BAD_DISPLAY)
FAILS(unsigned, eglDestroySurface, BAD_DISPLAY)
FAILS(unsigned, eglTerminate, BAD_DISPLAY)
RETURNS(void *, eglGetCurrentContext, 0)
RETURNS(void *, eglGetCurrentDisplay, 0)
RETURNS(void *, eglGetCurrentSurface, 0)
RETURNS(unsigned, eglReleaseThread, 1)

/* Only the list of client extensions can be asked for without a display, and it is empty. */
const char *eglQueryString(void *display, int name) {
    enum { EXTENSIONS = 0x3055 };
    int answers = !display && name == EXTENSIONS;
    set_error(answers ? SUCCESS : BAD_DISPLAY);
    return answers ? "" : 0;
}

static unsigned query_devices(int room, void *devices, int *count) {
    (void)room, (void)devices;
    if (count)
        *count = 0;
    return 1;
}

/* Programs that render without a display find their device through these two extensions. */
Function eglGetProcAddress(const char *name) {
    if (strcmp(name, "eglQueryDevicesEXT") == 0)
        return (Function)query_devices;
    if (strcmp(name, "eglGetPlatformDisplayEXT") == 0)
        return (Function)eglGetPlatformDisplay;
    return name[0] == 'g' ? (Function)no_context : 0;
}
