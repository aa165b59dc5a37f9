/* Who owns what, as the kernel has it. Under fakeroot, libc says 0 for every user and every file.
 */
#ifndef ASNEEDED_OS_OWNER_H
#define ASNEEDED_OS_OWNER_H

#include <stdbool.h>

/* The effective user ID. */
unsigned long owner_user(void);

/* Whether the file is there, and is that user's. A symlink is not followed. */
bool owner_is_user(const char *path);

#endif
