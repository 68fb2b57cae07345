/*
 * All that the booster's policy knows. docs/boost.md says what it does, and docs/booster.md
 * how its states follow each other.
 *
 *   block    one of the driver's 2 MiB units, or the part of it that a region has
 *   region   a managed allocation, or a buffer within one that the program has announced
 *   entered  a block whose first ENTERED bytes are on the host: the CPU is going through it
 *   wait     a call that returns once the GPU has done some or all of its work
 *   round    one turn of the program's own loop, in which the CPU and then kernels use a region
 */
#ifndef UMSCOPE_GUEST_BOOST_POLICY_STATE_H
#define UMSCOPE_GUEST_BOOST_POLICY_STATE_H

#include "common/model/geometry.h"
#include "common/record/control.h"
#include "guest/helpers/job.h"

/* A CPU that has gone this far into a block, in three faults, is taken to be going through it. */
#define ENTERED (256 * KIB)
/* Below this a prefetch costs about what the faults would; hot_page.c deals with those. */
#define LEAST_BULK (256 * KIB)

/*
 * AWAY -> HOST when the CPU or a helper enters it.   HOST -> LEAVING when it is prefetched.
 * LEAVING -> AWAY once it is seen gone, or HOST if it is there after a wait.
 * HOST -> SPARED at a launch that might need it.     SPARED -> AWAY or HOST at the next wait.
 */
enum place {
    PLACE_AWAY, /* on a GPU, or untouched */
    PLACE_HOST,
    PLACE_LEAVING, /* the prefetch may not have run yet, so its being there means nothing */
    PLACE_SPARED,  /* left on the host on purpose, to see whether a kernel takes it */
};

/*
 * NEW on reaching the host -> GLIMPSED if the sweep has compared its content -> READ when a launch
 * has -> OLD once that has decided what to do with it.
 */
enum arrival {
    ARRIVAL_OLD,
    ARRIVAL_NEW,
    ARRIVAL_GLIMPSED,
    ARRIVAL_READ,
};

/* NONE -> WHOLE or HALF when queued. WHOLE -> NONE and HALF -> MARKER when done. MARKER -> NONE. */
enum errand {
    ERRAND_NONE,
    ERRAND_WHOLE, /* queued for a helper, or in its hands */
    ERRAND_HALF,  /* the same, and it will be left as a marker */
    ERRAND_MARKER /* half present, so that the CPU's arrival shows as a fault on the rest */
};

/* Under our own read-mostly advice. NONE -> DUE -> MADE, and back to DUE after a probe. */
enum copy {
    COPY_NONE,
    COPY_DUE, /* the GPU's copy is to be made, or mended, at the next launch */
    COPY_MADE,
};

/* What the program, or a plan, has asked of the driver. The booster leaves that to them. */
enum hint {
    HINT_TO_GPU = 1 << 0,
    HINT_TO_CPU = 1 << 1,
    HINT_ADVICE = 1 << 2,
};

struct block {
    uint32_t print;      /* a hash of a little of its content when it last arrived */
    uint16_t copied_kib; /* the most that the host has held of it under our advice */
    uint8_t place, arrival, errand, copy, hints;
    uint8_t steady; /* returns to the host in a row with the same print */
    uint8_t streak; /* rounds in a row in which a kernel took it although it was spared */
    bool has_print : 1;
    bool was_on_gpu : 1;
    bool brought_ahead : 1; /* by a helper, since the last launch */
    bool
        brought_in_vain : 1; /* in an earlier round: the CPU did not come, so helpers now skip it */
};

/* Bounds on where some of a region's blocks are, so that no pass is as long as a pool. */
struct blocks {
    uint32_t from, end;
};

/*
 * Whether both sides only read a region, and so can each keep a copy.
 * UNTRIED -> CANDIDATE when it comes back unchanged -> ON_PART -> ON_ALL -> KEPT, as the trial
 * goes. Any of those -> UNTRIED on a sign of a write or a slower round, with one more failure.
 */
enum sharing {
    SHARING_UNTRIED,
    SHARING_CANDIDATE,
    SHARING_ON_PART,
    SHARING_ON_ALL,
    SHARING_KEPT,
};

#define TIMED_ROUNDS 8

struct round_times {
    int64_t last[TIMED_ROUNDS];
    unsigned count; /* of all that were added */
};

/*
 * A few bytes that the CPU and kernels use in turn.
 * WATCHED -> TIMING_MOVED -> TIMING_LEFT -> MOVED or LEFT, and back to WATCHED after many rounds.
 */
struct hot_page {
    enum {
        HOT_WATCHED,
        HOT_TIMING_MOVED,
        HOT_TIMING_LEFT,
        HOT_MOVED,
        HOT_LEFT
    } state;
    uint64_t granule;
    unsigned rounds;          /* in this state */
    uint64_t waits;           /* 1 + the booster's count in its last round */
    int64_t absent_at_faults; /* the process's count when it was last found away */
    int64_t last_round, gain;
    bool gain_is_measured;
    struct round_times times, moved; /* in this state, and while it was moved */
};

struct region {
    uint64_t address, bytes;
    struct treatment treatment;
    struct control_rule *rule; /* or NULL */
    struct region *next_of_rule;
    uint64_t site_key; /* 0 unless sites are being told apart */
    uint32_t site_ordinal;
    struct control_lesson *lesson; /* or NULL */
    bool used_by_gpu, advised, hinted;
    bool refused;  /* the driver failed a call for it */
    bool is_piece; /* what is left of an allocation once buffers within it were announced */

    /* The CPU's side, since the last launch on it. */
    uint64_t generation;                  /* of the jobs that still stand */
    uint32_t entered, entered_after_vain; /* counts of blocks */
    uint32_t first_entered, last_entered, short_windows;
    struct blocks helped;
    /* Whether it came by itself; or helpers expected it, and it stayed away. */
    enum {
        CPU_UNSEEN,
        CPU_CAME,
        CPU_STAYED_AWAY
    } cpu;
    enum {
        RESULTS_STAY,
        RESULTS_DUE,
        RESULTS_FETCHED
    } results; /* DUE: after the next wait */
    /* A turn is its launches up to a wait. `period` is how many came before the CPU last did. */
    uint64_t turns, period, waits_at_launch;
    bool had_cpu_turn;
    uint64_t last_launch; /* on it, by the booster's count */

    /* The GPU's side. */
    int device;
    int64_t surveyed_at_faults; /* the process's count at the last survey; -1 if one is due */
    bool is_cold;               /* that found nothing new, and the sweep has not since */
    uint64_t surveyed_from;     /* the pointer that it was for */
    struct blocks arrivals;     /* that have news for a survey */
    uint64_t reach;             /* what all the threads launched on it could have faulted on */
    uint64_t reach_needed;      /* before what is on the host is worth a prefetch */
    uint64_t waits_at_prefetch;
    bool populated;
    bool is_fresh;   /* small, in pages that nothing has used, and not yet given to a kernel */
    uint32_t rounds; /* launches that found it brought back by the CPU */
    struct blocks spared;
    uint32_t sample; /* 1 + the block spared to test the rest, or 0 */
    uint8_t caution; /* the streak that a block needs before it is prefetched again */

    /* For a region that kernels reach without being given it. */
    uint64_t taker;        /* the kernel that was seen to, or 0 */
    uint64_t suspect;      /* the first that was launched since the last wait, or 0 */
    bool was_taken;        /* some of it, when that was last tested */
    bool suspect_is_named; /* so that a plan can name it */
    int64_t launched_at;   /* that kernel or the taker, or 0 */
    int64_t usual_turn;    /* from its launch to the next wait */
    struct blocks watched;
    uint8_t waits_to_watch, watched_in_vain;

    enum sharing sharing;
    struct blocks shared, copies_due;
    uint32_t checks, probes; /* ever, and since the last launch on it */
    int64_t checked_at_faults;
    uint32_t came_steady, came_changed; /* blocks, by their content, since the last launch on it */
    uint32_t trial_block;
    uint32_t polled;    /* the block that is next checked for a kernel's write */
    bool seems_written; /* it had lost pages at the last check */
    bool has_changed;   /* it has come back with other content at some time */
    uint8_t sharing_failures;
    struct hot_page hot;

    uint32_t block_count;
    struct block blocks[];
};

/* Regions by their addresses, so that one that is freed simply is not found. */
#define SHORT_LIST 64
struct short_list {
    uint64_t addresses[SHORT_LIST];
    size_t count;
};

#define MOST_JOBS 512
#define MOST_MARKERS 64

struct read_ahead {
    struct job jobs[MOST_JOBS];
    size_t first_job, job_count;
    uint64_t generations;
    struct marker {
        struct region *region;
        uint32_t block, end; /* its window */
    } markers[MOST_MARKERS];
    size_t marker_count;
    uint64_t markers_left, markers_reached;
    bool marker_laid; /* the CPU may be past it already, with no fault to come */
    size_t regions_to_sweep, next_region;
    uint32_t next_block;
};

/*
 * The one trial of read-mostly advice, for all regions that are candidates as it begins.
 * IDLE -> WITHOUT -> ON_PART -> WITH -> KEPT, a round or more each, and from any of them to IDLE.
 */
struct trial_of_sharing {
    enum {
        TRIAL_IDLE,
        TRIAL_WITHOUT,
        TRIAL_ON_PART,
        TRIAL_WITH,
        TRIAL_KEPT
    } state;
    int64_t began, not_before;
    uint64_t lead;   /* the address of the region whose returns show how long a round is */
    uint64_t anchor; /* the kernel that begins a round */
    uint32_t period, anchors,
        launches;           /* its launches in a round, or 0; and the counts in this one */
    uint32_t most_launches; /* in a round */
    int64_t round_began;
    bool round_has_gap; /* launches were not followed for some of it */
    bool part_is_small; /* so that a round with it counts as one without */
    struct round_times without, with;
    int64_t gain; /* in each round */
    bool gain_is_measured;
    unsigned slow_rounds;
};

/* Which of the program's calls the booster needs to hear of, besides allocations and hints. */
enum attention {
    ATTEND_NOTHING,
    ATTEND_WAITS,
    ATTEND_GLANCE,   /* the next few launches, only for the sake of fresh regions */
    ATTEND_LAUNCHES, /* and waits */
};

/* How the policy sees memory. None of these may call the driver. */
struct senses {
    void *context;
    /* How many of the bytes, all within one block, are on the host; -1 if that cannot be told. */
    int64_t (*bytes_on_host)(void *context, uint64_t address, uint64_t bytes);
    /* A hash of a little of the bytes, which are on the host; 0 if unreadable or all zero. */
    uint32_t (*print)(void *context, uint64_t address, uint64_t bytes);
    /* Adds 0 to a page. True if that took no fault: it was no read-only copy, and now is none. */
    bool (*was_writable)(void *context, uint64_t address);
};

struct booster {
    /* Set these, and zero the rest. */
    struct control *control;
    struct senses senses;
    unsigned helpers, cpus; /* the second is the job's, or this rank's share */
    unsigned gpu_sharers;   /* processes of the job that may use the same GPU */
    uint64_t host_room;     /* what the job may still take; keep it up to date */

    enum attention attention;
    int64_t now, began, faults; /* from the last event that told them */
    uint64_t waits;
    unsigned pauses;

    struct region **regions; /* by address */
    size_t region_count;
    struct region **first_of_rule;
    uint64_t managed_bytes;

    /* The last block that CUDA began to fill with small allocations, and how far it has come. */
    struct newest_block {
        uint64_t block, used_to;
    } newest;

    struct read_ahead ahead;
    struct short_list awaiting; /* regions with something to do after the next wait */
    struct short_list hidden;   /* regions that kernels may reach without being given them */
    struct short_list shared;   /* regions past SHARING_UNTRIED */
    struct trial_of_sharing trial;
    size_t next_polled;
    int64_t unexplained_faults, faults_for_a_probe;

    int only_device;
    bool several_devices;
    struct {
        uint64_t most_free;  /* that the GPU was ever seen to have for us */
        uint64_t on_the_way; /* prefetched since the last wait */
        int64_t short_until; /* nothing is prefetched before then */
    } gpu;

    uint64_t launches, launches_at_rest; /* that were followed: in all, and by the last rest */
    unsigned idle_launches;
    struct {
        unsigned regions, launches; /* that it still waits for, and may still take */
    } glance;
    int64_t idle_since, resting_since, rest;
    int64_t swept_at_faults, swept_at, cpu_moved_at;
    bool has_seen_cpu;     /* in any block */
    int64_t crowded_until; /* the program's own threads want the CPUs, so ours keep off them */
};

#endif
