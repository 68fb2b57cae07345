#include "inject/sites.h"

#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>

#include "inject/channel.h"
#include "inject/python_stack.h"

#define DEEPEST_STACK 32
#define SITE_SLOTS (1U << 15)
#define LONGEST_PROBE 64
/* Keeps the ids of stacks apart from those of instructions, which are user-space addresses. */
#define STACK_BIT (UINT64_C(1) << 63)

/* False too when the table is full: the site then goes without a name. */
static bool is_new(uint64_t id)
{
    static _Atomic uint64_t seen[SITE_SLOTS];
    uint64_t first = trace_hash(TRACE_HASH_START, &id, sizeof id);
    for (unsigned step = 0; step < LONGEST_PROBE; step++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&seen[(first + step) % SITE_SLOTS], &found, id))
            return true;
        if (found == id)
            break;
    }
    return false;
}

struct module_search {
    uint64_t address, offset;
    char path[PATH_MAX];
};

static int find_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct module_search *search = context;
    uint64_t offset = search->address - module->dlpi_addr;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || offset - segment->p_vaddr >= segment->p_memsz)
            continue;
        search->offset = offset;
        if (*module->dlpi_name)
            snprintf(search->path, sizeof search->path, "%s", module->dlpi_name);
        else if (readlink("/proc/self/exe", search->path, sizeof search->path - 1) < 0)
            search->path[0] = '\0';
        return 1;
    }
    return 0;
}

/* Not dladdr: it waits for a thread in dlopen, whose constructors may be waiting for us. */
static void send_frame(uint64_t site, uint64_t address)
{
    struct module_search search = {.address = address, .offset = address};
    dl_iterate_phdr(find_module, &search);
    channel_send(&(struct trace_record){.type = TRACE_FRAME,
                                        .as.frame = {.site = site, .offset = search.offset},
                                        .text = {NULL, NULL, search.path}});
}

void sites_send_instruction(uint64_t pc)
{
    if (pc != 0 && is_new(pc))
        send_frame(pc, pc);
}

static uint64_t send_python_stack(char *dump)
{
    uint64_t site = trace_name_id(dump) | STACK_BIT;
    if (!is_new(site))
        return site;
    struct python_frame frame;
    for (int depth = 0; depth < DEEPEST_STACK && python_stack_next(&dump, &frame); depth++)
        channel_send(&(struct trace_record){.type = TRACE_FRAME,
                                            .as.frame = {.site = site, .line = frame.line},
                                            .text = {frame.function, frame.file, "python"}});
    return site;
}

uint64_t sites_send_stack(void)
{
    char dump[8 * KIB];
    if (python_stack_dump(dump, sizeof dump))
        return send_python_stack(dump);
    void *returns[DEEPEST_STACK];
    size_t depth = (size_t)backtrace(returns, DEEPEST_STACK);
    uint64_t site = trace_hash(TRACE_HASH_START, returns, depth * sizeof *returns) | STACK_BIT;
    if (is_new(site))
        for (size_t i = 0; i < depth; i++)
            send_frame(site, (uintptr_t)returns[i] - 1); /* within the call, not after it */
    return site;
}
