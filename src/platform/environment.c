#include "platform/environment.h"

#include "base/text.h"

static void note(json_t *notes, const char *id, const char *evidence, const char *meaning)
{
    if (evidence)
        append(notes,
               json_pack("{s:s, s:s, s:s}", "id", id, "evidence", evidence, "meaning", meaning));
}

static bool any_is_true(const json_t *gpus, const char *key)
{
    JSON_FOR_EACH (gpu, gpus)
        if (json_is_true(get(gpu, key)))
            return true;
    return false;
}

static bool any_equals(const json_t *gpus, const char *key, const char *value)
{
    JSON_FOR_EACH (gpu, gpus)
        if (text_equal(get_text(gpu, key, NULL), value))
            return true;
    return false;
}

static bool modes_differ(const json_t *gpus)
{
    JSON_FOR_EACH (gpu, gpus)
        if (!json_equal(get(gpu, "mode"), get(json_array_get(gpus, 0), "mode")))
            return true;
    return false;
}

static const char *confidential_guest(const struct machine *machine)
{
    if (machine_file(machine, "/dev/tdx_guest"))
        return "/dev/tdx_guest";
    return machine_file(machine, "/dev/sev-guest") ? "/dev/sev-guest" : NULL;
}

static bool lacks_documented_fixes(const char *release)
{
    /* Distributions that call every 6.1 or 6.2 kernel x.y.0 hide the patch level. */
    return (release_is_at_least(release, 6, 1, 1) && !release_is_at_least(release, 6, 1, 24)) ||
           (release_is_at_least(release, 6, 2, 1) && !release_is_at_least(release, 6, 2, 11));
}

json_t *environment_describe(const struct machine *machine, const json_t *gpus)
{
    json_t *notes = json_array();
    note(notes, "wsl", machine->wsl,
         "WSL: Windows owns the GPU and its driver, and no Linux setting changes the memory mode.");
    note(notes, "tegra", machine->tegra,
         "Tegra: the CPU and GPU share one memory, and JetPack sets the kernel and the driver.");
    note(notes, "container", machine->container,
         "A container: the kernel, the driver and its parameters are the host's to set.");
    note(notes, "gvisor", machine->gvisor,
         "gVisor: its own kernel stands in for the host's, and the sandbox's operator decides "
         "which driver calls pass.");
    note(
        notes, "vgpu", any_equals(gpus, "virtualisation", "vgpu") ? "NVML" : NULL,
        "A vGPU: unified memory and profiling are set for each virtual machine on the hypervisor.");
    note(notes, "passthrough", any_equals(gpus, "virtualisation", "passthrough") ? "NVML" : NULL,
         "A whole GPU passed to a virtual machine: this guest's kernel and driver decide on HMM.");
    note(notes, "mig", any_is_true(gpus, "mig") ? "NVML" : NULL,
         "MIG: the GPU's administrator has split it (nvidia-smi -mig), and CUPTI may refuse an "
         "instance.");
    note(notes, "confidential_computing",
         json_is_true(get(machine->nvml, "confidential_computing")) ? "NVML" : NULL,
         "Confidential computing: the host's operator sets it. Transfers are encrypted, and the "
         "driver turns HMM off.");
    note(notes, "confidential_guest", confidential_guest(machine),
         "A confidential virtual machine: its provider decides whether the GPU is in confidential "
         "mode too.");
    note(notes, "cdmm", any_is_true(gpus, "cdmm") ? DRIVER_PARAMETERS_PATH : NULL,
         "CDMM (nvidia's NVreg_CoherentGPUMemoryMode=driver): on a coherent platform GPU memory is "
         "no "
         "NUMA node, and malloc memory stays on the CPU even when prefetched.");
    note(notes, "mixed_modes", modes_differ(gpus) ? "CUDA" : NULL,
         "The GPUs differ in mode. The verdict is on the first; CUDA_VISIBLE_DEVICES chooses "
         "another.");
    note(notes, "early_kernel",
         lacks_documented_fixes(machine->release) ? KERNEL_RELEASE_PATH : NULL,
         "The driver builds HMM on this kernel, but NVIDIA supports it only from 6.1.24, 6.2.11 "
         "and 6.3.");
    return notes;
}
