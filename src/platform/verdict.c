#include "platform/verdict.h"

#include <string.h>

#include "base/format.h"
#include "base/text.h"
#include "platform/environment.h"
#include "platform/finding.h"
#include "platform/gpus.h"
#include "platform/hmm.h"
#include "platform/kernel_config.h"
#include "platform/module_options.h"
#include "platform/platform.h"
#include "platform/startup.h"

const struct document_format verdict_format = {"umscope-doctor", 1};

static json_t *field_or_null(struct field field)
{
    return json_text(*field.text ? field.text : NULL);
}

/* The open module drives only GPUs that have full managed memory, and x86-64 has no ATS. */
static enum memory_mode mode_from_files(const struct machine *machine, const json_t *hmm,
                                        const json_t *problem)
{
    const char *state = get_text(hmm, "state", NULL);
    if (findings_have(get(hmm, "blockers"), "driver_loaded"))
        return MODE_NONE;
    if (json_is_object(problem))
        return MODE_UNKNOWN;
    if (machine->wsl)
        return MODE_LIMITED;
    if (machine->driver.flavour != FLAVOUR_OPEN || !machine_is_x86_64(machine) ||
        !machine->uvm_loaded)
        return MODE_UNKNOWN;
    return text_equal(state, "off")        ? MODE_MANAGED
           : text_equal(state, "expected") ? MODE_HMM
                                           : MODE_UNKNOWN;
}

static json_t *describe_cuda(const struct machine *machine, json_t *problem)
{
    int64_t driver_version = get_count(machine->cuda, "driver_version");
    const char *not_asked = get_text(machine->evidence->inspection, "unavailable",
                                     "only the machine's files were given");
    json_t *cuda = json_object();
    put(cuda, "started", machine->cuda ? json_boolean(machine->first_device) : json_null());
    put(cuda, "not_asked", json_text(machine->cuda ? NULL : not_asked));
    put(cuda, "driver_version", json_count(driver_version == 0 ? COUNT_UNKNOWN : driver_version));
    put(cuda, "runtime_version", json_count(get_count(machine->cuda, "runtime_version")));
    put(cuda, "error_code",
        json_count(machine->first_device ? COUNT_UNKNOWN : get_count(machine->cuda, "code")));
    put(cuda, "problem", problem);
    return cuda;
}

static json_t *describe_collector(const json_t *answer)
{
    const char *refusal = get_text(answer, "refusal", get_text(answer, "failure", NULL));
    int64_t seen = get_count(answer, "bytes_seen");
    if (!answer)
        return json_null();
    if (refusal)
        return json_pack("{s:b, s:s}", "usable", false, "detail", refusal);
    /* Where the GPU maps host memory instead of migrating it, no bytes is the right answer. */
    return json_pack("{s:o, s:o}", "usable", seen > 0 ? json_true() : json_null(), "detail",
                     json_textf("saw %s move to the GPU when a kernel touched %s",
                                format_bytes(seen).text,
                                format_bytes(get_count(answer, "bytes_touched")).text));
}

static int64_t page_size_of(const struct machine *machine)
{
    static const struct {
        const char *option;
        int64_t bytes;
    } sizes[] = {{"CONFIG_ARM64_4K_PAGES", 4096},
                 {"CONFIG_ARM64_16K_PAGES", 16384},
                 {"CONFIG_ARM64_64K_PAGES", 65536}};
    int64_t bytes = get_count(machine->evidence->inspection, "page_size");
    for (size_t i = 0; bytes < 0 && i < LENGTH_OF(sizes); i++)
        if (kernel_config_state(machine->config, sizes[i].option) == CONFIG_STATE_SET)
            bytes = sizes[i].bytes;
    return bytes < 0 && machine_is_x86_64(machine) ? 4096 : bytes;
}

/* "always [madvise] never" */
static json_t *chosen_word(const char *text)
{
    const char *bracket = text ? strchr(text, '[') : NULL;
    return bracket ? json_textf("%.*s", (int)strcspn(bracket + 1, "]"), bracket + 1) : json_null();
}

static void put_system(json_t *verdict, const struct machine *machine)
{
    static const char *const flavours[] = {NULL, "proprietary", "open"};
    put(verdict, "kernel",
        json_pack("{s:o, s:o, s:o}", "release", json_text(machine->release), "architecture",
                  json_text(machine->architecture), "config", json_text(machine->config_path)));
    put(verdict, "distribution",
        field_or_null(lines_field(machine->os_release, "PRETTY_NAME", '=')));
    put(verdict, "driver",
        json_pack("{s:o, s:o}", "version", field_or_null(machine->driver.version), "flavour",
                  json_text(flavours[machine->driver.flavour])));
    put(verdict, "page_size", json_count(page_size_of(machine)));
    put(verdict, "transparent_hugepages", chosen_word(machine_file(machine, HUGE_PAGES_PATH)));
    put(verdict, "numa_nodes", json_text(machine_file(machine, "/sys/devices/system/node/online")));
    put(verdict, "module_options", module_options_configured(machine));
    put(verdict, "changed_uvm_parameters", module_options_changed(machine));
    put(verdict, "uvm_parameters", module_options_loaded(machine));
}

json_t *verdict_on(const struct evidence *evidence)
{
    struct machine machine = machine_from(evidence);
    json_t *hmm = hmm_judge(&machine), *problem = startup_problem(&machine, hmm);
    enum memory_mode mode = machine.first_device ? device_mode(machine.first_device)
                                                 : mode_from_files(&machine, hmm, problem);
    json_t *gpus = gpus_describe(&machine, mode), *verdict = document_new(&verdict_format);
    put(verdict, "mode", json_text(memory_mode_name(mode)));
    put(verdict, "mode_source", json_text(machine.first_device ? "cuda" : "files"));
    put(verdict, "hmm", hmm);
    put(verdict, "cuda", describe_cuda(&machine, problem));
    put(verdict, "gpus", gpus);
    put(verdict, "environment", environment_describe(&machine, gpus));
    put(verdict, "collectors",
        json_pack("{s:o, s:o}", "cupti", describe_collector(get(evidence->inspection, "cupti")),
                  "driver", describe_collector(get(evidence->inspection, "counters"))));
    put_system(verdict, &machine);
    return verdict;
}
