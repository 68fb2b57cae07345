#include <sys/mman.h>
#include <unistd.h>

#include "analyse/trace/trace_summary.h"
#include "base/file.h"
#include "fuzz.h"
#include "render/trace_text.h"
#include "trace/plan.h"

/* The allocations, the rest of them and the unattributed row come to the total. */
static void check_sum(const json_t *summary, const char *key)
{
    int64_t total = get_count(get(summary, "totals"), key);
    int64_t rest = get_count(get(summary, "other_allocations"), key);
    if (total < 0 || rest < 0 || total >= INT64_C(1) << 50)
        return;
    JSON_FOR_EACH (allocation, get(summary, "allocations"))
        rest += get_count(allocation, key);
    REQUIRE(rest + get_count(get(summary, "unattributed"), key) == total);
}

static void use(const json_t *summary)
{
    static FILE *nowhere;
    nowhere = nowhere ? nowhere : fopen("/dev/null", "w");
    struct page page = page_on(nowhere, PAGE_TEXT);
    render_trace_text(&page, summary);
    check_sum(summary, "h2d_bytes");
    check_sum(summary, "d2h_bytes");
    struct plan plan;
    struct error error;
    if (plan_learn(&plan, summary, EVERY_ALLOCATION, &error))
        json_decref(plan_targets(&plan, summary));
    free(plan.rules.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("trace", 0);
    REQUIRE(file >= 0 && file_write_all(file, data, size));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    struct error error = {""};
    struct trace_summary_options options = {.page_map = size / 32 % 8 == 0,
                                            .ignore_migrations = size / 16 % 2};
    json_t *summary = trace_summarise(path, &options, &error);
    if (summary)
        use(summary);
    else
        REQUIRE(*error.message);
    json_decref(summary);
    close(file);
    return 0;
}
