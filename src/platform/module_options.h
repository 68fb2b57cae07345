/* The options of nvidia_uvm, and two of nvidia's: as configured, as loaded, and their defaults. */
#ifndef UMSCOPE_PLATFORM_MODULE_OPTIONS_H
#define UMSCOPE_PLATFORM_MODULE_OPTIONS_H

#include "platform/machine.h"

/* Name -> value of every parameter of the loaded nvidia_uvm; null if none is seen. */
json_t *module_options_loaded(const struct machine *machine);
/* [{name, loaded, default}] for those whose default is known and differs. */
json_t *module_options_changed(const struct machine *machine);
/* [{name, configured, source, loaded, in_effect}], with the setting that wins for each name. */
json_t *module_options_configured(const struct machine *machine);

/* As the kernel reads them: Y is 1, and 0x10 is 16. False if either is NULL. */
bool module_values_equal(const char *a, const char *b);

#endif
