/*
 * An archive is listed before it is unpacked, so nothing is written of one that is past a limit.
 * The sizes can be trusted, because libarchive writes no more of a member than its header states.
 *
 * bsdtar forgives more than installers do: it skips a damaged tar header, reads a zip file that has
 * lost its directory, and ignores gzip's checksum. Each of these is an error here.
 */
#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/magic.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The last keeps every path that we make below PATH_MAX. */
enum { LARGEST_GIB = 32, MOST_MEMBERS = 500000, LONGEST_LINE = 3000 };

typedef struct {
    uintmax_t members, bytes;
    bool has_devices;
    bool
        may_be_empty; /* as a metapackage's archive is, unlike a truncated file or a run of zeros */
    bool is_zip, is_gzip;
    const char *complaint; /* the first that is not harmless */
} Listing;

static const char *find_program(Arena *arena, const char *name) {
    Strings dirs = environment_dirs(arena, "PATH");
    EACH (dir, dirs)
        if (access(path_join(arena, *dir, name), X_OK) == 0)
            return path_join(arena, *dir, name);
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

static void note_format(Listing *listing, const char *format) {
    listing->may_be_empty = !text_after(format, "Empty") && !text_ends(format, "none");
    listing->is_zip = text_after(format, "ZIP");
    listing->is_gzip = text_ends(format, "Compression: gzip");
}

/*
 * A member's line starts with a mode, and a complaint with bsdtar's or a member's name. The last
 * line of a listing is like "Archive Format: tar,  Compression: zstd".
 */
static void read_output(FILE *output, bool is_listing, Listing *listing, Error *error) {
    static const char *const harmless[] = {"Removing leading*", "Failed to set default locale*",
                                           NULL};
    char *line = NULL;
    size_t room = 0;
    while (!error->message && getline(&line, &room, output) > 0) {
        line[strcspn(line, "\n")] = '\0';
        const char *own = text_after(line, "bsdtar: ");
        const char *format = text_after(line, "Archive Format: ");
        if (format)
            note_format(listing, format);
        else if (is_listing && strspn(line, "-bcdhlpsrwxStT?") >= strlen("-rwxr-xr-x"))
            count_member(listing, line, error);
        else if (!listing->complaint && !(own && text_matches_any(own, harmless)))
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
    const char *bsdtar = find_program(arena, "bsdtar");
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
    if (child > 0 &&
        (waitpid(child, &status, 0) != child || status != 0 || (dir && listing->complaint)))
        error_set(error, "cannot be unpacked: %s",
                  listing->complaint ? listing->complaint : "bsdtar failed");
    return !error->message;
}

/* Reads up to `len` bytes from the start of the file, or from its end. */
static Bytes read_edge(Arena *arena, const char *path, size_t len, bool from_end) {
    struct stat status;
    int fd = file_open(path, &status, &(Error){.arena = arena});
    if (fd < 0)
        return (Bytes){"", 0};
    uint64_t size = (uint64_t)status.st_size;
    len = size < len ? (size_t)size : len;
    char *bytes = NEW_ARRAY(arena, char, len + 1);
    bool is_read = file_read_at(fd, bytes, len, from_end ? size - len : 0);
    close(fd);
    return (Bytes){bytes, is_read ? len : 0};
}

/* A zip file ends with a record of 22 bytes that locates its directory, and then a comment. */
static bool has_zip_directory(const char *archive) {
    enum { RECORD = 22, LONGEST_COMMENT = 65535 };
    Arena scratch = {0};
    Bytes tail = read_edge(&scratch, archive, RECORD + LONGEST_COMMENT, true);
    bool found = false;
    for (size_t end = tail.len; end >= RECORD && !found; end--)
        found = memcmp(tail.data + end - RECORD, "PK\5\6", 4) == 0;
    arena_free(&scratch);
    return found;
}

static bool is_whole(const char *archive, const Listing *listing, Error *error) {
    Arena *arena = error->arena;
    if ((listing->is_zip || text_ends(archive, ".whl")) && !has_zip_directory(archive))
        return FAIL(error, "cannot be unpacked: it is cut short, or is not a zip file");
    /* The compressed part of an rpm does not start the file. */
    const char *gzip =
        listing->is_gzip && text_after(read_edge(arena, archive, 2, false).data, "\x1f\x8b")
            ? find_program(arena, "gzip")
            : NULL;
    const char *argv[] = {gzip, "-t", file_absolute(arena, archive)};
    return !gzip || process_ask(arena, (Strings){argv, COUNT(argv), 0}) ||
           FAIL(error, "cannot be unpacked: gzip finds its data damaged");
}

bool unpack(const char *archive, const char *dir, Error *error) {
    static const char plainly[] = "-x -m --no-same-owner --no-same-permissions --no-acls "
                                  "--no-fflags --no-xattrs";
    Listing listing = {0};
    if (!run_bsdtar("-t -vv --numeric-owner", archive, NULL, &listing, error))
        return false;
    if (!listing.members && !listing.may_be_empty)
        return FAIL(error, "has no members");
    if (!is_whole(archive, &listing, error))
        return false;
    /* In a listing, a complaint may have cut a member's line in two. */
    listing.complaint = NULL;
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

static _Noreturn void become_rpm2archive(Arena *arena, const char *program, const char *rpm,
                                         const char *tar) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    rlim_t largest = (rlim_t)LARGEST_GIB << 30;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){largest, largest});
    int input = file_above_standard(open(rpm, O_RDONLY));
    int output = file_above_standard(open(tar, O_WRONLY | O_CREAT | O_EXCL, 0600));
    if (dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0)
        _exit(STATUS_CANNOT_RUN);
    process_exec(arena, program, text_split(arena, "rpm2archive --nocompression -", " "));
}

/* Format 6 has a 4 in the fifth byte. Its payload has no names: those are only in rpm's header. */
bool unpack_rpm(const char *archive, const char *dir, Error *error) {
    enum { LEAD_VERSION_AT = 4 };
    Arena *arena = error->arena;
    Bytes lead = read_edge(arena, archive, LEAD_VERSION_AT + 1, false);
    if (lead.len <= LEAD_VERSION_AT || lead.data[LEAD_VERSION_AT] < 4)
        return unpack(archive, dir, error);
    const char *program = find_program(arena, "rpm2archive");
    if (!program)
        return unpack(archive, dir, &(Error){.arena = arena}) ||
               FAIL(error, "is in rpm's format 6, which cannot be unpacked without rpm2archive; "
                           "install rpm2cpio (Debian) or rpm (Fedora)");
    const char *tar = text_concat(arena, dir, ".tar");
    pid_t child = fork();
    if (child == 0)
        become_rpm2archive(arena, program, archive, tar);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        return FAIL(error, "cannot be unpacked: it is in rpm's format 6, and rpm2archive failed");
    bool unpacked = unpack(tar, dir, error);
    unlink(tar);
    return unpacked;
}
