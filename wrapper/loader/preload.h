/* A closure reads its files one by one. With their symbols, that is most of the work. */
#ifndef ASNEEDED_LOADER_PRELOAD_H
#define ASNEEDED_LOADER_PRELOAD_H

#include "loader/loader.h"

/* Reads the files in parallel, and if that is with symbols, what they are likely to load too. */
void preload(Loader *loader, WalkedFiles files);

#endif
