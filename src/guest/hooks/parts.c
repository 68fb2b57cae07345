#include "guest/hooks/parts.h"

#include <pthread.h>
#include <stdatomic.h>

#include "common/base/clock.h"
#include "common/record/naming.h"
#include "guest/boost/boost.h"
#include "guest/collect/shield.h"
#include "guest/hooks/channel.h"
#include "guest/hooks/live.h"
#include "guest/hooks/mappings.h"
#include "guest/hooks/sites.h"

static atomic_bool prepared, recording;

/* The allocations' lock may be held in the child of a fork. */
static void stand_down(void)
{
    prepared = false;
}

void parts_prepare(bool with_sites)
{
    pthread_atfork(NULL, NULL, stand_down);
    recording = with_sites;
    prepared = true;
}

/* Only managed memory migrates, and system memory, which no call of CUDA's allocates. */
static bool can_migrate(enum trace_part_source source, uint64_t address)
{
    enum trace_allocator holder = live_holder(address);
    if (source == PART_CUDA_POOL || holder == ALLOCATOR_MANAGED)
        return true;
    return source != PART_CUPY && (holder == ALLOCATOR_END || holder == ALLOCATOR_POOL);
}

static void add_part(enum trace_part_source source, uint64_t address, uint64_t bytes,
                     const char *name)
{
    struct trace_allocation origin = {.address = address, .bytes = bytes};
    if (source == PART_CUDA_POOL) {
        origin.allocator = ALLOCATOR_POOL;
        mappings_exclude(address, bytes); /* its mapping is hundreds of GiB of reserved addresses */
    }
    if (bytes > 0)
        sites_identify(&origin, recording);
    if (recording) {
        mappings_cover(address, clock_now());
        channel_send(
            &(struct trace_record){.type = TRACE_PART,
                                   .as.part = {clock_now(), address, bytes, origin.site,
                                               origin.site_key, origin.site_ordinal, source},
                                   .text = {name}});
    }
    if (source == PART_CUDA_POOL)
        boost_add_pooled(&origin);
    else if (bytes > 0)
        boost_split(&origin);
}

void parts_begin(enum trace_part_source source, uint64_t address, uint64_t bytes, const char *name)
{
    if (!prepared || address + bytes < address)
        return;
    struct shield shield;
    shield_raise(&shield);
    if (can_migrate(source, address))
        add_part(source, address, bytes, name);
    shield_lower(&shield);
}

void parts_end(uint64_t address)
{
    if (prepared && recording)
        channel_send(
            &(struct trace_record){.type = TRACE_PART_END, .as.part_end = {clock_now(), address}});
}

static void begin_named(uint64_t address, uint64_t bytes, const char *name)
{
    parts_begin(PART_NAMED, address, bytes, name);
}

__attribute__((visibility("default")))
const struct naming_calls NAMING_CALLS = {begin_named, parts_end};
