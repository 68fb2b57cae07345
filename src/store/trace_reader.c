#include "store/trace_reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

#define READ_AHEAD (64 * KIB)

struct trace_reader {
    int descriptor;
    off_t size;     /* when it was opened, so that every pass over a growing file sees the same */
    off_t position; /* of the next record */
    off_t buffered_from;
    size_t buffered;
    struct error damage;
    char *buffer;
};

static bool read_file_header(int descriptor, struct trace_file_header *header)
{
    return pread(descriptor, header, sizeof *header, 0) == sizeof *header &&
           memcmp(header->magic, TRACE_MAGIC, sizeof header->magic) == 0;
}

bool trace_is_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct trace_file_header header;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_trace = read_file_header(descriptor, &header);
    close(descriptor);
    return is_trace;
}

static bool check_file(int descriptor, const char *path, off_t *size, struct error *error)
{
    struct stat status;
    struct trace_file_header header;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return error_errno(error, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s is not a regular file, which a trace must be", path);
    if (!read_file_header(descriptor, &header) || header.version == 0)
        return error_set(error, "%s is not an umscope trace", path);
    if (header.version > TRACE_VERSION)
        return error_set(error,
                         "%s: trace version %" PRIu32
                         " is newer than this umscope reads (version %d); upgrade umscope",
                         path, header.version, TRACE_VERSION);
    *size = status.st_size;
    return true;
}

struct trace_reader *trace_reader_open(const char *path, struct error *error)
{
    off_t size;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (!check_file(descriptor, path, &size, error)) {
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    struct trace_reader *reader = must_calloc(1, sizeof *reader);
    reader->descriptor = descriptor;
    reader->size = size;
    reader->buffer = must_calloc(SMALLER((uint64_t)size, TRACE_RECORD_LIMIT) + READ_AHEAD, 1);
    trace_reader_rewind(reader);
    return reader;
}

/* The `size` bytes at the reader's position, or NULL. */
static const void *view(struct trace_reader *reader, size_t size)
{
    off_t skipped = reader->position - reader->buffered_from;
    if (skipped >= 0 && (size_t)skipped + size <= reader->buffered)
        return reader->buffer + skipped;
    ssize_t got = pread(reader->descriptor, reader->buffer, size + READ_AHEAD, reader->position);
    reader->buffered_from = reader->position;
    reader->buffered = (size_t)LARGER(got, 0);
    if (reader->buffered >= size)
        return reader->buffer;
    if (got < 0)
        error_format_errno(&reader->damage, "the file could not be read to its end");
    else
        error_format(&reader->damage, "the file shrank while it was being read");
    return NULL;
}

static bool has_left(struct trace_reader *reader, size_t size)
{
    return (off_t)size <= reader->size - reader->position ||
           error_set(&reader->damage, "the file ends within a record");
}

bool trace_read(struct trace_reader *reader, uint32_t types, struct trace_record *record)
{
    while (reader->position < reader->size) {
        const struct trace_record_header *header;
        if (!has_left(reader, sizeof *header) || !(header = view(reader, sizeof *header)))
            return false;
        size_t size = trace_record_size(header);
        if (size == 0)
            return error_set(&reader->damage, "the file is damaged from byte %jd on",
                             (intmax_t)reader->position);
        if (!has_left(reader, size))
            return false;
        bool wanted = header->type < TRACE_TYPE_END && (types & TRACE_TYPE_BIT(header->type));
        if (wanted && !(header = view(reader, size)))
            return false;
        reader->position += (off_t)size;
        if (wanted && trace_record_size(header) == size && trace_decode(header, record))
            return true;
    }
    return false;
}

const char *trace_reader_damage(const struct trace_reader *reader)
{
    return *reader->damage.message ? reader->damage.message : NULL;
}

void trace_reader_rewind(struct trace_reader *reader)
{
    reader->position = sizeof(struct trace_file_header);
    reader->damage.message[0] = '\0';
}

void trace_reader_close(struct trace_reader *reader)
{
    close(reader->descriptor);
    free(reader->buffer);
    free(reader);
}
