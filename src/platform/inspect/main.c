/* umscope-inspect: the doctor's questions to CUDA. platform/inspection.h has the protocol. */
#include <stdlib.h>
#include <string.h>

#include "base/child.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "collect/collector.h"
#include "gpu/buffer.h"
#include "gpu/words.h"
#include "platform/inspect/nvml.h"
#include "store/answer.h"

#define BUFFER_BYTES (2 * MIB)
#define WORD_COUNT (BUFFER_BYTES / sizeof(uint64_t))
#define ADDED UINT64_C(0x5eed)

static struct gpu_startup startup(void)
{
    static struct gpu_startup outcome;
    static bool tried;
    if (!tried)
        outcome = gpu_start();
    tried = true;
    return outcome;
}

static void require_cuda(void)
{
    if (startup().code != 0)
        gpu_fail("CUDA did not start again: %s", startup().name);
}

static json_t *describe_device(int device)
{
    struct gpu_facts facts = gpu_describe(device);
    json_t *object = json_object();
    put(object, "name", json_text(facts.name));
    put(object, "pci_address", json_text(facts.pci_address));
    put(object, "compute_major", json_count(facts.compute_major));
    put(object, "compute_minor", json_count(facts.compute_minor));
    put(object, "multiprocessors", json_count(facts.multiprocessors));
    put(object, "copy_engines", json_count(facts.copy_engines));
    put(object, "memory_bytes", json_count((int64_t)facts.memory_bytes));
    put(object, "managed", json_boolean(facts.memory.managed));
    put(object, "concurrent", json_boolean(facts.memory.concurrent));
    put(object, "pageable", json_boolean(facts.memory.pageable));
    put(object, "host_page_tables", json_boolean(facts.memory.host_page_tables));
    put(object, "direct_managed_access", json_boolean(facts.direct_managed_access));
    put(object, "host_native_atomics", json_boolean(facts.host_native_atomics));
    put(object, "integrated", json_boolean(facts.integrated));
    return object;
}

static json_t *describe_cuda(void)
{
    struct gpu_startup cuda = startup();
    json_t *devices = json_array();
    for (int device = 0; cuda.code == 0 && device < cuda.device_count; device++)
        append(devices, describe_device(device));
    return json_pack("{s:i, s:o, s:i, s:i, s:o}", "code", cuda.code, "name", json_text(cuda.name),
                     "driver_version", cuda.driver_version, "runtime_version", cuda.runtime_version,
                     "devices", devices);
}

/* The CPU writes the words, a kernel reads and rewrites each, and the CPU checks them all. */
static void round_trip(enum allocator allocator)
{
    struct buffer buffer = buffer_alloc(allocator, BUFFER_BYTES);
    uint64_t *words = buffer.memory;

    for (size_t i = 0; i < WORD_COUNT; i++)
        words[i] = i;
    gpu_add_to_words(words, WORD_COUNT, ADDED, NULL);
    gpu_wait();
    for (size_t i = 0; i < WORD_COUNT; i++)
        if (words[i] != i + ADDED)
            gpu_fail("the kernel ran, but left a wrong value in word %zu", i);
    buffer_free(buffer);
}

/* The proof's allocation, and its kernel on pinned memory, which every GPU reaches. */
static json_t *rehearse(int device)
{
    require_cuda();
    gpu_select(device);
    buffer_free(buffer_alloc(MALLOC, BUFFER_BYTES));
    round_trip(PINNED);
    return json_object();
}

static json_t *prove(int device)
{
    require_cuda();
    if (!gpu_describe(device).memory.pageable)
        gpu_fail("CUDA no longer claims pageable access");
    gpu_select(device);
    round_trip(MALLOC);
    return json_pack("{s:b}", "passed", true);
}

static int64_t bytes_seen(struct collector *collector)
{
    struct reading before = collector_read(collector);
    round_trip(MANAGED);
    struct reading after = collector_read(collector);
    return reading_measure(&before, &after).counts.of[COUNT_H2D_BYTES];
}

/* CUPTI is set up before there is a context, and the driver's counters after. */
static json_t *try_source(enum source source, int device)
{
    require_cuda();
    if (source == SOURCE_DRIVER)
        gpu_select(device);
    struct collector_status status;
    struct collector *collector = collector_open(
        &(struct collector_options){.source = source, .level = LEVEL_COUNTS}, &status);
    if (!collector) {
        const struct error *why =
            source == SOURCE_CUPTI ? &status.cupti_refusal : &status.driver_refusal;
        return json_pack("{s:o}", "refusal", json_text(why->message));
    }
    gpu_select(device);
    json_t *outcome = json_pack("{s:o, s:o}", "bytes_touched", json_count(BUFFER_BYTES),
                                "bytes_seen", json_count(bytes_seen(collector)));
    collector_close(collector);
    return outcome;
}

static json_t *run_step(const char *step, int device)
{
    if (text_equal(step, "cuda"))
        return describe_cuda();
    if (text_equal(step, "nvml"))
        return nvml_describe();
    if (text_equal(step, "cupti"))
        return try_source(SOURCE_CUPTI, device);
    if (text_equal(step, "counters"))
        return try_source(SOURCE_DRIVER, device);
    if (text_equal(step, "rehearse"))
        return rehearse(device);
    if (text_equal(step, "prove"))
        return prove(device);
    gpu_fail("umscope-inspect has no step '%s'; reinstall umscope", step);
}

int main(void)
{
    FILE *requests = fdopen(CHILD_CHANNEL, "r");
    if (!requests) {
        fputs("umscope-inspect is run by 'umscope doctor'\n", stderr);
        return EXIT_BAD_INPUT;
    }
    gpu_on_failure(answer_failure);
    for (char line[64]; fgets(line, sizeof line, requests);) {
        char *device = line, *step = strsep(&device, " ");
        answer(run_step(step, device ? (int)strtol(device, NULL, 10) : 0));
    }
    fclose(requests);
    return EXIT_FINE;
}
