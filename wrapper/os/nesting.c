/*
 * A wrapper must know of the wrappers above it, to break loops and to judge a link once. An
 * environment variable would tell it, but the real tool's environment has to be exactly the
 * caller's, and tools such as ccache and MPI launchers hash, filter and record variables.
 *
 * The note therefore travels in the soft RLIMIT_LOCKS, which survives fork and exec and which
 * Linux has not enforced since 2.4.25. Every value used is over a billion. Only under a hard limit
 * that is lower does it travel in a variable after all.
 */
#include "base/memory.h"
#include "os/environment.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

/* From the top: a set bit, the depth, the output's tag and the tool's, in the kernel's long. */
enum { TAG_BITS = sizeof(long) > 4 ? 28 : 12, DEPTH_BITS = 5 };

static const char variable[] = "ASNEEDED_NESTING";

static const rlim_t tag_mask = ((rlim_t)1 << TAG_BITS) - 1;
static const rlim_t mark = (rlim_t)1 << (2 * TAG_BITS + DEPTH_BITS + 1);

static rlim_t inherited_note(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_LOCKS, &limit) == 0 && limit.rlim_cur / mark == 1 &&
        limit.rlim_cur != limit.rlim_max)
        return limit.rlim_cur;
    const char *text = getenv(variable);
    return text ? (rlim_t)strtoumax(text, NULL, 16) : 0;
}

Nesting nesting_inherited(void) {
    rlim_t note = inherited_note() % mark;
    return (Nesting){(unsigned)(note >> 2 * TAG_BITS), (unsigned)(note & tag_mask),
                     (unsigned)(note >> TAG_BITS & tag_mask)};
}

unsigned nesting_tag(const char *path) {
    return (unsigned)(hash_text(path) % tag_mask + 1);
}

void nesting_pass_on(Nesting nesting) {
    rlim_t note = mark | (rlim_t)nesting.depth << 2 * TAG_BITS |
                  (rlim_t)nesting.output << TAG_BITS | nesting.tool;
    struct rlimit limit;
    if (getrlimit(RLIMIT_LOCKS, &limit) == 0 &&
        setrlimit(RLIMIT_LOCKS, &(struct rlimit){note, limit.rlim_max}) == 0)
        return;
    char text[2 * sizeof(uintmax_t) + 1];
    snprintf(text, sizeof text, "%jx", (uintmax_t)note);
    setenv(variable, text, 1);
}
