#include "rules/version.h"

#include "base/text.h"

#include <stdlib.h>
#include <strings.h>

/* Versions that mark a feature, and the release that brought it. */
static const char *const markers[][2] = {
    {"GLIBC_ABI_DT_RELR", "GLIBC_2.36"},
};

static const char *numbered(const char *version) {
    for (size_t i = 0; i < COUNT(markers); i++)
        if (text_equal(version, markers[i][0]))
            return markers[i][1];
    return version;
}

/* NULL if it has none. */
static const char *number_of(const char *version) {
    const char *last = strrchr(version, '_');
    return last && last > version && text_is_digit(last[1]) &&
                   !last[1 + strspn(last + 1, "0123456789.")]
               ? last + 1
               : NULL;
}

bool version_is_numbered(const char *version) {
    return number_of(version);
}

bool version_same_family(const char *a, const char *b) {
    a = numbered(a);
    b = numbered(b);
    return number_of(a) && number_of(b) && number_of(a) - a == number_of(b) - b &&
           strncasecmp(a, b, (size_t)(number_of(a) - a)) == 0;
}

static unsigned long next_part(const char **number) {
    char *end = NULL;
    unsigned long part = strtoul(*number, &end, 10);
    *number = end + (*end == '.');
    return part;
}

bool version_is_newer(const char *version, const char *limit) {
    const char *a = number_of(numbered(version));
    const char *b = number_of(limit);
    while (a && b && (*a || *b)) {
        unsigned long ours = next_part(&a);
        unsigned long theirs = next_part(&b);
        if (ours != theirs)
            return ours > theirs;
    }
    return false;
}
