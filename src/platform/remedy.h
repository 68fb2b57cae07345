/* The fixes that differ by distribution. Each fills in a finding, and returns it. */
#ifndef UMSCOPE_PLATFORM_REMEDY_H
#define UMSCOPE_PLATFORM_REMEDY_H

#include "platform/machine.h"

/* As finding_fix, for a change that a container cannot make for itself. */
json_t *remedy_on_host(json_t *finding, const struct machine *machine, const char *fix,
                       const char *commands, const char *cost);

/* A whole finding, for a machine that has no driver loaded. */
json_t *remedy_missing_driver(const char *id, const struct machine *machine);
json_t *remedy_open_driver(json_t *finding, const struct machine *machine);
json_t *remedy_newer_kernel(json_t *finding, const struct machine *machine);
json_t *remedy_kernel_option(json_t *finding, const struct machine *machine, const char *option);
/* Sets a parameter of nvidia_uvm, minding where it is set now. `cost` is beyond the reload's. */
json_t *remedy_uvm_parameter(json_t *finding, const struct machine *machine, const char *name,
                             int value, const char *cost);
json_t *remedy_load_uvm(json_t *finding, const struct machine *machine);
json_t *remedy_supply_config(json_t *finding, const struct machine *machine);

#endif
