/*
 * Everything a verdict rests on. A snapshot is this and nothing else, which is why a machine and
 * its snapshot get the same verdict.
 */
#ifndef UMSCOPE_PLATFORM_EVIDENCE_H
#define UMSCOPE_PLATFORM_EVIDENCE_H

#include "base/error.h"
#include "store/json.h"

#define DRIVER_VERSION_PATH "/proc/driver/nvidia/version"
#define DRIVER_PARAMETERS_PATH "/proc/driver/nvidia/params"
#define DRIVER_GPUS_PATH "/proc/driver/nvidia/gpus"
#define UVM_MODULE_PATH "/sys/module/nvidia_uvm"
#define UVM_PARAMETERS_PATH UVM_MODULE_PATH "/parameters"
#define PCI_DEVICES_PATH "/sys/bus/pci/devices"
#define KERNEL_RELEASE_PATH "/proc/sys/kernel/osrelease"
#define HUGE_PAGES_PATH "/sys/kernel/mm/transparent_hugepage/enabled"
/* Where the file given with --kernel-config is kept. */
#define SUPPLIED_CONFIG_PATH "/supplied-kernel-config"

struct evidence {
    /* Path on the machine -> its clean, allow-listed text; "" where only existence counts. */
    json_t *files;
    /* Path -> why it could not be read. */
    json_t *unreadable;
    /* What only a running machine tells (inspection.h). NULL for a plain copy of files. */
    json_t *inspection;
};

/* Empty, with no inspection. */
struct evidence evidence_new(void);
void evidence_free(struct evidence *evidence);

/*
 * Adds the files under `root` (sysroot.h). A damaged or oversized file fails a copy; on this
 * machine it is only noted as unreadable.
 */
bool evidence_gather(struct evidence *evidence, const char *root, struct error *error);
/* Adds a kernel configuration that takes the place of the machine's. Call it first. */
bool evidence_supply_config(struct evidence *evidence, const char *path, struct error *error);

/* The text of a file, or NULL. */
const char *evidence_file(const struct evidence *evidence, const char *path);
const char *evidence_file_in(const struct evidence *evidence, const char *directory,
                             const char *entry, const char *name);
/* The path of the kernel's configuration among the files, or NULL. */
const char *evidence_config_path(const struct evidence *evidence);

#endif
