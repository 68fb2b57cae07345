/* A report's page maps as a timeline in the Trace Event format, which the Perfetto UI opens. */
#ifndef UMSCOPE_RENDER_PERFETTO_H
#define UMSCOPE_RENDER_PERFETTO_H

#include <stdio.h>

#include "base/error.h"
#include "store/json.h"

/* A file without a page map is refused before anything is written. */
bool render_perfetto(FILE *stream, const json_t *report, struct error *error);

#endif
