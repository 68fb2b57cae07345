/* A CUDA program for the fake driver that does what its arguments say, one step for each. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#if HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

#include "base/macros.h"
#include "fake.h"

#define THREADS 4

static _Thread_local struct fake_buffer *buffers[8], *current;
static _Thread_local size_t buffer_count;

static void require(bool condition, const char *step)
{
    if (!condition) {
        fprintf(stderr, "%s failed\n", step);
        exit(99);
    }
}

static size_t number_in(const char *text)
{
    return strtoull(text, NULL, 10);
}

static void start(const char *unused)
{
    CUcontext context;
    require(cuInit(0) == CUDA_SUCCESS && cuDevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS,
            "start");
}

static void add_buffer(uint64_t address, uint64_t bytes)
{
    current = buffers[buffer_count++] = fake_buffer(address, bytes);
}

static void managed(const char *mebibytes)
{
    CUdeviceptr address;
    size_t bytes = number_in(mebibytes) * MIB;
    require(cuMemAllocManaged(&address, bytes, 1) == CUDA_SUCCESS, "managed"); /* the allocation */
    add_buffer(address, bytes);
}

static void device(const char *mebibytes)
{
    CUdeviceptr address;
    require(cuMemAlloc(&address, number_in(mebibytes) * MIB) == CUDA_SUCCESS, "device");
    add_buffer(address, number_in(mebibytes) * MIB);
}

/* "heap", "anonymous", or a file to map. */
static void system_memory(const char *kind)
{
    bool anonymous = strcmp(kind, "anonymous") == 0;
    void *memory = strcmp(kind, "heap") == 0
                       ? sbrk(MIB)
                       : mmap(NULL, MIB, PROT_READ, MAP_PRIVATE | (anonymous ? MAP_ANONYMOUS : 0),
                              anonymous ? -1 : open(kind, O_RDONLY), 0);
    require(memory != MAP_FAILED, "system");
    add_buffer((uintptr_t)memory, MIB);
}

static void use(const char *index)
{
    current = buffers[number_in(index)];
}

static void release(const char *unused)
{
    require(cuMemFree(current->address) == CUDA_SUCCESS, "free");
}

static void cpu_write(const char *unused)
{
    fake_cpu_write(current); /* the write */
    require(!current->on_gpu, "write");
}

static void launch(const char *name)
{
    static _Thread_local struct fake_kernel kernel;
    void *parameters[] = {current};
    kernel.name = name;
    require(cuLaunchKernel((CUfunction)&kernel, 1, 1, 1, 1, 1, 1, 0, NULL, parameters, NULL) ==
                CUDA_SUCCESS,
            "launch");
}

static void launch_many(const char *count)
{
    for (size_t i = 0; i < number_in(count); i++)
        launch("many");
}

static void capture(const char *name)
{
    fake_set_capturing(true);
    launch(name);
    fake_set_capturing(false);
}

static void launch_graph(const char *unused)
{
    require(cuGraphLaunch(NULL, NULL) == CUDA_SUCCESS, "graph");
}

static void *thread_work(void *unused)
{
    managed("2");
    launch("threaded");
    return NULL;
}

static void threads(const char *unused)
{
    pthread_t workers[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        require(pthread_create(&workers[i], NULL, thread_work, NULL) == 0, "threads");
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
}

static void fork_and_exit(const char *unused)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        exit(0);
    int status;
    require(waitpid(child, &status, 0) == child && status == 0, "fork");
}

/* As a daemon does; then sockets of its own take the same numbers, and must stay silent. */
static void reuse_descriptors(const char *unused)
{
    int ends[8][2];
    char byte;
    for (int descriptor = 3; descriptor < 64; descriptor++)
        close(descriptor);
    for (size_t i = 0; i < LENGTH_OF(ends); i++)
        require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends[i]) == 0, "socketpair");
    launch_many("10000");
    for (size_t i = 0; i < 2 * LENGTH_OF(ends); i++)
        require(read(ends[i / 2][i % 2], &byte, 1) < 0, "keeping its own sockets silent");
}

static void print(const char *text)
{
    puts(text);
    fflush(stdout);
}

static void print_calls(const char *unused)
{
    fake_print_calls();
}

static void wait_for_line(const char *unused)
{
    char line[64];
    if (fgets(line, sizeof line, stdin))
        fputs(line, stdout);
}

static void raise_signal(const char *number)
{
    raise((int)number_in(number));
}

static void exit_with(const char *status)
{
    exit((int)number_in(status));
}

#if HAVE_NVTX
static void push(const char *name)
{
    nvtxRangePushA(name);
}

static void pop(const char *unused)
{
    nvtxRangePop();
}

/* A start/end range in a domain, named by a registered string, around one launch. */
static void launch_in_domain(const char *name)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                   .message.registered = nvtxDomainRegisterStringA(domain, name)};
    nvtxRangeId_t id = nvtxDomainRangeStartEx(domain, &event);
    launch("in_domain");
    nvtxDomainRangeEnd(domain, id);
}
#endif

static const struct {
    const char *name;
    void (*take)(const char *argument);
} steps[] = {
    {"start", start},
    {"managed", managed},
    {"device", device},
    {"system", system_memory},
    {"use", use},
    {"free", release},
    {"write", cpu_write},
    {"launch", launch},
    {"many", launch_many},
    {"capture", capture},
    {"graph", launch_graph},
    {"threads", threads},
    {"fork", fork_and_exit},
    {"reuse", reuse_descriptors},
    {"print", print},
    {"calls", print_calls},
    {"read", wait_for_line},
    {"raise", raise_signal},
    {"exit", exit_with},
#if HAVE_NVTX
    {"push", push},
    {"pop", pop},
    {"domain", launch_in_domain},
#endif
};

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        size_t length = strcspn(argv[i], "="), at = 0;
        while (at < LENGTH_OF(steps) &&
               (strlen(steps[at].name) != length || strncmp(steps[at].name, argv[i], length) != 0))
            at++;
        require(at < LENGTH_OF(steps), argv[i]);
        steps[at].take(argv[i] + length + (argv[i][length] == '='));
    }
    return 0;
}
