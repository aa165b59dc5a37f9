#include "os/file.h"
#include "os/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static bool open_terminal(int like, int ends[2]) {
    struct termios modes;
    if (tcgetattr(like, &modes) != 0)
        return false;
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[0] < 0)
        return false;
    const char *name = unlockpt(ends[0]) == 0 ? ptsname(ends[0]) : NULL;
    ends[1] = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    if (ends[1] < 0) {
        close(ends[0]);
        return false;
    }
    /* The real terminal will translate newlines when the text is replayed. */
    modes.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(ends[1], TCSANOW, &modes);
    struct winsize size;
    if (ioctl(like, TIOCGWINSZ, &size) == 0)
        ioctl(ends[1], TIOCSWINSZ, &size);
    return true;
}

static Channel open_channel(Arena *arena, int like, bool wanted) {
    Channel channel = {-1, -1, {.arena = arena}};
    int ends[2];
    if (wanted && (open_terminal(like, ends) || pipe2(ends, O_CLOEXEC) == 0)) {
        channel.reader = file_above_standard(ends[0]);
        channel.writer = file_above_standard(ends[1]);
        fcntl(channel.reader, F_SETFL, O_NONBLOCK);
    }
    return channel;
}

Capture capture_open(Arena *arena, bool wanted) {
    struct stat out;
    struct stat err;
    bool has_out = wanted && fstat(STDOUT_FILENO, &out) == 0;
    bool has_err = wanted && fstat(STDERR_FILENO, &err) == 0;
    Capture capture = {
        .merged = has_out && has_err && out.st_dev == err.st_dev && out.st_ino == err.st_ino,
    };
    capture.out = open_channel(arena, STDOUT_FILENO, has_out && !capture.merged);
    capture.err = open_channel(arena, STDERR_FILENO, has_err);
    return capture;
}

void capture_redirect(const Capture *capture) {
    int out = capture->merged ? capture->err.writer : capture->out.writer;
    if (out >= 0)
        dup2(out, STDOUT_FILENO);
    if (capture->err.writer >= 0)
        dup2(capture->err.writer, STDERR_FILENO);
}

static void drain(Channel *channel) {
    char block[4096];
    ssize_t got = 0;
    while (channel->reader >= 0 && (got = read(channel->reader, block, sizeof block)) > 0)
        buffer_bytes(&channel->text, block, (size_t)got);
}

void capture_drain(Capture *capture) {
    drain(&capture->out);
    drain(&capture->err);
}

static void close_channel(Channel *channel) {
    if (channel->reader >= 0) {
        close(channel->reader);
        close(channel->writer);
    }
    channel->reader = channel->writer = -1;
}

void capture_close(Capture *capture) {
    capture_drain(capture);
    close_channel(&capture->out);
    close_channel(&capture->err);
}

void capture_replay(const Capture *capture) {
    file_write_all(STDOUT_FILENO, capture->out.text.data, capture->out.text.len);
    file_write_all(STDERR_FILENO, capture->err.text.data, capture->err.text.len);
}

bool capture_mentions(const Capture *capture, const char *text) {
    return strstr(buffer_text(&capture->err.text), text) ||
           strstr(buffer_text(&capture->out.text), text);
}
