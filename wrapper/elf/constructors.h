/* Whether a shared library runs code of its own when it is loaded or unloaded. */
#ifndef ASNEEDED_ELF_CONSTRUCTORS_H
#define ASNEEDED_ELF_CONSTRUCTORS_H

#include "elf/symbol.h"

typedef struct {
    bool constructors, destructors;
} OwnCode;

/* `symbols` are the library's. It has both if the file does not tell. */
OwnCode constructors_read(const char *path, const SymbolTable *symbols);

#endif
