#include "platform/hmm.h"

#include "base/text.h"
#include "platform/conditions.h"
#include "platform/finding.h"

#define REPORT_IT "Include this verdict and 'dmesg | grep -i nvidia' in a report to NVIDIA."

static const char *state_from_files(const struct conditions *conditions)
{
    finding_add(conditions->unchecked, "module_build",
                "nvidia_uvm was built against this kernel's configuration");
    finding_add(conditions->unchecked, "cuda_attribute",
                "CUDA does not decline HMM when it starts");
    if (json_array_size(conditions->blockers) > 0)
        return "off";
    return json_array_size(conditions->unknown) > 0 ? "unknown" : "expected";
}

static const char *state_when_claimed(const struct machine *machine,
                                      const struct conditions *conditions, json_t *disagreements)
{
    const char *outcome = get_text(machine->first_device, "proof.outcome", "not run");
    const char *detail = get_text(machine->first_device, "proof.detail", "no cause was recorded");
    JSON_FOR_EACH (blocker, conditions->blockers)
        append(disagreements,
               json_textf("CUDA claims HMM although %s", get_text(blocker, "evidence", "")));
    if (text_equal(outcome, "failed")) {
        append(disagreements,
               json_text("CUDA claims HMM, but a kernel could not use malloc memory"));
        finding_fix(finding_add(conditions->blockers, "proof",
                                "a kernel failed on malloc memory: %s", detail),
                    "Try the newest open driver. " REPORT_IT, NULL, "Root and a reboot.");
        return "off";
    }
    bool contradicted = json_array_size(conditions->blockers) > 0;
    json_array_clear(conditions->blockers);
    json_array_clear(conditions->unknown);
    json_array_clear(conditions->unchecked);
    if (text_equal(outcome, "passed")) {
        finding_add(conditions->met, "proof", "a kernel read and wrote malloc memory");
        return "active";
    }
    finding_fix(
        finding_add(conditions->unknown, "proof", "no kernel could be run to prove it: %s", detail),
        "Run the doctor again when the GPU is free.", NULL, NULL);
    return contradicted ? "unknown" : "expected";
}

static void explain_denial(const struct machine *machine, const struct conditions *conditions,
                           json_t *disagreements)
{
    static const char *const attributes[] = {[MODE_NONE] = "managedMemory",
                                             [MODE_LIMITED] = "concurrentManagedAccess",
                                             [MODE_MANAGED] = "pageableMemoryAccess"};
    json_t *blocker = finding_add(conditions->blockers, "cuda_attribute", "CUDA reports %s = 0",
                                  attributes[device_mode(machine->first_device)]);
    if (text_equal(get_text(machine->first_nvml_device, "virtualisation", NULL), "vgpu")) {
        finding_fix(blocker,
                    "This is a vGPU, whose memory modes the hypervisor sets: ask for unified "
                    "memory (enable_uvm), or for the whole GPU by passthrough.",
                    NULL, "The host's operator, and a restart of the virtual machine.");
    } else if (json_array_size(conditions->unknown) > 0) {
        finding_fix(blocker,
                    "The cause may be among the conditions that are unknown: settle those first.",
                    NULL, NULL);
    } else {
        append(disagreements, json_text("the files allow HMM, but CUDA does not offer it"));
        finding_fix(blocker,
                    "Rebuild the NVIDIA module against the running kernel and reload it, and "
                    "try without MPS or MIG. " REPORT_IT,
                    NULL, "Root, and every CUDA program must stop.");
    }
}

static void compare_with_nvml(const struct machine *machine, json_t *disagreements)
{
    enum memory_mode mode = device_mode(machine->first_device);
    const char *reported = get_text(machine->first_nvml_device, "addressing_mode", NULL);
    if (mode != MODE_UNKNOWN && reported &&
        !text_equal(reported, mode >= MODE_HMM ? memory_mode_name(mode) : "none"))
        append(disagreements,
               json_textf("NVML's addressing mode is %s, but CUDA's attributes give the mode %s",
                          reported, memory_mode_name(mode)));
}

json_t *hmm_judge(const struct machine *machine)
{
    struct conditions conditions = conditions_of(machine);
    json_t *disagreements = json_array();
    enum memory_mode mode = device_mode(machine->first_device);
    bool ruled_out = machine_has_ats(machine) || machine->wsl || machine->tegra;
    const char *state = "off";
    if (mode == MODE_HMM)
        state = state_when_claimed(machine, &conditions, disagreements);
    else if (mode == MODE_UNKNOWN && !ruled_out)
        state = state_from_files(&conditions);
    else if (json_array_size(conditions.blockers) == 0)
        explain_denial(machine, &conditions, disagreements);
    compare_with_nvml(machine, disagreements);
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "state", state, "blockers",
                     conditions.blockers, "unknown", conditions.unknown, "unchecked",
                     conditions.unchecked, "met", conditions.met, "disagreements", disagreements);
}
