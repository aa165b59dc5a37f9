/* From an output as written, and the loader model's view of its entries, to the stubs it needs. */
#ifndef ASNEEDED_DEFER_ORDER_H
#define ASNEEDED_DEFER_ORDER_H

#include "defer/stubs.h"
#include "needed/deferral.h"

/* An order for the closure's subject, with no library yet. */
StubOrder order_start(const Closure *closure);

/* A function in `deferral` for which the output can have no stub, or NULL. */
const Symbol *order_function_without_stub(const Closure *closure, const Loaded *library,
                                          const Deferral *deferral);

/* The caller fills in the fallback. */
StubLibrary order_library(Arena *arena, const Closure *closure, size_t entry,
                          const Deferral *deferral);

#endif
