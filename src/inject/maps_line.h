/* One line of /proc/self/maps. */
#ifndef UMSCOPE_INJECT_MAPS_LINE_H
#define UMSCOPE_INJECT_MAPS_LINE_H

#include "store/trace.h"

struct maps_line {
    uint64_t begin, end;
    enum trace_allocator kind;
    const char *path; /* points into the text; may be empty */
};

/* False for a malformed line, and for address space that is only reserved. */
bool maps_line_parse(const char *text, struct maps_line *line);

#endif
