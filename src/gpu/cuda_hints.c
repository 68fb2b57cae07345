/* Prefetch and advice, whose signatures differ between CUDA 12.0, 12.2 and 13.0. */
#include "gpu/cuda_check.h"

#define HAS_LOCATIONS (CUDART_VERSION >= 12020)

static const enum cudaMemoryAdvise advice_codes[] = {
    [ADVISE_READ_MOSTLY] = cudaMemAdviseSetReadMostly,
    [ADVISE_PREFERRED_LOCATION] = cudaMemAdviseSetPreferredLocation,
    [ADVISE_ACCESSED_BY] = cudaMemAdviseSetAccessedBy,
};

#if HAS_LOCATIONS
static struct cudaMemLocation location_of(struct place place)
{
    static const enum cudaMemLocationType types[] = {
        [PLACE_CPU] = cudaMemLocationTypeHost,
        [PLACE_GPU] = cudaMemLocationTypeDevice,
        [PLACE_HOST_NODE] = cudaMemLocationTypeHostNuma,
    };
    return (struct cudaMemLocation){.type = types[place.kind], .id = place.id};
}
#endif

bool gpu_knows_host_nodes(void)
{
    int driver_version = 0;
    CHECK(cudaDriverGetVersion(&driver_version));
    return HAS_LOCATIONS && driver_version >= 12020;
}

#if CUDART_VERSION >= 13000

void gpu_prefetch(const void *memory, size_t bytes, struct place to, struct gpu_stream *stream)
{
    CHECK(cudaMemPrefetchAsync(memory, bytes, location_of(to), 0, (cudaStream_t)stream));
}

void gpu_advise(const void *memory, size_t bytes, enum advice advice, struct place place)
{
    CHECK(cudaMemAdvise(memory, bytes, advice_codes[advice], location_of(place)));
}

#else

static int device_of(struct place place)
{
    if (place.kind == PLACE_HOST_NODE)
        gpu_fail("this call cannot name a host NUMA node in this version of CUDA");
    return place.kind == PLACE_CPU ? cudaCpuDeviceId : place.id;
}

void gpu_prefetch(const void *memory, size_t bytes, struct place to, struct gpu_stream *stream)
{
#if HAS_LOCATIONS
    if (to.kind == PLACE_HOST_NODE) {
        CHECK(cudaMemPrefetchAsync_v2(memory, bytes, location_of(to), 0, (cudaStream_t)stream));
        return;
    }
#endif
    CHECK(cudaMemPrefetchAsync(memory, bytes, device_of(to), (cudaStream_t)stream));
}

void gpu_advise(const void *memory, size_t bytes, enum advice advice, struct place place)
{
    CHECK(cudaMemAdvise(memory, bytes, advice_codes[advice], device_of(place)));
}

#endif
