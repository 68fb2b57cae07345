#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

static bool is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* rename() would replace a read-only file, and refuse a directory only after the work is done. */
static bool may_replace(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT && *path && path[strlen(path) - 1] != '/';
    errno = EISDIR;
    return !S_ISDIR(status.st_mode) && access(path, W_OK) == 0;
}

static FILE *open_temporary(struct output *output)
{
    const char *slash = strrchr(output->path, '/');
    int directory_length = slash ? (int)(slash - output->path + 1) : 0;
    char *name = must_format("%.*s.umscope-XXXXXX", directory_length, output->path);
    int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor < 0) {
        free(name);
        return NULL;
    }
    output->temporary = name;
    FILE *stream = fdopen(descriptor, "w+");
    if (!stream)
        out_of_memory();
    return stream;
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    *output = (struct output){.path = realpath(path, NULL)};
    if (!output->path)
        output->path = must_strdup(path);
    if (is_stream(path))
        output->stream = fopen(path, "we");
    else if (may_replace(output->path))
        output->stream = open_temporary(output);
    if (output->stream)
        return true;
    error_format_errno(error, "cannot write %s", path);
    output_abandon(output);
    return false;
}

static mode_t final_mode(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return status.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool move_into_place(struct output *output)
{
    int descriptor = fileno(output->stream);
    /* Some file systems have no modes; that is no reason to lose the content. */
    (void)fchmod(descriptor, final_mode(output->path));
    if (fsync(descriptor) != 0 || rename(output->temporary, output->path) != 0)
        return false;
    free(output->temporary);
    output->temporary = NULL;
    return true;
}

bool output_commit(struct output *output, struct error *error)
{
    bool written = fflush(output->stream) == 0 && !ferror(output->stream) &&
                   (!output->temporary || move_into_place(output));
    if (!written)
        error_format_errno(error, "cannot write %s", output->path);
    output_abandon(output);
    return written;
}

void output_abandon(struct output *output)
{
    if (output->stream)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->path);
    *output = (struct output){0};
}

bool output_check(const char *path, struct error *error)
{
    if (is_stream(path))
        return access(path, W_OK) == 0 || error_errno(error, "cannot write %s", path);
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    output_abandon(&output);
    return true;
}
