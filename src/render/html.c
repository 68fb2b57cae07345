#include "render/html.h"

#include <stdlib.h>
#include <string.h>

#include "store/document.h"

/* html/embed.py makes these: the page before its data, and after. */
extern const unsigned char html_before_data[], html_after_data[];

void render_html(FILE *stream, const json_t *report)
{
    char *data = document_line(report);
    fputs((const char *)html_before_data, stream);
    /* Only a '<' can end a script element, and in JSON one can only be inside a string. */
    for (const char *at = data; *at; at += *at == '<') {
        size_t plain = strcspn(at, "<");
        fwrite(at, 1, plain, stream);
        at += plain;
        if (*at == '<')
            fputs("\\u003c", stream);
    }
    fputs((const char *)html_after_data, stream);
    free(data);
}
