/*
 * A library's own references bring archive members into the output, and with GNU ld and mold those
 * leave when it does. If one of them defined a name that the output refers to weakly, or that
 * another member defines too, the program changes in a way that no dynamic symbol shows.
 */
#ifndef ASNEEDED_REWRITE_MEMBERS_H
#define ASNEEDED_REWRITE_MEMBERS_H

#include "link/result.h"

/* Whether members may have left with the library, and their imports with them. */
bool members_may_have_left(const LinkResult *written, const LinkResult *relinked,
                           const Input *library);

/* Why the library has to stay for its members' sake, where link maps could not show otherwise. */
const char *members_obstacle(const LinkResult *written, const Input *library);

/* What the two links' maps show to have changed, or NULL. */
const char *members_difference(const LinkResult *written, const LinkResult *relinked);

#endif
