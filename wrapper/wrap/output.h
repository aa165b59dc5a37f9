/* The file that a link writes. */
#ifndef ASNEEDED_WRAP_OUTPUT_H
#define ASNEEDED_WRAP_OUTPUT_H

#include "link/result.h"
#include "wrap/plan.h"

typedef struct {
    Plan *plan;
    const char *stamp; /* from before the first attempt */
    Loader loader;
    Hints hints;
    LinkResult result; /* its closure is NULL unless the last file read was dynamic */
    const Binary *binary;
} Output;

/* Call this before anything is linked. */
Output *output_watch(Plan *plan);

/* Tells of the inputs that the linker has reported. */
void output_learn_inputs(Output *output, Strings reported);

/*
 * Reads the file as it is now. `object` is NULL if the link did not write it. With `thorough`,
 * the compiler may be asked where the libraries are that the line does not lead to.
 */
void output_read(Output *output, bool thorough);

/* Deletes the file, if a link has written it. */
void output_discard(const Output *output);

#endif
