#include "os/process.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_THREADS = 8, JOBS_WORTH_A_THREAD = 32 };

typedef struct {
    ParallelJob *job;
    void *context;
    size_t count;
    atomic_size_t next;
    cpu_set_t other_cpus; /* all that the process may use, but the caller's */
} JobQueue;

typedef struct {
    JobQueue *queue;
    Arena arena;
    pthread_t thread;
} Worker;

static void work(JobQueue *queue, Arena *arena) {
    for (size_t i = queue->next++; i < queue->count; i = queue->next++)
        queue->job(arena, queue->context, i);
}

/* Linux may leave a new thread on its creator's processor for longer than all the jobs take. */
static void *work_elsewhere(void *argument) {
    Worker *worker = argument;
    sched_setaffinity(0, sizeof worker->queue->other_cpus, &worker->queue->other_cpus);
    work(worker->queue, &worker->arena);
    return NULL;
}

void parallel_for(Arena *arena, size_t count, ParallelJob *job, void *context) {
    JobQueue queue = {job, context, count, .next = 0};
    sched_getaffinity(0, sizeof queue.other_cpus, &queue.other_cpus);
    size_t usable = (size_t)CPU_COUNT(&queue.other_cpus);
    size_t own_cpu = (size_t)sched_getcpu();
    CPU_CLR(own_cpu, &queue.other_cpus);
    Worker workers[MOST_THREADS] = {0};
    size_t running = 1;
    for (; running < MOST_THREADS && running < usable && running * JOBS_WORTH_A_THREAD < count;
         running++) {
        workers[running].queue = &queue;
        if (pthread_create(&workers[running].thread, NULL, work_elsewhere, &workers[running]) != 0)
            break;
        sched_yield();
    }
    work(&queue, arena);
    for (size_t i = 1; i < running; i++) {
        pthread_join(workers[i].thread, NULL);
        arena_adopt(arena, &workers[i].arena);
    }
}
