#include "platform/remedy.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "platform/finding.h"
#include "platform/kernel_config.h"
#include "platform/module_options.h"

#define RELOAD_UVM "sudo modprobe -r nvidia_uvm && sudo modprobe nvidia_uvm"

static const struct {
    const char *driver_source, *install_driver;
    const char *kernel_source, *install_kernel;
} recipes[] = {
    [DISTRIBUTION_OTHER] = {"with --kernel-module-type=open if you use NVIDIA's .run installer",
                            NULL, "from your distribution or provider", NULL},
    [DISTRIBUTION_ARCH] = {"from Arch's repositories", "sudo pacman -S nvidia-open-dkms",
                           "such as Arch's current one", "sudo pacman -Syu linux linux-headers"},
    [DISTRIBUTION_DEBIAN] = {"from Debian's contrib component or NVIDIA's CUDA repository",
                             "sudo apt install nvidia-open-kernel-dkms",
                             "from a later Debian release or its backports", NULL},
    [DISTRIBUTION_FEDORA] = {"from NVIDIA's CUDA repository", "sudo dnf install nvidia-open",
                             "such as Fedora's current one", "sudo dnf upgrade kernel"},
    [DISTRIBUTION_RHEL] = {"from NVIDIA's CUDA repository (on release 10, the package nvidia-open)",
                           "sudo dnf module install nvidia-driver:open-dkms",
                           "such as a current one of release 9 or later",
                           "sudo dnf upgrade kernel"},
    [DISTRIBUTION_SUSE] = {"from NVIDIA's CUDA repository", "sudo zypper install nvidia-open",
                           "from a later service pack", NULL},
    [DISTRIBUTION_UBUNTU] = {"from Ubuntu's archive", "sudo apt install nvidia-driver-580-open",
                             "such as the hardware enablement kernel of Ubuntu 22.04 or later",
                             "sudo apt install linux-generic-hwe-$(lsb_release -rs)"},
};

json_t *remedy_on_host(json_t *finding, const struct machine *machine, const char *fix,
                       const char *commands, const char *cost)
{
    char *text = must_format(
        "%s%s", fix, machine->container ? " Do this on the host, not in the container." : "");
    finding_fix(finding, text, commands, cost);
    free(text);
    return finding;
}

json_t *remedy_open_driver(json_t *finding, const struct machine *machine)
{
    char *fix = must_format("Install NVIDIA's open kernel module, 535 or later, %s.",
                            recipes[machine->distribution].driver_source);
    remedy_on_host(finding, machine, fix, recipes[machine->distribution].install_driver,
                   "Root and a reboot. The open module drives only Turing and later GPUs.");
    free(fix);
    return finding;
}

json_t *remedy_missing_driver(const char *id, const struct machine *machine)
{
    if (!machine->gpu_on_bus && !machine->gvisor)
        return finding_fix(
            finding_new(id,
                        "no NVIDIA driver is loaded, and " PCI_DEVICES_PATH " shows no NVIDIA GPU"),
            "Use a machine with an NVIDIA GPU, or judge its snapshot here with --sysroot.", NULL,
            NULL);
    bool nouveau = machine_file(machine, "/sys/module/nouveau/initstate");
    return remedy_open_driver(finding_new(id, "no NVIDIA driver is loaded (%s)",
                                          nouveau ? "/sys/module has nouveau instead"
                                                  : "there is no " DRIVER_VERSION_PATH),
                              machine);
}

json_t *remedy_newer_kernel(json_t *finding, const struct machine *machine)
{
    char *fix =
        must_format("Boot Linux 6.1.24, 6.2.11, 6.3 or later, or a kernel with the backport, %s.",
                    recipes[machine->distribution].kernel_source);
    remedy_on_host(finding, machine, fix, recipes[machine->distribution].install_kernel,
                   "Root, a rebuild of the NVIDIA module, and a reboot.");
    free(fix);
    return finding;
}

/* Kconfig drops a choice whose needs are unmet, and has no prompt for two of these options. */
static char *enabling_commands(const struct machine *machine, const char *option)
{
    const char *switches = "-e ARM_SMMU_V3 -e ARM_SMMU_V3_SVA";
    if (text_equal(option, "CONFIG_DEVICE_PRIVATE"))
        switches = kernel_config_state(machine->config, "CONFIG_ZONE_DEVICE") == CONFIG_STATE_SET
                       ? "-e DEVICE_PRIVATE"
                       : "-e MEMORY_HOTPLUG -e MEMORY_HOTREMOVE -e ZONE_DEVICE -e DEVICE_PRIVATE";
    else if (!text_equal(option, "CONFIG_ARM_SMMU_V3_SVA"))
        switches = "-e TRANSPARENT_HUGEPAGE -e DEVICE_PRIVATE -e RUNTIME_TESTING_MENU -m TEST_HMM";
    return must_format("scripts/config %s && make olddefconfig && grep %s .config", switches,
                       option);
}

json_t *remedy_kernel_option(json_t *finding, const struct machine *machine, const char *option)
{
    char *fix = must_format("Boot a kernel built with %s=y: one %s that has it, or your own, "
                            "configured in its source tree as below. No boot or module parameter "
                            "replaces it.",
                            option,
                            machine->distribution == DISTRIBUTION_DEBIAN
                                ? recipes[DISTRIBUTION_DEBIAN].kernel_source
                                : recipes[DISTRIBUTION_OTHER].kernel_source);
    char *commands = enabling_commands(machine, option);
    remedy_on_host(finding, machine, fix, commands,
                   "Root, a new kernel, a rebuild of the NVIDIA module against it, and a reboot.");
    free(commands);
    free(fix);
    return finding;
}

static void change_setting(json_t *finding, const struct machine *machine, const json_t *setting,
                           int value, const char *cost)
{
    const char *name = get_text(setting, "name", ""), *source = get_text(setting, "source", "");
    const char *configured = get_text(setting, "configured", "");
    bool at_boot = text_equal(source, "/proc/cmdline");
    char *fix;
    if (module_values_equal(configured, value ? "1" : "0"))
        fix = must_format("%s already sets %s=%s, but the module was loaded without it. Reload it; "
                          "if the old value returns at boot, rebuild the initramfs.",
                          source, name, configured);
    else if (at_boot)
        fix = must_format("Change nvidia_uvm.%s=%s to %d on the kernel command line, in the boot "
                          "loader's settings, and reboot.",
                          name, configured, value);
    else
        fix = must_format("Change %s=%s to %d in %s, and reload the module.", name, configured,
                          value, source);
    remedy_on_host(finding, machine, fix, at_boot ? NULL : RELOAD_UVM, cost);
    free(fix);
}

static void add_setting(json_t *finding, const struct machine *machine, const char *name, int value,
                        const char *cost)
{
    char *fix = must_format("Load nvidia_uvm with %s=%d.", name, value);
    char *commands = must_format("echo 'options nvidia_uvm %s=%d' | sudo tee -a "
                                 "/etc/modprobe.d/nvidia-uvm.conf\n" RELOAD_UVM,
                                 name, value);
    remedy_on_host(finding, machine, fix, commands, cost);
    free(commands);
    free(fix);
}

json_t *remedy_uvm_parameter(json_t *finding, const struct machine *machine, const char *name,
                             int value, const char *cost)
{
    char *whole_cost = must_format("Root, and every CUDA program must stop for the reload.%s%s",
                                   cost ? " " : "", cost ? cost : "");
    json_t *settings = module_options_configured(machine);
    const json_t *setting = find_named(settings, name);
    if (setting)
        change_setting(finding, machine, setting, value, whole_cost);
    else
        add_setting(finding, machine, name, value, whole_cost);
    json_decref(settings);
    free(whole_cost);
    return finding;
}

json_t *remedy_load_uvm(json_t *finding, const struct machine *machine)
{
    return remedy_on_host(
        finding, machine,
        "Load the module and make its device nodes; if that fails, dmesg says why.",
        "sudo modprobe nvidia_uvm && sudo nvidia-modprobe -u -c 0", "Root.");
}

json_t *remedy_supply_config(json_t *finding, const struct machine *machine)
{
    if (machine->container)
        return finding_fix(
            finding,
            "Supply the host's kernel configuration: mount it into the container, or "
            "copy it in and pass it with --kernel-config FILE.",
            "docker run -v /boot/config-$(uname -r):/boot/config-$(uname -r):ro ...", NULL);
    return finding_fix(
        finding,
        "Supply the kernel's configuration with --kernel-config FILE: it is "
        "/proc/config.gz (after 'modprobe configs'), /boot/config-RELEASE, or .config "
        "in the kernel's headers package.",
        NULL, NULL);
}
