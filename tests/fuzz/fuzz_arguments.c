/* Any text, as a size, a series, a duration, a percentage and a glob. */
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "fuzz.h"
#include "harness/selection.h"
#include "harness/series.h"

static void try_series(const char *text, bool are_sizes)
{
    struct series series;
    struct error error = {""};
    if (!series_parse(text, are_sizes, &series, &error)) {
        REQUIRE(*error.message);
        return;
    }
    series_round_up(&series, 65536);
    REQUIRE(series.count > 0 && series.values[0] > 0);
    for (size_t i = 1; i < series.count; i++)
        REQUIRE(series.values[i] > series.values[i - 1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    try_series(text, true);
    try_series(text, false);
    struct error error;
    int64_t duration;
    double fraction;
    REQUIRE(!parse_duration(text, &duration, &error) || duration > 0);
    REQUIRE(!parse_percent(text, &fraction, &error) || fraction >= 0);
    glob_selects(text, "stream/managed/prefetch-streams");

    char *printable = text_printable(text), *again = text_printable(printable);
    REQUIRE(strcmp(printable, again) == 0 && !strpbrk(printable, "\033\n\r"));
    free(again);
    free(printable);
    free(text);
    return 0;
}
