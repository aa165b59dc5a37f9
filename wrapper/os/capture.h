/* Holds back a child's standard output and error, so that they can be shown later or dropped. */
#ifndef ASNEEDED_OS_CAPTURE_H
#define ASNEEDED_OS_CAPTURE_H

#include "base/text.h"

typedef struct {
    int reader, writer; /* -1 when closed or not in use */
    Buffer text;
} Channel;

typedef struct {
    Channel out, err;
    bool merged; /* both went to one file, so `err` takes both and their order is kept */
} Capture;

/*
 * A stream that is a terminal gets a pseudo-terminal, so that the child chooses colour and width
 * as it would have. A stream that is closed, or cannot be captured, is left alone, as both are
 * unless `wanted`.
 */
Capture capture_open(Arena *arena, bool wanted);

/* Called in the child. */
void capture_redirect(const Capture *capture);

/* Reads what is there, without waiting. */
void capture_drain(Capture *capture);

void capture_close(Capture *capture);
void capture_replay(const Capture *capture);
bool capture_mentions(const Capture *capture, const char *text);

#endif
