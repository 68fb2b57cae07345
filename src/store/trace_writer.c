#include "store/trace_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"

struct trace_writer {
    int descriptor;
    int failure; /* the first errno */
    size_t used;
    char buffer[TRACE_ENCODED_LIMIT];
};

struct trace_writer *trace_writer_new(int descriptor)
{
    struct trace_writer *writer = must_calloc(1, sizeof *writer);
    struct trace_file_header header = {.version = TRACE_VERSION};
    memcpy(header.magic, TRACE_MAGIC, sizeof header.magic);
    memcpy(writer->buffer, &header, sizeof header);
    writer->used = sizeof header;
    writer->descriptor = descriptor;
    return writer;
}

bool trace_writer_flush(struct trace_writer *writer)
{
    if (!writer->failure && !file_write_all(writer->descriptor, writer->buffer, writer->used))
        writer->failure = errno;
    writer->used = 0;
    errno = writer->failure;
    return !writer->failure;
}

static void add(struct trace_writer *writer, const struct trace_record *record)
{
    size_t size = trace_encoded_size(record);
    if (writer->used + size > sizeof writer->buffer)
        trace_writer_flush(writer);
    trace_encode(record, writer->buffer + writer->used);
    writer->used += size;
}

void trace_write(struct trace_writer *writer, const struct trace_record *record)
{
    if (record->type != TRACE_EVENTS) {
        add(writer, record);
        return;
    }
    struct trace_record part = {.type = TRACE_EVENTS, .process = record->process};
    for (size_t done = 0; done < record->as.events.count; done += part.as.events.count) {
        part.as.events.items = record->as.events.items + done;
        part.as.events.count = SMALLER(record->as.events.count - done, TRACE_EVENTS_PER_RECORD);
        add(writer, &part);
    }
}

bool trace_writer_close(struct trace_writer *writer)
{
    bool written = trace_writer_flush(writer);
    int failure = writer->failure;
    free(writer);
    errno = failure;
    return written;
}
