/* The evidence, parsed. Texts are NULL or empty, and numbers negative, where it is silent. */
#ifndef UMSCOPE_PLATFORM_MACHINE_H
#define UMSCOPE_PLATFORM_MACHINE_H

#include "model/memory_mode.h"
#include "platform/evidence.h"
#include "platform/lines.h"

enum flavour {
    FLAVOUR_UNKNOWN,
    FLAVOUR_PROPRIETARY,
    FLAVOUR_OPEN,
};

enum distribution {
    DISTRIBUTION_OTHER,
    DISTRIBUTION_ARCH,
    DISTRIBUTION_DEBIAN,
    DISTRIBUTION_FEDORA,
    DISTRIBUTION_RHEL,
    DISTRIBUTION_SUSE,
    DISTRIBUTION_UBUNTU,
};

struct driver {
    bool loaded;
    enum flavour flavour;
    const char *flavour_path; /* the file that shows the flavour */
    struct field version;
    int64_t branch; /* 580 */
};

/* It borrows from the evidence. */
struct machine {
    const struct evidence *evidence;
    /* Gathered on the machine itself, so that a file's absence is evidence too. */
    bool seen_live;
    const char *release, *architecture;
    const char *config, *config_path;
    const char *os_release;
    enum distribution distribution; /* of the kernel: in a container, the host's */
    struct driver driver;
    bool uvm_loaded, gpu_on_bus;
    /* Each is the file that shows it, or NULL. */
    const char *container, *gvisor, *tegra, *wsl;
    /* From the inspection. */
    const json_t *cuda, *nvml;
    const json_t *first_device, *first_nvml_device;
};

struct machine machine_from(const struct evidence *evidence);

const char *machine_file(const struct machine *machine, const char *path);
const char *machine_uvm_parameter(const struct machine *machine, const char *name);
bool machine_is_x86_64(const struct machine *machine);
/* Whether CUDA's attributes, or failing those NVML, show ATS on the first GPU. */
bool machine_has_ats(const struct machine *machine);

/* The mode that one of cuda.devices claims; MODE_UNKNOWN for NULL. */
enum memory_mode device_mode(const json_t *device);

/* Whether a kernel of this release is at least major.minor.patch. False for NULL. */
bool release_is_at_least(const char *release, int major, int minor, int patch);
/* Whether it has, without any backport, the interface that the driver's HMM code needs. */
bool release_has_hmm_interface(const char *release);

#endif
