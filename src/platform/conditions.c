#include "platform/conditions.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "platform/finding.h"
#include "platform/kernel_config.h"
#include "platform/module_options.h"
#include "platform/redact.h"
#include "platform/remedy.h"

#define FIRST_HMM_BRANCH 535
#define SAVE_ON_MACHINE "Run 'umscope doctor --save DIR' on the machine itself, and judge DIR."

static void missing_file(const struct machine *machine, json_t *list, const char *id,
                         const char *path)
{
    const char *why = json_string_value(json_object_get(machine->evidence->unreadable, path));
    json_t *finding = why ? finding_add(list, id, "%s cannot be read: %s", path, why)
                          : finding_add(list, id, "%s is missing or does not say", path);
    finding_fix(finding,
                machine->seen_live ? "Run the doctor on the host, or with /proc and /sys mounted."
                                   : SAVE_ON_MACHINE,
                NULL, NULL);
}

static void check_flavour(const struct machine *machine, const struct conditions *conditions)
{
    const struct driver *driver = &machine->driver;
    if (driver->flavour == FLAVOUR_OPEN)
        finding_add(conditions->met, "open_module", "%s shows the open kernel module",
                    driver->flavour_path);
    else if (driver->flavour == FLAVOUR_PROPRIETARY)
        remedy_open_driver(finding_add(conditions->blockers, "open_module",
                                       "the proprietary kernel module is loaded (%s: %s)",
                                       driver->flavour_path,
                                       machine_file(machine, driver->flavour_path)),
                           machine);
    else
        missing_file(machine, conditions->unknown, "open_module", DRIVER_VERSION_PATH);
}

static void check_driver(const struct machine *machine, const struct conditions *conditions)
{
    const struct driver *driver = &machine->driver;
    if (!driver->loaded && machine->seen_live && !machine->first_device) {
        append(conditions->blockers, remedy_missing_driver("driver_loaded", machine));
        return;
    }
    check_flavour(machine, conditions);
    if (driver->branch >= FIRST_HMM_BRANCH)
        finding_add(conditions->met, "driver_version", "driver %s is %d or later",
                    driver->version.text, FIRST_HMM_BRANCH);
    else if (driver->branch >= 0)
        remedy_open_driver(finding_add(conditions->blockers, "driver_version",
                                       "driver %s is older than %d (" DRIVER_VERSION_PATH ")",
                                       driver->version.text, FIRST_HMM_BRANCH),
                           machine);
    else if (driver->loaded)
        missing_file(machine, conditions->unknown, "driver_version", "/sys/module/nvidia/version");
}

/* The driver's build tests for a function, not for a version, so a backport passes. */
static void check_kernel(const struct machine *machine, const struct conditions *conditions)
{
    static const char id[] = "kernel_version";
    const char *symbols = machine_file(machine, "/proc/kallsyms");
    const char *release = machine->release ? machine->release : "of unknown release";
    if (release_has_hmm_interface(machine->release))
        finding_add(conditions->met, id, "Linux %s is 6.1 or later", release);
    else if (lines_have_word(symbols, HMM_SYMBOL))
        finding_add(conditions->met, id, "Linux %s has " HMM_SYMBOL " (/proc/kallsyms)", release);
    else if (lines_have_word(symbols, WITNESS_SYMBOL))
        remedy_newer_kernel(finding_add(conditions->blockers, id,
                                        "Linux %s lacks " HMM_SYMBOL
                                        ", which came with 6.1 (/proc/kallsyms)",
                                        release),
                            machine);
    else if (!machine->release)
        missing_file(machine, conditions->unknown, id, KERNEL_RELEASE_PATH);
    else
        finding_fix(
            finding_add(
                conditions->unknown, id,
                "Linux %s is older than 6.1, and without /proc/kallsyms a backport cannot be seen",
                release),
            "Look on the machine itself: a line of output means that the kernel has the backport.",
            "grep -w " HMM_SYMBOL " /proc/kallsyms", NULL);
}

static void report_no_config(const struct machine *machine, const struct conditions *conditions)
{
    const char *path, *why = NULL;
    json_t *cause;
    json_object_foreach (machine->evidence->unreadable, path, cause)
        if (strstr(path, "config") && (why = json_string_value(cause)))
            break;
    json_t *finding =
        why ? finding_add(conditions->unknown, "kernel_config", "%s cannot be read: %s", path, why)
            : finding_add(
                  conditions->unknown, "kernel_config",
                  "the kernel's configuration is not in /proc/config.gz, /boot or /lib/modules");
    remedy_supply_config(finding, machine);
}

static void check_config(const struct machine *machine, const struct conditions *conditions)
{
    static const char *const options[] = {"CONFIG_MMU_NOTIFIER", "CONFIG_HMM_MIRROR",
                                          "CONFIG_DEVICE_PRIVATE"};
    if (!machine->config) {
        report_no_config(machine, conditions);
        return;
    }
    const char *path = text_equal(machine->config_path, SUPPLIED_CONFIG_PATH)
                           ? "the supplied kernel configuration"
                           : machine->config_path;
    bool mirrors = kernel_config_state(machine->config, "CONFIG_HMM_MIRROR") == CONFIG_STATE_SET;
    for (size_t i = 0; i < LENGTH_OF(options); i++) {
        const char *option = options[i];
        enum config_state state = kernel_config_state(machine->config, option);
        if (state == CONFIG_STATE_SET)
            finding_add(conditions->met, option, "%s is set in %s", option, path);
        else if (state == CONFIG_STATE_UNSET)
            remedy_kernel_option(
                finding_add(conditions->blockers, option, "%s is not set in %s", option, path),
                machine, option);
        else if (mirrors && text_equal(option, "CONFIG_MMU_NOTIFIER"))
            finding_add(conditions->unchecked, option,
                        "%s is an excerpt without %s, which all but tiny kernels have", path,
                        option);
        else
            remedy_supply_config(finding_add(conditions->unknown, option,
                                             "%s is an excerpt without %s", path, option),
                                 machine);
    }
}

static void check_parameter(const struct machine *machine, const struct conditions *conditions,
                            const char *name, int needed, const char *cost)
{
    const char *value = machine_uvm_parameter(machine, name);
    bool is_zero = module_values_equal(value, "0");
    bool is_nonzero =
        !is_zero && value &&
        (module_values_equal(value, "1") || lines_number(value + (*value == '-')) > 0);
    if (!is_zero && !is_nonzero) {
        json_t *path = json_textf(UVM_PARAMETERS_PATH "/%s", name);
        missing_file(machine, conditions->unknown, name, json_string_value(path));
        json_decref(path);
        return;
    }
    bool holds = is_nonzero == (needed != 0);
    json_t *finding = finding_add(holds ? conditions->met : conditions->blockers, name,
                                  UVM_PARAMETERS_PATH "/%s is %s", name, value);
    if (!holds)
        remedy_uvm_parameter(finding, machine, name, needed, cost);
}

static void check_uvm(const struct machine *machine, const struct conditions *conditions)
{
    if (machine->uvm_loaded) {
        bool elsewhere = machine->architecture && !machine_is_x86_64(machine);
        check_parameter(machine, conditions, "uvm_disable_hmm", 0,
                        elsewhere
                            ? "Y is the default off x86-64, and the driver's source calls HMM "
                              "broken on aarch64: expect faults."
                            : "Y is a known cure for cuInit error 3, which may return.");
        check_parameter(machine, conditions, "uvm_enable_va_space_mm", 1, NULL);
    } else if (!machine->seen_live || machine->first_device) {
        missing_file(machine, conditions->unknown, "uvm_loaded", UVM_PARAMETERS_PATH);
    } else if (machine->driver.loaded) {
        remedy_load_uvm(finding_add(conditions->unknown, "uvm_loaded",
                                    "nvidia_uvm is not loaded, so its parameters cannot be read"),
                        machine);
    }
}

static void check_gpu(const struct machine *machine, const struct conditions *conditions)
{
    static const char id[] = "compute_capability";
    int64_t major = get_count(machine->first_device, "compute_major");
    int64_t minor = get_count(machine->first_device, "compute_minor");
    if (major < 0 || minor < 0) {
        finding_add(conditions->unchecked, id, "the GPU has compute capability 7.5 or later");
        return;
    }
    bool holds = major > 7 || (major == 7 && minor >= 5);
    json_t *finding = finding_add(
        holds ? conditions->met : conditions->blockers, id,
        "the GPU's compute capability is %" PRId64 ".%" PRId64 "; HMM needs 7.5", major, minor);
    if (!holds)
        finding_fix(finding, "Use a Turing or later GPU, or cudaMallocManaged on this one.", NULL,
                    "New hardware.");
}

static void check_no_ats(const struct machine *machine, const struct conditions *conditions)
{
    const char *mode = machine_uvm_parameter(machine, "uvm_ats_mode");
    if (machine_is_x86_64(machine))
        finding_add(conditions->met, "ats", "x86-64 has no ATS to take HMM's place");
    else if (module_values_equal(mode, "0"))
        remedy_uvm_parameter(
            finding_add(conditions->unchecked, "ats",
                        "the platform has no ATS; where it has, uvm_ats_mode=0, as set here, "
                        "leaves neither ATS nor HMM"),
            machine, "uvm_ats_mode", 1, NULL);
    else
        finding_add(
            conditions->unchecked, "ats",
            "the platform has no ATS; where it has, as on Grace, malloc memory works without HMM");
}

static void check_not_confidential(const struct machine *machine,
                                   const struct conditions *conditions)
{
    static const char id[] = "confidential_computing";
    const json_t *enabled = get(machine->nvml, id);
    if (json_is_true(enabled))
        finding_fix(
            finding_add(conditions->blockers, id, "NVML reports that confidential computing is on"),
            "Use a GPU that is not in confidential mode; the host's operator sets it.", NULL,
            "GPU memory and transfers lose their protection from the host.");
    else if (json_is_false(enabled))
        finding_add(conditions->met, id, "NVML reports that confidential computing is off");
    else
        finding_add(conditions->unchecked, id, "confidential computing is off");
}

/* Where one of these holds, the others are beside the point: no setting brings HMM. */
static bool is_ruled_out(const struct machine *machine, json_t *blockers)
{
    if (machine_has_ats(machine))
        finding_fix(
            finding_add(blockers, "ats", "%s reports ATS, which the driver uses in HMM's place",
                        machine->first_device ? "CUDA" : "NVML"),
            "Keep ATS: it gives kernels malloc memory, and uvm_ats_mode=0 would not bring HMM.",
            NULL, "None.");
    else if (machine->wsl)
        finding_fix(finding_add(blockers, "wsl", "this is WSL, where Windows drives the GPU (%s)",
                                machine->wsl),
                    "Run Linux natively: WSL has neither HMM nor full managed memory.", NULL,
                    "A Linux installation on the machine itself.");
    else if (machine->tegra)
        finding_fix(
            finding_add(blockers, "tegra",
                        "this is a Tegra, whose own driver has no HMM whatever its version (%s)",
                        machine->tegra),
            "Use cudaMallocManaged or pinned memory: the CPU and GPU share one memory here.", NULL,
            "A change to the program's allocations.");
    return json_array_size(blockers) > 0;
}

struct conditions conditions_of(const struct machine *machine)
{
    struct conditions conditions = {json_array(), json_array(), json_array(), json_array()};
    if (is_ruled_out(machine, conditions.blockers))
        return conditions;
    check_driver(machine, &conditions);
    if (machine->gvisor) {
        finding_fix(finding_add(conditions.unknown, "gvisor",
                                "gVisor hides the host's kernel and modules (%s)", machine->gvisor),
                    "Run the doctor on the host, or under the runc runtime.", NULL, NULL);
    } else {
        check_kernel(machine, &conditions);
        check_config(machine, &conditions);
        check_uvm(machine, &conditions);
    }
    check_gpu(machine, &conditions);
    check_no_ats(machine, &conditions);
    check_not_confidential(machine, &conditions);
    return conditions;
}
