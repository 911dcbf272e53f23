/* plan.h - one launch, with all that was decided about how to check it. */
#ifndef HEDDLE_CHECK_GPU_PLAN_H
#define HEDDLE_CHECK_GPU_PLAN_H

#include "check/gpu/context.h"

typedef struct {
    GpuChecker *checker;
    GuardedKernel *kernel;
    const PreparedKernel *prepared;
    const Launch *launch;
    QueuedLaunch queued;
    unsigned checks;  /* the launch's, less those that its code rules out */
    unsigned follows; /* FOLLOW_* bits that it is known, or likely, to need */
    const Proof *proof;
    Proof widened_proof; /* of a library's kernel */
    ObjectTable table;
    const Lowered *lowered; /* NULL: the program's own code will do */
    bool may_repeat;        /* it is untraced, and its input is kept */
    bool is_wholly_proved;
} LaunchPlan;

static inline bool is_wholly_proved(const LaunchPlan *plan) { return plan->is_wholly_proved; }

/* Else it says nothing that the host must read before it accounts for the next operation. */
static inline bool needs_read_back(const LaunchPlan *plan) {
    return !is_wholly_proved(plan) || plan->may_repeat || plan->prepared->features.summary.prints ||
           plan->prepared->features.summary.stops;
}

/* The stream, if any thread's next launch in it would come after this one. */
static inline void *ordering_stream(const LaunchPlan *plan) {
    return plan->queued.stream_is_per_thread ? NULL : plan->queued.stream;
}

/* An operation that the machine has yet to take back. */
typedef struct Pending {
    struct Pending *next;
    LaunchPlan plan;    /* its proof is good only while no other launch has been planned */
    InFlight *inflight; /* NULL: there is nothing to read back */
    LaunchStatus earlier_failure;
    bool comes_last; /* the device is given no more work until it is settled */
} Pending;

/* launch.c. See gpu_checker_launch. */
int launch_start(Pending *pending, const char *name, const char *why);
/* Reads back its results if it is over, and may then start it again. */
void launch_conclude(Pending *pending, bool is_over);
/* How long the host would wait for it, in nanoseconds. */
uint64_t launch_patience(const Pending *pending, bool *may_wait_for_host);

/* pending.c. Whether the plan rests on written bytes that a pending launch may change. */
bool plan_is_premature(const LaunchPlan *plan);

/* plan.c: chooses the variant and finds room for its shadows. Returns a clause that says why it cannot, or NULL. */
const char *plan_launch(LaunchPlan *plan);
const ProvedBuffer *proved_buffer(const LaunchPlan *plan, const TableEntry *entry);
/* What a repeat would need back of an entry. The result may point to `whole`. */
ByteRanges ranges_to_copy(const LaunchPlan *plan, const TableEntry *entry, ByteRange *whole);
/* Says once that this much of the kernel goes unchecked. */
void note_unchecked_in(const LaunchPlan *plan, const char *format);

/* precedent.c. The next launch may be planned before this one is accounted for, and must know what it can write. */
void note_planned_writes(const LaunchPlan *plan);
void offer_as_precedent(const LaunchPlan *plan, const Setup *setup, bool has_faults);

/* footprints.c: what is known of a launch beforehand, and then the rest. `objects` and `setup` are as the kernel left
 * them, or NULL if it was not waited for. */
void account_for_proof(const LaunchPlan *plan);
void account_for_guards(const LaunchPlan *plan, const Setup *setup, const DeviceObject *objects);

#endif
