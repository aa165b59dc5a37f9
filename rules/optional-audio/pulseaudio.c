/*
 * Stands in for PulseAudio's client libraries, and answers as they do where no server runs. A
 * program makes a main loop and a context before it can learn that, so those work: the connection
 * is refused at once, and the state callback hears of it.
 */

#define RETURNS(type, name, value)                                                                 \
    type name(void) {                                                                              \
        return value;                                                                              \
    }
#define DOES_NOTHING(name)                                                                         \
    void name(void) {                                                                              \
    }

void *calloc(unsigned long count, unsigned long size);
void free(void *memory);

enum { CONNECTION_REFUSED = 6, UNCONNECTED = 0, FAILED = 5 };

const char *pa_strerror(int status) {
    return status ? "Connection refused" : "OK";
}

RETURNS(const char *, pa_get_library_version, "0.0.0")

void *pa_simple_new(void *server, void *name, int direction, void *device, void *stream,
                    void *format, void *channels, void *buffer, int *status) {
    (void)server, (void)name, (void)direction, (void)device, (void)stream, (void)format,
        (void)channels, (void)buffer;
    if (status)
        *status = CONNECTION_REFUSED;
    return 0;
}

/* Nothing here reads or writes a property list, an event or a threaded loop, so they are all the
 * same. */
static char object;

RETURNS(void *, pa_proplist_new, &object)
RETURNS(int, pa_proplist_sets, 0)
DOES_NOTHING(pa_proplist_free)
RETURNS(int, pa_signal_init, 0)
RETURNS(void *, pa_signal_new, &object)
DOES_NOTHING(pa_signal_free)
DOES_NOTHING(pa_signal_done)

/* A loop begins with a pa_mainloop_api, which programs call through. No event ever comes. */
typedef struct Loop {
    void *user_data;
    void *(*event_functions[12])(void);
    void (*quit)(struct Loop *loop, int result);
    int has_quit, result;
} Loop;

static void *new_event(void) {
    return &object;
}

void pa_mainloop_quit(Loop *loop, int result) {
    loop->has_quit = 1;
    loop->result = result;
}

Loop *pa_mainloop_new(void) {
    Loop *loop = calloc(1, sizeof *loop);
    if (!loop)
        return 0;
    for (unsigned i = 0; i < sizeof loop->event_functions / sizeof *loop->event_functions; i++)
        loop->event_functions[i] = new_event;
    loop->quit = pa_mainloop_quit;
    return loop;
}

/* Where the real loop would wait for ever, this one fails. */
int pa_mainloop_iterate(Loop *loop, int block, int *result) {
    if (loop->has_quit && result)
        *result = loop->result;
    return loop->has_quit ? -2 : block ? -1 : 0;
}

int pa_mainloop_run(Loop *loop, int *result) {
    return pa_mainloop_iterate(loop, 1, result) == -2 ? 1 : -1;
}

#define LOOP(name)                                                                                 \
    Loop *name##_get_api(Loop *loop) {                                                             \
        return loop;                                                                               \
    }                                                                                              \
    void name##_free(Loop *loop) {                                                                 \
        free(loop);                                                                                \
    }

LOOP(pa_mainloop)
LOOP(pa_threaded_mainloop)
LOOP(pa_glib_mainloop)
RETURNS(Loop *, pa_threaded_mainloop_new, pa_mainloop_new())
RETURNS(Loop *, pa_glib_mainloop_new, pa_mainloop_new())
RETURNS(int, pa_threaded_mainloop_start, 0)
RETURNS(int, pa_threaded_mainloop_in_thread, 0)
DOES_NOTHING(pa_threaded_mainloop_set_name)
DOES_NOTHING(pa_threaded_mainloop_lock)
DOES_NOTHING(pa_threaded_mainloop_unlock)
DOES_NOTHING(pa_threaded_mainloop_signal)
DOES_NOTHING(pa_threaded_mainloop_stop)

typedef struct Context {
    int references, state;
    void (*on_state)(struct Context *context, void *data);
    void *data;
} Context;

Context *pa_context_new(void) {
    Context *context = calloc(1, sizeof *context);
    if (context)
        context->references = 1;
    return context;
}

RETURNS(Context *, pa_context_new_with_proplist, pa_context_new())

Context *pa_context_ref(Context *context) {
    context->references++;
    return context;
}

void pa_context_unref(Context *context) {
    if (--context->references == 0)
        free(context);
}

void pa_context_set_state_callback(Context *context, void (*on_state)(Context *, void *),
                                   void *data) {
    context->on_state = on_state;
    context->data = data;
}

int pa_context_connect(Context *context) {
    context->state = FAILED;
    if (context->on_state)
        context->on_state(context, context->data);
    return -1;
}

int pa_context_get_state(const Context *context) {
    return context->state;
}

int pa_context_errno(const Context *context) {
    return context && context->state == UNCONNECTED ? 0 : CONNECTION_REFUSED;
}

DOES_NOTHING(pa_context_set_subscribe_callback)
DOES_NOTHING(pa_context_disconnect)

/* Programs work out their format and the size of their buffers before they connect. */
typedef struct {
    unsigned format, rate;
    unsigned char channels;
} SampleSpec;

typedef struct {
    unsigned char channels;
    int positions[32];
} ChannelMap;

static const unsigned char sample_sizes[] = {1, 1, 1, 2, 2, 4, 4, 4, 4, 3, 3, 4, 4};

int pa_sample_spec_valid(const SampleSpec *spec) {
    return spec->format < sizeof sample_sizes && spec->rate && spec->channels &&
           spec->channels <= 32;
}

unsigned long pa_sample_size(const SampleSpec *spec) {
    return spec->format < sizeof sample_sizes ? sample_sizes[spec->format] : 0;
}

unsigned long pa_frame_size(const SampleSpec *spec) {
    return pa_sample_size(spec) * spec->channels;
}

unsigned long pa_bytes_per_second(const SampleSpec *spec) {
    return pa_frame_size(spec) * spec->rate;
}

unsigned long pa_usec_to_bytes(unsigned long long time, const SampleSpec *spec) {
    return time * spec->rate / 1000000 * pa_frame_size(spec);
}

/* The positions are mono, then front left and front right, and so on. No stream ever uses them. */
ChannelMap *pa_channel_map_init_auto(ChannelMap *map, unsigned channels) {
    *map = (ChannelMap){.channels = (unsigned char)channels};
    for (unsigned i = 0; channels > 1 && i < channels && i < 32; i++)
        map->positions[i] = (int)i + 1;
    return map;
}

#define CHANNELS(name, count)                                                                      \
    ChannelMap *name(ChannelMap *map) {                                                            \
        return pa_channel_map_init_auto(map, count);                                               \
    }

CHANNELS(pa_channel_map_init, 0)
CHANNELS(pa_channel_map_init_mono, 1)
CHANNELS(pa_channel_map_init_stereo, 2)

ChannelMap *pa_channel_map_init_extend(ChannelMap *map, unsigned channels) {
    return pa_channel_map_init_auto(map, channels);
}
