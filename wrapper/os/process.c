#include "os/process.h"

#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_ANSWER = 1 << 20, PATIENCE_MS = 20 };

static char **vector_of(Arena *arena, Strings words) {
    char **vector = NEW_ARRAY(arena, char *, words.len + 1);
    if (words.len)
        memcpy(vector, words.at, words.len * sizeof *vector);
    return vector;
}

void process_exec(Arena *arena, const char *path, Strings argv) {
    /* execvp, unlike execv, runs a script that has no #! line, as the caller's shell would. */
    execvp(path, vector_of(arena, argv));
    int cause = errno;
    fprintf(stderr, "asneeded: error: cannot run %s: %s\n", path, strerror(cause));
    _exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

const int process_stop_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, 0};

/* One that a supervisor is holding back, or 0. */
static int pending_stop(void) {
    sigset_t pending;
    sigpending(&pending);
    const int *number = process_stop_signals;
    while (*number && !sigismember(&pending, *number))
        number++;
    return *number;
}

static Strings environment_for_question(Arena *arena) {
    /* With the last two, gcc would add the question to the build's dependency file. */
    static const char *const replaced[] = {"LC_ALL=*", "ASNEEDED_DISABLE=*",
                                           "DEPENDENCIES_OUTPUT=*", "SUNPRO_DEPENDENCIES=*", NULL};
    Strings variables = text_split(arena, "LC_ALL=C ASNEEDED_DISABLE=1", " ");
    for (char **variable = environ; variable && *variable; variable++)
        if (!text_matches_any(*variable, replaced))
            PUSH(arena, &variables, *variable);
    return variables;
}

/* It shares its parent's memory until the exec, so it only makes system calls. */
static _Noreturn void answer(char **argv, char **variables, int pipe_end, volatile int *failure) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(pipe_end, STDOUT_FILENO);
    dup2(pipe_end, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    execvpe(argv[0], argv, variables);
    *failure = errno;
    _exit(STATUS_NOT_FOUND);
}

/* fork would copy the page tables of all the symbols that `trim` has read, for every tool. */
static pid_t start_question(char **argv, char **variables, int pipe_end, volatile int *failure) {
    pid_t child = vfork();
    if (child == 0)
        answer(argv, variables, pipe_end, failure); /* NOLINT(clang-analyzer-unix.Vfork) */
    return child;
}

/* The child's exit ends this, not the end of its output, which a daemon may hold open. */
static bool collect(Buffer *said, int reader, pid_t child) {
    int status = 0;
    pid_t ended = 0;
    while (said->len <= LONGEST_ANSWER) {
        char block[4096];
        if (poll(&(struct pollfd){.fd = reader, .events = POLLIN}, 1, ended ? 0 : PATIENCE_MS) >
            0) {
            ssize_t got = read(reader, block, sizeof block);
            if (got <= 0)
                break;
            buffer_bytes(said, block, (size_t)got);
        } else if (ended) {
            break;
        } else {
            ended = waitpid(child, &status, WNOHANG);
            if (!ended && pending_stop())
                kill(child, SIGTERM);
        }
    }
    close(reader);
    return (ended ? ended : waitpid(child, &status, 0)) == child && status == 0;
}

ProcessEnd process_run(Arena *arena, Strings argv, const char **said) {
    Buffer output = {.arena = arena};
    *said = "";
    int ends[2];
    if (pending_stop() || pipe2(ends, O_CLOEXEC) != 0)
        return PROCESS_FAILED;
    int reader = file_above_standard(ends[0]);
    int writer = file_above_standard(ends[1]);
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
    volatile int failure = 0;
    pid_t child =
        start_question(vector_of(arena, argv), vector_of(arena, environment_for_question(arena)),
                       writer, &failure);
    close(writer);
    if (child < 0)
        close(reader);
    bool succeeded = child > 0 && collect(&output, reader, child);
    signal(SIGCHLD, on_child);
    *said = failure ? text_format(arena, "cannot run %s: %s\n", argv.at[0], strerror(failure))
                    : buffer_text(&output);
    return succeeded ? PROCESS_SUCCEEDED : failure ? PROCESS_NOT_STARTED : PROCESS_FAILED;
}

bool process_try(Arena *arena, Strings argv, const char **said) {
    return process_run(arena, argv, said) == PROCESS_SUCCEEDED;
}

const char *process_ask(Arena *arena, Strings argv) {
    const char *said = NULL;
    return process_try(arena, argv, &said) ? said : NULL;
}

static Bytes fact_of(Arena *arena, long pid, const char *name) {
    int fd = open(text_format(arena, "/proc/%ld/%s", pid, name), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (Bytes){"", 0};
    Bytes text = file_drain(arena, fd, SIZE_MAX);
    close(fd);
    return text;
}

Strings process_ancestor(Arena *arena, int generation, const char **file) {
    static const char key[] = "\nPPid:";
    long pid = getppid();
    while (--generation > 0) {
        const char *parent = strstr(fact_of(arena, pid, "status").data, key);
        pid = parent ? strtol(parent + strlen(key), NULL, 10) : 0;
    }
    *file = file_link_target(arena, text_format(arena, "/proc/%ld/exe", pid));
    Bytes line = *file ? fact_of(arena, pid, "cmdline") : (Bytes){0};
    Strings words = {0};
    for (size_t at = 0; at < line.len; at += strlen(line.data + at) + 1)
        PUSH(arena, &words, line.data + at);
    return words;
}

int process_mirror(int status) {
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    int number = WTERMSIG(status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    /* Our core file would overwrite the one that matters. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}

void process_block_write_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

long process_cpu_time(bool children) {
    struct rusage usage = {0};
    getrusage(children ? RUSAGE_CHILDREN : RUSAGE_SELF, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000L + usage.ru_utime.tv_usec +
           usage.ru_stime.tv_usec;
}
