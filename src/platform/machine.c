#include "platform/machine.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "platform/kernel_config.h"

const char *machine_file(const struct machine *machine, const char *path)
{
    return evidence_file(machine->evidence, path);
}

const char *machine_uvm_parameter(const struct machine *machine, const char *name)
{
    return evidence_file_in(machine->evidence, UVM_MODULE_PATH, "parameters", name);
}

bool machine_is_x86_64(const struct machine *machine)
{
    return text_equal(machine->architecture, "x86_64");
}

bool machine_has_ats(const struct machine *machine)
{
    if (machine->first_device)
        return device_mode(machine->first_device) == MODE_ATS;
    return text_equal(get_text(machine->first_nvml_device, "addressing_mode", NULL), "ats");
}

enum memory_mode device_mode(const json_t *device)
{
    if (!json_is_boolean(get(device, "managed")))
        return MODE_UNKNOWN;
    return memory_mode_of((struct memory_attributes){
        .managed = json_is_true(get(device, "managed")),
        .concurrent = json_is_true(get(device, "concurrent")),
        .pageable = json_is_true(get(device, "pageable")),
        .host_page_tables = json_is_true(get(device, "host_page_tables")),
    });
}

bool release_is_at_least(const char *release, int major, int minor, int patch)
{
    const int least[] = {major, minor, patch};
    for (size_t i = 0; release && i < LENGTH_OF(least); i++) {
        int64_t part = LARGER(lines_number(release), 0);
        if (part != least[i])
            return part > least[i];
        release += strspn(release, "0123456789");
        release = *release == '.' ? release + 1 : "";
    }
    return release != NULL;
}

bool release_has_hmm_interface(const char *release)
{
    return release_is_at_least(release, 6, 1, 0);
}

/* The first word like 580.82.07 or 565.77. Some builds have none. */
static struct field version_in(const char *line)
{
    struct field version = {""};
    for (const char *word = line; word && *word; word += strspn(word, " \n")) {
        size_t length = strcspn(word, " \n");
        if (length < sizeof version.text && strspn(word, "0123456789.") == length &&
            memchr(word, '.', length)) {
            memcpy(version.text, word, length);
            break;
        }
        word += length;
    }
    return version;
}

static struct driver driver_of(const struct machine *machine)
{
    static const char taint_path[] = "/sys/module/nvidia/taint";
    const char *line = machine_file(machine, DRIVER_VERSION_PATH);
    const char *module_version = machine_file(machine, "/sys/module/nvidia/version");
    const char *taint = machine_file(machine, taint_path);
    struct driver driver = {.loaded = line || module_version, .version = version_in(line)};
    if (!*driver.version.text)
        driver.version = version_in(module_version);
    driver.branch = lines_number(driver.version.text);
    if (line && strstr(line, "Kernel Module")) {
        driver.flavour = strstr(line, "Open Kernel Module") ? FLAVOUR_OPEN : FLAVOUR_PROPRIETARY;
        driver.flavour_path = DRIVER_VERSION_PATH;
    } else if (taint && *taint) {
        driver.flavour = strchr(taint, 'P') ? FLAVOUR_PROPRIETARY : FLAVOUR_OPEN;
        driver.flavour_path = taint_path;
    }
    return driver;
}

static bool mentions(const char *text, const char *part)
{
    return text && strcasestr(text, part);
}

static const char *architecture_of(const struct machine *machine)
{
    static const char *const names[][3] = {
        {"x86_64", "amd64", "CONFIG_X86_64"},
        {"aarch64", "arm64", "CONFIG_ARM64"},
        {"ppc64le", "powerpc64le", "CONFIG_PPC64"},
    };
    const char *seen = get_text(machine->evidence->inspection, "architecture", NULL);
    const char *hints[] = {machine_file(machine, DRIVER_VERSION_PATH), machine->release};
    for (size_t hint = 0; hint < LENGTH_OF(hints); hint++)
        for (size_t i = 0; !seen && i < LENGTH_OF(names); i++)
            if (mentions(hints[hint], names[i][0]) || mentions(hints[hint], names[i][1]))
                seen = names[i][0];
    for (size_t i = 0; !seen && i < LENGTH_OF(names); i++)
        if (kernel_config_state(machine->config, names[i][2]) == CONFIG_STATE_SET)
            seen = names[i][0];
    return seen;
}

/* A container's os-release is its image's, so there the kernel's release has to tell. */
static enum distribution distribution_of(const struct machine *machine)
{
    static const struct {
        enum distribution distribution;
        const char *id, *release_pattern;
    } signs[] = {
        {DISTRIBUTION_UBUNTU, "ubuntu",
         "*-@(generic|lowlatency|aws|azure|gcp|gke|oracle|nvidia)?(-64k)"},
        {DISTRIBUTION_DEBIAN, "debian", "*-@(amd64|arm64)"},
        {DISTRIBUTION_RHEL, "rhel", "*.el[0-9]*"},
        {DISTRIBUTION_FEDORA, "fedora", "*.fc[0-9]*"},
        {DISTRIBUTION_SUSE, "suse", "*-default"},
        {DISTRIBUTION_ARCH, "arch", "*-@(arch|zen)[0-9]*"},
    };
    const char *os_release = machine->container ? NULL : machine->os_release;
    struct field id = lines_field(os_release, "ID", '='),
                 like = lines_field(os_release, "ID_LIKE", '=');
    for (size_t i = 0; i < LENGTH_OF(signs); i++)
        if (text_equal(id.text, signs[i].id) || lines_have_word(like.text, signs[i].id))
            return signs[i].distribution;
    enum {
        LONGEST_RELEASE = 64
    };
    bool plausible = machine->release && strlen(machine->release) <= LONGEST_RELEASE;
    for (size_t i = 0; plausible && i < LENGTH_OF(signs); i++)
        if (fnmatch(signs[i].release_pattern, machine->release, FNM_EXTMATCH) == 0)
            return signs[i].distribution;
    return DISTRIBUTION_OTHER;
}

static const char *shown_by(const struct machine *machine, const char *path, const char *in_release)
{
    if (mentions(machine->release, in_release))
        return KERNEL_RELEASE_PATH;
    return machine_file(machine, path) ? path : NULL;
}

static const char *container_marker(const struct machine *machine)
{
    static const char *const paths[] = {"/.dockerenv", "/run/.containerenv", "/.singularity.d",
                                        "/run/secrets/kubernetes.io", "/run/systemd/container"};
    for (size_t i = 0; i < LENGTH_OF(paths); i++)
        if (machine_file(machine, paths[i]))
            return paths[i];
    return NULL;
}

static bool has_file_under(const struct evidence *evidence, const char *directory)
{
    const char *path;
    json_t *text;
    json_object_foreach (evidence->files, path, text)
        if (text_starts_with(path, directory))
            return true;
    return false;
}

static void read_inspection(struct machine *machine)
{
    const json_t *inspection = machine->evidence->inspection;
    machine->seen_live = inspection != NULL;
    machine->cuda = get(inspection, "cuda");
    machine->nvml = get(inspection, "nvml");
    machine->first_device = json_array_get(get(machine->cuda, "devices"), 0);
    json_t *devices = get(machine->nvml, "devices");
    machine->first_nvml_device =
        machine->first_device
            ? json_object_get(devices, get_text(machine->first_device, "pci_address", ""))
            : json_object_iter_value(json_object_iter(devices));
}

struct machine machine_from(const struct evidence *evidence)
{
    struct machine machine = {.evidence = evidence};
    read_inspection(&machine);
    machine.release = machine_file(&machine, KERNEL_RELEASE_PATH);
    if (machine.release && !*machine.release)
        machine.release = NULL;
    machine.config_path = evidence_config_path(evidence);
    machine.config = machine.config_path ? machine_file(&machine, machine.config_path) : NULL;
    machine.os_release = machine_file(&machine, "/etc/os-release");
    if (!machine.os_release)
        machine.os_release = machine_file(&machine, "/usr/lib/os-release");
    machine.architecture = architecture_of(&machine);
    machine.driver = driver_of(&machine);
    machine.uvm_loaded = has_file_under(evidence, UVM_MODULE_PATH);
    machine.gpu_on_bus = has_file_under(evidence, PCI_DEVICES_PATH);
    machine.wsl = shown_by(&machine, "/dev/dxg", "microsoft");
    machine.tegra = shown_by(&machine, "/etc/nv_tegra_release", "tegra");
    machine.gvisor = shown_by(&machine, "/proc/version", "gvisor");
    machine.container = machine.gvisor ? machine.gvisor : container_marker(&machine);
    machine.distribution = distribution_of(&machine);
    return machine;
}
