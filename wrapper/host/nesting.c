/*
 * A wrapper must know of the wrappers above it, to break loops and to judge a link once. An
 * environment variable would tell it, but the real tool's environment has to be exactly the
 * caller's, and tools such as ccache and MPI launchers hash, filter and record variables.
 *
 * The note therefore travels in the soft RLIMIT_LOCKS, which survives fork and exec and which
 * Linux has not enforced since 2.4.25. Every value used is over a billion.
 */
#include "host/nesting.h"

#include "base/map.h"

#include <sys/resource.h>

enum {
    TOOL_MASK = (1 << 24) - 1,
    DEPTH_SHIFT = 24,
    DEPTH_MASK = 31,
    SUPERVISED = 1 << 29,
    MARK = 1 << 30,
};

Nesting nesting_inherited(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_LOCKS, &limit) != 0 || limit.rlim_cur / MARK != 1 ||
        limit.rlim_cur == limit.rlim_max)
        return (Nesting){0};
    unsigned note = (unsigned)limit.rlim_cur;
    return (Nesting){note >> DEPTH_SHIFT & DEPTH_MASK, note & TOOL_MASK, note & SUPERVISED};
}

unsigned nesting_tag(const char *path) {
    return (unsigned)(hash_text(path) & TOOL_MASK);
}

void nesting_pass_on(Nesting nesting) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_LOCKS, &limit) != 0)
        return;
    limit.rlim_cur =
        MARK | (nesting.supervised ? SUPERVISED : 0U) | nesting.depth << DEPTH_SHIFT | nesting.tool;
    setrlimit(RLIMIT_LOCKS, &limit);
}
