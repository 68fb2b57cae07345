#include "worker/catalogue.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "gpu/buffer.h"

#define USUAL_REPETITIONS 5

/* Steps to the next case; start from a zeroed cursor. False after the last. */
struct cursor {
    size_t probe, variant;
    int next_allocator;
};

static bool next_case(struct cursor *at, struct probe_case *found)
{
    for (; all_probes[at->probe]; at->probe++, at->variant = 0) {
        const struct probe *probe = all_probes[at->probe];
        for (; probe->variants[at->variant].name; at->variant++, at->next_allocator = 0) {
            while (at->next_allocator < ALLOCATOR_END) {
                *found = (struct probe_case){probe, &probe->variants[at->variant],
                                             (enum allocator)at->next_allocator++};
                if (found->variant->allocators & ON(found->allocator))
                    return true;
            }
        }
    }
    return false;
}

static char *name_of(const struct probe_case *which)
{
    return must_format("%s/%s/%s", which->probe->name, allocator_name(which->allocator),
                       which->variant->name);
}

bool catalogue_find(const char *name, struct probe_case *found)
{
    bool equal = false;
    for (struct cursor at = {0}; !equal && next_case(&at, found);) {
        char *candidate = name_of(found);
        equal = text_equal(candidate, name);
        free(candidate);
    }
    return equal;
}

static json_t *baseline_of(const struct probe_case *which)
{
    const char *baseline =
        which->variant->baseline ? which->variant->baseline : which->probe->baseline;
    if (!baseline)
        return json_null();
    if (allocator_is_system(which->allocator) && text_starts_with(baseline, "managed/") &&
        strcmp(strchr(baseline, '/') + 1, which->variant->name) != 0) {
        struct probe_case own;
        json_t *name = json_textf("%s/%s%s", which->probe->name, allocator_name(which->allocator),
                                  strchr(baseline, '/'));
        if (catalogue_find(json_string_value(name), &own))
            return name;
        json_decref(name);
    }
    return json_textf("%s/%s", which->probe->name, baseline);
}

static json_t *suites_of(const struct probe_case *which)
{
    json_t *suites = json_pack("[s]", "full");
    bool system = allocator_is_system(which->allocator);
    for (const char *word = which->variant->suites ? which->variant->suites : ""; *word;
         word += *word == ' ') {
        size_t length = strcspn(word, " ");
        append(suites, json_stringn(word, length));
        word += length;
    }
    if (which->allocator != MANAGED)
        append(suites, json_string(system ? "hmm" : "explicit"));
    if (system || which->variant->needs & (NEEDS_SECOND_GPU | NEEDS_SECOND_NODE))
        append(suites, json_string("unverified"));
    return suites;
}

static json_t *requirements_of(const struct probe_case *which)
{
    unsigned needs = which->variant->needs;
    json_t *requirements = json_array();
    if (allocator_is_system(which->allocator))
        append(requirements, json_string("HMM or ATS"));
    else if (which->allocator == MANAGED)
        append(requirements,
               json_string(needs & NEEDS_PAGING ? "full managed memory" : "managed memory"));
    if (needs & NEEDS_SECOND_GPU)
        append(requirements, json_string("a second GPU"));
    if (needs & NEEDS_SECOND_NODE)
        append(requirements, json_string("a second NUMA node"));
    if (needs & NEEDS_NODE_PREFETCH)
        append(requirements, json_string("CUDA 12.2"));
    return requirements;
}

static json_t *parameters_of(const struct variant *variant)
{
    json_t *parameters = json_array();
    for (size_t i = 0; i < MOST_PARAMETERS && variant->parameters[i].name; i++) {
        const struct parameter *parameter = &variant->parameters[i];
        append(parameters, json_pack("{s:s, s:s, s:s, s:I, s:I}", "name", parameter->name, "unit",
                                     parameter->is_size ? "bytes" : "count", "values",
                                     parameter->values, "least", (json_int_t)parameter->least,
                                     "most", (json_int_t)parameter->most));
    }
    return parameters;
}

static json_t *describe(const struct probe_case *which)
{
    const struct probe *probe = which->probe;
    const struct variant *variant = which->variant;
    bool fixed = which->allocator == STACK || which->allocator == GLOBAL;
    const char *sizes = fixed ? "2M" : variant->sizes ? variant->sizes : probe->sizes;
    uint64_t most = fixed ? FIXED_BUFFER_LIMIT : probe->most_bytes;
    char *name = name_of(which);
    json_t *described =
        json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:s}", "name", name, "probe", probe->name,
                  "allocator", allocator_name(which->allocator), "variant", variant->name,
                  "question", probe->question, "method", variant->method, "headline_phase",
                  variant->headline ? variant->headline : probe->headline);
    free(name);
    put(described, "baseline", baseline_of(which));
    put(described, "suites", suites_of(which));
    put(described, "requires", requirements_of(which));
    put(described, "sizes", json_string(sizes));
    put(described, "quick_sizes", json_string(probe->quick_sizes ? probe->quick_sizes : sizes));
    put(described, "least_bytes", json_count((int64_t)probe->least_bytes));
    put(described, "most_bytes", json_count(most ? (int64_t)most : COUNT_UNKNOWN));
    put(described, "buffers", json_count(probe->buffers));
    put(described, "repetitions",
        json_count(probe->repetitions ? probe->repetitions : USUAL_REPETITIONS));
    put(described, "parameters", parameters_of(variant));
    return described;
}

json_t *catalogue_describe(void)
{
    json_t *cases = json_array();
    struct probe_case which;
    for (struct cursor at = {0}; next_case(&at, &which);)
        append(cases, describe(&which));
    return cases;
}
