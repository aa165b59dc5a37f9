#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/process.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* nftw would not do: it opens a directory before it lets us change the mode. */
static void visit(const char *path, bool removing) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    mode_t wanted = S_ISDIR(status.st_mode) ? S_IRWXU : S_IRUSR;
    if (!S_ISLNK(status.st_mode) && (status.st_mode & wanted) != wanted)
        chmod(path, wanted);
    Arena arena = {0};
    Strings names = {0};
    if (S_ISDIR(status.st_mode))
        file_list(&arena, path, &names);
    EACH (name, names)
        visit(path_join(&arena, path, *name), removing);
    arena_free(&arena);
    if (removing)
        remove(path);
}

void scratch_open_up(const char *path) {
    visit(path, false);
}

void scratch_remove(const char *path) {
    visit(path, true);
}

/* The child and all that it starts hold `alive` open, so at its end nobody writes any more. */
static _Noreturn void watch(Supervisor *supervisor, pid_t child, int alive, const char *dir) {
    struct pollfd watched[] = {{.fd = alive, .events = POLLIN},
                               {.fd = supervisor->signals, .events = POLLIN}};
    while (!watched[0].revents) {
        poll(watched, COUNT(watched), -1);
        if (supervisor_interrupt(supervisor))
            kill(child, SIGKILL);
    }
    int status = 0;
    waitpid(child, &status, 0);
    scratch_remove(dir);
    int interrupt = supervisor_interrupt(supervisor);
    _exit(process_mirror(interrupt ? W_EXITCODE(0, interrupt) : status));
}

const char *scratch_enter(Error *error) {
    Arena *arena = error->arena;
    const char *parent = environment_temporary_dir();
    char *dir = text_format(arena, "%s/asneeded-XXXXXX", parent);
    Supervisor supervisor;
    if (!supervisor_start(&supervisor, arena))
        return error_set(error, "cannot watch for signals: %s", strerror(errno)), NULL;
    int ends[2];
    bool made = pipe(ends) == 0 && mkdtemp(dir);
    int reader = made ? file_above_standard(ends[0]) : -1;
    int writer = made ? file_above_standard(ends[1]) : -1;
    pid_t child = made ? fork() : -1;
    if (child < 0) {
        error_set(error, "cannot make a scratch directory in %s: %s", parent, strerror(errno));
        if (made)
            rmdir(dir);
    }
    if (child > 0) {
        close(writer);
        watch(&supervisor, child, reader, dir);
    }
    sigprocmask(SIG_SETMASK, &supervisor.caller_mask, NULL);
    if (child < 0)
        return NULL;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return file_real_path(arena, dir);
}
