/* run.h - one launch on its way through a station. */
#ifndef HEDDLE_CHECK_GPU_RUN_H
#define HEDDLE_CHECK_GPU_RUN_H

#include "check/gpu/parts.h"

typedef struct {
    Station *station;
    GuardedKernel *kernel;
    const Shape *shape;
    const Launch *launch;
    void *job;
    unsigned checks; /* the launch's, less those that its code rules out */
    const Proof *proof;
    Proof widened_proof; /* of a library's kernel */
    Inventory inventory;
    const Lowered *lowered; /* NULL: the program's own code will do */
    bool may_repeat;        /* it is untraced, and its input is kept */
} Run;

static inline bool is_wholly_proved(const Run *run) { return run->proof && run->proof->origins == ALL_ORIGINS; }

/* plan.c: chooses the variant and finds room for its shadows. Returns a clause that says why it cannot, or NULL. */
const char *plan_run(Run *run);
const ProvedBuffer *proved_buffer(const Run *run, const Item *item);
/* Says once that this much of the kernel goes unchecked. */
void note_unchecked_in(const Run *run, const char *format);

/* footprints.c. `objects` and `setup` are as the kernel left them, or NULL if it was not waited for. */
void account_for_run(const Run *run, const Setup *setup, const DeviceObject *objects, LaunchResult *result);

#endif
