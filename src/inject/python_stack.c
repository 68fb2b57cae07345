#include "inject/python_stack.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collect/driver_api.h"

/* A frame is one line:   File "train.py", line 12 in main */
#define BEFORE_FILE "  File \""
#define BEFORE_LINE "\", line "
#define BEFORE_FUNCTION " in "

bool python_stack_dump(char *dump, size_t size)
{
    void *(*this_thread)(void) =
        (void *(*)(void))library_function(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    void (*write_stack)(int, void *) =
        (void (*)(int, void *))library_function(RTLD_DEFAULT, "_Py_DumpTraceback");
    void *thread = this_thread && write_stack ? this_thread() : NULL;
    int file = thread ? memfd_create("umscope-python-stack", MFD_CLOEXEC) : -1;
    if (file < 0)
        return false;
    write_stack(file, thread);
    ssize_t length = pread(file, dump, size - 1, 0);
    close(file);
    dump[length > 0 ? length : 0] = '\0';
    return strstr(dump, BEFORE_FILE);
}

bool python_stack_next(char **dump, struct python_frame *frame)
{
    for (char *end; (end = strchr(*dump, '\n'));) {
        char *text = *dump;
        *end = '\0';
        *dump = end + 1;
        char *line = strstr(text, BEFORE_LINE);
        char *function = line ? strstr(line, BEFORE_FUNCTION) : NULL;
        if (!function || strncmp(text, BEFORE_FILE, strlen(BEFORE_FILE)) != 0)
            continue;
        *line = '\0';
        *frame =
            (struct python_frame){text + strlen(BEFORE_FILE), function + strlen(BEFORE_FUNCTION),
                                  (uint32_t)strtoul(line + strlen(BEFORE_LINE), NULL, 10)};
        return true;
    }
    return false;
}
