/* A kernel's build configuration, plain or gzipped. */
#ifndef UMSCOPE_PLATFORM_KERNEL_CONFIG_H
#define UMSCOPE_PLATFORM_KERNEL_CONFIG_H

#include <stddef.h>

#include "base/error.h"

/* Packed or not. Real ones are about 300 KiB. */
#define KERNEL_CONFIG_LIMIT (8 * MIB)

enum config_state {
    CONFIG_STATE_UNKNOWN,
    CONFIG_STATE_UNSET,
    CONFIG_STATE_SET,
};

/* The clean lines about the options that the verdict uses, or NULL. Free them. */
char *kernel_config_extract(const char *bytes, size_t size, struct error *error);

/* `config` is from kernel_config_extract, or NULL; `option` starts with "CONFIG_". */
enum config_state kernel_config_state(const char *config, const char *option);

#endif
