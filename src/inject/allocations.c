#include "inject/allocations.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "base/clock.h"
#include "inject/channel.h"
#include "inject/mappings.h"
#include "inject/sites.h"
#include "inject/what_if.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *live; /* a tsearch tree of struct trace_allocation */
static uint32_t managed_so_far;
static _Thread_local struct trace_allocation *being_freed;

static int by_address(const void *left, const void *right)
{
    const struct trace_allocation *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static struct trace_allocation *take_out(uint64_t address)
{
    struct trace_allocation key = {.address = address};
    struct trace_allocation **node = tfind(&key, &live, by_address), *found = node ? *node : NULL;
    if (found)
        tdelete(found, &live, by_address);
    return found;
}

static void put_in(struct trace_allocation *allocation)
{
    struct trace_allocation **node = tsearch(allocation, &live, by_address);
    if (!node || *node != allocation)
        free(allocation);
}

static void retire(struct trace_allocation *gone)
{
    if (!gone)
        return;
    what_if_track(gone->ordinal, 0, 0);
    channel_send(&(struct trace_record){
        .type = TRACE_FREE,
        .as.free = {clock_now(), gone->address, gone->bytes, gone->allocator, gone->ordinal}});
    free(gone);
}

void allocations_add(enum trace_allocator allocator, uint64_t address, uint64_t bytes,
                     bool with_site)
{
    bool managed = allocator == ALLOCATOR_MANAGED;
    struct trace_allocation added = {.address = address, .bytes = bytes, .allocator = allocator};
    if (managed) {
        mappings_exclude(address, bytes);
        added.site = with_site ? sites_send_stack() : 0;
    }
    struct trace_allocation *kept = malloc(sizeof *kept);
    pthread_mutex_lock(&lock);
    retire(take_out(address)); /* it went with its context */
    added.time = clock_now();
    added.ordinal = managed ? ++managed_so_far : 0;
    channel_send(&(struct trace_record){.type = TRACE_ALLOCATION, .as.allocation = added});
    if (kept) {
        *kept = added;
        put_in(kept);
    }
    pthread_mutex_unlock(&lock);
    what_if_track(added.ordinal, address, bytes);
}

void allocations_begin_free(uint64_t address)
{
    pthread_mutex_lock(&lock);
    being_freed = take_out(address);
    pthread_mutex_unlock(&lock);
}

void allocations_end_free(bool succeeded)
{
    if (succeeded) {
        retire(being_freed);
    } else if (being_freed) {
        pthread_mutex_lock(&lock);
        put_in(being_freed);
        pthread_mutex_unlock(&lock);
    }
    being_freed = NULL;
}
