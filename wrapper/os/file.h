/* Files and directories. */
#ifndef ASNEEDED_OS_FILE_H
#define ASNEEDED_OS_FILE_H

#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* file.c: Files and directories. Only file_read_stream opens anything but a regular file. */

enum { MOST_SYMLINKS = 40 }; /* in one path, as in Linux */

bool file_exists(const char *path);
bool file_is_regular(const char *path);
bool file_is_directory(const char *path);
bool file_is_same(const char *a, const char *b);

/* Whether the name stands for an open descriptor, as "-" and /dev/stdout do. */
bool file_is_stream_name(const char *path);

/* Text that is equal for all names of one file. */
const char *file_identity(Arena *arena, const struct stat *status);

/* Text that changes when the file is rewritten or replaced, or NULL if there is no file. */
const char *file_stamp(Arena *arena, const char *path);
const char *file_stamp_of(Arena *arena, const struct stat *status);

/*
 * Whether any later change to the file is sure to give it another stamp. That is not so while the
 * file system's clock may still show the time of its last change.
 */
bool file_stamp_is_final(const struct stat *status);

/* Opens a regular file. Returns -1 with the cause, without the file's name, in `error`. */
int file_open(const char *path, struct stat *status, Error *error);

/* False unless all `len` bytes were there. */
bool file_read_at(int fd, void *bytes, size_t len, uint64_t offset);

/* Reads a regular file of at most `limit` bytes, with errors as for file_open. */
bool file_read(Arena *arena, const char *path, size_t limit, Bytes *contents, Error *error);

/* The same for a file that the user may have given as a pipe. */
bool file_read_stream(Arena *arena, const char *path, size_t limit, Bytes *contents, Error *error);

/* Reads to the end, or until there is more than `limit`. */
Bytes file_drain(Arena *arena, int fd, size_t limit);

bool file_write_all(int fd, const char *bytes, size_t len);

/* Writes a file that only its owner may read, with more flags for open. Sets errno on failure. */
bool file_write(const char *path, const char *text, int flags);

/* Creates a directory and its parents. */
bool file_make_directory(Arena *arena, const char *path);

/* The sorted names in a directory, without "." and "..". Sets errno on failure. */
bool file_list(Arena *arena, const char *dir, Strings *names);

/* The path with a symlink in its last component followed, and no other; NULL if there is no file.
 */
const char *file_follow(Arena *arena, const char *path);

/* These three return NULL on failure. */
const char *file_link_target(Arena *arena, const char *path);
const char *file_real_path(Arena *arena, const char *path);
const char *file_working_directory(Arena *arena);

/* `path` itself if the working directory is gone. */
const char *file_absolute(Arena *arena, const char *path);

/* Moves a descriptor above the standard three, which the caller may have closed. */
int file_above_standard(int fd);

/* The name of a new, empty file in `dir`, which the caller must remove; or NULL. */
const char *file_temporary(Arena *arena, const char *dir);

/*
 * The name of a new file in memory, or NULL. It lasts as long as this process, also across exec
 * if `inherited`, and so cannot be left behind.
 */
const char *file_in_memory(Arena *arena, const char *contents, bool inherited);

/*
 * owner.c: Who owns what, as the kernel has it. Under fakeroot, libc says 0 for every user and
 * every file.
 */

/* The effective user ID. */
unsigned long owner_user(void);

/* Whether the file is there, and is that user's. A symlink is not followed. */
bool owner_is_user(const char *path);

/* journal.c: A file of lines that many processes append to. */

/* Adds the whole line or none of it. `line` has no newline. */
bool journal_append(Arena *arena, const char *path, const char *line, Error *error);

/* cache.c: Answers kept between runs. Any fault here is a miss, and nothing worse. */

/* $XDG_CACHE_HOME/asneeded or ~/.cache/asneeded, which may not exist. NULL with neither set. */
const char *cache_directory(Arena *arena);

typedef enum {
    CACHE_ANSWERS,     /* a compiler's */
    CACHE_SIMULATIONS, /* each rebuilt library brings new ones, so a new entry may replace an old
                          one */
} CacheKind;

/* A value is at most 4,000 bytes long. */
const char *cache_get(Arena *arena, CacheKind kind, const char *key);
void cache_put(Arena *arena, CacheKind kind, const char *key, const char *value);

/* scratch.c: A temporary directory that is removed however this process ends, short of SIGKILL. */

/*
 * The real path of a new directory, or NULL. The caller goes on as a child. Its parent only waits,
 * removes the directory, and then ends as the child did, or by the signal that it was sent.
 */
const char *scratch_enter(Error *error);

/* Lets the owner read and remove all that is below `path`, whatever modes it was given. */
void scratch_open_up(const char *path);

/* Removes a file or a whole tree. Follows no symlink. */
void scratch_remove(const char *path);

#endif
