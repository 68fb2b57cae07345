#include "unit/unit.h"

#include <stdlib.h>

#include "platform/machine.h"
#include "platform/module_options.h"
#include "platform/platform.h"
#include "platform/verdict.h"

static json_t *verdict_of_h100(const char *inspection)
{
    struct error error;
    struct evidence evidence = evidence_new();
    assert_true(evidence_gather(&evidence, SOURCE_DIR "/tests/fixtures/h100-hmm-off", &error));
    evidence.inspection = json_loads(inspection, 0, NULL);
    assert_non_null(evidence.inspection);
    json_t *verdict = verdict_on(&evidence);
    evidence_free(&evidence);
    return verdict;
}

static void assert_reason(char *reason, const char *expected)
{
    if (expected)
        assert_contains(reason, expected);
    else
        assert_null(reason);
    free(reason);
}

#define ONE_GPU(rest) \
    "{\"cuda\": {\"devices\": [{\"managed\": true, \"concurrent\": true" rest "}]}}"
#define ATS ", \"pageable\": true, \"host_page_tables\": true"

TEST(skip_reasons_come_from_the_verdict)
{
    /* The inspection, why no GPU, and why no HMM. */
    const char *cases[][3] = {
        {ONE_GPU(""), NULL, "HMM is off: CONFIG_DEVICE_PRIVATE is not set in /proc/config.gz"},
        {ONE_GPU(", \"pageable\": true, \"proof\": {\"outcome\": \"passed\"}"), NULL, NULL},
        {ONE_GPU(ATS ", \"proof\": {\"outcome\": \"passed\"}"), NULL, NULL},
        {ONE_GPU(ATS ", \"proof\": {\"outcome\": \"failed\", \"detail\": \"fault\"}"), NULL,
         "malloc memory: fault"},
        {"{\"cuda\": {\"code\": 34}}", "the toolkit's stub", "HMM is off"},
        {"{\"unavailable\": \"built without CUDA\"}", "built without CUDA", "HMM is off"},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        json_t *verdict = verdict_of_h100(cases[i][0]);
        assert_reason(platform_why_no_gpu(verdict), cases[i][1]);
        assert_reason(platform_why_no_hmm(verdict), cases[i][2]);
        json_decref(verdict);
    }
}

TEST(releases_compare_by_number)
{
    assert_true(release_is_at_least("6.1.24", 6, 1, 24));
    assert_true(release_is_at_least("6.10-rc1", 6, 2, 11));
    assert_false(release_is_at_least("6.1.0-100-amd64", 6, 1, 24));
    assert_false(release_is_at_least("6.1-30", 6, 1, 24));
    assert_false(release_is_at_least("5.19.0-23-generic", 6, 1, 0));
    assert_false(release_is_at_least("custom", 6, 1, 0));
    assert_false(release_is_at_least(NULL, 6, 1, 0));
}

TEST(module_values_compare_as_the_kernel_reads_them)
{
    assert_true(module_values_equal("Y", "1"));
    assert_true(module_values_equal("off", "N"));
    assert_true(module_values_equal("0x100", "256"));
    assert_true(module_values_equal("auto", "auto"));
    assert_false(module_values_equal("", "0"));
    assert_false(module_values_equal("sys", "vid"));
    assert_false(module_values_equal(NULL, "0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skip_reasons_come_from_the_verdict),
        cmocka_unit_test(releases_compare_by_number),
        cmocka_unit_test(module_values_compare_as_the_kernel_reads_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
