#include "worker/measure.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "worker/summary.h"

/* A pass that lost events is repeated; the result says how many were needed. */
#define MOST_COUNTED_PASSES 6

struct measuring {
    struct machine *machine;
    const struct measure_request *request;
    struct fixtures fixtures;
};

static struct pass *prepare_pass(struct measuring *measuring)
{
    struct pass *pass = pass_new();
    pass->variant = measuring->request->which.variant;
    pass->parameters = measuring->request->parameters;
    pass->fixtures = &measuring->fixtures;
    return pass;
}

static void run_pass(const struct measuring *measuring, struct pass *pass)
{
    const struct machine *machine = measuring->machine;
    const struct measure_request *request = measuring->request;
    const struct probe_case *which = &request->which;
    struct trial trial = {
        .allocator = which->allocator,
        .mobility = allocator_mobility(which->allocator, &machine->facts),
        .option = which->variant->option,
        .bytes = request->bytes,
        .words = request->bytes / sizeof(uint64_t),
        .page_size = (size_t)sysconf(_SC_PAGESIZE),
        .seed = (uint64_t)clock_now(),
        .gpu = {PLACE_GPU, machine->device},
        .device_count = machine->device_count,
        .near_node = machine->binding.node,
        .facts = &machine->facts,
    };
    pass_run(pass, which->variant->run ? which->variant->run : which->probe->run, trial);
    request->after_each_pass();
}

static struct pass *run_observed_pass(struct measuring *measuring, enum level level)
{
    struct machine *machine = measuring->machine;
    struct pass *pass = prepare_pass(measuring);
    struct collector_options options = {
        .source = machine->source,
        .level = level,
        .cupti_too =
            level == LEVEL_FULL && allocator_is_unified(measuring->request->which.allocator),
        .sink = pass_sink(pass),
    };
    struct collector_status status;
    pass->collector = collector_open(&options, &status);
    if (*status.driver_refusal.message)
        machine->driver_refusal = status.driver_refusal;
    if (*status.cupti_refusal.message)
        machine->cupti_refusal = status.cupti_refusal;
    pass->has_counters = status.counters;
    pass->has_events = status.queue || status.cupti;
    run_pass(measuring, pass);
    collector_close(pass->collector);
    pass->collector = NULL;
    return pass;
}

static struct pass *run_until_whole(struct measuring *measuring, enum level level, int *attempts)
{
    struct pass *pass = NULL;
    *attempts = 0;
    do {
        pass_free(pass);
        pass = run_observed_pass(measuring, level);
    } while (++*attempts < MOST_COUNTED_PASSES && pass_lost_events(pass));
    return pass;
}

static void count_events(struct measuring *measuring, struct passes *passes, json_t *measured_case)
{
    int attempts;
    passes->counted = run_until_whole(measuring, LEVEL_FULL, &attempts);
    put(measured_case, "counted_passes", json_integer(attempts));
    if (measuring->request->page_map && passes->counted->has_events &&
        passes->counted->buffers.count > 0)
        put(measured_case, "page_map", map_pages(passes->counted, (size_t)sysconf(_SC_PAGESIZE)));
}

/* Unobserved: on some hosts even the driver's counters slow on-demand paging by a tenth. */
static struct pass *run_timed_pass(struct measuring *measuring)
{
    int attempts;
    if (measuring->request->soaking)
        return run_until_whole(measuring, LEVEL_COUNTS, &attempts);
    struct pass *pass = prepare_pass(measuring);
    run_pass(measuring, pass);
    return pass;
}

static bool time_passes(struct measuring *measuring, struct passes *passes,
                        struct error *skip_reason)
{
    for (int64_t turn = -measuring->request->warmups; turn < measuring->request->repetitions;
         turn++) {
        struct pass *pass = run_timed_pass(measuring);
        *skip_reason = pass->skip_reason;
        if (turn >= 0)
            *LIST_APPEND(passes->timed) = pass;
        else
            pass_free(pass);
        if (*skip_reason->message)
            return false;
    }
    return true;
}

json_t *measure_case(struct machine *machine, const struct measure_request *request)
{
    struct measuring measuring = {.machine = machine, .request = request};
    struct passes passes = {0};
    struct error skip_reason;
    json_t *measured_case = json_object();
    if (machine_can_run(machine, &request->which, &skip_reason) &&
        time_passes(&measuring, &passes, &skip_reason)) {
        if (!request->soaking && machine->source != SOURCE_NONE)
            count_events(&measuring, &passes, measured_case);
        summarise_passes(measured_case, &passes);
    } else {
        put(measured_case, "status", json_string("skipped"));
        put(measured_case, "reason", json_text(skip_reason.message));
    }
    for (size_t i = 0; i < passes.timed.count; i++)
        pass_free(passes.timed.items[i]);
    free(passes.timed.items);
    pass_free(passes.counted);
    fixtures_release(&measuring.fixtures);
    return measured_case;
}
