/* Pieces that the output of several commands has. */
#ifndef ASNEEDED_REPORT_LINES_H
#define ASNEEDED_REPORT_LINES_H

#include "base/text.h"

/* One line for a terminal, whatever bytes its arguments hold. */
void write_linef(Buffer *out, const char *format, ...) PRINTF_LIKE(2);

/* Closes a command's JSON object, after a member "errors" if there are any. */
void write_json_end(Buffer *out, Strings errors);

#endif
