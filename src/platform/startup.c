#include "platform/startup.h"

#include <inttypes.h>

#include "base/text.h"
#include "platform/finding.h"
#include "platform/kernel_config.h"
#include "platform/module_options.h"
#include "platform/remedy.h"

/* Values of cudaError_t, and one of nvmlReturn_t. */
enum {
    INITIALIZATION_ERROR = 3,
    STUB_LIBRARY = 34,
    INSUFFICIENT_DRIVER = 35,
    NO_DEVICE = 100,
    SYSTEM_NOT_READY = 802,
    SYSTEM_DRIVER_MISMATCH = 803,
    COMPAT_NOT_SUPPORTED = 804,
    NVML_VERSION_MISMATCH = 18,
};

#define PASS_GPUS                                                                 \
    "Start the container with its GPUs: 'docker run --gpus all' with the NVIDIA " \
    "Container Toolkit, or 'apptainer run --nv'."

static json_t *no_answer(const struct machine *machine, const char *failure)
{
    if (!json_is_true(get(machine->cuda, "hung")))
        return finding_fix(finding_new("crash", "CUDA could not be asked: %s", failure),
                           "Look for Xid or nvidia lines in dmesg, and for a stray libcuda in "
                           "LD_LIBRARY_PATH or LD_PRELOAD.",
                           NULL, NULL);
    return finding_fix(
        finding_new("hang", "CUDA hangs as it starts: %s", failure),
        "Many GPUs without nvidia-persistenced can be this slow: try a longer --timeout. "
        "Otherwise look for Xid lines in dmesg; a stuck GPU needs a reset or a reboot.",
        NULL, NULL);
}

static json_t *no_driver(const struct machine *machine)
{
    if (machine->wsl)
        return finding_fix(finding_new("no_driver", "WSL has no usable libcuda.so.1"),
                           "Install NVIDIA's driver in Windows, and none inside WSL.", NULL, NULL);
    if (machine->driver.loaded)
        return finding_fix(
            finding_new("no_library", "the kernel module is loaded, but libcuda.so.1 is not found"),
            machine->container ? PASS_GPUS
                               : "Install the driver's compute libraries, in the module's version.",
            NULL, NULL);
    return remedy_missing_driver("no_driver", machine);
}

static json_t *old_driver(const struct machine *machine)
{
    int64_t driver = get_count(machine->cuda, "driver_version"),
            runtime = get_count(machine->cuda, "runtime_version");
    return finding_fix(finding_new("old_driver",
                                   "the driver supports CUDA %" PRId64 ".%" PRId64
                                   ", and umscope was built with %" PRId64 ".%" PRId64,
                                   driver / 1000, driver % 1000 / 10, runtime / 1000,
                                   runtime % 1000 / 10),
                       "Upgrade the driver, or build umscope with a toolkit of the driver's major "
                       "version (-Dtoolkit=DIR).",
                       NULL, "A new driver needs root and a reboot; a rebuild needs neither.");
}

static json_t *mismatch(const struct machine *machine)
{
    const char *version = machine->driver.version.text;
    return finding_fix(
        finding_new("version_mismatch",
                    "the driver's libraries do not match the loaded module (%s)",
                    *version ? version : "version unknown"),
        "After a driver upgrade, reboot. Otherwise remove the other libcuda, often in "
        "/usr/local/cuda/compat or a container's image, from the library path.",
        "ldconfig -p | grep libcuda", NULL);
}

static json_t *no_device(const struct machine *machine)
{
    const char *visible = get_text(machine->evidence->inspection, "visible_devices", NULL);
    if (visible)
        return finding_fix(
            finding_new("no_device", "CUDA sees no GPU, and CUDA_VISIBLE_DEVICES is '%s'", visible),
            "Unset CUDA_VISIBLE_DEVICES, or ask the job scheduler for a GPU.", NULL, NULL);
    return finding_fix(
        finding_new("no_device", "CUDA sees no GPU"),
        machine->container
            ? PASS_GPUS
            : "Check that nvidia-smi lists one, and that this user may open /dev/nvidia0.",
        NULL, NULL);
}

static json_t *uvm_problem(const struct machine *machine)
{
    if (machine->wsl || machine->tegra || machine->gvisor)
        return NULL;
    if (!machine->uvm_loaded)
        return remedy_load_uvm(finding_new("uvm_not_loaded",
                                           "nvidia_uvm is not loaded (there is no " UVM_MODULE_PATH
                                           ")"),
                               machine);
    if (machine_file(machine, "/dev/nvidia-uvm"))
        return NULL;
    json_t *finding =
        finding_new("uvm_node_missing", "nvidia_uvm is loaded, but there is no /dev/nvidia-uvm");
    if (!machine->container)
        return remedy_load_uvm(finding, machine);
    return finding_fix(finding,
                       "Make the node on the host, then start the container again with "
                       "/dev/nvidia-uvm and /dev/nvidia-uvm-tools passed in.",
                       "sudo nvidia-modprobe -u -c 0", "Root on the host.");
}

static json_t *known_error_3(const struct machine *machine, const json_t *hmm)
{
    static const char option[] = "CONFIG_ARM_SMMU_V3_SVA";
    if (text_equal(machine->architecture, "aarch64") &&
        kernel_config_state(machine->config, option) == CONFIG_STATE_UNSET)
        return remedy_kernel_option(
            finding_new("no_sva",
                        "CUDA fails with error 3, and %s, which ATS needs, is not set in %s",
                        option, machine->config_path),
            machine, option);
    if (text_equal(get_text(hmm, "state", NULL), "off") ||
        !module_values_equal(machine_uvm_parameter(machine, "uvm_disable_hmm"), "N"))
        return NULL;
    bool randomised = !lines_have_word(machine_file(machine, "/proc/cmdline"), "nokaslr");
    return remedy_uvm_parameter(
        finding_new(
            "hmm_startup",
            "CUDA fails with error 3 while HMM is enabled, a known failure of the open module%s",
            randomised ? " that NVIDIA ties to KASLR" : ""),
        machine, "uvm_disable_hmm", 1,
        randomised ? "It turns HMM off. To keep HMM, boot with nokaslr instead, which weakens the "
                     "kernel's defences."
                   : "It turns HMM off; nokaslr, the other workaround, is already in use.");
}

static json_t *explain_code(const struct machine *machine, const json_t *hmm, int64_t code)
{
    if (code == STUB_LIBRARY)
        return finding_fix(
            finding_new("stub_library", "the libcuda that was loaded is the toolkit's stub"),
            "Take the toolkit's stubs directory out of LD_LIBRARY_PATH and /etc/ld.so.conf.d.",
            NULL, NULL);
    if (code == INSUFFICIENT_DRIVER)
        return get_count(machine->cuda, "driver_version") > 0 ? old_driver(machine)
                                                              : no_driver(machine);
    if (!machine->driver.loaded && !machine->wsl && !machine->tegra && !machine->gvisor)
        return no_driver(machine);
    if (code == SYSTEM_DRIVER_MISMATCH || code == COMPAT_NOT_SUPPORTED ||
        get_count(machine->nvml, "status") == NVML_VERSION_MISMATCH)
        return mismatch(machine);
    if (code == NO_DEVICE || code == 0)
        return no_device(machine);
    if (code == SYSTEM_NOT_READY)
        return remedy_on_host(
            finding_new("not_ready", "CUDA reports that the system is not ready (error 802)"),
            machine, "With NVSwitch, start the fabric manager of the driver's version.",
            "sudo systemctl start nvidia-fabricmanager", "Root.");
    json_t *finding = uvm_problem(machine);
    return !finding && code == INITIALIZATION_ERROR ? known_error_3(machine, hmm) : finding;
}

json_t *startup_problem(const struct machine *machine, const json_t *hmm)
{
    if (!machine->cuda || machine->first_device)
        return json_null();
    const char *failure = get_text(machine->cuda, "failure", NULL);
    if (failure)
        return no_answer(machine, failure);
    int64_t code = get_count(machine->cuda, "code");
    json_t *finding = explain_code(machine, hmm, code);
    if (finding)
        return finding;
    return finding_fix(
        finding_new("other", "CUDA fails with error %" PRId64 " (%s)", code,
                    get_text(machine->cuda, "name", "unnamed")),
        "Look for nvidia lines in dmesg. After a suspend, reloading nvidia_uvm often helps.", NULL,
        NULL);
}
