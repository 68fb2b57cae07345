/* NVML is loaded on demand and declared here, because not every toolkit has its header. */
#include "platform/inspect/nvml.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

struct nvml_device;

struct nvml_pci_info {
    char legacy_bus_id[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char bus_id[32];
};

struct nvml_addressing_mode {
    unsigned version, value;
};

struct nvml_confidential_state {
    unsigned environment, feature, developer_tools;
};

/* Sets a function pointer, which ISO C cannot assign from dlsym. False if there is none. */
static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static int64_t query(void *library, const char *name, struct nvml_device *device)
{
    int (*function)(struct nvml_device *, unsigned *);
    unsigned value;
    return find(library, name, &function) && function(device, &value) == 0 ? (int64_t)value : -1;
}

static json_t *name_among(const char *const *names, size_t count, int64_t value)
{
    return json_text(value >= 0 && (size_t)value < count ? names[value] : NULL);
}

static json_t *addressing_mode(void *library, struct nvml_device *device)
{
    static const char *const names[] = {"none", "hmm", "ats"};
    int (*function)(struct nvml_device *, struct nvml_addressing_mode *);
    struct nvml_addressing_mode mode = {.version = sizeof mode | 1U << 24};
    if (!find(library, "nvmlDeviceGetAddressingMode", &function) || function(device, &mode) != 0)
        return json_null();
    return name_among(names, LENGTH_OF(names), mode.value);
}

static json_t *mig_enabled(void *library, struct nvml_device *device)
{
    int (*function)(struct nvml_device *, unsigned *, unsigned *);
    unsigned current, pending;
    if (!find(library, "nvmlDeviceGetMigMode", &function) ||
        function(device, &current, &pending) != 0)
        return json_null();
    return json_boolean(current);
}

static json_t *confidential_computing(void *library)
{
    int (*function)(struct nvml_confidential_state *);
    struct nvml_confidential_state state;
    if (!find(library, "nvmlSystemGetConfComputeState", &function) || function(&state) != 0)
        return json_null();
    return json_boolean(state.feature);
}

static json_t *describe_device(void *library, struct nvml_device *device)
{
    static const char *const virtualisation[] = {"none", "passthrough", "vgpu", "vgpu host",
                                                 "vsga host"};
    static const char *const link[][2] = {
        {"max_link_generation", "nvmlDeviceGetMaxPcieLinkGeneration"},
        {"current_link_generation", "nvmlDeviceGetCurrPcieLinkGeneration"},
        {"max_link_width", "nvmlDeviceGetMaxPcieLinkWidth"},
        {"current_link_width", "nvmlDeviceGetCurrPcieLinkWidth"},
    };
    json_t *facts = json_object();
    put(facts, "addressing_mode", addressing_mode(library, device));
    put(facts, "mig", mig_enabled(library, device));
    put(facts, "virtualisation",
        name_among(virtualisation, LENGTH_OF(virtualisation),
                   query(library, "nvmlDeviceGetVirtualizationMode", device)));
    for (size_t i = 0; i < LENGTH_OF(link); i++)
        put(facts, link[i][0], json_count(query(library, link[i][1], device)));
    return facts;
}

static json_t *describe_devices(void *library)
{
    int (*count_devices)(unsigned *);
    int (*get_handle)(unsigned, struct nvml_device **);
    int (*get_pci)(struct nvml_device *, struct nvml_pci_info *);
    json_t *devices = json_object();
    unsigned count;
    if (!find(library, "nvmlDeviceGetCount_v2", &count_devices) ||
        !find(library, "nvmlDeviceGetHandleByIndex_v2", &get_handle) ||
        !find(library, "nvmlDeviceGetPciInfo_v3", &get_pci) || count_devices(&count) != 0)
        return devices;
    for (unsigned i = 0; i < count; i++) {
        struct nvml_device *device;
        struct nvml_pci_info pci;
        if (get_handle(i, &device) != 0 || get_pci(device, &pci) != 0)
            continue;
        char address[32];
        snprintf(address, sizeof address, "%04x:%02x:%02x.0", pci.domain, pci.bus, pci.device);
        put(devices, address, describe_device(library, device));
    }
    return devices;
}

json_t *nvml_describe(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    int (*start)(void);
    int status = library && find(library, "nvmlInit_v2", &start) ? start() : -1;
    json_t *facts = json_object();
    put(facts, "status", json_count(status));
    if (status == 0) {
        put(facts, "confidential_computing", confidential_computing(library));
        put(facts, "devices", describe_devices(library));
    }
    return facts;
}
