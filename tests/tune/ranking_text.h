/* What a user reads of a ranking. */
#ifndef UMSCOPE_TESTS_TUNE_RANKING_TEXT_H
#define UMSCOPE_TESTS_TUNE_RANKING_TEXT_H

#include "support/unit.h"

#include <stdlib.h>

#include "render/tune_text.h"

static inline void assert_says(const struct tune_ranking *ranking, const char *words)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    struct page page = page_on(stream, PAGE_TEXT);
    render_tune_text(&page, ranking);
    fclose(stream);
    assert_contains(text, words);
    free(text);
}

#endif
