/* Saved files, opened and analysed: the document that schemas/report.schema.json describes. */
#ifndef UMSCOPE_ANALYSE_REPORT_H
#define UMSCOPE_ANALYSE_REPORT_H

#include "store/document.h"

extern const struct document_format report_format;

/* Whether it is a result, a trace summary or a ranking that this umscope reads. */
bool report_check(const json_t *document, struct error *error);

/*
 * Opens a result, a trace, a saved trace summary or a ranking, and gives it as a checked document.
 * `page_map` asks for one from a trace. NULL on failure, with the path in the message.
 */
json_t *report_open_file(const char *path, bool page_map, struct error *error);

/* With no files yet. */
json_t *report_new(void);
/* Takes over `document`, which is as report_open_file gives it. */
void report_add(json_t *report, const char *path, json_t *document);

/* Whether an element of "files" is a result. */
bool report_file_is_result(const json_t *file);

#endif
