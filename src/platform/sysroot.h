/*
 * Reading a machine's files under `root`: "" for this machine, or the directory that holds a copy.
 * In a copy, symbolic links resolve as they would have on the machine, and so never lead out of it.
 */
#ifndef UMSCOPE_PLATFORM_SYSROOT_H
#define UMSCOPE_PLATFORM_SYSROOT_H

#include "base/error.h"
#include "store/json.h"

#define SYSROOT_ENTRY_LIMIT 4096

bool sysroot_has(const char *root, const char *path);

/* As file_read. Anything but a regular file counts as missing (ENOENT), so that nothing blocks. */
char *sysroot_read(const char *root, const char *path, size_t limit, size_t *size,
                   struct error *error);

/* The sorted names in a directory, none if it cannot be read. NULL past the limit. */
json_t *sysroot_list(const char *root, const char *path, struct error *error);

#endif
