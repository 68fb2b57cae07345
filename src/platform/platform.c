#include "platform/platform.h"

#include "platform/inspection.h"
#include "platform/snapshot.h"
#include "platform/verdict.h"

#define DEFAULT_TIMEOUT (30 * SECOND)

static bool gather(struct evidence *evidence, const struct platform_options *options,
                   struct error *error)
{
    if (options->kernel_config && !evidence_supply_config(evidence, options->kernel_config, error))
        return false;
    if (options->sysroot)
        return snapshot_load(evidence, options->sysroot, error);
    /* CUDA comes first, because starting it loads nvidia_uvm. */
    evidence->inspection = inspect_this_machine(
        options->check_collectors, options->timeout > 0 ? options->timeout : DEFAULT_TIMEOUT);
    return evidence_gather(evidence, "", error);
}

json_t *platform_examine(const struct platform_options *options, const char *snapshot,
                         struct error *error)
{
    if (snapshot && !snapshot_check(snapshot, error))
        return NULL;
    struct evidence evidence = evidence_new();
    bool whole = gather(&evidence, options, error) &&
                 (!snapshot || snapshot_save(&evidence, snapshot, error));
    json_t *verdict = whole ? verdict_on(&evidence) : NULL;
    evidence_free(&evidence);
    return verdict;
}

json_t *platform_describe(const struct platform_options *options)
{
    struct platform_options live = *options;
    live.sysroot = live.kernel_config = NULL;
    struct error never_set;
    return platform_examine(&live, NULL, &never_set);
}
