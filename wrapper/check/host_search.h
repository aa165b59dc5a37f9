/*
 * Finds a plugin's host by the symbols that the plugin lacks: Perl's POSIX.so lacks Perl_croak, and
 * /usr/bin/perl defines it. First each plugin is added, then every file is offered, and then each
 * plugin is loaded. No file is kept between the steps, so they may use different loaders.
 */
#ifndef ASNEEDED_CHECK_HOST_SEARCH_H
#define ASNEEDED_CHECK_HOST_SEARCH_H

#include "loader/binding.h"

/* Ready once `arena` is set. */
typedef struct {
    Arena *arena;
    VEC(struct Lacked *) lacked;
    Map by_name;
    Strings files; /* those that define any of them */
} HostSearch;

/*
 * Whether the file lacks symbols and may be a plugin. lib/libfoo.so.1 may not: it is there to be
 * linked with, so it is underlinked, whoever defines them. `alone` is its closure, with symbols.
 */
bool host_search_applies(Arena *arena, const Closure *alone);

void host_search_add(HostSearch *search, Arena *scratch, const Closure *alone);
void host_search_offer(HostSearch *search, const char *path, const Binary *binary);

/* The plugin inside `host`, if it is one in which nothing is lacking; otherwise NULL. */
const Closure *host_search_try(const HostSearch *search, Arena *arena, const Closure *alone,
                               const char *host);

/* The same for the likeliest of the files that were offered. */
const Closure *host_search_load(const HostSearch *search, Arena *arena, const Closure *alone);

#endif
