#include "guest/helpers/nodes.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_NODES 64

static cpu_set_t allowed, cpus_of[MOST_NODES];
static atomic_bool several;

static bool node_has(int node, size_t cpu)
{
    char path[64];
    snprintf(path, sizeof path, "/sys/devices/system/node/node%d/cpu%zu", node, cpu);
    return access(path, F_OK) == 0;
}

int node_of_thread(void)
{
    unsigned node;
    return getcpu(NULL, &node) == 0 ? (int)node : NO_NUMA_NODE;
}

/* With no target, move_pages only asks. */
int node_of_page(uint64_t address)
{
    int node;
    return several && syscall(SYS_move_pages, 0, 1, &address, NULL, &node, 0) == 0 && node >= 0
               ? node
               : NO_NUMA_NODE;
}

static void find_cpus(void)
{
    for (int node = 0; node < MOST_NODES; node++) {
        char path[64];
        snprintf(path, sizeof path, "/sys/devices/system/node/node%d", node);
        bool exists = access(path, F_OK) == 0;
        for (size_t cpu = 0; exists && cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, &allowed) && node_has(node, cpu))
                CPU_SET(cpu, &cpus_of[node]);
    }
}

void nodes_prepare(void)
{
    int with_cpus = 0;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    find_cpus();
    for (int node = 0; node < MOST_NODES; node++)
        with_cpus += CPU_COUNT(&cpus_of[node]) > 0;
    several = with_cpus > 1;
}

void node_bind_thread(int node)
{
    static _Thread_local int bound = NO_NUMA_NODE;
    if (!several || node < 0 || node >= MOST_NODES || node == bound)
        return;
    bound = node;
    sched_setaffinity(0, sizeof allowed, CPU_COUNT(&cpus_of[node]) > 0 ? &cpus_of[node] : &allowed);
}
