/* A report as one HTML file that needs nothing else. Its sources are in html/. */
#ifndef UMSCOPE_RENDER_HTML_H
#define UMSCOPE_RENDER_HTML_H

#include <stdio.h>

#include "store/json.h"

void render_html(FILE *stream, const json_t *report);

#endif
