#include "common/base/limits.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"

/* Version 1 says "no limit" with a number near 2^63, and version 2 with "max". */
#define NO_LIMIT (UINT64_C(1) << 62)

struct cgroup_files {
    const char *controller; /* in /proc/self/cgroup and /sys/fs/cgroup; empty in version 2 */
    const char *memory_limit, *memory_use, *spare_cache, *cpu_quota, *cpu_period;
};

static const struct cgroup_files hierarchies[] = {
    {"", "memory.max", "memory.current", "\ninactive_file ", "cpu.max", NULL},
    {"memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "\ntotal_inactive_file ", NULL,
     NULL},
    {"cpu", .cpu_quota = "cpu.cfs_quota_us", .cpu_period = "cpu.cfs_period_us"},
};

static int open_in(const char *directory, const char *name)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* The number that starts the file, or that follows `after` in it. */
static uint64_t number_of(int file, const char *after, uint64_t otherwise)
{
    char text[8 * KIB];
    ssize_t size = pread(file, text, sizeof text - 1, 0);
    text[LARGER(size, 0)] = '\0';
    const char *at = strstr(text, after);
    at = at ? at + strlen(after) : "";
    at += strspn(at, " ");
    return *at >= '0' && *at <= '9' ? strtoull(at, NULL, 10) : otherwise;
}

static uint64_t number_in(const char *directory, const char *name, const char *after,
                          uint64_t otherwise)
{
    int file = open_in(directory, name);
    if (file < 0)
        return otherwise;
    uint64_t number = number_of(file, after, otherwise);
    close(file);
    return number;
}

static void read_group(struct limits *limits, const struct cgroup_files *files,
                       const char *directory)
{
    if (files->memory_limit && limits->memory_limit_count < MOST_MEMORY_LIMITS &&
        number_in(directory, files->memory_limit, "", NO_LIMIT) < NO_LIMIT)
        limits->memory_limits[limits->memory_limit_count++] = (struct memory_limit){
            open_in(directory, files->memory_limit), open_in(directory, files->memory_use),
            open_in(directory, "memory.stat"), files->spare_cache};
    uint64_t quota = files->cpu_quota ? number_in(directory, files->cpu_quota, "", 0) : 0;
    uint64_t period = !quota              ? 0
                      : files->cpu_period ? number_in(directory, files->cpu_period, "", 0)
                                          : number_in(directory, files->cpu_quota, " ", 0);
    if (period > 0)
        limits->cpus = (unsigned)SMALLER(limits->cpus, quota / period / limits->ranks);
}

/* Each line is ID:CONTROLLER,CONTROLLER:PATH. Returns the path, which a newline ends, or NULL. */
static const char *path_in(const char *groups, const char *controller)
{
    size_t wanted = strlen(controller);
    for (const char *line = groups; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        const char *name = line + strcspn(line, ":\n");
        for (const char *path = name + (*name == ':' ? 1 + strcspn(name + 1, ":\n") : 0);
             *path == ':' && name < path; name += 1 + strcspn(name + 1, ",:"))
            if (strcspn(name + 1, ",:") == wanted && strncmp(name + 1, controller, wanted) == 0)
                return path + 1;
    }
    return NULL;
}

/* A limit may be on any group above the process's own. In a container only the top may exist. */
static void read_hierarchy(struct limits *limits, const char *root, const char *groups,
                           const struct cgroup_files *files)
{
    char directory[512];
    const char *path = path_in(groups, files->controller);
    if (!path)
        return;
    int top = snprintf(directory, sizeof directory, "%s/sys/fs/cgroup/%s", root, files->controller);
    if ((size_t)top >= sizeof directory)
        return;
    snprintf(directory + top, sizeof directory - (size_t)top, "%.*s", (int)strcspn(path, "\n"),
             path);
    for (char *slash = directory; slash; slash = strrchr(directory + top, '/')) {
        if (slash != directory)
            *slash = '\0';
        read_group(limits, files, directory);
    }
}

static unsigned ranks_on_host(void)
{
    /* torchrun, Open MPI, MVAPICH, MPICH and Slurm, whose value may go on as in "4(x2),3". */
    static const char *const variables[] = {"LOCAL_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE",
                                            "MV2_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                            "SLURM_STEP_TASKS_PER_NODE"};
    for (size_t i = 0; i < LENGTH_OF(variables); i++) {
        const char *text = getenv(variables[i]);
        long ranks = text ? strtol(text, NULL, 10) : 0;
        if (ranks > 0)
            return (unsigned)SMALLER(ranks, UINT16_MAX);
    }
    return 1;
}

void limits_read(struct limits *limits, const char *root, unsigned allowed_cpus,
                 unsigned online_cpus)
{
    char path[1024];
    struct error ignored;
    *limits = (struct limits){.ranks = ranks_on_host()};
    /* A rank that is bound to its own CPUs has no more than its share already. */
    limits->cpus = SMALLER(allowed_cpus, online_cpus / limits->ranks);
    snprintf(path, sizeof path, "%s/proc/self/cgroup", root);
    char *groups = file_read(path, 64 * KIB, NULL, &ignored);
    for (size_t i = 0; groups && i < LENGTH_OF(hierarchies); i++)
        read_hierarchy(limits, root, groups, &hierarchies[i]);
    free(groups);
    limits->cpus = LARGER(limits->cpus, 1);
}

uint64_t limits_memory_room(const struct limits *limits, uint64_t host_free)
{
    uint64_t room = host_free;
    for (const struct memory_limit *limit = limits->memory_limits;
         limit < limits->memory_limits + limits->memory_limit_count; limit++) {
        uint64_t most = number_of(limit->most, "", NO_LIMIT);
        uint64_t used = number_of(limit->used, "", most);
        /* Files that the job read long ago count as used, but give way. */
        used -= SMALLER(number_of(limit->statistics, limit->spare_cache, 0), used);
        room = SMALLER(room, most - SMALLER(used, most));
    }
    return room / limits->ranks;
}

uint64_t limits_memory_available(const struct limits *limits)
{
    /* Where that cannot be read, only unused memory is sure to be there. */
    uint64_t unused_kib = (uint64_t)sysconf(_SC_AVPHYS_PAGES) * (uint64_t)getpagesize() / KIB;
    return limits_memory_room(limits,
                              number_in("/proc", "meminfo", "MemAvailable:", unused_kib) * KIB);
}
