/* Versioned JSON documents: results, the doctor's verdict, trace summaries and the like. */
#ifndef UMSCOPE_STORE_DOCUMENT_H
#define UMSCOPE_STORE_DOCUMENT_H

#include <stdio.h>

#include "base/error.h"
#include "store/json.h"

#define DOCUMENT_SIZE_LIMIT (64 * MIB)
#define DOCUMENT_VALUE_LIMIT 2000000
#define DOCUMENT_DEPTH_LIMIT 32

struct document_format {
    const char *name; /* the value of "format" */
    int version;      /* the newest "format_version" this build writes and reads */
};

/* An object with "format", "format_version" and "umscope_version". */
json_t *document_new(const struct document_format *format);
bool document_is(const json_t *document, const struct document_format *format);
/* Refuses another format, and a newer version, by name. */
bool document_check(const json_t *document, const struct document_format *format,
                    struct error *error);

/* An object, within the limits above. Takes a BOM and CRLF; refuses duplicate keys. NULL on
 * failure. */
json_t *document_parse(const char *text, size_t size, struct error *error);
/* The same from a file, which the message names. */
json_t *document_load(const char *path, struct error *error);

/* Indented, in ASCII and with a last newline. Failures show in ferror(stream). */
void document_print(const json_t *document, FILE *stream);
/* Atomically. */
bool document_save(const json_t *document, const char *path, struct error *error);
/* On one line, without a newline. Free it. */
char *document_line(const json_t *document);

#endif
