#include "host/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_THREADS = 8, JOBS_WORTH_A_THREAD = 32 };

typedef struct {
    ParallelJob *job;
    void *context;
    size_t count;
    atomic_size_t next;
} Queue;

typedef struct {
    Queue *queue;
    Arena arena;
    pthread_t thread;
} Worker;

static void *work(void *argument) {
    Worker *worker = argument;
    Queue *queue = worker->queue;
    for (size_t i = queue->next++; i < queue->count; i = queue->next++)
        queue->job(&worker->arena, queue->context, i);
    return NULL;
}

void parallel_for(Arena *arena, size_t count, ParallelJob *job, void *context) {
    cpu_set_t cpus;
    size_t usable = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
    Queue queue = {job, context, count, 0};
    Worker workers[MOST_THREADS] = {{.queue = &queue}};
    size_t running = 1;
    for (; running < MOST_THREADS && running < usable && running * JOBS_WORTH_A_THREAD < count;
         running++) {
        workers[running].queue = &queue;
        if (pthread_create(&workers[running].thread, NULL, work, &workers[running]) != 0)
            break;
    }
    work(&workers[0]);
    for (size_t i = 0; i < running; i++) {
        if (i > 0)
            pthread_join(workers[i].thread, NULL);
        arena_adopt(arena, &workers[i].arena);
    }
}
