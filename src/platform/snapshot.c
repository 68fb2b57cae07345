#include "platform/snapshot.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "platform/sysroot.h"
#include "store/document.h"

#define MANIFEST_PATH "/umscope-snapshot.json"
#define MANIFEST_LIMIT MIB
#define GPU_LIMIT 1024

static const struct document_format snapshot_format = {"umscope-snapshot", 1};

static bool check_manifest(const json_t *manifest, struct error *error)
{
    if (json_array_size(get(manifest, "inspection.cuda.devices")) > GPU_LIMIT)
        return error_set(error, "holds more than the limit of %d GPUs", GPU_LIMIT);
    return document_check(manifest, &snapshot_format, error);
}

static bool load_manifest(struct evidence *evidence, const char *directory, struct error *error)
{
    size_t size;
    char *text = sysroot_read(directory, MANIFEST_PATH, MANIFEST_LIMIT, &size, error);
    if (!text)
        return errno == ENOENT;
    json_t *manifest = document_parse(text, size, error);
    free(text);
    bool readable = manifest && check_manifest(manifest, error);
    if (readable && json_is_object(get(manifest, "inspection")))
        evidence->inspection = json_incref(get(manifest, "inspection"));
    if (readable)
        json_object_update(evidence->unreadable, get(manifest, "unreadable"));
    json_decref(manifest);
    return readable || error_prefix(error, "%s" MANIFEST_PATH, directory);
}

bool snapshot_load(struct evidence *evidence, const char *directory, struct error *error)
{
    DIR *opened = opendir(directory);
    if (!opened)
        return error_errno(error, "%s", directory);
    closedir(opened);
    if (!load_manifest(evidence, directory, error) || !evidence_gather(evidence, directory, error))
        return false;
    return evidence->inspection || json_object_size(evidence->files) > 0 ||
           error_set(error, "%s holds none of a machine's files, such as %s or %s", directory,
                     &KERNEL_RELEASE_PATH[1], &DRIVER_VERSION_PATH[1]);
}

/* NULL at the end. */
static const char *next_name(DIR *directory)
{
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            return entry->d_name;
    return NULL;
}

static bool is_new_or_empty(const char *directory)
{
    DIR *opened = opendir(directory);
    if (!opened)
        return errno == ENOENT;
    bool empty = !next_name(opened);
    closedir(opened);
    errno = ENOTEMPTY;
    return empty;
}

/*
 * A private directory to write in first, or NULL. It is inside `directory` if that exists, since
 * that may be a mount point or the current directory, which a rename cannot or must not replace.
 */
static char *make_staging(const char *directory, struct error *error)
{
    char *copy = must_strdup(directory);
    char *staging =
        must_format("%s/.umscope-XXXXXX", access(directory, F_OK) == 0 ? directory : dirname(copy));
    free(copy);
    if (is_new_or_empty(directory) && mkdtemp(staging))
        return staging;
    error_format_errno(error, "cannot save a snapshot in %s", directory);
    free(staging);
    return NULL;
}

bool snapshot_check(const char *directory, struct error *error)
{
    char *staging = make_staging(directory, error);
    if (!staging)
        return false;
    rmdir(staging);
    free(staging);
    return true;
}

static bool make_parents(char *path, size_t existing)
{
    for (char *slash = path + existing; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        bool made = mkdir(path, 0777) == 0 || errno == EEXIST;
        *slash = '/';
        if (!made)
            return false;
    }
    return true;
}

static bool write_file(const char *staging, const char *path, const char *text)
{
    char *name = must_format("%s%s", staging, path);
    const char *mode = fnmatch("*/config.gz", path, 0) == 0 ? "wxe" : "wxeT"; /* T: not packed */
    gzFile file = make_parents(name, strlen(staging)) ? gzopen(name, mode) : NULL;
    free(name);
    if (!file)
        return false;
    bool written = !*text || (gzputs(file, text) >= 0 && gzputc(file, '\n') >= 0);
    return gzclose(file) == Z_OK && written;
}

static bool write_all(const struct evidence *evidence, const char *staging, struct error *error)
{
    const char *path;
    json_t *text;
    json_object_foreach (evidence->files, path, text)
        if (!write_file(staging, path, json_string_value(text)))
            return error_errno(error, "%s", path + 1);
    json_t *manifest = document_new(&snapshot_format);
    put(manifest, "inspection",
        evidence->inspection ? json_incref(evidence->inspection) : json_null());
    put(manifest, "unreadable", json_incref(evidence->unreadable));
    char *name = must_format("%s" MANIFEST_PATH, staging);
    bool saved = document_save(manifest, name, error);
    free(name);
    json_decref(manifest);
    return saved;
}

static bool move_entries(const char *staging, const char *directory)
{
    DIR *opened = opendir(staging);
    if (!opened)
        return false;
    bool moved = true;
    for (const char *name; moved && (name = next_name(opened)); rewinddir(opened)) {
        char *path = must_format("%s/%s", directory, name);
        moved = renameat(dirfd(opened), name, AT_FDCWD, path) == 0;
        free(path);
    }
    closedir(opened);
    return moved && rmdir(staging) == 0;
}

static bool move_into_place(const char *staging, const char *directory, struct error *error)
{
    mode_t mask = umask(0);
    umask(mask);
    (void)chmod(staging, 0777 & ~mask);
    bool moved = access(directory, F_OK) == 0 ? move_entries(staging, directory)
                                              : rename(staging, directory) == 0;
    return moved || error_set(error, "%s", strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

bool snapshot_save(const struct evidence *evidence, const char *directory, struct error *error)
{
    char *staging = make_staging(directory, error);
    if (!staging)
        return false;
    bool saved = write_all(evidence, staging, error) && move_into_place(staging, directory, error);
    if (!saved)
        nftw(staging, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(staging);
    return saved || error_prefix(error, "cannot save a snapshot in %s", directory);
}
