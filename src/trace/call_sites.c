#include "trace/call_sites.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "trace/symbols.h"

#define FRAME_LIMIT 500000
#define TEXT_LIMIT (64 * MIB)
#define FRAMES_WRITTEN 6

struct raw_frame {
    uint16_t process;
    uint32_t sequence;
    struct trace_frame frame;
    char *text[TRACE_TEXTS];
};

void call_sites_add(struct call_sites *sites, const struct trace_record *frame)
{
    if (sites->frames.count == FRAME_LIMIT || sites->text_bytes > TEXT_LIMIT)
        return;
    struct raw_frame *raw = LIST_APPEND(sites->frames);
    *raw = (struct raw_frame){frame->process, (uint32_t)sites->frames.count, frame->as.frame, {0}};
    for (size_t i = 0; i < TRACE_TEXTS; i++) {
        raw->text[i] = must_strdup(frame->text[i]);
        sites->text_bytes += strlen(frame->text[i]);
    }
}

static int by_site(const void *left, const void *right)
{
    const struct raw_frame *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    if (a->frame.site != b->frame.site)
        return a->frame.site < b->frame.site ? -1 : 1;
    return a->sequence < b->sequence ? -1 : 1;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_cuda(const struct source_frame *frame)
{
    static const char *const modules[] = {"libcuda.so", "libcudart.so", "libcupti.so",
                                          "libumscope-inject"};
    for (size_t i = 0; i < LENGTH_OF(modules); i++)
        if (text_starts_with(base_name(frame->module), modules[i]))
            return true;
    return text_starts_with(frame->function, "cudaMalloc") ||
           text_equal(base_name(frame->file), "cuda_runtime.h");
}

static bool is_library(const struct source_frame *frame)
{
    static const char *const folders[] = {"/include/c++/", "/usr/include/",   "/usr/lib/gcc/",
                                          "/thrust/",      "/site-packages/", "/dist-packages/"};
    for (size_t i = 0; i < LENGTH_OF(folders); i++)
        if (strstr(frame->file, folders[i]))
            return true;
    return false;
}

/* A static CUDA runtime's inner frames are nameless, but lie within a frame that is not. */
static size_t first_of_the_program(const struct source_frames *frames)
{
    size_t outside_cuda = 0;
    for (size_t i = 0; i + 1 < frames->count; i++)
        if (is_cuda(&frames->items[i]))
            outside_cuda = i + 1;
    for (size_t i = outside_cuda; i < frames->count; i++)
        if (!is_library(&frames->items[i]))
            return i;
    return outside_cuda;
}

static const char *relative_to(const char *directory, const char *path)
{
    size_t length = directory ? strlen(directory) : 0;
    return length > 1 && strncmp(path, directory, length) == 0 && path[length] == '/'
               ? path + length + 1
               : path;
}

static void write_site(struct trace_writer *writer, const struct raw_frame *site,
                       const struct source_frames *frames, const char *directory)
{
    size_t first = first_of_the_program(frames);
    for (size_t i = first; i < SMALLER(frames->count, first + FRAMES_WRITTEN); i++) {
        const struct source_frame *frame = &frames->items[i];
        trace_write(writer, &(struct trace_record){
                                .type = TRACE_FRAME,
                                .process = site->process,
                                .as.frame = {site->frame.site, frame->offset, frame->line, 0},
                                .text = {frame->function, relative_to(directory, frame->file),
                                         base_name(frame->module)}});
        if (text_equal(frame->function, "main"))
            break;
    }
}

void call_sites_finish(struct call_sites *sites, struct trace_writer *writer)
{
    struct raw_frame *raw = sites->frames.items;
    size_t count = sites->frames.count;
    if (count > 0)
        qsort(raw, count, sizeof *raw, by_site);
    char *directory = getcwd(NULL, 0);
    struct symbols *symbols = symbols_new();
    struct source_frames frames = {0};
    for (size_t i = 0; i < count; i++) {
        struct source_frame frame = {raw[i].text[0], raw[i].text[1], raw[i].text[2],
                                     raw[i].frame.offset, raw[i].frame.line};
        if (*frame.function || is_cuda(&frame))
            *LIST_APPEND(frames) = frame;
        else
            symbols_expand(symbols, frame, &frames);
        if (i + 1 == count || raw[i + 1].process != raw[i].process ||
            raw[i + 1].frame.site != raw[i].frame.site) {
            write_site(writer, &raw[i], &frames, directory);
            frames.count = 0;
        }
    }
    for (size_t i = 0; i < count * TRACE_TEXTS; i++)
        free(raw[i / TRACE_TEXTS].text[i % TRACE_TEXTS]);
    free(frames.items);
    symbols_free(symbols);
    free(directory);
    free(raw);
    *sites = (struct call_sites){0};
}
