#include "os/file.h"
#include "os/process.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_STEPS = 400, STEP_MS = 5 }; /* for a process to tidy up after SIGTERM */

/* A signal handler can be given nothing but a variable. */
static const char *volatile unfinished_file;

bool supervisor_start(Supervisor *supervisor, Arena *arena) {
    *supervisor = (Supervisor){.arena = arena};
    sigprocmask(SIG_BLOCK, NULL, &supervisor->caller_mask);
    sigemptyset(&supervisor->stops);
    for (const int *number = process_stop_signals; *number; number++) {
        struct sigaction action;
        sigaction(*number, NULL, &action);
        if (action.sa_handler != SIG_IGN && !sigismember(&supervisor->caller_mask, *number))
            sigaddset(&supervisor->stops, *number);
    }
    sigset_t held = supervisor->stops;
    sigaddset(&held, SIGCHLD);
    supervisor->signals = file_above_standard(signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK));
    if (supervisor->signals < 0)
        return false;
    supervisor->caller_ignores_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    sigprocmask(SIG_BLOCK, &held, NULL);
    process_block_write_signals();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return true;
}

void supervisor_disown_orphans(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 0);
}

static void end_at_once(int number) {
    if (unfinished_file)
        unlink(unfinished_file);
    signal(number, SIG_DFL);
    raise(number);
}

static void handle_stops(const Supervisor *supervisor, void (*handler)(int)) {
    for (const int *number = process_stop_signals; *number; number++)
        if (sigismember(&supervisor->stops, *number))
            signal(*number, handler);
}

void supervisor_release(Supervisor *supervisor, const char *file) {
    if (supervisor_interrupt(supervisor))
        return;
    unfinished_file = file;
    if (!supervisor->released) {
        handle_stops(supervisor, end_at_once);
        sigprocmask(SIG_UNBLOCK, &supervisor->stops, NULL);
    }
    supervisor->released = true;
}

void supervisor_hold(Supervisor *supervisor) {
    if (supervisor->released) {
        sigprocmask(SIG_BLOCK, &supervisor->stops, NULL);
        handle_stops(supervisor, SIG_DFL);
    }
    supervisor->released = false;
}

static void take_signals(Supervisor *supervisor, pid_t child) {
    struct signalfd_siginfo info;
    while (read(supervisor->signals, &info, sizeof info) == sizeof info) {
        int number = (int)info.ssi_signo;
        if (number == SIGCHLD)
            continue;
        if (!supervisor->interrupt)
            supervisor->interrupt = number;
        /* The terminal has signalled the whole process group already. */
        if (child > 0 && !(info.ssi_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT)))
            kill(child, number);
    }
}

int supervisor_interrupt(Supervisor *supervisor) {
    take_signals(supervisor, 0);
    return supervisor->interrupt;
}

/* collect2 and lto-wrapper remove their temporary files on SIGTERM. */
static void end_child(pid_t pid, int *grace) {
    kill(pid, SIGTERM);
    for (; *grace > 0; --*grace) {
        if (waitpid(pid, NULL, WNOHANG) != 0)
            return;
        poll(NULL, 0, STEP_MS);
    }
    if (kill(pid, SIGKILL) == 0)
        waitpid(pid, NULL, 0);
}

/* Ends our children in our process group, which leaves out daemons. Theirs then become ours. */
static void end_orphans(Arena *arena) {
    int grace = GRACE_STEPS;
    for (bool any = true; any;) {
        Strings names = {0};
        file_list(arena, "/proc", &names);
        any = false;
        EACH (name, names) {
            pid_t pid = (pid_t)strtol(*name, NULL, 10);
            /* waitpid fails for a process that is not our child. */
            pid_t ended = pid > 0 && getpgid(pid) == getpgrp() ? waitpid(pid, NULL, WNOHANG) : -1;
            if (ended == 0)
                end_child(pid, &grace);
            any = any || ended >= 0;
        }
    }
}

/*
 * fork would copy the tables of all that has been read, and posix_spawn cannot tie the child's life
 * to ours. Sharing our memory is safe, since we have no other thread, and no signal handler now.
 */
static pid_t start_child(const Supervisor *supervisor, const Capture *messages, const char *path,
                         Strings argv) {
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t child = vfork();
    if (child != 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    capture_redirect(messages);
    if (supervisor->caller_ignores_children)
        signal(SIGCHLD, SIG_IGN);
    sigprocmask(SIG_SETMASK, &supervisor->caller_mask, NULL);
    process_exec(supervisor->arena, path, argv);
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
}

Outcome supervisor_run(Supervisor *supervisor, const char *path, Strings argv, bool capture) {
    supervisor_hold(supervisor);
    if (supervisor_interrupt(supervisor))
        return (Outcome){.status = W_EXITCODE(0, supervisor->interrupt)};
    Outcome outcome = {W_EXITCODE(STATUS_CANNOT_RUN, 0), capture_open(supervisor->arena, capture)};
    pid_t child = start_child(supervisor, &outcome.messages, path, argv);
    if (child < 0)
        fprintf(stderr, "asneeded: error: cannot run %s: %s\n", path, strerror(errno));
    /* The child's exit ends this, not the end of its output, which a daemon may hold open. */
    while (child > 0 && waitpid(child, &outcome.status, WNOHANG) == 0) {
        struct pollfd watched[] = {
            {.fd = supervisor->signals, .events = POLLIN},
            {.fd = outcome.messages.out.reader, .events = POLLIN},
            {.fd = outcome.messages.err.reader, .events = POLLIN},
        };
        poll(watched, COUNT(watched), -1);
        take_signals(supervisor, child);
        capture_drain(&outcome.messages);
    }
    /* A driver that dies leaves its linker running, which would write the output after us. */
    if (supervisor_interrupt(supervisor) || WIFSIGNALED(outcome.status))
        end_orphans(supervisor->arena);
    capture_close(&outcome.messages);
    return outcome;
}
