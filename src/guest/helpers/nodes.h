/* NUMA nodes, for helper threads. Where all allowed CPUs are on one node, none is bound. */
#ifndef UMSCOPE_GUEST_HELPERS_NODES_H
#define UMSCOPE_GUEST_HELPERS_NODES_H

#include <stdint.h>

#define NO_NUMA_NODE (-1)

/* Before any helper takes a job, from a thread that may run wherever they may. */
void nodes_prepare(void);
int node_of_thread(void);
/* NO_NUMA_NODE if the page is not on the host, or Linux will not say. */
int node_of_page(uint64_t address);
/* Keeps the calling thread to those of the node's CPUs that it was allowed, if there are any. */
void node_bind_thread(int node);

#endif
