/* Reading a trace file record by record, in constant memory. */
#ifndef UMSCOPE_STORE_TRACE_READER_H
#define UMSCOPE_STORE_TRACE_READER_H

#include "base/error.h"
#include "store/trace.h"

#define TRACE_EVERY_TYPE UINT32_MAX
#define TRACE_TYPE_BIT(type) (UINT32_C(1) << (type))

struct trace_reader;

/* Whether `path` is a regular file that starts as a trace does, of whatever version. */
bool trace_is_file(const char *path);

/* Refuses what is no trace, and a newer version, by name. NULL on failure. */
struct trace_reader *trace_reader_open(const char *path, struct error *error);
/*
 * The next record among `types`, which holds until the next call. False at the end of the file, and
 * where it is cut off or damaged. Types that this build does not know are skipped.
 */
bool trace_read(struct trace_reader *reader, uint32_t types, struct trace_record *record);
/* After trace_read gave false: why it stopped before the end of the file, or NULL. */
const char *trace_reader_damage(const struct trace_reader *reader);
void trace_reader_rewind(struct trace_reader *reader);
void trace_reader_close(struct trace_reader *reader);

#endif
