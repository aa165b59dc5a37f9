/* Stands in for Wayland's client library and xkbcommon where there is no compositor. */

#define RETURNS(type, name, value)                                                                 \
    type name(void) {                                                                              \
        return value;                                                                              \
    }
#define DOES_NOTHING(name)                                                                         \
    void name(void) {                                                                              \
    }

int *__errno_location(void);

void *wl_display_connect(void) {
    enum { ENOENT = 2 };
    *__errno_location() = ENOENT;
    return 0;
}

DOES_NOTHING(wl_log_set_handler_client)

/* Clients set up their own lists before they connect, and go through them when they clean up. */
typedef struct List {
    struct List *previous, *next;
} List;

void wl_list_init(List *list) {
    list->previous = list->next = list;
}

void wl_list_insert(List *before, List *item) {
    *item = (List){before, before->next};
    item->previous->next = item->next->previous = item;
}

void wl_list_remove(List *item) {
    item->previous->next = item->next;
    item->next->previous = item->previous;
    *item = (List){0, 0};
}

int wl_list_empty(const List *list) {
    return list->next == list;
}

int wl_list_length(const List *list) {
    int length = 0;
    for (const List *item = list->next; item != list; item = item->next)
        length++;
    return length;
}

/* A context needs no display. No keymap can be compiled in this one. */
static char context;

RETURNS(void *, xkb_context_new, &context)
RETURNS(void *, xkb_keymap_new_from_names, 0)
RETURNS(void *, xkb_compose_table_new_from_locale, 0)
DOES_NOTHING(xkb_context_set_log_fn)
DOES_NOTHING(xkb_context_set_log_level)
DOES_NOTHING(xkb_context_unref)
DOES_NOTHING(xkb_keymap_unref)
DOES_NOTHING(xkb_state_unref)
DOES_NOTHING(xkb_compose_table_unref)
DOES_NOTHING(xkb_compose_state_unref)
