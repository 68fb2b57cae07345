/*
 * What only a running machine can tell. CUDA is asked through umscope-inspect, one step at a time,
 * so that a step that crashes or hangs loses nothing but its own answer.
 *
 * A request is a line: a step's name, a space and a device's number. The answer is a JSON object on
 * one line; one with "failure" is the helper's last.
 */
#ifndef UMSCOPE_PLATFORM_INSPECTION_H
#define UMSCOPE_PLATFORM_INSPECTION_H

#include "store/json.h"

/*
 * An object with "page_size", "architecture", "visible_devices", and then either "unavailable"
 * (why there is no helper) or the answers: "cuda", "nvml", "cupti", "counters", and "proof" in
 * each of cuda.devices that claims pageable access.
 */
json_t *inspect_this_machine(bool check_collectors, int64_t timeout);

#endif
