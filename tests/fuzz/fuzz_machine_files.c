/* The input is the files below in order, then the inspection, set apart by form feeds. */
#include <string.h>

#include "base/alloc.h"
#include "fuzz.h"
#include "platform/lines.h"
#include "platform/platform.h"
#include "platform/redact.h"
#include "platform/verdict.h"
#include "render/doctor.h"

static const struct {
    const char *path;
    line_filter *keep;
} files[] = {
    {KERNEL_RELEASE_PATH, NULL},
    {DRIVER_VERSION_PATH, keep_driver_version},
    {DRIVER_PARAMETERS_PATH, keep_driver_parameter},
    {DRIVER_GPUS_PATH "/0000:00:06.0/information", keep_gpu_information},
    {UVM_PARAMETERS_PATH "/uvm_disable_hmm", NULL},
    {UVM_PARAMETERS_PATH "/uvm_enable_va_space_mm", NULL},
    {PCI_DEVICES_PATH "/0000:00:06.0/max_link_speed", NULL},
    {PCI_DEVICES_PATH "/0000:00:06.0/current_link_width", NULL},
    {HUGE_PAGES_PATH, NULL},
    {"/proc/cmdline", keep_command_line},
    {"/proc/version", keep_gvisor_signature},
    {"/proc/kallsyms", keep_kernel_symbol},
    {"/proc/config.gz", NULL},
    {"/etc/os-release", keep_os_release},
    {"/etc/modprobe.d/nvidia.conf", keep_modprobe_setting},
};

static void add_file(struct evidence *evidence, size_t index, const char *original)
{
    char *text = must_strdup(original);
    lines_clean(text, files[index].keep);
    redact_uuids(text);
    /* A snapshot adds a newline, and must read as the original did. */
    char *again = must_format("%s\n", text);
    lines_clean(again, files[index].keep);
    REQUIRE(strcmp(again, text) == 0);
    if (*text)
        put(evidence->files, files[index].path, json_text(text));
    free(again);
    free(text);
}

static void check_verdict(const json_t *verdict)
{
    const char *state = get_text(verdict, "hmm.state", "");
    REQUIRE((strcmp(state, "off") == 0) == (json_array_size(get(verdict, "hmm.blockers")) > 0));
    JSON_FOR_EACH (blocker, get(verdict, "hmm.blockers"))
        REQUIRE(*get_text(blocker, "evidence", "") && *get_text(blocker, "fix", ""));
    char *why = platform_why_no_hmm(verdict);
    REQUIRE(strcmp(state, "active") != 0 || !why);
    free(why);
    free(platform_why_no_gpu(verdict));
    for (enum requirement requirement = 0; requirement <= REQUIRE_NO_HMM; requirement++)
        free(platform_why_unmet(verdict, requirement));
}

static void check_rendering(const json_t *verdict)
{
    char *printed;
    size_t size;
    FILE *stream = open_memstream(&printed, &size);
    REQUIRE(stream);
    struct page page = page_on(stream, PAGE_MARKDOWN);
    render_doctor(&page, verdict);
    fclose(stream);
    REQUIRE(!strchr(printed, '\033'));
    free(printed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *input = memcpy(must_calloc(size + 1, 1), data, size), *rest = input;
    struct evidence evidence = evidence_new();
    for (size_t i = 0; rest && i < LENGTH_OF(files); i++)
        add_file(&evidence, i, strsep(&rest, "\f"));
    struct error error;
    evidence.inspection = rest ? document_parse(rest, strlen(rest), &error) : NULL;
    json_t *verdict = verdict_on(&evidence);
    check_verdict(verdict);
    check_rendering(verdict);
    json_decref(verdict);
    evidence_free(&evidence);
    free(input);
    return 0;
}
