/* The Python frames of the calling thread, by the routine behind faulthandler: it needs no GIL. */
#ifndef UMSCOPE_INJECT_PYTHON_STACK_H
#define UMSCOPE_INJECT_PYTHON_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct python_frame {
    const char *file, *function;
    uint32_t line;
};

/* False outside Python, and where the interpreter does not export the routine. */
bool python_stack_dump(char *dump, size_t size);
/* Takes the next frame, innermost first, cutting the dump into pieces as it goes. */
bool python_stack_next(char **dump, struct python_frame *frame);

#endif
