#include "base/text.h"

void error_set(Error *error, const char *format, ...) {
    if (error->message)
        return;
    va_list args;
    va_start(args, format);
    error->message = text_vformat(error->arena, format, args);
    va_end(args);
}
