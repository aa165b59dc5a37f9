#include "rules/version.h"

#include "base/text.h"

#include <stdlib.h>
#include <strings.h>

/* Versions that mark a feature, and the first release that has it without a backport. */
static const char *const markers[][2] = {
    {"GLIBC_ABI_DT_RELR", "GLIBC_2.36"},
    {"GLIBC_ABI_DT_X86_64_PLT", "GLIBC_2.43"},
    {"GLIBC_ABI_GNU2_TLS", "GLIBC_2.43"},
    {"GLIBC_ABI_GNU_TLS", "GLIBC_2.43"},
};

const char *version_as_release(const char *version) {
    for (size_t i = 0; i < COUNT(markers); i++)
        if (text_equal(version, markers[i][0]))
            return markers[i][1];
    return version;
}

static bool is_unknown_marker(const char *version) {
    return text_after(version_as_release(version), "GLIBC_ABI_");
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
    a = is_unknown_marker(a) ? "GLIBC_2" : version_as_release(a);
    b = is_unknown_marker(b) ? "GLIBC_2" : version_as_release(b);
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
    const char *a = number_of(version_as_release(version));
    const char *b = number_of(version_as_release(limit));
    /* A marker that the table lacks came after all that it has. */
    if (is_unknown_marker(version) || is_unknown_marker(limit))
        return !is_unknown_marker(limit);
    while (a && b && (*a || *b)) {
        unsigned long ours = next_part(&a);
        unsigned long theirs = next_part(&b);
        if (ours != theirs)
            return ours > theirs;
    }
    return false;
}
