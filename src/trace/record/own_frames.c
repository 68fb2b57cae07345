#include "trace/record/own_frames.h"

#include <string.h>

#include "common/host/text.h"

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(text, prefixes[i]))
            return true;
    return false;
}

static bool holds_any(const char *text, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasestr(text, parts[i]))
            return true;
    return false;
}

bool frame_is_cuda(const struct source_frame *frame)
{
    static const char *const modules[] = {"libcuda.so", "libcudart.so", "libcupti.so",
                                          "libumscope"};
    static const char *const functions[] = {"cudaMalloc",   "cudaMemcpy",         "cudaLaunch",
                                            "__cudaLaunch", "umscope_name_range", "nvtxMem"};
    return starts_with_any(basename(frame->module), modules, LENGTH_OF(modules)) ||
           starts_with_any(frame->function, functions, LENGTH_OF(functions)) ||
           text_equal(basename(frame->file), "cuda_runtime.h");
}

bool frame_is_library(const struct source_frame *frame)
{
    /* The last is our own Python package, which may be used from a checkout. */
    static const char *const folders[] = {"/include/c++/",   "/usr/include/",   "/usr/lib/gcc/",
                                          "/thrust/",        "/site-packages/", "/dist-packages/",
                                          "/python/umscope/"};
    static const char *const modules[] = {"libc.so",  "libstdc++.so", "libcublas", "libcusparse",
                                          "libcufft", "libcusolver",  "libcurand", "libcudnn"};
    return holds_any(frame->file, folders, LENGTH_OF(folders)) ||
           starts_with_any(basename(frame->module), modules, LENGTH_OF(modules));
}

/* A static CUDA runtime's inner frames are nameless, but lie within a frame that is not. */
size_t first_outside_libraries(const struct source_frames *frames)
{
    size_t outside_cuda = 0;
    for (size_t i = 0; i + 1 < frames->count; i++) {
        if (frame_is_cuda(&frames->items[i]))
            outside_cuda = i + 1;
        /* nvcc calls the stub from a host function that has the kernel's name and line. */
        if (strstr(frames->items[i].function, "__device_stub"))
            outside_cuda = SMALLER(i + 2, frames->count - 1);
    }
    /* Where there are Python frames, any before them are of the code that Python called. */
    bool in_python =
        frames->count > 0 && text_equal(frames->items[frames->count - 1].module, "python");
    for (size_t i = outside_cuda; i < frames->count; i++)
        if (!frame_is_library(&frames->items[i]) &&
            (!in_python || text_equal(frames->items[i].module, "python")))
            return i;
    return outside_cuda;
}

bool frame_is_named_as_wrapper(const struct source_frame *frame)
{
    static const char *const parts[] = {"alloc", "managed", "operator new"};
    return holds_any(frame->function, parts, LENGTH_OF(parts));
}

enum trace_language language_of(const struct source_frames *frames)
{
    enum trace_language language = LANGUAGE_CPP;
    LIST_FOR_EACH (frame, *frames) {
        if (!text_equal(frame->module, "python"))
            continue;
        if (strstr(frame->file, "/numba"))
            return LANGUAGE_NUMBA;
        language = strstr(frame->file, "/cupy/") || language == LANGUAGE_CUPY ? LANGUAGE_CUPY
                                                                              : LANGUAGE_PYTHON;
    }
    return language;
}
