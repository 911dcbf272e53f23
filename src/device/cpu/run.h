/* run.h - one attempt at a launch, its workers and their blocks, for the files that carry it out. */
#ifndef HEDDLE_DEVICE_CPU_RUN_H
#define HEDDLE_DEVICE_CPU_RUN_H

#include "check/cpu/checker.h"
#include "device/cpu/kernel.h"
#include "device/cpu/private_atomics.h"

#include <setjmp.h>

typedef struct Execution Execution;
typedef struct Worker Worker;

/* Brent's search for a state that a block comes back to. It holds while the run's `changes` stays the same. */
typedef struct {
    uint64_t changes, turns, digest;
    bool is_found;
} Cycle;

/* A block that has started and not finished, with the memory that it needs. It is used again for later ones. */
typedef struct {
    BlockContext context; /* first, so that a hook can find the rest */
    Worker *worker;
    uint64_t number;
    BlockChecker *checker;
    struct Trace *trace;          /* while the block runs, if the run has an observer */
    uint64_t prepared_for;        /* a run's serial */
    const KernelInfo *spoilt_for; /* the code whose frames were last filled with garbage */
    uint8_t *memory;
    size_t memory_bytes, state_bytes;
    uint32_t arrived[BARRIER_COUNT], expected[BARRIER_COUNT]; /* at barriers that count threads */
    Cycle cycle;
    uint32_t fault_count;    /* accesses turned away, and uses of undefined values, by whole warps */
    bool has_diverged;       /* after that, its threads are out of step at every barrier */
    struct Cluster *cluster; /* see units.h; NULL unless the run has clusters */
    uint32_t rank;
} Resident;

/* A stretch of a worker's output that one block printed. */
typedef struct {
    uint64_t block;
    size_t start, end;
} Printed;

typedef struct {
    Text text;
    VEC(Printed) parts;
} Output;

struct Worker {
    Exchange exchange;
    Execution *run;
    unsigned index;
    sigjmp_buf escape;
    VEC(Resident *) residents; /* the first `running` hold blocks */
    size_t running;
    Resident *current;
    VEC(struct Cluster *) clusters;
    uint64_t finished;
    _Atomic uint64_t stalled_at; /* the run's `progress` when it last found that all its blocks only wait */
    Output output, error_output;
    LaunchStatus status;
    Text message; /* where its threads were when it was interrupted, or what one of them was refused */
    PrivateSums private_sums;
    /* The chunks that it takes first, if the run has shares. Other workers take them once their own are done. */
    _Alignas(64) _Atomic uint64_t next_chunk;
    uint64_t end_chunk;
};

struct Execution {
    CpuKernel *kernel;
    const Launch *launch;
    const Compiled *code;
    Checker *checker;
    const struct Proof *proof;
    struct Relay *relay;       /* while an exact attempt has several workers */
    struct Observer *observer; /* NULL unless a page or a profile is wanted */
    uint64_t serial, block_count, chunk, stack_bytes, large_buffers, privatised_buffers;
    uint32_t threads, warps;
    Dim3 cluster; /* zeroes unless its blocks run as units.h says */
    unsigned worker_count;
    bool has_shares, goes_backwards, may_race_children;
    Demand *demand;
    /* Code of a lower tier stops once the rest would take longer than this, which is 0 if it must not stop. */
    uint64_t patience, started; /* in nanoseconds */
    uint64_t stopped_at;        /* the first block that it then left undone, or 0 */
    bool needs_top_tier, needs_one_worker;
    unsigned follows;        /* FOLLOW_* bits */
    atomic_bool needs_masks; /* optimistic code has met a faulty access */
    Worker **workers;
    _Alignas(64) _Atomic uint64_t next_block;
    _Alignas(64) _Atomic uint64_t progress, changes; /* turns that were not BLOCK_ONLY_WAITS; nor BLOCK_SPINS */
    _Atomic uint64_t printed_bytes;
};

/* Kernels poll this, and stop when it is not zero. */
extern atomic_int stop_request;
enum { STOP_INTERRUPT = 1, STOP_ATTEMPT = 2 };

static inline Warp *resident_warp(const Resident *r, uint32_t index) {
    return (Warp *)(r->context.warps + (size_t)index * r->worker->run->code->info->warp_bytes);
}
#define FOR_EACH_GROUP(group, warp, info)                                                                              \
    FOR_EACH_LANE (leader, (warp)->leaders)                                                                            \
        for (Group *group = warp_group(warp, info, leader); group; (group) = NULL)

/* arguments.c */
void describe_buffers(Execution *run); /* sets `large_buffers` and `privatised_buffers` */
bool talks_to_host_memory(const Execution *run);
uint8_t *translate_registered(const CpuKernel *kernel, const uint8_t *arguments); /* NULL: they stay as they are */

/* following.c */
void start_following(Execution *run);           /* sets `follows` for a launch's first attempt */
void follow_more(Execution *run);               /* and after each verdict */
uint32_t following_flags(const Execution *run); /* for its variant */

/* relaying.c */
bool deserves_relay(const Execution *run);
void end_timed_attempt(Execution *run, uint64_t nanoseconds);

/* tiering.c */
const Compiled *choose_code(Execution *run, Text *error); /* NULL: `error` says why */
unsigned workers_deserved(const Execution *run);
uint64_t patience_for(const Execution *run);
void stop_if_too_slow(Execution *run); /* for a worker, between chunks */
void note_lower_tier_time(Execution *run);

/* grid.c: a worker's share of the blocks */
void share_out_blocks(Execution *run); /* before the workers start */
void run_blocks(void *run, unsigned worker);
void stop_this_worker_if_asked(void);
_Noreturn void worker_stop(Worker *worker, LaunchStatus status);

/* resident.c */
Resident *resident_start(Worker *worker, uint64_t number);

/* scheduler.c */
typedef enum {
    BLOCK_FINISHED,
    BLOCK_WAITS,      /* and may have changed memory */
    BLOCK_SPINS,      /* it changed nothing that others see, but may yet get out by itself */
    BLOCK_ONLY_WAITS, /* it can go on only if another changes memory */
} BlockState;
BlockState schedule_block(Resident *r);
void report_deadlock(Resident *r);

/* thread_states.c: `site` and `mask` are of the lanes that were running, if any */
void describe_thread_states(Worker *worker, uint32_t warp, uint32_t site, uint32_t mask);

/* collectives.c */
bool collective_arrive(Resident *r, uint32_t warp, uint32_t site, uint32_t mask, uint32_t elsewhere);
/* Completes those whose lanes have all come, or with `regardless` all. Returns whether there were any. */
bool collectives_settle(Resident *r, uint32_t warp, bool regardless);

/* services.c, printf.c, rounding.c, hooks.c */
void perform_service(Resident *r, uint32_t warp, uint32_t site, uint32_t mask);
void read_device(const Resident *r, uint32_t thread, uint64_t address, void *to, size_t size);
void read_device_string(const Resident *r, uint32_t thread, uint64_t address, size_t limit, Text *to);
int format_device_printf(Resident *r, uint32_t thread, uint32_t site, uint64_t format, uint64_t arguments, Text *to);
void compute_rounded(Exchange *exchange, const Site *site, uint32_t mask, Rounding rounding, Type source_type);
extern HookFunction *const kernel_hooks[HOOK_COUNT];

#endif
