#include "collect/uvm_tracker.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "collect/uvm_layout.h"

#define TOOLS_NODE "/dev/nvidia-uvm-tools"
#define UVM_NODE "/dev/nvidia-uvm"

enum request {
    ENABLE_EVENTS = 58,
    DISABLE_EVENTS = 59,
    ENABLE_COUNTERS = 60,
    FLUSH_EVENTS = 67,
};

static const unsigned counter_slots[COUNTER_END] = {
    [COUNT_H2D_BYTES] = 0, [COUNT_D2H_BYTES] = 1, [COUNT_CPU_FAULTS] = 2, [COUNT_GPU_FAULTS] = 9};

struct init_request {
    uint64_t queue, queue_capacity, control;
    uint8_t processor_uuid[16];
    uint32_t all_processors;
    uint32_t uvm_descriptor;
    uint32_t tail[4];
};

struct uvm_tracker {
    int tools;
    int address_space; /* our copy of libcuda's descriptor, which libcuda may close first */
    const struct uvm_layout *layout;
    unsigned char *shared; /* one page of control or counters, then the entries */
    size_t page_size, shared_size;
};

static const struct uvm_layout *loaded_layout(struct error *error)
{
    char *version = file_read("/sys/module/nvidia_uvm/version", 256, NULL, error);
    if (!version) {
        error_format_prefix(error, "the version of nvidia_uvm is not known");
        return NULL;
    }
    const struct uvm_layout *layout = uvm_layout_for(version, error);
    free(version);
    return layout;
}

static bool map_shared(struct uvm_tracker *tracker, uint32_t capacity, struct error *error)
{
    tracker->page_size = (size_t)sysconf(_SC_PAGESIZE);
    tracker->shared_size = tracker->page_size + capacity * tracker->layout->entry_size;
    void *memory = mmap(NULL, tracker->shared_size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return error_errno(error, "cannot allocate the event queue");
    tracker->shared = memory;
    /* The driver pins these pages; copy-on-write after a fork must not part us from them. */
    madvise(memory, tracker->shared_size, MADV_DONTFORK);
    return true;
}

static bool attach_to(struct uvm_tracker *tracker, int descriptor, uint32_t capacity,
                      struct error *error)
{
    const struct uvm_layout *layout = tracker->layout;
    struct init_request request = {
        .queue = capacity ? (uintptr_t)(tracker->shared + tracker->page_size) : 0,
        .queue_capacity = capacity,
        .control = (uintptr_t)tracker->shared,
        .all_processors = 1,
        .uvm_descriptor = (uint32_t)descriptor,
    };
    if (layout->version_word >= 0)
        request.tail[layout->version_word] = 1;
    if (ioctl(tracker->tools, layout->init_request, &request) != 0)
        return error_errno(error, TOOLS_NODE " refused a tracker");
    if (request.tail[layout->status_word] != 0)
        return error_set(error, TOOLS_NODE " refused a tracker (status 0x%x)",
                         request.tail[layout->status_word]);
    tracker->address_space = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    return tracker->address_space >= 0 || error_errno(error, "cannot keep " UVM_NODE " open");
}

/* libcuda opens the node more than once; the driver takes only the one with the address space. */
static bool attach(struct uvm_tracker *tracker, uint32_t capacity, struct error *error)
{
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return error_errno(error, "/proc/self/fd");
    error_format(error, "CUDA has not opened " UVM_NODE " in this process");
    bool attached = false;
    for (const struct dirent *entry; !attached && (entry = readdir(descriptors));) {
        char target[sizeof UVM_NODE + 1] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) > 0 &&
            strcmp(target, UVM_NODE) == 0)
            attached = attach_to(tracker, (int)strtol(entry->d_name, NULL, 10), capacity, error);
    }
    closedir(descriptors);
    return attached;
}

static struct uvm_tracker *track(uint32_t capacity, struct error *error)
{
    struct uvm_tracker *tracker = malloc(sizeof *tracker);
    if (!tracker) {
        error_format(error, "out of memory");
        return NULL;
    }
    *tracker =
        (struct uvm_tracker){.tools = open(TOOLS_NODE, O_RDWR | O_CLOEXEC), .address_space = -1};
    if (tracker->tools < 0)
        error_format_errno(error, "cannot open " TOOLS_NODE);
    else if ((tracker->layout = loaded_layout(error)) && map_shared(tracker, capacity, error) &&
             attach(tracker, capacity, error))
        return tracker;
    uvm_tracker_close(tracker);
    return NULL;
}

static bool subscribe(struct uvm_tracker *tracker, enum request code, uint64_t mask,
                      struct error *error)
{
    struct {
        uint64_t mask;
        uint32_t status, padding;
    } request = {.mask = mask};
    if (ioctl(tracker->tools, code, &request) != 0)
        return error_errno(error, TOOLS_NODE " refused request %d", (int)code);
    return request.status == 0 || error_set(error, TOOLS_NODE " refused request %d (status 0x%x)",
                                            (int)code, request.status);
}

struct uvm_tracker *uvm_track_counters(struct error *error)
{
    uint64_t mask = 0;
    for (int id = 0; id < COUNTER_END; id++)
        mask |= UINT64_C(1) << counter_slots[id];
    struct uvm_tracker *tracker = track(0, error);
    if (tracker && subscribe(tracker, ENABLE_COUNTERS, mask, error))
        return tracker;
    uvm_tracker_close(tracker);
    return NULL;
}

void uvm_read_counters(const struct uvm_tracker *tracker, int64_t counters[COUNTER_END])
{
    _Atomic int64_t *slots = (void *)tracker->shared;
    for (int id = 0; id < COUNTER_END; id++)
        counters[id] = atomic_load(&slots[counter_slots[id]]);
}

struct uvm_tracker *uvm_track_events(uint32_t capacity, struct uvm_ring *ring, struct error *error)
{
    struct uvm_tracker *tracker = track(capacity, error);
    if (tracker)
        *ring = (struct uvm_ring){(void *)tracker->shared, tracker->shared + tracker->page_size,
                                  tracker->layout->entry_size, capacity};
    return tracker;
}

bool uvm_set_entry_types(struct uvm_tracker *tracker, uint64_t types, bool enabled,
                         struct error *error)
{
    return subscribe(tracker, enabled ? ENABLE_EVENTS : DISABLE_EVENTS, types, error);
}

void uvm_flush(struct uvm_tracker *tracker)
{
    /* Should it fail, events arrive late, and the check against the counters says so. */
    uint32_t status;
    ioctl(tracker->address_space, FLUSH_EVENTS, &status);
}

void uvm_tracker_close(struct uvm_tracker *tracker)
{
    if (!tracker)
        return;
    if (tracker->tools >= 0)
        close(tracker->tools);
    if (tracker->address_space >= 0)
        close(tracker->address_space);
    if (tracker->shared)
        munmap(tracker->shared, tracker->shared_size);
    free(tracker);
}
