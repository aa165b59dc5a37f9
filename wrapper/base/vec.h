/* Growable arrays in an arena. A zeroed vector is empty. Growing one moves its elements. */
#ifndef ASNEEDED_BASE_VEC_H
#define ASNEEDED_BASE_VEC_H

#include "base/arena.h"

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t len, cap;                                                                           \
    }

/* The value is variadic so that it may be a compound literal. It must not read the vector. */
#define PUSH(arena, vec, ...)                                                                      \
    ((vec)->at = vec_reserve(arena, (vec)->at, (vec)->len, &(vec)->cap, sizeof *(vec)->at),        \
     (vec)->at[(vec)->len++] = (__VA_ARGS__))

/* Runs `item` over pointers to the elements of a vector that does not grow meanwhile. */
#define EACH(item, vec)                                                                            \
    for (__typeof__(*(vec).at) *item = (vec).at; (item) && (item) < (vec).at + (vec).len; (item)++)

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef VEC(const char *) Strings;
typedef VEC(size_t) Indexes;

/* Returns the elements, with room for one more. */
void *vec_reserve(Arena *arena, void *elements, size_t len, size_t *cap, size_t size)
    __attribute__((returns_nonnull));

#endif
