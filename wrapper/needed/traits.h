/* What a loaded file shows beyond its symbols. Each is read when first asked for, and only once. */
#ifndef ASNEEDED_NEEDED_TRAITS_H
#define ASNEEDED_NEEDED_TRAITS_H

#include "elf/constants.h"
#include "loader/closure.h"

/* Whether it runs code of its own when it is loaded or unloaded. A language's runtime does not
 * count. */
bool traits_has_constructor(const Closure *closure, const Loaded *loaded);

const Constants *traits_constants(const Closure *closure, const Loaded *loaded);

/* Whether the file may use the string that starts `skipped` bytes into this constant of its own. */
bool traits_uses_string(const Closure *closure, const Loaded *loaded, const Constant *constant,
                        size_t skipped);

/* See marks_static_tls. */
Indexes traits_static_tls(const Closure *closure, const Loaded *loaded);

#endif
