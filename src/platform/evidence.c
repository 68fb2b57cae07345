#include "platform/evidence.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/format.h"
#include "base/text.h"
#include "platform/kernel_config.h"
#include "platform/lines.h"
#include "platform/machine.h"
#include "platform/redact.h"
#include "platform/sysroot.h"

#define TEXT_LIMIT MIB
#define READ_LIMIT (16 * MIB)    /* over all files but /proc/kallsyms */
#define SYMBOLS_LIMIT (64 * MIB) /* real ones are up to 25 MiB */
#define KEPT_LIMIT (256 * KIB)

static const struct {
    const char *path;
    line_filter *keep;
} plain_files[] = {
    {KERNEL_RELEASE_PATH, NULL},
    {"/proc/cmdline", keep_command_line},
    {"/proc/version", keep_gvisor_signature},
    {DRIVER_VERSION_PATH, keep_driver_version},
    {DRIVER_PARAMETERS_PATH, keep_driver_parameter},
    {"/sys/module/nvidia/version", NULL},
    {"/sys/module/nvidia/taint", NULL},
    {UVM_MODULE_PATH "/version", NULL},
    {"/sys/module/nouveau/initstate", NULL},
    {"/sys/devices/system/node/online", NULL},
    {HUGE_PAGES_PATH, NULL},
    {"/etc/os-release", keep_os_release},
    {"/usr/lib/os-release", keep_os_release},
};

/* Only their existence counts. */
static const char *const markers[] = {
    "/.dockerenv",
    "/.singularity.d",
    "/run/.containerenv",
    "/run/secrets/kubernetes.io",
    "/run/systemd/container",
    "/dev/dxg",
    "/dev/nvidia-uvm",
    "/dev/sev-guest",
    "/dev/tdx_guest",
    "/etc/nv_tegra_release",
};

/* In order of preference; * is the kernel's release. */
static const char *const config_places[] = {
    SUPPLIED_CONFIG_PATH,
    "/proc/config.gz",
    "/boot/config-*",
    "/lib/modules/*/config",
    "/lib/modules/*/build/.config",
    "/usr/lib/modules/*/config",
};

/* A name in one of these hides the same name in those after it. */
static const char *const modprobe_directories[] = {
    "/etc/modprobe.d",     "/run/modprobe.d", "/usr/local/lib/modprobe.d",
    "/usr/lib/modprobe.d", "/lib/modprobe.d",
};

struct gathering {
    struct evidence *evidence;
    const char *root;
    size_t bytes_read, bytes_kept;
    bool failed;
    struct error *error;
};

struct evidence evidence_new(void)
{
    return (struct evidence){.files = json_object(), .unreadable = json_object()};
}

void evidence_free(struct evidence *evidence)
{
    json_decref(evidence->files);
    json_decref(evidence->unreadable);
    json_decref(evidence->inspection);
}

const char *evidence_file(const struct evidence *evidence, const char *path)
{
    return json_string_value(json_object_get(evidence->files, path));
}

const char *evidence_file_in(const struct evidence *evidence, const char *directory,
                             const char *entry, const char *name)
{
    char *path = must_format("%s/%s/%s", directory, entry, name);
    const char *text = evidence_file(evidence, path);
    free(path);
    return text;
}

const char *evidence_config_path(const struct evidence *evidence)
{
    const char *path;
    json_t *text;
    json_object_foreach (evidence->files, path, text)
        for (size_t i = 0; i < LENGTH_OF(config_places); i++)
            if (fnmatch(config_places[i], path, 0) == 0)
                return path;
    return NULL;
}

static void reject(struct gathering *gathering, const char *path, const char *cause)
{
    if (!*gathering->root)
        put(gathering->evidence->unreadable, path, json_text(cause));
    else if (!gathering->failed)
        error_format(gathering->error, "%s%s: %s", gathering->root, path, cause);
    gathering->failed = *gathering->root;
}

static void reject_size(struct gathering *gathering, const char *path, const char *of, size_t limit)
{
    char *cause = must_format("%s the limit of %s", of, format_bytes((int64_t)limit).text);
    reject(gathering, path, cause);
    free(cause);
}

static char *read_bytes(struct gathering *gathering, const char *path, size_t limit, size_t *size)
{
    if (gathering->failed)
        return NULL;
    struct error error;
    char *bytes = sysroot_read(gathering->root, path, limit, size, &error);
    if (!bytes && errno == EFBIG)
        reject_size(gathering, path, "larger than", limit);
    else if (!bytes && errno != ENOENT)
        put(gathering->evidence->unreadable, path, json_text(strerror(errno)));
    if (!bytes || limit > READ_LIMIT || (gathering->bytes_read += *size) <= READ_LIMIT)
        return bytes;
    reject_size(gathering, path, "takes the files read past", READ_LIMIT);
    free(bytes);
    return NULL;
}

/* Frees `text`. */
static void keep(struct gathering *gathering, const char *path, char *text)
{
    if ((gathering->bytes_kept += strlen(path) + strlen(text)) > KEPT_LIMIT) {
        reject_size(gathering, path, "takes the text kept past", KEPT_LIMIT);
    } else {
        redact_uuids(text);
        put(gathering->evidence->files, path, json_text(text));
    }
    free(text);
}

static char *read_text(struct gathering *gathering, const char *path, size_t limit,
                       line_filter *filter)
{
    size_t size;
    char *text = read_bytes(gathering, path, limit, &size);
    if (text && strlen(text) < size) {
        reject(gathering, path, "holds NUL bytes; save it as UTF-8, not UTF-16");
        free(text);
        return NULL;
    }
    if (text)
        lines_clean(text, filter);
    return text;
}

static void take(struct gathering *gathering, const char *path, size_t limit, line_filter *filter)
{
    char *text = read_text(gathering, path, limit, filter);
    if (text && (*text || !filter))
        keep(gathering, path, text);
    else
        free(text);
}

/* Frees `path`. */
static void take_at(struct gathering *gathering, char *path, line_filter *filter)
{
    take(gathering, path, TEXT_LIMIT, filter);
    free(path);
}

static json_t *list(struct gathering *gathering, const char *path)
{
    struct error error;
    json_t *names = sysroot_list(gathering->root, path, &error);
    if (!names)
        reject(gathering, path, error.message);
    return names;
}

static void take_config_at(struct gathering *gathering, const char *path)
{
    size_t size;
    struct error error;
    char *bytes = read_bytes(gathering, path, KERNEL_CONFIG_LIMIT, &size);
    char *config = bytes ? kernel_config_extract(bytes, size, &error) : NULL;
    if (config)
        keep(gathering, path, config);
    else if (bytes)
        reject(gathering, path, error.message);
    free(bytes);
}

static void take_config(struct gathering *gathering, const char *release)
{
    bool is_a_name = release && *release && *release != '.' && !strchr(release, '/');
    for (size_t i = 0; i < LENGTH_OF(config_places); i++) {
        const char *place = config_places[i], *star = strchr(place, '*');
        if (evidence_config_path(gathering->evidence) || (star && !is_a_name))
            continue;
        char *path = star ? must_format("%.*s%s%s", (int)(star - place), place, release, star + 1)
                          : must_strdup(place);
        take_config_at(gathering, path);
        free(path);
    }
}

static void take_uvm_parameters(struct gathering *gathering)
{
    json_t *names = list(gathering, UVM_PARAMETERS_PATH);
    JSON_FOR_EACH (name, names)
        take_at(gathering, must_format(UVM_PARAMETERS_PATH "/%s", json_string_value(name)), NULL);
    json_decref(names);
}

static void take_modprobe_settings(struct gathering *gathering)
{
    json_t *seen = json_object();
    for (size_t i = 0; i < LENGTH_OF(modprobe_directories); i++) {
        json_t *names = list(gathering, modprobe_directories[i]);
        JSON_FOR_EACH (entry, names) {
            const char *name = json_string_value(entry);
            if (fnmatch("*.conf", name, 0) == 0 && !json_object_get(seen, name))
                take_at(gathering, must_format("%s/%s", modprobe_directories[i], name),
                        keep_modprobe_setting);
            put(seen, name, json_true());
        }
        json_decref(names);
    }
    json_decref(seen);
}

static bool pci_file_starts_with(struct gathering *gathering, const char *address, const char *name,
                                 const char *prefix)
{
    char *path = must_format(PCI_DEVICES_PATH "/%s/%s", address, name);
    char *text = read_text(gathering, path, TEXT_LIMIT, NULL);
    bool matches = text && text_starts_with(text, prefix);
    free(text);
    free(path);
    return matches;
}

static void take_gpus(struct gathering *gathering)
{
    static const char *const names[] = {
        "vendor",         "class",          "numa_node",         "current_link_speed",
        "max_link_speed", "max_link_width", "current_link_width"};
    json_t *known = list(gathering, DRIVER_GPUS_PATH), *devices = list(gathering, PCI_DEVICES_PATH);
    JSON_FOR_EACH (address, known)
        take_at(gathering,
                must_format(DRIVER_GPUS_PATH "/%s/information", json_string_value(address)),
                keep_gpu_information);
    JSON_FOR_EACH (device, devices) {
        const char *address = json_string_value(device);
        bool is_gpu =
            evidence_file_in(gathering->evidence, DRIVER_GPUS_PATH, address, "information") ||
            (pci_file_starts_with(gathering, address, "vendor", "0x10de") &&
             pci_file_starts_with(gathering, address, "class", "0x03"));
        for (size_t i = 0; is_gpu && i < LENGTH_OF(names); i++)
            take_at(gathering, must_format(PCI_DEVICES_PATH "/%s/%s", address, names[i]), NULL);
    }
    json_decref(known);
    json_decref(devices);
}

bool evidence_gather(struct evidence *evidence, const char *root, struct error *error)
{
    struct gathering gathering = {.evidence = evidence, .root = root, .error = error};
    for (size_t i = 0; i < LENGTH_OF(plain_files); i++)
        take(&gathering, plain_files[i].path, TEXT_LIMIT, plain_files[i].keep);
    for (size_t i = 0; i < LENGTH_OF(markers); i++)
        if (sysroot_has(root, markers[i]))
            put(evidence->files, markers[i], json_text(""));
    const char *release = evidence_file(evidence, KERNEL_RELEASE_PATH);
    take_config(&gathering, release);
    take_uvm_parameters(&gathering);
    take_modprobe_settings(&gathering);
    take_gpus(&gathering);
    if (!release_has_hmm_interface(release)) /* it is slow to read */
        take(&gathering, "/proc/kallsyms", SYMBOLS_LIMIT, keep_kernel_symbol);
    return !gathering.failed;
}

bool evidence_supply_config(struct evidence *evidence, const char *path, struct error *error)
{
    size_t size;
    char *bytes = file_read(path, KERNEL_CONFIG_LIMIT, &size, error);
    if (!bytes)
        return false;
    char *config = kernel_config_extract(bytes, size, error);
    free(bytes);
    if (!config)
        return error_prefix(error, "%s", path);
    put(evidence->files, SUPPLIED_CONFIG_PATH, json_text(config));
    free(config);
    return true;
}
