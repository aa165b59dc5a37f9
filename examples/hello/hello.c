#include <zlib.h>

const char *hello(void);

const char *hello(void) {
    return zlibVersion();
}
