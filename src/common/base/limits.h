/* What the job was given: by its cgroups, its affinity, and the ranks that share its host. */
#ifndef UMSCOPE_COMMON_BASE_LIMITS_H
#define UMSCOPE_COMMON_BASE_LIMITS_H

#include <stdint.h>

#define MOST_MEMORY_LIMITS 4

struct limits {
    unsigned ranks; /* of the job on this host; at least 1 */
    unsigned cpus;  /* this rank's share; at least 1 */
    unsigned memory_limit_count;
    /*
     * The files stay open for good. If a thread of ours closed one, the program might just have
     * closed all descriptors, and been given that number for a file of its own.
     */
    struct memory_limit {
        int most, used, statistics;
        const char *spare_cache; /* the line of the statistics */
    } memory_limits[MOST_MEMORY_LIMITS];
};

/* `root` is where /proc and /sys are: "" for this machine's. */
void limits_read(struct limits *limits, const char *root, unsigned allowed_cpus,
                 unsigned online_cpus);
/* This rank's share of what may still be taken, given so much free on the host. */
uint64_t limits_memory_room(const struct limits *limits, uint64_t host_free);
/* The same, of what Linux says that the host could give, its file cache included. */
uint64_t limits_memory_available(const struct limits *limits);

#endif
