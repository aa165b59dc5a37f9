/*
 * Stands in for Xlib and xcb, which answer as they do where there is no display, and for the
 * libraries of X extensions, which answer as they do where the server lacks the extension.
 */

#define RETURNS(type, name, value)                                                                 \
    type name(void) {                                                                              \
        return value;                                                                              \
    }
#define DOES_NOTHING(name)                                                                         \
    void name(void) {                                                                              \
    }

char *getenv(const char *name);
void free(void *memory);

static const char *display_name(const char *name) {
    const char *chosen = name && *name ? name : getenv("DISPLAY");
    return chosen ? chosen : "";
}

RETURNS(void *, XOpenDisplay, 0)
RETURNS(int, XInitThreads, 1)
RETURNS(int, XSupportsLocale, 1)
RETURNS(const char *, XSetLocaleModifiers, "")
RETURNS(int, XkbIgnoreExtension, 1)
DOES_NOTHING(XrmInitialize)

const char *XDisplayName(const char *name) {
    return display_name(name);
}

void *XkbOpenDisplay(void *name, int *event, int *error, int *major, int *minor, int *reason) {
    enum { CONNECTION_REFUSED = 2 };
    (void)name, (void)event, (void)error, (void)major, (void)minor;
    if (reason)
        *reason = CONNECTION_REFUSED;
    return 0;
}

int XFree(void *memory) {
    free(memory);
    return 1;
}

/* No handler is ever called, but a program gets back the one that it has set, and never null. */
typedef int (*Handler)(void);

static int default_handler(void) {
    return 0;
}

static Handler replace(Handler *current, Handler next) {
    Handler previous = *current ? *current : default_handler;
    *current = next;
    return previous;
}

Handler XSetErrorHandler(Handler handler) {
    static Handler current;
    return replace(&current, handler);
}

Handler XSetIOErrorHandler(Handler handler) {
    static Handler current;
    return replace(&current, handler);
}

RETURNS(int, DPMSQueryExtension, 0)
RETURNS(int, XCompositeQueryExtension, 0)
RETURNS(int, XDamageQueryExtension, 0)
RETURNS(int, XF86VidModeQueryExtension, 0)
RETURNS(int, XFixesQueryExtension, 0)
RETURNS(int, XineramaIsActive, 0)
RETURNS(int, XineramaQueryExtension, 0)
RETURNS(int, XRenderQueryExtension, 0)
RETURNS(int, XRRQueryExtension, 0)
RETURNS(int, XScreenSaverQueryExtension, 0)
RETURNS(int, XShapeQueryExtension, 0)
RETURNS(int, XShmQueryExtension, 0)
RETURNS(int, XSyncQueryExtension, 0)
RETURNS(int, XTestQueryExtension, 0)

/* For these two, 0 means success. */
RETURNS(int, XIQueryVersion, 1)
RETURNS(int, XvQueryExtension, 1)

/* xcb_connect never returns null. It returns a connection that holds only an error number. */
static int *failed_connection(const char *display) {
    static int cannot_connect = 1, cannot_parse = 5;
    return *display_name(display) ? &cannot_connect : &cannot_parse;
}

int *xcb_connect_to_display_with_auth_info(const char *display, void *authority, int *screen) {
    (void)authority;
    if (screen)
        *screen = 0;
    return failed_connection(display);
}

int *xcb_connect(const char *display, int *screen) {
    return xcb_connect_to_display_with_auth_info(display, 0, screen);
}

int xcb_connection_has_error(const int *connection) {
    return *connection;
}

typedef struct {
    const void *screen;
    int remaining, index;
} Screens;

/* As the setup and as its first screen, all fields read as zeros. */
static const long zeros[16];

RETURNS(const void *, xcb_get_setup, zeros)
RETURNS(Screens, xcb_setup_roots_iterator, (Screens){.screen = zeros})
RETURNS(int, xcb_get_file_descriptor, -1)
RETURNS(int, xcb_flush, 0)
DOES_NOTHING(xcb_disconnect)
