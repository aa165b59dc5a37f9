/*
 * A flag cannot be tried alone: gcc warns about -Wformat-security unless -Wformat is there too. So
 * the whole set is tried first, which is the only run if nothing is wrong. Otherwise the set of
 * accepted flags grows from nothing, by bisection. Only the compiler's exit status decides. Its
 * messages merely suggest which flags to try last.
 */
#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/process.h"
#include "rewrite/flags.h"

#include <signal.h>
#include <stdlib.h>

/* An answer has to fit in an entry of the cache. */
enum { MOST_FLAGS = 2000 };

typedef struct {
    Arena *arena;
    const FlagQuestion *question;
    Strings ending; /* the words after the flags */
    char *answer;
    const char *said;
} Probe;

static bool accepts_current_set(Probe *probe) {
    Strings argv = {0};
    strings_append(probe->arena, &argv, probe->question->compiler);
    for (size_t i = 0; i < probe->question->flags.len; i++)
        if (probe->answer[i] == FLAG_ACCEPTED)
            argument_words(probe->arena, probe->question->flags.at[i], &argv);
    strings_append(probe->arena, &argv, probe->ending);
    return process_try(probe->arena, argv, &probe->said);
}

static void mark(Probe *probe, const size_t *indexes, size_t count, char verdict) {
    for (size_t i = 0; i < count; i++)
        probe->answer[indexes[i]] = verdict;
}

static bool admit_all(Probe *probe, const size_t *indexes, size_t count) {
    mark(probe, indexes, count, FLAG_ACCEPTED);
    if (accepts_current_set(probe))
        return true;
    mark(probe, indexes, count, FLAG_REJECTED);
    return false;
}

static void admit_by_halves(Probe *probe, const size_t *indexes, size_t count) {
    size_t halves[] = {count / 2, count - count / 2};
    for (size_t i = 0; count > 1 && i < COUNT(halves); indexes += halves[i++])
        if (!admit_all(probe, indexes, halves[i]))
            admit_by_halves(probe, indexes, halves[i]);
}

static const char *sort_out(Probe *probe) {
    ArgumentList flags = probe->question->flags;
    memset(probe->answer, FLAG_ACCEPTED, flags.len);
    if (accepts_current_set(probe))
        return probe->answer;
    Indexes unmentioned = {0};
    for (size_t i = 0; i < flags.len; i++)
        if (!strstr(probe->said, flags.at[i]->text))
            PUSH(probe->arena, &unmentioned, i);
    memset(probe->answer, FLAG_REJECTED, flags.len);
    if (!admit_all(probe, unmentioned.at, unmentioned.len)) {
        if (!accepts_current_set(probe))
            return NULL;
        admit_by_halves(probe, unmentioned.at, unmentioned.len);
    }
    /* A flag may need another that has been admitted since. */
    for (bool grown = true; grown;) {
        grown = false;
        for (size_t i = 0; i < flags.len; i++)
            grown = (probe->answer[i] == FLAG_REJECTED && admit_all(probe, &i, 1)) || grown;
    }
    /* If this fails, an interrupt or a full disk has passed for a rejection. */
    return accepts_current_set(probe) ? probe->answer : NULL;
}

/* Some flags write files beside the output, so the probe has a directory of its own. */
static const char *run_probe(Arena *arena, const FlagQuestion *question) {
    Probe probe = {arena, question, .answer = NEW_ARRAY(arena, char, question->flags.len + 1)};
    if (!question->suffix)
        return sort_out(&probe);
    char *dir = text_format(arena, "%s/asneeded-XXXXXX", environment_temporary_dir());
    if (!mkdtemp(dir))
        return NULL;
    const char *source = text_format(arena, "%s/conftest.%s", dir, question->suffix);
    const char *ending[] = {"-c", source, "-o", path_join(arena, dir, "conftest.o")};
    probe.ending = (Strings){ending, COUNT(ending), 0};
    const char *answer = file_write(source, question->source, 0) ? sort_out(&probe) : NULL;
    scratch_remove(dir);
    return answer;
}

/* A signal waits until the probe's files have been removed. */
static const char *run_probe_whole(Arena *arena, const FlagQuestion *question) {
    sigset_t stops, before;
    sigemptyset(&stops);
    for (const int *number = process_stop_signals; *number; number++)
        sigaddset(&stops, *number);
    sigprocmask(SIG_BLOCK, &stops, &before);
    const char *answer = run_probe(arena, question);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return answer;
}

const char *flags_ask(Arena *arena, const FlagQuestion *question) {
    if (question->flags.len > MOST_FLAGS)
        return NULL;
    Strings words = {0};
    strings_append(arena, &words, question->compiler);
    PUSH(arena, &words, question->suffix ? question->suffix : "");
    PUSH(arena, &words, question->suffix ? question->source : "");
    EACH (flag, question->flags)
        argument_words(arena, *flag, &words);
    const char *key = compiler_cache_key(arena, "flags", words);
    const char *answer = cache_get(arena, CACHE_ANSWERS, key);
    if (!answer && (answer = run_probe_whole(arena, question)))
        cache_put(arena, CACHE_ANSWERS, key, answer);
    return answer;
}
