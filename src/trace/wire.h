/*
 * Between umscope and the library that it injects. Each process connects to an abstract Unix
 * socket, reads its orders, and from then on sends trace records. In those, names are still
 * mangled, and a frame with no function holds its module's path, for umscope to look up.
 */
#ifndef UMSCOPE_TRACE_WIRE_H
#define UMSCOPE_TRACE_WIRE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <unistd.h>

#define WIRE_VARIABLE "UMSCOPE_TRACE_SOCKET"
#define WIRE_VERSION 1
#define WIRE_RULE_LIMIT 100000
/* In place of a kernel's name: the launch of any graph. */
#define WIRE_ANY_GRAPH 0

/* The rules follow it, in order of kernel. */
struct wire_orders {
    uint32_t version;
    uint32_t level;  /* enum level */
    uint32_t source; /* enum source */
    uint32_t time_kernels;
    uint32_t policy; /* enum policy */
    uint32_t rule_count;
};

/* Before this kernel is launched, apply the policy to this allocation. */
struct wire_rule {
    uint64_t kernel; /* trace_name_id */
    uint64_t bytes;  /* it is left alone if it has another size in this run */
    uint32_t ordinal;
    uint32_t process;
};

/* An abstract socket has no permissions, so each end checks who is at the other. */
static inline bool wire_peer_is_trusted(int socket)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

#endif
