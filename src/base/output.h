/* Writing a file so that its path holds either the old content or all of the new. */
#ifndef UMSCOPE_BASE_OUTPUT_H
#define UMSCOPE_BASE_OUTPUT_H

#include <stdio.h>

#include "base/error.h"

struct output {
    FILE *stream;
    char *path;      /* the final name, with symbolic links followed */
    char *temporary; /* NULL where the path is a device or pipe, written in place */
};

/* Opens a private temporary file beside `path`. */
bool output_open(struct output *output, const char *path, struct error *error);
/* Syncs it and renames it into place; on failure the old file is untouched. Always releases. */
bool output_commit(struct output *output, struct error *error);
void output_abandon(struct output *output);

/* Whether output_open would succeed, for refusing a bad path before any work. Leaves nothing. */
bool output_check(const char *path, struct error *error);

#endif
