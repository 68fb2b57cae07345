#include <stdlib.h>

#include "analyse/compare/compare_judge.h"
#include "base/alloc.h"

/* What can change a measurement. The rest of a verdict, such as free memory, differs on every run.
 */
static const char *const platform_keys[] = {
    "mode",           "hmm.state",           "driver.version",
    "driver.flavour", "cuda.driver_version", "cuda.runtime_version",
    "kernel.release", "page_size",           "transparent_hugepages",
};
static const char *const gpu_keys[] = {"name", "mode", "pcie.generation", "pcie.width"};
static const char *const setting_keys[] = {
    "umscope_version",
    "settings.device",
    "settings.source",
    "settings.driver_refusal",
    "settings.cupti_refusal",
    "settings.numa.node",
    "settings.numa.cpu_bound",
    "settings.numa.memory_bound",
    "level",
    "what_if.policy",
};

/* As text, so that 8 and 8.0 are the same; null when there is none. */
static json_t *value_text(const json_t *value)
{
    if (json_is_number(value))
        return json_textf("%.15g", json_number_value(value));
    if (json_is_boolean(value))
        return json_text(json_is_true(value) ? "yes" : "no");
    return json_text(json_string_value(value));
}

static void note_change(json_t *changes, const char *prefix, const char *key, const json_t *before,
                        const json_t *after)
{
    json_t *change = json_pack("{s:o, s:o, s:o}", "key", json_textf("%s%s", prefix, key), "old",
                               value_text(before), "new", value_text(after));
    if (json_equal(get(change, "old"), get(change, "new")))
        json_decref(change);
    else
        append(changes, change);
}

static void note_changes(json_t *changes, const char *prefix, const char *const *keys, size_t count,
                         const json_t *before, const json_t *after)
{
    for (size_t i = 0; i < count; i++)
        note_change(changes, prefix, keys[i], get(before, keys[i]), get(after, keys[i]));
}

static void note_parameters(json_t *changes, json_t *before, json_t *after)
{
    const char *name;
    json_t *value;
    json_object_foreach (before, name, value)
        note_change(changes, "uvm_parameters.", name, value, json_object_get(after, name));
    json_object_foreach (after, name, value)
        if (!json_object_get(before, name))
            note_change(changes, "uvm_parameters.", name, NULL, value);
}

json_t *compare_platforms(const json_t *before, const json_t *after)
{
    json_t *changes = json_array();
    const json_t *was = get(before, "platform"), *is = get(after, "platform");
    note_changes(changes, "", platform_keys, LENGTH_OF(platform_keys), was, is);
    size_t gpus = LARGER(json_array_size(get(was, "gpus")), json_array_size(get(is, "gpus")));
    for (size_t i = 0; i < gpus; i++) {
        char *prefix = must_format("gpus[%zu].", i);
        note_changes(changes, prefix, gpu_keys, LENGTH_OF(gpu_keys),
                     json_array_get(get(was, "gpus"), i), json_array_get(get(is, "gpus"), i));
        free(prefix);
    }
    note_parameters(changes, get(was, "uvm_parameters"), get(is, "uvm_parameters"));
    note_changes(changes, "", setting_keys, LENGTH_OF(setting_keys), before, after);
    return changes;
}
