#include "platform/gpus.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* By PCIe generation, from 1: whole GT/s as sysfs spells them, and GB/s a lane after encoding. */
static const struct {
    int64_t transfers;
    double gigabytes;
} generations[] = {
    {2, 0.25}, {5, 0.5}, {8, 8 / 8.125}, {16, 16 / 8.125}, {32, 32 / 8.125}, {64, 8 * 242 / 256.0},
};

struct gpu_sources {
    const struct machine *machine;
    const char *address;
    const json_t *nvml;
};

static int64_t pci_number(const struct gpu_sources *gpu, const char *name)
{
    return lines_number(
        evidence_file_in(gpu->machine->evidence, PCI_DEVICES_PATH, gpu->address, name));
}

static int64_t link_generation(const struct gpu_sources *gpu, const char *nvml_key,
                               const char *file)
{
    int64_t generation = get_count(gpu->nvml, nvml_key), transfers = pci_number(gpu, file);
    for (size_t i = 0; generation <= 0 && i < LENGTH_OF(generations); i++)
        if (generations[i].transfers == transfers)
            generation = (int64_t)i + 1;
    return generation > 0 ? generation : COUNT_UNKNOWN;
}

/* Where there is no link to describe, sysfs gives 0, 63 or 255. */
static int64_t link_width(const struct gpu_sources *gpu, const char *name)
{
    int64_t width = get_count(gpu->nvml, name);
    if (width <= 0)
        width = pci_number(gpu, name);
    return width > 0 && width <= 32 ? width : COUNT_UNKNOWN;
}

/* An idle GPU drops to a lower generation, so the rate is from the highest. */
static json_t *describe_link(const struct gpu_sources *gpu, bool carries_the_data)
{
    int64_t generation = link_generation(gpu, "max_link_generation", "max_link_speed");
    int64_t width = link_width(gpu, "current_link_width");
    bool has_rate = carries_the_data && width > 0 && generation > 0 &&
                    (size_t)generation <= LENGTH_OF(generations);
    double rate = has_rate ? generations[generation - 1].gigabytes * (double)width : NAN;
    json_t *link = json_object();
    put(link, "generation", json_count(generation));
    put(link, "width", json_count(width));
    put(link, "gigabytes_per_second", json_measure(round(rate * 100) / 100));
    put(link, "current_generation",
        json_count(link_generation(gpu, "current_link_generation", "current_link_speed")));
    put(link, "max_width", json_count(link_width(gpu, "max_link_width")));
    return link;
}

static json_t *flag(const json_t *object, const char *key)
{
    const json_t *value = get(object, key);
    return json_is_boolean(value) ? json_boolean(json_is_true(value)) : json_null();
}

static json_t *describe_attributes(const json_t *device)
{
    static const char *const keys[] = {"managed",
                                       "concurrent",
                                       "pageable",
                                       "host_page_tables",
                                       "direct_managed_access",
                                       "host_native_atomics",
                                       "integrated"};
    if (!device)
        return json_null();
    json_t *attributes = json_object();
    for (size_t i = 0; i < LENGTH_OF(keys); i++)
        put(attributes, keys[i], flag(device, keys[i]));
    return attributes;
}

static json_t *describe_proof(const json_t *device)
{
    const char *outcome = get_text(device, "proof.outcome", NULL);
    if (!outcome)
        return json_null();
    return json_pack("{s:s, s:o}", "outcome", outcome, "detail",
                     json_text(get_text(device, "proof.detail", NULL)));
}

static json_t *describe_cdmm(const struct machine *machine, enum memory_mode mode)
{
    const char *parameters = machine_file(machine, DRIVER_PARAMETERS_PATH);
    if (!parameters)
        return json_null();
    bool may_be_coherent =
        mode == MODE_ATS || (mode == MODE_UNKNOWN && !machine_is_x86_64(machine));
    return json_boolean(
        may_be_coherent &&
        text_equal(lines_field(parameters, "CoherentGPUMemoryMode", ':').text, "driver"));
}

static json_t *describe(const struct machine *machine, const char *address, const json_t *device,
                        enum memory_mode mode)
{
    struct gpu_sources gpu = {machine, address,
                              json_object_get(get(machine->nvml, "devices"), address)};
    struct field model =
        lines_field(evidence_file_in(machine->evidence, DRIVER_GPUS_PATH, address, "information"),
                    "Model", ':');
    bool named = *model.text && !text_equal(model.text, "Unknown");
    int64_t major = get_count(device, "compute_major"), minor = get_count(device, "compute_minor");
    json_t *object = json_object();
    put(object, "name", json_text(get_text(device, "name", named ? model.text : NULL)));
    put(object, "mode", json_text(memory_mode_name(mode)));
    put(object, "pci_address", json_text(*address ? address : NULL));
    put(object, "memory_bytes", json_count(get_count(device, "memory_bytes")));
    put(object, "compute_capability",
        major < 0 || minor < 0 ? json_null() : json_textf("%" PRId64 ".%" PRId64, major, minor));
    put(object, "multiprocessors", json_count(get_count(device, "multiprocessors")));
    put(object, "copy_engines", json_count(get_count(device, "copy_engines")));
    put(object, "numa_node", json_count(pci_number(&gpu, "numa_node")));
    put(object, "cdmm", describe_cdmm(machine, mode));
    put(object, "pcie",
        describe_link(&gpu, mode != MODE_ATS && !json_is_true(get(device, "integrated"))));
    put(object, "attributes", describe_attributes(device));
    put(object, "proof", describe_proof(device));
    put(object, "addressing_mode", json_text(get_text(gpu.nvml, "addressing_mode", NULL)));
    put(object, "virtualisation", json_text(get_text(gpu.nvml, "virtualisation", NULL)));
    put(object, "mig", flag(gpu.nvml, "mig"));
    return object;
}

/* Adds the entry of `directory` that `path` is under, if it is under one. */
static void add_address(json_t *addresses, const char *path, const char *directory)
{
    if (!text_starts_with(path, directory))
        return;
    const char *entry = path + strlen(directory);
    char *address = must_format("%.*s", (int)strcspn(entry, "/"), entry);
    put(addresses, address, json_true());
    free(address);
}

json_t *gpus_describe(const struct machine *machine, enum memory_mode otherwise)
{
    json_t *gpus = json_array();
    JSON_FOR_EACH (device, get(machine->cuda, "devices"))
        append(gpus,
               describe(machine, get_text(device, "pci_address", ""), device, device_mode(device)));
    if (machine->first_device)
        return gpus;
    json_t *addresses = json_object(), *value;
    const char *key;
    json_object_foreach (machine->evidence->files, key, value) {
        add_address(addresses, key, DRIVER_GPUS_PATH "/");
        add_address(addresses, key, PCI_DEVICES_PATH "/");
    }
    json_object_foreach (addresses, key, value)
        append(gpus, describe(machine, key, NULL, otherwise));
    json_decref(addresses);
    return gpus;
}
