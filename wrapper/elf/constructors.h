/* Whether a shared library runs code of its own when it is loaded or unloaded. */
#ifndef ASNEEDED_ELF_CONSTRUCTORS_H
#define ASNEEDED_ELF_CONSTRUCTORS_H

#include "elf/symbol.h"

/* Destructors count too. `symbols` are the library's. True if the file does not tell. */
bool constructors_present(const char *path, const SymbolTable *symbols);

#endif
