/* What is known of NVIDIA's libraries, which a build machine often lacks and no file shows. */
#ifndef ASNEEDED_NEEDED_NVIDIA_H
#define ASNEEDED_NEEDED_NVIDIA_H

#include <stdbool.h>

typedef struct {
    const char *stem;
    const char *functions[3]; /* globs: they carry no versions, but their names tell */
    bool driver;              /* it comes with the driver, and the toolkit opens it by name */
} NvidiaLibrary;

/* By its name in a NEEDED list. NULL for any other. */
const NvidiaLibrary *nvidia_library(const char *name);

/* The one that a function of this name would be in, or NULL. */
const NvidiaLibrary *nvidia_definer(const char *function);

#endif
