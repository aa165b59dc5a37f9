/* Files that belong on another machine than this one. */
#ifndef ASNEEDED_CHECK_ROOTS_H
#define ASNEEDED_CHECK_ROOTS_H

#include "loader/closure.h"
#include "rules/rules.h"

/*
 * Whether the file is for another processor, with no loader here and no sysroot, so that nobody
 * can tell which libraries it will find. "system libc" in the rules says that the user can.
 */
bool roots_lack_machine(Arena *arena, const Closure *closure, const RuleSet *set);

/* One of `dirs` that holds a loader where a root directory does, and is not the root; or NULL. */
const char *roots_with_loader(Arena *arena, const Walk *walk, Strings dirs);

#endif
