/* glibc's /etc/ld.so.conf, which says what the next ldconfig will put in the cache. */
#ifndef ASNEEDED_LOADER_LDCONF_H
#define ASNEEDED_LOADER_LDCONF_H

#include "loader/store.h"

/* The directories that the file beside `cache` lists, in order, as they lie on this machine. */
Strings ldconf_dirs(Store *store, const char *cache);

#endif
