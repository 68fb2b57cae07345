#include "render/doctor.h"

#include <inttypes.h>
#include <math.h>

#include "base/format.h"
#include "base/text.h"
#include "model/memory_mode.h"

static const char *yes_or_no(bool yes)
{
    return yes ? "yes" : "no";
}

static void print_headline(struct page *page, const json_t *verdict)
{
    const char *state = get_text(verdict, "hmm.state", "unknown"),
               *mode = get_text(verdict, "mode", "unknown");
    size_t blockers = json_array_size(get(verdict, "hmm.blockers"));
    bool inferred =
        !text_equal(get_text(verdict, "mode_source", NULL), "cuda") && !text_equal(mode, "unknown");
    json_t *tail = json_textf("Memory mode: %s%s.", mode, inferred ? ", judging by the files" : "");
    const char *about_mode = json_string_value(tail);
    if (text_equal(state, "active"))
        page_paragraph(page, TONE_GOOD, "HMM is active: a kernel read and wrote malloc memory. %s",
                       about_mode);
    else if (text_equal(state, "expected"))
        page_paragraph(
            page, TONE_WARNING,
            "HMM is expected: nothing stands against it, but no kernel has proven it. %s",
            about_mode);
    else if (!text_equal(state, "off"))
        page_paragraph(page, TONE_WARNING, "HMM is unknown: evidence is missing. %s", about_mode);
    else if (text_equal(mode, "ats"))
        page_paragraph(page, TONE_GOOD, "HMM is off, because ATS does its job. %s", about_mode);
    else
        page_paragraph(page, TONE_BAD, "HMM is off, for %zu reason%s. %s", blockers,
                       blockers == 1 ? "" : "s", about_mode);
    json_decref(tail);
}

static void print_finding(struct page *page, const json_t *finding)
{
    const char *fix = get_text(finding, "fix", NULL), *cost = get_text(finding, "cost", NULL);
    const char *commands = get_text(finding, "commands", NULL);
    page_item(page, 0, "%s", get_text(finding, "evidence", ""));
    if (fix)
        page_item(page, 1, "Fix: %s", fix);
    if (cost)
        page_item(page, 1, "Cost: %s", cost);
    if (commands)
        page_code(page, commands);
}

static void print_findings(struct page *page, const char *heading, const json_t *findings)
{
    if (json_array_size(findings) > 0)
        page_heading(page, "%s", heading);
    JSON_FOR_EACH (finding, findings)
        print_finding(page, finding);
}

static void print_disagreements(struct page *page, const json_t *disagreements)
{
    if (json_array_size(disagreements) > 0)
        page_heading(page, "The evidence disagrees");
    JSON_FOR_EACH (disagreement, disagreements)
        page_item(page, 0, "%s", json_string_value(disagreement));
}

static void add_malloc_cell(struct table *table, const json_t *gpu, enum memory_mode mode)
{
    const char *outcome = get_text(gpu, "proof.outcome", NULL);
    if (text_equal(outcome, "passed"))
        table_cellf(table, TONE_GOOD, "yes, proven");
    else if (text_equal(outcome, "failed"))
        table_cellf(table, TONE_BAD, "no, failed");
    else
        table_cell(table, mode == MODE_UNKNOWN ? FIGURE_UNKNOWN
                          : mode >= MODE_HMM   ? "unproven"
                                               : "no");
}

static void print_abilities(struct page *page, const json_t *gpus)
{
    if (json_array_size(gpus) > 0)
        page_heading(page, "What a program can do");
    struct table *table =
        table_new(page, (const char *[]){"GPU", "Mode", "Managed", "Prefetch, advice",
                                         "CPU during kernel", "malloc on GPU", NULL});
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const json_t *gpu = json_array_get(gpus, i);
        enum memory_mode mode = memory_mode_named(get_text(gpu, "mode", NULL));
        const char *full = mode == MODE_UNKNOWN ? FIGURE_UNKNOWN : yes_or_no(mode >= MODE_MANAGED);
        table_cellf(table, TONE_PLAIN, "%zu", i);
        table_cellf(table, TONE_STRONG, "%s%s", memory_mode_name(mode),
                    json_is_true(get(gpu, "cdmm")) ? " (CDMM)" : "");
        table_cell(table, mode == MODE_UNKNOWN ? FIGURE_UNKNOWN : yes_or_no(mode >= MODE_LIMITED));
        table_cell(table, full);
        table_cell(table, full);
        add_malloc_cell(table, gpu, mode);
    }
    table_finish(table);
}

static void print_link(struct page *page, const json_t *link)
{
    int64_t generation = get_count(link, "generation"), width = get_count(link, "width");
    int64_t widest = get_count(link, "max_width");
    double rate = get_number(link, "gigabytes_per_second");
    if (isnan(rate))
        return;
    page_item(page, 1, "PCIe %" PRId64 " x%" PRId64 ", at most %s GB/s each way", generation, width,
              format_number(rate).text);
    if (widest > width)
        page_item(page, 1,
                  "The link is narrower than the GPU's x%" PRId64 ": check the slot and riser",
                  widest);
}

static void print_gpu(struct page *page, size_t index, const json_t *gpu)
{
    const char *capability = get_text(gpu, "compute_capability", NULL),
               *detail = get_text(gpu, "proof.detail", NULL);
    page_item(page, 0, "GPU %zu: %s at %s", index, get_text(gpu, "name", "an NVIDIA GPU"),
              get_text(gpu, "pci_address", "an unknown address"));
    if (capability)
        page_item(page, 1, "%s, compute capability %s",
                  format_bytes(get_count(gpu, "memory_bytes")).text, capability);
    if (get_count(gpu, "numa_node") >= 0)
        page_item(page, 1, "NUMA node %" PRId64, get_count(gpu, "numa_node"));
    print_link(page, get(gpu, "pcie"));
    if (detail)
        page_item(page, 1, "Proof %s: %s", get_text(gpu, "proof.outcome", ""), detail);
}

static void print_collector(struct page *page, const char *name, const json_t *collector)
{
    const json_t *usable = get(collector, "usable");
    if (json_is_object(collector))
        page_item(page, 0, "%s: %s; %s", name,
                  json_is_true(usable)    ? "usable"
                  : json_is_false(usable) ? "not usable"
                                          : "in doubt",
                  get_text(collector, "detail", ""));
}

static struct figure cuda_version(const json_t *verdict, const char *path)
{
    struct figure figure = {"none"};
    int64_t version = get_count(verdict, path);
    if (version > 0)
        snprintf(figure.text, sizeof figure.text, "%" PRId64 ".%" PRId64, version / 1000,
                 version % 1000 / 10);
    return figure;
}

static void print_machine(struct page *page, const json_t *verdict)
{
    const json_t *gpus = get(verdict, "gpus");
    const char *not_asked = get_text(verdict, "cuda.not_asked", NULL);
    const char *flavour = get_text(verdict, "driver.flavour", NULL),
               *version = get_text(verdict, "driver.version", NULL);
    int64_t page_size = get_count(verdict, "page_size");
    page_heading(page, "Machine");
    for (size_t i = 0; i < json_array_size(gpus); i++)
        print_gpu(page, i, json_array_get(gpus, i));
    if (flavour || version)
        page_item(page, 0, "Driver: %s, %s module", version ? version : "version unknown",
                  flavour ? flavour : "unknown");
    if (not_asked)
        page_item(page, 0, "CUDA: not asked; %s", not_asked);
    else
        page_item(page, 0, "CUDA: driver %s, runtime %s",
                  cuda_version(verdict, "cuda.driver_version").text,
                  cuda_version(verdict, "cuda.runtime_version").text);
    page_item(page, 0, "Linux: %s, %s, %s", get_text(verdict, "kernel.release", "release unknown"),
              get_text(verdict, "kernel.architecture", "architecture unknown"),
              get_text(verdict, "distribution", "distribution unknown"));
    page_item(page, 0, "Pages: %s; transparent huge pages: %s; NUMA node ids: %s",
              page_size < 0 ? "unknown" : format_bytes(page_size).text,
              get_text(verdict, "transparent_hugepages", "unknown"),
              get_text(verdict, "numa_nodes", "unknown"));
    print_collector(page, "Driver's counters", get(verdict, "collectors.driver"));
    print_collector(page, "CUPTI", get(verdict, "collectors.cupti"));
    JSON_FOR_EACH (note, get(verdict, "environment"))
        page_item(page, 0, "%s (Seen in %s.)", get_text(note, "meaning", ""),
                  get_text(note, "evidence", ""));
}

static void print_module_options(struct page *page, const json_t *verdict)
{
    const json_t *configured = get(verdict, "module_options"),
                 *changed = get(verdict, "changed_uvm_parameters");
    if (json_array_size(configured) + json_array_size(changed) == 0)
        return;
    page_heading(page, "Module options");
    JSON_FOR_EACH (option, configured) {
        const char *loaded = get_text(option, "loaded", NULL);
        page_item(page, 0, "%s=%s in %s: %s%s", get_text(option, "name", ""),
                  get_text(option, "configured", ""), get_text(option, "source", ""),
                  !loaded                                  ? "no loaded module shows it"
                  : json_is_true(get(option, "in_effect")) ? "loaded as "
                                                           : "not in effect; loaded as ",
                  loaded ? loaded : "");
    }
    JSON_FOR_EACH (parameter, changed)
        page_item(page, 0, "%s is %s; the default is %s", get_text(parameter, "name", ""),
                  get_text(parameter, "loaded", ""), get_text(parameter, "default", ""));
}

void render_doctor(struct page *page, const json_t *verdict)
{
    const json_t *problem = get(verdict, "cuda.problem");
    print_headline(page, verdict);
    /* Without a driver, the list of blockers already says so. */
    if (json_is_object(problem) && !(text_equal(get_text(problem, "id", NULL), "no_driver") &&
                                     text_equal(get_text(verdict, "mode", NULL), "none"))) {
        page_heading(page, "CUDA does not start");
        print_finding(page, problem);
    }
    print_findings(page, "Why HMM is off", get(verdict, "hmm.blockers"));
    print_disagreements(page, get(verdict, "hmm.disagreements"));
    print_findings(page, "Unknown", get(verdict, "hmm.unknown"));
    print_findings(page, "Unchecked: needed too, but not shown by files",
                   get(verdict, "hmm.unchecked"));
    print_abilities(page, get(verdict, "gpus"));
    print_machine(page, verdict);
    print_module_options(page, verdict);
}
