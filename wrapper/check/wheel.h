/* What the platform tag in a wheel's name promises. */
#ifndef ASNEEDED_CHECK_WHEEL_H
#define ASNEEDED_CHECK_WHEEL_H

#include "rules/rules.h"

/*
 * The rules of a manylinux or musllinux wheel that is unpacked in `dir`: the newest symbol
 * versions, and the libraries that it may take from the machine. None for another tag.
 */
RuleList wheel_rules(const char *wheel, const char *dir, Error *error);

#endif
