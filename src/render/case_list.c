#include "render/case_list.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

static void add_row(struct table *table, const json_t *entry)
{
    char *needs = must_strdup(""), *defaults = must_strdup(get_text(entry, "sizes", ""));
    JSON_FOR_EACH (requirement, get(entry, "requires"))
        must_append(&needs, "%s%s", *needs ? ", " : "", json_string_value(requirement));
    JSON_FOR_EACH (parameter, get(entry, "parameters"))
        must_append(&defaults, ", %s=%s", get_text(parameter, "name", ""),
                    get_text(parameter, "values", ""));
    table_cell(table, get_text(entry, "name", ""));
    table_cell(table, defaults);
    table_cell(table, *needs ? needs : "-");
    table_cell(table, get_text(entry, "method", ""));
    free(needs);
    free(defaults);
}

void render_case_list(struct page *page, const json_t *cases)
{
    struct table *table = NULL;
    const char *probe = NULL;
    JSON_FOR_EACH (entry, cases) {
        if (!table || !text_equal(probe, get_text(entry, "probe", ""))) {
            if (table)
                table_finish(table);
            probe = get_text(entry, "probe", "");
            page_heading(page, "%s: %s", probe, get_text(entry, "question", ""));
            table = table_new(page, (const char *[]){"case", "default", "needs", "method", NULL});
        }
        add_row(table, entry);
    }
    if (table)
        table_finish(table);
}
