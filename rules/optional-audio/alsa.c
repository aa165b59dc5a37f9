/* Stands in for ALSA's library, and answers as that does on a machine with no sound card. */

#define RETURNS(type, name, value)                                                                 \
    type name(void) {                                                                              \
        return value;                                                                              \
    }
#define DOES_NOTHING(name)                                                                         \
    void name(void) {                                                                              \
    }

char *strerror(int number);
int strcasecmp(const char *a, const char *b);

enum { NOT_FOUND = -2 /* -ENOENT */ };

int snd_card_next(int *card) {
    *card = -1;
    return 0;
}

RETURNS(int, snd_card_get_index, NOT_FOUND)
RETURNS(int, snd_ctl_open, NOT_FOUND)
RETURNS(int, snd_hctl_open, NOT_FOUND)
RETURNS(int, snd_pcm_open, NOT_FOUND)
RETURNS(int, snd_rawmidi_open, NOT_FOUND)
RETURNS(int, snd_seq_open, NOT_FOUND)
RETURNS(int, snd_mixer_attach, NOT_FOUND)

int snd_device_name_hint(int card, const char *kind, void ***hints) {
    static void *empty_list[1];
    (void)card, (void)kind;
    *hints = empty_list;
    return 0;
}

RETURNS(int, snd_device_name_free_hint, 0)

const char *snd_strerror(int status) {
    return strerror(status < 0 ? -status : status);
}

/* The library's file name does not show its release. */
RETURNS(const char *, snd_asoundlib_version, "not installed")
RETURNS(int, snd_lib_error_set_handler, 0)
RETURNS(int, snd_config_update, 0)
RETURNS(int, snd_config_update_free_global, 0)

/* These objects need no device. Nothing here reads or writes one, so they are all the same. */
static long object[128];

#define MAKES(name)                                                                                \
    int name(void **result) {                                                                      \
        *result = object;                                                                          \
        return 0;                                                                                  \
    }
#define STRUCTURE(name)                                                                            \
    MAKES(name##_malloc)                                                                           \
    DOES_NOTHING(name##_free) RETURNS(unsigned long, name##_sizeof, sizeof object)

MAKES(snd_mixer_open)
RETURNS(int, snd_mixer_close, 0)
MAKES(snd_output_stdio_attach)
RETURNS(int, snd_output_close, 0)
STRUCTURE(snd_ctl_card_info)
STRUCTURE(snd_ctl_elem_id)
STRUCTURE(snd_ctl_elem_info)
STRUCTURE(snd_ctl_elem_value)
STRUCTURE(snd_mixer_selem_id)
STRUCTURE(snd_pcm_hw_params)
STRUCTURE(snd_pcm_info)
STRUCTURE(snd_pcm_status)
STRUCTURE(snd_pcm_sw_params)
STRUCTURE(snd_rawmidi_info)
STRUCTURE(snd_seq_client_info)
STRUCTURE(snd_seq_port_info)
DOES_NOTHING(snd_mixer_selem_id_set_index)
DOES_NOTHING(snd_mixer_selem_id_set_name)

const char *snd_pcm_stream_name(int stream) {
    return stream ? "CAPTURE" : "PLAYBACK";
}

/* Programs look a format up while they read their options. These are the linear ones. */
int snd_pcm_format_value(const char *name) {
    static const char formats[][11] = {
        "S8",       "U8",       "S16_LE",     "S16_BE",     "U16_LE",         "U16_BE",  "S24_LE",
        "S24_BE",   "U24_LE",   "U24_BE",     "S32_LE",     "S32_BE",         "U32_LE",  "U32_BE",
        "FLOAT_LE", "FLOAT_BE", "FLOAT64_LE", "FLOAT64_BE", [32] = "S24_3LE", "S24_3BE", "U24_3LE",
        "U24_3BE",
    };
    for (unsigned i = 0; *name && i < sizeof formats / sizeof *formats; i++)
        if (strcasecmp(name, formats[i]) == 0)
            return (int)i;
    return -1;
}
