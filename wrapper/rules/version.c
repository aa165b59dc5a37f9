#include "base/text.h"
#include "rules/pattern.h"

#include <ctype.h>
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

static const char *const families[] = {"GLIBC",     "GLIBCXX",  "CXXABI",   "GCC",
                                       "LIBATOMIC", "ZLIB",     "GFORTRAN", "GOMP",
                                       "OMP",       "QUADMATH", NULL};

bool version_is_well_known(const char *version) {
    size_t len = strcspn(version, "_");
    for (const char *const *family = families; *family; family++)
        if (strlen(*family) == len && strncasecmp(version, *family, len) == 0)
            return true;
    return false;
}

const char *version_meant(Arena *arena, const char *word) {
    /* Only these three are long enough that no real family is one letter away, but for the last
     * two. */
    static const char *const guarded[] = {"GLIBC", "GLIBCXX", "CXXABI"};
    static const char *const lookalikes[] = {"LIBC", "GLIB", NULL};
    char *family = text_slice(arena, word, strcspn(word, "_"));
    if (!word[strlen(family)] || !text_is_digit(word[strlen(family) + 1]))
        return NULL;
    char *number = text_copy(arena, word + strlen(family) + 1);
    number[strspn(number, "0123456789._")] = '\0';
    for (char *c = family; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    for (char *c = number; (c = strchr(c, '_'));)
        *c = c[1] ? '.' : '\0';
    const char *meant = text_equal(family, "MANYLINUX") ? "GLIBC"
                        : text_among(family, families)  ? family
                                                        : NULL;
    for (size_t i = 0; !meant && i < COUNT(guarded); i++)
        if (strlen(family) <= strlen(guarded[i]) + 1 && !text_among(family, lookalikes) &&
            spelling_distance(arena, family, guarded[i]) == 1)
            meant = guarded[i];
    if (!meant)
        return NULL;
    bool lacks_dot = text_equal(meant, "GLIBC") && number[0] == '2' && text_is_digit(number[1]);
    meant = lacks_dot ? text_format(arena, "GLIBC_2.%s", number + 1)
                      : text_format(arena, "%s_%s", meant, number);
    return strcasecmp(meant, word) == 0 ? NULL : meant;
}
