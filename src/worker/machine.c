#include "worker/machine.h"

void machine_start(struct machine *machine)
{
    struct gpu_startup startup = gpu_start();
    if (startup.code != 0)
        gpu_fail("CUDA did not start: %s (error %d); see 'umscope doctor'", startup.name,
                 startup.code);
    machine->device_count = startup.device_count;
    if (machine->device >= startup.device_count)
        gpu_fail("there is no GPU %d; CUDA sees %d", machine->device, startup.device_count);
    machine->facts = gpu_describe(machine->device);
    /* Before the context, so that the driver's threads and buffers are bound as well. */
    machine->binding = host_bind_near(machine->facts.pci_address);
    gpu_select(machine->device);
}

static json_t *message_or_null(const struct error *error)
{
    return json_text(*error->message ? error->message : NULL);
}

json_t *machine_settings(const struct machine *machine)
{
    const struct node_binding *binding = &machine->binding;
    return json_pack("{s:i, s:s, s:o, s:o, s:{s:o, s:b, s:b, s:o}}", "device", machine->device,
                     "source", source_names[machine->source], "driver_refusal",
                     message_or_null(&machine->driver_refusal), "cupti_refusal",
                     message_or_null(&machine->cupti_refusal), "numa", "node",
                     json_count(binding->node), "cpu_bound", binding->cpu_bound, "memory_bound",
                     binding->memory_bound, "note", message_or_null(&binding->note));
}

static bool has_memory_for(const struct machine *machine, const struct probe_case *which,
                           struct error *why_not)
{
    enum memory_mode mode = memory_mode_of(machine->facts.memory);
    if (allocator_is_system(which->allocator) && mode != MODE_HMM && mode != MODE_ATS)
        return error_set(why_not, "%s",
                         *machine->why_no_hmm.message ? machine->why_no_hmm.message
                                                      : "this GPU has neither HMM nor ATS");
    if (which->allocator == MANAGED && mode == MODE_NONE)
        return error_set(why_not, "this GPU has no managed memory");
    if (which->allocator == MANAGED && mode == MODE_LIMITED && which->variant->needs & NEEDS_PAGING)
        return error_set(why_not,
                         "managed memory is limited here: no GPU faults, prefetch or advice");
    return true;
}

bool machine_can_run(const struct machine *machine, const struct probe_case *which,
                     struct error *why_not)
{
    unsigned needs = which->variant->needs;
    if (!has_memory_for(machine, which, why_not))
        return false;
    if (needs & NEEDS_SECOND_GPU && machine->device_count < 2)
        return error_set(why_not, "needs a second GPU, and CUDA sees one");
    if (needs & NEEDS_SECOND_NODE && machine->binding.node == NO_NODE)
        return error_set(why_not, "needs a second NUMA node: %s", machine->binding.note.message);
    if (needs & NEEDS_SECOND_NODE && host_node_by_distance(machine->binding.node, 1) == NO_NODE)
        return error_set(why_not, "needs a second NUMA node, and this process may use one");
    if (needs & NEEDS_NODE_PREFETCH && !gpu_knows_host_nodes())
        return error_set(why_not,
                         "prefetch to a NUMA node needs CUDA 12.2, in the toolkit and the driver");
    return true;
}
