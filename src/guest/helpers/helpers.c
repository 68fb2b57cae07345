#include "guest/helpers/helpers.h"

#include <sched.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/model/geometry.h"
#include "common/record/control.h"
#include "guest/collect/own_threads.h"
#include "guest/helpers/nodes.h"
#include "guest/helpers/touch.h"

/* More contend for the driver's locks, and gain nothing. */
#define USUAL_HELPERS 6

static const struct job_source *source;
static struct helper {
    struct job job;
    clockid_t cpu_clock;
    bool is_busy;
    atomic_bool called_off;
} helpers[MOST_HELPERS];
static unsigned started;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER, left = PTHREAD_COND_INITIALIZER;
static atomic_int caller_node = NO_NUMA_NODE;

void helpers_note_caller(void)
{
    caller_node = node_of_thread();
}

/* The driver gives a page to the node of the thread that faults on it, whatever the memory policy.
 */
static void go_to_node_of(const struct job *job)
{
    int node = node_of_page(job->guide);
    node_bind_thread(node == NO_NUMA_NODE ? caller_node : node);
}

/* Returns the bytes that it went through. It stops where the memory has been freed. */
static uint64_t do_job(struct helper *helper)
{
    const struct job *job = &helper->job;
    uint64_t done = 0, page_size = (uint64_t)getpagesize();
    go_to_node_of(job);
    for (; done < job->bytes && !helper->called_off && *source->active; done += page_size) {
        if ((job->only_reads || done % FAULT_REGION == 0) && !page_read(job->address + done))
            break;
        if (!job->only_reads)
            page_write(job->address + done);
    }
    return SMALLER(done, job->bytes);
}

static void help(void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct helper *helper = context;
    pthread_once(&once, nodes_prepare);
    guest_lock(source->lock, source->lock_name);
    while (*source->active) {
        if (!source->take(&helper->job)) {
            pthread_cond_wait(&work, source->lock);
            continue;
        }
        helper->is_busy = true;
        helper->called_off = false;
        guest_unlock(source->lock, source->lock_name);
        uint64_t done = do_job(helper);
        guest_lock(source->lock, source->lock_name);
        helper->is_busy = false;
        if (source->finish)
            source->finish(&helper->job, done);
        pthread_cond_broadcast(&left);
    }
    guest_unlock(source->lock, source->lock_name);
}

unsigned helpers_start(const struct job_source *jobs, unsigned wanted, struct limits *limits)
{
    cpu_set_t allowed;
    unsigned online = (unsigned)LARGER(sysconf(_SC_NPROCESSORS_ONLN), 1);
    limits_read(limits, "",
                sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed)
                                                                    : online,
                online);
    source = jobs;
    unsigned count =
        SMALLER(SMALLER(wanted ? wanted : USUAL_HELPERS, limits->cpus - 1), MOST_HELPERS);
    for (pthread_t thread; started < count && own_thread_start(&thread, help, &helpers[started],
                                                               "umscope-helper") == 0;
         started++) {
        pthread_getcpuclockid(thread, &helpers[started].cpu_clock);
        pthread_detach(thread);
    }
    own_threads_await_start();
    return started;
}

int64_t helpers_cpu_time(void)
{
    int64_t time = 0;
    for (unsigned i = 0; i < started; i++)
        time += clock_read(helpers[i].cpu_clock);
    return time;
}

/* Returns whether any is still in a job that no longer stands. */
static bool call_off(void)
{
    bool any = false;
    for (struct helper *helper = helpers; helper < helpers + LENGTH_OF(helpers); helper++)
        if (helper->is_busy && !source->stands(&helper->job)) {
            helper->called_off = true;
            any = true;
        }
    return any;
}

void helpers_review(bool has_jobs)
{
    call_off();
    if (has_jobs)
        pthread_cond_broadcast(&work);
}

void helpers_await(void)
{
    while (call_off())
        pthread_cond_wait(&left, source->lock);
}
