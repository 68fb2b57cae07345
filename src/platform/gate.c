/* One-line answers drawn from a verdict, for skipping cases and for --require. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "model/memory_mode.h"
#include "platform/platform.h"

static enum memory_mode mode_of(const json_t *verdict_or_gpu)
{
    return memory_mode_named(get_text(verdict_or_gpu, "mode", NULL));
}

static char *list_evidence(const char *lead, const json_t *findings)
{
    char *text = must_strdup(lead);
    const char *separator = ": ";
    JSON_FOR_EACH (finding, findings) {
        must_append(&text, "%s%s", separator, get_text(finding, "evidence", ""));
        separator = "; ";
    }
    return text;
}

static char *explain_state(const json_t *verdict)
{
    const char *state = get_text(verdict, "hmm.state", NULL);
    if (text_equal(state, "active"))
        return must_strdup("HMM is active");
    if (text_equal(state, "off"))
        return list_evidence("HMM is off", get(verdict, "hmm.blockers"));
    return list_evidence(text_equal(state, "expected")
                             ? "HMM is expected, but no kernel has proven it"
                             : "whether HMM is on is unknown",
                         get(verdict, "hmm.unknown"));
}

char *platform_why_no_gpu(const json_t *verdict)
{
    if (json_is_true(get(verdict, "cuda.started")))
        return NULL;
    return must_strdup(get_text(verdict, "cuda.problem.evidence",
                                get_text(verdict, "cuda.not_asked", "CUDA did not start")));
}

static bool is_proven(const json_t *gpu)
{
    return text_equal(get_text(gpu, "proof.outcome", NULL), "passed");
}

static char *explain_proof(const json_t *gpu)
{
    return must_format("CUDA claims the mode %s, but no kernel has used malloc memory: %s",
                       get_text(gpu, "mode", ""), get_text(gpu, "proof.detail", "none was run"));
}

char *platform_why_no_hmm(const json_t *verdict)
{
    const json_t *first = json_array_get(get(verdict, "gpus"), 0);
    if (is_proven(first))
        return NULL;
    return mode_of(verdict) == MODE_ATS ? explain_proof(first) : explain_state(verdict);
}

static bool meets(const json_t *gpu, enum requirement requirement)
{
    enum memory_mode mode = mode_of(gpu);
    if (requirement == REQUIRE_MANAGED)
        return mode >= MODE_MANAGED;
    if (requirement == REQUIRE_NO_HMM)
        return mode < MODE_HMM;
    return mode == (requirement == REQUIRE_HMM ? MODE_HMM : MODE_ATS) && is_proven(gpu);
}

/* What the first GPU, or the machine where it has none, fails to show. */
static char *why_machine_fails(const json_t *verdict, enum requirement requirement)
{
    enum memory_mode mode = mode_of(verdict);
    const char *state = get_text(verdict, "hmm.state", NULL);
    if (requirement == REQUIRE_HMM)
        return text_equal(state, "active") ? NULL : explain_state(verdict);
    if (requirement != REQUIRE_NO_HMM) {
        bool holds = requirement == REQUIRE_ATS ? mode == MODE_ATS : mode >= MODE_MANAGED;
        return holds ? NULL : must_format("the memory mode is %s", memory_mode_name(mode));
    }
    if (!text_equal(state, "off"))
        return explain_state(verdict);
    bool rules_out_ats = mode == MODE_UNKNOWN
                             ? text_equal(get_text(verdict, "kernel.architecture", NULL), "x86_64")
                             : mode != MODE_ATS;
    return rules_out_ats
               ? NULL
               : must_format("HMM is off, but ATS %s kernels use malloc memory just the same",
                             mode == MODE_ATS ? "lets" : "may let");
}

char *platform_why_unmet(const json_t *verdict, enum requirement requirement)
{
    char *why = why_machine_fails(verdict, requirement);
    const json_t *gpus = get(verdict, "gpus");
    for (size_t i = 0; !why && i < json_array_size(gpus); i++) {
        const json_t *gpu = json_array_get(gpus, i);
        if (!meets(gpu, requirement))
            why = must_format("GPU %zu has the mode %s%s", i, get_text(gpu, "mode", ""),
                              mode_of(gpu) >= MODE_HMM && !is_proven(gpu) ? ", unproven" : "");
    }
    return why;
}
