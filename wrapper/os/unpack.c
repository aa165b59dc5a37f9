/*
 * An archive is listed before it is unpacked, so nothing is written of one that is past a limit.
 * The sizes can be trusted, because libarchive writes no more of a member than its header states.
 */
#include "os/unpack.h"

#include "base/path.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/process.h"
#include "os/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The last keeps every path that we make below PATH_MAX. */
enum { LARGEST_GIB = 32, MOST_MEMBERS = 500000, LONGEST_LINE = 3000 };

typedef struct {
    uintmax_t members, bytes;
    bool has_devices;
    bool may_be_empty;     /* as a metapackage's files are, unlike a stump or a run of zeros */
    const char *complaint; /* the first that is not a warning about a leading slash */
} Listing;

static const char *find_bsdtar(Arena *arena) {
    Strings dirs = environment_dirs(arena, "PATH");
    EACH (dir, dirs)
        if (access(path_join(arena, *dir, "bsdtar"), X_OK) == 0)
            return path_join(arena, *dir, "bsdtar");
    return NULL;
}

/* "-rwxr-xr-x  0 0      0       16384 Jan  1 12:00 usr/bin/app". A device has "1,3" for a size. */
static bool count_member(Listing *listing, const char *line, Error *error) {
    enum { FIELDS_BEFORE_SIZE = 4 };
    const char *size = line;
    for (int i = 0; i < FIELDS_BEFORE_SIZE; i++) {
        size += strcspn(size, " ");
        size += strspn(size, " ");
    }
    uintmax_t bytes = strtoumax(size, NULL, 10);
    if (bytes > ((uintmax_t)LARGEST_GIB << 30) - listing->bytes)
        return FAIL(error, "holds more than the limit of %d GiB", LARGEST_GIB);
    listing->bytes += bytes;
    listing->has_devices = listing->has_devices || line[0] == 'b' || line[0] == 'c';
    if (strlen(line) > LONGEST_LINE)
        return FAIL(error, "has a member whose name is past the limit of %d bytes", LONGEST_LINE);
    return ++listing->members <= MOST_MEMBERS ||
           FAIL(error, "has more members than the limit of %d", MOST_MEMBERS);
}

/*
 * A member's line starts with a mode, and a complaint with bsdtar's or a member's name. The last
 * line of a listing is like "Archive Format: tar,  Compression: zstd".
 */
static void read_output(FILE *output, bool is_listing, Listing *listing, Error *error) {
    char *line = NULL;
    size_t room = 0;
    while (!error->message && getline(&line, &room, output) > 0) {
        line[strcspn(line, "\n")] = '\0';
        const char *own = text_after(line, "bsdtar: ");
        const char *format = text_after(line, "Archive Format: ");
        if (format)
            listing->may_be_empty = !text_after(format, "Empty") && !text_ends(format, "none");
        else if (is_listing && strspn(line, "-bcdhlpsrwxStT?") >= strlen("-rwxr-xr-x"))
            count_member(listing, line, error);
        else if (!listing->complaint && !(own && text_after(own, "Removing leading")))
            listing->complaint = text_copy(error->arena, own ? own : line);
    }
    free(line);
}

static _Noreturn void become_bsdtar(Arena *arena, const char *bsdtar, Strings argv, int output) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    output = file_above_standard(output);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    /* In the C locale it refuses a zip file's names unless they are ASCII. */
    setenv("LC_ALL", "C.UTF-8", 1);
    process_exec(arena, bsdtar, argv);
}

/* `options` are split at spaces. Without a `dir` it lists. */
static bool run_bsdtar(const char *options, const char *archive, const char *dir, Listing *listing,
                       Error *error) {
    Arena *arena = error->arena;
    const char *bsdtar = find_bsdtar(arena);
    if (!bsdtar)
        return FAIL(error, "cannot be unpacked without bsdtar; install libarchive-tools (Debian), "
                           "bsdtar (Fedora) or libarchive (conda-forge)");
    Strings argv = text_split(arena, text_format(arena, "bsdtar %s -f", options), " ");
    PUSH(arena, &argv, file_absolute(arena, archive));
    if (dir) {
        PUSH(arena, &argv, "-C");
        PUSH(arena, &argv, dir);
    }
    int ends[2];
    FILE *output = pipe2(ends, O_CLOEXEC) == 0 ? fdopen(ends[0], "r") : NULL;
    pid_t child = output ? fork() : -1;
    if (child == 0)
        become_bsdtar(arena, bsdtar, argv, ends[1]);
    if (child < 0)
        error_set(error, "cannot be unpacked: %s", strerror(errno));
    if (!output)
        return false;
    close(ends[1]);
    read_output(output, !dir, listing, error);
    fclose(output);
    int status = 0;
    if (child > 0 && error->message)
        kill(child, SIGKILL);
    if (child > 0 && (waitpid(child, &status, 0) != child || status != 0))
        error_set(error, "cannot be unpacked: %s",
                  listing->complaint ? listing->complaint : "bsdtar failed");
    return !error->message;
}

bool unpack(const char *archive, const char *dir, Error *error) {
    static const char plainly[] = "-x -m --no-same-owner --no-same-permissions --no-acls "
                                  "--no-fflags --no-xattrs";
    Listing listing = {0};
    if (!run_bsdtar("-t -vv --numeric-owner", archive, NULL, &listing, error))
        return false;
    if (!listing.members && !listing.may_be_empty)
        return FAIL(error, "has no members");
    if (!file_make_directory(error->arena, dir))
        return FAIL(error, "cannot be unpacked in %s: %s", dir, strerror(errno));
    /* A container's root has devices, which only root may make. */
    const char *options =
        text_concat(error->arena, plainly, listing.has_devices ? " --exclude ^dev" : "");
    if (!run_bsdtar(options, archive, dir, &listing, error))
        return false;
    scratch_open_up(dir);
    return true;
}
